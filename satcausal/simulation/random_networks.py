"""Random causal models, and random changes to one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Literal, get_args

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.simulation.mechanisms import (
    SHAPES,
    Additive,
    Categorical,
    Mechanism,
    additive_parts,
    random_weights,
    weight_matrix,
)
from satcausal.simulation.network import Network, Seed
from satcausal.simulation.network_files import MAX_TABLE_CELLS

ModelName = Literal["linear", "discrete", "nonlinear", "cyclic"]
MODELS = get_args(ModelName)
LOG_ODDS = (1.2, 2.2)
"""The sizes of discrete effects: clear in a thousand rows, and short of determining the effect."""
MAX_FEEDBACK = 0.8
"""The spectral radius of a loop. At 1 it would never settle."""
_CURVES = [shape for shape in SHAPES if shape != "line"]


def random_network(
    variables: int, seed: Seed = 0, *, model: str = "linear", degree: float = 2, confounders: int = 0, levels: int = 2
) -> Network:
    """A network over V0, V1, ..., whose names and order do not give the causal order away.

    Parameters
    ----------
    model
        "linear", "discrete", "nonlinear", or "cyclic" (linear, with a feedback loop for each ten variables).
    degree
        The mean number of directed edges at a variable; a small network gets at most every pair.
    confounders
        The number of hidden common causes H0, H1, ..., each of another pair.
    levels
        Of each discrete variable.
    """
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    pairs = math.comb(variables, 2)
    if confounders > pairs:
        raise InputError(f"confounders is {confounders}, but {variables} variables have {pairs} pairs. Give fewer.")
    rng = np.random.default_rng(seed)
    order = [f"V{number}" for number in rng.permutation(variables)]
    hidden = tuple(f"H{number}" for number in range(confounders))
    parents: dict[str, list[str]] = {name: [] for name in (*(f"V{number}" for number in range(variables)), *hidden)}
    for cause, effect in _random_pairs(order, min(pairs, round(variables * degree / 2)), rng):
        parents[effect].append(cause)
    if model == "cyclic":
        _close_loops(parents, max(1, variables // 10), rng)
    for cause, pair in zip(hidden, _random_pairs(order, confounders, rng), strict=True):
        for effect in pair:
            parents[effect].append(cause)
    labels = tuple(f"c{level}" for level in range(levels))
    mechanisms: dict[str, Mechanism] = {
        name: _categorical(causes, [levels] * len(causes), labels, rng)
        if model == "discrete"
        else _additive(causes, model == "nonlinear", rng)
        for name, causes in parents.items()
    }
    return Network(_damped(mechanisms) if model == "cyclic" else mechanisms, hidden)


def rewired(network: Network, edges: int, seed: Seed = 0) -> Network:
    """An acyclic network with this many arcs between observed variables changed: in turn one removed, one added."""
    if network.cyclic:
        raise InputError("The arcs of a cyclic network cannot be changed. Use an acyclic one.")
    rng = np.random.default_rng(seed)
    mechanisms, shown = dict(network.mechanisms), set(network.observed)
    sorter = TopologicalSorter({name: mechanism.parents for name, mechanism in mechanisms.items()})
    sorter.prepare()
    ready: list[str] = []
    order = []
    while sorter.is_active():  # a causal order drawn at random, so that no direction is favoured
        ready += sorter.get_ready()
        order.append(ready.pop(rng.integers(len(ready))))
        sorter.done(order[-1])
    order = [name for name in order if name in shown]
    arcs = [arc for arc in network.arcs if shown.issuperset(arc)]
    pairs = math.comb(len(order), 2)
    if edges > pairs:
        raise InputError(f"{edges} edges are to change, but the network has {pairs} pairs. Change fewer.")
    additions = max(edges - len(arcs), min(pairs - len(arcs), (edges + int(rng.integers(2))) // 2))
    present = set(arcs)
    added = [pair for pair in _random_pairs(order, additions + len(arcs), rng) if pair not in present][:additions]
    curved = any(isinstance(mechanism, Additive) and mechanism.shapes for mechanism in mechanisms.values())
    for place in rng.choice(len(arcs), edges - additions, replace=False):
        cause, effect = arcs[place]
        mechanisms[effect] = _without(mechanisms[effect], cause)
    for cause, effect in added:
        mechanisms[effect] = _with(mechanisms[effect], cause, mechanisms[cause], curved, rng)
    return Network(mechanisms, network.hidden)


def _random_pairs(order: Sequence[str], count: int, rng: np.random.Generator) -> list[tuple[str, str]]:
    """Distinct pairs, the earlier first, drawn by number so that they need not all be listed."""
    numbers = rng.choice(math.comb(len(order), 2), count, replace=False).tolist()
    later = [(1 + math.isqrt(1 + 8 * number)) // 2 for number in numbers]
    return [(order[number - math.comb(b, 2)], order[b]) for number, b in zip(numbers, later, strict=True)]


def _close_loops(parents: dict[str, list[str]], loops: int, rng: np.random.Generator) -> None:
    """Let some variables feed back into a cause that lies one to three steps above them."""
    effects = [name for name, causes in parents.items() if causes]
    if not effects:
        raise InputError("A cyclic model needs at least one edge. Raise the degree.")
    feedback = []
    for effect in rng.permutation(effects)[:loops].tolist():
        cause = effect
        for _ in range(rng.integers(1, 4)):
            cause = str(rng.choice(parents[cause] or [cause]))
        feedback.append((effect, cause))
    for effect, cause in feedback:
        parents[cause].append(effect)


def _damped(mechanisms: Mapping[str, Mechanism]) -> dict[str, Mechanism]:
    """Weaken the loops until they settle. The bound is on absolute weights, so it holds under any intervention."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    linear = additive_parts(mechanisms)
    node, effects = {name: number for number, name in enumerate(linear)}, weight_matrix(linear)
    _, component = connected_components(effects, connection="strong")
    for label in np.flatnonzero(np.bincount(component) > 1):
        loop = np.ix_(component == label, component == label)
        effects[loop] *= min(1, MAX_FEEDBACK / np.abs(np.linalg.eigvals(np.abs(effects[loop]))).max())
    return {
        name: replace(part, weights=tuple(float(effects[node[name], node[parent]]) for parent in part.parents))
        for name, part in linear.items()
    }


