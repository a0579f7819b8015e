"""The algebra of covariances that tables, tests and scores share."""

import numpy as np

SINGULAR = 1e-10
"""A variable with less than this share of its variance left is determined by the others."""
REDUNDANT = 1e-8
"""A term of a regression with less than this share of its sum of squares left is determined by the terms before it."""
RIDGE = 1e-12
"""Far below `REDUNDANT`, and enough to keep a singular matrix factorable."""
NEARLY_ONE = 1 - 1e-15
"""Correlations are clipped to this, so that their statistics stay finite."""


def to_correlations(products: np.ndarray) -> np.ndarray:
    """Scale covariances or centred products, in place. NaN for a variable that does not vary."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 / np.sqrt(products.diagonal())
        products *= scale
        products *= scale[:, None]
    return products


def cholesky(matrices: np.ndarray, least: float | np.ndarray = SINGULAR) -> np.ndarray | None:
    """The lower factor of one matrix or a stack; None if earlier variables leave any no more variance than `least`."""
    try:
        factors = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return None
    return factors if (factors.diagonal(axis1=-2, axis2=-1) ** 2 > least).all() else None


def whitening(products: np.ndarray, least: float) -> np.ndarray:
    """Each column mixes the variables into one with a sum of squares of 1, unrelated to the others.

    Directions with no more than `least` are left out.
    """
    sizes, directions = np.linalg.eigh(products)
    return directions[:, sizes > least] / np.sqrt(sizes[sizes > least])


def correlate(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """NaN for a column that is constant or has gaps."""
    if len(values) < 2:
        return np.full((values.shape[1],) * 2, np.nan)
    centred = values - values[0]  # exactly zero for a constant column
    centred -= np.average(centred, axis=0, weights=weights)
    return to_correlations(centred.T @ (centred if weights is None else centred * weights[:, None]))


def eliminate(matrices: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The covariances left after regressing on the first `count` variables, and those variables' log determinant."""
    log_determinant = np.zeros(matrices.shape[-1])
    for _ in range(count):
        pivot = np.where(matrices[0, 0] > SINGULAR, matrices[0, 0], np.nan)
        log_determinant += np.log(pivot)
        matrices = matrices[1:, 1:] - matrices[1:, :1] * (matrices[1:, 0] / pivot)
    return matrices, log_determinant


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and variance 1 over the values that it has, and 0 in its gaps."""
    rows, sums = max(len(values), 1), np.einsum("i...->...", values)
    if np.isnan(sums).any():
        present = ~np.isnan(values)
        rows = np.maximum(present.sum(axis=0), 1)
        centred = np.where(present, values - np.nansum(values, axis=0) / rows, 0)
    else:
        centred = values - sums / rows
    spread = np.sqrt(np.einsum("i...,i...->...", centred, centred) / rows)
    centred /= np.where(spread > 0, spread, 1)
    return centred
