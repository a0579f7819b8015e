"""From a file to its text, and from text to rows of cells."""

import csv
import gzip
import io
import math
import zlib
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from satcausal.core.errors import InputError
from satcausal.tables import limits

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

SEPARATORS = "\t;,|"
"""The first wins a tie, because decimal commas split a file as evenly as its semicolons do."""
HEAD = 60
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        limits.check_bytes(str(path), path.stat().st_size)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        content = io.BytesIO()
        with gzip.open(path) as file:
            while block := file.read(1 << 24):
                limits.check_bytes(str(path), content.tell() + content.write(block))
        return content.getvalue()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. {_nearest_file(path)}") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Give a whole, readable file.") from error


def _nearest_file(path: Path) -> str:
    nearest = get_close_matches(path.name, sorted(other.name for other in path.parent.glob("*")), n=1, cutoff=0.8)
    return (
        f"Did you mean {nearest[0]!r}?" if nearest else "Check the path; in a study file it is relative to that file."
    )


def decode(raw: bytes, place: str) -> str:
    from charset_normalizer import from_bytes

    # The library's own ranking takes a UTF-8 minus sign among digits for three cp1252 letters.
    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = next((match for name in ENCODINGS for match in matches if name in match.could_be_from_charset), None)
    if match is None or "\0" in str(match):
        raise InputError(f"{place}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


class Delimited:
    """Text whose cells are split by a separator, which is found from its first rows."""

    def __init__(self, raw: bytes, place: str, triangular: bool = False) -> None:
        self.place = place
        self._content = decode(raw, place).encode()  # a StringIO would take four bytes for each character
        self.line_count = max(map(self._content.count, (b"\n", b"\r")))
        self.separator = max(SEPARATORS, key=lambda separator: self._fit(separator, triangular))
        if not self._fit(self.separator, triangular):
            self.separator = " " if self._fit(" ", triangular) > 1 else ","

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._content), encoding="utf-8")

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        return self._split(self.separator, strict=True)

    def _split(self, separator: str, strict: bool) -> Iterator[Row]:
        lines = map(str.strip, self.lines()) if separator == " " else self.lines()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and _swallows_rows(cells, separator):
                    raise csv.Error("a quotation mark is never closed")
                if "".join(cells).strip(" \t\xa0\x1a"):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise InputError(f"{self.place}, line {line}: {error}. Check the quotation marks there.") from error

    def _fit(self, separator: str, triangular: bool) -> int:
        """How many of the first rows the separator splits, and unless `triangular`, into equally many cells."""
        widths = Counter(len(cells) for _, cells in islice(self._split(separator, strict=False), HEAD))
        split = [count for width, count in widths.items() if width > 1]
        return sum(split) if triangular else max(split, default=0)


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell of several lines holds what looks like a whole row."""
    inner = (line for cell in cells for line in cell.split("\n")[1:])
    return any(line.count(separator) >= max(len(cells) - 1, 1) for line in inner)
