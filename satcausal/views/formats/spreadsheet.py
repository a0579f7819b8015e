"""CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from satcausal.core.escaping import plain_text

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guarded(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" * bool(_FORMULA.match(text)) + plain_text(text)


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def to_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """The caller guards the cells that hold users' text."""
    csv.writer(buffer := io.StringIO(), lineterminator="\n").writerows(rows)
    text = buffer.getvalue()
    # Excel needs the byte-order mark to see UTF-8; plain ASCII is spared it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
