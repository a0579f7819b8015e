"""Linear systems with noise of a chosen shape."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import satcausal as sc

NOISES: dict[str, Callable[[np.random.Generator, Any], np.ndarray]] = {
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "Laplace": lambda rng, shape: rng.laplace(0, 0.5**0.5, shape),
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
}
Arcs = set[tuple[str, str]]


def sample(
    seed: int, kind: str, variables: int = 8, degree: int = 3, rows: int = 2000, hidden: int = 0
) -> tuple[pd.DataFrame, Arcs, Arcs]:
    """The rows, the true arrows and the confounded pairs."""
    network = sc.random_network(variables, seed, degree=degree, confounders=hidden)
    names = list(network.mechanisms)
    effects = np.zeros((len(names),) * 2)
    for effect, mechanism in enumerate(network.mechanisms.values()):
        assert isinstance(mechanism, sc.Additive)
        effects[[names.index(parent) for parent in mechanism.parents], effect] = mechanism.weights
    values = NOISES[kind](np.random.default_rng(seed), (rows, len(names))) @ np.linalg.inv(np.eye(len(names)) - effects)
    arcs, confounded = ({(a, b) for a, b in pairs} for pairs in network.truth.values())
    return pd.DataFrame(values, columns=names)[list(network.observed)], arcs, confounded
