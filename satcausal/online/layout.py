"""Which columns of a feed are variables, which one labels the rows, and how their cells are read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.online.chunks import Chunk, from_sheet, wrong_width
from satcausal.online.feed import Feed
from satcausal.tables import identifiers
from satcausal.tables.cells import (
    MISSING,
    AmbiguousNumber,
    clean,
    decimal_mark,
    filled_cells,
    is_number,
    likely_mark,
    number,
    usual_mark,
)
from satcausal.tables.header import TOTAL, trimmed
from satcausal.tables.sheet import Sheet, Texts, parse_cells
from satcausal.tables.table import FEW
from satcausal.tables.text import Row

TEXT = "text"


class Layout:
    """Settled by the first rows, and the same from then on. `notes` collects what was guessed or passed over."""

    def __init__(
        self,
        feed: Feed,
        columns: Sequence[str] | None,
        drop: Sequence[str],
        date: str | None,
        decimal: str | None,
        categorical: Sequence[str],
    ) -> None:
        self.place, self.header, self.notes = feed.place, feed.grid.names, list(feed.grid.notes)
        self._header_may_be_case = feed.grid.header_may_be_case
        self._categorical = [self.header[self._find(name, "--categorical")] for name in categorical]
        sample = [cells for _, cells in feed.grid.head if self._is_case(cells) and self._fits(cells)]
        reasons = [
            None if name in self._categorical else _reason(name, [cells[place] for cells in sample])
            for place, name in enumerate(self.header)
        ]
        dropped = {self._find(name, "--drop") for name in drop}
        chosen = [self._find(name, "--columns") for name in columns or ()]
        dated = (place for place, why in enumerate(reasons) if why == identifiers.DATE and place not in chosen)
        self._date = next(dated, None) if date is None else self._find(date, "--date")
        if not columns:
            open_places = [place for place in range(len(self.header)) if place != self._date and place not in dropped]
            chosen = [place for place in open_places if not reasons[place]]
            self.notes += [
                f"{self.place}: {self.header[place]!r} is {reasons[place]}, and was set aside. "
                f"{'--categorical' if reasons[place] == TEXT else '--columns'} can name it."
                for place in open_places
                if reasons[place] and self.header[place]
            ]
        self._columns = [place for place in chosen if place not in dropped]
        self.names = [self.header[place] for place in self._columns]
        counts = Counter(self.header)
        for name in self.names:
            if counts[name] > 1:
                self._find(name, "its header")
        if len(self.names) < 2:
            raise InputError(
                f"{self.place}: fewer than two columns hold numbers. Check the header and --columns, "
                "and name columns of labels with --categorical."
            )
        cells = [row[place] for row in sample for place in self._columns]
        self._mark = decimal or decimal_mark(cells) or likely_mark(cells, usual_mark(feed.separator))

    def chunk(self, rows: list[Row]) -> Chunk:
        width = len(self.header)
        rows = [row for row in rows if self._is_case(row[1], row[0])]
        faults = {
            place: wrong_width(len(cells), width)
            for place, (_, cells) in enumerate(rows)
            if len(cells) != width and not self._fits(cells)
        }
        table = [[""] * width if place in faults else cells for place, (_, cells) in enumerate(rows)]
        sheet = Sheet(self.place, self.names, np.empty((len(rows), len(self.names))))
        for column, place in enumerate(self._columns if rows else ()):
            cells, texts = [row[place].replace("\0", "\ufffd") for row in table], dict[str, int]()
            try:
                sheet.numbers[:, column], codes = parse_cells(cells, self._mark, texts)
            except AmbiguousNumber as error:
                raise InputError(
                    f"{self.place}, line {rows[cells.index(str(error))][0]}: {str(error)!r} may have a decimal mark or "
                    "a thousands separator. Say which with --decimal . or --decimal ,"
                ) from None
            if codes is not None:
                sheet.texts[column] = Texts(codes, list(texts))
        chunk = from_sheet(sheet, self._categorical)
        chunk.faults |= faults
        chunk.lines = [line for line, _ in rows]
        if self._date is not None:
            chunk.labels = [clean(row[self._date])[:100] or None for row in table]
        return chunk

    def _find(self, name: str, option: str) -> int:
        if (count := self.header.count(clean(name))) > 1:
            raise InputError(f"{self.place}: {count} columns are named {name!r}. Give each its own name.")
        if not count:
            raise unknown("column", name, filter(None, self.header), f"{self.place}, {option}")
        return self.header.index(clean(name))

    def _fits(self, cells: list[str]) -> bool:
        return len(trimmed(cells)) <= len(self.header) <= len(cells)

    def _is_case(self, cells: list[str], line: int | None = None) -> bool:
        """Not blank, and no comment, total, or header of files joined end to end."""
        first = cells[0].strip()
        if first[-1:].isdigit() and first[0] != "#" and (first != self.header[0] or self._header_may_be_case):
            return True
        named = [name for name in self.header if name]
        if [clean(cell) for cell in cells if cell.strip()] in (named, []) or not clean("".join(cells)):
            return False
        if self.header[0] in self._categorical and self._fits(cells) and any(cells[1:]):
            return True  # a label may well be "average", or "#1"
        remark = TOTAL.fullmatch(first) or (first.startswith(("#", "```")) and first.lower() not in MISSING)
        if remark and line:
            self.notes.append(f"{self.place}, line {line}: passed over {first[:30]!r}, which is no case.")
        return not remark


def _reason(name: str, cells: list[str]) -> str | None:
    """Why a column is no variable, judged by its first cells."""
    filled = filled_cells(cells)
    numbers = np.array([number(cell) for cell in filled if is_number(cell)])
    if 2 * len(numbers) < len(filled):
        dated = identifiers.reason_for_labels(name, filled, len(filled), numeric=False) == identifiers.DATE
        return identifiers.DATE if dated else TEXT
    if identifiers.is_index(name):
        return "an index"
    if cells and not filled:
        return "empty in the first rows"
    steps = np.diff(numbers)
    if len(steps) > 2 * FEW and steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        return identifiers.DATE  # a clock or a counter, wherever it starts
    return identifiers.reason_for_numbers(name, numbers)
