"""Conditional mutual information, read off whichever test is in use."""

import numpy as np

from satcausal.graphs.bitsets import members
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.oracle import Oracle
from satcausal.tables.table import Correlations


class Information:
    """An oracle only says yes or no, so its dependences are graded by a generic linear model on its graph."""

    def __init__(self, test: IndependenceTest) -> None:
        self.test = test
        self._model = _linear_model(test) if isinstance(test, Oracle) else None

    def of(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, Batch]:
        """In nats, and infinite where the test is undecidable; with the tests themselves."""
        batch = self.test.batch(x, y, given)
        graded, test = (self._model.batch(x, y, given), self._model) if self._model else (batch, self.test)
        with np.errstate(divide="ignore", invalid="ignore"):
            if test.signed:
                nats = np.log(np.cosh(graded.statistic / np.sqrt(graded.rows - given.shape[1] - 3)))  # -ln(1 - r²) / 2
            elif test.name == "mutual-information":
                nats = graded.statistic
            else:
                nats = graded.statistic / (2 * np.maximum(graded.rows, 1))  # as for any likelihood ratio
        return np.where(np.isnan(nats) | np.isnan(batch.log_p), np.inf, nats), batch


def _linear_model(oracle: Oracle) -> FisherZ:
    size, rng = oracle.graph.size, np.random.default_rng(0)
    effects = np.zeros((size, size))
    for child, parents in enumerate(oracle.graph.parents):
        effects[list(members(parents)), child] = rng.uniform(0.5, 0.9, parents.bit_count())
    mixing = np.linalg.pinv(np.eye(size) - effects)[:, : oracle.size]
    mixing /= np.linalg.norm(mixing, axis=0)
    return FisherZ(Correlations(oracle.names, mixing.T @ mixing, 10**6))
