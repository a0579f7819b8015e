"""The terms by which a variable enters the nonlinear test. Each is a row, and the straight ones come first."""

import math

import numpy as np
from scipy import special

from satcausal.core.gaussian import REDUNDANT, standardised
from satcausal.core.terms import hinges, indicators, normal_scores, orthonormal
from satcausal.independence.rank import fences

MOST_KNOTS, MOST_FINE_KNOTS, MOST_DETAILS = 5, 40, 3
MOST_TERMS = 4 + MOST_KNOTS + MOST_DETAILS
DETAIL_BY_CHANCE = 1e-3


def line_of(values: np.ndarray, ranked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Normal scores, or the values with far ones moved in to the fence, with variance 1; and which were moved."""
    low, high = fences(values)
    line = normal_scores(values) if ranked or low == high else np.clip(values, low, high)
    return standardised(line[:, None])[:, 0], (line != values) & (not ranked and low < high)


def splines(line: np.ndarray, plain: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A cubic spline of the line, the `plain` values, and the details that it takes to follow the `others`."""
    knots = int(np.clip(round(0.7 * math.log2(len(line) / 100)), 0, MOST_KNOTS))
    bends = hinges(line, np.arange(1, knots + 1) / (knots + 1))
    smooth = _apart(np.vstack([line, line * line, line * line * line, plain, bends * bends * bends]))
    return np.vstack([smooth[:3], _details(smooth, others), smooth[3:]])


def _details(smooth: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Steps, kinks and waves that other columns show along the line, found with many knots and kept as a few terms."""
    line, count = smooth[0], min(MOST_FINE_KNOTS, math.isqrt(smooth.shape[1]))
    even = np.linspace(0, 1, count // 3 + 2)[1:-1] * np.ptp(line) + line.min()
    knots = np.concatenate([even, np.quantile(line, np.linspace(0, 1, 2 * count // 3 + 2)[1:-1])])
    fine = np.maximum(line - np.unique(knots)[:, None], 0)
    fine -= fine.mean(axis=1, keepdims=True) + fine @ smooth.T @ smooth / len(line)
    fine = orthonormal(fine, REDUNDANT * len(line))
    left = others - others.mean(axis=1, keepdims=True) - others @ smooth.T @ smooth / len(line)
    scores = left @ fine.T / (left.std(axis=1, keepdims=True) + 1e-6)
    limit = special.chdtri(max(len(fine), 1), DETAIL_BY_CHANCE / max(len(others), 1))
    scores = scores[np.square(scores).sum(axis=1) > limit]
    if not scores.size:
        return np.empty((0, len(line)))
    _, strengths, directions = np.linalg.svd(scores, full_matrices=False)
    return directions[strengths**2 > limit][:MOST_DETAILS] @ fine * math.sqrt(len(line))


def contrasts(values: np.ndarray, ordered: bool) -> np.ndarray:
    levels, codes = np.unique(values, return_inverse=True)
    if len(levels) < 2:
        return np.zeros((1, len(values)))
    if ordered:
        powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(levels)), len(levels) - 1)
        return _apart(powers[codes, 1:].T)
    return standardised(indicators(values).T).T


def _apart(terms: np.ndarray) -> np.ndarray:
    """Each term without what those before it explain, with variance 1. Equal cases get equal values."""
    terms = terms - terms.mean(axis=1, keepdims=True)
    kept: list[np.ndarray] = []
    for term in terms:
        before = term @ term
        for other in kept:
            term = term - (term @ other) / len(term) * other
        if term @ term > 1e-9 * before or not kept:
            kept.append(term / (term.std() or 1))
    return np.array(kept)
