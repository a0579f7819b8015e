"""Correlation matrices, square or triangular, from files and from memory."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.tables import limits
from satcausal.tables.cells import MISSING, clean, is_number, number
from satcausal.tables.files import read_rows
from satcausal.tables.frames import sheet_of
from satcausal.tables.header import trimmed
from satcausal.tables.study import Study
from satcausal.tables.text import Row

ROUNDING = 1e-6


def read_matrix(source: Any, study: Study, place: str) -> tuple[list[str], np.ndarray, str]:
    """The names, the checked matrix, and the hash of its file. A variable without correlations has a row of NaN."""
    if isinstance(source, Path):
        rows, sha256 = read_rows(source, study, triangular=True)
        place = str(source)
        names, values = _from_rows(rows, place, study.names)
    else:
        names, values, sha256 = *_from_memory(source, place, study.names), ""
    return names, checked_matrix(names, values, place), sha256


def _from_memory(source: Any, place: str, given: Sequence[str] | None) -> tuple[list[str], np.ndarray]:
    sheet = sheet_of(np.array(source, object) if isinstance(source, list) else source, place, given)
    names, values = sheet.names, sheet.numbers
    labels = [clean(label) for label in source.index] if hasattr(source, "iloc") else []
    if 0 in sheet.texts and len(names) == len(values) + 1:
        codes, texts = sheet.texts.pop(0)
        names, values, labels = names[1:], values[:, 1:], [texts[code] for code in codes]
    if sheet.texts or len(names) != len(values):
        raise InputError(
            f"{place}: the correlations are not a square of numbers. Give a row and a column for each variable."
        )
    return names, values[[labels.index(name) for name in names]] if sorted(labels) == sorted(set(names)) and len(
        labels
    ) == len(names) else values


def _entry(cell: str) -> float | None:
    """Papers mark significance with stars. No correlation is a thousand, so a comma is a decimal mark."""
    return np.nan if clean(cell).lower() in MISSING else number(cell.replace(",", ".").rstrip("*† "))


def _header_and_body(rows: list[Row], place: str, given: Sequence[str] | None) -> tuple[list[str], list[Row]]:
    """Without titles above and remarks below. A matrix that names only its rows gets those names as its header."""
    rows = [(line, trimmed(cells)) for line, cells in rows]
    while rows and all(not cells[0] for _, cells in rows):  # a blank margin
        rows = [(line, cells[1:]) for line, cells in rows]
    widest = max((len(cells) for _, cells in rows), default=0)
    if widest < 2:
        raise InputError(f"{place}: there is no matrix. Give a row of names, then a row for each variable.")
    while len(rows[-1][1]) == 1:
        rows.pop()
    if given is not None:
        return list(given), rows
    start = next(row for row, (_, cells) in enumerate(rows) if len(cells) >= max(2, widest - 1))
    header, body = [clean(cell) for cell in rows[start][1]], rows[start + 1 :]
    numbered = len(header) <= len(body) + 1 and header[-len(body) :] == [str(count + 1) for count in range(len(body))]
    if numbered and _entry(body[0][1][0]) is None:
        body = [(line, [re.sub(r"^\(?\d+[.)] *", "", cells[0]), *cells[1:]]) for line, cells in body]  # "1. Age"
    elif any(map(is_number, header)) and not set(header[1:]) <= {clean(cells[0]) for _, cells in body}:
        body = rows[-(widest - 1) :]
        if any(is_number(cells[0]) for _, cells in body):
            raise InputError(f"{place}: the matrix has no names. Add a row of names above it, or give `names`.")
    else:
        return header, body
    return [clean(cells[0]) for _, cells in body], body


def _from_rows(rows: list[Row], place: str, given: Sequence[str] | None) -> tuple[list[str], np.ndarray]:
    header, rows = _header_and_body(rows, place, given)
    labelled = len(header) == len(rows) + 1 or any(_entry(cells[0]) is None for _, cells in rows)
    names = header[1:] if labelled and len(header) > len(rows) else header
    labels = [clean(cells[0]) for _, cells in rows] if labelled else names
    if len(names) != len(rows) or sorted(labels) != sorted(names) or not all(names):
        odd = sorted(set(labels) ^ set(names))
        raise InputError(
            f"{place}: the rows and columns do not name the same variables{f' (see {odd[0]!r})' if odd else ''}. "
            "A correlation matrix has a row of names, then one row for each of them."
        )
    limits.check_shape(place, len(names), len(names))
    position = {name: column for column, name in enumerate(names)}
    values = np.full((len(names), len(names)), np.nan)
    for label, (line, cells) in zip(labels, rows, strict=True):
        entries = [_entry(cell) for cell in cells[labelled:]]
        if len(entries) > len(names):
            raise InputError(
                f"{place}, line {line}: {len(entries)} correlations for {len(names)} names. Give one for each."
            )
        if None in entries:
            column = entries.index(None)
            raise InputError(
                f"{place}, line {line}, column {names[column]!r}: "
                f"{cells[labelled + column]!r} is not a number. Correct it."
            )
        values[position[label], : len(entries)] = entries
    return names, values


def checked_matrix(names: Sequence[str], given: np.ndarray, place: str) -> np.ndarray:
    """The whole matrix, from either triangle or both."""
    values = np.clip(np.array(given, float), -1e300, 1e300)
    for triangle in (np.triu_indices(len(values), 1), np.tril_indices(len(values), -1)):
        if len(values) > 2 and not values[triangle].any() and not np.isnan(values.T[triangle]).all():
            values[triangle] = values.T[triangle]  # padded with zeros
    values = np.where(np.isnan(values), values.T, values)
    off_diagonal = ~np.eye(len(values), dtype=bool)
    present = (~np.isnan(values) & off_diagonal).any(axis=0)
    if present.sum() < 2:
        raise InputError(f"{place}: there are no correlations. Give a matrix of two or more variables.")
    faults = (
        (
            ~off_diagonal & (np.abs(values - 1) > ROUNDING),
            "is {value:g}, not 1. If these are covariances, divide each by its two standard deviations",
        ),
        (np.abs(values) > 1 + ROUNDING, "is {value:g}. Give a correlation, from -1 to 1"),
        (
            np.abs(values - values.T) > ROUNDING,
            "is {value:g} in one triangle and {mirror:g} in the other. Correct one, or give one triangle only",
        ),
        (
            np.isnan(values) & off_diagonal & present & present[:, None],
            "is missing. Fill it in, or delete one of the two variables",
        ),
    )
    for wrong, message in faults:
        if wrong.any():
            a, b = np.argwhere(wrong)[0]
            said = message.format(value=values[a, b], mirror=values[b, a])
            raise InputError(f"{place}: the correlation of {names[a]!r} with {names[b]!r} {said}.")
    values = np.clip((values + values.T) / 2, -1, 1)
    np.fill_diagonal(values, np.where(present, 1, np.nan))
    _check_possible(
        [name for name, kept in zip(names, present, strict=True) if kept], values[np.ix_(present, present)], place
    )
    return values


def _check_possible(names: Sequence[str], values: np.ndarray, place: str) -> None:
    try:
        np.linalg.cholesky(values + ROUNDING * np.eye(len(values)))
    except np.linalg.LinAlgError:
        sizes, directions = np.linalg.eigh(values)
        involved = ", ".join(repr(names[column]) for column in np.argsort(-np.abs(directions[:, 0]))[:3])
        raise InputError(
            f"{place}: no data could give these correlations (an eigenvalue is {sizes[0]:.2g}). "
            f"Look for a wrong sign or digit among {involved}, or give more decimals."
        ) from None
