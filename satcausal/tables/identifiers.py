"""Columns that name or date the cases, and are no measurements."""

import re
from collections.abc import Sequence

import numpy as np

from satcausal.tables.limits import MAX_LEVELS
from satcausal.tables.table import FEW, without_gaps

IDENTIFIER, DATE, FREE_TEXT = "an identifier", "a date or time", "text with too many different values"
SPREADSHEET_DAYS = 34_700, 51_000
"""1995 to 2039."""

_INDEX = re.compile(r"|unnamed: ?\d+|__index_level_\d+__|\.\.\.1", re.IGNORECASE)
_ID = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|seqn|mrn)|id[\W_].*|(patient|subject|participant|respondent|record|case|sample|row)"
    r"[\W_]?(id|no|nr|num|number|names?)?\.?|index|no\.?|nr\.?|#)|.*[a-z](ID|Id)"
)
_PERSON = re.compile(
    r"(?i:(patient|subject|subj|participant|respondent|person|individual|pat|pt|p|animal|mouse|rat|student|pupil|child"
    r"|family|household|hh|user|customer|client|employee|worker|firm)[\W_]?(?P<number>id|no|nr|code)?)"
)
_EITHER = re.compile(r"(?i:no|nr|index|case|sample|record|row)")
"""These head measurements too, such as nitric oxide or prices."""
_GROUP = re.compile(
    r"(?i:(study|trial)?[\W_]?(school|site|cent(er|re)|clinic|hospital|ward|practice|class(room)?|teacher|village|county"
    r"|district|region|state|province|country|city|batch|plate|lab|farm|store|cluster)"
    r"[\W_]?(?P<code>code|cd|no|nr|num|number)?|(?P<postal>zip|post(al)?|fips)[\W_]?(code|(?<=zip)|(?<=fips)))"
)
_WHEN = re.compile(
    r"(?i:(.*[\W_])?(day|dt|time|when|born|birth|visit|start|end|admi\w+|discharge\w*|enrol\w+|created|updated|at|on"
    r"|ts|epoch|unix\w*|utc))"
)
_AMOUNT = re.compile(
    r"(?i:(?<![a-z])(per|to|revenue|sales|income|salary|price|cost|assets|balance|total|count)(?![a-z]))"
)
"""As in revenue_to_date or sales_per_day."""
_WEIGHT = re.compile(r"(?i:(sampl\w*|survey|design|person|final)[\W_]?(weight|wgt|wt)s?|[pd]weight|wt(int|mec)\w+)")
_DATE_NAME = re.compile(r"(?i:(.*[\W_])?(date|datum|datetime|timestamp|dob)([\W_].*)?)|.*[a-z]Date")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"((\w+day,? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d\d){{1,2}}|(19|20)\d\d[-/](0\d|1[0-2])"
    rf"|(\d\d?(st|nd|rd|th|\.)?[- ]?)?{_MONTH}[- ]?(\d\d?(st|nd|rd|th)?,? )?(\d\d){{1,2}})([T ]{_CLOCK})?|{_CLOCK})",
    re.IGNORECASE,
)
EPOCH_SECONDS, DAYS_A_YEAR, SECONDS_A_DAY = (9e8, 2.2e9), 365, 86_400
"""The first is 1998 to 2039."""
LEAST_DAYS = 10_000
"""Smaller numbers under the heading of a date are years, or days since some start."""
CROWDED = 10
"""Where the square of the count is this many times the range, five numbers or so would be equal by chance."""
NEARLY_ALL = 0.9


def is_index(name: str) -> bool:
    """A heading that programs write over row numbers."""
    return bool(_INDEX.fullmatch(name))


