"""Reading a table by the suffix of its file."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from satcausal.core.errors import InputError, unknown
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.frames import sheet_of
from satcausal.tables.header import Grid, read_delimited
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import WORKBOOKS, Study
from satcausal.tables.text import Delimited, Row, read_bytes

LABELLED = {".dta": "read_dta", ".sav": "read_sav", ".zsav": "read_sav"}


def read_sheet(path: Path, study: Study) -> tuple[Sheet, str]:
    """The table, and the SHA-256 of its bytes."""
    raw, place, suffix = read_bytes(path), str(path), path.suffix.lower()
    if suffix in WORKBOOKS:
        rows, notes = _workbook_rows(raw, path, study.sheet)
        sheet = Grid(rows, place, study.names).sheet(study.decimal)
        sheet.notes += notes
    elif suffix in LABELLED or suffix in (".parquet", ".pq"):
        with _reader_errors(path):
            columns = _labelled_columns(path) if suffix in LABELLED else _parquet_columns(path)
        sheet = sheet_of(columns, place, study.names, study.decimal)
    else:
        sheet = read_delimited(raw, place, study.names, study.decimal)
    return sheet, hashlib.sha256(raw).hexdigest()


def read_rows(path: Path, study: Study, triangular: bool = False) -> tuple[list[Row], str]:
    """The cells of a small text file or workbook, and the SHA-256 of its bytes."""
    raw = read_bytes(path)
    if path.suffix.lower() in WORKBOOKS:
        rows, _ = _workbook_rows(raw, path, study.sheet)
    else:
        rows = Delimited(raw, str(path), triangular).rows()
    return list(rows), hashlib.sha256(raw).hexdigest()


@contextmanager
def _reader_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"{path}: reading this needs {error.name}. Install satcausal[formats], or save it as CSV."
        ) from error
    except Exception as error:  # each library has its own kinds
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path}: this is not a whole {path.suffix} file ({reason}). Save it again.") from error


def _workbook_rows(raw: bytes, path: Path, wanted: str | None) -> tuple[Iterator[Row], list[str]]:
    from python_calamine import CalamineWorkbook

    with _reader_errors(path):
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names, str(path))
        merges = path.suffix.lower() in (".xlsx", ".xlsm", ".xls")
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=merges)
            for name in ([wanted] if wanted else book.sheet_names)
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
    rows = ((line, [_cell_text(value) for value in row]) for line, row in enumerate(values, 1))
    notes = [f"{path}: read the sheet {tables[0].name!r}."] if len(sheets) > 1 else []
    return (row for row in rows if any(row[1])), notes


def _cell_text(value: object) -> str:
    text = label_of(value)
    # A stored 1.234 is no thousand, and a fourth decimal says so.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text


def _parquet_columns(path: Path) -> dict[str, Any]:
    import duckdb

    with duckdb.connect() as connection:
        pattern = "".join(f"[{character}]" if character in "*?[" else character for character in str(path.resolve()))
        relation = connection.read_parquet(pattern)
        limits.check_shape(str(path), *relation.shape)
        return dict(relation.fetchnumpy())


def _labelled_columns(path: Path) -> dict[str, Any]:
    """Stata and SPSS keep codes and their labels apart. A column is of labels only if each of its values has one."""
    import pyreadstat

    read = getattr(pyreadstat, LABELLED[path.suffix.lower()])
    _, about = read(str(path), metadataonly=True, output_format="dict")
    limits.check_shape(str(path), about.number_rows or 0, about.number_columns)
    columns, about = read(str(path), output_format="dict")
    for name, labels in about.variable_value_labels.items():
        if all(value in labels or value is None or value != value for value in columns[name]):
            columns[name] = [labels.get(value) for value in columns[name]]
    return dict(columns)
