"""Questions about a result of `asp` or `sat`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from satcausal.core.run import Run
from satcausal.integrators.weighted.dropping import SCALE, Dropping
from satcausal.integrators.weighted.findings import over_optima, without
from satcausal.integrators.weighted.outcome import best_so_far, problem_of, recorded_status, unsettled, with_support
from satcausal.integrators.weighted.problem import Costs
from satcausal.integrators.weighted.satisfiability import Checker
from satcausal.integrators.weighted.weighted import minimise
from satcausal.questions.explain.ranked import RankedQueries
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, NamedEdges, Record, Status


class FindingQueries:
    def __init__(self, record: Record) -> None:
        self._record = record
        assert record.optimality
        optima = record.optimality.optima or [] if record.optimality.optimal else []
        self._all_optima = bool(record.optimality.all_optima)
        # The record's statuses are over all optima, so each optimum must work out its own.
        unknown = [Edge.summarising(a, b, ("undecided",) * 4) for a, b in combinations(record.variables, 2)]
        self._optima = [RankedQueries(replace(without(record, dropped), edges=unknown)) for dropped in optima]

    def causes(self, a: str, b: str, run: Run) -> Status:
        return over_optima([optimum.causes(a, b, run) for optimum in self._optima], self._all_optima)

    def graphs(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        if not self._optima:
            yield from best_so_far(self._record)
        seen = set()
        for graph in (graph for optimum in self._optima for graph in optimum.graphs(limit, run)):
            if frozenset(graph) not in seen:
                seen.add(frozenset(graph))
                yield graph

    def explain(self, claim: Finding, run: Run) -> Reason:
        reasons = []
        for optimum in self._optima:
            reasons.append(optimum.explain(claim, run.share(0.5)))
            if reasons[-1].status == "possible":
                return reasons[-1]
        status = over_optima([reason.status for reason in reasons], self._all_optima)
        if status == "undecided":
            return unsettled(claim)
        if status == "possible":
            examples = {
                reason.status: next(optimum.graphs(1, run), None)
                for reason, optimum in zip(reasons, self._optima, strict=True)
            }
            step = "Equally light sets of findings can be dropped, and they settle this in opposite ways."
            return Reason(claim, status, steps=(step,), with_it=examples["present"], without_it=examples["absent"])
        reason = reasons[0]
        other = Dropping(replace(self._record, conflicts=[]), [claim.denied() if status == "present" else claim])
        other.search(run, most_ties=0)
        if other.finished and not other.best:
            return replace(reason, support=math.inf, exact_support=True)
        return with_support(reason, self._record, other.lower / SCALE, other.upper / SCALE if other.best else None)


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