def is_identifier(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def is_person(name: str) -> bool:
    return bool(_PERSON.fullmatch(name))


def may_name_groups(name: str) -> bool:
    return bool(_GROUP.fullmatch(name))


def is_group_code(name: str) -> bool:
    """Such as "site_code" or "zip", which can be nothing else."""
    return bool((found := _GROUP.fullmatch(name)) and (found["code"] or found["postal"]))


def may_identify(name: str) -> bool:
    return bool(is_identifier(name) or _DATE_NAME.fullmatch(name) or _PERSON.fullmatch(name))


def is_sampling_weight(name: str) -> bool:
    return bool(_WEIGHT.fullmatch(name))


def may_be_dates(numbers: np.ndarray) -> np.ndarray:
    """For each column, whether it starts with a large number, or with none."""
    return ~(numbers[0] < SPREADSHEET_DAYS[0])


def counts_rows(values: np.ndarray) -> bool:
    values = without_gaps(values)
    return bool(len(values) > 2 * FEW and values[0] in (0, 1) and (np.diff(values) == 1).all())


def is_clock(values: np.ndarray) -> bool:
    """Whether it moves on by the same step from each row to the next."""
    steps = np.diff(values)
    return bool(steps[0] and np.allclose(steps, steps[0]))


def could_count_days(values: np.ndarray) -> bool:
    """As a spreadsheet does, within twenty years since 1995. Amounts in that range are seldom so close together."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    close = SPREADSHEET_DAYS[0] <= low < high <= min(SPREADSHEET_DAYS[1], low + 20 * DAYS_A_YEAR)
    return bool(close and not (values % 1 > 0).any() and len(np.unique(values)) > FEW)


def could_count_seconds(values: np.ndarray, years: int = 10) -> bool:
    """Or milliseconds, since 1970: within so many years between 1998 and 2039."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    unit = 1000 if low > EPOCH_SECONDS[1] else 1
    close = (
        EPOCH_SECONDS[0] * unit
        < low
        < high
        < unit * min(EPOCH_SECONDS[1], low / unit + years * DAYS_A_YEAR * SECONDS_A_DAY)
    )
    return bool(close and not (values % 1 > 0).any() and len(values) > FEW)


def _is_date(name: str, values: np.ndarray) -> bool:
    """Whole numbers such as 20210315. Amounts can lie where counts of days or seconds do, so those need a fit name,
    or to fall on whole minutes."""
    low, high = values.min(), values.max()
    if 1900_01_01 <= low < high <= 2100_12_31:
        month, day = values // 100 % 100, values % 100
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    if _WHEN.fullmatch(name) and not _AMOUNT.search(name):
        return could_count_days(values) or could_count_seconds(values, years=60)
    return could_count_seconds(values) and len(np.unique(values)) > FEW and not (values % 60).any()


def _numbers_cases(values: np.ndarray) -> bool:
    """Unlike a measurement, each number has one run of rows, or all come equally often where chance would not do it."""
    counts = np.unique(values, return_counts=True)[1]
    changes = np.diff(values)
    if np.count_nonzero(changes) == len(counts) - 1 and (counts.max() > 1 or (changes > 0).all()):
        return True
    return bool(counts.min() == counts.max() and len(values) ** 2 > CROWDED * np.ptp(values))


def _names_people(name: str, distinct: int) -> bool:
    """By itself, "household" may be a size and "patient" a yes or no."""
    found = _PERSON.fullmatch(name)
    if name.lower() == "id" or (found and found["number"]):
        return distinct > 3
    return found is not None and len(name) > 3 and distinct > (4 if _ID.fullmatch(name) else 2 * FEW)


def may_count_rows(numbers: np.ndarray) -> np.ndarray:
    """For each column, whether it starts 0, 1, 2 or 1, 2, 3."""
    head, steps = numbers[:3], np.arange(len(numbers[:3]))[:, None]
    return np.asarray((head == steps).all(axis=0) | (head == steps + 1).all(axis=0))


def reason_for_numbers(name: str, values: np.ndarray) -> str | None:
    """Numbers are set aside by their name, or if they are dates or count the rows."""
    values = without_gaps(values)
    if len(values) and _DATE_NAME.fullmatch(name) and not _AMOUNT.search(name):
        return DATE if values.min() > LEAST_DAYS else None  # perhaps with the time of day
    if not len(values) or (values != values.round()).any():
        return None
    if _is_date(name, values):
        return DATE
    if _names_people(name, distinct := len(np.unique(values))):
        return IDENTIFIER
    if _EITHER.fullmatch(name) and not _numbers_cases(values):
        return None
    if _ID.fullmatch(name):
        return IDENTIFIER if distinct > min(FEW, NEARLY_ALL * len(values)) else None  # visits repeat it
    return IDENTIFIER if counts_rows(values) else None


def reason_for_labels(name: str, labels: Sequence[str], cells: int, numeric: bool) -> str | None:
    """`cells` are filled; `numeric` says that most of them are numbers, among which text is a slip."""
    sample = labels[:200]
    if not numeric and (2 * sum(bool(_DATE.fullmatch(label)) for label in sample) > len(sample)):
        return DATE
    if _DATE_NAME.fullmatch(name) and len(labels) > FEW:
        return DATE
    if numeric and _EITHER.fullmatch(name):
        return None
    if _ID.fullmatch(name) and (len(labels) > FEW or len(labels) == cells > 2):
        return IDENTIFIER
    if _names_people(name, len(labels)) and all(any(map(str.isdigit, label)) for label in sample):
        return IDENTIFIER
    if not numeric and (len(labels) > MAX_LEVELS or len(labels) > max(FEW, cells / 2)):
        return IDENTIFIER if len(labels) == cells else FREE_TEXT
    return None
