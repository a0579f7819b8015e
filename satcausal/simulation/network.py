"""A causal model that is known, to sample from and to score against."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain, combinations
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.graphs.bitsets import closure, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.simulation.mechanisms import Additive, Categorical, Mechanism, additive_parts, weight_matrix
from satcausal.tables.table import Table

Seed = int | np.random.Generator


@dataclass(frozen=True)
class Network:
    """A mechanism for each variable. The `hidden` ones act, but appear in no sample."""

    mechanisms: Mapping[str, Mechanism]
    hidden: tuple[str, ...] = ()

    @property
    def observed(self) -> tuple[str, ...]:
        hidden = set(self.hidden)
        return tuple(name for name in self.mechanisms if name not in hidden)

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """The (parent, child) pairs, hidden variables included."""
        return [(parent, name) for name, mechanism in self.mechanisms.items() for parent in mechanism.parents]

    @property
    def cyclic(self) -> bool:
        return self.causal_order() is None

    @property
    def truth(self) -> dict[str, list[list[str]]]:
        """The graph over the observed variables, where a path through hidden ones counts as an edge."""
        return projected(self.arcs, self.observed)

    def hiding(self, names: Iterable[str]) -> "Network":
        hidden = tuple(dict.fromkeys((*self.hidden, *names)))
        self._check_names(hidden, "hidden")
        return Network(self.mechanisms, hidden)

    def intervened(self, intervention: Mapping[str, str]) -> "Network":
        """A "hard" target is drawn at random, whatever its parents. A "soft" one keeps them, and is shifted.
        An "activity" one is left as it is, but its effect on each child is weakened."""
        self._check_names(intervention, "intervention")
        mechanisms = dict(self.mechanisms)
        for name, kind in intervention.items():
            if kind == "activity":
                mechanisms |= {
                    child: part.inhibited(name) for child, part in mechanisms.items() if name in part.parents
                }
            elif kind in ("hard", "soft"):
                mechanisms[name] = mechanisms[name].randomised() if kind == "hard" else mechanisms[name].shifted()
            else:
                raise unknown("kind of intervention", kind, ("hard", "soft", "activity"), name)
        return Network(mechanisms, self.hidden)

    def sample(self, rows: int, seed: Seed = 0, intervention: Mapping[str, str] | None = None) -> Table:
        """Independent rows of the observed variables. A cyclic network is sampled at its equilibrium."""
        if intervention:
            return self.intervened(intervention).sample(rows, seed)
        rng = np.random.default_rng(seed)
        order = self.causal_order()
        columns = self._equilibrium(rows, rng) if order is None else {}
        for name in order or ():
            mechanism = self.mechanisms[name]
            columns[name] = mechanism.draw([columns[parent] for parent in mechanism.parents], rows, rng)
        names = self.observed
        levels = {name: part.levels for name in names if isinstance(part := self.mechanisms[name], Categorical)}
        types = tuple(self.mechanisms[name].column_type for name in names)
        return Table(names, np.array([columns[name] for name in names], float).T, types, levels)

    def causal_order(self) -> list[str] | None:
        """Causes first, or None if there is a cycle."""
        try:
            return list(
                TopologicalSorter({name: part.parents for name, part in self.mechanisms.items()}).static_order()
            )
        except CycleError:
            return None

    def _equilibrium(self, rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        noise = []
        for name, part in self.mechanisms.items():
            if not isinstance(part, Additive) or part.shapes or part.cuts:
                raise InputError(f"The network has a cycle, and {name!r} is not linear. Remove an arc of the cycle.")
            noise.append(replace(part, weights=()).draw([], rows, rng))
        effects = weight_matrix(additive_parts(self.mechanisms))
        if np.abs(np.linalg.eigvals(effects)).max() >= 1:
            raise InputError("The network's feedback grows without end, so it has no equilibrium. Weaken its cycles.")
        return dict(zip(self.mechanisms, np.linalg.solve(np.eye(len(effects)) - effects, noise), strict=True))

    def _check_names(self, names: Iterable[str], place: str) -> None:
        for name in names:
            if name not in self.mechanisms:
                raise unknown("variable", name, self.mechanisms, place)


def projected(arcs: Sequence[tuple[Hashable, str]], observed: Sequence[str]) -> dict[str, list[list[str]]]:
    """The "directed" and "confounded" pairs of the observed variables. All others are hidden."""
    names: list[Any] = list(dict.fromkeys([*observed, *chain(*arcs)]))
    node, shown = {name: number for number, name in enumerate(names)}, (1 << len(observed)) - 1
    children = MixedGraph(len(names), ((node[a], "-->", node[b]) for a, b in arcs)).children

    def effects(name: Hashable) -> list[str]:
        reached = closure(children, children[node[name]], dead_ends=shown) & shown
        return sorted(names[other] for other in members(reached) if other != node[name])

    confounded = {pair for name in names[len(observed) :] for pair in combinations(effects(name), 2)}
    directed = [[name, effect] for name in sorted(observed) for effect in effects(name)]
    return {"directed": directed, "confounded": [list(pair) for pair in sorted(confounded)]}


def columns(table: Table) -> dict[str, np.ndarray]:
    """A sample as `Study` and data frames take it, with labels in place of their positions."""
    return {
        name: np.array(table.levels[name])[column.astype(np.intp)] if name in table.levels else column
        for name, column in zip(table.names, table.values.T, strict=True)
    }
