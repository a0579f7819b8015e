"""The queries of a `combine` or `csat` result."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from satcausal.core.run import Run
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proof, Proofs
from satcausal.solver.sampling import Thinner, member_graphs
from satcausal.solver.summary import FIELDS, claims_about, status_of

SMALL = 8
"""Up to this many variables, an explanation is as good as always finished, so it is not hurried."""
POLISH_SECONDS = 1.0
LONGEST_SECONDS = 30.0


class RankedQueries:
    def __init__(self, record: Record) -> None:
        self._record, self._kept = record, Kept(record)

    @cached_property
    def _engine(self) -> Engine:
        return self._kept.engine()

    def causes(self, a: str, b: str, run: Run) -> Status:
        return self._solved_status(Finding("causes", (a, b)), run) if self._record.has_conclusions else "undecided"

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        return islice(member_graphs(self._kept, run), limit if self._record.has_conclusions else 0)

    def explain(self, claim: Finding, run: Run) -> Reason:
        """A run with a time limit is all spent, if need be, on making the set of findings minimal."""
        if not self._record.has_conclusions:
            clash = "No graph fits all the findings, so csat concludes nothing. Ask for its conflicts."
            why = clash if self._record.conflicts else "The run found no graph that fits. Raise its time limit."
            return Reason(claim, "undecided", steps=(why,))
        hurried = math.isinf(run.remaining) and len(self._record.variables) > SMALL
        run = Run(LONGEST_SECONDS) if math.isinf(run.remaining) else run
        status, known_support = self._recorded(claim)
        if status == "undecided":
            status = self._solved_status(claim, run)
        if status == "undecided":
            return Reason(claim, status, steps=("This was not settled in the time given.",))
        if status == "possible":
            with_it, without_it = self._examples(claim, run)
            late = ("An example was not found in the time given.",) if None in (with_it, without_it) else ()
            return Reason(claim, status, steps=late, with_it=with_it, without_it=without_it)
        denial = claim.denied() if status == "present" else claim
        proof = Proofs(self._kept, [denial]).against(denial, run, POLISH_SECONDS if hurried else math.inf)
        if not isinstance(proof, Proof):
            why = "No reason was found in the time given, so no findings are listed. Allow more time."
            return Reason(claim, status, minimal=False, steps=(why,))
        return Reason(
            claim,
            status,
            proof.findings,
            proof.minimal,
            support=max(proof.support, known_support),
            argument=proof.argument,
            exact_support=proof.exact,
        )

    def _recorded(self, claim: Finding) -> tuple[Status, float]:
        """The status in the summary, and the lower bound that it gives for the support."""
        if claim.kind == "causes":
            return "undecided", -math.inf
        for edge in self._record.edges:
            if {edge.a, edge.b} == set(claim.variables):
                same = claim if claim.kind == "edge" else Finding(claim.kind, (edge.a, edge.b))
                field = FIELDS[claims_about(edge.a, edge.b).index(same)]
                return getattr(edge, field), edge.support.get(field) or -math.inf
        return "absent", -math.inf

    def _solved_status(self, claim: Finding, run: Run) -> Status:
        return status_of(self._can_hold(claim, run), self._can_hold(claim.denied(), run))

    def _can_hold(self, claim: Finding, run: Run) -> bool | None:
        self._engine.go_home()
        return self._engine.solve([self._engine.literal(claim)], run).fits

    def _examples(self, claim: Finding, run: Run) -> Iterator[NamedEdges | None]:
        """A graph with the claim and one near it without, both rid of the spare edges around the pair."""
        engine, thinner = self._kept.engine(), Thinner(self._kept)
        ends = {engine.node[name] for name in claim.variables}
        for wanted in (claim, claim.denied()):
            example = None
            if engine.solve([engine.literal(wanted)], run).fits:
                edges = [edge for edge in engine.graph.edges() if len(engine.node) <= 20 or ends & {edge[0], edge[2]}]
                edges.sort(key=lambda edge: edge[1] != "<->")
                example = thinner.judge.named(thinner.thinned(engine, edges, [wanted]))
                engine.start_from(example)
            yield example
