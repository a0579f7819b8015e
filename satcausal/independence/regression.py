"""The designs of the mixed test, and their linear regressions, compiled."""

import math

import numpy as np

from satcausal.core.compiling import compiled, vectorised
from satcausal.core.gaussian import REDUNDANT, RIDGE
from satcausal.independence.algebra import (
    complete_rows,
    dot,
    factor_of_terms,
)
from satcausal.independence.logistic import logistic_ratio

TREND_DEGREE = 3
"""A tested ordinal variable enters as a polynomial in its level, which up to four levels assumes nothing."""


@compiled
def _linear_ratio(design: np.ndarray, conditions: int, per_cell: float) -> tuple[float, int]:
    """The response is the last term."""
    factor, cases, base, df = factor_of_terms(design), design.shape[1], 0, 0
    for t in range(len(design) - 1):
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
    tests: np.ndarray,
    complete_in: np.ndarray,
    per_cell: float,
) -> np.ndarray:
    """The statistic (NaN if undecidable), the degrees of freedom and the rows of each test.

    `numbers` has a row for each variable: its codes, or if `levels` is 0 its standardised values. A row of `tests` is
    the conditions, the tested variable and the response; that of `complete_in` names all that must have a value.
    """
    results, space = np.empty((3, len(tests))), np.empty(0)
    for place in range(len(tests)):
        test, rows = tests[place], complete_rows(missing, complete_in[place])
        tested, response = test[-2], test[-1]
        results[0, place], results[1, place], results[2, place] = math.nan, 0, len(rows)
        counts = np.zeros(levels[tested] + 1, np.intp)
        for i in range(len(rows) if levels[tested] else 0):
            counts[np.uint32(numbers[tested, rows[i]])] += 1
        if len(rows) < 3 or (levels[tested] and len(rows) - counts.max() < per_cell):
            continue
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
            statistic, df = logistic_ratio(design[:-1], starts[-3], design[-1].astype(np.uint32), per_cell)
        else:
            statistic, df = _linear_ratio(design, starts[-3], per_cell)
        results[0, place], results[1, place] = statistic, df
    return results
