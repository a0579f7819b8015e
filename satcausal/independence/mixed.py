"""The likelihood-ratio test for any mixture of continuous, binary, ordinal and categorical variables."""

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import CodedColumns
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, GSquare
from satcausal.independence.rank import columns_needing_ranks, with_normal_scores
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

PRODUCTS_A_TEST, MOST_PRODUCTS = 200, 10_000_000
"""The products of all terms are worked out once the tests so far have cost as much, if memory allows."""


class MixedTest(IndependenceTest):
    """Regresses one side on the conditions, with and without the other side.

    The response is a continuous side if there is one (linear), and otherwise the side with fewer levels
    (multinomial logistic). Where all of a test's variables are discrete and their table is full enough, the model
    has every interaction, which is G². A test needs `min_rows_per_cell` rows for each parameter.
    """

    name = "mixed"

    def __init__(
        self, data: Table, alpha: float = DEFAULT_ALPHA, min_rows_per_cell: float = DEFAULT_ROWS_PER_CELL
    ) -> None:
        super().__init__(data.names, alpha)
        self.min_rows_per_cell = min_rows_per_cell
        self._discrete = np.array([kind != "continuous" for kind in data.types])
        discrete = data.select([name for name, flag in zip(data.names, self._discrete, strict=True) if flag])
        numbers = standardised(with_normal_scores(data, columns_needing_ranks(data)).values).T.copy()
        levels, balance = np.zeros((2, self.size), np.intp)
        self._tables = GSquare(discrete, alpha, min_rows_per_cell) if discrete.names else None
        if discrete.names:
            coded = CodedColumns(discrete.values)
            numbers[self._discrete], levels[self._discrete] = coded.codes, coded.levels
            counts = [
                np.bincount(own[~gaps], minlength=1) for own, gaps in zip(coded.codes, coded.missing, strict=True)
            ]
            balance[self._discrete] = [count.max() - count.sum() for count in counts]
        ordinal = np.array([kind == "ordinal" for kind in data.types])
        self._columns = numbers, np.isnan(data.values).T.copy(), levels, ordinal
        # The best response comes first, by nothing that depends on the order of columns.
        self._by_merit = np.lexsort((np.array(self.names), balance, levels))
        self._merit = np.argsort(self._by_merit)
        self._starts: np.ndarray | None = None
        self._regressions, self._products = 0, np.empty((0, 0))
        self.cost = 100 + data.rows / 30

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results = np.full((4, len(xs)), np.nan)
        tabled = self._discrete[np.hstack([xs, ys, given])].all(axis=1)
        if self._tables and tabled.any():
            position = self._discrete.cumsum() - 1
            results[:, tabled] = self._tables._compute(*(position[part[tabled]] for part in (xs, ys, given))).stacked()
        if (rest := np.isnan(results[0])).any():
            statistic, df, rows = self._regress(*(self._in_order(part[rest]) for part in (xs, ys, given)))
            log_p = log_chi_square_tail(statistic, df)
            results[:, rest] = log_p, statistic, rows, df
        return Batch(*results)

    def _in_order(self, variables: np.ndarray) -> np.ndarray:
        return self._by_merit[np.sort(self._merit[variables], axis=1)]

    def _regress(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> np.ndarray:
        """By the chain rule, the sum of the tests of each pair given the members that come before them."""
        from satcausal.independence.regression import all_products, likelihood_ratios, term_starts

        numbers, _, levels, ordinal = self._columns
        if self._starts is None:
            self._starts = term_starts(levels, ordinal)
        self._regressions += len(xs)
        if not len(self._products) and self._starts[-1] ** 2 < min(PRODUCTS_A_TEST * self._regressions, MOST_PRODUCTS):
            self._products = all_products(numbers, levels, self._starts)
        everyone, total = np.ascontiguousarray(np.hstack([xs, ys, given])), np.zeros((3, len(xs)))
        for i, j in np.ndindex(xs.shape[1], ys.shape[1]):
            pairs = self._in_order(np.column_stack([xs[:, i], ys[:, j]]))[:, ::-1]
            tests = np.ascontiguousarray(np.hstack([given, xs[:, :i], ys[:, :j], pairs]))
            found = likelihood_ratios(
                *self._columns, self._starts, self._products, tests, everyone, float(self.min_rows_per_cell)
            )
            total[:2] += found[:2]
            total[2] = found[2]
        return total
