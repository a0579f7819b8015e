"""Chi-square statistics for a difference between two studies' regressions.

A block holds one study's complete rows, with the predictors first and the response last.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import lapack

from satcausal.core.gaussian import REDUNDANT, RIDGE, cholesky
from satcausal.core.terms import hinges, indicators, orthonormal

DEPARTURE = 1e-4
"""The level of each check for a departure from the linear Gaussian model."""
FEWEST_TO_CHECK = 150
"""With fewer rows the checks would miss departures that matter."""
KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)
"""The quantiles at which a predictor's line may bend."""
MOST_PRODUCTS, ROWS_PER_BEND = 40, 6
"""Past these, the bends would use up the rows that the comparison needs."""


class Statistic(NamedTuple):
    statistic: float
    df: int
    power_rows: float


UNDECIDABLE = Statistic(math.nan, 0, 0)


class Moments(NamedTuple):
    """`scatter` has the sums of products about the means."""

    rows: int
    means: np.ndarray
    scatter: np.ndarray

    @classmethod
    def of(cls, block: np.ndarray) -> "Moments":
        centred = block - (means := block.mean(axis=0))
        return cls(len(block), means, centred.T @ centred)


def normal_theory(first: Moments, second: Moments) -> Statistic:
    """Chow's test of intercepts and slopes plus Bartlett's of the residual variances. The two are independent."""
    terms, rows = len(first.means), first.rows + second.rows
    balance, gap = first.rows * second.rows / rows, first.means - second.means
    within = first.scatter + second.scatter
    scatters = np.array([first.scatter, second.scatter, within, within + balance * np.outer(gap, gap)])
    if (factors := cholesky(scatters, REDUNDANT * scatters.diagonal(axis1=1, axis2=2))) is None:
        return UNDECIDABLE
    left = factors.diagonal(axis1=1, axis2=2) ** 2
    own, spare = left[:2, -1], np.array([first.rows, second.rows]) - terms
    coefficients = (rows - 1.5 * terms - 1) * math.log(left[3, -1] / own.sum())
    variances = spare @ np.log(own.sum() / spare.sum() * spare / own)
    variances /= 1 + ((1 / spare).sum() - 1 / spare.sum()) / 3
    return Statistic(coefficients + variances, terms + 1, float(4 * balance * (left[2, :-1] / left[3, :-1]).prod()))


def looks_gaussian(blocks: Sequence[np.ndarray]) -> bool:
    """Whether the residuals of each study's own line show no curve, no trend in spread, and no heavy tails."""
    curve = spread = tails = 0.0
    for block in blocks:
        if len(block) < FEWEST_TO_CHECK:
            return False
        centred = block - block.mean(axis=0)
        factor, useful = _triangular_factor(centred.T)
        if not useful.all():
            return False
        centred /= centred.std(axis=0)
        *_, residual = white = np.linalg.inv(factor) @ centred.T
        squares, predictors = residual * residual, centred.T[:-1]
        tails += _kurtosis_score(float(squares @ squares) / len(block), len(block)) / math.sqrt(len(blocks))
        spread += float(np.square(white[:-1] @ (squares - 1)).sum()) / squares.var() / len(block)
        if len(predictors):
            powers = predictors * predictors
            terms = np.vstack([np.ones(len(block)), predictors, powers, powers * predictors, residual])
            curve += len(block) * (1 - _triangular_factor(terms)[0][-1, -1] ** 2)
    df = len(blocks) * (blocks[0].shape[1] - 1)
    chances = [special.ndtr(-tails), *(special.chdtrc([2 * df, df], [curve, spread]) if df else ())]
    return bool(min(chances) > DEPARTURE)


