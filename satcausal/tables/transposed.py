"""Tables with a row for each variable, as expression data usually come."""

import re
from collections import defaultdict

import numpy as np

from satcausal.core.errors import InputError
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts

_CASE = re.compile(
    r"(cell|sample|patient|subject|participant|donor|case|mouse|gsm|[sed]rr)[\W_]?\d+|tcga[-.].+|gtex[-.].+"
    r"|.*[acgt]{12,}([-._]\d+)?",
    re.IGNORECASE,
)
_VARIABLES = re.compile(
    r"(gene|probe|probeset|transcript|protein|metabolite|feature|variable|otu|taxon)s?[\W_]?(id|name|symbol)?"
    r"|id_ref|symbol",
    re.IGNORECASE,
)
_REMEDY = "If each row is a variable, give transpose = true in a study file or a Study; if not, transpose = false."


def transposed(sheet: Sheet) -> Sheet:
    """The first column names the variables. Columns of text beside it, such as descriptions, are no cases."""
    place, rows = sheet.place, len(sheet.numbers)
    names = [label_of(value) for value in sheet.numbers[:, 0].tolist()]
    codes, labels = sheet.texts.get(0) or Texts(np.full(rows, NO_TEXT), [])
    for row, code in enumerate(codes.tolist()):
        if code != NO_TEXT:
            names[row] = labels[code]
        elif not sheet.numbers[row, 0].is_integer():
            raise InputError(f"{sheet.cell(row, 0)}: with `transpose`, the first column names each row. Name this one.")
    first = next((column for column in range(1, len(sheet.names)) if not _is_text(sheet, column)), 1)
    limits.check_shape(place, len(sheet.names) - first, rows)
    turned = Sheet(place, names, sheet.numbers[:, first:].T, notes=sheet.notes)
    if first > 1:
        turned.notes.append(f"{place}: the column {sheet.names[1]!r} describes the variables, and was set aside.")
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    for column, (codes, labels) in sheet.texts.items():
        for row in np.flatnonzero(codes != NO_TEXT).tolist() if column >= first else ():
            cells[row][column - first] = labels[codes[row]]
    for variable, by_case in cells.items():
        distinct, inverse = np.unique(list(by_case.values()), return_inverse=True)
        turned.texts[variable] = Texts(np.full(len(turned.numbers), NO_TEXT, np.int32), distinct.tolist())
        turned.texts[variable].codes[list(by_case)] = inverse
    return turned


def check_orientation(sheet: Sheet) -> None:
    """For a table with named rows: refuse it if its headings name cases, and note it if they only might."""
    rows, width = sheet.numbers.shape
    if width < 5 or rows < 2 or not _is_text(sheet, 0) or 2 * len(sheet.texts[0].labels) <= max(rows, 3):
        return
    headings, of_variables = sheet.names[1:], bool(_VARIABLES.fullmatch(sheet.names[0]))
    like_cases = sum(bool(_CASE.fullmatch(name)) or (of_variables and name[-1:].isdigit()) for name in headings)
    sample = f"rows such as {sheet.texts[0].labels[0]!r} and columns such as {headings[-1]!r}"
    if 2 * like_cases > len(headings):
        raise InputError(f"{sheet.place}: with {sample}, this looks like a row for each variable. {_REMEDY}")
    if of_variables or (width > rows and len(sheet.texts) == 1) or sheet.texts[0].labels[0].startswith("ENS"):
        sheet.notes.append(f"{sheet.place}: with {sample}, each row was read as a case. {_REMEDY}")


def _is_text(sheet: Sheet, column: int) -> bool:
    return column in sheet.texts and bool(np.mean(sheet.texts[column].codes != NO_TEXT) > 0.5)
