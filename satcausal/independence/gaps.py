"""Conditioning on a mostly missing column throws most rows away, and the lost power would pass for independence."""

from collections.abc import Iterable
from functools import reduce
from operator import and_

import numpy as np

from satcausal.independence.base import Batch, IndependenceTest
from satcausal.tables.table import Correlations, Table


def too_few_left(left: int, own: int) -> bool:
    """Whether the conditions leave under a tenth of the rows that the tested variables have on their own."""
    return 10 * left < own


class MindingGaps(IndependenceTest):
    """Another test, except that it is undecidable where its conditions leave too few rows."""

    def __init__(self, test: IndependenceTest, data: Table) -> None:
        super().__init__(test.names, test.alpha)
        self.name, self.signed, self.cost = test.name, test.signed, test.cost
        self._test = test
        self._rows_with = [int.from_bytes(np.packbits(~np.isnan(column)).tobytes()) for column in data.values.T]

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results, asked = np.full((3, len(xs)), np.nan), np.ones(len(xs), bool)
        for place, (sides, rest) in enumerate(zip(np.hstack([xs, ys]).tolist(), given.tolist(), strict=True)):
            own = self._complete(sides)
            if too_few_left(left := self._complete(rest, own).bit_count(), own.bit_count()):
                asked[place], results[2, place] = False, left
        if asked.any():
            results[:, asked] = self._test._compute(xs[asked], ys[asked], given[asked])
        return Batch(*results)

    def _complete(self, variables: Iterable[int], among: int = -1) -> int:
        """A bitset of rows."""
        return reduce(and_, map(self._rows_with.__getitem__, variables), among)


def minding_gaps(test: IndependenceTest, data: Table | Correlations) -> IndependenceTest:
    return MindingGaps(test, data) if isinstance(data, Table) and data.gaps.any() else test
