"""From a file to its text, and from text to rows of cells."""

import csv
import gzip
import io
import math
import re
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
_OTHER_ENCODING = 'save it as UTF-8, or give a study the key `encoding`, as in encoding = "cp1251".'


def read_bytes(path: Path, delimited: bool = False) -> bytes:
    """What may be past a limit is measured first, in little memory."""
    try:
        packed, size = path.suffix.lower() == ".gz", path.stat().st_size
        limits.check_bytes(str(path), size)
        with gzip.open(path) if packed else path.open("rb") as file:
            if packed or (delimited and size > limits.MAX_CELLS):
                size = _measured(file, str(path), delimited)
                file.seek(0)
            limits.check_room(str(path), size * (2 if delimited else 1))  # the bytes, and their text
            return file.read(size or -1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. {_nearest_file(path)}") from None
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Give a whole, readable file.") from error


def _measured(file: io.BufferedIOBase, place: str, delimited: bool) -> int:
    size = lines = width = 0
    while block := file.read(1 << 22):
        if delimited and not size:
            width = Delimited(block.decode("latin-1").encode(), place).usual_width()
        size += len(block)
        limits.check_bytes(place, size)
        if width > 1:
            lines += block.count(b"\n") or block.count(b"\r")
            limits.check_size(place, lines - 1, width)
    return size


def _nearest_file(path: Path) -> str:
    nearest = get_close_matches(path.name, sorted(other.name for other in path.parent.glob("*")), n=1, cutoff=0.8)
    return (
        f"Did you mean {nearest[0]!r}?" if nearest else "Check the path; in a study file it is relative to that file."
    )


def encoding_of(raw: bytes, place: str) -> str:
    from charset_normalizer import from_bytes

    # The library's own ranking takes a UTF-8 minus sign among digits for three cp1252 letters.
    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    for name in ENCODINGS:
        if any(name in match.could_be_from_charset for match in matches):
            return name
    raise _not_text(place)


def decode(raw: bytes, place: str, notes: list[str], encoding: str | None = None) -> str:
    """Text that is not Unicode could be in any code page, so `notes` gets a word of it to check."""
    try:
        text = raw.decode(found := encoding or encoding_of(raw, place)).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'{place}: unknown encoding {encoding!r}. Give one such as "cp1251" or "shift_jis".') from None
    except UnicodeError as error:
        raise InputError(f"{place}: this is not {encoding} text ({error}). Give its own `encoding`.") from None
    if "\0" in text:
        raise _not_text(place)
    if not encoding and found == "cp1252":
        notes.append(code_page_note(text, place))
    return text


def code_page_note(text: str, place: str) -> str:
    """Western words have plain letters too. One without any is of another script, and is refused."""
    if garbled := re.search(r"(?<![^\W\d_])[À-ÿ]{3,}(?![^\W\d_])", text[:100_000]):
        raise InputError(
            f"{place}: this is not Unicode, and {garbled[0][:40]!r} is no word in Windows-1252. To read it, "
            + _OTHER_ENCODING
        )
    word = re.search(r"\w{0,20}[^\x00-\x7f]+\w{0,20}", text[:100_000])
    return (
        f"{place}: this is not Unicode, and was read as Windows-1252{f', as in {word[0][:40]!r}' if word else ''}. "
        f"If that is garbled, {_OTHER_ENCODING}"
    )


def _not_text(place: str) -> InputError:
    return InputError(f"{place}: this is not text in UTF-8, UTF-16 or Windows-1252. If it is text, {_OTHER_ENCODING}")


class Delimited:
    """UTF-8 whose cells are split by a separator, which is found from its first rows."""

    def __init__(self, content: bytes, place: str, triangular: bool = False) -> None:
        self.place = place
        self._content = content  # a StringIO would take four bytes for each character
        found = [separator for separator in SEPARATORS if ord(separator) in content]
        if len(found) == 1 and any(len(cells) > 1 for _, cells in islice(self._split(found[0], strict=False), HEAD)):
            self.separator = found[0]
            return
        fits = {separator: self._fit(separator, triangular) for separator in found}
        if any(fits.values()):
            self.separator = max(fits, key=fits.__getitem__)
        else:
            self.separator = " " if self._fit(" ", triangular) > 1 else ","

    @property
    def line_count(self) -> int:
        return max(self._content.count(end) if end in self._content else 0 for end in b"\n\r")

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        return self._split(self.separator, strict=True)

    def _split(self, separator: str, strict: bool) -> Iterator[Row]:
        text = io.TextIOWrapper(io.BytesIO(self._content), encoding="utf-8")
        lines = map(str.strip, text) if separator == " " else text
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

    def usual_width(self) -> int:
        widths = self._widths(self.separator)
        return max(widths, key=widths.__getitem__, default=0)

    def _widths(self, separator: str) -> Counter[int]:
        return Counter(len(cells) for _, cells in islice(self._split(separator, strict=False), HEAD))

    def _fit(self, separator: str, triangular: bool) -> int:
        """How many of the first rows the separator splits, and unless `triangular`, into equally many cells."""
        split = [count for width, count in self._widths(separator).items() if width > 1]
        return sum(split) if triangular else max(split, default=0)


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell of several lines holds what looks like a whole row."""
    inner = (line for cell in cells for line in cell.split("\n")[1:])
    return any(line.count(separator) >= max(len(cells) - 1, 1) for line in inner)
