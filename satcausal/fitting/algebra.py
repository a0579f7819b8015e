"""Linear algebra for kernels, on the leading corner of arrays that may be larger."""

import math

import numpy as np

from satcausal.core.compiling import inner

CHUNK = 32
"""So many entries of a row that is mostly zeros are looked at at once."""
HUGE = 1e100
"""A determinant is multiplied up to this before its log is taken."""


@inner
def add(target: np.ndarray, factor: float, source: np.ndarray, size: int) -> None:
    for j in range(size):
        target[j] += factor * source[j]


@inner
def dot(first: np.ndarray, second: np.ndarray, size: int) -> float:
    total = 0.0
    for j in range(size):
        total += first[j] * second[j]
    return total


@inner
def multiply(product: np.ndarray, thin: np.ndarray, other: np.ndarray, rows: int, shared: int, size: int) -> None:
    """The more zeros `thin` has, the quicker."""
    for i in range(rows):
        for j in range(size):
            product[i, j] = 0.0
        for k in range(shared):
            if thin[i, k] != 0:
                factor = thin[i, k]
                for j in range(size):
                    product[i, j] += factor * other[k, j]


@inner
def marked(row: np.ndarray, places: np.ndarray) -> int:
    """List where the row is not zero, and return how often."""
    count = 0
    for first in range(0, len(row), CHUNK):
        chunk, found = row[first : first + CHUNK], False
        for j in range(len(chunk)):
            found |= chunk[j] != 0
        for j in range(len(chunk) if found else 0):
            if chunk[j] != 0:
                places[count], count = first + j, count + 1
    return count


@inner
def cholesky(matrix: np.ndarray, size: int) -> bool:
    """In place, in the lower triangle, with the diagonal inverted. Returns whether the matrix is positive definite."""
    for j in range(size):
        rest = matrix[j, j] - dot(matrix[j], matrix[j], j)
        if not rest > 0:
            return False
        scale = matrix[j, j] = 1 / math.sqrt(rest)
        for i in range(j + 1, size):
            matrix[i, j] = (matrix[i, j] - dot(matrix[i], matrix[j], j)) * scale
    return True


@inner
def sweep(matrix: np.ndarray, size: int, pivots: int) -> float:
    """Regress the other columns on the first `pivots`, in place, and return the log determinant of those, or NaN.

    Their corner becomes its inverse, their rows hold the coefficients, and the far corner the residual covariance.
    """
    log_det, product = 0.0, 1.0
    for k in range(pivots):
        pivot = matrix[k, k]
        if not pivot > 0:
            return math.nan
        product *= pivot
        if not 1 / HUGE < product < HUGE:
            log_det, product = log_det + math.log(product), 1.0
        matrix[k, k] = 1.0
        for j in range(size):
            matrix[k, j] /= pivot
        for i in range(size):
            factor = matrix[i, k]
            if i != k and factor != 0:
                matrix[i, k] = 0.0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[k, j]
    return log_det + math.log(product)
