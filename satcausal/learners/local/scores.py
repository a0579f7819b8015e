"""Bayesian scores of a variable given its parents, and the test that compares two of them."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import gammaln

from satcausal.core.errors import InputError
from satcausal.core.gaussian import cholesky
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.tables.table import Correlations, Table

Score = Callable[[int, frozenset[int]], float]
"""The log marginal likelihood of a variable given its parents; NaN where the data cannot give one."""

PRIOR_ROWS = 1.0
"""BDeu's equivalent sample size."""
FEWEST_ROWS = 10
"""With fewer, a score says more about its prior than about the data."""


class ScoreTest(IndependenceTest):
    """Dependent if y, as one more parent, raises the score of x. `log_p` is the log posterior of independence.

    IAMB with this test is the greedy forward and backward search on the score. Scores are comparable only on the
    same rows, so it reads those that are complete throughout.
    """

    cost = 100.0

    def __init__(self, data: Table | Correlations) -> None:
        super().__init__(data.names, alpha=0.5)
        if isinstance(data, Correlations):
            self.name, self.rows = "bic", data.rows
            self.score: Score = cache(_bic(lambda columns: data.values[np.ix_(columns, columns)], data.rows))
            return
        complete = ~np.isnan(data.values).any(axis=1)
        columns = np.ascontiguousarray(data.values[complete].T)
        self.rows = columns.shape[1]
        if self.rows < FEWEST_ROWS:
            raise InputError(
                f"Only {self.rows} rows have no missing value, and a Bayesian score needs {FEWEST_ROWS}. "
                "Drop the columns with most gaps, or use the method y-structures."
            )
        if "continuous" not in data.types:
            if data.design_effect > 1:
                raise InputError(
                    "The score of discrete columns needs independent rows of one weight. Use the method y-structures."
                )
            self.name, self.score = "bdeu", cache(_bdeu(columns))
        elif "categorical" in data.types:
            raise InputError(
                f"{data.names[data.types.index('categorical')]!r} is categorical and "
                f"{data.names[data.types.index('continuous')]!r} is continuous, and no score covers both. "
                "Use the method y-structures."
            )
        else:
            weights = np.ones(self.rows) if data.weights is None else data.weights[complete]
            centred = (columns - np.average(columns, 1, weights, keepdims=True)) * np.sqrt(weights)
            worth = round(self.rows / data.design_effect)
            centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), np.finfo(float).tiny)
            self.name, self.score = "bic", cache(_bic(lambda some: centred[some] @ centred[some].T, worth))

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        tests = zip(xs.tolist(), ys.tolist(), map(frozenset, given.tolist()), strict=True)
        gain = np.array([self.score(x, parents | {y}) - self.score(x, parents) for (x,), (y,), parents in tests])
        with np.errstate(invalid="ignore"):
            return Batch(-np.logaddexp(0, gain), gain, np.full(len(gain), self.rows))


def _bdeu(columns: np.ndarray) -> Score:
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    levels = [int(column.max()) + 1 for column in codes]

    @cache
    def joint(variables: frozenset[int]) -> float:
        """BDeu is the difference between two of these: a flat Dirichlet's likelihood of one table."""
        cells, bound = np.zeros(columns.shape[1], np.intp), 1
        for variable in variables:
            cells, bound = cells * levels[variable] + codes[variable], bound * levels[variable]
            if bound > len(cells):
                cells, bound = np.unique(cells, return_inverse=True)[1], len(cells)
        counts = np.bincount(cells)
        prior = PRIOR_ROWS / math.prod(levels[variable] for variable in variables)
        return float((gammaln(counts[counts > 0] + prior) - gammaln(prior)).sum())

    return lambda child, parents: joint(parents | {child}) - joint(parents)


def _bic(correlations: Callable[[list[int]], np.ndarray], rows: int) -> Score:
    def score(child: int, parents: frozenset[int]) -> float:
        factor = cholesky(correlations([*sorted(parents), child]))
        if factor is None or rows <= len(parents) + 3:
            return math.nan
        return -(rows * math.log(factor[-1, -1] ** 2) + len(parents) * math.log(rows)) / 2

    return score
