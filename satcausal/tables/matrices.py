"""Correlation matrices from files and from memory, checked and made whole."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.gaussian import cholesky
from satcausal.tables import limits
from satcausal.tables.cells import clean
from satcausal.tables.files import TableFile
from satcausal.tables.frames import sheet_of
from satcausal.tables.matrix_layout import Matrix, UnreadLayout, find_matrix
from satcausal.tables.sheet import Sheet

ROUNDING = 1e-6
MOST_PRINTED_LINES = 300


def read_matrix(source: Any, place: str, names: Sequence[str] | None) -> Matrix:
    """From a `TableFile` or from memory. A variable without correlations has a row of NaN."""
    if isinstance(source, TableFile):
        place, matrix = source.place, find_matrix(list(source.rows(triangular=True)), source.place, names)
        matrix.notes[:0] = source.notes
    else:
        matrix = _from_memory(source, place, names)
    variances = matrix.values.diagonal()
    # A diagonal of reliabilities or of standard deviations would leave every other entry within 1.
    past_one = (np.abs(matrix.values[~np.eye(len(variances), dtype=bool)]) > 1 + ROUNDING).any()
    if (matrix.covariances or past_one) and (variances > 0).all() and (np.abs(variances - 1) > ROUNDING).any():
        matrix.values = matrix.values / np.sqrt(variances) / np.sqrt(variances)[:, None]
        matrix.notes.append(f"{place}: read as covariances.")
    matrix.values = checked_matrix(matrix.names, matrix.values, place)
    return matrix


def holds_matrix(file: TableFile) -> bool:
    """Whether a file that was given as rows of cases is a matrix."""
    if not file.may_hold_matrix():
        return False
    try:
        rows = file.rows(triangular=True)
        head = list(islice(rows, MOST_PRINTED_LINES))
        if len(head) == MOST_PRINTED_LINES and len(head[-1][1]) < MOST_PRINTED_LINES - 3:
            return False
        matrix = find_matrix([*head, *rows], file.place)
    except UnreadLayout:
        raise
    except InputError:
        return False
    symmetric = not (np.abs(matrix.values - matrix.values.T) > ROUNDING).any()
    return matrix.n is not None or (len(matrix.names) > 2 and symmetric) or _is_like_correlations(matrix.values)


def refuse_matrix(sheet: Sheet) -> None:
    rows, width = sheet.numbers.shape
    square = sheet.numbers[:, -rows:]
    if rows <= width <= rows + 1 and _is_like_correlations(square):
        raise needs_n(sheet.place)


def needs_n(place: str) -> InputError:
    return InputError(
        f"{place}: this looks like a correlation matrix, not rows of cases. "
        'Give it with its number of rows: correlations = "..." and n = ... in a study file or a Study.'
    )


def _is_like_correlations(values: np.ndarray) -> bool:
    if len(values) < 3 or not (values.diagonal() == 1).all():
        return False
    return bool(np.nanmax(np.abs(values)) <= 1 and (np.nan_to_num(values) % 1).any())


def _from_memory(source: Any, place: str, given: Sequence[str] | None) -> Matrix:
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
    if len(labels) == len(names) and sorted(labels) == sorted(set(names)):
        values = values[[labels.index(name) for name in names]]
    return Matrix(names, values)


def checked_matrix(names: Sequence[str], given: np.ndarray, place: str) -> np.ndarray:
    """The whole matrix, from either triangle or both. A correlation that neither has stays NaN."""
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
            "is {value:g}, not 1. If the diagonal holds reliabilities or standard deviations, put them in brackets; "
            "if these are covariances, divide each by its two standard deviations",
        ),
        (np.abs(values) > 1 + ROUNDING, "is {value:g}. Give a correlation, from -1 to 1"),
        (
            np.abs(values - values.T) > ROUNDING,
            "is {value:g} in one triangle and {mirror:g} in the other. Correct one, or give one triangle only",
        ),
    )
    for wrong, message in faults:
        if wrong.any():
            a, b = np.argwhere(wrong)[0]
            said = message.format(value=values[a, b], mirror=values[b, a])
            raise InputError(f"{place}: the correlation of {names[a]!r} with {names[b]!r} {said}.")
    values = np.clip((values + values.T) / 2, -1, 1)
    np.fill_diagonal(values, np.where(present, 1, np.nan))
    for part in complete_parts(names, values, place):
        _check_possible([names[column] for column in part], values[np.ix_(part, part)], place)
    return values


def complete_parts(names: Sequence[str], values: np.ndarray, place: str) -> Iterator[list[int]]:
    """Largest sets of columns that lack no correlation, enough of them to hold every correlation that is there."""
    order = np.argsort(names)  # so that the order of the columns cannot matter
    known = ~np.isnan(values[np.ix_(order, order)]) & ~np.eye(len(order), dtype=bool)
    unused, count = known.copy(), 0
    while unused.any():
        limits.check_studies(f"{place}, as parts that lack no correlation", count := count + 1)
        part = list(divmod(int(unused.argmax()), len(order)))
        fitting = known[part[0]] & known[part[1]]
        while fitting.any():
            part.append(int(fitting.argmax()))
            fitting &= known[part[-1]]
        unused[np.ix_(part, part)] = False
        yield sorted(order[part].tolist())


def _check_possible(names: Sequence[str], values: np.ndarray, place: str) -> None:
    if cholesky(values + ROUNDING * np.eye(len(values)), 0) is None:
        sizes, directions = np.linalg.eigh(values)
        involved = ", ".join(repr(names[column]) for column in np.argsort(-np.abs(directions[:, 0]))[:3])
        raise InputError(
            f"{place}: no data could give these correlations (an eigenvalue is {sizes[0]:.2g}). "
            f"Look for a wrong sign or digit among {involved}, or give more decimals."
        )
