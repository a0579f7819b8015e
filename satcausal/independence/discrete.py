"""G² and chi-square tests on contingency tables."""

import numpy as np

from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import Counter
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

DEFAULT_ROWS_PER_CELL = 5.0
"""Cochran's rule for trusting the chi-square law."""


class GSquare(IndependenceTest):
    """The likelihood-ratio test. Degrees of freedom count only the rows and columns that a stratum fills.

    A table with fewer than `min_rows_per_cell` rows for each cell of the strata that occur is undecidable, and so
    is one with no degrees of freedom. 0 turns both rules off.
    """

    name = "g2"

    def __init__(
        self, data: Table, alpha: float = DEFAULT_ALPHA, min_rows_per_cell: float = DEFAULT_ROWS_PER_CELL
    ) -> None:
        super().__init__(data.names, alpha)
        self.min_rows_per_cell = min_rows_per_cell
        self.cost = 5 + data.rows / 200
        self._counter = Counter(data.values, min_rows_per_cell)
        self.accelerated = not self._counter.gaps

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results = np.empty((4, len(xs)))
        for part, tables in self._counter.tables(xs, ys, given):
            sums = np.bincount(tables.table, self._terms(tables.counts, tables.expected), len(part))
            results[:, part] = np.maximum(sums, 0), tables.df, tables.rows, tables.cells
        statistic, df, rows, cells = results
        sparse = (rows == 0) | (rows < self.min_rows_per_cell * cells) | ((df == 0) & (self.min_rows_per_cell > 0))
        statistic, df = np.where(sparse, np.nan, [statistic, df])
        return Batch(log_chi_square_tail(statistic, df), statistic, rows, df)

    @staticmethod
    def _terms(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """What each filled cell adds to the statistic."""
        return 2 * counts * np.log(counts / expected)


class ChiSquare(GSquare):
    """Pearson's test, with the same degrees of freedom and the same rule for sparse tables."""

    name = "chi2"

    @staticmethod
    def _terms(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return counts * (counts / expected - 1)  # sums to the usual statistic, empty cells included