def _triangular_factor(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor of the terms' products, each term scaled to length 1, and which terms are not redundant.

    The ridge lets the factorisation pass over a redundant term, which then has no effect on later ones.
    """
    products = design @ design.T
    scale = 1 / np.sqrt(products.diagonal() + 1e-300)
    products *= scale * scale[:, None]
    products.flat[:: len(products) + 1] += RIDGE
    factor, failed = lapack.dpotrf(products, lower=True)
    return factor, (factor.diagonal() ** 2 > REDUNDANT) & (not failed)


def _kurtosis_score(kurtosis: float, n: int) -> float:
    """Anscombe and Glynn's (1983) normal score. The plain one has far too long a tail."""
    score = (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(
        24 * n * (n - 2) * (n - 3) / (n + 1) ** 2 / (n + 3) / (n + 5)
    )
    skew = 6 * (n * n - 5 * n + 2) / (n + 7) / (n + 9) * math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    shape = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    ratio = (1 - 2 / shape) / max(1 + score * math.sqrt(2 / (shape - 4)), 1e-3)
    return float((1 - 2 / (9 * shape) - ratio ** (1 / 3)) / math.sqrt(2 / (9 * shape)))


def robust(blocks: Sequence[np.ndarray], discrete: np.ndarray, rows_per_cell: float) -> Statistic:
    """A score test of whether each study needs its own intercepts and slopes, with a sandwich variance.

    Both studies share a regression with bends, since straight lines through different stretches of one curve would
    differ. It is run for each level of a discrete response, and for the value and the spread of a continuous one.
    """
    columns = np.hstack([block.T for block in blocks])
    study = np.repeat([0.0, 1.0], [len(block) for block in blocks])
    lines, bends = _terms(columns[:-1], discrete[:-1], len(study))
    levels = indicators(columns[-1]) if discrete[-1] else np.empty((0, len(study)))
    if len(lines) > 2:  # a probability flattens along the fitted line, which hinges in single predictors cannot follow
        straight = orthonormal(lines)
        bends = np.vstack([bends, *(hinges(line, KNOTS) for line in levels @ straight.T @ straight)])
    common = orthonormal(np.vstack([lines, bends]) if len(study) >= ROWS_PER_BEND * len(bends) else lines)

    def residuals(values: np.ndarray) -> np.ndarray:
        return values - (values @ common.T) @ common

    own = residuals(lines * study)
    own = own[np.square(own).sum(axis=1) > REDUNDANT * np.square(lines).sum(axis=1)]
    if discrete[-1]:
        errors, usable = residuals(levels), levels.sum()
    else:
        error = residuals(columns[-1] - columns[-1].mean())
        # A skewed error's size moves with the estimate of its centre, which the second term takes back out.
        errors, usable = np.array([error, residuals(np.abs(error)) - np.sign(error).mean() * error]), len(study)
    needed = rows_per_cell * len(own) * len(errors)
    if not len(own) or not len(errors) or min(usable, *map(len, blocks)) < needed:
        return UNDECIDABLE
    if errors[0].var() <= REDUNDANT * columns[-1].var():
        return UNDECIDABLE
    scores = orthonormal((own[:, None] * errors).reshape(-1, len(study)))
    return Statistic(float(np.square(scores.sum(axis=1)).sum()), len(scores), 4 * np.square(residuals(study)).sum())


def _terms(predictors: np.ndarray, discrete: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The intercept and straight terms; and hinges at quantiles, with products of two predictors."""
    groups, bends = [], [np.empty((0, rows))]
    for values, is_discrete in zip(predictors, discrete, strict=True):
        if is_discrete:
            groups.append(indicators(values))
        else:
            groups.append((values[None] - values.mean()) / (values.std() or 1))
            bends.append(hinges(groups[-1][0], KNOTS))
    if sum(len(a) * len(b) for a, b in combinations(groups, 2)) <= MOST_PRODUCTS:
        bends += [(a[:, None] * b).reshape(-1, rows) for a, b in combinations(groups, 2)]
    return np.vstack([np.ones(rows), *groups]), np.vstack(bends)
