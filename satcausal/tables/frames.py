"""Tables that are in memory: pandas and polars frames, NumPy arrays, and dicts of columns."""

from collections.abc import Mapping, Sequence, Set
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.tables import limits
from satcausal.tables.cells import AmbiguousNumber, clean, label_of, mark_of_column
from satcausal.tables.header import ambiguous, further_headings, headings_note
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts, parse_cells
from satcausal.tables.table import Table
from satcausal.tables.text import HEAD

NUMERIC = frozenset("biuf")


def sheet_of(data: Any, place: str, names: Sequence[str] | None = None, decimal: str | None = None) -> Sheet:
    if isinstance(data, Table):
        return _from_table(place, _named(data.names, names, place), data)
    if isinstance(data, Mapping):
        return sheet_of_columns(list(data), list(data.values()), place, names, decimal)
    if hasattr(data, "get_columns"):
        return sheet_of_columns(data.columns, data.get_columns(), place, names, decimal)
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        limits.check_size(place, *data.shape)
        found = _named(data.columns.tolist(), names, place)
        if all(isinstance(dtype, np.dtype) and dtype.kind in NUMERIC for dtype in set(data.dtypes.tolist())):
            return Sheet(place, found, data.to_numpy(float))
        # pandas takes only the first row of a file for its header; a further one leaves no column of numbers.
        rows = 0 if data.select_dtypes("number").iloc[:1].notna().any(axis=None) else HEAD
        head = [[_cell(value) for value in row] for row in data.iloc[:rows].to_numpy(object).tolist()]
        skipped = further_headings(head)
        sheet = _from_columns(place, found, [column for _, column in data.iloc[skipped:].items()], decimal)
        sheet.notes += [headings_note(place, skipped, head[0])] if skipped else []
        return sheet
    if not isinstance(data, np.ndarray):
        raise InputError(
            f"{place}: cannot read data of type {type(data).__name__}. "
            "Give a path, a data frame, a dict of columns, a NumPy array or a Study."
        )
    if data.dtype.names:
        return sheet_of({name: data[name] for name in data.dtype.names}, place, names, decimal)
    if data.ndim != 2:
        raise InputError(
            f"{place}: the array has shape {data.shape}. Give a row for each case and a column for each variable."
        )
    limits.check_size(place, *data.shape)
    found = _named([f"X{column + 1}" for column in range(data.shape[1])], names, place)
    if data.dtype.kind in NUMERIC:
        return Sheet(place, found, _floats(data))
    return _from_columns(place, found, list(data.T), decimal)


def sheet_of_columns(
    own: Sequence[str], columns: Sequence[Any], place: str, names: Sequence[str] | None, decimal: str | None
) -> Sheet:
    return _from_columns(place, _named(own, names, place), columns, decimal)


def _named(own: Sequence[object], names: Sequence[str] | None, place: str) -> list[str]:
    if names is not None and len(names) != len(own):
        raise InputError(f"{place}: there are {len(own)} columns but {len(names)} names. Give one name for each.")
    return [clean(name) for name in (own if names is None else names)]


def _floats(array: np.ndarray) -> np.ndarray:
    return np.ma.filled(array.astype(float), np.nan) if hasattr(array, "filled") else np.asarray(array, float)


def _from_table(place: str, names: list[str], table: Table) -> Sheet:
    sheet = Sheet(place, names, np.array(table.values, float) if table.levels else _floats(table.values))
    for position, (name, kind) in enumerate(zip(table.names, table.types, strict=True)):
        if kind == "categorical":
            sheet.categories.add(position)
        if name in table.levels:
            codes = np.nan_to_num(sheet.numbers[:, position], nan=NO_TEXT).astype(np.int32)
            sheet.texts[position] = Texts(codes, list(table.levels[name])).in_use()
            sheet.numbers[:, position] = np.nan
            if kind == "ordinal":
                sheet.orders[position] = table.levels[name]
    return sheet


def _from_columns(place: str, names: list[str], columns: Sequence[Any], decimal: str | None) -> Sheet:
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, str | Mapping | Set) or not hasattr(column, "__len__") or getattr(column, "ndim", 1) != 1:
            raise InputError(f"{place}: {name!r} is not a column. Give a sequence of values for each name.")
        if len(column) != len(columns[0]):
            raise InputError(
                f"{place}: column {name!r} has {len(column)} values, but {names[0]!r} has {len(columns[0])}. "
                "Give each case a value in each column, None where it is missing."
            )
    rows = len(columns[0]) if len(columns) else 0
    limits.check_shape(place, rows, len(names))
    sheet = Sheet(place, names, np.full((rows, len(names)), np.nan, order="F"))
    for position, column in enumerate(columns):
        try:
            _fill(sheet, position, column, decimal)
        except AmbiguousNumber as error:
            raise ambiguous(f"{place}, column {names[position]!r}", error) from None
    return sheet


def _cell(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else label_of(value)


def _fill(sheet: Sheet, position: int, column: Any, decimal: str | None) -> None:
    dtype = getattr(column, "dtype", None)
    mixed = isinstance(column, list | tuple) and not set(map(type, column)) <= {int, float, bool, np.float64}
    array = np.fromiter(column, object) if mixed else np.asanyarray(column)
    if array.dtype.kind in NUMERIC:
        sheet.numbers[:, position] = _floats(array)
        if len(getattr(dtype, "categories", ())) > 2 and not getattr(dtype, "ordered", True):
            sheet.categories.add(position)
        return
    values = [] if array.dtype.kind in "mM" else array.tolist()
    if array.dtype.kind in "mM" or any(
        issubclass(kind, date | time | timedelta) for kind in set(map(type, values[:1000]))
    ):
        sheet.dates.add(position)
        return
    cells = [value if type(value) is str else _cell(value) for value in values]
    labels: dict[str, int] = {}
    mark = decimal or mark_of_column(cells)
    sheet.numbers[:, position], codes = parse_cells(cells, mark, labels)
    if codes is not None:
        sheet.texts[position] = Texts(codes, list(labels))
        if getattr(dtype, "ordered", False):
            sheet.orders[position] = tuple(map(label_of, column.dtype.categories))
