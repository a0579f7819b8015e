"""Reading a table by the suffix of its file."""

import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from satcausal.core.errors import InputError, unknown
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.frames import sheet_of_columns
from satcausal.tables.header import Grid, read_delimited
from satcausal.tables.labelled import LABELLED, read_labelled
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import WORKBOOKS, Study
from satcausal.tables.text import Delimited, Row, decode, read_bytes

PARQUET = (".parquet", ".pq")
BINARY = (*WORKBOOKS, *LABELLED, *PARQUET)
SMALL_BYTES = 200_000
_MANY_ROWS = re.compile(rb"(?:\D*+\d.*+){400}")
"""A matrix with so many lines of figures is not small."""
_STARTS_WITH_N = re.compile(rb"\s*(/covariance\s+)?\d+[\t;, ]*[\r\n]")


class TableFile:
    """A file that was read once. `notes` gathers what was skipped or assumed in making sense of it."""

    def __init__(self, path: Path, study: Study) -> None:
        self.path, self.place, self._study, self._suffix = path, str(path), study, path.suffix.lower()
        self._raw = read_bytes(path, delimited=self._suffix not in BINARY)
        self.sha256 = hashlib.sha256(self._raw).hexdigest()
        self.notes: list[str] = []

    def sheet(self) -> Sheet:
        names, decimal = self._study.names, self._study.decimal
        if self._suffix in WORKBOOKS:
            sheet = Grid(self.rows(), self.place, names).sheet(decimal)
        elif self._suffix in BINARY:
            with _reader_errors(self.path):
                sheet = (read_labelled if self._suffix in LABELLED else _read_parquet)(self.path, names, decimal)
        else:
            sheet = read_delimited(self._content, self.place, names, decimal)
        sheet.notes[:0] = self.notes
        return sheet

    def rows(self, triangular: bool = False) -> Iterator[Row]:
        """The rows of cells that are not blank, in a text file or a workbook."""
        if self._suffix in WORKBOOKS:
            rows = ((line, [_cell_text(value) for value in row]) for line, row in enumerate(self._values, 1))
            return (row for row in rows if any(row[1]))
        if self._suffix in BINARY:
            raise InputError(f"{self.path}: this kind of file is read as `data` only. Save it as CSV.")
        return Delimited(self._content, self.place, triangular).rows()

    def may_hold_matrix(self) -> bool:
        """Whether it is small enough to be from a paper, or starts as Tetrad's covariances do."""
        if self._suffix in BINARY:
            return self._suffix in WORKBOOKS and len(self._raw) < SMALL_BYTES
        if len(self._content) < SMALL_BYTES and not _MANY_ROWS.match(self._content):
            return True
        return bool(_STARTS_WITH_N.match(self._content))

    @cached_property
    def _content(self) -> bytes:
        text, self._raw = decode(self._raw, self.place, self.notes, self._study.encoding), b""
        return text.encode()

    @cached_property
    def _values(self) -> list[list[object]]:
        with _reader_errors(self.path):
            return _workbook_values(self._raw, self.path, self._study.sheet, self.notes)


@contextmanager
def _reader_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        raise InputError(
            f"{path}: reading this needs {error.name}. Install satcausal[formats], or save it as CSV."
        ) from error
    except Exception as error:  # each library has its own kinds
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path}: this is not a whole {path.suffix} file ({reason}). Save it again.") from error


def _workbook_values(raw: bytes, path: Path, wanted: str | None, notes: list[str]) -> list[list[Any]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    if wanted is not None and wanted not in book.sheet_names:
        raise unknown("sheet", wanted, book.sheet_names, str(path))
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    merges = path.suffix.lower() in (".xlsx", ".xlsm", ".xls")
    sheets = [
        book.get_sheet_by_name(name, load_merged_cells=merges)
        for name in ([wanted] if wanted else shown or book.sheet_names)
    ]
    # A sheet of one column is a cover or a page of notes.
    tables = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1] or sheets[:1]
    if len(tables) > 1:
        offered = ", ".join(repr(sheet.name) for sheet in tables)
        raise InputError(
            f'{path}: several sheets hold tables ({offered}). Pick one with sheet = "..." in a study file.'
        )
    limits.check_shape(str(path), tables[0].height, tables[0].width)
    values = tables[0].to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in (tables[0].merged_cell_ranges or ()) if merges else ():
        for row in values[top + 1 : bottom + 1]:  # a label merged over several rows is that of each
            row[left : left + 1] = values[top][left : left + 1]
    if not wanted and len(book.sheet_names) > 1:
        notes.append(f"{path}: read the sheet {tables[0].name!r}.")
    return values


def _cell_text(value: object) -> str:
    text = label_of(value)
    # A stored 1.234 is no thousand, and a fourth decimal says so.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text


def _read_parquet(path: Path, names: Sequence[str] | None, decimal: str | None) -> Sheet:
    import duckdb

    with duckdb.connect() as connection:
        pattern = "".join(f"[{character}]" if character in "*?[" else character for character in str(path.resolve()))
        relation = connection.read_parquet(pattern, hive_partitioning=False)
        limits.check_shape(str(path), *relation.shape)
        columns = list(relation.fetchnumpy().values())
        # DuckDB renames columns that differ only in letter case; the schema has the names as saved.
        schema = connection.execute("select name, num_children from parquet_schema(?)", [pattern]).fetchall()
    saved, nested = [], 0
    for name, children in schema[1:]:
        saved += [] if nested else [name]
        nested = max(nested - 1, 0) + (children or 0)
    return sheet_of_columns(saved, columns, str(path), names, decimal)
