"""From rows of cells to a sheet: where the header is, and which rows are data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.phrases import counted
from satcausal.tables import limits
from satcausal.tables.cells import (
    MISSING,
    AmbiguousNumber,
    clean,
    decimal_mark,
    filled_cells,
    is_number,
    likely_mark,
    usual_mark,
)
from satcausal.tables.plain_numbers import plain_numbers
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts, parse_cells
from satcausal.tables.text import HEAD, Delimited, Row

CELLS_AT_ONCE = 30_000
TOTAL = re.compile(r"(grand )?totals?|sum|mean|average", re.IGNORECASE)


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


class Grid:
    """The header and the data rows of a table. With `names`, it has no header."""

    def __init__(self, rows: Iterator[Row], place: str, names: Sequence[str] | None = None) -> None:
        self.place = place
        self.notes: list[str] = []
        head = list(islice(rows, 1))
        if not head:
            raise InputError(f"{place}: the table is empty. Give a row of names, and a row for each case.")
        limits.check_shape(place, 1, len(head[0][1]))
        head += islice(rows, HEAD)
        self.header_line = 0
        """The last line of the header."""
        self._header: list[str] = []
        if names is None:
            start = _header_position(head)
            self.header_line, self._header = head[start]
            head = head[start + 1 :]
            self.names = self._names(head)
            if start:
                self.notes.append(f"{place}: the header is line {self.header_line}; what is above it was skipped.")
            if count := further_headings([cells for _, cells in head]):
                self.notes.append(headings_note(place, count, head[0][1]))
                self.header_line, head = head[count - 1][0], head[count:]
        else:
            self.names = list(names)
        limits.check_shape(place, 1, len(self.names))
        self.head, self._rest = head, rows
        self.header_may_be_case = all(map(str.isdecimal, self._header)) and all(
            cell.lstrip("-").isdecimal() for cell in filled_cells(self.first_cells())
        )
        """Among whole numbers, a row such as 0, 1, 2 is a case even where the columns are numbered so."""

    def _names(self, head: list[Row]) -> list[str]:
        names = trimmed([clean(cell) for cell in self._header]) or [""]
        names[0] = names[0].removeprefix("# ")  # as numpy.savetxt writes it
        if _looks_like_values(names, [cells for _, cells in head if cells != self._header]):
            raise InputError(
                f"{self.place}, line {self.header_line}: this row holds values, not names. "
                "Add a header whose names have letters, or give `names` for a table without one."
            )
        first = {cells[0] for _, cells in head if not re.fullmatch(r"[-+\d]*[.,]\d+", cells[0])}
        longer = all(len(cells) == len(names) + 1 for _, cells in head) and any(cells[-1].strip() for _, cells in head)
        if longer and len(first) == len(head) > 1:
            return ["", *names]  # R writes no heading over its row names
        return names

    def rows(self) -> Iterator[Row]:
        """Each has a cell for each name. Remarks and totals below the table are left out."""
        width = len(self.names)
        closing: list[Row] = []
        labels: set[str] = set()  # such as "mean" in a column of methods
        for line, cells in chain(self.head, self._rest):
            if cells == self._header and not self.header_may_be_case:  # files joined end to end
                continue
            remark = width > 1 and not any(cells[1:]) and re.search(r"^#|^```|[^\W\d].* \S", cells[0])
            if remark or TOTAL.fullmatch(cells[0]):
                closing.append((line, cells))
                continue
            if closing:
                labels.update(first for _, (first, *_) in closing)
                yield from (self._whole(*row) for row in closing if any(row[1][1:]) or not row[1][0].startswith("#"))
                closing = []
            yield (line, cells) if len(cells) == width else self._whole(line, cells)
        counts = Counter(cells[0] for _, cells in closing)
        labels.update(first for first, count in counts.items() if count > 1)
        yield from (self._whole(line, cells) for line, cells in closing if cells[0] in labels)
        if footer := [(line, cells) for line, cells in closing if cells[0] not in labels]:
            line, cells = footer[0]
            self.notes.append(f"{self.place}: skipped a footer from line {line} ({cells[0][:30]!r}).")

    def _whole(self, line: int, cells: list[str]) -> Row:
        width = len(self.names)
        if len(cells) < width or len(trimmed(cells)) > width:
            count = len(cells) if len(cells) < width else len(trimmed(cells))
            triangle = " A triangle of correlations goes under `correlations`, with `n`." * (cells[0] in self.names[1:])
            raise InputError(
                f"{self.place}, line {line}: this row has {count} cells, but there are {width} names. "
                "Give each column a name and each row a cell for it (empty if missing); "
                f"quote text that holds the separator.{triangle}"
            )
        return line, cells[:width]

    def has_header_among(self, numbers: np.ndarray) -> bool:
        """Whether files with numbered columns were joined end to end, going by their rows as numbers."""
        if self.header_may_be_case or not "".join(self._header).isdecimal():
            return False
        header = [float(name or "nan") for name in self.names]
        return bool(((numbers == header) | (np.isnan(numbers) & np.isnan(header))).all(axis=1).any())

    def first_cells(self) -> Iterator[str]:
        return (cell for _, cells in self.head for cell in cells)

    def sheet(self, decimal: str | None, usual: str = ".") -> Sheet:
        """Without `decimal`, the cells say which mark is in use; `usual` holds where they hold no comma."""
        labels: dict[int, dict[str, int]] = defaultdict(dict)
        codes: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)
        blocks, lines, count = [], [], 0
        rows = self.rows()
        while block := list(islice(rows, max(HEAD, CELLS_AT_ONCE // len(self.names)))):
            columns = list(zip(*(cells for _, cells in block), strict=True))
            decimal = decimal or decimal_mark(chain.from_iterable(cells for _, cells in block))
            numbers = np.empty((len(columns), len(block)))
            for column, cells in enumerate(columns):
                try:
                    mark = decimal or likely_mark(cells, usual)
                    numbers[column], found = parse_cells(cells, mark, labels[column])
                except AmbiguousNumber as error:
                    line = block[cells.index(str(error))][0]
                    raise ambiguous(f"{self.place}, line {line}, column {self.names[column]!r}", error) from None
                if found is not None:
                    codes[column].append((count, found))
            blocks.append(numbers)
            lines.append(np.array([line for line, _ in block]))
            count += len(block)
        if not blocks:
            raise InputError(f"{self.place}: the table has names but no rows. Give a row for each case.")
        texts = {column: Texts(_joined(parts, count), list(labels[column])) for column, parts in codes.items()}
        return Sheet(self.place, self.names, np.hstack(blocks).T, texts, lines=np.hstack(lines), notes=self.notes)


def ambiguous(place: str, error: AmbiguousNumber) -> InputError:
    return InputError(
        f"{place}: {str(error)!r} may have a decimal mark or a thousands separator. "
        'Say which with decimal = "." or decimal = "," in a study file, or save the numbers without separators.'
    )


def _joined(parts: Iterable[tuple[int, np.ndarray]], rows: int) -> np.ndarray:
    codes = np.full(rows, NO_TEXT, np.int32)
    for start, part in parts:
        codes[start : start + len(part)] = part
    return codes


def _looks_like_values(names: list[str], below: list[list[str]]) -> bool:
    """Mostly numbers, or labels that come again in their columns. Columns that are just numbered do not."""
    named = [name for name in names if name]
    if named and any(named == [str(start + step) for step in range(len(named))] for start in (0, 1)):
        return False
    numbers = sum(map(is_number, named))
    columns = zip(names, zip(*below, strict=False), strict=False)
    repeated = sum(1 for name, cells in columns if name and name in cells and not is_number(name))
    return 2 * numbers >= len(named) or 2 * (numbers + repeated) > len(named)


def _header_position(head: list[Row]) -> int:
    """The first row that is more than half as full as the table, unless it is a remark on a fuller header below it."""
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in head]
    usual = max(Counter(filled).items(), key=lambda entry: (entry[1], entry[0]))[0]
    for position, ((_, cells), (_, below)) in enumerate(pairwise(head)):
        indexed = not cells[0]
        if 2 * filled[position] <= usual and not (indexed and len(cells) == len(below) == 2):
            continue
        if any(map(is_number, below)):
            return position
        numbers_later = any(is_number(cell) for _, later in head[position + 2 :] for cell in later)
        if not cells[0].startswith("# ") and not (numbers_later and filled[position] + indexed < filled[position + 1]):
            return position
    return 0


def further_headings(rows: Sequence[Sequence[str]]) -> int:
    """How many of the rows under the names hold questions or units. Qualtrics marks the last of its own."""
    for count in (2, 1):
        headings, cases = rows[:count], rows[count:]
        if cases and headings[-1][0].startswith('{"ImportId"'):
            return count
        if len(cases) > 2 and all(_is_unlike(cells, cases) for cells in headings):
            return count
    return 0


def headings_note(place: str, count: int, first: Sequence[str]) -> str:
    example = next(cell for cell in reversed(first) if cell.strip())[:40]
    return f"{place}: skipped {counted(count, 'further row')} of headings under the names, with {example!r}."


def _is_unlike(cells: Sequence[str], cases: Sequence[Sequence[str]]) -> bool:
    """Only new text: over two columns of numbers, one of numbers and one of categories, or three of categories."""
    if any(is_number(cell.lstrip("<>≤≥~ ")) for cell in cells):
        return False
    weight = 0
    for cell, column in zip(cells, zip_longest(*cases, fillvalue=""), strict=False):
        filled = filled_cells(column)
        if clean(cell) in filled:
            return False
        if filled and clean(cell).lower() not in MISSING:
            weight += 2 if all(map(is_number, filled)) else 5 * len(set(filled)) <= len(filled)
    return weight >= 3


def read_delimited(content: bytes, place: str, names: Sequence[str] | None, decimal: str | None) -> Sheet:
    text = Delimited(content, place)
    grid = Grid(text.rows(), place, names)
    limits.check_shape(place, text.line_count, len(grid.names))
    usual = usual_mark(text.separator)
    if grid.head and (decimal or (usual if usual == "." else decimal_mark(grid.first_cells()))) == ".":
        numbers = plain_numbers(content, grid.header_line, text.separator, len(grid.names))
        if numbers is not None and not grid.has_header_among(numbers):
            lines = np.arange(len(numbers)) + grid.header_line + 1
            return Sheet(place, grid.names, numbers, lines=lines, notes=grid.notes)
    return grid.sheet(decimal, usual)


def columns_headed(wanted: Sequence[str], names: Sequence[str], place: str, remedy: str) -> list[int]:
    """Where each of the wanted headings stands, in any letter case."""
    names = [name.lower() for name in names]
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"{place}: there must be one column {name!r}. {remedy}")
    return [names.index(name) for name in wanted]
