"""Categorical columns: their codes, their stand-ins for the detector, and the latest rows, which their tests need."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from satcausal.core.memory import check_memory
from satcausal.online.settings import AXES, Settings
from satcausal.tables.cells import SIGNS, label_of
from satcausal.tables.column import ANSWERS
from satcausal.tables.table import ColumnType, Table

POINTS = np.array(sorted(product((0, 1, -1, 2), repeat=AXES), key=lambda point: (np.square(point).sum(), -sum(point))))
"""The detector sees each label as one of these. Up to four labels that is their indicators, which lose nothing."""
BLUR = 0.25
"""The noise on each point. With it a rare label is no wild value, and an unused axis is no constant."""


@dataclass
class Categories:
    """`rows` is a ring of the latest rows that were used, of which there have been `count`.

    It has the variables in the order of their names. A label is its position in `labels`, which grow as rows come.
    """

    labels: dict[str, list[str]]
    rows: np.ndarray
    count: int = 0

    @classmethod
    def start(cls, settings: Settings) -> "Categories":
        shape = settings.most_kept, len(settings.variables)
        check_memory(f"Keeping {shape[0]:,} rows", 8 * shape[0] * shape[1], "Lower kept_rows.")
        return cls({name: [] for name in settings.categorical}, np.zeros(shape))

    def codes(self, name: str, cells: Iterable[str | None]) -> list[float]:
        """NaN for a missing value, and for a label past the limit."""
        known, codes = self.labels[name], []
        for cell in cells:
            label = cell and label_of(ANSWERS.get(cell.lower(), cell))
            if label in SIGNS and not any(other.startswith(SIGNS[label]) for other in known):
                label = None
            if label and label not in known and len(known) < len(POINTS):
                known.append(label)
            codes.append(known.index(label) if label in known else np.nan)
        return codes

    def fault(self, name: str, cell: str | None) -> str:
        """Why this cell has no code."""
        if not cell or cell in SIGNS:
            return f"{name!r} is missing"
        return f"{name!r} is {cell[:40]!r}, which is past the limit of {len(POINTS)} labels"

    def keep(self, rows: np.ndarray) -> None:
        places = np.arange(self.count, self.count + len(rows)) % len(self.rows)
        self.rows[places[-len(self.rows) :]] = rows[-len(self.rows) :]
        self.count += len(rows)

    def latest(self, size: int, settings: Settings, without: int = 0) -> Table:
        """At most `size` rows, in the user's order of columns. The newest `without` go, as far as others remain."""
        size = min(size, self.count, len(self.rows))
        places = np.arange(self.count - size, self.count - min(without, 3 * size // 4)) % len(self.rows)
        values, levels = self.rows[places][:, settings.ranks], {}
        for name, labels in self.labels.items():
            column = settings.variables.index(name)
            seen, codes = np.unique(np.array(labels, str)[values[:, column].astype(int)], return_inverse=True)
            values[:, column], levels[name] = codes, tuple(seen.tolist())
        return replace(as_table(values, settings), levels=levels)

    def fits(self, settings: Settings) -> bool:
        """Whether a stored one could be of this stream."""
        names = sorted(settings.variables)
        return (
            self.rows.shape == (settings.most_kept, len(names))
            and self.count >= 0
            and tuple(self.labels) == settings.categorical
            and all(
                len(labels) <= len(POINTS)
                and np.isin(self.rows[: self.count, names.index(name)], range(len(labels))).all()
                for name, labels in self.labels.items()
            )
        )


def as_table(values: np.ndarray, settings: Settings) -> Table:
    """Of rows in the user's order of columns, with the labels of each coded from 0."""
    types: list[ColumnType] = [
        "continuous" if name not in settings.categorical else "categorical" if highest > 1 else "binary"
        for name, highest in zip(settings.variables, values.max(axis=0, initial=0), strict=True)
    ]
    return Table(settings.variables, values, tuple(types))


def as_points(rows: np.ndarray, columns: Sequence[int], noise: np.ndarray) -> np.ndarray:
    """Each of these columns gets the first axis of its labels' points. The other axes follow all variables."""
    points = POINTS[np.nan_to_num(rows[:, columns]).astype(int)] + BLUR * noise
    seen = np.hstack([rows, points[..., 1:].reshape(len(rows), -1)])
    seen[:, columns] = np.where(np.isnan(rows[:, columns]), np.nan, points[..., 0])
    return seen
