"""Conditioning on a mostly missing column throws most rows away, and the lost power would pass for independence."""

from typing import Any

import numpy as np

from satcausal.independence.base import Batch, IndependenceTest
from satcausal.tables.table import Correlations, Table

WORDS_AT_ONCE = 2**17


def too_few_left(left: Any, own: Any) -> Any:
    """Whether the conditions leave under a tenth of the rows that the tested variables have on their own."""
    return 10 * left < own


class MindingGaps(IndependenceTest):
    """Another test, except that it is undecidable where its conditions leave too few rows."""

    def __init__(self, test: IndependenceTest, data: Table) -> None:
        super().__init__(test.names, test.alpha)
        self.name, self.signed, self.cost = test.name, test.signed, test.cost
        self._test = test
        present = np.pad(~np.isnan(data.values.T), ((0, 0), (0, -data.rows % 64)))
        self._rows_with = np.ascontiguousarray(np.packbits(present, axis=1)).view(np.uint64)

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results, sides = np.full((4, len(xs)), np.nan), np.hstack([xs, ys])
        own, results[2] = self._complete(sides), self._complete(np.hstack([sides, given]))
        if (asked := ~too_few_left(results[2], own) & (own > 0)).any():
            results[:, asked] = self._test._compute(xs[asked], ys[asked], given[asked]).stacked()
        return Batch(*results)

    def _complete(self, variables: np.ndarray) -> np.ndarray:
        """How many rows have all the variables of each test."""
        parts = np.array_split(variables, 1 + variables.size * self._rows_with.shape[1] // WORDS_AT_ONCE)
        counts = (np.bitwise_count(np.bitwise_and.reduce(self._rows_with[part.T])).sum(axis=1) for part in parts)
        return np.concatenate(list(counts))


def minding_gaps(test: IndependenceTest, data: Table | Correlations) -> IndependenceTest:
    return MindingGaps(test, data) if isinstance(data, Table) and data.gaps.any() else test
