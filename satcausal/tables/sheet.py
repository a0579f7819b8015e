"""A table as it was read, before anything is decided about its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from satcausal.tables.cells import MISSING, SIGNS, clean, number

NO_TEXT = -1
_AS_NAN = {spelling: "nan" for marker in MISSING - SIGNS.keys() for spelling in (marker, marker.upper())}


class Texts(NamedTuple):
    """For each row, the position of its text in `labels`, or NO_TEXT."""

    codes: np.ndarray
    labels: list[str]

    def in_use(self) -> "Texts":
        """Without the labels that no row has."""
        codes, filled = np.full(len(self.codes), NO_TEXT, np.int32), self.codes != NO_TEXT
        used, codes[filled] = np.unique(self.codes[filled], return_inverse=True)
        return Texts(codes, [self.labels[code] for code in used])


@dataclass
class Sheet:
    """`numbers` has NaN where a cell is empty or is one of its column's `texts`. It may be the user's own array.

    Attributes
    ----------
    orders
        The labels of each column that came with an order.
    categories, dates
        The columns of numbers that came marked as unordered categories, and those marked as dates or times.
    lines
        The line of the file that each row came from.
    cases
        Of a table that was transposed, the column that each row came from.
    """

    place: str
    names: list[str]
    numbers: np.ndarray
    texts: dict[int, Texts] = field(default_factory=dict)
    orders: dict[int, tuple[str, ...]] = field(default_factory=dict)
    categories: set[int] = field(default_factory=set)
    dates: set[int] = field(default_factory=set)
    lines: np.ndarray | None = None
    cases: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    def cell(self, row: int, column: int) -> str:
        if self.cases is not None:
            return f"{self.place}, row {self.names[column]!r}, column {self.cases[row]!r}"
        where = f"data row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.place}, {where}, column {self.names[column]!r}"


def parse_cells(
    cells: Sequence[str], decimal: str | None, labels: dict[str, int]
) -> tuple[np.ndarray, np.ndarray | None]:
    """The numbers of one column, and the codes of its texts if it has any. New texts join `labels`."""
    joined = "\0".join(cells)
    if "_" not in joined and (decimal == "." or "." not in joined):
        plain = joined.replace(",", ".").split("\0") if decimal == "," else cells
        try:
            return np.fromiter(map(float, map(_AS_NAN.get, plain, plain)), float, len(plain)), None
        except ValueError:
            pass
    distinct = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    numbers, codes = np.full(len(distinct), np.nan), np.full(len(distinct), NO_TEXT, np.int32)
    for cell, place in distinct.items():
        if (value := number(cell, decimal)) is not None:
            numbers[place] = value
        elif (label := clean(cell)) in SIGNS or label.lower() not in MISSING:
            codes[place] = labels.setdefault(label, len(labels))
    places = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
    return numbers[places], codes[places] if (codes != NO_TEXT).any() else None
