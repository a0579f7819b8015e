"""Ancestors, descendants and inducing paths of many nodes of one graph."""

from collections.abc import Iterable, Sequence

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Walks
from satcausal.solver.constraints import Setting


class Lineage:
    """Each node's ancestors and descendants under one intervention, worked out when first asked for."""

    def __init__(self, graph: MixedGraph, cut: int = 0) -> None:
        self._graph, self._cut = graph, cut
        self._above, self._below = [0] * graph.size, [0] * graph.size

    def renew(self, below: Sequence[int], above: Iterable[int]) -> dict[int, int]:
        """Arrows changed, with these nodes below and above them. Returns the ancestors gained or lost, by node."""
        known, changed = self._above, {}
        old = [known[node] for node in below]
        for node in below:
            known[node] = 0
        for node in above:
            self._below[node] = 0
        for node, had in zip(below, old, strict=True):
            if had != (has := known[node] or self.above(1 << node)):
                changed[node] = had ^ has
        return changed

    def above(self, nodes: int) -> int:
        return _reach(self._graph.parents, self._above, nodes, self._cut, 0)

    def below(self, nodes: int) -> int:
        return _reach(self._graph.children, self._below, nodes, 0, self._cut)


def _reach(steps: Sequence[int], known: list[int], nodes: int, dead_ends: int, barred: int) -> int:
    """As `closure`, but it notes what each of the nodes reaches, and leaps over those noted before."""
    found = 0
    while nodes:
        source = nodes.bit_length() - 1
        if not (reached := known[source]):
            waiting = 1 << source
            while waiting:
                node = waiting.bit_length() - 1
                if known[node]:
                    reached |= known[node]
                else:
                    reached |= 1 << node
                    if not dead_ends >> node & 1:
                        waiting |= steps[node]
                waiting &= ~(reached | barred)
            known[source] = reached
        found |= reached
        nodes &= ~found
    return found


def inseparable(graph: MixedGraph, nodes: int, setting: Setting, lineage: Lineage) -> dict[int, int]:
    """For each of the nodes, the measured ones that an inducing path joins to it.

    A pair is looked at from below, so a node's descendants may be missing unless they are among the nodes.
    """
    cut, measured, hidden = setting.cut, setting.measured, ~(setting.measured | setting.held)
    joined, done = dict.fromkeys(members(nodes), 0), 0
    for x in joined:
        above = lineage.above(1 << x | setting.held)
        walks = Walks(graph, 1 << x, hidden, above, cut)
        found = walks.reached & measured
        # Any other path goes on from a collider reached here, which must then be an ancestor of the far end.
        if stopped := walks.heads & ~(above | graph.children[x]):
            below = lineage.below(1 << x)
            ends = lineage.below(stopped & ~below) & measured & ~(found | below | done)
            if ends:
                for y in members(ends & Walks(graph, 1 << x, hidden, above | lineage.above(ends), cut).reached):
                    found |= Walks(graph, 1 << x, hidden, above | lineage.above(1 << y), cut, 1 << y).reached & 1 << y
        for y in members(found & nodes & ~joined[x]):
            joined[y] |= 1 << x
        joined[x] |= found
        done |= 1 << x
    return joined
