"""Nested linear and multinomial logistic regressions. A design has a row for each term and a column for each case."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

RIDGE = 1e-12
"""Far below `REDUNDANT`, and enough to keep a singular matrix factorable."""
REDUNDANT = 1e-8
"""A term with less than this share of its sum of squares left is determined by the terms before it."""

CONVERGED = 5e-4
"""The gain in log likelihood that Newton's next step promises. That step is counted, so the error is less."""

MOST_STEPS = 50
"""Newton's method needs a handful; a fit that takes this many has failed."""
CELLS_AT_ONCE = 2**15
"""Small enough to stay in the processor's cache."""


def triangular_factor(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor of the terms' products, each term scaled to length 1, and which terms are not redundant.

    The ridge lets the factorisation pass over a redundant term, which then has no effect on later ones.
    """
    products = design @ design.T
    scale = 1 / np.sqrt(products.diagonal() + 1e-300)
    products *= scale * scale[:, None]
    products.flat[:: len(products) + 1] += RIDGE
    factor, failed = lapack.dpotrf(products, lower=True)
    return factor, (factor.diagonal() ** 2 > REDUNDANT) & (not failed)


class LogisticFit(NamedTuple):
    coefficients: np.ndarray
    log_likelihood: float
    shares: np.ndarray


def fit_logistic(design: np.ndarray, counts: np.ndarray, start: np.ndarray, enough: float = 0.0) -> LogisticFit | None:
    """Newton's method, or None if it fails. `counts` has a row for each class; the first has no coefficients.

    Where terms rule a class out the coefficients diverge, but the likelihood still converges to its supremum.
    That is slow, so the fit stops early if the log likelihood passes `enough`.
    """
    totals = counts.sum(axis=0)
    observed = counts[1:] @ design.T

    def at(coefficients: np.ndarray) -> LogisticFit:
        odds = coefficients @ design
        top = np.maximum(odds.max(axis=0), 0)
        odds -= top
        np.exp(odds, out=odds)
        whole = np.exp(-top) + odds.sum(axis=0)
        odds /= whole
        return LogisticFit(coefficients, float(np.vdot(observed, coefficients) - totals @ (np.log(whole) + top)), odds)

    fit, curved_as_promised = at(start), False
    for _ in range(MOST_STEPS):
        if not curved_as_promised:  # the information is most of the work, so it is kept while it serves
            factor, failed = lapack.dpotrf(_information(design, fit.shares, totals))
            if failed:
                return None
        gradient = (observed - (fit.shares * totals) @ design.T).ravel()
        step = lapack.dpotrs(factor, gradient)[0]
        promise, step = float(gradient @ step) / 2, step.reshape(start.shape)
        if promise < CONVERGED:
            return fit._replace(log_likelihood=fit.log_likelihood + promise)
        better = _line_search(at, fit, step, promise)
        if better is None or better.log_likelihood > enough:
            return better
        fit, curved_as_promised = better, abs(better.log_likelihood - fit.log_likelihood - promise) < 0.1 * promise
    return None


def _line_search(
    at: Callable[[np.ndarray], LogisticFit], start: LogisticFit, step: np.ndarray, promise: float
) -> LogisticFit | None:
    """Halve a step that loses. Double one that gains well over its promise, as it does where coefficients diverge."""
    fit = at(start.coefficients + step)
    if fit.log_likelihood - start.log_likelihood > 1.2 * promise:
        further = at(start.coefficients + 2 * step)
        return further if further.log_likelihood > fit.log_likelihood else fit
    for halvings in range(1, MOST_STEPS):
        if fit.log_likelihood >= start.log_likelihood:
            return fit
        fit = at(start.coefficients + step / 2**halvings)
    return None


def _information(design: np.ndarray, shares: np.ndarray, totals: np.ndarray) -> np.ndarray:
    classes, terms = len(shares), len(design)
    if classes == 1:
        information = (design * (totals * shares[0] * (1 - shares[0]))) @ design.T
    else:
        information, own = np.zeros((classes * terms,) * 2), np.zeros((classes * terms, terms))
        chunk = max(CELLS_AT_ONCE // len(information), 128)
        for start in range(0, len(totals), chunk):
            cases = slice(start, start + chunk)
            rooted = design[:, cases] * np.sqrt(totals[cases])
            stacked = (shares[:, None, cases] * rooted).reshape(classes * terms, -1)
            information -= stacked @ stacked.T
            own += stacked @ rooted.T
        each = np.arange(classes)
        information.reshape(classes, terms, classes, terms)[each, :, each] += own.reshape(classes, terms, terms)
    information.flat[:: len(information) + 1] += RIDGE * totals.sum()
    return information
