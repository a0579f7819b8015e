"""From a sheet to a study's table: which columns hold numbers, which labels, and which are set aside."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.studies.unprepared import Columns, Draft
from satcausal.tables import identifiers
from satcausal.tables.cells import label_of
from satcausal.tables.column import Column, cell_value
from satcausal.tables.matrices import refuse_matrix
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import Study
from satcausal.tables.table import ColumnType, Table

LARGEST = 1e150
"""Squares of anything larger would overflow."""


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
    draft = Draft(study, place, columns, notes=sheet.notes)
    _declare_types(draft, sheet)
    missing, recode = by_column(study.missing, columns, "missing"), by_column(study.recode, columns, "recode")
    wanted = _named_as_variables(study, columns)
    counting = identifiers.may_count_rows(sheet.numbers).tolist()

    kept: list[int] = []
    changed: dict[int, np.ndarray] = {}
    levels: dict[str, tuple[str, ...]] = {}
    for position, name in enumerate(columns.names):
        if name in columns.dropped:
            continue
        if identifiers.is_index(name):
            _check_unnamed(sheet, position, columns.names)
            continue
        if position in sheet.dates:
            draft.left_out[name] = identifiers.DATE
            continue
        suspect = counting[position] or identifiers.may_identify(name)
        if suspect or position in sheet.texts or name in missing or name in recode or name in draft.orders:
            column = Column(sheet, position, name)
            codes = missing.get(name, ())
            column.replace(dict.fromkeys([codes] if isinstance(codes, str | float | int) else codes, np.nan))
            column.replace(recode.get(name, {}))
            if name not in wanted and (reason := column.reason_to_set_aside(suspect)):
                draft.left_out[name] = reason
                continue
            if column.labels or name in draft.orders:
                changed[len(kept)], levels[name] = column.as_labels(draft.declared.get(name), draft.orders.get(name))
            elif column.altered:
                changed[len(kept)] = column.numbers
        kept.append(position)

    names = tuple(columns.names[position] for position in kept)
    types: tuple[ColumnType, ...] = tuple("categorical" if name in levels else "continuous" for name in names)
    draft.data = Table(names, _values(sheet, kept, changed), types, levels)
    return draft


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
    return {columns.current(name) for name in (*names, *(study.fixed or ()), study.split_by or "")}


def _values(sheet: Sheet, kept: list[int], changed: Mapping[int, np.ndarray]) -> np.ndarray:
    """The kept columns without blank rows; a copy only if they differ from the sheet's."""
    values = sheet.numbers if len(kept) == len(sheet.names) and not changed else sheet.numbers[:, kept]
    for position, replacement in changed.items():
        values[:, position] = replacement
    _refuse_infinity(sheet, values, kept)
    if kept and np.isnan(values[:, 0]).any() and 0 < (blank := np.isnan(values).all(axis=1)).sum() < len(values):
        return values[~blank]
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


def _refuse_infinity(sheet: Sheet, values: np.ndarray, kept: Sequence[int]) -> None:
    if values.size and max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > LARGEST:
        row, column = np.argwhere(np.abs(values) > LARGEST)[0]
        raise InputError(
            f"{sheet.cell(row, kept[column])}: {values[row, column]:g} is no measurement. "
            f'Correct it, or add missing = ["{values[row, column]:g}"] in a study file.'
        )
