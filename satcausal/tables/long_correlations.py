"""Many papers' correlations in one long table: study, n, x, y, r."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from satcausal.core.errors import InputError
from satcausal.graphs.mixed_graph import ordered
from satcausal.tables import limits
from satcausal.tables.cells import AmbiguousNumber, label_of, likely_mark, number
from satcausal.tables.header import columns_headed
from satcausal.tables.sheet import NO_TEXT, Sheet

HEADER = ("study", "n", "x", "y", "r")
MOST_VARIABLES = 100


class Reported(NamedTuple):
    """By paper, variable and variable: each correlation and its n, or NaN."""

    papers: list[str]
    names: list[str]
    correlations: np.ndarray
    rows: np.ndarray


def is_long_table(sheet: Sheet) -> bool:
    """Rows of cases might have these headings too, but then x and y would be numbers."""
    names = [name.lower() for name in sheet.names]
    return {*HEADER} <= {*names} and names.index("x") in sheet.texts and names.index("y") in sheet.texts


def read_long_table(sheet: Sheet) -> Reported:
    """A blank r is one that the paper did not report. A study, label or n left blank is that of the row above."""
    remedy = f"A table of correlations has the columns {', '.join(HEADER)}, and a row for each correlation."
    column = dict(zip(HEADER, columns_headed(HEADER, sheet.names, sheet.place, remedy), strict=True))
    column |= {name.lower(): at for at, name in enumerate(sheet.names) if name.lower() == "label"}
    entries: dict[tuple[str, str, str], tuple[float, float]] = {}
    labels: dict[str, str] = {}
    study, size = "", math.nan
    for row in range(len(sheet.numbers)):
        own, x, y = (_text(sheet, row, column[name]) for name in ("study", "x", "y"))
        n, r = (_number(sheet, row, column[name]) for name in ("n", "r"))
        study, size = own or study, size if math.isnan(n) and own in ("", study) else n
        if "label" in column and (label := _text(sheet, row, column["label"])):
            labels.setdefault(study, label)
        if math.isnan(r) or (x == y != "" and r == 1):
            continue
        for name, is_wrong, remedy in (
            ("study", not study, "Name the paper."),
            ("x", not x, "Name a variable."),
            ("y", not y or x == y, "Name a second variable."),
            ("n", not 4 <= size < 2**63 or size % 1, "Give the number of cases: a whole number, 4 or more."),
            ("r", not abs(r) < 1, "Give a correlation, between -1 and 1."),
            (
                "r",
                entries.setdefault((study, *ordered(x, y)), (r, size))[0] != r,
                f"Study {study} has another value for {x!r} with {y!r} above. Give each sample its own `study`.",
            ),
        ):
            if is_wrong:
                said = _text(sheet, row, column[name]) or "empty"
                raise InputError(f"{sheet.cell(row, column[name])}: this is {said}. {remedy}")
    return _as_matrices(entries, labels, sheet.place)


def _as_matrices(
    entries: dict[tuple[str, str, str], tuple[float, float]], labels: dict[str, str], place: str
) -> Reported:
    studies, names = sorted({key[0] for key in entries}), sorted({name for key in entries for name in key[1:]})
    if not entries:
        raise InputError(f"{place}: there are no correlations. Give a row for each.")
    limits.check_studies(place, len(studies))
    if len(names) > MOST_VARIABLES:
        raise InputError(f"{place}: {len(names):,} variables is past the limit of {MOST_VARIABLES}. Give fewer.")
    paper, node = ({name: position for position, name in enumerate(part)} for part in (studies, names))
    both = np.full((2, len(studies), len(names), len(names)), np.nan)
    for (study, x, y), values in entries.items():
        both[:, paper[study], node[x], node[y]] = both[:, paper[study], node[y], node[x]] = values
    titles = [labels.get(study) or (f"paper {study}" if study.isdecimal() else study) for study in studies]
    uses = Counter(titles)
    titles = [title if uses[title] == 1 else f"{title} [{study}]" for title, study in zip(titles, studies, strict=True)]
    return Reported(titles, names, *both)


def _text(sheet: Sheet, row: int, column: int) -> str:
    if column in sheet.texts and (code := sheet.texts[column].codes[row]) != NO_TEXT:
        return sheet.texts[column].labels[code]
    return "" if math.isnan(value := float(sheet.numbers[row, column])) else label_of(value)


def _number(sheet: Sheet, row: int, column: int) -> float:
    """Papers print stars after a correlation."""
    text = _text(sheet, row, column)
    try:
        value = number(text.rstrip("*†‡ "), likely_mark([text], ".")) if text.strip("-–") else math.nan
    except AmbiguousNumber:
        value = None
    if value is None:
        raise InputError(f"{sheet.cell(row, column)}: this is {text!r}. Give a number, or leave it blank.")
    return value
