"""A large network from copies of a small one (Tsamardinos, Statnikov, Brown and Aliferis, FLAIRS 2006).

One root of each later copy gets a parent in an earlier copy, in a way that keeps the root's own distribution. So each
copy, taken alone, is distributed as the original, which keeps a real network's numbers.
"""

import math
from dataclasses import replace

import numpy as np

from satcausal.core.errors import InputError
from satcausal.simulation.mechanisms import Additive, Categorical, Mechanism
from satcausal.simulation.network import Network
from satcausal.simulation.settings import MAX_VARIABLES

LINK = 0.6
"""A root's correlation with its new parent; or for categories, the share of cases in which it follows the parent."""
ROWS = 100_000
"""Of the sample from which a parent's distribution is taken."""


def tiled(network: Network, tiles: int, rng: np.random.Generator) -> Network:
    """The copies of x are x_1, x_2, ..."""
    if (size := tiles * len(network.mechanisms)) > MAX_VARIABLES:
        raise InputError(f"That makes {size:,} variables, over the limit of {MAX_VARIABLES:,}. Give fewer tiles.")
    roots = [name for name, part in network.mechanisms.items() if not part.parents]
    if not roots or len(set(map(type, network.mechanisms.values()))) > 1:
        raise InputError(
            "Only a network of one type, with a variable that has no cause, can be tiled. Leave out tiles."
        )
    sample = network.sample(min(ROWS, 200 * ROWS // len(network.mechanisms)), rng)
    mechanisms: dict[str, Mechanism] = {}
    for tile in range(1, tiles + 1):
        for name, part in network.mechanisms.items():
            mechanisms[f"{name}_{tile}"] = replace(part, parents=tuple(f"{parent}_{tile}" for parent in part.parents))
        if tile > 1:
            root, column = roots[rng.integers(len(roots))], int(rng.integers(len(sample.names)))
            name, values = sample.names[column], sample.values[:, column]
            parent, own = f"{name}_{rng.integers(1, tile)}", network.mechanisms[root]
            mechanisms[f"{root}_{tile}"] = (
                _correlated(own, parent, values)
                if isinstance(own, Additive)
                else _coupled(own, parent, np.bincount(values.astype(np.intp), minlength=len(sample.levels[name])))
            )
    return Network(mechanisms, tuple(f"{name}_{tile}" for tile in range(1, tiles + 1) for name in network.hidden))


def _correlated(root: Additive, parent: str, values: np.ndarray) -> Additive:
    weight = float(LINK * root.noise / values.std())
    noise = root.noise * math.sqrt(1 - LINK**2)
    return Additive((parent,), (weight,), root.intercept - weight * float(values.mean()), noise)


def _coupled(root: Categorical, parent: str, counts: np.ndarray) -> Categorical:
    """To follow the parent is to lie at the same quantile."""
    theirs, ours = (np.append(0, shares.cumsum() / shares.sum()) for shares in (counts + 1e-6, root.table))
    overlap = (np.minimum.outer(theirs[1:], ours[1:]) - np.maximum.outer(theirs[:-1], ours[:-1])).clip(0)
    following = overlap / overlap.sum(axis=1, keepdims=True)
    return Categorical((parent,), LINK * following + (1 - LINK) * root.table, root.levels)
