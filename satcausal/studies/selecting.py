"""The keys that choose a sheet's rows and say what they are worth: `where`, `weights` and `cluster`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.studies.unprepared import Draft
from satcausal.tables.column import Column, cell_value
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts

Reader = Callable[[str, str], Column]
"""Gives the column that a key names, after `missing` and `recode`."""


def chosen_rows(draft: Draft, read: Reader, rows: int) -> np.ndarray:
    """Those that `where` admits, and that have a weight."""
    chosen = np.ones(rows, bool)
    for name, wanted in (draft.study.where or {}).items():
        chosen &= _admitted(read(name, "where"), wanted, f"{draft.place}, where")
        if not chosen.any():
            raise InputError(f"{draft.place}, where: no row is left once {name!r} is {wanted!r}. Widen the condition.")
    if draft.study.where:
        draft.notes.append(f"{draft.place}: `where` keeps {chosen.sum():,} of {rows:,} rows.")
    if draft.study.weights:
        column = read(draft.study.weights, "weights")
        if (bad := chosen & ((column.codes != NO_TEXT) | (column.numbers < 0) | np.isinf(column.numbers))).any():
            raise InputError(
                f"{column.sheet.cell(int(bad.argmax()), column.position)}: a weight must be a number, 0 or more. "
                "Correct it, or list it under `missing`."
            )
        weightless = chosen & ~(column.numbers > 0)
        if not (chosen := chosen & ~weightless).any():
            raise InputError(f"{draft.place}, weights: no row has a weight in {column.name!r}. Name another column.")
        if weightless.any():
            draft.notes.append(f"{draft.place}: {weightless.sum():,} rows have no weight, and were left out.")
    return chosen


def _admitted(column: Column, wanted: Any, place: str) -> np.ndarray:
    if not isinstance(wanted, Mapping):
        rows = np.zeros(len(column.numbers), bool)
        for value in map(cell_value, [wanted] if isinstance(wanted, str | float | int) else wanted):
            if isinstance(value, str) and value not in column.labels:
                raise unknown("value", value, column.labels, f"{place}, {column.name}")
            rows |= column.holds(value)
        return rows
    if column.labels:
        raise InputError(
            f"{place}: {column.name!r} holds text such as {column.labels[0]!r}, which has no min or max. "
            "List the values to keep, or list that text under `missing`."
        )
    return (column.numbers >= wanted.get("min", -np.inf)) & (column.numbers <= wanted.get("max", np.inf))


def blanked(sheet: Sheet, chosen: np.ndarray) -> Sheet:
    """With the other rows empty, so that an error still names the right line."""
    left = {at: Texts(np.where(chosen, codes, NO_TEXT), labels).in_use() for at, (codes, labels) in sheet.texts.items()}
    texts = {at: text for at, text in left.items() if text.labels}
    return replace(sheet, numbers=np.where(chosen[:, None], sheet.numbers, np.nan), texts=texts)


def units_of(columns: list[Column]) -> np.ndarray:
    """One number for each combination of values. A row that lacks one of them is a unit by itself."""
    units, lacking = np.zeros(len(columns[0].numbers), np.intp), np.zeros(len(columns[0].numbers), bool)
    for column in columns:
        lacking |= np.isnan(column.numbers) & (column.codes == NO_TEXT)
        for part in (column.numbers, column.codes):
            units = np.unique(units * len(units) + np.unique(part, return_inverse=True)[1], return_inverse=True)[1]
    return np.unique(np.where(lacking, -1 - np.arange(len(units)), units), return_inverse=True)[1]
