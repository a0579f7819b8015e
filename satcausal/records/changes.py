"""What a stream reports as it goes, and its course. Rows are counted from 1, skipped ones included."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from satcausal.records.record import NamedEdges


@dataclass(frozen=True)
class Change:
    """The distribution changed, at or somewhat before `row`. The lists are empty until it is `relearned`.

    Attributes
    ----------
    row, label
        The row that raised the alarm, and its date if the rows have labels.
    came, went
        The edges, as (a, marks, b), that only the new or only the old graph has, and whose strength differs
        significantly between the two stretches.
    unconfirmed
        The other edges that only one of the two graphs has. Chance or too few rows may explain them.
    reoriented
        The edges of both graphs whose marks differ, with the new marks.
    relearned
        The last row behind the new graph.
    """

    row: int
    label: str | None = None
    came: NamedEdges = field(default_factory=list)
    went: NamedEdges = field(default_factory=list)
    unconfirmed: NamedEdges = field(default_factory=list)
    reoriented: NamedEdges = field(default_factory=list)
    relearned: int | None = None


@dataclass(frozen=True)
class Relearned:
    """The graph at a row, the sample size that its tests were given, and their number."""

    row: int
    label: str | None
    edges: NamedEdges
    sample_size: int
    tests: int
    complete: bool


@dataclass(frozen=True)
class Skipped:
    """A row that was left out. `line` is its place in a file.

    With a `count` above 1, the rows left out are those that opened the stretch, and `row` is where that was decided.
    """

    row: int
    label: str | None
    reason: str
    line: int | None = None
    count: int = 1


Event = Change | Relearned | Skipped


def event_json(event: Event) -> dict[str, Any]:
    """A change is an "alarm" until it has been relearned."""
    if isinstance(event, Change) and event.relearned is None:
        return {"event": "alarm", "row": event.row, "label": event.label}
    return {"event": {Change: "change", Relearned: "graph", Skipped: "skipped"}[type(event)]} | asdict(event)


POINTS = 1024


@dataclass
class Timeline:
    """Each point covers `width` rows. When the points run out, neighbours are merged.

    Attributes
    ----------
    totals
        For each point: the least effective sample size, the least log p, the sum of squared distances, and their count.
    labels
        The label of each point's first row.
    """

    rows: int = 0
    width: int = 1
    totals: np.ndarray = field(default_factory=lambda: _blank(POINTS))
    labels: list[str | None] = field(default_factory=list)

    def add(self, readings: np.ndarray, labels: list[str | None] | None) -> None:
        """Take each row's size, squared distance and log p. The rows must not run past a multiple of `POINTS`."""
        if self.rows == POINTS * self.width:
            self._merge()
        points = np.arange(self.rows, self.rows + len(readings)) // self.width
        size, distance, log_p = readings.T
        known = np.isfinite(distance)
        np.fmin.at(self.totals[0], points, size)
        np.fmin.at(self.totals[1], points, np.where(known, log_p, np.inf))
        np.add.at(self.totals[2], points, np.where(known, distance, 0))  # in turn, so that chunking changes nothing
        np.add.at(self.totals[3], points, known.astype(float))
        firsts = range(-self.rows % self.width, len(readings), self.width)
        self.labels += [labels[row] if labels else None for row in firsts]
        self.rows += len(readings)

    def _merge(self) -> None:
        pairs = self.totals.reshape(4, -1, 2)
        merged = np.vstack([pairs[:2].min(axis=2), pairs[2:].sum(axis=2)])
        self.totals = np.hstack([merged, _blank(POINTS // 2)])
        self.labels = self.labels[::2]
        self.width *= 2

    @property
    def first_rows(self) -> np.ndarray:
        return np.arange(len(self.labels)) * self.width + 1

    @property
    def sample_size(self) -> np.ndarray:
        """The least in each point. Like the two below, it is NaN where there was nothing to measure."""
        return self._shown(self.totals[0])

    @property
    def log_p(self) -> np.ndarray:
        """The log of the least pooled p-value in each point. A small p-value means that the rows fit badly."""
        return self._shown(self.totals[1])

    @property
    def distance(self) -> np.ndarray:
        """The mean squared Mahalanobis distance. In a stable stream it is about the number of variables."""
        with np.errstate(invalid="ignore"):
            return self._shown(self.totals[2] / self.totals[3])

    def _shown(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isfinite(values), values, np.nan)[: len(self.labels)]


def _blank(points: int) -> np.ndarray:
    return np.repeat([[np.inf], [np.inf], [0.0], [0.0]], points, axis=1)
