"""REDCap's exports, which have a row for each visit or repeated form of a record."""

import re
from dataclasses import replace

import numpy as np

from satcausal.tables.identifiers import is_identifier
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts

_VISIT = re.compile(r"(redcap[ _])?(event[ _]name|repeat[ _]instrument|repeat[ _]instance)", re.IGNORECASE)
_ARM = re.compile(r"_arm_\d+$| \(Arm \d+.*\)$", re.IGNORECASE)


def row_for_each_record(sheet: Sheet, split_by: str | None) -> Sheet:
    """Each variable is taken from the visit at which most records have it, since one person's rows are not independent.

    With `split_by` on a column that names the visit, the visits stay apart.
    """
    visit = [column for column, name in enumerate(sheet.names) if _VISIT.fullmatch(name)]
    if not visit or (record := _record_column(sheet, visit)) is None:
        return sheet
    split = [column for column in visit if sheet.names[column] == split_by]
    records, first_rows = _groups(sheet, [record, *split])
    if len(first_rows) == len(records):
        return sheet
    visits, _ = _groups(sheet, [column for column in visit if column not in split])
    numbers = np.full((len(first_rows), len(sheet.names)), np.nan)
    texts = {}
    for column in range(len(sheet.names)):
        text = sheet.texts.get(column)
        filled = ~np.isnan(sheet.numbers[:, column]) | (text is not None and text.codes != NO_TEXT)
        if column in visit and column not in split:
            continue
        if column != record and column not in split:
            filled &= visits == np.bincount(visits[filled], minlength=1).argmax()
        numbers[records[filled], column] = sheet.numbers[filled, column]
        if text is not None:
            codes = np.full(len(numbers), NO_TEXT, np.int32)
            codes[records[filled]] = text.codes[filled]
            texts[column] = Texts(codes, text.labels).in_use()
    note = (
        f"{sheet.place}: its {len(records):,} rows are visits or repeated forms, and were made into {len(numbers):,}, "
        "one for each record. Each variable is from the first visit at which most records have it."
    )
    names = ["" if column in visit and column not in split else name for column, name in enumerate(sheet.names)]
    return replace(sheet, names=names, numbers=numbers, texts=texts, lines=None, notes=[*sheet.notes, note])


def _record_column(sheet: Sheet, visit: list[int]) -> int | None:
    """It stands before the visit, unless the columns were moved, and has each visit at most once."""
    named = [column for column, name in enumerate(sheet.names) if is_identifier(name)]
    for column in [*named, *range(visit[0])[-1:]]:
        rows, records = len(sheet.numbers), len(_groups(sheet, [column])[1])
        if records < rows == len(_groups(sheet, [column, *visit])[1]):
            return column
    return None


def _groups(sheet: Sheet, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """For each row the number of its group, counted as they first appear; and each group's first row."""
    keys = [np.zeros(len(sheet.numbers))]
    for column in columns:
        keys.append(np.nan_to_num(sheet.numbers[:, column], nan=-1))
        if column in sheet.texts:  # the same visit of two arms is one visit
            codes, labels = sheet.texts[column]
            keys.append(np.unique([*(_ARM.sub("", label) for label in labels), ""], return_inverse=True)[1][codes])
    _, first_rows, groups = np.unique(np.column_stack(keys), axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[groups.ravel()], np.sort(first_rows)
