"""Mending what would mislead every test: codes and slips, repeated rows, and rows that follow one another.

Each step says what it did in `Draft.mended`, under a kind of `concerns.KINDS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.phrases import few_of
from satcausal.studies.prepared import Mended
from satcausal.studies.tidy import by_column
from satcausal.studies.unprepared import Draft
from satcausal.studies.waves import repetition
from satcausal.tables import identifiers
from satcausal.tables.design_effect import design_effect, most_clustered
from satcausal.tables.meanings import category_codes, has_few_levels, names_groups, others_follow
from satcausal.tables.repeats import stacked_copies, without_copies, without_imputations
from satcausal.tables.serial import Series, find_series, prewhitened, sort_keys
from satcausal.tables.strays import strays
from satcausal.tables.table import Table

FEW_LOST = 0.02
"""Up to this share of a complete table's rows go whole with their stray cells, which keeps its tests quick."""
HARMLESS = 1.05
"""A smaller design effect is not worth allowing for."""
FEW_VISITS = 5
"""Allowing for clusters of up to so many rows also allows for the likeness of neighbours within them."""


def mend_values(drafts: Sequence[Draft]) -> None:
    """What must be settled before the types are."""
    declared = {name for draft in drafts for name in draft.declared}
    for draft in drafts:
        if isinstance(draft.data, Table) and draft.data.names:
            draft.mended, draft.notes = list(draft.mended), list(draft.notes)  # the parts of a split table share them
            table = _without_idle_counters(draft, _without_strays(draft, draft.data))
            if table.names and not draft.study.independent_rows:
                table = _with_repeats_found(draft, table)
            exempt = {*declared, *_targets(draft), *draft.counters}
            table, groups = _with_groups(draft, table, exempt)
            if table.weights is not None or table.clusters is not None:
                table = replace(table, design_effect=design_effect(table))
            draft.data, draft.coded = table, [*groups, *category_codes(table, {*exempt, *groups})]


def mend_rows(drafts: Sequence[Draft]) -> None:
    """What needs the types, and the values on their final scale."""
    compared = {name for draft in drafts if draft.study.baseline for name in (draft.name, draft.study.baseline)}
    for draft in drafts:
        if not isinstance(table := draft.data, Table) or not table.names:
            continue
        if not draft.study.independent_rows and (series := find_series(table)):
            is_compared = draft.name in compared or (bool(compared) and not draft.name)
            table = _allowing_for_the_past(draft, table, series, may_filter=not is_compared)
        if table.weights is not None or table.clusters is not None or table.serial:
            table = replace(table, design_effect=design_effect(table) * draft.spent)
        worth = f"{table.rows:,} rows count as {table.effective_rows:,.0f} at the least"
        if table.clusters is not None:
            units = f"{table.clusters.max() + 1:,} groups by {draft.clustered_by}"
            draft.mended.append(Mended("clusters", (), f"there are {units}, so {worth}"))
        elif table.serial:
            draft.mended.append(Mended("serial", (), f"neighbouring rows are alike, so {worth}"))
        if table.weights is not None:
            draft.mended.append(Mended("weights", (), f"rows are weighted by {draft.study.weights}, and {worth}"))
        draft.data = table
    _allow_for_waves(drafts)


def _allow_for_waves(drafts: Sequence[Draft]) -> None:
    tables = [(draft, draft.data) for draft in drafts if isinstance(draft.data, Table)]
    compared = [(draft, table) for draft, table in tables if not draft.study.independent_rows]
    factors = 1 + repetition([table for _, table in compared]).sum(axis=1) if len(compared) > 1 else [1] * len(compared)
    for draft, table in tables:
        draft.data = table.described(people=None)
    for (draft, table), factor in zip(compared, factors, strict=True):
        if factor > HARMLESS:
            draft.data = table = replace(table, people=None, design_effect=table.design_effect * float(factor))
            draft.mended.append(Mended("waves", (), f"{table.rows:,} rows count as {table.effective_rows:,.0f}"))


def _targets(draft: Draft) -> set[str]:
    targets = draft.study.intervention
    return set(map(draft.columns.current, targets)) if isinstance(targets, Mapping) else set()


