"""One study's estimate of a slope, with other variables held fixed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from satcausal.core.gaussian import REDUNDANT, cholesky, correlate
from satcausal.core.terms import orthonormal
from satcausal.effects.pooling import Slope
from satcausal.fitting.scales import Scale, rescaled
from satcausal.records.effects import Z95
from satcausal.tables.table import Correlations, Table

LEAST_FREEDOM = 3


class Term(NamedTuple):
    """A variable as numbers, or with a `level`, as whether it has that value. A cause is compared with `reference`."""

    name: str
    level: float | None = None
    reference: float | None = None


class Regressions:
    """A matrix without deviations counts as standardised. `scales` names the columns that are not taken as given.

    If `quick`, slopes come from the correlations where the rows are plain and complete, and their errors then assume
    an even spread about the line.
    """

    def __init__(self, data: Table | Correlations, scales: Mapping[str, Scale], *, quick: bool = False) -> None:
        self.data, self._quick = data, quick
        self._position = {name: column for column, name in enumerate(data.names)}
        self._scales = {name: scales[name] for name in data.names if name in scales}
        self._columns: dict[str, np.ndarray] = {}
        types = data.types if isinstance(data, Table) else ("continuous",) * len(data.names)
        self.types = dict(zip(data.names, types, strict=True))

    @property
    def has_units(self) -> bool:
        return isinstance(self.data, Table) or self.data.deviations is not None

    @cached_property
    def deviations(self) -> dict[str, float]:
        data = self.data
        if isinstance(data, Correlations):
            given = np.ones(len(data.names)) if data.deviations is None else data.deviations
            return dict(zip(data.names, given.tolist(), strict=True))
        return {name: _deviation(self._column(name), data.weights) for name in data.names}

    def slope(self, x: Term, y: Term, given: Sequence[str]) -> Slope | None:
        """On the rows that have all the values. None if those leave it undetermined."""
        names = [*given, x.name, y.name]
        if isinstance(self.data, Correlations) or (self._quick and self._plain.issuperset(names)):
            return self._from_correlations(names) if x.level is None and y.level is None else None
        return self._from_rows(x, y, given, self._complete(names))

    def halves(self, x: Term, y: Term, given: Sequence[str]) -> tuple[Slope, Slope] | None:
        """The slopes up to the median of an ordered cause, and from it on."""
        if not isinstance(self.data, Table) or x.level is not None or self.types[x.name] == "binary":
            return None
        rows, cause = self._complete([*given, x.name, y.name]), self._column(x.name)
        middle = np.median(cause[rows])
        low, high = (self._from_rows(x, y, given, rows & side) for side in (cause <= middle, cause >= middle))
        return (low, high) if low and high else None

    def _from_rows(self, x: Term, y: Term, given: Sequence[str], rows: np.ndarray) -> Slope | None:
        cause, outcome = self._column(x.name)[rows], self._column(y.name)[rows]
        others = [self._coded(name, rows) for name in given]
        if x.level is not None:
            levels = np.unique(cause)
            if x.reference not in levels:
                return None
            others.append(cause[:, None] == levels[(levels != x.level) & (levels != x.reference)])
            cause = cause == x.level
        ends = np.column_stack([cause, outcome if y.level is None else outcome == y.level])
        left = self._residuals(ends, others, rows)
        return None if left is None else self._from_residuals(*left, rows)

    def association(self, x: str, y: str, given: Sequence[str]) -> Slope | None:
        """The multiple partial correlation, less what chance gives, for variables of any type."""
        if not isinstance(self.data, Table):
            return None
        rows = self._complete([*given, x, y])
        first, second = self._coded(x, rows), self._coded(y, rows)
        left = self._residuals(np.hstack([first, second]), [self._coded(name, rows) for name in given], rows)
        if left is None or not first.shape[1] or not second.shape[1]:
            return None
        bases = [np.linalg.qr(part)[0] for part in np.hsplit(left[0], [first.shape[1]])]
        count = left[2] / self.data.design_effect
        excess = np.square(bases[0].T @ bases[1]).sum() - first.shape[1] * second.shape[1] / count
        return Slope(float(np.sqrt(np.clip(excess, 0, 1))), float(count**-0.5))

    @cached_property
    def _plain(self) -> set[str]:
        data = self.data
        assert isinstance(data, Table)
        whole = {name for name, has_gaps in zip(data.names, data.gaps, strict=True) if not has_gaps}
        plain = {name for name in whole if self.types[name] != "categorical"}
        return plain if data.design_effect == 1 else set()

    @cached_property
    def _correlations(self) -> np.ndarray:
        data = self.data
        if isinstance(data, Correlations):
            return data.values
        return correlate(np.column_stack(list(map(self._column, data.names)))) if self._scales else data.correlations

    def _from_correlations(self, names: Sequence[str]) -> Slope | None:
        data, columns = self.data, np.array([self._position[name] for name in names])
        factor, freedom = cholesky(self._correlations[columns[:, None], columns]), data.rows - len(names)
        if factor is None or freedom < LEAST_FREEDOM:
            return None
        error = factor[-1, -1] / np.sqrt(freedom) * _widening(freedom)
        unit = self.deviations[names[-1]] / self.deviations[names[-2]] / factor[-2, -2]
        return Slope(float(factor[-1, -2] * unit), float(error * unit))

    def _residuals(
        self, ends: np.ndarray, others: Sequence[np.ndarray], rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, int] | None:
        """What the others leave of the ends, times the roots of the weights; each row's leverage; the freedom left."""
        assert isinstance(self.data, Table)
        if len(ends) < 2 + LEAST_FREEDOM:
            return None
        weights = np.ones(len(ends)) if self.data.weights is None else self.data.weights[rows]
        both = np.hstack([ends, *others]).astype(float)
        both = (both - weights @ both / weights.sum()) * np.sqrt(weights)[:, None]
        ends, design = np.hsplit(both, [ends.shape[1]])
        basis = orthonormal(design.T).T
        left, freedom = ends - basis @ (basis.T @ ends), len(ends) - basis.shape[1] - 2
        if freedom < LEAST_FREEDOM or (np.square(left).sum(axis=0) <= REDUNDANT * np.square(ends).sum(axis=0)).any():
            return None
        return left, np.square(basis).sum(axis=1) + weights / weights.sum(), freedom

    def _from_residuals(self, left: np.ndarray, leverage: np.ndarray, freedom: int, rows: np.ndarray) -> Slope:
        """The error is the sandwich (HC2, or by cluster), or the usual one if more: a rare value can fool the first."""
        data, (cause, outcome) = self.data, left.T
        assert isinstance(data, Table)
        spread = cause @ cause
        estimate = cause @ outcome / spread
        noise = outcome - estimate * cause
        pulls = cause * noise / np.sqrt(np.maximum(1 - leverage - cause**2 / spread, 0.01))
        variance = max(pulls @ pulls / spread**2, noise @ noise / freedom / spread)
        if data.clusters is not None:
            groups = len(np.unique(data.clusters[rows]))
            freedom = max(min(freedom, groups - 1), 1)
            by_group = np.bincount(data.clusters[rows], cause * noise)
            variance = max(variance, by_group @ by_group / spread**2 * groups / max(groups - 1, 1))
        if data.serial:
            variance *= data.design_effect
        return Slope(float(estimate), float(max(np.sqrt(variance), 1e-9 * abs(estimate)) * _widening(freedom)))

    def _complete(self, names: Sequence[str]) -> np.ndarray:
        return ~np.isnan(sum(self._column(name) for name in names))

    def _coded(self, name: str, rows: np.ndarray) -> np.ndarray:
        column = self._column(name)[rows, None]
        return column == np.unique(column)[1:] if self.types[name] == "categorical" else column

    def _column(self, name: str) -> np.ndarray:
        column = self.data.values[:, self._position[name]]
        if name in self._scales and name not in self._columns:
            self._columns[name] = rescaled(column, self._scales[name])
        return self._columns.get(name, column)


def _deviation(column: np.ndarray, weights: np.ndarray | None) -> float:
    known = ~np.isnan(column)
    weights = known * (1.0 if weights is None else weights)
    centred = np.where(known, column, 0)
    centred = centred - weights @ centred / weights.sum()
    return max(float(np.sqrt(weights @ centred**2 / weights.sum())), 1e-300)


def _widening(freedom: float) -> float:
    return float(special.stdtrit(freedom, 0.975)) / Z95
