"""A test for independent rows, on a table whose rows are worth less than their number."""

import numpy as np

from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.tails import log_chi_square_tail, z_score


class Discounted(IndependenceTest):
    """Another test, with its chi-square divided by the design effect (Rao and Scott, 1981).

    The p-value of a test that gives no chi-square is read as that of one with a single degree of freedom.
    """

    def __init__(self, test: IndependenceTest, design_effect: float) -> None:
        super().__init__(test.names, test.alpha)
        self.name, self.cost = test.name, test.cost
        self._test, self._design_effect = test, design_effect

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        log_p, statistic, rows, df = self._test._compute(xs, ys, given).stacked()
        other = np.isnan(df) | self._test.signed
        statistic = np.where(other, z_score(log_p) ** 2, statistic) / self._design_effect
        df = np.where(other, 1, df)
        log_p = np.where(np.isnan(log_p), np.nan, log_chi_square_tail(statistic, df))
        return Batch(log_p, statistic, (rows / self._design_effect).round(), df)
