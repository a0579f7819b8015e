"""A table of measurements, ready for testing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from satcausal.core.gaussian import correlate, to_correlations
from satcausal.tables.cells import label_of

ColumnType = Literal["continuous", "binary", "ordinal", "categorical"]
FEW = 12


@dataclass(frozen=True)
class Table:
    """`values` has a row for each case and a column for each name, with NaN for a missing value.

    A column of labels holds 0, 1, ... as positions in its entry of `levels`; a column of numbers holds them as given.
    A variable has the same type and the same `levels` in every study, so a study may lack some of its levels.
    `values` may be the user's own array: never write to it.

    Attributes
    ----------
    weights
        A positive weight for each row, with mean 1; None if all count alike.
    clusters
        For each row 0, 1, ... by the person or other unit that it belongs to; None if each is its own.
    serial
        Whether neighbouring rows are alike.
    design_effect
        By how much those three raise the variance of a correlation, for the pair of columns that they affect most.
    people
        While studies are being loaded, each row's identifier, or else its number in the source.
    """

    names: tuple[str, ...]
    values: np.ndarray
    types: tuple[ColumnType, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    serial: bool = False
    design_effect: float = 1.0
    people: np.ndarray | None = None

    @property
    def rows(self) -> int:
        return len(self.values)

    @property
    def effective_rows(self) -> float:
        """The number of independent rows of equal weight that the table is worth."""
        return self.rows / self.design_effect

    @cached_property
    def gaps(self) -> np.ndarray:
        """Which columns have a missing value."""
        return np.isnan(np.einsum("ij->j", self.values))

    @cached_property
    def extremes(self) -> np.ndarray:
        """Each column's lowest value, and its highest."""
        # NumPy is slow down the columns of a narrow table.
        step = max(4_096, 100_000 // max(1, len(self.names)))
        blocks = [self.values[start : start + step] for start in range(0, self.rows, step)]
        ends = [
            [end.reduce(block, axis=0) for end in (np.fmin, np.fmax)]
            for block in (map(np.asfortranarray, blocks) if len(self.names) < 50 else blocks)
        ]
        return np.array([end.reduce(np.array(ends)[:, side]) for side, end in enumerate((np.fmin, np.fmax))])

    @cached_property
    def few_values(self) -> dict[int, frozenset[float]]:
        """The values of each column that has no more than FEW."""
        head = np.sort(self.values[: 4 * FEW], axis=0)
        doubtful = np.flatnonzero((head[1:] > head[:-1]).sum(axis=0) < FEW)
        found, step = {}, max(1, 2_000_000 // max(1, self.rows))
        for start in range(0, len(doubtful), step):
            ordered = np.ascontiguousarray(self.values.T[columns := doubtful[start : start + step]])
            ordered.sort(axis=1)
            first = ~np.isnan(ordered)
            first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
            for column, values, is_first in zip(columns.tolist(), ordered, first, strict=True):
                if np.count_nonzero(is_first) <= FEW:
                    found[column] = frozenset(values[is_first].tolist())
        return found

    @cached_property
    def correlations(self) -> np.ndarray:
        """NaN for a column that is constant or has gaps. Loading needs it too, so it is often there already."""
        if self.weights is not None:
            return correlate(self.values, self.weights)
        origin = self.values[0]
        means = self.values.mean(axis=0)
        # The mean of a constant column may be off in its last digit, which would pass for variation.
        means = np.where(np.abs(means - origin) <= 1e-13 * np.abs(origin), origin, means)
        step = max(4_096, 4_000_000 // max(1, len(self.names)))
        blocks = (self.values[start : start + step] - means for start in range(0, self.rows, step))
        return to_correlations(reduce(np.add, (block.T @ block for block in blocks)))

    def label(self, name: str, value: float) -> str:
        """What a value of this column is called."""
        return self.levels[name][int(value)] if name in self.levels else label_of(value)

    def complete(self, columns: list[int]) -> np.ndarray:
        """These columns, in the rows that have them all."""
        values = self.values[:, columns]
        return values[~np.isnan(values).any(axis=1)] if self.gaps[columns].any() else values

    def described(self, **changes: Any) -> "Table":
        """With other types or people. What is known of the values is not worked out again."""
        table = replace(self, **changes)
        vars(table).update({key: known for key, known in vars(self).items() if key not in vars(table)})
        return table

    def select(self, names: Sequence[str]) -> "Table":
        if tuple(names) == self.names:
            return self
        position = {name: column for column, name in enumerate(self.names)}
        columns = [position[name] for name in names]
        levels = {name: self.levels[name] for name in names if name in self.levels}
        types = tuple(self.types[column] for column in columns)
        return replace(self, names=tuple(names), values=self.values[:, columns], types=types, levels=levels)

    def take(self, rows: np.ndarray) -> "Table":
        """These rows, given by position or by a mask."""
        weights = None if self.weights is None else self.weights[rows] / self.weights[rows].mean()
        clusters = None if self.clusters is None else np.unique(self.clusters[rows], return_inverse=True)[1]
        people = None if self.people is None else self.people[rows]
        return replace(self, values=self.values[rows], weights=weights, clusters=clusters, people=people)


@dataclass(frozen=True)
class Correlations:
    """A correlation matrix, and the number of rows behind it.

    A site's summary also has each column's mean and standard deviation (with rows - 1 as the divisor). A matrix
    that was pooled has the `papers` behind it, each with its name.
    """

    names: tuple[str, ...]
    values: np.ndarray
    rows: int
    means: np.ndarray | None = None
    deviations: np.ndarray | None = None
    papers: tuple[tuple[str, "Correlations"], ...] = ()

    def select(self, names: Sequence[str]) -> "Correlations":
        position = {name: column for column, name in enumerate(self.names)}
        columns = [position[name] for name in names]
        means, deviations = (None if part is None else part[columns] for part in (self.means, self.deviations))
        values = self.values[np.ix_(columns, columns)]
        return Correlations(tuple(names), values, self.rows, means, deviations, self.papers)


def without_gaps(column: np.ndarray) -> np.ndarray:
    return column[~np.isnan(column)]


def distinct_values(column: np.ndarray) -> np.ndarray:
    """In rising order, without the gaps."""
    return np.unique(without_gaps(column))
