"""The queries of a `combine` or `csat` result."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.explain.grounds import grounds_for, nearest_pair
from satcausal.questions.explain.queries import Examples, Queries, refuting
from satcausal.records.beliefs import Beliefs, probability_in
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status, status_of
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proof, Proofs
from satcausal.solver.sampling import Thinner, member_graphs

SMALL = 8
"""Up to this many variables, an explanation is as good as always finished, so it is not hurried."""
ASKING_IF_FORCED = 0.3
"""The share of the run for asking whether the findings alone would settle a possible claim."""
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
        return self.forced(claim, run)

    def forced(self, claim: Finding, run: Run) -> Status:
        """By the findings kept, whatever the fit says."""
        return status_of(self._can_hold(claim, run), self._can_hold(claim.denied(), run))

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        if (posterior := self._record.posterior) is None:
            return self._by_findings(claim, status, run)
        if status == "possible" and (forced := self.forced(claim, run.share(ASKING_IF_FORCED))) in (
            "present",
            "absent",
        ):
            proof = self._by_findings(claim, forced, run)
            reason = Reason(claim, status, proof.findings, proof.minimal, withheld=forced)
        else:
            reason = self._by_findings(claim, status, run)
        if status == "possible" and not reason.withheld:
            reason = replace(reason, grounds=grounds_for(claim, self._kept, posterior))
        bound = posterior.largest_effect(*claim.variables)
        is_apart = posterior.share(Finding("joined", claim.variables)) < 0.5 and math.isfinite(bound)
        return replace(
            reason, probability=probability_in(self._record, claim), largest_effect=bound if is_apart else None
        )

    def _by_findings(self, claim: Finding, status: Status, run: Run) -> Reason:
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
        """The two are near each other. One that the solver has to find is rid of spare edges that the other lacks."""
        engine, thinner = self._kept.engine(), Thinner(self._kept)
        ends = {engine.node[name] for name in claim.variables}

        with_it, without_it = self._sampled(claim)
        sample = MixedGraph.from_named(with_it or without_it or (), engine.variables)

        def example(wanted: Finding) -> NamedEdges | None:
            if not engine.solve([engine.literal(wanted)], run).fits:
                return None
            edges = [
                (a, m, b)
                for a, m, b in engine.graph.edges()
                if (len(engine.node) <= THINNED_WHOLE or ends & {a, b}) and not sample.has(a, m, b)
            ]
            edges.sort(key=lambda edge: edge[1] != "<->")
            engine.set_phases(found := thinner.thinned(engine, edges, [wanted]).named(engine.variables))
            return found

        if with_it is None and without_it is None:
            return example(claim), example(claim.denied())
        engine.set_phases(with_it or without_it or ())
        return (
            example(claim) if with_it is None else with_it,
            example(claim.denied()) if without_it is None else without_it,
        )

    def _sampled(self, claim: Finding) -> Examples:
        """The nearest two samples that answer the claim differently, or else the most typical one."""
        if (posterior := self._record.posterior) is None:
            return None, None
        holds, names = posterior.holds(claim), posterior.variables

        def named(sample: int) -> NamedEdges:
            return [(names[a], marks, names[b]) for a, marks, b in posterior.graph(sample)]

        if holds.any() and not holds.all():
            with_it, without_it = nearest_pair(posterior, holds)
            return named(with_it), named(without_it)
        typical = named(int(np.abs(posterior.has - posterior.has.mean(axis=0)).sum(axis=1).argmin()))
        return (typical, None) if holds.all() else (None, typical)

    def _recorded_support(self, claim: Finding) -> float:
        """A lower bound."""
        edge = None if claim.kind == "causes" else self._record.edge_between(*claim.variables)
        return (edge and edge.support.get(edge.field_of(claim))) or -math.inf

    def _can_hold(self, claim: Finding, run: Run) -> bool | None:
        return self._engine.solve([self._engine.literal(claim)], run).fits
