"""Finding a matrix among the cells of a file, as papers, Tetrad and SPSS print it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.phrases import few_of
from satcausal.tables import limits
from satcausal.tables.cells import MISSING, clean, is_number, number
from satcausal.tables.header import trimmed
from satcausal.tables.text import Row

_COUNT = re.compile(r"[(\[]?(\d+)[.)\]]?")
_COUNTED_NAME = re.compile(r"[(\[]?(\d+)(?:[.)\]]+ ?| )(.+)")
_SIGNIFICANCE = re.compile(r"(?<=\d)[ *∗⁎†‡+ᵃᵇᶜa-c]*(n\.?s\.?)?$")
_RELIABILITY = re.compile(r"[(\[].*[)\]]")
_STATISTIC = re.compile(
    r"m|means?|mdn|median|s\.? ?d\.?|(std\.?|standard) ?dev\w*\.?|se|n|min(imum)?|max(imum)?|range|skew(ness)?|kurtosis"
    r"|(cronbach.?s )?(α|alpha)|ω|omega|reliability|ave|cr|items|m \(sd\)",
    re.IGNORECASE,
)
_SPSS_CORRELATION = re.compile(r".*[ck]orr[eé]la.*|(pearson|spearman)'s r(ho)?", re.IGNORECASE)


class UnreadLayout(InputError):
    """The cells are correlations, but in a layout that is not read."""


@dataclass
class Matrix:
    """`values` has NaN where the file has no entry. `n` is the number of rows, if the file gives it."""

    names: list[str]
    values: np.ndarray
    n: int | None = None
    covariances: bool = False
    notes: list[str] = field(default_factory=list)


def find_matrix(rows: Sequence[Row], place: str, given: Sequence[str] | None = None) -> Matrix:
    rows = [(line, cells) for line, raw in rows if (cells := trimmed([clean(cell) for cell in raw]))]
    while rows and not any(cells[0] for _, cells in rows):  # a blank margin
        rows = [(line, cells[1:]) for line, cells in rows]
    if matrix := _of_tetrad(rows, place) or _of_spss(rows, place):
        return matrix
    widest = max((sum(map(bool, cells)) for _, cells in rows if _has_entries(cells)), default=0)
    if widest < 2:
        raise InputError(f"{place}: there is no matrix. Give a row of names, then a row for each variable.")
    _refuse_stack(rows, widest, place)
    header, body = (list(given), rows) if given is not None else _header_and_body(rows, widest, place)
    firsts = [cells[0] for _, cells in body if len(cells) > 1]
    if header[0] and header[1:] != firsts and all(_entry(cell) is not None for cell in firsts):  # rows without names
        return _by_position(header, [row for row in body if _entry(row[1][0]) is not None], place)
    return _by_name(header, body, place)


def _entry(cell: str) -> float | None:
    """None for text. No correlation is a thousand, so a comma is a decimal mark."""
    return np.nan if cell.lower() in MISSING else number(_SIGNIFICANCE.sub("", cell.replace(",", "."), count=1))


def _has_entries(cells: list[str]) -> bool:
    return any(cell and _entry(cell) is not None for cell in cells[1:])


def _of_tetrad(rows: Sequence[Row], place: str) -> Matrix | None:
    """The number of rows, a line of names, and a line of covariances for each name."""
    rows = rows[1:] if rows and rows[0][1] == ["/covariance"] else rows
    if len(rows) < 4 or len(rows[0][1]) != 1 or not rows[0][1][0].isdecimal():
        return None
    (_, (n,)), (_, names), *body = rows
    if (
        len(names) != len(body)
        or any(map(is_number, names))
        or not all(_entry(cells[0]) is not None for _, cells in body)
    ):
        return None
    matrix = _by_position(names, body, place)
    matrix.n, matrix.covariances = int(n), True
    return matrix


def _of_spss(rows: Sequence[Row], place: str) -> Matrix | None:
    """Each variable has a row of correlations, one of p-values and one of counts. The least count is the safe n."""
    marked = [
        (row, column)
        for row, (_, cells) in enumerate(rows)
        for column, cell in enumerate(cells[1:3], 1)
        if _SPSS_CORRELATION.fullmatch(cell) and _has_entries(cells[column:])
    ]
    if len(marked) < 2 or not marked[0][0]:
        return None
    top, at = marked[0]
    body = [(rows[row][0], [rows[row][1][at - 1], *rows[row][1][at + 1 :]]) for row, _ in marked]
    matrix = _by_name(["", *rows[top - 1][1][at + 1 :]], body, place)
    counts = (cell for _, cells in rows if cells[at : at + 1] == ["N"] for cell in cells[at + 1 :])
    matrix.n = min((int(digits) for cell in counts if (digits := re.sub(r"\D", "", cell))), default=None)
    return matrix


def _refuse_stack(rows: Sequence[Row], size: int, place: str) -> None:
    diagonal = (cells[row % size : row % size + 1] for row, (_, cells) in enumerate(rows))
    if len(rows) >= 2 * size and all(re.fullmatch(r"1([.,]0*)?|NA", "".join(cell)) for cell in diagonal):
        raise UnreadLayout(
            f"{place}: this is a stack of {len(rows) // size} matrices, one below another. "
            "Save each in a file of its own, and give it a study with `correlations`, `n` and `names`."
        )


def _header_and_body(rows: Sequence[Row], widest: int, place: str) -> tuple[list[str], list[Row]]:
    """Without the titles above. Each row starts with its name, if it has one."""
    start = next(row for row, (_, cells) in enumerate(rows) if sum(map(bool, cells)) >= max(2, widest - 2))
    header, body = rows[start][1], list(rows[start + 1 :])
    counts = [int(count[1]) for cell in header if (count := _COUNT.fullmatch(cell))]
    counted = len(counts) > 1 or bool(counts and body and body[0][1][0].startswith("1. "))
    numbered = counted and counts == list(range(counts[0], counts[0] + len(counts)))
    if not numbered and _has_entries(header) and not set(header[1:]) <= {cells[0] for _, cells in body}:
        body = [row for row in rows if _has_entries(row[1])]
        if any(is_number(cells[0]) for _, cells in body):
            raise InputError(f"{place}: the matrix has no names. Add a row of names above it, or give `names`.")
        return ["", *(cells[0] for _, cells in body)], body
    filled = [cells for _, cells in body if len(cells) > 1]
    if filled and all(_COUNT.fullmatch(cells[0]) and _entry(cells[1]) is None for cells in filled):
        return header[1:], [(line, [". ".join(cells[:2]), *cells[2:]]) for line, cells in body]  # numbers, then names
    if filled and all(_entry(cells[0]) is not None and _entry(cells[-1]) is None for cells in filled):
        return ["", *header[: len(filled[-1]) - 1]], [(line, [cells[-1], *cells[:-1]]) for line, cells in body]
    return header, body


def _by_position(names: list[str], body: Sequence[Row], place: str) -> Matrix:
    if len(names) != len(body):
        raise _mismatch(place, [])
    labelled = [(line, [name, *cells]) for name, (line, cells) in zip(names, body, strict=True)]
    return Matrix(names, _values(names, list(names), labelled, place))


def _by_name(header: list[str], body: list[Row], place: str) -> Matrix:
    """Rows and columns are matched by name or by number. Those of means and the like are left out."""
    labels = {cells[0].casefold() for _, cells in body}
    has_corner = header[0].casefold() not in labels and all(
        len(cells) <= len(header) for _, cells in body if _has_entries(cells)
    )
    columns, body = _resolved(header[has_corner:], body)
    body = [row for row in body if _has_entries(row[1]) or row[1][0] in columns]  # not headings and remarks
    for line, cells in body:
        if not cells[0]:
            raise InputError(f"{place}, line {line}: this row has no name. If it holds p-values, delete such rows.")
    rows = [cells[0] for _, cells in body]
    beside = [name for name in columns if name not in rows and (name is None or _STATISTIC.fullmatch(name))]
    below = [name for name in rows if name not in columns and _STATISTIC.fullmatch(name)]
    columns = [None if name in beside else name for name in columns]
    across, down = [name for name in columns if name is not None], [name for name in rows if name not in below]
    # A triangle without its diagonal may lack its empty row and column.
    only_across, only_down = (
        [name for name in across if name not in down],
        [name for name in down if name not in across],
    )
    lower = only_across in ([], across[:1]) and only_down in ([], down[-1:])
    upper = only_across in ([], across[-1:]) and only_down in ([], down[:1])
    if not (lower or upper) or not all(across) or not across:
        raise _mismatch(place, only_across + only_down)
    names = across + only_down if lower else only_down + across
    values = _values(names, columns, [row for row in body if row[1][0] not in below], place)
    if only_across or only_down:
        inner = values if lower else values.T
        if not np.isnan(inner[np.triu_indices(len(names), 1)]).all() or not (np.abs(inner.diagonal(-1)) < 1).any():
            raise _mismatch(place, only_across + only_down)
    skipped = [f"{len(beside)} of the columns"] * bool(beside) + [f"the rows {few_of(below)}"] * bool(below)
    notes = [f"{place}: skipped {' and '.join(skipped)}, which hold no correlations."] if skipped else []
    return Matrix(names, values, notes=notes)


def _resolved(header: list[str], body: list[Row]) -> tuple[list[str | None], list[Row]]:
    """The name that each column stands for, and the rows without the numbers before their names."""
    counted = [None if cells[0] in header else _COUNTED_NAME.fullmatch(cells[0]) for _, cells in body]
    body = [
        (line, [found[2] if found else cells[0], *cells[1:]])
        for found, (line, cells) in zip(counted, body, strict=True)
    ]
    labels = [cells[0] for _, cells in body]
    counts = [_COUNT.fullmatch(cell) for cell in header]
    if not any(counts) or all(count[0] in labels for count in counts if count):
        spelling = {label.casefold(): label for label in labels}
        return [cell if cell in labels else spelling.get(cell.casefold(), cell) for cell in header], body
    name = {found[1]: found[2] for found in counted if found} or {
        str(row): label for row, label in enumerate(labels, 1)
    }
    return [name.get(count[1], "") if count else None for count in counts], body


def _values(names: list[str], columns: Sequence[str | None], body: Sequence[Row], place: str) -> np.ndarray:
    limits.check_shape(place, len(names), len(names))
    for group in (names, [cells[0] for _, cells in body]):
        if twice := [name for name, count in Counter(group).items() if count > 1]:
            raise InputError(
                f"{place}: {twice[0]!r} is named twice. Name each variable once, and save each matrix in its own file."
            )
    position = {name: column for column, name in enumerate(names)}
    values = np.full((len(names), len(names)), np.nan)
    for line, (label, *cells) in body:
        if len(cells) > len(columns):
            raise InputError(f"{place}, line {line}: {len(cells)} entries for {len(columns)} names. Give one for each.")
        for name, cell in zip(columns, cells, strict=False):
            if name is None or (name == label and _RELIABILITY.fullmatch(cell)):
                continue
            if (value := _entry(cell)) is None:
                raise InputError(f"{place}, line {line}, column {name!r}: {cell!r} is not a number. Correct it.")
            values[position[label], position[name]] = value
    return values


def _mismatch(place: str, odd: Sequence[str]) -> InputError:
    return InputError(
        f"{place}: the rows and columns do not name the same variables{f' (see {odd[0]!r})' if odd else ''}. "
        "A correlation matrix has a row of names, then one row for each of them."
    )
