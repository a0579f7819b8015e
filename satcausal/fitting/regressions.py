"""One variable's regression on its causes, from the filled-in moments of the blocks where it is no hard target."""

import math

import numpy as np

from satcausal.core.compiling import compiled, inner
from satcausal.fitting.state import Filled, Model

LEAST_NOISE = 1e-7
"""A column with less than this share of its variance left is taken to be determined."""


@inner
def cholesky(matrix: np.ndarray, size: int) -> float:
    """In place, in the lower triangle. Returns the log determinant, or NaN if the matrix is not positive definite."""
    log_det = 0.0
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if j < i:
                matrix[i, j] = rest / matrix[j, j]
            elif rest > 0:
                matrix[i, i] = math.sqrt(rest)
                log_det += math.log(rest)
            else:
                return math.nan
    return log_det


@inner
def sweep(matrix: np.ndarray, size: int, pivots: int) -> float:
    """Regress the other columns on the first `pivots`, in place, and return the log determinant of those.

    Their corner becomes its inverse, their rows hold the coefficients, and the far corner the residual covariance.
    """
    log_det = 0.0
    for k in range(pivots):
        pivot = matrix[k, k]
        if not pivot > 0:
            return math.nan
        log_det += math.log(pivot)
        matrix[k, k] = 1.0
        for j in range(size):
            matrix[k, j] /= pivot
        for i in range(size):
            factor = matrix[i, k]
            if i != k and factor != 0:
                matrix[i, k] = 0.0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[k, j]
    return log_det


@inner
def add_columns(start: np.ndarray, term: int, columns: np.ndarray, count: int) -> int:
    for column in range(start[term], start[term + 1]):
        columns[count] = column
        count += 1
    return count


@inner
def uncut_rows(filled: Filled, variable: int) -> float:
    rows = 1e-9
    for block in range(len(filled.rows)):
        if not filled.cut[block, variable]:
            rows += filled.rows[block]
    return rows


@inner
def pooled(filled: Filled, variable: int, columns: np.ndarray, size: int) -> np.ndarray:
    """The sums of products of these columns, with a slight ridge so that collinear ones can be regressed on."""
    sums = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            sums[i, j] = filled.total[columns[i], columns[j]]
    for block in range(len(filled.rows)):
        if filled.cut[block, variable]:
            for i in range(size):
                for j in range(size):
                    a, b = columns[i], columns[j]
                    sums[i, j] -= filled.rows[block] * (filled.expected[block, a, b] + filled.doubt[block, a, b])
    for i in range(size):
        sums[i, i] += LEAST_NOISE * (filled.total[columns[i], columns[i]] + 1)
    return sums


@inner
def family_columns(start: np.ndarray, variable: int, parents: np.ndarray, count: int) -> tuple[np.ndarray, int]:
    """The parents' columns and then the variable's, and how many are the parents'."""
    size = start[variable + 1] - start[variable]
    for place in range(count):
        size += start[parents[place] + 1] - start[parents[place]]
    columns, given = np.empty(size, np.int64), 0
    for place in range(count):
        given = add_columns(start, parents[place], columns, given)
    add_columns(start, variable, columns, given)
    return columns, given


@compiled
def family_loss(
    filled: Filled, start: np.ndarray, variable: int, parents: np.ndarray, count: int, worth: np.ndarray
) -> float:
    """Minus the log likelihood of the variable given these parents. `worth` gets what each one's removal would add."""
    columns, given = family_columns(start, variable, parents, count)
    size, rows = len(columns), uncut_rows(filled, variable)
    sums = pooled(filled, variable, columns, size)
    sweep(sums, size, given)
    own = size - given
    corner = np.empty((size, size))
    for i in range(own):
        for j in range(own):
            corner[i, j] = sums[given + i, given + j]
    log_det, first = cholesky(corner, own), 0
    for place in range(count):
        width = start[parents[place] + 1] - start[parents[place]]
        for i in range(width + own):
            row = first + i if i < width else given + i - width
            for j in range(width + own):
                corner[i, j] = sums[row, first + j if j < width else given + j - width]
        sweep(corner, width + own, width)  # sweeping a second time takes the parent out again
        for i in range(own):
            for j in range(own):
                corner[i, j] = corner[width + i, width + j]
        worth[place] = rows / 2 * (cholesky(corner, own) - log_det)
        first += width
    return rows / 2 * (log_det - own * math.log(rows))


@inner
def pooled_row(filled: Filled, variable: int, column: int, row: np.ndarray) -> None:
    """One row of the sums of products, or their diagonal for a column of -1."""
    size = len(row)
    if column < 0:
        for j in range(size):
            row[j] = filled.total[j, j]
    else:
        source = filled.total[column]
        for j in range(size):
            row[j] = source[j]
    for block in range(len(filled.rows)):
        if filled.cut[block, variable]:
            for j in range(size):
                i = j if column < 0 else column
                row[j] -= filled.rows[block] * (filled.expected[block, i, j] + filled.doubt[block, i, j])


@inner
def partial_out(filled: Filled, variable: int, column: int, basis: np.ndarray, done: int) -> None:
    """Make row `done` of the basis the covariance of all columns with this one's unit residual on the earlier rows."""
    row = basis[done]
    pooled_row(filled, variable, column, row)
    floor = LEAST_NOISE * (row[column] + 1)
    for earlier in range(done):
        source = basis[earlier]
        factor = source[column]
        for j in range(len(row)):
            row[j] -= factor * source[j]
    scale = 1 / math.sqrt(max(row[column], 0.0) + floor)
    for j in range(len(row)):
        row[j] *= scale


@inner
def take_away(left: np.ndarray, row: np.ndarray) -> None:
    for j in range(len(left)):
        left[j] -= row[j] * row[j]


@compiled
def variance_left(filled: Filled, start: np.ndarray, arrows: np.ndarray) -> np.ndarray:
    """For each variable and each column, the column's sum of squares after regression on the variable's parents."""
    left = np.empty((len(arrows), start[-1]))
    basis = np.empty((start[-1], start[-1]))
    for variable in range(len(arrows)):
        pooled_row(filled, variable, -1, left[variable])
        done = 0
        for term in range(arrows.shape[1]):
            if arrows[variable, term]:
                for column in range(start[term], start[term + 1]):
                    partial_out(filled, variable, column, basis, done)
                    take_away(left[variable], basis[done])
                    done += 1
    return left


@compiled
def regress(filled: Filled, start: np.ndarray, model: Model) -> None:
    """Give a DAG its numbers."""
    parents = np.empty(model.arrows.shape[1], np.int64)
    for variable in range(len(model.arrows)):
        count, rows = 0, uncut_rows(filled, variable)
        for term in range(len(parents)):
            if model.arrows[variable, term]:
                parents[count], count = term, count + 1
        columns, given = family_columns(start, variable, parents, count)
        sums = pooled(filled, variable, columns, len(columns))
        sweep(sums, len(columns), given)
        for i in range(given, len(columns)):
            for j in range(given):
                model.effects[columns[i], columns[j]] = sums[j, i]
            for j in range(given, len(columns)):
                model.noise[columns[i], columns[j]] = sums[i, j] / rows if rows > 1 else 1.0 * (i == j)
