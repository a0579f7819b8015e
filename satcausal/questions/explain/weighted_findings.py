"""Questions about a result that rests on ranked findings: they go to `combine`'s queries, for each optimum."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from satcausal.core.run import Run
from satcausal.integrators.analysis.queries import RankedQueries
from satcausal.integrators.weighted.dropping import SCALE, Dropping
from satcausal.integrators.weighted.findings import over_optima, without
from satcausal.integrators.weighted.outcome import best_so_far, unsettled, with_support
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
