"""Columns that give a test nothing: empty, constant, or an exact linear function of others."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from satcausal.core.gaussian import SINGULAR, cholesky
from satcausal.tables.table import Correlations, Table

SPARE_ROWS = 5
"""With fewer rows to spare than this, a perfect fit may be chance."""
MOST_FOR_SUMS = 3_000
"""Among more columns than this, only multiples of a single column are looked for."""
CELLS_AT_ONCE = 2_000_000

Relation = dict[int, float]
"""Columns, each with its weight in a sum of standardised columns that is zero."""
SAME_ANGLE = 1e-5
"""In radians. Columns whose contrasts point this nearly the same way are compared in full."""
MOST_OF_ITS_ROWS = 0.8


def empty_and_constant(data: Table | Correlations) -> tuple[list[str], list[str]]:
    if isinstance(data, Correlations):
        return [], [name for name, own in zip(data.names, data.values.diagonal(), strict=True) if np.isnan(own)]
    head = data.values[:32]
    empty, constant = [], []
    for column in np.flatnonzero(~_varies(head)):
        values = data.values[:, column]
        if np.isnan(values).all():
            empty.append(data.names[column])
        elif not _varies(values):
            constant.append(data.names[column])
    return empty, constant


def _varies(values: np.ndarray) -> np.ndarray:
    """By more than the last digits of a computed number."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    return np.asarray(high - low > 1e-15 * np.abs(high))


def collinear(data: Table | Correlations, keep: Collection[str] = ()) -> dict[str, tuple[str, ...]]:
    """Columns to leave out, each with those that determine it. No column of `data` may be constant.

    A total goes rather than its parts, and of equals the last by name; a column in `keep` goes only as a last resort.
    """
    order = sorted(range(len(data.names)), key=data.names.__getitem__)
    if len(order) < 2 or data.rows < 2 + SPARE_ROWS:
        return {}
    if isinstance(data, Table) and _has_no_relation(data, order):
        return {}
    search = _MatrixSearch(data) if isinstance(data, Correlations) else _TableSearch(data)
    found: dict[int, list[int]] = {}
    for group in search.multiples(order):
        kept = min(group, key=lambda column: (data.names[column] not in keep, data.names[column]))
        found |= {column: [kept] for column in group if column != kept}
    relations = search.sums([column for column in order if column not in found])
    while relations:
        relation = relations.pop(0)
        candidates = _first_to_go(relation, data.names, keep) if len(relation) > 1 else []
        gone = next((column for column in candidates if search.determines(relation, column)), None)
        if gone is not None:
            found[gone] = [other for other in relation if other != gone]
            relations = [_without(other, relation, gone) for other in relations]
    names = data.names
    return {names[column]: tuple(sorted(names[other] for other in others)) for column, others in found.items()}


def _has_no_relation(data: Table, order: list[int]) -> bool:
    """Where sums are looked for among all columns and rows, one factor rules out multiples as well."""
    is_whole = "continuous" in data.types and "categorical" not in data.types and not data.gaps.any()
    if not is_whole or len(order) > min(MOST_FOR_SUMS, data.rows - SPARE_ROWS):
        return False
    return cholesky(data.correlations.take(order, 0).take(order, 1).T, SINGULAR) is not None


def _first_to_go(relation: Relation, names: Sequence[str], keep: Collection[str]) -> list[int]:
    """A total varies more than its parts, so it has the largest weight."""
    scale = max(map(abs, relation.values()))
    weights = {column: round(abs(weight) / scale, 4) for column, weight in relation.items()}
    return sorted(relation, key=lambda column: (names[column] not in keep, weights[column], names[column]))[::-1]


def _without(relation: Relation, other: Relation, column: int) -> Relation:
    if column not in relation:
        return relation
    factor = relation[column] / other[column]
    weights = {key: relation.get(key, 0) - factor * other.get(key, 0) for key in relation | other}
    return {key: weight for key, weight in weights.items() if abs(weight) > SINGULAR**0.5}


def _relations(matrix: np.ndarray, columns: Sequence[int]) -> list[Relation]:
    """One for each column of a correlation matrix that those before it determine."""
    if cholesky(matrix, SINGULAR) is not None:
        return []
    factor = np.zeros_like(matrix)
    free: list[int] = []
    bound: list[int] = []
    for column in range(len(matrix)):
        left = matrix[column:, column] - factor[column:, : len(free)] @ factor[column, : len(free)]
        if left[0] > SINGULAR:
            factor[column:, len(free)] = left / np.sqrt(left[0])
            free.append(column)
        else:
            bound.append(column)
    weights = np.linalg.solve(factor[free, : len(free)].T, factor[bound, : len(free)].T).T
    return [
        {columns[column]: -1.0}
        | {columns[free[other]]: float(row[other]) for other in np.flatnonzero(np.abs(row) > SINGULAR**0.5)}
        for column, row in zip(bound, weights, strict=True)
    ]


