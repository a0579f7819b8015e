"""Findings in the engine's terms: nodes, bitsets and a selector."""

from collections.abc import Mapping
from dataclasses import dataclass

from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Walks, ancestors
from satcausal.records.findings import Finding
from satcausal.records.record import Regime


@dataclass(eq=False, slots=True)
class Setting:
    """A regime as bitsets. `held` is the fixed variables, and the constant ones that the current model reads so."""

    name: str | None
    measured: int = 0
    cut: int = 0
    fixed: int = 0
    constant: int = 0
    held: int = 0

    @classmethod
    def of(cls, regime: Regime, node: Mapping[str, int]) -> "Setting":
        groups = regime.measured, regime.cut, regime.fixed, regime.constant
        measured, cut, fixed, constant = (bitset(node[name] for name in group) for group in groups)
        return cls(regime.name, measured, cut, fixed, constant & ~fixed, fixed)


@dataclass(eq=False, slots=True)
class Connection:
    """x and y are joined (or, unless `wanted`, are not) by a walk whose non-colliders are outside `blocked` and
    whose colliders are ancestors of `anchors`. Held variables count as both blocked and anchors."""

    selector: int
    setting: Setting
    wanted: bool
    x: int
    y: int
    blocked: int
    anchors: int

    @property
    def is_about_any_set(self) -> bool:
        return bool(self.blocked >> self.x & 1)

    def ancestries(self) -> list[tuple[int, int]]:
        """Given such a walk: nodes, each with others of which it is an ancestor of one.

        A walk leaves a hard target by arrows, until it meets a collider or its end.
        """
        goal = self.anchors | self.setting.fixed | self.setting.constant
        return [(end, goal & ~(1 << end)) for end in (self.x, self.y) if self.setting.cut >> end & 1]

    def walks(self, graph: MixedGraph, also_open: int = 0) -> Walks:
        """From x, until one reaches y."""
        held, cut = self.setting.held, self.setting.cut
        colliders = ancestors(graph, self.anchors | held | also_open, cut)
        return Walks(graph, 1 << self.x, ~(self.blocked | held), colliders, cut, 1 << self.y)

    def holds(self, graph: MixedGraph) -> bool:
        return bool(self.walks(graph).reached >> self.y & 1) == self.wanted


@dataclass(eq=False, slots=True)
class Ancestry:
    """x is an ancestor (or, unless `wanted`, is not) of a target or, if `or_held`, of a held variable."""

    selector: int
    setting: Setting
    wanted: bool
    x: int
    targets: int
    or_held: bool

    @property
    def goal(self) -> int:
        return self.targets | self.setting.held if self.or_held else self.targets

    @property
    def widest_goal(self) -> int:
        """However the constant variables are read."""
        return self.targets | (self.setting.fixed | self.setting.constant if self.or_held else 0)

    @property
    def narrowest_goal(self) -> int:
        return self.targets | (self.setting.fixed if self.or_held else 0)

    def ancestries(self) -> list[tuple[int, int]]:
        return [(self.x, self.widest_goal)]

    def holds(self, graph: MixedGraph) -> bool:
        return bool(ancestors(graph, self.goal, self.setting.cut) >> self.x & 1) == self.wanted


Constraint = Connection | Ancestry


def compile_finding(finding: Finding, selector: int, setting: Setting, node: Mapping[str, int]) -> Constraint | None:
    """None for a finding about single edges, which needs no walk."""
    nodes = [node[name] for name in finding.variables]
    about, wanted = finding.meaning.about, finding.meaning.affirms
    if about in ("inducing-path", "connection"):
        given = bitset(node[name] for name in finding.given)
        any_set = about == "inducing-path"
        blocked, anchors = (setting.measured, bitset(nodes)) if any_set else (given, given | bitset(nodes))
        return Connection(selector, setting, wanted, nodes[0], nodes[1], blocked, anchors)
    if about in ("triple", "ancestry"):
        triple = about == "triple"
        x = nodes.pop(1 if triple else 0)
        return Ancestry(selector, setting, wanted, x, bitset(nodes), or_held=triple)
    return None
