"""The short ways in which a wanted connection or ancestry can hold. They only steer the search."""

from collections.abc import Iterator
from itertools import islice, pairwise

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.solver.constraints import Connection, Constraint
from satcausal.solver.formula import FALSE, Formula

MOST_PATHS = 60


def short_explanations(formula: Formula, constraint: Constraint) -> int:
    """A new literal which, when assumed, lets the constraint hold only by a short path without colliders."""
    setting, graph = constraint.setting, formula.candidates
    if isinstance(constraint, Connection):
        paths = _paths(graph, constraint.x, 1 << constraint.y, ~(constraint.blocked | setting.fixed))
    else:
        paths = _paths(graph, constraint.x, constraint.targets, ~setting.measured if constraint.or_held else -1)
    ways = []
    for path in islice(paths, MOST_PATHS):
        if isinstance(constraint, Connection):
            needs = [[formula.joined(a, b, setting.cut)] for a, b in pairwise(path)]
            for a, b, c in zip(path, path[1:], path[2:], strict=False):
                needs.append([formula.arrow(b, a, setting.cut), formula.arrow(b, c, setting.cut)])
                if setting.constant >> b & 1:
                    needs.append([-formula.held[setting, b]])
        else:
            needs = [[formula.arrow(a, b, setting.cut)] for a, b in pairwise(path)]
        if len(path) == 2:
            ways.append(needs[0][0])
        elif all(set(clause) != {FALSE} for clause in needs):
            ways.append(formula.solver.new_variable())
            for clause in needs:
                formula.add([-ways[-1], *clause])
    short = formula.solver.new_variable()
    formula.add([-short, -constraint.selector, *ways])
    return short


def _paths(graph: MixedGraph, source: int, targets: int, inner: int) -> Iterator[tuple[int, ...]]:
    """Paths of at most three edges, shortest first."""

    def around(node: int) -> int:
        return graph.parents[node] | graph.children[node] | graph.spouses[node]

    inner &= ~(targets | 1 << source)
    firsts = list(members(around(source) & inner))
    yield from ((source, end) for end in members(around(source) & targets))
    yield from ((source, first, end) for first in firsts for end in members(around(first) & targets))
    for first in firsts:
        for second in members(around(first) & inner):
            yield from ((source, first, second, end) for end in members(around(second) & targets))
