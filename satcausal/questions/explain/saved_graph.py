"""A saved single graph, read back into positions: its marks, its triples and its members."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from satcausal.graphs.bitsets import bitset
from satcausal.graphs.completions import Completions
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Triples
from satcausal.graphs.separation import ancestors
from satcausal.learners.adjacency.skeleton import Pair, ordered
from satcausal.learners.whole.background import Background
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record
from satcausal.studies.knowledge import Knowledge


@dataclass
class _SavedTriples(Triples):
    """A triple on an edge whose marks clashed says nothing."""

    disputed: set[Pair] = field(default_factory=set)

    def is_unshielded(self, graph: MixedGraph, a: int, b: int, c: int) -> bool:
        return super().is_unshielded(graph, a, b, c) and self.disputed.isdisjoint((ordered(a, b), ordered(b, c)))


class SavedGraph:
    """`graph` holds the edges that are present, and `widest` all that are listed."""

    def __init__(self, record: Record) -> None:
        self.record, self.names = record, record.variables
        self.node = node = {name: position for position, name in enumerate(self.names)}
        self.hidden = record.graph not in ("cpdag", "dag")
        self.edges = {ordered(node[edge.a], node[edge.b]): edge for edge in record.edges}
        listed = [((node[edge.a], edge.marks, node[edge.b]), edge.status) for edge in record.edges]
        self.graph = MixedGraph(len(node), (edge for edge, status in listed if status == "present"))
        self.widest = MixedGraph(len(node), (edge for edge, _ in listed))
        derivation = record.derivation
        ambiguous = {(node[a], node[b], node[c]) for a, b, c in derivation.ambiguous}
        disputed = {ordered(node[a], node[b]) for a, _, b, *_ in derivation.refused}
        self.triples = _SavedTriples(set(), ambiguous, self._is_collider, disputed)
        stated = Knowledge(**derivation.knowledge)
        self.knowledge = Background.of(stated, self.names)
        self.under_intervention = Background.of(stated, self.names, [name for s in record.studies for name in s.cut])

    @cached_property
    def completions(self) -> Completions:
        limits = self.under_intervention
        lost = limits.lost_causes(self.graph, self.hidden)

        def admits(graph: MixedGraph) -> bool:
            return not limits or (not limits.barred_arrows(graph) and limits.lost_causes(graph, self.hidden) == lost)

        return Completions(self.graph, self.triples, self.hidden, admits)

    def separation(self, a: int, b: int) -> Finding | None:
        return next((each.find(self.names[a], self.names[b]) for each in self.record.separations), None)

    def named(self, graph: MixedGraph) -> NamedEdges:
        return [(self.names[a], marks, self.names[b]) for a, marks, b in graph.edges()]

    def _is_collider(self, path: Sequence[int]) -> bool | None:
        if self.record.separations:
            found = self.separation(path[0], path[-1])
            return None if found is None else self.names[path[-2]] not in found.given
        # An imported PAG has no tests, but any one member separates the ends by their ancestors.
        member = self._one_member
        selected = bitset(node for node in range(member.size) if member.undirected[node])
        return not ancestors(member, 1 << path[0] | 1 << path[-1] | selected) >> path[-2] & 1

    @cached_property
    def _one_member(self) -> MixedGraph:
        return self.completions.first_guess(self.graph)