def _additive(parents: Sequence[str], curved: bool, rng: np.random.Generator) -> Additive:
    weights = random_weights(len(parents), rng)
    shapes = rng.choice(_CURVES, len(parents)).tolist() if curved else []
    return Additive(tuple(parents), tuple(weights), shapes=tuple(shapes))


def _categorical(
    parents: Sequence[str], sizes: Sequence[int], levels: tuple[str, ...], rng: np.random.Generator
) -> Categorical:
    mechanism = Categorical((), rng.dirichlet(np.full(len(levels), 20)), levels)  # near even, so that no level is rare
    for parent, size in zip(parents, sizes, strict=True):
        mechanism = _tilted(mechanism, parent, size, rng)
    return mechanism


def _tilted(mechanism: Categorical, parent: str, size: int, rng: np.random.Generator) -> Categorical:
    """Each level of a new parent raises the odds of a level of the child, so that no edge is too faint to see."""
    levels = len(mechanism.levels)
    if mechanism.table.size * size > MAX_TABLE_CELLS:
        raise InputError(f"A probability table would have over {MAX_TABLE_CELLS:,} cells. Lower degree or levels.")
    favoured = rng.permutation(levels)[np.arange(size) % levels]
    odds = np.exp(rng.uniform(*LOG_ODDS) * np.eye(levels)[favoured] / (1.5 if levels == 2 else 1))
    table = (mechanism.table[..., None, :] + 1e-3) * odds  # a level that was impossible can be raised too
    return Categorical((*mechanism.parents, parent), table / table.sum(axis=-1, keepdims=True), mechanism.levels)


def _with(mechanism: Mechanism, name: str, parent: Mechanism, curved: bool, rng: np.random.Generator) -> Mechanism:
    if isinstance(mechanism, Categorical):
        if not isinstance(parent, Categorical):
            raise InputError("The arcs of a network of mixed types cannot be changed. Use variables of one type.")
        return _tilted(mechanism, name, len(parent.levels), rng)
    term = _additive([name], curved, rng)
    scale = mechanism.noise / parent.noise if isinstance(parent, Additive) else 1
    weights, shapes = (*mechanism.weights, term.weights[0] * scale), mechanism.shapes + term.shapes
    return replace(mechanism, parents=(*mechanism.parents, name), weights=weights, shapes=shapes)


def _without(mechanism: Mechanism, parent: str) -> Mechanism:
    place = mechanism.parents.index(parent)

    def rest(parts: tuple) -> tuple:
        return parts[:place] + parts[place + 1 :]

    if isinstance(mechanism, Categorical):
        return replace(mechanism, parents=rest(mechanism.parents), table=mechanism.table.mean(axis=place))
    parents, weights, shapes = map(rest, (mechanism.parents, mechanism.weights, mechanism.shapes))
    return replace(mechanism, parents=parents, weights=weights, shapes=shapes)
