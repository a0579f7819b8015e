"""The designs of the mixed test, and their linear regressions, compiled."""

import math
from itertools import pairwise

import numpy as np

from satcausal.core.compiling import compiled, vectorised
from satcausal.core.gaussian import REDUNDANT, RIDGE
from satcausal.independence.algebra import completeness, dot, marked_rows, products_of_terms, scaled_factor
from satcausal.independence.logistic import logistic_ratio

TREND_DEGREE = 3
"""A tested ordinal variable enters as a polynomial in its level, which up to four levels assumes nothing."""
VALUES_AT_ONCE = 2**20


def term_starts(levels: np.ndarray, ordinal: np.ndarray) -> np.ndarray:
    """Among all terms, after the intercept: where each variable's start, where its trend does, and so on to the end."""
    plain = np.where(levels, levels - 1, 1)
    return np.cumsum([1, *np.column_stack([plain, TREND_DEGREE * (ordinal & (plain > TREND_DEGREE))]).ravel()])


def all_products(numbers: np.ndarray, levels: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of all terms over all rows, gaps included."""
    products, step = np.zeros((starts[-1],) * 2), max(VALUES_AT_ONCE // starts[-1], 512)
    for first in range(0, numbers.shape[1], step):
        rows = np.arange(first, min(first + step, numbers.shape[1]), dtype=np.uint32)
        design = np.ones((starts[-1], len(rows)))
        for place, (start, stop) in enumerate(pairwise(starts)):
            _fill(design[start:stop], numbers[place // 2], rows, levels[place // 2])
        products += design @ design.T
    return products


@compiled
def _linear_ratio(products: np.ndarray, conditions: int, cases: int, per_cell: float) -> tuple[float, int]:
    """The response is the last term."""
    factor, base, df = scaled_factor(products), 0, 0
    for t in range(len(factor) - 1):
        if factor[t, t]:
            base, df = base + (t < conditions), df + (t >= conditions)
    explained, left = dot(factor[-1, conditions:-1], factor[-1, conditions:-1]), factor[-1, -1] ** 2
    if not df or explained + left < REDUNDANT or cases < max(per_cell * (base + df), base + df + 2):
        return math.nan, 0
    # Bartlett's factor in place of the number of rows makes the chi-square tail match the exact F test's.
    return (cases - base - df / 2 - 1) * math.log1p(explained / max(left, RIDGE)), df


@vectorised
def _fill(terms: np.ndarray, column: np.ndarray, rows: np.ndarray, levels: int) -> None:
    """A variable's value, its indicators, or with fewer terms than those its powers. `levels` is 0 if continuous."""
    if not len(terms):
        return
    first = terms[0]
    for i in range(len(rows)):
        first[i] = column[rows[i]]
    if len(terms) == levels - 1:
        for level in range(levels - 1, 0 if levels > 2 else 1, -1):
            term = terms[level - 1]
            for i in range(len(rows)):
                term[i] = first[i] == level
    elif levels:
        for i in range(len(rows)):
            first[i] = first[i] * (2 / (levels - 1)) - 1
        for power in range(1, len(terms)):
            term, lower = terms[power], terms[power - 1]
            for i in range(len(rows)):
                term[i] = lower[i] * first[i]


@vectorised
def _count_rows(complete: np.ndarray, codes: np.ndarray, levels: int) -> tuple[int, int]:
    """The complete ones, and those of them that have the commonest code."""
    cases, most, seen = 0, 0, 0
    for i in range(len(complete)):
        cases += complete[i]
    for level in range(levels):
        count = 0
        for i in range(len(complete) if most < cases - seen else 0):
            count += complete[i] & (codes[i] == level)
        most, seen = max(most, count), seen + count
    return cases, most


@compiled
def _take_from(whole: np.ndarray, terms: np.ndarray, products: np.ndarray) -> None:
    """From the products of these terms over some rows to those over the other rows, in place."""
    for i in range(len(terms)):
        for j in range(i + 1):
            products[i, j] = whole[terms[i], terms[j]] - products[i, j]
    for i in range(len(terms)):
        if products[i, i] <= RIDGE * whole[terms[i], terms[i]]:  # only rounding is left of this term
            for j in range(len(terms)):
                products[max(i, j), min(i, j)] = 0


@compiled
def _sorted_by(codes: np.ndarray, levels: int, rows: np.ndarray) -> np.ndarray:
    """A stable counting sort."""
    starts, found = np.zeros(levels + 1, np.uint32), np.empty_like(rows)
    for row in rows:
        starts[np.uint32(codes[row]) + 1] += 1
    for level in range(levels):
        starts[level + 1] += starts[level]
    for row in rows:
        code = np.uint32(codes[row])
        found[starts[code]] = row
        starts[code] += 1
    return found


@compiled
def likelihood_ratios(
    numbers: np.ndarray,
    missing: np.ndarray,
    levels: np.ndarray,
    ordinal: np.ndarray,
    first_terms: np.ndarray,
    whole: np.ndarray,
    tests: np.ndarray,
    complete_in: np.ndarray,
    per_cell: float,
) -> np.ndarray:
    """The statistic (NaN if undecidable), the degrees of freedom and the rows of each test.

    `numbers` has a row for each variable: its codes, or if `levels` is 0 its standardised values. A row of `tests` is
    the conditions, the tested variable and the response; that of `complete_in` names all that must have a value.
    With `all_products` as `whole`, a linear regression that has most of the rows goes through the others only.
    """
    results, space = np.empty((3, len(tests))), np.empty(0)
    for place in range(len(tests)):
        test, complete = tests[place], completeness(missing, complete_in[place])
        tested, response = test[-2], test[-1]
        cases, commonest = _count_rows(complete, numbers[tested], levels[tested])
        results[0, place], results[1, place], results[2, place] = math.nan, 0, cases
        if cases < 3 or (levels[tested] and cases - commonest < per_cell):
            continue
        by_difference = len(whole) > 0 and not levels[response] and 2 * cases > len(complete)
        rows = marked_rows(
            complete[: 0 if by_difference and cases == len(complete) else len(complete)], 1 - by_difference
        )
        starts = np.ones(len(test) + 1, np.intp)
        for i, variable in enumerate(test):
            width = levels[variable] - 1 if levels[variable] and variable != response else 1
            starts[i + 1] = starts[i] + (min(width, TREND_DEGREE) if variable == tested and ordinal[tested] else width)
        if levels[response] > 2:  # with two classes, sorting costs more than it saves
            for count in range(3, levels.max() + 1):  # the variable with most levels last, to be in order throughout
                for variable in test[: -2 if ordinal[tested] else -1]:
                    if levels[variable] == count:
                        rows = _sorted_by(numbers[variable], count, rows)
        if len(space) < starts[-1] * len(rows):
            space = np.empty(starts[-1] * numbers.shape[1])
        design = space[: starts[-1] * len(rows)].reshape(starts[-1], len(rows))
        design[0] = 1
        for i, variable in enumerate(test):
            _fill(design[starts[i] : starts[i + 1]], numbers[variable], rows, levels[variable] * (variable != response))
        if levels[response]:
            statistic, df = logistic_ratio(design[:-1], starts[-3], design[-1], levels[response], per_cell)
        else:
            products = products_of_terms(design)
            if by_difference:
                terms = np.zeros(len(design), np.intp)
                for i, variable in enumerate(test):
                    is_trend = starts[i + 1] - starts[i] < levels[variable] - 1
                    for t in range(starts[i], starts[i + 1]):
                        terms[t] = first_terms[2 * variable + is_trend] + t - starts[i]
                _take_from(whole, terms, products)
            statistic, df = _linear_ratio(products, starts[-3], cases, per_cell)
        results[0, place], results[1, place] = statistic, df
    return results
