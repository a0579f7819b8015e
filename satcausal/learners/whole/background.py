"""Knowledge and hard interventions, as limits on the graph of one data set."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from satcausal.graphs.bitsets import bitset, closure, members, union
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.partial import possible_children, shortest_route, without_step
from satcausal.graphs.rules import Orientation, Rule, Triples
from satcausal.graphs.separation import ancestors, descendants
from satcausal.learners.adjacency.skeleton import Known
from satcausal.records.findings import Finding
from satcausal.studies.knowledge import Knowledge

RULE = "knowledge"


@dataclass(frozen=True)
class Background:
    """Pairs are (cause, effect), by position.

    Attributes
    ----------
    apart
        Pairs with no edge of any kind, the smaller node first.
    causes
        The ancestry that is stated or follows from what is.
    barred
        For a variable, the bitset of those that it cannot cause, even through others.
    cut
        The targets of a hard intervention. The graph is that of the system under it.
    """

    names: tuple[str, ...] = ()
    stated: Knowledge = field(default_factory=Knowledge)
    required: frozenset[Pair] = frozenset()
    forbidden: frozenset[Pair] = frozenset()
    apart: frozenset[Pair] = frozenset()
    causes: frozenset[Pair] = frozenset()
    barred: dict[int, int] = field(default_factory=dict)
    cut: frozenset[int] = frozenset()

    @classmethod
    def of(cls, knowledge: Knowledge, names: Sequence[str], cut: Collection[str] = ()) -> "Background":
        """The knowledge must be consistent. It may name further variables, and what follows through them counts."""
        if not knowledge and not cut:
            return cls(tuple(names), knowledge)
        groups = (group for kind, groups in vars(knowledge).items() if kind != "exogenous" for group in groups)
        mentioned = (name for group in (*groups, knowledge.exogenous) for name in group)
        node = {name: position for position, name in enumerate(dict.fromkeys([*names, *cut, *mentioned]))}
        size, targets = len(names), {node[name] for name in cut}

        def pairs(groups: Sequence[Sequence[str]]) -> set[Pair]:
            return {(node[a], node[b]) for a, b in groups}

        def measured(found: Collection[Pair]) -> frozenset[Pair]:
            return frozenset((a, b) for a, b in found if a != b and max(a, b) < size)

        required = pairs(knowledge.required_edges)
        arrows = required | pairs(knowledge.causes)
        known = MixedGraph(len(node), ((a, "-->", b) for a, b in arrows))
        denied = [bitset(node[name] for name in knowledge.exogenous)] * len(node)
        for a, b in pairs(knowledge.does_not_cause) | {(b, a) for a, b in arrows}:
            denied[a] |= 1 << b
        earlier = 0
        for tier in knowledge.tiers:
            for name in tier:
                denied[node[name]] |= earlier
            earlier |= bitset(node[name] for name in tier)
        has_parents = bitset(b for _, b in arrows)
        barred = {}
        for a in range(size):
            others = union(denied, ancestors(known, 1 << a))
            others |= ancestors(known, others & has_parents) | bitset(targets)
            if others := others & ((1 << size) - 1) & ~(1 << a):
                barred[a] = others
        # A known cause may have acted through a target, so under the intervention only direct ones are sure to remain.
        left = {(a, b) for a, b in arrows if b not in targets and ((a, b) in required or targets <= {a})}
        remaining = MixedGraph(len(node), ((a, "-->", b) for a, b in left))
        causes = [(a, b) for a in {a for a, _ in left} for b in members(descendants(remaining, 1 << a))]
        apart = {ordered(a, b) for a, b in pairs(knowledge.not_adjacent)}
        limits = required & left, pairs(knowledge.forbidden_edges), apart, causes
        direct, forbidden, unjoined, ancestry = map(measured, limits)
        measured_targets = frozenset(target for target in targets if target < size)
        return cls(tuple(names), knowledge, direct, forbidden, unjoined, ancestry, barred, measured_targets)

    def __bool__(self) -> bool:
        return self._says_anything

    @cached_property
    def _says_anything(self) -> bool:
        return bool(self.stated or self.cut)

    @cached_property
    def kept(self) -> frozenset[Pair]:
        """The edges that no test may remove."""
        return frozenset(ordered(a, b) for a, b in self.required)

    @cached_property
    def known(self) -> Known:
        return Known(self.kept, self.stated.tier_of(self.names) if self.stated.tiers else None)

    def cannot_cause(self, a: int, b: int) -> bool:
        return bool(self.barred.get(a, 0) >> b & 1)

    def against_arrow(self, a: int, b: int) -> Finding | None:
        """The knowledge that rules out a direct effect of a on b, if any does."""
        pair: tuple[str, ...] = (self.names[a], self.names[b]) if self.names else ()
        if b in self.cut:
            return Finding("exogenous", pair[1:], source="intervention")
        if ordered(a, b) in self.apart:
            return Finding("not-joined", pair, source="not_adjacent")
        if (b, a) in self.required:
            return Finding("edge", pair[::-1], source="required_edges")
        if (b, a) in self.causes:
            return Finding("causes", pair[::-1], source="causes")
        if self.cannot_cause(a, b):
            in_tiers = self._tier.get(pair[0], -1) > self._tier.get(pair[1], len(self._tier))
            source = "tiers" if in_tiers else "exogenous" if b in self._exogenous else "does_not_cause"
            return Finding("does-not-cause", pair, source=source)
        return Finding("no-edge", pair, source="forbidden_edges") if (a, b) in self.forbidden else None

    def excludes_edge(self, a: int, b: int, hidden: bool) -> bool:
        """Whether the pair can have no edge. A `hidden` common cause can join most pairs."""
        if hidden and not {a, b} & self.cut and (a in self._exogenous) == (b in self._exogenous):
            return ordered(a, b) in self.apart
        return bool(self.against_arrow(a, b) and self.against_arrow(b, a))

    def known_marks(self, a: int, b: int, hidden: bool) -> str | None:
        """The pattern that the knowledge alone gives an edge, if it gives one."""
        for x, y, arrow in ((a, b, "-->"), (b, a, "<--")):
            is_source = x in self.cut or (x in self._exogenous and y not in self._exogenous)
            if (x, y) in self.causes or is_source or (not hidden and self.against_arrow(y, x)):
                return arrow
        pattern = f"{'<' if self.cannot_cause(a, b) else '*'}-{'>' if self.cannot_cause(b, a) else '*'}"
        return None if pattern == "*-*" else pattern

    def barred_arrows(self, graph: MixedGraph) -> set[Pair]:
        """The arrows on directed paths from a variable to one that it cannot cause."""
        arrows = set()
        for below, above in self._danger_zones(graph):
            arrows |= {(a, b) for a in members(below & above) for b in members(graph.children[a] & above)}
        return arrows

    def lost_causes(self, graph: MixedGraph, hidden: bool) -> list[Pair]:
        """The known causes from which no path could be directed to their effect."""
        steps = possible_children(graph, hidden) if self.causes else []
        return sorted((a, b) for a, b in self.causes if not closure(steps, 1 << a) >> b & 1)

    def rules(self, hidden: bool) -> tuple[Rule, ...]:
        """What follows from the knowledge as other marks are set."""
        open_end, head = ("o-*", "<-*") if hidden else ("---", "<--")

        def no_barred_path(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
            for below, above in self._danger_zones(graph):
                for a in members(below):
                    yield from (Orientation(a, head, b, RULE) for b in graph.matching(a, open_end) if above >> b & 1)

        def only_route(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
            steps = possible_children(graph, hidden) if self.causes else []
            for a, b in self.causes:
                if not descendants(graph, 1 << a) >> b & 1:
                    for u, v in pairwise(shortest_route(steps, a, b)):
                        if not shortest_route(without_step(steps, u, v), a, b):
                            yield Orientation(u, "-->", v, RULE, (a, b))

        def no_indirect_route(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
            # A tail in a PAG says "ancestor", so a forbidden edge rules it out only if no other route is left.
            steps = possible_children(graph, hidden) if hidden and self.forbidden else []
            for a, b in self.forbidden:
                if graph.has(a, "o-*", b) and not shortest_route(without_step(steps, a, b), a, b):
                    yield Orientation(a, "<-*", b, RULE)

        return (no_barred_path, only_route, no_indirect_route) if self else ()

    def objections(self, before: MixedGraph, after: MixedGraph, changed: set[Pair], hidden: bool) -> set[Pair]:
        """Those of the changed edges whose new marks go against the knowledge."""
        wrong = {ordered(a, b) for a, b in self.barred_arrows(after)}
        indirect = [(a, b) for a, b in self.forbidden if hidden and after.has(a, "-->", b)]
        if self.causes or indirect:
            old, new = possible_children(before, hidden), possible_children(after, hidden)
            needed = [(a, b, old, new) for a, b in self.causes]
            needed += [(a, b, without_step(old, a, b), without_step(new, a, b)) for a, b in indirect]
            for a, b, was, now in needed:
                if not shortest_route(now, a, b):
                    route = pairwise(shortest_route(was, a, b))
                    wrong |= {ordered(a, b), *(ordered(u, v) for u, v in route if not now[u] >> v & 1)}
        return wrong & changed

    def _danger_zones(self, graph: MixedGraph) -> Iterator[tuple[int, int]]:
        """Pairs of sets such that no arrow may lead from the first into the second."""
        return ((descendants(graph, sources), ancestors(graph, others)) for others, sources in self._groups.items())

    @cached_property
    def _groups(self) -> dict[int, int]:
        groups: dict[int, int] = defaultdict(int)
        for source, others in self.barred.items():
            groups[others] |= 1 << source
        return groups

    @cached_property
    def _exogenous(self) -> set[int]:
        return {node for node, name in enumerate(self.names) if name in self.stated.exogenous}

    @cached_property
    def _tier(self) -> dict[str, int]:
        return {name: number for number, tier in enumerate(filter(None, self.stated.tiers)) for name in tier}


NOTHING = Background()
