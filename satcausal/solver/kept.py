"""The findings that a record kept, the edges that they leave as candidates, and an engine for them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import BY_DESIGN, CERTAIN, Finding
from satcausal.records.record import Record, Regime, selection_edges
from satcausal.records.separations import Separations, square
from satcausal.solver.engine import Engine


def _closing(study: Separations, cut: Collection[str], dropped: Collection[Finding]) -> tuple[np.ndarray, np.ndarray]:
    """How strongly the study rules out each a -> b and each a <-> b. It says nothing of edges into its hard targets."""
    arrows = study.strength_without(dropped)
    if not (targets := [study.position[name] for name in cut if name in study.position]):
        return arrows, arrows
    arrows[:, targets] = np.nan
    confounded = arrows.copy()
    confounded[targets] = np.nan
    return arrows, confounded


@dataclass(frozen=True)
class Closures:
    """For a -> b and for a <-> b, the strength of the strongest separation that rules it out, or -inf."""

    node: dict[str, int]
    arrows: np.ndarray
    confounded: np.ndarray

    @classmethod
    def of(
        cls,
        variables: Sequence[str],
        regimes: Sequence[Regime],
        separations: Iterable[Separations],
        dropped: Collection[Finding] = (),
    ) -> "Closures":
        node = {name: position for position, name in enumerate(variables)}
        cut = {regime.name: regime.cut for regime in regimes}
        arrows, confounded = np.full((2, len(node), len(node)), -np.inf, np.float32)
        for study in separations:
            place = square([node[name] for name in study.variables])
            for most, strength in zip((arrows, confounded), _closing(study, cut[study.study], dropped), strict=True):
                most[place] = np.fmax(block := most[place], strength, out=block)
        return cls(node, arrows, confounded)

    def count(self, at_least: float = -1e30) -> int:
        """How many edges `candidates` leaves, before any pair is opened."""
        size = len(self.node)
        return int((self.arrows < at_least).sum() - size + ((self.confounded < at_least).sum() - size) // 2)

    def candidates(self, opened: Iterable[Sequence[str]] = (), at_least: float = -1e30) -> MixedGraph:
        """All edges of the `opened` pairs, and every edge that no separation of at least this strength rules out."""
        arrows, confounded = self.arrows < at_least, self.confounded < at_least
        for pair in opened:
            a, b = self.node[pair[0]], self.node[pair[1]]
            arrows[a, b] = arrows[b, a] = confounded[a, b] = confounded[b, a] = True
        edges = [(a, "-->", b) for a, b in np.argwhere(arrows).tolist() if a != b]
        edges += [(a, "<->", b) for a, b in np.argwhere(np.triu(confounded, 1)).tolist()]
        return MixedGraph(len(self.node), edges)


class Kept:
    """The evidence of a record, less what it dropped. The graphs that fit this are the ones its statuses are about."""

    def __init__(self, record: Record) -> None:
        self.record = record = record.with_contexts()
        self.dropped = record.dropped
        self.findings = [finding for finding in record.findings if finding not in self.dropped]
        self.closures = Closures.of(record.variables, record.studies, record.separations, self.dropped)
        for finding in self.findings:
            if finding.source == BY_DESIGN:
                self._close_by_design(finding)

    def _close_by_design(self, finding: Finding) -> None:
        """Edges that a context cannot have need no solver variable."""
        arrows, confounded = self.closures.arrows, self.closures.confounded
        context, *targets = (self.closures.node[name] for name in finding.variables)
        others = np.arange(len(arrows)) != context
        if finding.kind == "exogenous":
            arrows[others, context] = confounded[others, context] = confounded[context, others] = CERTAIN
        elif finding.kind == "acts-only-on":
            others[targets] = False
            arrows[context, others] = CERTAIN

    @cached_property
    def weakest(self) -> float:
        """The least strength of a kept finding."""
        strengths = [finding.strength for finding in self.findings]
        for study in self.record.separations:
            strengths.append(float(np.fmin.reduce(study.strength_without(self.dropped), None, initial=CERTAIN)))
        return min(strengths, default=CERTAIN)

    def has(self, finding: Finding) -> bool:
        return finding not in self.dropped

    def separations_within(self, candidates: MixedGraph) -> list[Finding]:
        """The kept separations of the pairs that have a candidate edge."""
        names = self.record.variables
        pairs = [(names[a], names[b]) for a, b in candidates.pairs()]
        found = (study.find(*pair) for study in self.record.separations for pair in pairs)
        return [finding for finding in found if finding and self.has(finding)]

    def strongest_within(self, candidates: MixedGraph) -> list[Finding]:
        """Of `separations_within`, only enough to rule each edge out as strongly. An engine takes up others in need."""
        closures, found = self.closures, []
        waiting = np.zeros((2, *closures.arrows.shape), bool)
        for a, b in candidates.pairs():
            waiting[0, a, b] = waiting[0, b, a] = waiting[1, a, b] = True
        cuts = {regime.name: regime.cut for regime in self.record.studies}
        for study in self.record.separations:
            place = square([closures.node[name] for name in study.variables])
            own = _closing(study, cuts[study.study], self.dropped)
            taken = np.zeros(own[0].shape, bool)
            for left, strength, most in zip(waiting, own, (closures.arrows, closures.confounded), strict=True):
                taken |= (is_strongest := left[place] & (strength == most[place]))
                left[place] &= ~is_strongest
            pairs = np.argwhere(np.triu(taken | taken.T)).tolist()
            found += [study.find(study.variables[a], study.variables[b]) for a, b in pairs]
        return [finding for finding in found if finding]

    def blank_engine(self, candidates: MixedGraph) -> Engine:
        """With nothing in force yet, starting from the graph that the run found to fit."""
        record = self.record
        engine = Engine(
            record.variables, record.studies, candidates, record.separations, ancestral=record.graph == "mag-summary"
        )
        engine.set_phases(record.example or [*(record.best or ()), *selection_edges(record.studies)])
        return engine

    def engine(self) -> Engine:
        """With everything committed."""
        candidates = self.closures.candidates()
        engine = self.blank_engine(candidates)
        engine.commit(map(engine.literal, [*self.findings, *self.separations_within(candidates)]), self.has)
        return engine
