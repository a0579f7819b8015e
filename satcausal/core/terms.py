"""The terms by which a column enters a regression. Each term is a row."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from satcausal.core.gaussian import REDUNDANT, whitening


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's rank. Ties share their mean rank, and gaps stay gaps."""
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    counts = np.where(np.isnan(levels), np.nan, counts)
    return special.ndtri((counts.cumsum() - (counts - 1) / 2) / (np.nansum(counts) + 1))[codes]


def hinges(values: np.ndarray, shares: ArrayLike) -> np.ndarray:
    """How far each value lies above each of these quantiles."""
    return np.maximum(values - np.quantile(values, np.asarray(shares))[:, None], 0)


def indicators(values: np.ndarray) -> np.ndarray:
    """One for each level but the commonest."""
    levels, counts = np.unique(values, return_counts=True)
    return (values == np.delete(levels, counts.argmax())[:, None]).astype(float)


def orthonormal(terms: np.ndarray, least: float | None = None) -> np.ndarray:
    """Terms that span the same, less the directions whose sum of squares is under `least`, or else is redundant."""
    if least is None:
        terms, least = terms / (np.linalg.norm(terms, axis=1, keepdims=True) + 1e-300), REDUNDANT
    return whitening(terms @ terms.T, least).T @ terms
