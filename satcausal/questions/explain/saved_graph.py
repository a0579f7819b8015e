"""A saved single graph, read back into positions: its marks, its triples, its members and the rules behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from satcausal.graphs.bitsets import bitset
from satcausal.graphs.completions import Completions
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import Triples
from satcausal.graphs.separation import ancestors
from satcausal.learners.whole.background import Background
from satcausal.records.findings import Finding
from satcausal.records.record import Record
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

    def _is_collider(self, path: Sequence[int]) -> bool | None:
        if self.record.separations:
            found = self.separation(path[0], path[-1])
            return None if found is None else self.names[path[-2]] not in found.given
        # An imported or fitted PAG has no tests, but any one member separates the ends by their ancestors.
        member = self._one_member
        selected = bitset(node for node in range(member.size) if member.undirected[node])
        return not ancestors(member, 1 << path[0] | 1 << path[-1] | selected) >> path[-2] & 1

    @cached_property
    def _one_member(self) -> MixedGraph:
        if (fitted := self.record.derivation.fitted) is not None:
            return MixedGraph.from_named(fitted, self.names)
        return self.completions.first_guess(self.graph)


_NO_COLLIDER = "{0} points into {1}, and {1} was found to be no common effect of {0} and {2}"
_WORDS = {
    "collider": "{0} and {2} are separated without {1}, so {1} is a common effect of theirs",
    "Meek 1": _NO_COLLIDER,
    "Meek 2": "{0} causes {1}, which causes {2}, and the other direction would close a cycle",
    "Meek 3": "{1} is no common effect of {0} and {2}, so it causes one of them, and both cause {3}",
    "Meek 4": "the other direction would close a cycle or make {0} a common effect of {1} and {3}",
    "R1": _NO_COLLIDER,
    "R2": "if {2} caused {0}, it would contradict the marks on the way from {0} through {1}",
    "R3": "{1} causes {0} or {2}, and {3} causes neither",
    "R4": "the path {all} is discriminating, so the set that separates its ends settles the marks",
    "R5": "any arrowhead on the cycle {all} would spread round it, so the sample was selected",
    "R6": "no arrowhead can meet the undirected edge between {0} and {1}",
    "R7": "{1} is no common effect of {0} and {2}, whichever mark the circle on the edge from {0} hides",
    "R8": "{0} is an ancestor of {2} through {1}",
    "R9": "an arrowhead at {0} would direct a second route, through {1}, from {0} to {2}",
    "R10": "{1} is no common effect of {0} and {2}, so it directs a route through one of them to a cause of {3}",
    "IC* 2": "genuine causes lead along {all}",
    "noise": "what {0} leaves of {1} is independent of {0}, but what {1} leaves of {0} depends on {1}",
    "knowledge": "the knowledge, or the intervention, allows no other mark",
    "order": "the given order says so",
}


def rule_sentence(step: Sequence[str]) -> str:
    """For a step as a record keeps it: a, the pattern, b, the rule, and the nodes that it used."""
    a, pattern, b, rule, *because = step
    if "*" in pattern:
        end, mark = (b, pattern[2]) if pattern[0] == "*" else (a, pattern[0])
        conclusion = f"The edge between {a} and {b} has {'a tail' if mark == '-' else 'an arrowhead'} at {end}"
    else:
        conclusion = f"{b} --> {a}" if pattern == "<--" else f"{a} {pattern} {b}"
    return f"{conclusion} ({rule}): {_WORDS[rule].format(*because, all=', '.join(because))}."
