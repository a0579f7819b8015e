"""What every whole-graph learner returns, and its record."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import Orientation, Triples
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.skeleton import Skeleton, ends_of
from satcausal.records.findings import Finding, Kind
from satcausal.records.methods import Derivation
from satcausal.records.record import Conflict, Edge, GraphKind, Record, Status
from satcausal.records.separations import Separations


class Overruled(NamedTuple):
    """What the tests found, and the knowledge that won against it."""

    kind: Kind
    nodes: tuple[int, ...]
    by: tuple[Finding, ...]


@dataclass
class Learned:
    """`graph` holds the edges that are present, and `unsettled` the marks and status of the others.

    `applied` are the conclusions that set the marks, and `clashes` those that were refused. `cut_short` says that
    the time ran out.
    """

    graph: MixedGraph
    kind: GraphKind
    skeleton: Skeleton
    triples: Triples
    clashes: list[Orientation] = field(default_factory=list)
    derivation: Derivation = field(default_factory=Derivation)
    applied: list[Orientation] = field(default_factory=list)
    unsettled: dict[Pair, tuple[str, Status]] = field(default_factory=dict)
    overruled: list[Overruled] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cut_short: bool = False

    def record(self, method: str, test: IndependenceTest, study: str) -> Record:
        recorder = _Recorder(self, test.names, study, test.log_alpha)
        return replace(recorder.record(method), tests=test.count, separations=[recorder.separations()])

    def fitted_record(self, method: str, names: tuple[str, ...], study: str) -> Record:
        """Of a graph that rests on no tests."""
        return _Recorder(self, names, study).record(method)


class _Recorder:
    def __init__(self, learned: Learned, names: tuple[str, ...], study: str, log_alpha: float = 0) -> None:
        self.learned, self.skeleton, self.names, self.study = learned, learned.skeleton, names, study
        self.log_alpha = log_alpha

    def record(self, method: str) -> Record:
        learned, graph = self.learned, self.learned.graph
        edges = self._edges()
        limited = sorted(pair for pair in self.skeleton.limited if graph.adjacent(*pair))
        overruled = [Conflict(self._finding(kind, nodes), by) for kind, nodes, by in learned.overruled]
        derivation = replace(
            learned.derivation,
            rules=[self._step(found) for found in learned.applied if graph.adjacent(found.a, found.b)],
            refused=[self._step(found) for found in learned.clashes],
            ambiguous=[list(self._named(triple)) for triple in sorted(learned.triples.ambiguous)],
            limited=[list(self._named(pair)) for pair in limited],
        )
        notes = list(learned.notes)
        if learned.cut_short:
            notes.append("The time ran out, so edges may be undecided and marks left open. Allow more time.")
        if untested := sum(edge.status == "undecided" and edge.log_p is None for edge in edges):
            notes.append(f"The rows or the time were too few for {untested:,} of the pairs, so they are undecided.")
        if limited:
            notes.append(
                f"For {len(limited):,} of the edges, the depth or too few rows left some sets untried. "
                "Those edges are weaker evidence."
            )
        return Record(
            method,
            self.names,
            edges,
            graph=learned.kind,
            complete=not learned.cut_short and all(edge.status != "undecided" for edge in edges),
            conflicts=[*overruled, *self._clashes()],
            notes=notes,
            derivation=derivation,
        )

    def _edges(self) -> list[Edge]:
        names, skeleton = self.names, self.skeleton
        present: dict[Pair, tuple[str, Status]] = {(a, b): (m, "present") for a, m, b in self.learned.graph.edges()}
        listed = present | self.learned.unsettled
        pairs, states, (low, high) = list(listed), list(listed.values()), ends_of(listed)
        order, edges = np.argsort(low * len(names) + high), []
        for place, log_p in zip(order.tolist(), skeleton.log_p[low[order], high[order]].tolist(), strict=True):
            (a, b), (marks, status) = pairs[place], states[place]
            if log_p == -np.inf:
                edges.append(Edge(names[a], names[b], marks, status))
            else:
                given = self._named(skeleton.given.get(pairs[place], ()))
                edges.append(Edge(names[a], names[b], marks, status, given=given, log_p=round(log_p, 4)))
        return edges

    def separations(self) -> Separations:
        skeleton = self.skeleton
        strength = skeleton.log_p - self.log_alpha
        np.maximum(strength, 0, out=strength)
        np.fill_diagonal(strength, np.nan)
        a, b = ends_of([*skeleton.graph.pairs(), *skeleton.unexplained])
        strength[a, b] = strength[b, a] = np.nan
        matrices = strength, skeleton.log_p, skeleton.rows, np.array(1)
        return Separations(self.study, self.names, *matrices, skeleton.separating_sets())

    def _finding(self, kind: Kind, nodes: tuple[int, ...]) -> Finding:
        """With the test of its first and last node."""
        pair, skeleton = ordered(nodes[0], nodes[-1]), self.skeleton
        if kind == "does-not-cause" or (log_p := skeleton.log_p.item(pair)) == -np.inf:
            return Finding(kind, self._named(nodes), self.study, strength=0.0)
        given, strength = self._named(skeleton.sepset(*pair)), round(abs(log_p - self.log_alpha), 4)
        rows = skeleton.rows.item(pair) or None
        return Finding(kind, self._named(nodes), self.study, given, strength, round(log_p, 4), rows)

    def _clashes(self) -> Iterable[Conflict]:
        by_pair = defaultdict(list)
        for found in self.learned.clashes:
            by_pair[found.a, found.b].append(found)
        for (a, b), refused in by_pair.items():
            wanted = [
                f"{self.names[a]} {found.pattern} {self.names[b]} ({found.rule}"
                f"{' on ' if found.because else ''}{', '.join(self._named(found.because))})"
                for found in refused
            ]
            rival = "each other" if len(wanted) > 1 else "other marks or the knowledge"
            note = f"{' and '.join(wanted)} clashed with {rival}, so the edge keeps the marks that it had."
            first = refused[0]
            if first.rule == "collider":
                yield Conflict(self._finding("collider", first.because), note=note)
            else:
                yield Conflict(
                    self._finding("does-not-cause", (b, a) if first.pattern[2] == ">" else (a, b)), note=note
                )

    def _step(self, found: Orientation) -> list[str]:
        """a, the pattern, b, the rule, and the nodes that it used."""
        return [self.names[found.a], found.pattern, self.names[found.b], found.rule, *self._named(found.because)]

    def _named(self, nodes: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, nodes))
