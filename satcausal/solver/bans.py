"""Clauses against what a candidate graph has and must not: a walk, a directed path or a cycle."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Step, ancestors, directed_path
from satcausal.solver.constraints import Ancestry, Connection, Setting
from satcausal.solver.formula import Formula


def against_walk(formula: Formula, graph: MixedGraph, connection: Connection, granted: int = 0) -> list[int] | None:
    """Literals of which one must hold if the graph's connecting walk is to go; None if it has no such walk.

    Nodes in `granted` are taken to be ancestors of the anchors.
    """
    walks = connection.walks(graph, granted)
    if not walks.reached >> connection.y & 1:
        return None
    setting, steps = connection.setting, walks.shortest(connection.y)
    literals, exact = [], set()
    for position, ((_, before, node), (_, after, _)) in enumerate(pairwise(steps)):
        if before[2] == ">" and after[0] == "<":
            exact |= {position, position + 1}
            if not (connection.anchors | setting.fixed | granted) >> node & 1:
                literals += _against_path(formula, graph, setting, node, connection.anchors | granted, or_held=True)
        else:
            exact.add(position if before[2] == "-" else position + 1)
            if setting.constant >> node & 1:
                literals.append(formula.held[setting, node])
    # An edge that gives no inner node its tail, and meets no collider, may be of any kind.
    return literals + [
        -(formula.edge(a, marks, b) if position in exact else formula.joined(a, b, setting.cut))
        for position, (a, marks, b) in enumerate(steps)
    ]


def against_ancestry(formula: Formula, graph: MixedGraph, ancestry: Ancestry) -> list[int]:
    return _against_path(formula, graph, ancestry.setting, ancestry.x, ancestry.targets, ancestry.or_held)


def _against_path(
    formula: Formula, graph: MixedGraph, setting: Setting, source: int, targets: int, or_held: bool
) -> list[int]:
    goal = targets | setting.held if or_held else targets
    path = [source] if goal >> source & 1 else directed_path(graph, source, goal, setting.cut)
    by_reading = (setting.constant & ~targets) >> path[-1] & 1
    return _against_arrows(formula, path) + ([-formula.held[setting, path[-1]]] if by_reading else [])


def _against_arrows(formula: Formula, path: Sequence[int]) -> list[int]:
    return [-formula.arrow(a, b) for a, b in pairwise(path)]


def against_cycles(formula: Formula, graph: MixedGraph, suspects: Sequence[Step]) -> dict[Step, list[int]]:
    """A shortest cycle through each suspect arrow that lies on one."""
    return {
        (a, marks, b): _against_arrows(formula, [a, *path])
        for a, marks, b in suspects
        if graph.children[a] >> b & 1 and (path := directed_path(graph, b, 1 << a))
    }


def against_non_mag(
    formula: Formula, graph: MixedGraph, whole: Setting, inseparable: Sequence[int]
) -> Iterator[list[int]]:
    """In a MAG no node is an ancestor of its spouse, and every inseparable pair is joined."""
    for a in range(graph.size):
        for b in members(graph.spouses[a] and graph.spouses[a] & ancestors(graph, 1 << a)):
            yield [-formula.confounded(a, b), *_against_arrows(formula, directed_path(graph, b, 1 << a))]
        for b in members(inseparable[a] & ~(graph.parents[a] | graph.children[a] | graph.spouses[a])):
            apart = Connection(0, whole, False, a, b, whole.measured, 1 << a | 1 << b)
            if a < b and (literals := against_walk(formula, graph, apart)):
                yield [formula.joined(a, b), *literals]
