"""Fisher's z test of partial correlation, and Wilks's test where a side is a set."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from satcausal.core.gaussian import NEARLY_ONE, SINGULAR, cholesky, correlate, eliminate
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.tails import log_chi_square_tail, log_normal_two_sided, z_score
from satcausal.tables.table import Correlations, Table

FEW, MANY = 4, 16
"""Up to the first number of conditions, a batch is quicker all at once than matrix by matrix. A large one is, up to
the second."""
FEWEST_AT_ONCE, ENTRIES_AT_ONCE = 200, 2**18
"""The tests that make a batch large, and the entries of their matrices that stay in the processor's cache."""
VALUES_AT_ONCE = 2**16
"""Of the rows of tests with gaps, likewise."""
Residuals = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The variance of x, the covariance, and the variance of y, given the conditions."""


class FisherZ(IndependenceTest):
    """With missing values, each test uses the rows that are complete for its own variables.

    Correlations are weighted if the table is, and `rows` are its effective rows.
    """

    name = "fisher-z"
    signed = True
    cost = 0.2
    needs_rows = False

    def __init__(self, data: Table | Correlations, alpha: float = DEFAULT_ALPHA) -> None:
        super().__init__(data.names, alpha)
        self.rows = data.rows
        self._gaps = np.zeros(self.size, bool)
        self.accelerated = type(self)._compute is FisherZ._compute  # a kernel must not stand in for a subclass's own
        if isinstance(data, Correlations):
            self.correlations = np.ascontiguousarray(data.values, float)
            return
        self.rows, self._data = round(data.effective_rows), data
        self._gaps = data.gaps
        self.correlations = data.correlations if data.rows > 1 else correlate(data.values)
        if self._gaps.any():
            self.cost, self.accelerated = 30 + data.rows / 100, False

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        if self.accelerated and xs.shape[1] == ys.shape[1] == 1:
            x, y, size = xs[:, 0], ys[:, 0], given.shape[1]
            left = self._by_factors(x, y, given) if size > FEW else None
            return self.from_correlations(_correlation(*left) if left else self.partial_correlations(x, y, given), size)
        columns = np.hstack([given, xs, ys]).T
        matrices = self.correlations[columns[:, None], columns[None]]  # the tests run along the last axis
        rows = np.full(len(xs), self.rows)
        if self._gaps.any():
            gapped = np.flatnonzero(self._gaps[columns].any(axis=0))
            matrices[..., gapped], counts = on_complete_rows(*self._filled, columns.T[gapped], self._data.weights)
            rows[gapped] = (counts / self._data.design_effect).round()
        with np.errstate(divide="ignore", invalid="ignore"):
            return matrix_batch(matrices, xs.shape[1], rows, given.shape[1])

    def partial_correlations(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Of a test that is `accelerated`. NaN where the conditions determine a side, or each other.

        They equal the kernel's to the bit, in any batch: it too takes out the last condition first.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            columns = np.array([*given.T[::-1], x, y])
            step = ENTRIES_AT_ONCE // len(columns) ** 2 + FEWEST_AT_ONCE
            parts = [_correlation(*self._residuals(columns[:, at : at + step])) for at in range(0, len(x), step)]
            return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def from_correlations(self, r: np.ndarray, conditions: int) -> Batch:
        """Also for a block of a matrix."""
        spare = self.rows - conditions - 3
        log_p, z = _z_test(r, spare)
        return Batch(log_p, z, np.full(len(r), self.rows), np.full(len(r), spare))

    def _by_factors(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Residuals | None:
        """None where `_residuals` is quicker, or must sort out a singular matrix."""
        matrix, size, shared = self.correlations, given.shape[1], bool((given == given[0]).all())
        if not shared and size <= MANY and len(x) > FEWEST_AT_ONCE:
            return None
        columns = given[:1] if shared else np.column_stack([given, x, y])
        if (factors := cholesky(matrix[columns[:, :, None], columns[:, None]])) is None:
            return None
        if shared:  # as when a blanket grows: one factor serves every test
            whitening = np.linalg.inv(factors[0]).T
            u, v = matrix[x[:, None], given[0]] @ whitening, matrix[y[:, None], given[0]] @ whitening
            return 1 - (u * u).sum(axis=1), matrix[x, y] - (u * v).sum(axis=1), 1 - (v * v).sum(axis=1)
        own_x, slope, own_y = factors[:, -2, -2], factors[:, -1, -2], factors[:, -1, -1]
        return own_x**2, own_x * slope, slope**2 + own_y**2

    def _residuals(self, columns: np.ndarray) -> Residuals:
        """`eliminate` for the last two rows of `columns`, on one triangle."""
        flat, starts, last = self.correlations.ravel(), columns * self.size, len(columns) - 1
        below = [flat.take(starts[j + 1 :] + columns[j]) for j in range(last)]
        left: list[Any] = [1.0] * len(columns)
        for k, own in enumerate(below[:-1]):
            slopes = own * (1 / np.where(left[k] > SINGULAR, left[k], np.nan)) if k else own
            for j, slope in enumerate(slopes, 1):
                left[k + j] = left[k + j] - own[j - 1] * slope
                if k + j < last:
                    below[k + j] -= own[j:] * slope
        return left[-2], below[-1][0], left[-1]

    def squared_correlation_at(self, log_p: float, conditions: int) -> float:
        """The squared partial correlation that has this p-value."""
        return math.tanh(z_score(np.array(log_p)) / math.sqrt(self.rows - conditions - 3)) ** 2

    @cached_property
    def _filled(self) -> tuple[np.ndarray, np.ndarray]:
        columns = np.ascontiguousarray(self._data.values.T)
        return np.nan_to_num(columns), ~np.isnan(columns)


def on_complete_rows(
    values: np.ndarray, present: np.ndarray, tests: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `tests`, the correlations of its variables (along the last axis), and its complete rows.

    `values` has a row for each variable, with any number where it is not `present`.
    """
    (count, width), rows = tests.shape, values.shape[1]
    products, counts = np.empty((count, width + 1, width + 1)), np.empty(count, np.intp)
    step = 1 + VALUES_AT_ONCE // (width * rows)
    space = np.empty((min(step, count), width + 1, rows))
    for start in range(0, count, step):
        some = tests[start : start + step]
        complete, terms = np.logical_and.reduce(present.take(some, 0), axis=1), space[: len(some)]
        counts[start : start + step] = np.count_nonzero(complete, axis=1)
        terms[:, 0] = complete if weights is None else complete * np.sqrt(weights)
        origins = values[some, complete.argmax(axis=1)[:, None], None]  # so that a constant is exactly zero
        np.subtract(values.take(some, 0), origins, out=terms[:, 1:])
        terms[:, 1:] *= terms[:, :1]
        products[start : start + step] = terms @ terms.swapaxes(1, 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        centred = products[:, 1:, 1:] - products[:, 1:, :1] * products[:, :1, 1:] / products[:, :1, :1]
        scale = 1 / np.sqrt(centred.diagonal(axis1=1, axis2=2))
        return (centred * scale[:, None] * scale[:, :, None]).transpose(1, 2, 0), counts


def matrix_batch(matrices: np.ndarray, left: int, rows: np.ndarray, conditions: int) -> Batch:
    """Each test's correlations have the conditions first, then the `left` variables of one side, then the other."""
    residual, _ = eliminate(matrices, conditions)
    if len(residual) > 2:
        return wilks(residual, left, rows, conditions)
    return fisher_batch(residual[0, 0], residual[1, 0], residual[1, 1], rows, conditions)


def fisher_batch(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray, rows: np.ndarray, conditions: int) -> Batch:
    spare = rows - conditions - 3
    return Batch(*_z_test(_correlation(xx, xy, yy), spare), rows, spare)


def _correlation(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((xx > SINGULAR) & (yy > SINGULAR), xy / np.sqrt(xx * yy), np.nan)


def _z_test(r: np.ndarray, spare: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    z = np.arctanh(r.clip(-NEARLY_ONE, NEARLY_ONE))
    z *= np.sqrt(np.where(spare > 0, spare, np.nan))
    return log_normal_two_sided(z), z


def wilks(residual: np.ndarray, left: int, rows: np.ndarray, conditions: int) -> Batch:
    """Bartlett's chi-square approximation to Wilks's lambda."""
    right = len(residual) - left
    y_given_x, _ = eliminate(residual, left)
    log_lambda = eliminate(y_given_x, right)[1] - eliminate(residual[left:, left:], right)[1]
    statistic = -(rows - conditions - (left + right + 3) / 2) * log_lambda
    statistic[rows <= conditions + left + right + 1] = np.nan
    return Batch(
        log_chi_square_tail(statistic, np.array(left * right)), statistic, rows, np.full(len(rows), left * right)
    )
