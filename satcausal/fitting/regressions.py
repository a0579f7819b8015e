"""One variable's regression on its causes, from the filled-in moments of the blocks where it is no hard target."""

import math

import numpy as np

from satcausal.core.compiling import allocating, inlined, inner, lean, vectorised
from satcausal.fitting.algebra import add, marked, sweep
from satcausal.fitting.state import Filled, Model

LEAST_NOISE = 1e-7
"""A column with less than this share of its variance left is taken to be determined."""


@inlined
def uncut_rows(filled: Filled, variable: int) -> float:
    rows = 1e-9
    for block in range(len(filled.rows)):
        if not filled.cut[block, variable]:
            rows += filled.rows[block]
    return rows


@inner
def pool(filled: Filled, variable: int, columns: np.ndarray, sums: np.ndarray) -> None:
    """The sums of products of these columns, with a slight ridge so that collinear ones can be regressed on."""
    for i in range(len(columns)):
        for j in range(i + 1):
            sums[i, j] = filled.total[columns[i], columns[j]]
        sums[i, i] += LEAST_NOISE * (sums[i, i] + 1)
    for block in range(len(filled.rows)):
        if filled.cut[block, variable]:
            for i in range(len(columns)):
                for j in range(i + 1):
                    a, b = columns[i], columns[j]
                    sums[i, j] -= filled.rows[block] * (filled.expected[block, a, b] + filled.doubt[block, a, b])
    for i in range(len(columns)):
        for j in range(i):
            sums[j, i] = sums[i, j]


@allocating
def _regression(
    filled: Filled, start: np.ndarray, variable: int, parents: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The parents' columns and then the variable's, and their sums of products with the parents' swept."""
    own = size = start[variable + 1] - start[variable]
    for place in range(count):
        size += start[parents[place] + 1] - start[parents[place]]
    columns, sums, size = np.empty(size, np.uint32), np.empty((2 * size, size)), 0
    for place in range(count + 1):
        term = parents[place] if place < count else variable
        for column in range(start[term], start[term + 1]):
            columns[size], size = column, size + 1
    pool(filled, variable, columns, sums)
    sweep(sums, size, size - own)
    return columns, sums


@vectorised
def family_loss(
    filled: Filled, start: np.ndarray, variable: int, parents: np.ndarray, count: int, worth: np.ndarray
) -> float:
    """Minus the log likelihood of the variable given these parents. `worth` gets what each one's removal would add."""
    columns, sums = _regression(filled, start, variable, parents, count)
    own, rows = start[variable + 1] - start[variable], uncut_rows(filled, variable)
    given, corner = len(columns) - own, sums[len(columns) :]
    first, log_det = given, 0.0
    for place in range(count, -1, -1):  # the first round takes no parent out
        width = start[parents[place] + 1] - start[parents[place]] if place < count else 0
        first -= width
        if width == own == 1:
            rest = sums[given, given] + sums[first, given] ** 2 / sums[first, first]
            without = math.log(rest)
        else:
            for i in range(width + own):
                row = first + i if i < width else given + i - width
                for j in range(width + own):
                    corner[i, j] = sums[row, first + j if j < width else given + j - width]
            sweep(corner, width + own, width)  # sweeping a second time takes the parent out again
            for i in range(own):
                for j in range(own):
                    corner[i, j] = corner[width + i, width + j]
            without = sweep(corner, own, own)
        if place < count:
            worth[place] = rows / 2 * (without - log_det)
        else:
            log_det = without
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
        add(row, -basis[earlier, column], basis[earlier], len(row))
    scale = 1 / math.sqrt(max(row[column], 0.0) + floor)
    for j in range(len(row)):
        row[j] *= scale


@inlined
def take_away(left: np.ndarray, row: np.ndarray) -> None:
    for j in range(len(left)):
        left[j] -= row[j] * row[j]


@lean
def arrows_worth(filled: Filled, start: np.ndarray, terms: np.ndarray, firsts: np.ndarray, worth: np.ndarray) -> None:
    """What the removal of each arrow would lose. `firsts` says where each variable's `terms` begin."""
    for variable in range(len(firsts) - 1):
        first = firsts[variable]
        count = firsts[variable + 1] - first
        if count:
            family_loss(filled, start, variable, terms[first:], count, worth[first:])


@vectorised
def regress(filled: Filled, start: np.ndarray, model: Model) -> None:
    """Give a DAG its numbers."""
    parents = np.empty(model.arrows.shape[1], np.int64)
    for variable in range(len(model.arrows)):
        columns, sums = _regression(filled, start, variable, parents, marked(model.arrows[variable], parents))
        given, rows = len(columns) - start[variable + 1] + start[variable], uncut_rows(filled, variable)
        for i in range(given, len(columns)):
            for j in range(given):
                model.effects[columns[i], columns[j]] = sums[j, i]
            for j in range(given, len(columns)):
                model.noise[columns[i], columns[j]] = sums[i, j] / rows if rows > 1 else 1.0 * (i == j)
