"""The likelihood-ratio test for any mixture of continuous, binary, ordinal and categorical variables."""

import math
from collections.abc import Sequence

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.counting import CodedColumns
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, GSquare
from satcausal.independence.rank import columns_needing_ranks, with_normal_scores
from satcausal.independence.regression import REDUNDANT, fit_logistic, triangular_factor
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.table import Table

TREND_DEGREE = 3
"""A tested ordinal variable enters as a polynomial in its level, which up to four levels assumes nothing."""

SEPARATED = -2.0
"""With a log likelihood above this, the conditions all but determine the response, and leave nothing to test."""

OVERWHELMING = 1000
"""A logistic fit stops once it has gained this much log likelihood, so a log p below -1000 is an upper bound."""

UNDECIDABLE = math.nan, 0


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
        self._columns = CodedColumns(data.values)
        self._levels: list[int] = self._columns.levels.tolist()
        self._continuous = [kind == "continuous" for kind in data.types]
        self._ordinal = [kind == "ordinal" for kind in data.types]
        self._numbers = standardised(with_normal_scores(data, columns_needing_ranks(data)).values).T.copy()
        self._discrete = ~np.array(self._continuous)
        discrete = data.select(
            [name for name, kind in zip(data.names, data.types, strict=True) if kind != "continuous"]
        )
        self._tables = GSquare(discrete, alpha, min_rows_per_cell) if discrete.names else None
        self._preference = [self._merit_as_response(variable) for variable in range(self.size)]
        self.cost = 100 + data.rows / 30

    def _merit_as_response(self, variable: int) -> tuple[int, int, str]:
        """Sorts the best response first, by nothing that depends on the order of columns."""
        if self._continuous[variable]:
            return 0, 0, self.names[variable]
        counts = np.bincount(self._columns.codes[variable, ~self._columns.missing[variable]], minlength=1)
        return len(counts), int(counts.max() - counts.sum()), self.names[variable]

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        results = np.full((3, len(xs)), np.nan)
        tabled = self._discrete[np.hstack([xs, ys, given])].all(axis=1)
        if self._tables and tabled.any():
            position = self._discrete.cumsum() - 1
            results[:, tabled] = self._tables._compute(*(position[part[tabled]] for part in (xs, ys, given)))
        if (rest := np.isnan(results[0])).any():
            tests = zip(xs[rest].tolist(), ys[rest].tolist(), given[rest].tolist(), strict=True)
            statistic, df, rows = np.array([self._sets(*test) for test in tests]).T
            log_p = np.where(np.isnan(statistic), np.nan, log_chi_square_tail(statistic, df))
            results[:, rest] = log_p, statistic, rows
        return Batch(*results)

    def _sets(self, xs: list[int], ys: list[int], given: list[int]) -> tuple[float, int, int]:
        """By the chain rule, the sum of the tests of each pair given the members that come before them."""
        rows = self._columns.complete_rows(xs + ys + given)
        if len(rows) < 3:
            return *UNDECIDABLE, len(rows)
        xs, ys, given = (sorted(part, key=self._preference.__getitem__) for part in (xs, ys, given))
        links = [self._pair(x, y, given + xs[:i] + ys[:j], rows) for i, x in enumerate(xs) for j, y in enumerate(ys)]
        return sum(statistic for statistic, _ in links), sum(df for _, df in links), len(rows)

    def _pair(self, x: int, y: int, given: list[int], rows: np.ndarray) -> tuple[float, int]:
        response, tested = (x, y) if self._preference[x] < self._preference[y] else (y, x)
        if not self._continuous[tested] and self._is_nearly_constant(tested, rows):
            return UNDECIDABLE
        regress = self._linear if self._continuous[response] else self._logistic
        return regress(response, tested, given, rows)

    def _is_nearly_constant(self, variable: int, rows: np.ndarray) -> bool:
        commonest = np.bincount(self._columns.codes[variable].take(rows)).max()
        return bool(len(rows) - commonest < self.min_rows_per_cell)

    def _linear(self, response: int, tested: int, given: list[int], rows: np.ndarray) -> tuple[float, int]:
        design, conditions = self._design(given, tested, rows, spare=1)
        self._numbers[response].take(rows, out=design[-1], mode="clip")
        factor, useful = triangular_factor(design)
        base, df = np.count_nonzero(useful[:conditions]), np.count_nonzero(useful[conditions:-1])
        explained, left = float(factor[-1, conditions:-1] @ factor[-1, conditions:-1]), float(factor[-1, -1] ** 2)
        if (
            not df
            or explained + left < REDUNDANT
            or len(rows) < max(self.min_rows_per_cell * (base + df), base + df + 2)
        ):
            return UNDECIDABLE
        # Bartlett's factor in place of the number of rows makes the chi-square tail match the exact F test's.
        return (len(rows) - base - df / 2 - 1) * math.log1p(explained / left), int(df)

    def _logistic(self, response: int, tested: int, given: list[int], rows: np.ndarray) -> tuple[float, int]:
        counts, examples = self._grouped(response, [*given, tested], rows)
        design, conditions = self._design(given, tested, examples)
        _, useful = triangular_factor(design)
        design, base = design[useful], int(useful[:conditions].sum())
        margin, contrasts = counts.sum(axis=1), len(counts) - 1
        df = (len(design) - base) * contrasts
        if not df or margin[1:].sum() < self.min_rows_per_cell * contrasts * len(design):
            return UNDECIDABLE
        start = np.zeros((contrasts, len(design)))
        start[:, 0] = np.log(margin[1:] / margin[0])
        without = fit_logistic(design[:base], counts, start[:, :base], enough=SEPARATED)
        if without is None or without.log_likelihood > SEPARATED:
            return UNDECIDABLE
        start[:, :base] = without.coefficients
        with_it = fit_logistic(design, counts, start, enough=without.log_likelihood + df + OVERWHELMING)
        return UNDECIDABLE if with_it is None else (2 * (with_it.log_likelihood - without.log_likelihood), df)

    def _grouped(self, response: int, predictors: Sequence[int], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows with equal predictors as one case: the count of each class, commonest first, and one of the rows."""
        cases, count = self._columns.combinations(predictors, rows)
        examples = np.empty(count, np.intp)
        examples[cases] = rows
        classes, seen = self._columns.combinations([response], rows)
        counts = np.bincount(classes * count + cases, minlength=seen * count).reshape(seen, count)
        return counts[np.argsort(-counts.sum(axis=1), kind="stable")].astype(float), examples

    def _design(self, given: list[int], tested: int, rows: np.ndarray, spare: int = 0) -> tuple[np.ndarray, int]:
        """The intercept, the conditions, the tested variable and spare terms; and where the tested variable starts."""
        levels = self._levels
        widths = [1 if self._continuous[variable] else levels[variable] - 1 for variable in (*given, tested)]
        if self._ordinal[tested]:
            widths[-1] = min(widths[-1], TREND_DEGREE)
        design = np.empty((1 + sum(widths) + spare, len(rows)))
        design[0], stop = 1, 1
        for variable, width in zip((*given, tested), widths, strict=True):
            terms, stop = design[stop : stop + width], stop + width
            if self._continuous[variable]:
                self._numbers[variable].take(rows, out=terms[0], mode="clip")
            elif width == levels[variable] - 1:
                terms[:] = self._columns.codes[variable].take(rows) == np.arange(1, width + 1, dtype=np.int32)[:, None]
            else:
                terms[:] = self._columns.codes[variable].take(rows) * (2 / (levels[variable] - 1)) - 1
                for power in range(1, width):
                    terms[power] *= terms[power - 1]
        return design, 1 + sum(widths[:-1])
