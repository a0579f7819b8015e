"""What one cell says: a number, a label, or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "<na>", "\\n", "missing", "(blank)", ".", "..", "?"}
    | {"-", "--", "---", "–", "—", "#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!"}
    | {"*", "._", *(f".{letter}" for letter in ascii_lowercase)}  # Tetrad; SAS and Stata
)
"""In lower case. "None" is not here, because it is an answer."""
SIGNS = {"-": "+", "*": "**"}
"""These are answers too, in a column with a label that starts as given: a test's result, or a rating in stars."""

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_DECORATED = re.compile(r"""(?:'|=")?([-+(]?) ?[$€£¥]? ?(-?[\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?) ?([%$€£¥]?)([-)]?)"?""")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_WITH_MARK = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?([eE][-+]?\d+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
CLEAR_LEAD = 200
"""Once one decimal mark is ahead by so many cells, the rest are not read."""


class AmbiguousNumber(Exception):
    """A cell such as 1,234 where nothing says which decimal mark is in use."""


def clean(text: object) -> str:
    """A name or a label without stray spaces, and with one spelling of each accent."""
    text = str(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.translate(_INVISIBLE).split())


def label_of(value: object) -> str:
    """The same label for 1, 1.0 and "1"."""
    if isinstance(value, bool):
        return str(int(value))
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else clean(value)


def number(cell: str, decimal: str | None = ".") -> float | None:
    """None for text. `decimal` settles only the cells that could be read both ways."""
    if "_" in cell:  # Python would read the age band 18_24 as 1824
        return None
    if decimal == "." or "." not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    parts = _DECORATED.fullmatch(
        unicodedata.normalize("NFKC", clean(cell)).translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    )
    if not parts or (parts[1] == "(") != (parts[4] == ")"):
        return None
    digits = ("-" if parts[4] == "-" else "") + parts[1].replace("(", "-") + parts[2]
    if decimal is None and _EITHER.fullmatch(digits):
        raise AmbiguousNumber(cell)
    for mark in ",." if decimal == "," else ".,":
        if _WITH_MARK[mark].fullmatch(digits) and any(map(str.isdigit, digits)):
            try:
                return float(digits.translate(_TO_PLAIN[mark])) / (100 if parts[3] == "%" else 1)
            except ValueError:
                return None
    return None


def is_number(cell: str) -> bool:
    value = number(cell)
    return value is not None and math.isfinite(value)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells which can be read in only one way use."""
    lead = 0
    for cell in cells:
        digits = cell.strip(" %$€£¥()-−")
        if ("," in digits or "." in digits) and any(map(str.isdigit, digits)):
            lead += bool(_WITH_MARK["."].fullmatch(digits)) - bool(_WITH_MARK[","].fullmatch(digits))
            if abs(lead) > CLEAR_LEAD:
                break
    return None if not lead else "." if lead > 0 else ","


def mark_of_column(cells: Sequence[str]) -> str | None:
    """The decimal mark of a column that came without a separator to hint at it."""
    return decimal_mark(cells[:1000]) or likely_mark(cells, ".")


def likely_mark(cells: Sequence[str], usual: str) -> str | None:
    """Where no cell settles it: the usual mark, unless the cells have the other."""
    return None if ("," if usual == "." else ".") in "".join(cells) else usual


def usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def filled_cells(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(clean, cells) if cell.lower() not in MISSING]
