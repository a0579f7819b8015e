"""The permutation test of conditional mutual information."""

import math

import numpy as np
from scipy import special

from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import CodedColumns
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

FIRST_DRAWS, MOST_DRAWS = 100, 5000
"""The first settle most independences. Beyond the most, a fitted tail stands in."""
ENOUGH_AS_LARGE = 10
"""Drawing stops once this many shuffles reach the observed information (Besag and Clifford, Biometrika 78, 1991)."""

BEYOND_DOUBT = math.log(1e-6)
"""A fitted tail this far below alpha needs no further draws."""


class MutualInformation(IndependenceTest):
    """The statistic is the information in nats. It is compared with that of tables shuffled within each stratum.

    So the level holds however sparse the table is, where G² rests on a large-sample law. A sparse table still has
    little power, so under `min_rows_per_cell` it is undecidable.
    """

    name = "mutual-information"

    def __init__(
        self, data: Table, alpha: float = DEFAULT_ALPHA, min_rows_per_cell: float = DEFAULT_ROWS_PER_CELL
    ) -> None:
        super().__init__(data.names, alpha)
        self.min_rows_per_cell = min_rows_per_cell
        self.cost = 2000 + data.rows / 50
        self._columns = CodedColumns(data.values)
        self._n_log_n = special.xlogy(np.arange(data.rows + 1), np.arange(data.rows + 1))

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        tests = zip(xs.tolist(), ys.tolist(), given.tolist(), strict=True)
        return Batch(*np.array([self._one(*test) for test in tests]).T)

    def _one(self, xs: list[int], ys: list[int], given: list[int]) -> tuple[float, float, int]:
        # In order of name, so that the same shuffles are drawn however the columns are arranged.
        xs, ys, given = (sorted(part, key=self.names.__getitem__) for part in (xs, ys, given))
        if self.names[ys[0]] < self.names[xs[0]]:
            xs, ys = ys, xs
        rows = self._columns.complete_rows(xs + ys + given)
        (z, strata), (x, height), (y, width) = (self._columns.combinations(part, rows) for part in (given, xs, ys))
        if not len(rows) or len(rows) < self.min_rows_per_cell * strata * height * width:
            return math.nan, math.nan, len(rows)
        counts = np.bincount((x * width + y) * strata + z, minlength=height * width * strata)
        counts = counts.reshape(height, width, strata)
        varied = (counts.any(axis=0).sum(axis=0) > 1) & (counts.any(axis=1).sum(axis=0) > 1)
        if not varied.any():
            return (math.nan, math.nan, len(rows)) if self.min_rows_per_cell else (0.0, 0.0, len(rows))
        counts = counts[..., varied]
        by_x, by_y, n_log_n = counts.sum(axis=1), counts.sum(axis=0), self._n_log_n
        margins = n_log_n[by_x].sum() + n_log_n[by_y].sum() - n_log_n[by_x.sum(axis=0)].sum()
        observed = max(n_log_n[counts].sum() - margins, 0.0)
        return self._log_p(observed, by_x, by_y, margins), observed / len(rows), len(rows)

    def _log_p(self, observed: float, by_x: np.ndarray, by_y: np.ndarray, margins: float) -> float:
        rng = np.random.default_rng([*by_x.sum(axis=1), *by_y.sum(axis=1)])
        most = min(math.ceil(ENOUGH_AS_LARGE / self.alpha) + FIRST_DRAWS, MOST_DRAWS)
        shuffled = np.empty(0)
        while True:
            draws = min(max(FIRST_DRAWS, 2 * len(shuffled)), most - len(shuffled))
            shuffled = np.append(shuffled, self._shuffled(by_x, by_y, draws, rng) - margins)
            as_large = np.flatnonzero(shuffled >= observed - 1e-7)  # a tie counts, whatever the rounding
            if len(as_large) >= ENOUGH_AS_LARGE:
                return math.log(ENOUGH_AS_LARGE / (as_large[ENOUGH_AS_LARGE - 1] + 1))
            counted = math.log((len(as_large) + 1) / (len(shuffled) + 1))
            log_p = counted if len(as_large) else min(counted, _fitted_log_tail(observed, shuffled))
            if len(shuffled) == most or log_p < self.log_alpha + BEYOND_DOUBT:
                return log_p

    def _shuffled(self, by_x: np.ndarray, by_y: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
        """The sum of n log n over the cells of random tables with these margins, filled in cell by cell."""
        total = np.zeros((draws, by_x.shape[1]))
        unplaced = np.repeat(by_y[:, None], draws, axis=1)
        for wanted in by_x[:-1]:
            later = unplaced.sum(axis=0)
            for column in unplaced:
                later -= column
                cell = rng.hypergeometric(column, later, wanted) if later.any() else wanted
                total += self._n_log_n[cell]
                column -= cell
                wanted = wanted - cell
        return (total + self._n_log_n[unplaced].sum(axis=0)).sum(axis=1)


def _fitted_log_tail(observed: float, shuffled: np.ndarray) -> float:
    """Beyond every draw, the tail of a gamma law with their mean. It is never lighter than that of G²."""
    mean = max(shuffled.mean(), 1e-9)
    scale = max(shuffled.var() / mean, 1.0)
    return float(log_chi_square_tail(np.array([2 * observed / scale]), np.array([max(2 * mean / scale, 1.0)]))[0])