class _MatrixSearch:
    def __init__(self, data: Correlations) -> None:
        self.data = data

    def multiples(self, order: list[int]) -> Iterator[list[int]]:
        same = np.abs(self.data.values) > 1 - SINGULAR / 2
        seen: set[int] = set()
        for column in order:
            if (
                column not in seen
                and len(group := [other for other in np.flatnonzero(same[column]).tolist() if other not in seen]) > 1
            ):
                seen.update(group)
                yield group

    def sums(self, columns: list[int]) -> list[Relation]:
        if len(columns) > min(MOST_FOR_SUMS, self.data.rows - SPARE_ROWS):
            return []
        return _relations(self.data.values[np.ix_(columns, columns)], columns)

    def determines(self, relation: Relation, column: int) -> bool:
        return True


class _TableSearch:
    def __init__(self, data: Table) -> None:
        self.data, self.values = data, data.values
        self.gaps = data.gaps

    def multiples(self, order: list[int]) -> Iterator[list[int]]:
        """Columns that are multiples of each other, up to a shift, have the same ratio of two random contrasts."""
        rng = np.random.default_rng(0)
        sums = np.zeros((3, len(order)))
        counts = np.zeros((3, len(order)))
        step = max(1, CELLS_AT_ONCE // len(order))
        for start in range(0, self.data.rows, step):
            block = self.values[start : start + step]
            weights = np.vstack([np.ones(len(block)), rng.normal(size=(2, len(block)))])
            if self.gaps.any():
                sums, counts = sums + weights @ np.nan_to_num(block), counts + weights @ ~np.isnan(block)
            else:
                sums, counts = sums + weights @ block, counts + weights.sum(axis=1)[:, None]
        contrasts = sums[1:] - counts[1:] * sums[0] / counts[0]
        angles = np.arctan2(*contrasts) % np.pi
        by_angle = np.argsort(angles)
        near = np.diff(angles[by_angle]) < SAME_ANGLE
        runs = defaultdict(set)
        for position, run in zip(np.flatnonzero(near), np.cumsum(~near)[near], strict=True):
            runs[run].update(by_angle[position : position + 2].tolist())
        for run in runs.values():
            left = sorted(run, key=self.data.names.__getitem__)
            while len(left) > 1:
                group = [left[0], *(other for other in left[1:] if self._is_multiple(left[0], other))]
                left = sorted(set(left) - set(group), key=self.data.names.__getitem__)
                if len(group) > 1:
                    yield group

    def _is_multiple(self, a: int, b: int) -> bool:
        x, y = self.values[:, a], self.values[:, b]
        rows = ~np.isnan(x)
        if rows.sum() < 2 + SPARE_ROWS or not np.array_equal(rows, ~np.isnan(y)):
            return False
        x, y = x[rows] - x[rows].mean(), y[rows] - y[rows].mean()
        return bool(abs(x @ y) > (1 - SINGULAR / 2) * np.linalg.norm(x) * np.linalg.norm(y))

    def sums(self, columns: list[int]) -> list[Relation]:
        """Among the columns with the fewest gaps, on the rows complete for them. Counting tests do not mind sums."""
        columns = [column for column in columns if self.data.types[column] != "categorical"]
        if len(columns) > MOST_FOR_SUMS or "continuous" not in self.data.types:
            return []
        chosen = {column for column in columns if not self.gaps[column]}
        rows = np.ones(self.data.rows, bool)
        gapped = [column for column in columns if self.gaps[column]]
        for column in sorted(gapped, key=lambda column: np.count_nonzero(np.isnan(self.values[:, column]))):
            fewer = rows & ~np.isnan(self.values[:, column])
            if np.count_nonzero(fewer) >= max(2 * len(chosen) + SPARE_ROWS, self.data.rows // 20):
                rows = fewer
                chosen.add(column)
        if not 2 <= len(chosen) <= np.count_nonzero(rows) - SPARE_ROWS:
            return []
        matrix = (
            self.data.correlations
            if rows.all()
            else Table(self.data.names, self.values[rows], self.data.types).correlations
        )
        columns = [column for column in columns if column in chosen and matrix[column, column] > 0]
        return _relations(matrix.take(columns, 0).take(columns, 1), columns)

    def determines(self, relation: Relation, column: int) -> bool:
        """With gaps, the relation must hold on every row that has its columns, and cover most rows of the one to go."""
        if not self.gaps.any():
            return True
        complete = self.data.complete([*(other for other in relation if other != column), column])
        if len(complete) < MOST_OF_ITS_ROWS * np.count_nonzero(~np.isnan(self.values[:, column])):
            return False
        complete = (complete - complete.mean(axis=0)) / complete.std(axis=0)
        weights = np.linalg.lstsq(complete[:, :-1], complete[:, -1])[0]
        return bool(np.mean((complete[:, -1] - complete[:, :-1] @ weights) ** 2) < 100 * SINGULAR)
