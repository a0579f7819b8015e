"""From a sheet to a study's table: which columns hold numbers, which labels, and which are set aside."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.studies.selecting import blanked, chosen_rows, units_of
from satcausal.studies.unprepared import Columns, Draft
from satcausal.tables import identifiers
from satcausal.tables.cells import label_of
from satcausal.tables.column import Column, cell_value
from satcausal.tables.design_effect import most_clustered
from satcausal.tables.matrices import refuse_matrix
from satcausal.tables.repeats import IMPUTATION
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import Study
from satcausal.tables.table import ColumnType, Table

LARGEST = 1e150
"""Squares of anything larger would overflow."""
FEWEST_CLUSTERS = 4


def by_column(option: Any, columns: Columns, key: str) -> dict[str, Any]:
    """An option that is given either by column or for all columns."""
    if isinstance(option, Mapping):
        return {columns.find(name, key): value for name, value in option.items()}
    return {} if option is None else dict.fromkeys(columns.names, option)


def tidy(sheet: Sheet, study: Study, place: str) -> Draft:
    if not sheet.numbers.size:
        raise InputError(f"{sheet.place}: the table is empty. Give a column for each variable and a row for each case.")
    refuse_matrix(sheet)
    columns = Columns(sheet.names, study, place, sheet.place)
    draft = Draft(study, place, columns, notes=sheet.notes, rows_read=len(sheet.numbers))
    _declare_types(draft, sheet)
    missing, recode = by_column(study.missing, columns, "missing"), by_column(study.recode, columns, "recode")
    wanted = _named_as_variables(study, columns)
    counting = identifiers.may_count_rows(sheet.numbers)
    unusual = (counting | identifiers.may_be_dates(sheet.numbers)).tolist()
    counters = {at for at in np.flatnonzero(counting).tolist() if identifiers.counts_rows(sheet.numbers[:, at])}

    def read(name: str, key: str = "") -> Column:
        name = columns.find(name, key)
        column, codes = Column(sheet, columns.position[name], name), missing.get(name, ())
        column.replace(dict.fromkeys([codes] if isinstance(codes, str | float | int) else codes, np.nan))
        column.replace(recode.get(name, {}))
        return column

    if not (chosen := chosen_rows(draft, read, len(sheet.numbers))).all():
        sheet = blanked(sheet, chosen)
    weights = read(study.weights, "weights") if study.weights else None
    clusters = [read(name, "cluster") for name in study.cluster or ()]
    design = {column.name for column in (*clusters, weights) if column} - wanted

    kept: list[int] = []
    changed: dict[int, np.ndarray] = {}
    levels: dict[str, tuple[str, ...]] = {}
    naming: list[Column] = []
    for position, name in enumerate(columns.names):
        if name in design:
            continue
        if name in columns.dropped:
            if identifiers.may_identify(name) and (column := read(name)).reason_to_set_aside(True):
                naming.append(column)  # rows of one person stay alike without their number
            continue
        if identifiers.is_index(name):
            _check_unnamed(sheet, position, columns.names)
            continue
        if position in sheet.dates:
            draft.left_out[name] = identifiers.DATE
            continue
        if name not in wanted and IMPUTATION.fullmatch(name) and _numbers_copies(read(name)):
            draft.left_out[name] = "the number of an imputation"
            continue
        suspect = unusual[position] or identifiers.may_identify(name)
        if position in counters and name not in wanted and not identifiers.may_identify(name):
            draft.counters.append(name)
        elif suspect or position in sheet.texts or name in missing or name in recode or name in draft.orders:
            column = read(name)
            if name not in wanted and (reason := column.reason_to_set_aside(suspect)):
                draft.left_out[name] = reason
                naming.append(column)
                continue
            if column.labels or name in draft.orders:
                changed[len(kept)], levels[name] = column.as_labels(draft.declared.get(name), draft.orders.get(name))
            elif column.altered:
                changed[len(kept)] = column.numbers
        kept.append(position)

    names = tuple(columns.names[position] for position in kept)
    types: tuple[ColumnType, ...] = tuple("categorical" if name in levels else "continuous" for name in names)
    table = Table(names, _values(sheet, kept, changed), types, levels, weights.numbers if weights else None)
    _refuse_infinity(sheet, table, kept)
    table = table.described(people=_people(draft, [*clusters, *naming], table.rows))
    if kept and np.isnan(table.values[:, 0]).any() and not (blank := np.isnan(table.values).all(axis=1)).all():
        chosen &= ~blank
    table = table if chosen.all() and not weights else table.take(chosen)
    draft.data = _with_clusters(draft, table, [clusters] if clusters else [[column] for column in naming], chosen)
    return draft


def _people(draft: Draft, naming: list[Column], rows: int) -> np.ndarray:
    """By the first identifier, and best by one whose heading speaks of people."""
    naming = [column for column in naming if draft.left_out.get(column.name) != identifiers.DATE]
    column = max(naming, key=lambda column: identifiers.is_person(column.name), default=None)
    return np.arange(rows) if column is None else column.as_written()


def _numbers_copies(column: Column) -> bool:
    """Whether it cuts the rows into parts of one size."""
    sizes = np.bincount(units_of([column]))
    return len(sizes) > 1 and sizes.min() == sizes.max() > 1


def _with_clusters(draft: Draft, table: Table, candidates: list[list[Column]], rows: np.ndarray) -> Table:
    """By `cluster`, or else by the identifier within whose repeats the rows are most alike."""
    if not table.names or (draft.study.independent_rows and not draft.study.cluster):
        return table
    choices = {}
    for columns in candidates:
        units = np.unique(units_of(columns)[rows], return_inverse=True)[1]
        if draft.study.cluster and units.max() < FEWEST_CLUSTERS - 1:
            raise InputError(
                f"{draft.place}, cluster: there are only {units.max() + 1} clusters, too few to tell what they share. "
                "Leave `cluster` out and call the column categorical under `types`, or `split_by` it."
            )
        if FEWEST_CLUSTERS <= units.max() + 1 < table.rows:
            choices[" and ".join(column.name for column in columns)] = units
    if choices:
        draft.clustered_by, table = most_clustered(table, choices)
    return table


def _declare_types(draft: Draft, sheet: Sheet) -> None:
    """What the user says wins over what the frame says."""
    study, columns = draft.study, draft.columns
    kinds: dict[str, Any] = {columns.names[position]: "categorical" for position in sheet.categories}
    kinds |= {columns.names[position]: order for position, order in sheet.orders.items()}
    for name, changes in by_column(study.recode, columns, "recode").items():
        if isinstance(kinds.get(name), tuple):
            new = {cell_value(old): label for old, label in changes.items()}
            kinds[name] = tuple(new.get(cell_value(label), label) for label in kinds[name])
    for name, kind in by_column(study.types, columns, "types").items():
        kinds[name] = kinds[name] if kind == "ordinal" and isinstance(kinds.get(name), tuple) else kind
    if study.split_by:
        kinds[columns.find(study.split_by, "split_by")] = "categorical"
    for name in columns.kept(kinds):
        draft.declared[name] = kinds[name] if isinstance(kinds[name], str) else "ordinal"
        if not isinstance(kinds[name], str):
            draft.orders[name] = tuple(label_of(cell_value(label)) for label in kinds[name])


def _named_as_variables(study: Study, columns: Columns) -> set[str]:
    """These are never taken for identifiers."""
    options = (study.types, study.recode, study.intervention)
    names = [name for option in options if isinstance(option, Mapping) for name in option]
    return {
        columns.current(name)
        for name in (*names, *(study.fixed or ()), *(study.selected_on or ()), study.split_by or "")
    }


def _values(sheet: Sheet, kept: list[int], changed: Mapping[int, np.ndarray]) -> np.ndarray:
    """The kept columns; a copy only if they differ from the sheet's."""
    values = sheet.numbers if len(kept) == len(sheet.names) and not changed else sheet.numbers[:, kept]
    for position, replacement in changed.items():
        values[:, position] = replacement
    return values


def _is_blank(sheet: Sheet, position: int) -> bool:
    return position not in sheet.texts and bool(np.isnan(sheet.numbers[:, position]).all())


def _check_unnamed(sheet: Sheet, position: int, names: Sequence[str]) -> None:
    """A column without a name may be blank, or an index."""
    if _is_blank(sheet, position):
        return
    numbers = sheet.numbers[:, position]
    leading = names[position].startswith("__") or all(map(identifiers.is_index, names[:position]))
    if not leading or (np.abs(numbers - numbers.round()) > 0).any():
        raise InputError(f"{sheet.place}: column {position + 1} has values but no name. Name it, or delete it.")
    sheet.notes.append(f"{sheet.place}: column {position + 1} has no name, and was set aside as an index.")


def _refuse_infinity(sheet: Sheet, table: Table, kept: Sequence[int]) -> None:
    if (values := table.values).size and (np.abs(table.extremes) > LARGEST).any():
        row, column = np.argwhere(np.abs(values) > LARGEST)[0]
        raise InputError(
            f"{sheet.cell(row, kept[column])}: {values[row, column]:g} is no measurement. "
            f'Correct it, or add missing = ["{values[row, column]:g}"] in a study file.'
        )
