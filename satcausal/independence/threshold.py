"""A least amount of information for a dependence to count (Cheng et al. 2002)."""

import numpy as np

from satcausal.core.errors import InputError
from satcausal.independence.base import Batch, IndependenceTest


def check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, int | float | np.floating) and threshold >= 0):
        raise InputError(f"threshold is {threshold!r}. Give an amount of information from 0, such as 0.01.")


def nats_of(test: IndependenceTest, batch: Batch, given: int) -> np.ndarray:
    """The mutual information behind each of the test's results, for sets of this size."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if test.signed:
            return np.log(np.cosh(batch.statistic / np.sqrt(batch.rows - given - 3)))  # -ln(1 - r²) / 2
        if test.name == "mutual-information":
            return batch.statistic
        return batch.statistic / (2 * np.maximum(batch.rows, 1))  # as for any likelihood ratio


class Thresholded(IndependenceTest):
    """A `plain` test, whose significant results get a p-value of 1 where they hold too little information."""

    def __init__(self, plain: IndependenceTest, threshold: float) -> None:
        super().__init__(plain.names, plain.alpha)
        self.name, self.cost, self.signed = plain.name, plain.cost, plain.signed
        self.plain, self._threshold = plain, threshold

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        batch = self.plain._compute(xs, ys, given)
        is_slight = (nats_of(self.plain, batch, given.shape[1]) < self._threshold) & (batch.log_p < self.log_alpha)
        return batch._replace(log_p=np.where(is_slight, 0, batch.log_p))

    def tally(self, tests: int) -> None:
        self.plain.tally(tests)
        self.count = self.plain.count
