"""What the experiments on local and active learners compare with: a DAG's local structure, read off its arcs."""

import random
from collections.abc import Callable, Sequence
from itertools import combinations

import satcausal as sc
from satcausal.simulation.metrics import true_cpdag

Arcs = Sequence[tuple[str, str]]


def random_dag(seed: int, sizes: tuple[int, int], densities: tuple[float, float]) -> tuple[list[str], Arcs]:
    rng = random.Random(seed)
    names = [f"V{node}" for node in range(rng.randint(*sizes))]
    density = rng.uniform(*densities)
    return names, [pair for pair in combinations(rng.sample(names, len(names)), 2) if rng.random() < density]


def parents(arcs: Arcs, target: str) -> set[str]:
    return {a for a, b in arcs if b == target}


def children(arcs: Arcs, target: str) -> set[str]:
    return {b for a, b in arcs if a == target}


def neighbours(arcs: Arcs, target: str) -> set[str]:
    return parents(arcs, target) | children(arcs, target)


def blanket(arcs: Arcs, target: str) -> set[str]:
    return neighbours(arcs, target).union(*(parents(arcs, child) for child in children(arcs, target))) - {target}


def ancestors(arcs: Arcs, target: str) -> set[str]:
    found = [target]
    for name in found:
        found.extend(parents(arcs, name).difference(found))
    return set(found[1:])


def cpdag_edges(arcs: Arcs, target: str) -> set[str]:
    """As `LocalStructure.edges` writes them."""
    open_pairs = [{a, b} for a, marks, b in true_cpdag(arcs) if marks == "---"]
    return {
        f"{target} --- {b if a == target else a}" if {a, b} in open_pairs else f"{a} --> {b}"
        for a, b in arcs
        if target in (a, b)
    }


def perfect_experiments(arcs: Arcs, names: Sequence[str]) -> Callable[[str], sc.Oracle]:
    return lambda variable: sc.Oracle([arc for arc in arcs if arc[1] != variable], names)
