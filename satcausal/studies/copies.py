"""Columns that one study repeats from another, and that are therefore no new evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table

WINDOW = 16
"""Values hashed together, to find where one column may continue in another."""
LEAST_CHANGES = 20
"""A run that changes its value less often than this could agree with another by chance, as sorted columns do."""
_ODD = np.uint64(0x9E3779B97F4A7C15)  # the golden ratio's bits, which mix a product well


def mark_copies(studies: Sequence[PreparedStudy]) -> list[PreparedStudy]:
    """The larger study, and of equals the first, counts as the source."""
    ranked = sorted((study for study in studies if study.data), key=lambda study: -study.data.rows if study.data else 0)
    columns: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    copied: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    matrices: dict[tuple[object, ...], list[PreparedStudy]] = defaultdict(list)
    for study in ranked:
        if isinstance(study.data, Table):
            for name, column in zip(study.data.names, study.data.values.T, strict=True):
                columns[name][study.name] = column
        elif isinstance(study.data, Correlations):
            alike = matrices[study.sha256, study.data.rows, study.cut]
            for source in alike:
                shared = sorted({*source.measured} & {*study.measured})
                if len(shared) > 1 and np.allclose(_part(source, shared), _part(study, shared)):
                    copied[study.name][source.name] += shared
            alike.append(study)
    for name, by_study in sorted(columns.items()):
        owners = list(by_study)
        for first, second in sorted(set(_repeats(list(by_study.values())))):
            copied[owners[second]][owners[first]].append(name)
    return [
        replace(study, copied={source: tuple(names) for source, names in sorted(copied[study.name].items())})
        for study in studies
    ]


def _part(study: PreparedStudy, names: list[str]) -> np.ndarray:
    assert study.data is not None
    return study.data.select(names).values


def _repeats(columns: list[np.ndarray]) -> Iterator[tuple[int, int]]:
    """Pairs in which one column starts somewhere in the other and goes on as it does, or is the other reordered."""
    if len(columns) < 2:
        return
    bits = [_bits(column) for column in columns]
    long = [number for number, column in enumerate(bits) if len(column) > LEAST_CHANGES]
    windows = {number: _window_hashes(bits[number]) for number in long}
    by_start = sorted(long, key=lambda number: windows[number][0])  # sorted keys are found several times quicker
    starts = np.array([windows[number][0] for number in by_start])
    for outer in long:
        seen = np.sort(windows[outer])
        for found in np.flatnonzero(seen.take(np.searchsorted(seen, starts), mode="clip") == starts):
            if (inner := by_start[found]) != outer:
                offsets = np.flatnonzero(windows[outer] == starts[found])[:8]
                if any(_goes_on(bits[outer][offset:], bits[inner]) for offset in offsets):
                    yield min(inner, outer), max(inner, outer)
    firsts: dict[tuple[int, int], int] = {}
    for number in long:
        first = firsts.setdefault((len(bits[number]), int(bits[number].sum())), number)
        # Ranks and the doses of a design are the same in any two studies of one size, but they are evenly spaced.
        if first != number and len(np.unique(np.diff(np.sort(columns[number])).round(9))) > LEAST_CHANGES:
            yield first, number


def _bits(column: np.ndarray) -> np.ndarray:
    bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
    return (bits ^ (bits >> np.uint64(32))) * _ODD


def _window_hashes(bits: np.ndarray) -> np.ndarray:
    width = 1
    while width < WINDOW:
        bits = (bits[:-width] ^ (bits[:-width] >> np.uint64(29))) * _ODD + bits[width:]
        width *= 2
    return bits


def _goes_on(outer: np.ndarray, inner: np.ndarray) -> bool:
    length = min(len(outer), len(inner))
    if 2 * length < len(inner):  # most of the column is new
        return False
    outer, inner = outer[:length], inner[:length]
    if not np.array_equal(outer, inner) or np.count_nonzero(inner[1:] != inner[:-1]) < LEAST_CHANGES:
        return False
    # A short tail of few values can meet another column's head by chance.
    return length >= 4 * LEAST_CHANGES or len(np.unique(inner)) >= LEAST_CHANGES // 2
