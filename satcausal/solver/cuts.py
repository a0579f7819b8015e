"""Clauses for what a candidate graph lacks.

Short explanations only steer the search. Cuts list every way of getting further than the graph does, at any length.
"""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from satcausal.graphs.bitsets import members, union
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Walks, ancestors, descendants, directed_path
from satcausal.solver.constraints import Ancestry, Connection, Constraint, Setting
from satcausal.solver.formula import FALSE, Formula
from satcausal.solver.regions import Regions


class Cuts:
    """Any graph that lacks the walk gives a valid cut. The larger the graph, the stronger the cut."""

    def __init__(self, formula: Formula, regions: Regions) -> None:
        self._formula, self._regions = formula, regions
        self._linked: set[int] = set()
        self._ancestries: dict[tuple[Setting, int, int], Ancestry] = {}

    def refute(self, constraint: Constraint, upper: MixedGraph) -> bool:
        """If even all edges of `upper` together are not enough, add clauses that show it."""
        setting = constraint.setting
        if isinstance(constraint, Ancestry):
            goal = constraint.widest_goal
            if goal >> constraint.x & 1 or directed_path(upper, constraint.x, goal, setting.cut):
                return False
            self._below(constraint, upper)
            return True
        passable, y = ~(constraint.blocked | setting.fixed), 1 << constraint.y
        if Walks(upper, 1 << constraint.x, passable, 0, setting.cut, y).reached & y:  # spares finding the ancestors
            return False
        colliders = ancestors(upper, constraint.anchors | setting.fixed | setting.constant, setting.cut)
        sides = [(constraint.x, constraint.y), (constraint.y, constraint.x)]
        forward = Walks(upper, 1 << constraint.x, passable, colliders, setting.cut, y)
        if forward.reached & y:
            return False
        walks = forward, Walks(upper, y, passable, colliders, setting.cut)
        side = int(walks[1].reached.bit_count() < walks[0].reached.bit_count())
        ways, stopped = self._beyond(constraint, *sides[side], walks[side], passable, colliders)
        if stopped.bit_count() > _FEW_COLLIDERS:
            self._formula.add([-constraint.selector, *ways, *self._ways_into(colliders, setting)])
        else:
            for ancestry in self._demand(constraint, ways, stopped):
                self._below(ancestry, upper)
        return True

    def exclude(self, constraint: Constraint, graph: MixedGraph, is_true: Callable[[int], bool]) -> None:
        """Add clauses that the solver's model, whose graph breaks the constraint, does not satisfy."""
        if isinstance(constraint, Ancestry):
            self._below(constraint, graph)
            self._above(constraint, graph)
            return
        setting = constraint.setting
        passable = ~(constraint.blocked | setting.held)
        actual = ancestors(graph, constraint.anchors | setting.held, setting.cut)
        for source, target in ((constraint.x, constraint.y), (constraint.y, constraint.x)):
            # Ancestry is slow to refute, so leave it out where the walk fails even through any collider.
            colliders = -1
            walks = Walks(graph, 1 << source, passable, colliders, setting.cut, 1 << target)
            if walks.reached >> target & 1 or walks.reached.bit_count() > _SMALL_REACH:
                colliders = actual
                walks = Walks(graph, 1 << source, passable, colliders, setting.cut)
            for ancestry in self._demand(
                constraint, *self._beyond(constraint, source, target, walks, passable, colliders)
            ):
                if is_true(ancestry.selector):
                    self.exclude(ancestry, graph, is_true)

    def _beyond(
        self, connection: Connection, source: int, target: int, walks: Walks, passable: int, colliders: int
    ) -> tuple[list[int], int]:
        """The literals that would take the walks further, and the colliders that stop them."""
        formula, setting = self._formula, connection.setting
        candidates, cut = formula.candidates, setting.cut
        new_head = ~(walks.heads | cut | 1 << source)
        new_tail = (passable | setting.constant | 1 << target) & ~(walks.tails | 1 << source)
        clause = []
        for a in members(1 << source | walks.reached & passable):
            clause += [formula.arrow(a, b) for b in members(candidates.children[a] & new_head)]
        by_head = (1 << source | walks.heads & colliders | walks.tails & passable) & ~cut
        for a in members(by_head):
            clause += [formula.confounded(a, b) for b in members(candidates.spouses[a] & new_head)]
            clause += [formula.arrow(b, a) for b in members(candidates.parents[a] & new_tail)]
        clause += [-formula.held[setting, a] for a in members(walks.reached & setting.constant & ~passable)]
        return clause, walks.heads & ~by_head

    def _demand(self, connection: Connection, ways: list[int], stopped: int) -> list[Ancestry]:
        """One of the ways, or that a collider which stops the walks is an ancestor after all."""
        ancestries = [self._ancestry(connection.setting, a, connection.anchors) for a in members(stopped)]
        self._formula.add([-connection.selector, *ways, *(ancestry.selector for ancestry in ancestries)])
        return ancestries

    def _ancestry(self, setting: Setting, x: int, targets: int) -> Ancestry:
        if (setting, x, targets) not in self._ancestries:
            selector = self._formula.solver.new_variable()
            self._ancestries[setting, x, targets] = Ancestry(selector, setting, True, x, targets, or_held=True)
        return self._ancestries[setting, x, targets]

    def _below(self, ancestry: Ancestry, graph: MixedGraph) -> None:
        formula, setting = self._formula, ancestry.setting
        if ancestry.selector not in self._linked:  # so that the bans see an ancestry as soon as it is claimed
            self._linked.add(ancestry.selector)
            atoms = (self._regions.is_ancestor(setting, ancestry.x, target) for target in members(ancestry.widest_goal))
            formula.add([-ancestry.selector, *atoms])
        inside = descendants(graph, 1 << ancestry.x, setting.cut)
        next_door = union(formula.candidates.children, inside) & ~(inside | setting.cut)
        ways = [
            formula.arrow(a, b) for b in members(next_door) for a in members(formula.candidates.parents[b] & inside)
        ]
        formula.add([-ancestry.selector, *ways, *self._readings(ancestry, inside)])

    def _above(self, ancestry: Ancestry, graph: MixedGraph) -> None:
        inside = ancestors(graph, ancestry.goal, ancestry.setting.cut)
        ways = self._ways_into(inside, ancestry.setting)
        self._formula.add([-ancestry.selector, *ways, *self._readings(ancestry, ~inside)])

    def _ways_into(self, inside: int, setting: Setting) -> list[int]:
        formula, parents = self._formula, self._formula.candidates.parents
        return [formula.arrow(a, b) for b in members(inside & ~setting.cut) for a in members(parents[b] & ~inside)]

    def _readings(self, ancestry: Ancestry, nodes: int) -> list[int]:
        constant = nodes & ancestry.setting.constant if ancestry.or_held else 0
        return [self._formula.held[ancestry.setting, node] for node in members(constant)]


_FEW_COLLIDERS = 4
"""With more, one cut around the anchors' ancestors is much cheaper than one below each collider."""
_SMALL_REACH = 12
"""A cut around more nodes than this is too weak to be worth ignoring ancestry for."""


MOST_PATHS = 12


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
            ways.append(formula.implying(needs))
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
