"""Whether a variable follows from some others in the same way in two studies."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, GSquare
from satcausal.independence.gaps import too_few_left
from satcausal.independence.shift_statistics import (
    UNDECIDABLE,
    Moments,
    Statistic,
    looks_gaussian,
    normal_theory,
    robust,
)
from satcausal.independence.tails import log_chi_square_tail
from satcausal.tables.design_effect import design_effect_of_means
from satcausal.tables.table import Correlations, Table


class Shift(NamedTuple):
    """`log_p` is NaN if the test is undecidable.

    `power_rows` is the size of two equal studies with alike predictors whose test would be as sharp.
    """

    log_p: float
    rows: int
    power_rows: float


class ShiftTest:
    """Variables are positions in `names`, which must be comparable. Each test uses the rows that are complete for it.

    Discrete variables are compared table by table, and Gaussian ones by their moments, so that a summary gives what
    its rows would. Anything else gets the robust test.
    """

    def __init__(
        self,
        first: Table | Correlations,
        second: Table | Correlations,
        names: Sequence[str],
        min_rows_per_cell: float | None = None,
    ) -> None:
        self.names = tuple(names)
        self._studies = first.select(names), second.select(names)
        self._tables = [data for data in self._studies if isinstance(data, Table)]
        self._types = self._tables[0].types if self._tables else ("continuous",) * len(names)
        self._discrete = np.array([kind != "continuous" for kind in self._types], bool)
        self._rows_per_cell = DEFAULT_ROWS_PER_CELL if min_rows_per_cell is None else min_rows_per_cell
        self._design_effect = max(map(design_effect_of_means, self._tables), default=1.0)
        self._cache: dict[tuple[int, ...], Shift] = {}

    @property
    def count(self) -> int:
        return len(self._cache)

    def __call__(self, variable: int, given: Sequence[int] = ()) -> Shift:
        columns = (*sorted(given), variable)
        if columns not in self._cache:
            self._cache[columns] = self._compute(list(columns))
        return self._cache[columns]

    def _compute(self, columns: list[int]) -> Shift:
        parts = [_complete(data, columns) for data in self._studies]
        blocks = [part for part in parts if isinstance(part, np.ndarray)]
        sizes = [len(part) if isinstance(part, np.ndarray) else part.rows for part in parts]
        discrete = self._discrete[columns]
        if min(sizes) < len(columns) + 3 or self._loses_most_rows(columns[-1], sizes):
            found = UNDECIDABLE
        elif discrete.all():
            found = self._by_tables(columns, 4 * math.prod(sizes) / sum(sizes))
        elif len(blocks) < 2 or (not discrete.any() and looks_gaussian(blocks)):
            found = normal_theory(*(Moments.of(part) if isinstance(part, np.ndarray) else part for part in parts))
        else:
            found = robust(blocks, discrete, self._rows_per_cell)
        if math.isnan(found.statistic):
            return Shift(math.nan, sum(sizes), 0)
        log_p = log_chi_square_tail(np.array([found.statistic / self._design_effect]), np.array([found.df]))[0]
        return Shift(float(log_p), sum(sizes), found.power_rows / self._design_effect)

    def _loses_most_rows(self, variable: int, sizes: list[int]) -> bool:
        return any(
            isinstance(data, Table) and too_few_left(size, int((~np.isnan(data.values[:, variable])).sum()))
            for data, size in zip(self._studies, sizes, strict=True)
        )

    def _by_tables(self, columns: list[int], power_rows: float) -> Statistic:
        *given, variable = self._discrete.cumsum()[columns].tolist()
        verdict = self._counts(0, variable, given)
        return Statistic(verdict.statistic, verdict.df or 0, power_rows)

    @cached_property
    def _counts(self) -> GSquare:
        """With the study as variable 0, G² compares the two studies' tables within each stratum."""
        chosen = np.flatnonzero(self._discrete)
        values = [np.insert(data.values[:, chosen], 0, study, axis=1) for study, data in enumerate(self._tables)]
        names, types = ("", *(self.names[at] for at in chosen)), ("binary", *(self._types[at] for at in chosen))
        return GSquare(Table(names, np.vstack(values), types), min_rows_per_cell=self._rows_per_cell)  # type: ignore[arg-type]


def _complete(data: Table | Correlations, columns: list[int]) -> np.ndarray | Moments:
    if isinstance(data, Table):
        return data.complete(columns).astype(float, copy=False)
    assert data.means is not None and data.deviations is not None
    scale = data.deviations[columns] * math.sqrt(data.rows - 1)
    return Moments(data.rows, data.means[columns], data.values[np.ix_(columns, columns)] * np.outer(scale, scale))
