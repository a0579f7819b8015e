"""Clauses that hold of every graph, and that an engine with all edges open would take too long to learn.

Left to itself it refutes an ancestry path by path, and a detour variable by variable, one round for each.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations

from satcausal.graphs.bitsets import members
from satcausal.records.findings import Finding
from satcausal.solver.constraints import Ancestry, Connection, Constraint, Setting
from satcausal.solver.engine import Engine
from satcausal.solver.proofs.focus import InPlay

UNCUT = Setting(None)
MOST_ORDERED = 32
"""The clauses about ancestry grow with the cube of the variables in play."""


class Lemmas:
    """Each method adds only what it has not added before."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._formula, self._is_ancestor = engine, engine.formula, engine.regions.is_ancestor
        self._taught: set[object] = set()

    def about_ancestry(self, findings: Iterable[Finding], in_play: InPlay) -> None:
        """What the findings say of ancestry, and its logic among the variables in play."""
        if len(in_play.names) > MOST_ORDERED:
            return
        constraints = self._constraints(one for one in findings if one.kind != "separated")
        for constraint in filter(self._is_new, constraints):
            self._add([-constraint.selector, *clause] for clause in self._meaning(constraint))
        nodes = sorted(self._engine.node[name] for name in in_play.names)
        for cut, setting in ({0: UNCUT} | {one.setting.cut: one.setting for one in constraints}).items():
            if self._is_new((cut, in_play)):
                self._add(self._order(setting, nodes))
                for hub in in_play.hubs:
                    self._add(self._steps(setting, nodes, self._engine.node[hub]))

    def about_detours(self, findings: Collection[Finding], hub: str, middles: Iterable[str]) -> None:
        """The hub's separations among the findings ban the walks of two edges by way of each of the `middles`."""
        node = self._engine.node
        if new := [node[middle] for middle in middles if self._is_new((hub, middle))]:
            for apart in self._constraints(one for one in findings if one.kind == "separated" and hub in one.variables):
                assert isinstance(apart, Connection)
                for middle in new:
                    self._add([-apart.selector, *clause] for clause in self._detours(apart, node[hub], middle))

    def _meaning(self, constraint: Constraint) -> Iterator[list[int]]:
        setting = constraint.setting
        if constraint.wanted:
            for x, goal in constraint.ancestries():
                yield [self._is_ancestor(setting, x, target) for target in members(goal)]
        elif isinstance(constraint, Ancestry):
            for target in members(constraint.narrowest_goal):
                yield [-self._is_ancestor(setting, constraint.x, target)]

    def _order(self, setting: Setting, nodes: Sequence[int]) -> Iterator[list[int]]:
        """Ancestry is transitive and acyclic, and an intervention only takes it away."""
        above = {(a, b): self._is_ancestor(setting, a, b) for a, b in permutations(nodes, 2)}
        for (a, b), atom in above.items():
            yield [-self._formula.arrow(a, b, setting.cut), atom]
            if setting.cut:
                yield [-atom] if setting.cut >> b & 1 else [-atom, self._is_ancestor(UNCUT, a, b)]
        yield from ([-above[a, b], -above[b, a]] for a, b in combinations(nodes, 2))
        yield from ([-above[a, b], -above[b, c], above[a, c]] for a, b, c in permutations(nodes, 3))

    def _steps(self, setting: Setting, nodes: Sequence[int], hub: int) -> Iterator[list[int]]:
        """A directed path from the hub has a first arrow, and one into it a last."""
        new_variable, everyone = self._formula.solver.new_variable, range(len(self._engine.variables))
        for way in (1, -1):
            ends = ((hub, other)[::way] for other in everyone)
            arrows = [self._formula.arrow(a, b, setting.cut) for a, b in ends]
            elsewhere = new_variable()
            yield [-elsewhere, *(arrows[other] for other in everyone if other not in nodes)]
            for end in (node for node in nodes if node != hub):
                steps = {other: new_variable() for other in nodes if other not in (hub, end)}
                for other, step in steps.items():
                    yield [-step, arrows[other]]
                    yield [-step, self._is_ancestor(setting, *(other, end)[::way])]
                yield [-self._is_ancestor(setting, *(hub, end)[::way]), arrows[end], elsewhere, *steps.values()]

    def _detours(self, apart: Connection, hub: int, middle: int) -> Iterator[list[int]]:
        formula, setting, cut, end = self._formula, apart.setting, apart.setting.cut, apart.x + apart.y - hub
        if middle in (hub, end):
            return
        for into in (formula.arrow(end, middle, cut), formula.confounded(end, middle, cut)):
            yield [-formula.confounded(hub, middle, cut), -into, -formula.arrow(middle, hub, cut)]
        if not (setting.measured | setting.fixed | setting.constant) >> middle & 1:
            yield [-formula.arrow(middle, hub, cut), -formula.joined(middle, end, cut)]
            yield [-formula.arrow(middle, end, cut), -formula.joined(middle, hub, cut)]

    def _constraints(self, findings: Iterable[Finding]) -> list[Constraint]:
        known = self._engine.constraints
        return [known[literal] for literal in map(self._engine.literal, findings) if literal in known]

    def _is_new(self, topic: object) -> bool:
        is_new = topic not in self._taught
        self._taught.add(topic)
        return is_new

    def _add(self, clauses: Iterable[list[int]]) -> None:
        for clause in clauses:
            self._formula.add(clause)
