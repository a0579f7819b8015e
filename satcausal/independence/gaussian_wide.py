"""Fisher's z for tables too wide for a matrix of all pairs. Correlations are worked out as tests ask for them."""

from functools import lru_cache

import numpy as np

from satcausal.core.gaussian import cholesky
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.gaussian import fisher_batch, matrix_batch, on_complete_rows
from satcausal.independence.rank import COLUMNS_AT_ONCE, RankTest, with_normal_scores
from satcausal.tables.table import Table

ENTRIES_AT_ONCE = 2**21
"""Bounds the memory of a batch's matrices."""
ROWS_KEPT = 256
"""For how many variables the correlations with all others are remembered."""


class WideFisherZ(IndependenceTest):
    """The answers of `FisherZ`, in memory that grows with the table and not with the square of its width."""

    name = "fisher-z"
    signed = True
    cost = 1.0

    def __init__(self, data: Table, alpha: float = DEFAULT_ALPHA, ranks: bool = False) -> None:
        super().__init__(data.names, alpha)
        if ranks:
            self.name, data = RankTest.name, with_normal_scores(data, list(range(self.size)))
        self.rows = data.rows
        columns = self._columns = np.empty((self.size, self.rows))
        self._gaps = np.empty(self.size, bool)
        for start in range(0, self.size, COLUMNS_AT_ONCE):
            part = slice(start, start + COLUMNS_AT_ONCE)
            columns[part] = data.values[:, part].T
            self._gaps[part] = np.isnan(columns[part]).any(axis=1)
            _to_unit_length(columns[part], bool(self._gaps[part].any()))
        self._with_all = lru_cache(ROWS_KEPT)(lambda variable: columns @ columns[variable])
        if self._gaps.any():
            self.cost = 30 + data.rows / 100

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        columns = np.hstack([given, xs, ys])
        with np.errstate(divide="ignore", invalid="ignore"):
            if xs.shape[1] == ys.shape[1] == 1 and len(xs) > COLUMNS_AT_ONCE and not self._gaps[columns].any():
                changes = np.flatnonzero(np.diff(np.hstack([ys, given]), axis=0).any(axis=1)) + 1
                if len(changes) * COLUMNS_AT_ONCE < len(xs):  # long runs of tests with one target and one set
                    runs = np.split(np.arange(len(xs)), changes)
                    parts = [self._screen(xs[run, 0], int(ys[run[0], 0]), given[run[0]].tolist()) for run in runs]
                    if all(parts):
                        return Batch(*map(np.concatenate, zip(*filter(None, parts), strict=True)))
            return self._in_parts(columns, xs.shape[1], given.shape[1])

    def _screen(self, xs: np.ndarray, y: int, given: list[int]) -> Batch | None:
        """Many variables against one, given one set: a single factorisation serves all. None if that is singular."""
        with_set = np.array([self._with_all(variable) for variable in given]).reshape(len(given), self.size)
        if (factor := cholesky(with_set[:, given])) is None:
            return None
        explained = np.linalg.inv(factor) @ with_set
        left = 1 - np.einsum("ij,ij->j", explained, explained)
        covariance = self._with_all(y) - explained[:, y] @ explained
        return fisher_batch(left[xs], covariance[xs], left[y], np.full(len(xs), self.rows), len(given))

    def _in_parts(self, columns: np.ndarray, left: int, conditions: int) -> Batch:
        used, places = np.unique(columns, return_inverse=True)
        tests, width = columns.shape
        if tests > 1 and (len(used) > COLUMNS_AT_ONCE + width or tests * width**2 > ENTRIES_AT_ONCE):
            halves = [self._in_parts(half, left, conditions) for half in np.array_split(columns, 2)]
            return Batch(*map(np.concatenate, zip(*halves, strict=True)))
        values, places = self._columns[used], places.reshape(columns.shape).T
        matrices, rows = (values @ values.T)[places[:, None], places[None]], np.full(tests, self.rows)
        if (gapped := self._gaps[columns].any(axis=1)).any():
            matrices[..., gapped], rows[gapped] = on_complete_rows(
                np.nan_to_num(values), ~np.isnan(values), places.T[gapped]
            )
        return matrix_batch(matrices, left, rows, conditions)


def _to_unit_length(columns: np.ndarray, has_gaps: bool) -> None:
    """In place, about the mean. A constant column becomes NaN."""
    columns -= np.fmin.reduce(columns, axis=1, keepdims=True)  # exactly zero for a constant column
    columns -= (np.nanmean if has_gaps else np.mean)(columns, axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        columns /= np.sqrt((np.nansum if has_gaps else np.sum)(columns * columns, axis=1, keepdims=True))
