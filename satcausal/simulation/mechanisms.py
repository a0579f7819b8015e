"""How a simulated variable follows from its parents, and what an intervention does to that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "line": lambda x: x,
    "step": lambda x: 1.5 * np.tanh(2 * x),
    "wave": lambda x: 2 * np.sin(x),
    "valley": lambda x: 1.5 * (np.abs(x) - 1),
    "hinge": lambda x: 1.5 * np.maximum(x, 0) - 0.5,
}


@dataclass(frozen=True)
class Additive:
    """A weighted sum of the parents plus Gaussian noise. Each parent may first pass through one of `SHAPES`."""

    parents: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float = 0.0
    noise: float = 1.0
    shapes: tuple[str, ...] = ()

    def draw(self, parents: Sequence[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
        values = rng.normal(self.intercept, self.noise, rows)
        for column, weight, shape in zip(parents, self.weights, self.shapes or ["line"] * len(parents), strict=True):
            values += weight * SHAPES[shape](column)
        return values

    def randomised(self) -> "Additive":
        return Additive(intercept=self.intercept + self.noise, noise=self.noise)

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

    def shifted(self) -> "Categorical":
        """Two cases in five are pushed to the level that the table favours least."""
        rarest = self.table.reshape(-1, len(self.levels)).sum(axis=0).argmin()
        return replace(self, table=0.6 * self.table + 0.4 * np.eye(len(self.levels))[rarest])

    def inhibited(self, parent: str) -> "Categorical":
        """In half of the cases the parent acts as if it were at its first level."""
        return replace(self, table=(self.table + self.table.take([0], axis=self.parents.index(parent))) / 2)


Mechanism = Additive | Categorical
