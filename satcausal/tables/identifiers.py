"""Columns that name or date the cases, and are no measurements."""

import re
from collections.abc import Sequence

import numpy as np

from satcausal.tables.limits import MAX_LEVELS

IDENTIFIER, DATE, FREE_TEXT = "an identifier", "a date or time", "text with too many different values"
FEW = 12

_INDEX = re.compile(r"|unnamed: ?\d+|__index_level_\d+__|\.\.\.1", re.IGNORECASE)
_ID = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|seqn|mrn)|id[\W_].*|(patient|subject|participant|respondent|record|case|sample|row)"
    r"[\W_]?(id|no|nr|num|number|names?)?\.?|index|no\.?|nr\.?|#)|.*[a-z](ID|Id)"
)
_DATE_NAME = re.compile(r"(?i:(.*[\W_])?(date|datum|datetime|timestamp|dob)([\W_].*)?)|.*[a-z]Date")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"((\w+day,? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d\d){{1,2}}|(19|20)\d\d[-/](0\d|1[0-2])"
    rf"|(\d\d?(st|nd|rd|th|\.)?[- ]?)?{_MONTH}[- ]?(\d\d?(st|nd|rd|th)?,? )?(\d\d){{1,2}})([T ]{_CLOCK})?|{_CLOCK})",
    re.IGNORECASE,
)


def is_index(name: str) -> bool:
    """A heading that programs write over row numbers."""
    return bool(_INDEX.fullmatch(name))


def is_identifier(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def may_identify(name: str) -> bool:
    return bool(is_identifier(name) or _DATE_NAME.fullmatch(name))


def may_count_rows(numbers: np.ndarray) -> np.ndarray:
    """For each column, whether it starts 0, 1, 2 or 1, 2, 3."""
    head, steps = numbers[:3], np.arange(len(numbers[:3]))[:, None]
    return np.asarray((head == steps).all(axis=0) | (head == steps + 1).all(axis=0))


def reason_for_numbers(name: str, values: np.ndarray) -> str | None:
    """Numbers are set aside by their name, or if they count the rows."""
    values = values[~np.isnan(values)]
    if len(values) and _DATE_NAME.fullmatch(name):  # a spreadsheet's count of days, perhaps with the time of day
        return DATE if values.min() > 10_000 else None
    if not len(values) or (values != values.round()).any():
        return None
    if _ID.fullmatch(name):
        distinct = len(np.unique(values))
        repeats = distinct > FEW and name.lower() != "index"  # as with several visits for each patient
        return IDENTIFIER if repeats or distinct > 0.9 * len(values) else None
    return IDENTIFIER if len(values) > 2 * FEW and values[0] in (0, 1) and (np.diff(values) == 1).all() else None


def reason_for_labels(name: str, labels: Sequence[str], cells: int, numeric: bool) -> str | None:
    """`cells` are filled; `numeric` says that most of them are numbers, among which text is a slip."""
    sample = labels[:200]
    if not numeric and (2 * sum(bool(_DATE.fullmatch(label)) for label in sample) > len(sample)):
        return DATE
    if _DATE_NAME.fullmatch(name) and len(labels) > FEW:
        return DATE
    if _ID.fullmatch(name) and (len(labels) > FEW or len(labels) == cells > 2):
        return IDENTIFIER
    if not numeric and (len(labels) > MAX_LEVELS or len(labels) > max(FEW, cells / 2)):
        return IDENTIFIER if len(labels) == cells else FREE_TEXT
    return None
