"""The compiled part of the nonlinear test: what the conditions leave of two sides, and how those leftovers covary.

All columns are multiplied by the root of the weights, so that plain sums of products are weighted ones.
"""

import math

import numpy as np

from satcausal.core.compiling import compiled, vectorised
from satcausal.core.gaussian import REDUNDANT
from satcausal.independence.algebra import (
    AT_ONCE,
    add_products,
    add_terms,
    dot,
    products_of_terms,
    scaled_factor,
    solve,
)


@vectorised
def _gather(out: np.ndarray, terms: np.ndarray, chosen: np.ndarray, rows: np.ndarray, root: np.ndarray) -> None:
    for place in range(len(chosen)):
        into, term = out[place], terms[chosen[place]]
        for i in range(len(rows)):
            into[i] = term[rows[i]] * root[i]


@vectorised
def _subtract(column: np.ndarray, slope: float, term: np.ndarray) -> None:
    for i in range(len(column)):
        column[i] -= slope * term[i]


@vectorised
def _multiply(out: np.ndarray, a: np.ndarray, b: np.ndarray, root: np.ndarray) -> None:
    """The product of two columns, which carries the root of the weights once."""
    for i in range(len(out)):
        out[i] = a[i] * b[i] / root[i]


@vectorised
def _regress_out(columns: np.ndarray, design: np.ndarray, factor: np.ndarray) -> None:
    """In place. The design's terms have length 1, and a column that they determine becomes 0."""
    slopes, before = np.zeros((len(columns), len(design))), np.empty(len(columns))
    for start in range(0, design.shape[1], AT_ONCE):
        add_products(slopes, columns, design, start, min(start + AT_ONCE, design.shape[1]), False)
    for c in range(len(columns)):
        before[c], found = dot(columns[c], columns[c]), solve(factor, slopes[c])
        for t in range(len(design)):
            slopes[c, t] = -found[t]
    for start in range(0, design.shape[1], AT_ONCE):
        for c in range(len(columns)):
            add_terms(columns[c], slopes[c], design, start, min(start + AT_ONCE, design.shape[1]))
    for c in range(len(columns)):
        if dot(columns[c], columns[c]) <= REDUNDANT * before[c]:
            _scale(columns[c], 0.0)


@vectorised
def _scale(column: np.ndarray, by: float) -> None:
    for i in range(len(column)):
        column[i] *= by


@vectorised
def _orthonormalise(columns: np.ndarray, earlier: np.ndarray) -> None:
    """In place, and against the `earlier` columns. A redundant one becomes 0."""
    for c in range(len(columns)):
        before = dot(columns[c], columns[c])
        for other in range(len(earlier) + c):
            term = earlier[other] if other < len(earlier) else columns[other - len(earlier)]
            _subtract(columns[c], dot(columns[c], term), term)
        left = dot(columns[c], columns[c])
        _scale(columns[c], 1 / math.sqrt(left) if left > REDUNDANT * before else 0.0)


