"""Questions about a result of `asp` or `sat`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from satcausal.core.run import Run
from satcausal.integrators.weighted.dropping import SCALE, Dropping
from satcausal.integrators.weighted.findings import over_optima, without
from satcausal.integrators.weighted.limits import DEFAULT_SECONDS, QUERY_SECONDS, timed
from satcausal.integrators.weighted.outcome import minimise, problem_of
from satcausal.integrators.weighted.problem import Costs
from satcausal.integrators.weighted.satisfiability import Checker
from satcausal.questions.explain.queries import Examples, Queries, refuting
from satcausal.questions.explain.ranked import RankedQueries
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, NamedEdges, Record, Status

FOR_THE_REASON = 0.4
"""Its share of the time left. The support gets the rest."""


class _WeightedQueries(Queries):
    def bounded(self, run: Run, *, listing: bool = False) -> Run:
        return timed(run, DEFAULT_SECONDS if listing else QUERY_SECONDS)


class FindingQueries(_WeightedQueries):
    """For a result that rests on ranked findings: the questions go to `combine`'s queries, for each optimum."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        assert record.optimality
        optima = record.optimality.optima or [] if record.optimality.optimal else []
        self._all_optima = bool(record.optimality.all_optima)
        # The record's statuses are over all optima, so each optimum must work out its own.
        unknown = [Edge.summarising(a, b, ("undecided",) * 4) for a, b in combinations(record.variables, 2)]
        self._optima = [RankedQueries(replace(without(record, dropped), edges=unknown)) for dropped in optima]
        self._statuses: list[Status] = []  # of the last claim asked about, under each optimum

    def status(self, claim: Finding, run: Run) -> Status:
        self._statuses = [optimum.status(claim, run) for optimum in self._optima]
        return over_optima(self._statuses, self._all_optima)

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        if not self._optima:
            yield from _best_so_far(self._record)
        seen = set()
        for graph in (graph for optimum in self._optima for graph in optimum.graphs(limit, run)):
            if frozenset(graph) not in seen:
                seen.add(frozenset(graph))
                yield graph

    def examples(self, claim: Finding, run: Run) -> Examples:
        under = dict(reversed(list(zip(self._statuses, self._optima, strict=True))))
        if "possible" in under:
            return under["possible"].examples(claim, run)
        return next(under["present"].graphs(1, run), None), next(under["absent"].graphs(1, run), None)

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        if status == "undecided":
            return _unsettled(claim)
        if status == "possible":
            step = "Equally light sets of findings can be dropped, and they settle this in opposite ways."
            return Reason(claim, status, steps=() if "possible" in self._statuses else (step,))
        reason = self._optima[0].reason(claim, status, run.share(FOR_THE_REASON))
        other = Dropping(replace(self._record, conflicts=[]), [refuting(claim, status)])
        other.search(run, most_ties=0)
        if other.finished and not other.best:
            return replace(reason, support=math.inf, exact_support=True)
        return _with_support(reason, self._record, other.lower / SCALE, other.upper / SCALE if other.best else None)


class StatementQueries(_WeightedQueries):
    """Every graph that fits the statements kept by one optimal graph is optimal too, so they explain its claims."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self._problem, self._statements = problem_of(record)
        self._weighted = record.optimality is not None

    def status(self, claim: Finding, run: Run) -> Status:
        return self._record.status(claim)

    def examples(self, claim: Finding, run: Run) -> Examples:
        return self._example(claim, run), self._example(claim.denied(), run)

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        if self._record.optimality and not self._record.optimality.optimal:
            yield from _best_so_far(self._record)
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

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        if status in ("undecided", "possible"):
            return _unsettled(claim) if status == "undecided" else Reason(claim, status)
        denial = refuting(claim, status)
        if known := self._checker.reason(denial, {}, run):
            step = "The knowledge given settles this." if known.findings else "The graphs allowed have no such edge."
            return Reason(claim, status, known.findings, known.minimal, (step,), math.inf)
        reason = Reason(claim, status, minimal=False, steps=("The time ran out before a reason was found.",))
        if clash := self._checker.reason(denial, self._kept(run), run.share(FOR_THE_REASON)):
            step = "No graph fits these statements and says otherwise."
            reason = Reason(claim, status, clash.findings, clash.minimal, (step,))
        if not self._weighted:
            return reason
        other, scale = minimise(self._problem.assuming(denial), self._costs, run), self._costs.scale
        return _with_support(reason, self._record, other.lower / scale, other.upper / scale if other.best else None)

    def _example(self, claim: Finding, run: Run) -> NamedEdges | None:
        if self._checker.fits([*self._kept(run), self._checker.literal(claim)], run):
            return self._problem.edges(self._checker.witness().features)
        if not self._weighted or run.expired:
            return None
        tie = minimise(self._problem.assuming(claim), self._costs, run)  # an optimum that drops other statements
        return self._problem.edges(tie.best.features) if tie.finished and tie.best else None

    def _kept(self, run: Run) -> dict[int, Finding]:
        dropped = self._record.dropped
        kept = (one for one in self._statements if one not in dropped and (one.strength or not self._weighted))
        return self._checker.literals(kept, run)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._problem)

    @cached_property
    def _costs(self) -> Costs:
        return Costs(self._problem, self._statements)


def _best_so_far(record: Record) -> list[NamedEdges]:
    """The only graph that a run without a proven optimum has to offer, if it found one."""
    return [] if record.example is None else [record.example]


def _unsettled(claim: Finding) -> Reason:
    return Reason(claim, "undecided", steps=("The run ended before this was settled. Raise its time limit.",))


def _with_support(reason: Reason, record: Record, lower: float, upper: float | None) -> Reason:
    """From bounds on the least loss of the graphs that deny the claim."""
    loss = record.loss or 0.0
    least = max(0.0, round(lower - loss, 9))
    if lower == upper:
        step = f"The best graph that says otherwise loses {least:,.3f} more than the optimum of {loss:,.3f}."
        return replace(reason, steps=(*reason.steps, step), support=least, exact_support=True)
    span = f"at least {least:,.3f}" if upper is None else f"between {least:,.3f} and {upper - loss:,.3f}"
    step = f"The best graph that says otherwise loses {span} more than the optimum; the search stopped there."
    return replace(reason, steps=(*reason.steps, step), support=least, exact_support=False)
