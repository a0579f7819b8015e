"""G² for many variables against one, given one set: the question that local learners ask most."""

from collections import defaultdict

import numpy as np
from scipy.special import xlogy

from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, GSquare
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

MOST_INDICATORS = 2**26
"""Rows times levels. A larger table is left to `GSquare`."""
TESTS_A_PASS = 1 / 6
"""One pass counts the tables of all variables, and costs as much as this share of them one by one."""


class ScreeningGSquare(GSquare):
    """The answers of `GSquare`. Summing the rows' indicators within each stratum counts all the tables at once."""

    def __init__(
        self, data: Table, alpha: float = DEFAULT_ALPHA, min_rows_per_cell: float = DEFAULT_ROWS_PER_CELL
    ) -> None:
        super().__init__(data, alpha, min_rows_per_cell)
        levels = self._counter.levels
        self._rows, self._width = data.rows, int(levels.sum())
        self._screens = not self._counter.gaps and self._rows * self._width <= MOST_INDICATORS
        if not self._screens:
            return
        self._starts = levels.cumsum() - levels
        self._lane = np.min_scalar_type(self._rows)
        indicators = np.zeros((self._rows, -(-self._width // 8) * 8), self._lane)
        indicators[:, : self._width] = np.concatenate(
            [
                codes == np.arange(count, dtype=codes.dtype)[:, None]
                for codes, count in zip(self._counter.codes, levels, strict=True)
            ]
        ).T
        self._words = indicators.view(np.uint64)  # no count can overflow its lane, so one addition does several
        self._totals = self._words.sum(axis=0)
        self._x_log_x = xlogy(np.arange(self._rows + 1), np.arange(self._rows + 1))

    def batch(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Batch:
        fewest = max(2, TESTS_A_PASS * self.size)
        if not self._screens or len(x) < fewest:
            return super().batch(x, y, given)
        groups = defaultdict(list)
        for place, key in enumerate(zip(y.tolist(), *given.T.tolist(), strict=True)):
            groups[key].append(place)
        statistic, df = np.zeros((2, len(x)))
        rest = []
        for (target, *conditions), places in groups.items():
            if len(places) < fewest:
                rest += places
            else:
                statistic[places], df[places] = self._screen(x[places], target, conditions)
        if len(rest) == len(x):
            return super().batch(x, y, given)
        self.tally(len(x) - len(rest))
        log_p = log_chi_square_tail(statistic, df)
        if rest:
            log_p[rest], statistic[rest], _, df[rest] = super().batch(x[rest], y[rest], given[rest]).stacked()
        return Batch(log_p, statistic, np.full(len(x), self._rows), np.where(np.isnan(log_p), np.nan, df))

    def _screen(self, xs: np.ndarray, y: int, given: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The statistic, which is NaN for a sparse table, and the degrees of freedom."""
        levels = self._counter.levels
        cells, filled, sizes = self._cells([*given, y])
        strata = np.bincount(filled // levels[y])
        values_of_y = strata[strata > 0]
        first_of_stratum = values_of_y.cumsum() - values_of_y
        sparse = self._rows < self.min_rows_per_cell * len(first_of_stratum) * levels[y] * levels[xs]
        if sparse.all():
            return np.full(len(xs), np.nan), np.zeros(len(xs))
        words = self._sums(cells, filled, sizes)
        by_cell = words.view(self._lane)[:, : self._width]
        by_stratum = np.add.reduceat(words, first_of_stratum).view(self._lane)[:, : self._width]
        terms = self._x_log_x.take(by_cell).sum(axis=0) - self._x_log_x.take(by_stratum).sum(axis=0)
        margins = self._x_log_x[np.add.reduceat(sizes, first_of_stratum)].sum() - self._x_log_x[sizes].sum()
        statistic = 2 * np.maximum(np.add.reduceat(terms, self._starts)[xs] + margins, 0)
        spare_of_y = values_of_y - 1.0
        df = np.add.reduceat(spare_of_y @ (by_stratum > 0), self._starts)[xs] - spare_of_y.sum()
        return np.where(sparse | ((df == 0) & (self.min_rows_per_cell > 0)), np.nan, statistic), df

    def _cells(self, columns: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's combination of values, with the last column changing fastest; those that occur; their rows."""
        codes, levels = self._counter.codes, self._counter.levels
        if levels[columns].prod(dtype=float) < 2**16:
            cells = codes[columns[0]]
            for column in columns[1:]:
                cells = cells * int(levels[column]) + codes[column]
        else:
            cells = self._counter.combine(np.array(columns[:-1], np.intp))[0] * levels[columns[-1]]
            cells += codes[columns[-1]]
        sizes = np.bincount(cells)
        filled = sizes.nonzero()[0]
        return cells, filled, sizes[filled]

    def _sums(self, cells: np.ndarray, filled: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The indicators summed in each filled cell. The largest, often most of the rows, is what the rest leave."""
        largest = int(sizes.argmax())
        others = np.arange(len(filled)) != largest
        rows = (cells != int(filled[largest])).nonzero()[0]
        rows = rows[cells[rows].argsort(kind="stable")]
        sums = np.zeros((len(filled), len(self._totals)), np.uint64)
        sums[others] = np.add.reduceat(self._words.take(rows, axis=0), sizes[others].cumsum() - sizes[others])
        sums[largest] = self._totals - sums.sum(axis=0)
        return sums
