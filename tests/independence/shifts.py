"""Two studies whose mechanism is the same or is not, and how often the shift test tells."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from satcausal.independence.shift import ShiftTest
from satcausal.tables.table import ColumnType, Table

ALPHA, REPEATS = 0.01, 1000

Draw = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]

C: ColumnType = "continuous"

MECHANISMS: dict[str, tuple[tuple[ColumnType, ColumnType, ColumnType], Draw]] = {
    "linear, Gaussian": ((C, C, C), lambda a, b, rng: a - b / 2 + rng.normal(size=len(a))),
    "heavy tails (t, 3)": ((C, C, C), lambda a, b, rng: a - b / 2 + rng.standard_t(3, len(a))),
    "skewed noise": ((C, C, C), lambda a, b, rng: a - b / 2 + rng.lognormal(size=len(a))),
    "spread grows with a cause": ((C, C, C), lambda a, b, rng: a + np.exp(a / 2) * rng.normal(size=len(a))),
    "curved": ((C, C, C), lambda a, b, rng: 2 * np.sin(a) + np.abs(b) + rng.normal(size=len(a))),
    "continuous on discrete": (("binary", "categorical", C), lambda a, b, rng: a * b + rng.normal(size=len(a))),
    "binary on continuous": ((C, C, "binary"), lambda a, b, rng: rng.binomial(1, special.expit(a - b))),
    "three levels on mixed": ((C, "binary", "ordinal"), lambda a, b, rng: rng.binomial(2, special.expit(a - b))),
    "all discrete": (("binary", "categorical", "binary"), lambda a, b, rng: rng.binomial(1, special.expit(a - b / 2))),
}

_CUTS = {"binary": [0.0], "categorical": [-0.5, 0.5]}


def study(mechanism: str, rows: int, moved: float, change: float, rng: np.random.Generator) -> Table:
    """The causes a and b are `moved`, and the response sees a larger by `change` than the table says."""
    types, draw = MECHANISMS[mechanism]
    causes = rng.normal(moved, 1 + moved / 4, (2, rows))
    a, b = (np.digitize(x, _CUTS[kind]) if kind in _CUTS else x for x, kind in zip(causes, types, strict=False))
    return Table(("a", "b", "y"), np.column_stack([a, b, draw(a + change, b, rng)]).astype(float), types)


def rejections(mechanism: str, rows: int, change: float, repeats: int = REPEATS) -> dict[str, Any]:
    rng, log_p = np.random.default_rng(0), []
    for _ in range(repeats):
        first, second = study(mechanism, rows, 0, 0, rng), study(mechanism, rows, 0.7, change, rng)
        log_p.append(ShiftTest(first, second, first.names)(2, (0, 1)).log_p)
    return {"rate": float(np.mean(np.array(log_p) < np.log(ALPHA))), "undecidable": float(np.isnan(log_p).mean())}