@vectorised
def _outside_commonest(term: np.ndarray, rows: np.ndarray) -> int:
    """For a term that mostly has one value, how many rows have another. For any other term, many."""
    a, b, c = term[rows[0]], term[rows[len(rows) // 2]], term[rows[-1]]
    with_a = with_b = with_c = 0
    for i in range(min(len(rows), AT_ONCE)):
        with_a, with_b, with_c = (
            with_a + (term[rows[i]] == a),
            with_b + (term[rows[i]] == b),
            with_c + (term[rows[i]] == c),
        )
    usual, others = a if with_a >= max(with_b, with_c) else b if with_b >= with_c else c, 0
    for i in range(len(rows)):
        others += term[rows[i]] != usual
        if others > AT_ONCE:
            break
    return others


@vectorised
def _covariation(first: np.ndarray, second: np.ndarray, least_variance: float) -> tuple[float, int]:
    """The chi-square of all covariances between two orthonormal sets, with Rao and Scott's correction by the sandwich.

    A few rows can thus never make it large. The sandwich alone is too small where rare values happen not to meet.
    """
    sizes, counts, total = np.zeros((2, first.shape[1])), np.zeros(2, np.intp), 0.0
    for side in range(2):
        columns, size = second if side else first, sizes[side]
        for c in range(len(columns)):
            column = columns[c]
            counts[side] += dot(column, column) > 0
            for i in range(len(column)):
                size[i] += column[i] * column[i]
    for a in range(len(first)):
        for b in range(len(second)):
            total += dot(first[a], second[b]) ** 2
    df = counts[0] * counts[1]
    return (total / max(dot(sizes[0], sizes[1]) / df, least_variance) if df else 0.0), df


@compiled
def _design(
    terms: np.ndarray, conditions: np.ndarray, products: np.ndarray, rows: np.ndarray, root: np.ndarray
) -> np.ndarray:
    design = np.empty((len(conditions) + len(products), len(rows)))
    for t in range(len(design)):  # each is scaled while it is in the processor's cache
        place = t - len(conditions)
        if place < 0:
            _gather(design[t:], terms, conditions[t : t + 1], rows, root)
        else:
            _multiply(design[t], design[products[place, 0]], design[products[place, 1]], root)
        _scale(design[t], 1 / math.sqrt(dot(design[t], design[t]) + 1e-300))
    return design


@compiled
def covariations(
    terms: np.ndarray,
    rows: np.ndarray,
    root: np.ndarray,
    conditions: np.ndarray,
    products: np.ndarray,
    lines: np.ndarray,
    sides: np.ndarray,
    ends: np.ndarray,
    per_cell: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The statistic and degrees of freedom of each way to depend; its two spans of columns; and those columns.

    The ways are: straight, a curve in x, a curve in y, an interaction, the spread of x, and the spread of y.

    Parameters
    ----------
    conditions, products, lines
        The conditions' terms, with the intercept first; pairs of places among them to multiply; and the places of
        their straight terms.
    sides, ends
        The straight and then the curved terms of x and of y, and where each of the four ends.
    """
    x, x_end, y, y_end = ends[0], ends[1], ends[2], ends[3]
    design = _design(terms, conditions, products, rows, root)
    factor = scaled_factor(products_of_terms(design))
    sizes, links, turns = y_end, y_end + 2, y_end + 6
    columns = np.zeros((turns + len(lines), len(rows)))
    _gather(columns, terms, sides, rows, root)
    for c in range(y_end):
        if (c < x or x_end <= c < y) and _outside_commonest(terms[sides[c]], rows) < per_cell:
            _scale(columns[c], 0.0)
    _subtract(columns[links], -1.0, columns[0])
    _subtract(columns[links + 2], -1.0, columns[x_end])
    _regress_out(columns[:y_end], design, factor)
    for side in range(2):
        first, last, stop = (x_end, y, y_end) if side else (0, x, x_end)
        error, size, square, cube = (
            columns[first],
            columns[sizes + side],
            columns[links + 2 * side],
            columns[links + 2 * side + 1],
        )
        # Powers of the fitted line follow a floor, a ceiling or a link that no sum of curves can.
        _subtract(square, 1.0, error)
        _scale(square, 1.0 if len(lines) > 1 else 0.0)
        _multiply(cube, square, square, root)
        for i in range(len(rows)):
            square[i], cube[i] = cube[i], cube[i] * square[i] / root[i]
        if last - first == 1 and stop > last:
            # A skewed error's size moves with the estimate of its centre, which the second term takes back out.
            lean = 0.0
            for i in range(len(rows)):
                size[i] = abs(error[i])
                lean += root[i] ** 2 if error[i] > 0 else -(root[i] ** 2)
            _subtract(size, lean / dot(root, root), error)
    _regress_out(columns[sizes : turns if len(lines) > 1 else links], design, factor)
    bent = columns[links : turns if len(lines) > 1 else links]
    _orthonormalise(bent, bent[:0])
    for first, stop in ((0, x_end), (x_end, y_end), (sizes, sizes + 1), (sizes + 1, links)):
        _orthonormalise(columns[first:stop], bent)

    spans = np.array([
        (0, x, x_end, y), (x, x_end, x_end, y), (0, x, y, y_end), (turns, len(columns), x_end, y),
        (sizes, sizes + 1, x_end, min(y + 1, y_end)), (0, min(x + 1, x_end), sizes + 1, links),
    ])  # fmt: skip
    used = len(bent) + np.count_nonzero(np.diag(factor))
    squares = root * root
    least_variance = dot(squares, squares) / dot(root, root) ** 2 * len(rows) / max(len(rows) - used, 1)
    found = np.zeros((2, len(spans)))
    for way in range(len(spans)):
        if way == 3 and x == y - x_end == 1:
            for place in range(len(lines)):
                _multiply(columns[turns + place], columns[0], design[lines[place]], root)
            _orthonormalise(columns[turns:], columns[:1])
        a, b, c, d = spans[way]
        found[0, way], found[1, way] = _covariation(columns[a:b], columns[c:d], least_variance)
        if not found[1, 0]:
            break
    return found, spans, columns
