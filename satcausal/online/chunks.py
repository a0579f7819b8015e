"""Rows on their way into a stream, from whatever form they have in memory."""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.tables.cells import clean, label_of
from satcausal.tables.frames import NUMERIC, sheet_of
from satcausal.tables.sheet import NO_TEXT, Sheet
from satcausal.tables.table import Table

PLACE = "The rows"


@dataclass
class Chunk:
    """`values` has a column for each variable. `faults` says, by position, why a row could not be read.

    `categories` has the cells of each categorical variable, with None for a missing one.
    """

    values: np.ndarray
    labels: list[str | None] | None = None
    lines: Sequence[int] | None = None
    faults: dict[int, str] = field(default_factory=dict)
    categories: dict[str, list[str | None]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def part(self, start: int, stop: int | None = None) -> "Chunk":
        rows = slice(start, stop)
        faults = {row - start: why for row, why in self.faults.items() if start <= row < (stop or len(self))}
        labels, lines = self.labels and self.labels[rows], self.lines and self.lines[rows]
        categories = {name: cells[rows] for name, cells in self.categories.items()}
        return Chunk(self.values[rows], labels, lines, faults, categories)


def chunk_of(rows: Any, names: tuple[str, ...], labels: Any = None, categorical: Collection[str] = ()) -> Chunk:
    """Frames and dicts are matched by name, and arrays and lists by position."""
    if isinstance(rows, Iterator):
        rows = list(rows)
    if hasattr(rows, "iloc") and rows.ndim == 1:  # one row of a pandas frame
        rows = rows.to_dict()
    if isinstance(rows, list | tuple) and rows and all(isinstance(row, Mapping) for row in rows):
        rows = {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    if isinstance(rows, Table):
        coded = {name: np.array([*rows.levels[name], None]) for name in categorical if name in rows.levels}
        rows = dict(zip(rows.names, rows.values.T, strict=True))
        rows |= {name: own[np.nan_to_num(rows[name], nan=-1).astype(int)] for name, own in coded.items()}
    if isinstance(rows, np.ndarray) and rows.dtype.names:
        rows = {name: rows[name] for name in rows.dtype.names}
    if isinstance(rows, Mapping) or hasattr(rows, "columns"):
        chunk, labels = _by_name(rows, names, labels, categorical)
    else:
        chunk = _by_position(rows, names, categorical)
    if labels is not None:
        chunk.labels = [_label(label) for label in _listed(labels)]
        if len(chunk.labels) != len(chunk):
            raise InputError(f"There are {len(chunk):,} rows but {len(chunk.labels):,} labels. Give one for each row.")
    return chunk


def from_sheet(sheet: Sheet, categorical: Collection[str]) -> Chunk:
    faults: dict[int, str] = {}
    for column in sorted(sheet.dates):
        raise InputError(f"{sheet.place}: {sheet.names[column]!r} holds dates. Give it as the labels of the rows.")
    for column, (codes, texts) in sheet.texts.items():
        for row in () if sheet.names[column] in categorical else np.flatnonzero(codes != NO_TEXT).tolist():
            faults.setdefault(row, f"{sheet.names[column]!r} is {texts[codes[row]][:40]!r}, which is no number")
    categories = {name: _cells(sheet, sheet.names.index(name)) for name in sorted(categorical)}
    return Chunk(sheet.numbers, faults=faults, categories=categories)


def _cells(sheet: Sheet, column: int) -> list[str | None]:
    cells = [label_of(value + 0.0) if math.isfinite(value) else None for value in sheet.numbers[:, column].tolist()]
    if column not in sheet.texts:
        return cells
    codes, texts = sheet.texts[column]
    return [cell if code == NO_TEXT else texts[code] for cell, code in zip(cells, codes.tolist(), strict=True)]


def _by_name(rows: Any, names: tuple[str, ...], labels: Any, categorical: Collection[str]) -> tuple[Chunk, Any]:
    """Also the labels: those given, the column so named, a column named "date", or an index of dates."""
    keys = {clean(key): key for key in (rows if isinstance(rows, Mapping) else rows.columns)}
    for name in names:
        if name not in keys:
            raise unknown("column", name, keys, f"{PLACE} lack a variable of the stream")
    dated = (name for name in keys if name.lower() == "date" and name not in names)
    if isinstance(column := next(dated, None) if labels is None else labels, str) and column in keys:
        labels = rows[keys[column]]
    elif labels is None and type(getattr(rows, "index", None)).__name__ in ("DatetimeIndex", "PeriodIndex"):
        labels = rows.index
    return from_sheet(sheet_of({name: _listed(rows[keys[name]]) for name in names}, PLACE), categorical), labels


def _by_position(rows: Any, names: tuple[str, ...], categorical: Collection[str]) -> Chunk:
    width, faults = len(names), {}
    if isinstance(rows, list | tuple) and rows and not _is_scalar(rows[0]):
        lengths = [len(_listed(row)) for row in rows]
        if width in lengths:
            faults = {row: wrong_width(count, width) for row, count in enumerate(lengths) if count != width}
            rows = [[np.nan] * width if place in faults else row for place, row in enumerate(rows)]
    try:
        array = np.asanyarray(rows, object if categorical and isinstance(rows, list | tuple) else None)
    except ValueError:
        array = np.array(None)
    if array.ndim == 1:
        array = array.reshape(1, -1) if array.size else array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        found = f"have {array.shape[1]} values each" if array.ndim == 2 else "are no table"
        raise InputError(
            f"{PLACE} {found}, but the stream has {width} variables. "
            "Give one row or a table of rows, with a value for each variable."
        )
    if type(array) is np.ndarray and array.dtype.kind in NUMERIC and not categorical:
        return Chunk(array, faults=faults)
    chunk = from_sheet(sheet_of(array, PLACE, names), categorical)
    chunk.faults |= faults
    return chunk


def wrong_width(count: int, width: int) -> str:
    return f"it has {count} cells in place of {width}"


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def _listed(values: Any) -> Any:
    return [values] if _is_scalar(values) else values


def _label(value: Any) -> str | None:
    return None if value is None else label_of(value).removesuffix(" 00:00:00") or None


@dataclass
class Bookmark:
    """How many rows of the latest input were taken, and digests of the first and the last."""

    first: str = ""
    last: str = ""
    rows: int = 0

    def unread(self, chunks: Iterator[Chunk], place: str) -> Iterator[Chunk]:
        """An input that starts as the last one did is that one, perhaps grown. `advance` for each chunk taken."""
        ahead: int | None = None
        for chunk in filter(len, chunks):
            if ahead is None:
                if _digest(chunk, 0) != self.first:
                    self.first, self.rows = _digest(chunk, 0), 0
                ahead = self.rows
            if 0 < ahead <= len(chunk) and _digest(chunk, ahead - 1) != self.last:
                break
            passed = min(ahead, len(chunk))
            ahead -= passed
            if passed < len(chunk):
                yield chunk.part(passed)
        if ahead:
            raise InputError(
                f"{place}: this starts like the last input, but its first {self.rows:,} rows are not those taken then. "
                "Give only the new rows, or start a new state file."
            )

    def advance(self, chunk: Chunk) -> None:
        self.rows += len(chunk)
        self.last = _digest(chunk, -1)


def _digest(chunk: Chunk, row: int) -> str:
    values = np.nan_to_num(chunk.values[row], nan=np.inf).tolist()
    values += [cells[row] for cells in chunk.categories.values()]
    return hashlib.sha256(repr((values, chunk.labels and chunk.labels[row])).encode()).hexdigest()[:16]
