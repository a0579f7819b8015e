"""What the experiments on local and active learners compare with: a DAG's local structure, read off its arcs."""

from collections.abc import Callable, Sequence

import satcausal as sc
from satcausal.simulation.metrics import true_cpdag

Arcs = Sequence[tuple[str, str]]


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
