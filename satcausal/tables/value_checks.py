"""Looking at the values of columns for what often goes wrong in real tables."""

import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import combinations

import numpy as np

from satcausal.core.phrases import few_of
from satcausal.tables.table import Table, distinct_values, without_gaps

CODES_FOR_MISSING = (-9999, -999, -99, -9, 99, 999, 9999, 99999)
HEAVY_SKEW = 2.0
SCALE_RATIO = 8.0
ENOUGH = 20
FEWEST_ZEROS = 5
"""That make a pile."""


def piles(table: Table) -> Iterator[tuple[str, float, int]]:
    """A column's lowest or highest value, and its count, where that is zero or a usual code and lies far out."""
    for ends in table.extremes:
        for column in np.flatnonzero(np.isin(ends, (0, *CODES_FOR_MISSING))):
            value, kind = float(ends[column]), table.types[column]
            if table.names[column] in table.levels or not (kind == "continuous" or (kind == "ordinal" and value)):
                continue
            values = without_gaps(table.values[:, column])
            count = int(np.count_nonzero(piled := values == value))
            if len(values) - count >= ENOUGH and (value or count >= FEWEST_ZEROS):
                rest = np.sort(np.abs(values[~piled] - value))
                nearest, near, low, high = (rest[int(share * len(rest))] for share in (0, 0.01, 0.25, 0.75))
                if (nearest > 3 * max(high - low, 1)) if value else (min(near, 2 * nearest) > high - low):
                    yield table.names[column], value, count


def mostly_missing(table: Table) -> Iterator[str]:
    for column in np.flatnonzero(table.gaps):
        if 2 * len(without_gaps(table.values[:, column])) < table.rows:
            yield table.names[column]


def respelt_labels(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Labels of one column that differ only in letter case, width, spaces or a full stop. They may still be two."""
    for name in filter(table.levels.__contains__, table.names):
        alike = defaultdict(list)
        for code in distinct_values(table.values[:, table.names.index(name)]).tolist():
            label = table.label(name, code)
            alike["".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")].append(label)
        yield from ((name, labels) for labels in alike.values() if len(labels) > 1)


def _continuous(table: Table) -> Iterator[tuple[str, np.ndarray]]:
    for name, kind, column in zip(table.names, table.types, table.values.T, strict=True):
        if kind == "continuous" and len(values := without_gaps(column)) >= ENOUGH:
            yield name, values


def skewed(table: Table) -> Iterator[str]:
    for name, values in _continuous(table):
        standard = (values - values.mean()) / values.std()
        if abs(np.mean(standard * standard * standard)) > HEAVY_SKEW:
            yield name


def scale_differences(
    tables: Mapping[str, Table], targets: Container[tuple[str, str]]
) -> Iterator[tuple[str, tuple[str, str], str]]:
    """The middle four fifths of a variable are far wider in one study than in another, or do not overlap."""
    ranges: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for study, table in tables.items():
        for name, values in _continuous(table):
            low, high = np.sort(values)[[len(values) // 10, -1 - len(values) // 10]]
            if low < high and (study, name) not in targets:
                ranges[name].append((low, high, study))
    for name, spans in ranges.items():
        first, second = min(spans, key=lambda span: span[1]), max(spans)
        if first[1] >= second[0]:
            first, *_, second = sorted(spans * 2, key=lambda span: span[1] - span[0])
            if second[1] - second[0] < SCALE_RATIO * (first[1] - first[0]):
                continue
        said = (f"{low:.3g} to {high:.3g} in {study}" for low, high, study in (first, second))
        yield name, (first[2], second[2]), f"{name} is mostly {' but '.join(said)}"


def label_differences(
    tables: Mapping[str, Table], targets: Container[tuple[str, str]], minor: bool
) -> Iterator[tuple[str, tuple[str, ...], str, bool]]:
    """Each ends with whether the values look like two codings of one thing, rather than a level that a study lacks."""
    seen: dict[str, dict[frozenset[str], str]] = defaultdict(dict)
    for study, table in tables.items():
        for name, kind, column in zip(table.names, table.types, table.values.T, strict=True):
            if kind != "continuous" and (study, name) not in targets and len(without_gaps(column)) >= ENOUGH:
                labels = (table.label(name, value) for value in distinct_values(column).tolist())
                seen[name].setdefault(frozenset(labels), study)
    for name, codings in seen.items():
        clashes = ((a, b) for a, b in combinations(codings, 2) if _clash(a, b))
        if (pair := next(clashes, None)) or (minor and len(codings) > 1):
            a, b = pair or list(codings)[:2]
            shown = [
                few_of(sorted(own - other if len(own) > 6 and own - other else own)) for own, other in ((a, b), (b, a))
            ]
            text = f"{name} has {shown[0]} in {codings[a]}, but {shown[1]} in {codings[b]}"
            yield name, (codings[a], codings[b]), text, pair is not None


def _clash(a: frozenset[str], b: frozenset[str]) -> bool:
    respelt = {label.casefold() for label in a - b} & {label.casefold() for label in b - a}
    return bool(respelt) or a.isdisjoint(b) or len(a) == len(b) == 2
