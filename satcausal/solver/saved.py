"""An engine for the findings that a result kept."""

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import BY_DESIGN, CERTAIN, Finding
from satcausal.records.record import Record
from satcausal.solver.candidates import Closures
from satcausal.solver.engine import Engine


class Kept:
    """The evidence of a record, less what it dropped. The graphs that fit this are the ones its statuses are about."""

    def __init__(self, record: Record) -> None:
        self.record = record = record.with_contexts()
        self.dropped = {conflict.finding for conflict in record.conflicts}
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

    def has(self, finding: Finding) -> bool:
        return finding not in self.dropped

    def separations_within(self, candidates: MixedGraph) -> list[Finding]:
        """The kept separations of the pairs that have a candidate edge."""
        names = self.record.variables
        pairs = [(names[a], names[b]) for a, b in candidates.pairs()]
        found = (study.find(*pair) for study in self.record.separations for pair in pairs)
        return [finding for finding in found if finding and self.has(finding)]

    def blank_engine(self, candidates: MixedGraph) -> Engine:
        """With nothing in force yet, starting from the graph that the run found to fit."""
        record = self.record
        engine = Engine(
            record.variables, record.studies, candidates, record.separations, ancestral=record.graph == "mag-summary"
        )
        engine.start_from(record.example or ())
        return engine

    def engine(self) -> Engine:
        """With everything committed."""
        candidates = self.closures.candidates()
        engine = self.blank_engine(candidates)
        engine.commit(map(engine.literal, [*self.findings, *self.separations_within(candidates)]), self.has)
        return engine