def _without_strays(draft: Draft, table: Table) -> Table:
    taken_as_given = {
        name for name, codes in by_column(draft.study.missing, draft.columns, "missing").items() if codes in ([], ())
    }
    categories = {name for name, kind in draft.declared.items() if kind == "categorical"}
    categories |= set(filter(identifiers.is_group_code, table.names))
    rescaled = {
        name for name, kind in by_column(draft.study.transform, draft.columns, "transform").items() if kind != "none"
    }
    found = list(strays(table, taken_as_given | categories | _targets(draft)))
    if not (found := [each for each in found if each.codes or table.names[each.column] not in rescaled]):
        return table
    values = table.values.copy(order="K")
    for column, rows, codes in found:
        name, shown = table.names[column], few_of([f"{value:g}" for value in codes or np.unique(values[rows, column])])
        text = f"{name} is {shown} in {len(rows):,} of {table.rows:,} rows"
        draft.mended.append(Mended("missing code" if codes else "outlier", (name,), text))
        values[rows, column] = np.nan
    lost = np.isnan(values).any(axis=1)
    return table.take(~lost) if lost.mean() <= FEW_LOST and not table.gaps.any() else replace(table, values=values)


def _without_idle_counters(draft: Draft, table: Table) -> Table:
    """A column that counts the rows is a variable if others follow it, and not because they were sorted."""
    for name in draft.counters:
        if name in table.names:
            rest = table.select([other for other in table.names if other not in draft.counters])
            if rest.names and others_follow(table.select([*rest.names, name]), name) and not sort_keys(rest):
                draft.mended.append(Mended("series", (name,), name))
            else:
                table = _set_aside(draft, table, [name], identifiers.IDENTIFIER)
    return table


def _with_groups(draft: Draft, table: Table, exempt: set[str]) -> tuple[Table, list[str]]:
    """The codes of schools or sites are categories; where there are too many for that, they are clusters."""
    categories, choices = [], {draft.clustered_by: table.clusters} if table.clusters is not None else {}
    for name in [name for name in table.names if name not in exempt and names_groups(table, name)]:
        codes = np.unique(table.values[:, table.names.index(name)], return_inverse=True, equal_nan=False)[1]
        if has_few_levels(table.values[:, table.names.index(name)]):
            categories.append(name)
        else:
            table, choices[name] = _set_aside(draft, table, [name], identifiers.IDENTIFIER), codes
    if choices and table.names and not draft.study.cluster and not draft.study.independent_rows:
        draft.clustered_by, table = most_clustered(table, choices)
    return table, categories


def _set_aside(draft: Draft, table: Table, names: list[str], reason: str) -> Table:
    draft.left_out = draft.left_out | dict.fromkeys(names, reason)
    draft.mended = [each for each in draft.mended if not set(each.variables) & set(names)]
    return table.select([name for name in table.names if name not in names])


def _with_repeats_found(draft: Draft, table: Table) -> Table:
    cases = None if draft.study.cluster else stacked_copies(table)
    if cases is not None and (single := without_imputations(table, cases)) is not None:
        kind = "imputations" if np.isnan(single.values).mean() > np.isnan(table.values).mean() else "duplicates"
        draft.mended.append(Mended(kind, (), f"{table.rows - single.rows:,} of {table.rows:,} rows"))
        table = single
    elif cases is not None and table.clusters is None:
        table, draft.clustered_by = replace(table, clusters=cases), "the values that they share"
    elif (kept := without_copies(table)) is not None:
        draft.mended.append(Mended("duplicates", (), f"{table.rows - len(kept):,} of {table.rows:,} rows"))
        table = table.take(kept)
    if draft.study.cluster:
        return table
    if table.clusters is not None and design_effect(replace(table, weights=None)) < HARMLESS:
        return replace(table, clusters=None)
    return table


def _allowing_for_the_past(draft: Draft, table: Table, series: Series, may_filter: bool) -> Table:
    """A filter would change the spread that is compared with a baseline's, and run from one cluster into the next."""
    if table.clusters is not None:
        firsts = np.sort(np.unique(table.clusters, return_index=True)[1])
        is_short = table.rows <= FEW_VISITS * len(firsts)
        return replace(table, serial=not is_short or find_series(table.take(firsts)) is not None)
    clocks = [table.names[column] for column in series.settings if identifiers.is_clock(table.values[:, column])]
    if clocks := [name for name in clocks if name not in {*draft.declared, *_targets(draft)}]:
        table = _set_aside(draft, table, clocks, identifiers.DATE)
        series = find_series(table) or Series([], [], [])
    if may_filter and series.drifting and (filtered := prewhitened(table, series)):
        names = sorted(table.names[column] for column in series.drifting)
        draft.mended.append(Mended("filtered", tuple(names), few_of(names)))
        draft.spent = filtered.design_effect
        return replace(filtered, serial=filtered.serial or find_series(filtered) is not None)
    return replace(table, serial=True)
