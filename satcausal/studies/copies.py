"""Columns that one study repeats from another, and that are therefore no new evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table

WINDOW = 16
"""Values hashed together, to find where one column may continue in another."""
LEAST_CHANGES = 20
"""A run that changes its value less often than this could agree with another by chance, as sorted columns do."""
VALUES_AT_ONCE = 2**15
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
    long = [number for number, column in enumerate(columns) if len(column) > LEAST_CHANGES]
    if len(long) < 2:
        return
    bits = cache(lambda number: _bits(columns[number]))
    starts = _window_hashes(_bits(np.concatenate([columns[number][:WINDOW] for number in long])))[::WINDOW]
    meets_a_start, sums = _first_look([columns[number] for number in long], starts)
    for outer in compress(long, meets_a_start):
        windows = _window_hashes(bits(outer))
        for found in np.flatnonzero(_is_among(starts, np.sort(windows))):
            if (inner := long[found]) != outer:
                offsets = np.flatnonzero(windows == starts[found])[:8]
                if any(_goes_on(bits(outer)[offset:], bits(inner)) for offset in offsets):
                    yield min(inner, outer), max(inner, outer)
    firsts: dict[tuple[int, int], int] = {}
    for number, total in zip(long, sums, strict=True):
        first = firsts.setdefault((len(columns[number]), total), number)
        # Ranks and the doses of a design are the same in any two studies of one size, but they are evenly spaced.
        if first != number and len(np.unique(np.diff(np.sort(columns[number])).round(9))) > LEAST_CHANGES:
            yield first, number


def _first_look(columns: list[np.ndarray], starts: np.ndarray) -> tuple[list[bool], list[int]]:
    """For each column: whether any column starts as it does somewhere, but for itself at its top; and a sum of it."""
    ordered, marked = np.sort(starts), np.zeros(2**16, bool)
    marked[starts >> np.uint64(48)] = True
    meets, sums = _is_among(starts, ordered[1:][ordered[1:] == ordered[:-1]]), []
    step = max(1, VALUES_AT_ONCE // max(map(len, columns)))
    for first in range(0, len(columns), step):
        some = columns[first : first + step]
        bits, tops = _bits(np.concatenate(some)), np.cumsum([0, *map(len, some[:-1])])
        sums += np.add.reduceat(bits, tops).tolist()
        windows = _window_hashes(bits)
        likely = marked.take((windows >> np.uint64(48)).view(np.int64))
        likely[tops] = False
        found = np.flatnonzero(likely)
        meets[first + np.searchsorted(tops, found[_is_among(windows[found], ordered)]) - 1] = True
    return meets.tolist(), sums


def _is_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted(ordered, values) < np.searchsorted(ordered, values, side="right"))


def _bits(column: np.ndarray) -> np.ndarray:
    bits = np.fmin(column + 0.0, np.inf).view(np.uint64)  # one spelling of zero, and one of a gap
    bits ^= bits >> np.uint64(32)
    bits *= _ODD
    return bits


def _window_hashes(bits: np.ndarray) -> np.ndarray:
    width = 1
    while width < WINDOW:
        wider = bits[:-width] * np.uint64(pow(int(_ODD), width, 2**64))
        wider += bits[width:]
        bits, width = wider, 2 * width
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
