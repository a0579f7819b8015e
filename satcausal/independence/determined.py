"""Independence that follows from determinism: a function of the given variables is independent of everything."""

import math
from functools import lru_cache, partial

import numpy as np

from satcausal.core.gaussian import SINGULAR, to_correlations
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import CodedColumns
from satcausal.tables.table import Correlations, Table

ROWS_PER_VALUE = 5
"""With fewer rows for each combination of the given values, a column can look determined by chance."""
ANSWERS_KEPT = 10_000
"""A screening asks about the same set for each variable."""


class KnowingCopies(IndependenceTest):
    """Another test, asked again without the redundant variables wherever it finds a question undecidable.

    Searches for adjacencies must not use it, since a copy then separates its twin from all its neighbours.
    """

    def __init__(self, test: IndependenceTest, data: Table | Correlations) -> None:
        super().__init__(test.names, test.alpha)
        self.name, self.signed, self.cost = test.name, test.signed, test.cost
        self._test, self._data = test, data
        self._is_determined = lru_cache(ANSWERS_KEPT)(partial(_is_determined, data))

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results = self._test.batch_of_sets(xs, ys, given).stacked()
        for place in np.flatnonzero(np.isnan(results[0])):
            kept = self._informative(given[place].tolist(), [])
            x, y = self._informative(xs[place].tolist(), kept), self._informative(ys[place].tolist(), kept)
            results[:2, place] = self._test(x, y, kept)[1:3] if x and y else (0.0, 0.0)
        return Batch(*results)

    def _informative(self, columns: list[int], given: list[int]) -> list[int]:
        kept: list[int] = []
        for column in columns:
            if not self._is_determined(column, (*given, *kept)):
                kept.append(column)
        return kept


def _is_determined(data: Table | Correlations, column: int, given: tuple[int, ...]) -> bool:
    columns = [*given, column]
    if not given:
        return False
    if isinstance(data, Correlations):
        return _is_linear(data.values[np.ix_(columns, columns)], data.rows)
    values = data.complete(columns)
    if len(values) < ROWS_PER_VALUE:
        return False
    coded = CodedColumns(values)
    ranks, own = coded.codes[:-1], coded.codes[-1]
    if (ranks == own).all(axis=1).any() or (ranks == own.max() - own).all(axis=1).any():
        return True  # a rising or falling function of one of them
    if any(data.types[one] == "continuous" for one in columns):
        return _is_linear(np.cov(values.T), len(values))
    count = coded.distinct(range(len(given)))
    return ROWS_PER_VALUE * count <= len(values) and coded.distinct(range(len(columns))) == count


def _is_linear(covariances: np.ndarray, rows: int) -> bool:
    """Whether the last variable is a linear function of the others."""
    if rows < len(covariances) + ROWS_PER_VALUE or not covariances.diagonal().all():
        return False
    correlations = to_correlations(covariances.astype(float))
    explained = correlations[-1, :-1] @ np.linalg.lstsq(correlations[:-1, :-1], correlations[-1, :-1])[0]
    return math.isclose(explained, 1, abs_tol=SINGULAR)
