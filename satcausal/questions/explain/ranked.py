"""The queries of a `combine` or `csat` result."""

import math
from collections.abc import Iterator
from functools import cached_property

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.questions.explain.queries import Examples, Queries, refuting
from satcausal.records.beliefs import Beliefs
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status, status_of
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proof, Proofs
from satcausal.solver.sampling import Thinner, member_graphs

SMALL = 8
"""Up to this many variables, an explanation is as good as always finished, so it is not hurried."""
THINNED_WHOLE = 20
"""With more variables, an example is thinned only around the pair."""


class RankedQueries(Queries):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self._kept = Kept(record)

    @cached_property
    def _engine(self) -> Engine:
        return self._kept.engine()

    def bounded(self, run: Run, *, listing: bool = False) -> Run:
        return run if listing else run.bounded(effort.EXPLAINING)

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        return member_graphs(self._kept, run) if self._record.has_conclusions else iter(())

    def status(self, claim: Finding, run: Run) -> Status:
        if not self._record.has_conclusions:
            return "undecided"
        if (recorded := self._record.status(claim)) != "undecided":
            return recorded
        if self._record.posterior and claim.kind == "causes":
            if (allowed := Beliefs(self._record).allowed(claim)) == "possible":
                return allowed
            fits = self._can_hold(refuting(claim, allowed), run)
            return "undecided" if fits is None else "possible" if fits else allowed
        return status_of(self._can_hold(claim, run), self._can_hold(claim.denied(), run))

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        """A run with a time limit is all spent, if need be, on making the set of findings minimal."""
        record = self._record
        if status == "possible":
            return Reason(claim, status)
        if status == "undecided":
            clash = "No graph fits all the findings, so csat concludes nothing. Ask for its conflicts."
            why = clash if record.conflicts else "The run found no graph that fits. Give it more time or effort."
            return Reason(
                claim, status, steps=(f"This was not settled. {run.remedy}" if record.has_conclusions else why,)
            )

        def bettering() -> Run:
            return run if len(record.variables) <= SMALL else run.bounded(effort.SHORTENING_A_REASON)

        denial = refuting(claim, status)
        proof = Proofs(self._kept, [denial]).against(denial, run, bettering)
        if not isinstance(proof, Proof):
            why = f"No reason was found, so no findings are listed. {run.remedy}"
            return Reason(claim, status, minimal=False, steps=(why,))
        support = max(proof.support, self._recorded_support(claim))
        return Reason(
            claim,
            status,
            proof.findings,
            proof.minimal,
            (),
            support,
            argument=proof.argument,
            exact_support=proof.exact,
        )

    def examples(self, claim: Finding, run: Run) -> Examples:
        """The second is near the first, and both are rid of their spare edges."""
        engine, thinner = self._kept.engine(), Thinner(self._kept)
        ends = {engine.node[name] for name in claim.variables}

        def example(wanted: Finding) -> NamedEdges | None:
            if not engine.solve([engine.literal(wanted)], run).fits:
                return None
            edges = [
                (a, m, b) for a, m, b in engine.graph.edges() if len(engine.node) <= THINNED_WHOLE or ends & {a, b}
            ]
            edges.sort(key=lambda edge: edge[1] != "<->")
            engine.set_phases(found := thinner.thinned(engine, edges, [wanted]).named(engine.variables))
            return found

        return example(claim), example(claim.denied())

    def _recorded_support(self, claim: Finding) -> float:
        """A lower bound."""
        edge = None if claim.kind == "causes" else self._record.edge_between(*claim.variables)
        return (edge and edge.support.get(edge.field_of(claim))) or -math.inf

    def _can_hold(self, claim: Finding, run: Run) -> bool | None:
        return self._engine.solve([self._engine.literal(claim)], run).fits
