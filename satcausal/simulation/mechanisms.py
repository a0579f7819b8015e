"""How a simulated variable follows from its parents, and what an intervention does to that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from satcausal.tables.table import ColumnType

WEAKEST, STRONGEST = 0.4, 0.9
"""The sizes of drawn weights: clear in a thousand rows, and short of determining the effect."""
SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "line": lambda x: x,
    "step": lambda x: 1.5 * np.tanh(2 * x),
    "wave": lambda x: 2 * np.sin(x),
    "valley": lambda x: 1.5 * (np.abs(x) - 1),
    "hinge": lambda x: 1.5 * np.maximum(x, 0) - 0.5,
}


@dataclass(frozen=True)
class Additive:
    """A weighted sum of the parents plus Gaussian noise. Each parent may first pass through one of `SHAPES`.

    Attributes
    ----------
    skewed
        The noise follows a gamma law of shape 2 instead.
    cuts
        If there are any, the variable is the number of these that the sum exceeds.
    standard
        The sum has mean 0 and variance 1, which a hard intervention keeps.
    """

    parents: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float = 0.0
    noise: float = 1.0
    shapes: tuple[str, ...] = ()
    skewed: bool = False
    cuts: tuple[float, ...] = ()
    standard: bool = False

    def draw(self, parents: Sequence[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
        errors = (rng.standard_gamma(2, rows) - 2) / np.sqrt(2) if self.skewed else rng.standard_normal(rows)
        values = self.intercept + self.noise * errors
        for column, weight, shape in zip(parents, self.weights, self.shapes or ["line"] * len(parents), strict=True):
            values += weight * SHAPES[shape](column)
        return self.coarsened(values)

    def coarsened(self, values: np.ndarray) -> np.ndarray:
        return np.digitize(values, self.cuts).astype(float) if self.cuts else values

    def randomised(self) -> "Additive":
        intercept, noise = (0.0, 1.0) if self.standard else (self.intercept + self.noise, self.noise)
        return Additive(intercept=intercept, noise=noise, cuts=self.cuts, standard=self.standard)

    @property
    def column_type(self) -> ColumnType:
        return "continuous" if not self.cuts else "binary" if len(self.cuts) == 1 else "ordinal"

    def shifted(self) -> "Additive":
        """The mean moves by one standard deviation of the noise, which grows by a quarter."""
        return replace(self, intercept=self.intercept + self.noise, noise=1.25 * self.noise)

    def inhibited(self, parent: str) -> "Additive":
        """The parent's effect is halved, and the mean moves against it."""
        place = self.parents.index(parent)
        weights = tuple(weight / 2 if at == place else weight for at, weight in enumerate(self.weights))
        return replace(self, weights=weights, intercept=self.intercept - self.weights[place])


@dataclass(frozen=True, eq=False)
class Categorical:
    """`table[i, j, ...]` holds the probability of each level when the parents are at their levels i, j, ..."""

    parents: tuple[str, ...]
    table: np.ndarray
    levels: tuple[str, ...]

    def draw(self, parents: Sequence[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
        bounds = self.table.cumsum(axis=-1)[tuple(column.astype(np.intp) for column in parents)]
        return (rng.random((rows, 1)) >= bounds[..., :-1]).sum(axis=1)

    def randomised(self) -> "Categorical":
        return Categorical((), np.full(len(self.levels), 1 / len(self.levels)), self.levels)

    @property
    def column_type(self) -> ColumnType:
        return "binary" if len(self.levels) == 2 else "categorical"

    def shifted(self) -> "Categorical":
        """Two cases in five are pushed to the level that the table favours least."""
        rarest = self.table.reshape(-1, len(self.levels)).sum(axis=0).argmin()
        return replace(self, table=0.6 * self.table + 0.4 * np.eye(len(self.levels))[rarest])

    def inhibited(self, parent: str) -> "Categorical":
        """In half of the cases the parent acts as if it were at its first level."""
        return replace(self, table=(self.table + self.table.take([0], axis=self.parents.index(parent))) / 2)


Mechanism = Additive | Categorical


def additive_parts(mechanisms: Mapping[str, Mechanism]) -> dict[str, Additive]:
    return {name: part for name, part in mechanisms.items() if isinstance(part, Additive)}


def weight_matrix(parts: Mapping[str, Additive]) -> np.ndarray:
    """Effect by cause, in the order of the parts."""
    node, weights = {name: number for number, name in enumerate(parts)}, np.zeros((len(parts), len(parts)))
    for name, part in parts.items():
        weights[node[name], [node[parent] for parent in part.parents]] = part.weights
    return weights


def random_weights(count: int, rng: np.random.Generator, weakest: float = WEAKEST) -> list[float]:
    return (rng.uniform(weakest, STRONGEST, count) * rng.choice([-1, 1], count)).tolist()
