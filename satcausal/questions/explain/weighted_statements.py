"""Questions about a result that rests on statements."""

import math
from collections.abc import Iterator
from functools import cached_property

from satcausal.core.run import Run
from satcausal.integrators.weighted.outcome import best_so_far, problem_of, recorded_status, unsettled, with_support
from satcausal.integrators.weighted.problem import Costs
from satcausal.integrators.weighted.satisfiability import Checker
from satcausal.integrators.weighted.weighted import minimise
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status


class StatementQueries:
    """Every graph that fits the statements kept by one optimal graph is optimal too, so they explain its claims."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._problem, self._statements = problem_of(record)
        self._weighted = record.optimality is not None

    def causes(self, a: str, b: str, run: Run) -> Status:
        return recorded_status(self._record, Finding("causes", (a, b)))

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        if self._record.optimality and not self._record.optimality.optimal:
            yield from best_so_far(self._record)
            return
        if self._weighted:
            optimum = minimise(self._problem, self._costs, run)
            witnesses = optimum.graphs(limit, run) if optimum.finished else iter(())
        else:
            witnesses = self._checker.graphs(list(self._kept(run)), run)
        seen = set()
        for witness in witnesses:
            if witness.features not in seen:
                seen.add(witness.features)
                yield self._problem.edges(witness.features)

    def explain(self, claim: Finding, run: Run) -> Reason:
        status = recorded_status(self._record, claim)
        if status == "undecided":
            return unsettled(claim)
        if status == "possible":
            return Reason(
                claim, status, with_it=self._example(claim, run), without_it=self._example(claim.denied(), run)
            )
        denial = claim.denied() if status == "present" else claim
        if known := self._checker.reason(denial, {}, run):
            step = "The knowledge given settles this." if known.findings else "The graphs allowed have no such edge."
            return Reason(claim, status, known.findings, known.minimal, (step,), math.inf)
        reason = Reason(claim, status, minimal=False, steps=("The time ran out before a reason was found.",))
        if clash := self._checker.reason(denial, self._kept(run), run.share(0.4)):
            step = "No graph fits these statements and says otherwise."
            reason = Reason(claim, status, clash.findings, clash.minimal, (step,))
        if not self._weighted:
            return reason
        other, scale = minimise(self._problem.assuming(denial), self._costs, run), self._costs.scale
        return with_support(reason, self._record, other.lower / scale, other.upper / scale if other.best else None)

    def _example(self, claim: Finding, run: Run) -> NamedEdges | None:
        if self._checker.fits([*self._kept(run), self._checker.literal(claim)], run):
            return self._problem.edges(self._checker.witness().features)
        if not self._weighted or run.expired:
            return None
        tie = minimise(self._problem.assuming(claim), self._costs, run)  # an optimum that drops other statements
        return self._problem.edges(tie.best.features) if tie.finished and tie.best else None

    def _kept(self, run: Run) -> dict[int, Finding]:
        dropped = {conflict.finding for conflict in self._record.conflicts}
        kept = (one for one in self._statements if one not in dropped and (one.strength or not self._weighted))
        return self._checker.literals(kept, run)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._problem)

    @cached_property
    def _costs(self) -> Costs:
        return Costs(self._problem, self._statements)
