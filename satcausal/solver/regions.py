"""Bans that cover every walk within a region at once, for constraints that single bans keep failing to enforce.

Reachability is spelt out as Horn clauses, which can only make a variable true when it should be. A region starts
empty and grows by the nodes of each offending walk.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import directed_path
from satcausal.solver.constraints import Ancestry, Connection, Setting
from satcausal.solver.formula import FALSE, TRUE, Formula


class Regions:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._variables: dict[tuple[object, ...], int] = defaultdict(formula.solver.new_variable)
        self._covered: dict[object, int] = defaultdict(int)

    def is_ancestor(self, setting: Setting, node: int, target: int) -> int:
        return TRUE if node == target else self._variables[setting.cut, node, target]

    def ban_cycles_through(self, whole: Setting, graph: MixedGraph, a: int, b: int) -> None:
        self._cover_path(whole, graph, b, 1 << a)
        self._formula.add([-self._formula.arrow(a, b), -self.is_ancestor(whole, b, a)])

    def ban_ancestry(self, ancestry: Ancestry, graph: MixedGraph) -> None:
        setting = ancestry.setting
        target = self._cover_path(setting, graph, ancestry.x, ancestry.goal)
        unless = FALSE if ancestry.targets >> target & 1 else -self._is_held(setting, target)
        self._formula.add([-ancestry.selector, -self.is_ancestor(setting, ancestry.x, target), unless])

    def ban_connection(self, connection: Connection, graph: MixedGraph) -> None:
        formula, setting, x, y = self._formula, connection.setting, connection.x, connection.y
        steps = connection.walks(graph).shortest(y)
        for (_, before, node), (_, after, _) in pairwise(steps):
            if before[2] == ">" and after[0] == "<":
                self._cover_path(setting, graph, node, connection.anchors | setting.held)
        state = partial(self._state, connection)
        for node, earlier in self._grow(connection, bitset([x, *(b for _, _, b in steps)])):
            if node not in (x, y):
                self._add_turns(connection, node)
            for other in members(earlier):
                for a, b in ((node, other), (other, node)):
                    if b != x and a != y:
                        formula.add([-state(a, "tail out"), -formula.arrow(a, b, setting.cut), state(b, "head in")])
                        formula.add(
                            [-state(a, "head out"), -formula.confounded(a, b, setting.cut), state(b, "head in")]
                        )
                        formula.add([-state(a, "head out"), -formula.arrow(b, a, setting.cut), state(b, "tail in")])

    def _state(self, connection: Connection, node: int, way: str) -> int:
        """An open walk from x can arrive at, or leave, the node by this mark."""
        if node == connection.x:
            return TRUE
        if node == connection.y:
            return -connection.selector
        if (connection.blocked | connection.setting.fixed) >> node & 1 and way.startswith("tail"):
            return FALSE if way == "tail out" else TRUE  # a dead end, so no clause is needed
        return self._variables[connection, node, way]

    def _add_turns(self, connection: Connection, node: int) -> None:
        formula, setting, state = self._formula, connection.setting, partial(self._state, connection, node)
        if not connection.blocked >> node & 1:
            for way_in, way_out in (("head in", "tail out"), ("tail in", "tail out"), ("tail in", "head out")):
                formula.add([self._is_held(setting, node), -state(way_in), state(way_out)])
        for anchor in members(connection.anchors | setting.fixed | setting.constant):
            counts = TRUE if connection.anchors >> anchor & 1 else self._is_held(setting, anchor)
            formula.add([-counts, -self.is_ancestor(setting, node, anchor), -state("head in"), state("head out")])

    def _is_held(self, setting: Setting, node: int) -> int:
        return TRUE if setting.fixed >> node & 1 else self._formula.held.get((setting, node), FALSE)

    def _cover_path(self, setting: Setting, graph: MixedGraph, source: int, goal: int) -> int:
        """Make `is_ancestor` follow the graph's path from the source to the goal, and return the node it ends at."""
        path = [source] if goal >> source & 1 else directed_path(graph, source, goal, setting.cut)
        above = partial(self.is_ancestor, setting, target=path[-1])
        for node, earlier in self._grow((setting.cut, path[-1]), bitset(path)):
            for other in members(earlier):
                for a, b in ((node, other), (other, node)):
                    self._formula.add([-self._formula.arrow(a, b, setting.cut), -above(b), above(a)])
        return path[-1]

    def _grow(self, region: object, nodes: int) -> Iterator[tuple[int, int]]:
        """Each node new to the region, with its candidate neighbours that are in it already."""
        candidates = self._formula.candidates
        for node in members(nodes & ~self._covered[region]):
            around = candidates.parents[node] | candidates.children[node] | candidates.spouses[node]
            yield node, around & self._covered[region]
            self._covered[region] |= 1 << node
