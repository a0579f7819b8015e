"""A generalised covariance measure (Shah and Peters, Annals of Statistics 48, 2020) with spline regressions."""

import math
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL
from satcausal.independence.rank import columns_needing_ranks
from satcausal.independence.splines import MOST_TERMS, contrasts, line_of, splines
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.design_effect import inflation
from satcausal.tables.meanings import witnesses
from satcausal.tables.table import Table

SHARES = np.array([0.6, 0.1, 0.1, 0.08, 0.06, 0.06, 0.6])
"""Of the level, for each way to depend: those of `covariations`, and straight within clusters."""
ROWS_PER_TERM, MOST_PRODUCTS = 10, 21
"""Curves and products are given up where they would take more."""


class Terms(NamedTuple):
    """A variable's rows in the matrix of terms. With the `straight` ones, the first few `curved` fit a smooth curve."""

    straight: list[int]
    curved: list[int]


class NonlinearTest(IndependenceTest):
    """Takes curves and products of the conditions out of both sides, and tests what is left in six ways.

    It needs only one of the two regressions to be right, and allows for weights, clusters and serial dependence.
    The statistic and degrees of freedom are those of the way that decided the test.
    """

    name = "nonlinear"

    def __init__(
        self, data: Table, alpha: float = DEFAULT_ALPHA, min_rows_per_cell: float = DEFAULT_ROWS_PER_CELL
    ) -> None:
        super().__init__(data.names, alpha)
        self.min_rows_per_cell = min_rows_per_cell
        self.cost = 100 + data.rows / 20
        self._data, self._ranked = data, set(columns_needing_ranks(data))
        self._root = np.ones(data.rows) if data.weights is None else np.sqrt(data.weights)
        # The second half also lacks the far values. Choosing rows by a condition leaves an independence true.
        self._missing = np.tile(np.isnan(data.values).T, (2, 1))
        widths = [
            MOST_TERMS if kind == "continuous" else len(np.unique(column))
            for kind, column in zip(data.types, data.values.T, strict=True)
        ]
        self._starts = np.cumsum([1, *widths]).tolist()
        # These take memory only as they are filled.
        self._terms, self._within = (np.zeros((self._starts[-1], data.rows), np.float32) for _ in range(2))
        self._terms[0] = self._within[0] = 1
        self._made: dict[int, Terms] = {}

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        found, rows = np.zeros((2, len(xs), len(SHARES))), np.zeros(len(xs))
        for place, test in enumerate(zip(xs.tolist(), ys.tolist(), given.tolist(), strict=True)):
            x, y, z = (sorted(part, key=self.names.__getitem__) for part in test)
            x, y = (x, y) if self.names[x[0]] < self.names[y[0]] else (y, x)
            found[:, place], rows[place] = self._one(x, y, z)
        statistic, df = found
        log_p, way = _combined(log_chi_square_tail(statistic, df), df > 0)
        decided, each = df[:, 0] > 0, np.arange(len(xs))
        return Batch(
            np.where(decided, log_p, np.nan), np.where(decided, statistic[each, way], np.nan), rows, df[each, way]
        )

    def _one(self, xs: list[int], ys: list[int], given: list[int]) -> tuple[np.ndarray | float, int]:
        from satcausal.independence.algebra import completeness, marked_rows
        from satcausal.independence.residuals import covariations

        own = [self._terms_of(variable) for variable in given]
        parts = [
            part
            for side in ([self._terms_of(variable) for variable in side] for side in (xs, ys))
            for part in ([t for one in side for t in one.straight], [t for one in side for t in one.curved[:2]])
        ]
        rows = marked_rows(
            completeness(self._missing, np.array([*xs, *ys, *(self.size + z for z in given)], np.intp)), 1
        )
        conditions, products, lines = _model(own, len(rows) // ROWS_PER_TERM)
        tested = len(parts[0]) * len(parts[2])
        if len(rows) < max(self.min_rows_per_cell * (len(conditions) + tested), len(conditions) + 6):
            return 0.0, len(rows)
        sides, ends = np.array([t for part in parts for t in part], np.intp), np.cumsum([*map(len, parts)])

        root = self._root.take(rows)

        def ways(terms: np.ndarray) -> np.ndarray:
            model = conditions, products, lines, sides, ends, float(self.min_rows_per_cell)
            found, spans, columns = covariations(terms, rows, root, *model)
            if self._data.clusters is not None or self._data.serial:
                found[0] /= self._inflation(columns, spans, rows)
            return found

        within = np.zeros(2) if self._data.clusters is None else ways(self._within)[:, 0]
        return np.column_stack([ways(self._terms), within]), len(rows)

    def _inflation(self, columns: np.ndarray, spans: np.ndarray, rows: np.ndarray) -> np.ndarray:
        data, root = self._data, self._root[rows]
        if data.clusters is None:
            # One side that was sorted or set would make a true effect on the other look like a drift.
            (x, x_end, y, y_end), before = spans[0], columns.copy()
            shared = before[x:x_end] @ before[y:y_end].T
            columns[x:x_end] -= shared @ before[y:y_end]
            columns[y:y_end] -= shared.T @ before[x:x_end]
        clusters = None if data.clusters is None else data.clusters[rows]
        factors, used = inflation(columns * root, root * root, clusters, data.serial), np.asarray(columns.any(axis=1))
        blocks = (factors[a:b, c:d][used[a:b]][:, used[c:d]] for a, b, c, d in spans)
        return np.array(
            [np.square(block).sum() / block.sum() if block.size else 1 for block in blocks]
        )  # Satterthwaite

    def _terms_of(self, variable: int) -> Terms:
        if variable not in self._made:
            present = ~self._missing[variable]
            values, kind = self._data.values[present, variable], self._data.types[variable]
            if kind == "continuous" and len(values):
                line, self._missing[self.size + variable, present] = line_of(values, variable in self._ranked)
                terms = splines(line, line_of(values, False)[0], self._lines[:, present])
            else:
                terms = contrasts(values, kind == "ordinal")
            start = self._starts[variable]
            self._terms[start : start + len(terms), present] = terms
            if self._data.clusters is not None:
                self._within[start : start + len(terms), present] = _centred(terms, self._data.clusters[present])
            places, straight = list(range(start, start + len(terms))), len(terms) if kind == "categorical" else 1
            self._made[variable] = Terms(places[:straight], places[straight:])
        return self._made[variable]

    @cached_property
    def _lines(self) -> np.ndarray:
        """Of the columns that a spline may have to follow, with 0 in their gaps."""
        columns, lines = witnesses(self._data)
        for line, column in zip(lines.T, columns, strict=True):
            if self._data.types[column] == "continuous" and (present := ~self._missing[column]).any():
                line[present] = line_of(self._data.values[present, column], column in self._ranked)[0]
        return lines.T.copy()


def _centred(terms: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    sizes = np.bincount(clusters).clip(1)
    return (terms - [(np.bincount(clusters, term) / sizes)[clusters] for term in terms]).round(9)


def _model(conditions: list[Terms], room: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms, the pairs of their places to multiply, and the places of single straight terms."""
    terms, places = [0], []
    for one in conditions:
        places.append(range(len(terms), len(terms) + len(one.straight)))
        terms += one.straight
    lines = [own[0] for own in places if len(own) == 1]
    each = max(room - len(terms), 0) // max(sum(bool(one.curved) for one in conditions), 1)
    terms += [term for one in conditions for term in one.curved[:each]]
    room = min(room - len(terms), MOST_PRODUCTS)
    widths = list(map(len, places))
    if (sum(widths) ** 2 - sum(width * width for width in widths)) // 2 <= room:
        products = [pair for a, b in combinations(places, 2) for pair in product(a, b)]
    else:
        products = list(combinations(lines, 2)) if math.comb(len(lines), 2) <= room else []
    return np.array(terms, np.intp), np.array(products, np.intp).reshape(-1, 2), np.array(lines, np.intp)


def _combined(log_p: np.ndarray, tried: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Šidák's rule with unequal shares, which is exact for independent ways and safe for others; and the way."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_hazard = np.where(log_p < -30, log_p, np.log(-np.log1p(-np.exp(log_p))))
        weighed = np.where(tried, log_hazard - np.log(SHARES / (tried @ SHARES)[:, None]), np.inf)
        least = weighed.min(axis=1)
        return np.where(least < -30, least, np.log(-np.expm1(-np.exp(least)))), weighed.argmin(axis=1)
