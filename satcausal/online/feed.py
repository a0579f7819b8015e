"""Reading a table as it arrives, in bounded memory. A row is one line, so a bad one cannot swallow the next."""

import codecs
import csv
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from satcausal.core.errors import InputError
from satcausal.tables.files import BINARY, TableFile
from satcausal.tables.header import Grid
from satcausal.tables.study import WORKBOOKS, Study
from satcausal.tables.text import HEAD, Delimited, Row, code_page_note, encoding_of, read_bytes

BLOCK_BYTES = 1 << 20
LONGEST_LINE = 1 << 22
"""So that an input without line ends cannot fill the memory."""
_ROW_OF_NUMBERS = re.compile(rb"\d\"?[\t;,| ]+\"?[-+.]?\d[^\r\n]*[\r\n]")


class Feed:
    """`grid` has the names and the first rows, and `batches` yields all rows as they come.

    With no `path` it reads standard input. If `eager`, it starts at the first row and does not wait for a sample.
    """

    def __init__(self, path: Path | None, stack: ExitStack, eager: bool = False) -> None:
        self.place, self.separator = str(path or "Standard input"), ","
        suffix = path.suffix.lower() if path else ""
        if suffix in (*BINARY, ".toml", ".json") and suffix not in WORKBOOKS:
            raise InputError(f"{path}: a stream is read from delimited text or a workbook. Save its rows as CSV.")
        if path and suffix in WORKBOOKS:
            rows = list(TableFile(path, Study()).rows())
            self.grid = Grid(iter(rows), self.place)
            self.batches: Iterator[list[Row]] = iter([[row for row in rows if row[0] > self.grid.header_line]])
            return
        blocks = self._blocks(_opened(path, stack))
        head = _head(blocks, eager)
        encoding = encoding_of(_whole_lines(head), self.place)
        lines = self._lines(chain([head], blocks), encoding)
        first = next(lines)
        if len(first) < 2:  # the input may have ended with no line break
            first += next(lines)
        sample = _without_open_quotes(first[: 2 * HEAD])
        text = Delimited("\n".join([*sample, ""]).removeprefix("\ufeff").encode(), self.place)
        self.separator, self.grid = text.separator, Grid(text.rows(), self.place)
        if encoding == "cp1252":
            self.grid.notes.append(code_page_note("\n".join(sample), self.place))
        start = self.grid.head[0][0] if self.grid.head else self.grid.header_line + 1
        self.batches = self._rows(chain([first], lines), start)

    def _blocks(self, source: io.BufferedIOBase) -> Iterator[bytes]:
        try:
            while block := source.read1(BLOCK_BYTES):
                yield block
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.place}: cannot be read to its end ({error}). Give a whole file.") from error

    def _lines(self, blocks: Iterator[bytes], encoding: str) -> Iterator[list[str]]:
        """The lines that each block completes. A byte that cannot be decoded spoils only its own cell."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
        rest = ""
        for block in blocks:
            *lines, rest = (rest + decoder.decode(block)).split("\n")
            if len(rest) > LONGEST_LINE:
                raise InputError(
                    f"{self.place}: a line is past the limit of {LONGEST_LINE:,} characters. Give a table."
                )
            yield lines
        yield (rest + decoder.decode(b"", final=True)).split("\n")

    def _rows(self, batches: Iterator[list[str]], start: int) -> Iterator[list[Row]]:
        count = 0
        for lines in batches:
            numbered = ((number, line) for number, line in enumerate(lines, count + 1) if number >= start)
            yield [(number, self._cells(line)) for number, line in numbered if line.strip()]
            count += len(lines)

    def _cells(self, line: str) -> list[str]:
        if '"' not in line:
            return line.split(None if self.separator == " " else self.separator)
        try:
            return next(csv.reader([line.strip(" ")], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            return [line]


def _opened(path: Path | None, stack: ExitStack) -> io.BufferedIOBase:
    if path is None:
        return sys.stdin.buffer  # type: ignore[return-value]
    try:
        return stack.enter_context(gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))
    except OSError as error:
        read_bytes(path)  # which names the cause, and the nearest file
        raise InputError(f"{path}: cannot be read ({error.strerror}). Give a readable file.") from error


def _head(blocks: Iterator[bytes], eager: bool) -> bytes:
    """Enough to find the separator and the header."""
    head = b""
    for block in blocks:
        head += block
        lines = max(map(head.count, (b"\n", b"\r")))
        if lines > HEAD or len(head) > LONGEST_LINE or (eager and lines > 1 and _ROW_OF_NUMBERS.search(head)):
            break
    return head


def _whole_lines(head: bytes) -> bytes:
    end = max(map(head[:LONGEST_LINE].rfind, (b"\n", b"\r")))
    return head[: end + end % 2] if end > 0 else head


def _without_open_quotes(lines: list[str]) -> list[str]:
    """Only the header may have a cell of several lines; below it, an open quote is one bad row."""
    numbers = [bool(_ROW_OF_NUMBERS.search(f"{line}\n".encode())) for line in lines]
    return [
        line.replace('"', "") if row and line.count('"') % 2 else line for line, row in zip(lines, numbers, strict=True)
    ]
