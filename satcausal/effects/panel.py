"""The studies side by side: each one's estimate of the same slope, on a common scale."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from satcausal.effects.adjustment import Design
from satcausal.effects.pooling import Pooled, Slope, pool
from satcausal.effects.rulers import rulers_of
from satcausal.effects.slopes import Regressions, Term
from satcausal.fitting.scales import Scale, choose_scales
from satcausal.graphs.bitsets import bitset, members
from satcausal.studies.papers import is_pooled, papers_of
from satcausal.studies.prepared import StudySet
from satcausal.tables.table import Table
from satcausal.tables.value_checks import mostly_missing

ROWS_FOR_SCALES = 2000
CLEARLY_CLOSER = 6.0
"""By how much of Cochran's Q the studies must agree better in their own deviations, for those to be used."""


class Reading(NamedTuple):
    """One study's slope as the data have it, and the factor that standardises it."""

    study: int
    given: tuple[str, ...]
    slope: Slope
    factor: float
    borrowed: bool = False

    @property
    def standardised(self) -> Slope:
        return self.slope.times(self.factor)


class Panel:
    """The studies with data, and the papers behind pooled ones.

    Skewed columns are put on the scale that suits straight lines, except those `as_given`.
    """

    def __init__(self, studies: StudySet, as_given: Collection[str] = (), *, quick: bool = False) -> None:
        self.names = studies.variables
        self.node = {name: position for position, name in enumerate(self.names)}
        unselected = [study for study in studies.studies if not study.selected_on]
        self.studies = [study for study in unselected if study.data is not None] + papers_of(unselected)
        self.tables = [study.data for study in self.studies if isinstance(study.data, Table)]
        self.types = {name: kind for table in self.tables for name, kind in zip(table.names, table.types, strict=True)}
        self.levels = {name: levels for table in self.tables for name, levels in table.levels.items()}
        coded = (name for name, kind in self.types.items() if kind == "categorical")
        self.unordered = {name for name in coded if len(self.values_of(name)[0]) > 2}
        scales = {name: scale for name, scale in self._scales().items() if name not in as_given}
        self.designs = [Design.of(study, self.node) for study in self.studies]
        self.regressions = [Regressions(study.data, scales, quick=quick) for study in self.studies if study.data]
        self.rulers = rulers_of(self.studies, self.regressions, self.names)
        scarce = [mostly_missing(study.data) if isinstance(study.data, Table) else () for study in self.studies]
        self._scarce = [bitset(self.node[name] for name in names) for names in scarce]
        self._slopes: dict[tuple[int, Term, Term, int], Slope | None] = {}

    def values_of(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Those in the tables, and how often each occurs."""
        values = np.concatenate(
            [table.values[:, table.names.index(name)] for table in self.tables if name in table.names]
        )
        return np.unique(values[~np.isnan(values)], return_counts=True)

    def shared_ruler(self, name: str) -> float | None:
        """The variable's standard deviation, if all studies that have it in some unit have it in the same."""
        own = {
            ruler[name]
            for ruler, study in zip(self.rulers, self.regressions, strict=True)
            if study.has_units and name in study.types
        }
        return own.pop() if len(own) == 1 else None

    def reading(self, study: int, x: Term, y: Term, given: int) -> Reading | None:
        names = tuple(self.names[node] for node in members(given))
        if (key := (study, x, y, given)) not in self._slopes:
            self._slopes[key] = self._slope(self.regressions[study], x, y, names)
        slope = self._slopes[key]
        return Reading(study, names, slope, self._factor(self.rulers[study], x, y)) if slope else None

    def readings(self, x: Term, y: Term, adjustment: Callable[[Design], int | None]) -> list[Reading]:
        """Of each study for which there is an adjustment set, unless it repeats the pair from another."""
        found: list[Reading] = []
        ends = 1 << self.node[x.name] | 1 << self.node[y.name]
        for place, design in enumerate(self.designs):
            if ends & ~design.measured:
                continue
            # A column that is mostly missing would cost most rows, so it is adjusted for only if it must be.
            choices = dict.fromkeys([design._replace(measured=design.measured & ~self._scarce[place] | ends), design])
            if (given := next((one for one in map(adjustment, choices) if one is not None), None)) is None:
                continue
            if reading := self.reading(place, x, y, given):
                found.append(reading)
        found = self._papers_or_pooled(found)
        read = {self.studies[one.study].name for one in found}
        return [
            one
            for one in found
            if not any({x.name, y.name} <= {*same} for at, same in self.studies[one.study].copied.items() if at in read)
        ]

    def halves(self, readings: Sequence[Reading], x: Term, y: Term) -> list[Pooled]:
        """The standardised slopes over the lower and the upper half of the cause, or none if no study gives both."""
        own = [
            [half.times(one.factor) for half in halves]
            for one in readings
            if not one.borrowed and (halves := self.regressions[one.study].halves(x, y, one.given))
        ]
        return [pool(side) for side in zip(*own, strict=True)]

    def aligned(self, readings: Sequence[Reading], x: Term, y: Term) -> list[Reading]:
        """Units such as pounds and kilograms are too near for the spreads to tell, but the slopes show them."""
        if len(readings) < 2:
            return list(readings)
        own = [one._replace(factor=self._factor(self.regressions[one.study].deviations, x, y)) for one in readings]
        common, apart = (pool([one.standardised for one in scaled]).excess for scaled in (readings, own))
        return own if apart + CLEARLY_CLOSER < common and 2 * apart < common else list(readings)

    def _papers_or_pooled(self, readings: list[Reading]) -> list[Reading]:
        """A table's own papers, unless too few have all the correlations needed and the pooled matrix knows more."""
        for table in {self.studies[one.study].sha256 for one in readings if is_pooled(self.studies[one.study])}:
            own = [one for one in readings if self.studies[one.study].sha256 == table]
            pooled, papers = ([one for one in own if is_pooled(self.studies[one.study]) == side] for side in (1, 0))
            errors = [pool([one.slope for one in side]).error if side else np.inf for side in (pooled, papers)]
            unused = papers if errors[1] > 2 * errors[0] else pooled
            readings = [one for one in readings if one not in unused]
        return readings

    def is_unsigned(self, x: Term, y: Term) -> bool:
        return any(term.level is None and term.name in self.unordered for term in (x, y))

    def _slope(self, regressions: Regressions, x: Term, y: Term, given: Sequence[str]) -> Slope | None:
        if self.is_unsigned(x, y):
            return regressions.association(x.name, y.name, given)
        return regressions.slope(x, y, given)

    def _factor(self, deviations: dict[str, float], x: Term, y: Term) -> float:
        if self.is_unsigned(x, y):
            return 1.0
        cause, outcome = (deviations[term.name] if term.level is None else 1.0 for term in (x, y))
        return cause / outcome

    def _scales(self) -> dict[str, Scale]:
        """A matrix cannot follow a change of scale, so its variables stay as they are."""
        fixed = {name for study in self.studies if not isinstance(study.data, Table) for name in study.measured}
        amounts = np.array([self.types.get(name) == "continuous" and name not in fixed for name in self.names])
        samples = [
            (table.values[:: 1 + table.rows // ROWS_FOR_SCALES], np.array([self.node[name] for name in table.names]))
            for table in self.tables
        ]
        chosen = dict(zip(self.names, choose_scales(samples, amounts), strict=True))
        # The rows that were not looked at may have no logarithm.
        for table in self.tables:
            for column, name in enumerate(table.names):
                if chosen[name] == "log" and (table.values[:, column] <= 0).any():
                    chosen[name] = "scores"
        return {name: scale for name, scale in chosen.items() if scale != "given"}
