"""Studies whose rows were chosen by some of their variables, as the fit and the solver must see them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satcausal.records.findings import Finding
from satcausal.records.record import Regime, selections_of
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.design_effect import design_effect
from satcausal.tables.table import Table

SOURCE = "selected_on"
LEAST_IN_CELL, MOST_UNCOVERED = 5, 0.01
"""Weights need this many rows of each combination of values, rare ones of this share in all aside."""
LEAST_ROWS, MOST_STRETCH = 30, 10.0
"""With fewer rows, or variances further apart than this factor, a correction would be a guess."""


def selection_findings(regimes: list[Regime], variables: tuple[str, ...]) -> list[Finding]:
    """A selection is a node with the causes that were declared and no other edge. `variables` include those nodes."""
    findings = []
    for name, causes in selections_of(regimes).items():
        findings += [Finding(kind, (name,), source=SOURCE) for kind in ("acts-only-on", "unconfounded")]
        findings += [
            Finding("edge" if other in causes else "no-edge", (other, name), source=SOURCE)
            for other in variables
            if other != name
        ]
    return findings


def as_unselected(studies: StudySet) -> StudySet:
    """For the fit. Selection leaves the law of the other variables given the selected ones as it was, so giving those
    their law in the population undoes it. A study for which that cannot be done is left without data."""
    return replace(
        studies,
        studies=tuple(
            replace(study, data=_undone(study, studies)) if study.selected_on else study for study in studies.studies
        ),
    )


def _undone(study: PreparedStudy, studies: StudySet) -> Table | None:
    """The population is that of the studies which only observed. An experiment's is not known."""

    def plain_table(each: PreparedStudy) -> Table | None:
        has_all = {*study.selected_on} <= {*each.measured}
        return each.data if each.is_undisturbed and has_all and isinstance(each.data, Table) else None

    others = [table for each in studies.studies if not each.selected_on and (table := plain_table(each))]
    if not others or (table := plain_table(study)) is None:
        return None
    own, *theirs = (_Chosen.of(each, study.selected_on) for each in (table, *others))
    population = _Chosen(*(np.concatenate(parts) for parts in zip(*theirs, strict=True)))
    if min(np.count_nonzero(each.weights) for each in (own, population)) < LEAST_ROWS:
        return None
    if "continuous" not in table.select(study.selected_on).types:
        return _reweighted(table, own, population)
    return _stretched(table, own, population) if {*table.types} == {"continuous"} else None


class _Chosen(NamedTuple):
    """The selected variables' values. A row that lacks one has no weight."""

    values: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, table: Table, names: tuple[str, ...]) -> "_Chosen":
        values = table.select(names).values
        weights = np.ones(table.rows) if table.weights is None else table.weights
        return cls(np.nan_to_num(values), weights * ~np.isnan(values).any(axis=1))

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        spread = np.atleast_2d(np.cov(self.values.T, aweights=self.weights))
        return np.average(self.values, axis=0, weights=self.weights), spread


def _reweighted(table: Table, own: _Chosen, population: _Chosen) -> Table | None:
    cell = np.unique(np.vstack([own.values, population.values]), axis=0, return_inverse=True)[1].ravel()
    ours, theirs, cells = cell[: table.rows], cell[table.rows :], cell.max() + 1
    here, there = np.bincount(ours, own.weights, cells), np.bincount(theirs, population.weights, cells)
    is_covered = np.bincount(ours, own.weights > 0, cells) >= LEAST_IN_CELL
    if there[is_covered].sum() <= (1 - MOST_UNCOVERED) * there.sum():
        return None
    weights = own.weights * np.divide(there, here, out=np.zeros_like(there), where=is_covered)[ours]
    weighted = replace(table, weights=weights).take(weights > 0)
    return replace(weighted, design_effect=design_effect(weighted))


def _stretched(table: Table, own: _Chosen, population: _Chosen) -> Table | None:
    """Pearson and Aitken's correction, row by row: the selected variables get the population's means and covariance,
    and each other variable follows along its regression on them. That stretches the slopes' errors as well."""
    from scipy.linalg import eigh

    (mean, spread), (true_mean, true_spread) = own.moments(), population.moments()
    ratios, axes = eigh(true_spread, spread)
    if not 1 / MOST_STRETCH < ratios.min() <= ratios.max() < MOST_STRETCH:
        return None
    table, centred = table.take(own.weights > 0), (own.values - mean)[own.weights > 0]
    moves = centred @ axes * np.sqrt(ratios) @ np.linalg.inv(axes) + true_mean - mean - centred
    values, causes = table.values.copy(), np.column_stack([np.ones(table.rows), centred])
    for column in values.T:
        known = ~np.isnan(column)
        column += moves @ np.linalg.lstsq(causes[known], column[known], rcond=None)[0][1:]
    return replace(table, values=values, design_effect=table.design_effect * max(1, float(ratios.max())))
