"""G² and chi-square tests on contingency tables."""

import numpy as np

from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import DENSE_CELLS, Counter, Tables, steps
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

DEFAULT_ROWS_PER_CELL = 5.0
"""Cochran's rule for trusting the chi-square law."""
CELLS_AT_ONCE = 2**20
"""Bounds the memory of a step. Past twice this, cells are numbered by sorting rather than by position."""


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
        self._counter = Counter(data.values)
        self.accelerated = not self._counter.gaps

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        columns, levels = np.hstack([given, xs, ys]), self._counter.levels
        sizes = levels[columns].prod(axis=1, dtype=float)
        results = np.empty((4, len(xs)))
        for part in steps(np.flatnonzero(sizes <= DENSE_CELLS), sizes, CELLS_AT_ONCE):
            heights, widths = levels[xs[part]].prod(axis=1), levels[ys[part]].prod(axis=1)
            results[:, part] = self._measure(self._counter.dense(columns[part]), heights, widths)
        for test in np.flatnonzero(sizes > DENSE_CELLS):
            results[:, [test]] = self._measure(*self._counter.sparse(given[test], xs[test], ys[test]))
        statistic, df, rows, cells = results
        sparse = (rows == 0) | (rows < self.min_rows_per_cell * cells) | ((df == 0) & (self.min_rows_per_cell > 0))
        log_p = np.where(sparse, np.nan, log_chi_square_tail(statistic, df))
        return Batch(log_p, np.where(sparse, np.nan, statistic), rows, np.where(sparse, np.nan, df))

    def _measure(self, tables: Tables, heights: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """For each table: the statistic, the degrees of freedom, the rows, and the cells of the strata that occur."""
        filled, counts, offsets = tables
        if not len(filled):
            return np.zeros((4, len(heights)))
        table = np.arange(len(heights)).repeat(np.diff(np.searchsorted(filled, offsets)))
        in_stratum = (filled - offsets[table]) % (heights * widths)[table]
        corner = filled - in_stratum
        rows = np.bincount(table, counts, len(heights))
        cells = np.bincount(table[_starts_run(corner)], minlength=len(heights)) * heights * widths
        if not (enough := rows >= self.min_rows_per_cell * cells).all():  # the others are undecidable anyway
            chosen = np.flatnonzero(enough[table])
            filled, counts, table, in_stratum, corner = (
                part[chosen] for part in (filled, counts, table, in_stratum, corner)
            )
            if not len(chosen):
                return np.array([0 * rows, 0 * rows, rows, cells])
        y = in_stratum % widths[table]
        stratum, row = _run_numbers(corner), _run_numbers(filled - y)
        column = np.unique(corner + y, return_inverse=True)[1] if offsets[-1] > 2 * CELLS_AT_ONCE else corner + y
        totals, by_row, by_column = (np.bincount(key, counts) for key in (stratum, row, column))
        terms = self._terms(counts, by_row[row] * by_column[column] / totals[stratum])

        def filled_lines(line: np.ndarray) -> np.ndarray:
            stratum_of = np.zeros(line.max() + 1, np.intp)
            stratum_of[line] = stratum + 1
            return np.bincount(stratum_of)[1:]

        owner = np.empty(len(totals), np.intp)
        owner[stratum] = table
        df = np.bincount(owner, (filled_lines(row) - 1) * (filled_lines(column) - 1), len(heights))
        return np.array([np.maximum(np.bincount(table, terms, len(heights)), 0), df, rows, cells])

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


def _starts_run(keys: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], keys[1:] != keys[:-1]])


def _run_numbers(keys: np.ndarray) -> np.ndarray:
    """0, 1, ... for the runs of equal keys."""
    return _starts_run(keys).astype(np.intp).cumsum() - 1
