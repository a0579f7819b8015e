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
    """The first column names the variables. A few columns of text, such as descriptions, are no cases."""
    place, rows = sheet.place, len(sheet.numbers)
    names = [label_of(value) for value in sheet.numbers[:, 0].tolist()]
    codes, labels = sheet.texts.get(0) or Texts(np.full(rows, NO_TEXT), [])
    for row, code in enumerate(codes.tolist()):
        if code != NO_TEXT:
            names[row] = labels[code]
        elif not sheet.numbers[row, 0].is_integer():
            raise InputError(f"{sheet.cell(row, 0)}: with `transpose`, the first column names each row. Name this one.")
    cases = list(range(1, len(sheet.names)))
    if 0 < 2 * len(worded := [column for column in cases if _is_text(sheet, column)]) < len(cases):
        cases = sorted(set(cases) - set(worded))
        sheet.notes.append(
            f"{place}: the column {sheet.names[worded[0]]!r} describes the variables, and was set aside."
        )
    limits.check_shape(place, len(cases), rows)
    turned = Sheet(
        place, names, sheet.numbers[:, cases].T, cases=[sheet.names[case] for case in cases], notes=sheet.notes
    )
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    for case, column in enumerate(cases):
        codes, labels = sheet.texts.get(column) or Texts(np.empty(0), [])
        for row in np.flatnonzero(codes != NO_TEXT).tolist():
            cells[row][case] = labels[codes[row]]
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
