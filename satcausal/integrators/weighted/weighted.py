"""The graphs that contradict the least weight of statements (Hyttinen, Eberhardt and Järvisalo 2014)."""

from collections.abc import Sequence
from dataclasses import replace

from satcausal.core.run import Run
from satcausal.integrators.weighted.optimum import Optimum
from satcausal.integrators.weighted.outcome import record_of, unproven_note
from satcausal.integrators.weighted.problem import Costs, Feature, Problem
from satcausal.integrators.weighted.satisfiability import CONFLICTS_EXPLAINED, Checker
from satcausal.records.findings import Finding
from satcausal.records.payloads import Optimality
from satcausal.records.record import Conflict, Record, Status

STRATEGIES = ("auto", "branch-and-cut", "plain")
FEW_QUESTIONS = 100
"""Up to here clingo needs no bound: one study of five variables has 80."""
MOST_EXPLAINED = 1000
"""With more statements than this, the reasons for conflicts are not looked for."""


def minimise(problem: Problem, costs: Costs, run: Run, strategy: str = "auto") -> Optimum:
    """Some graph must fit the problem's knowledge."""
    optimum = Optimum(problem, costs)
    if strategy == "plain" or len(costs.questions) <= (FEW_QUESTIONS if strategy == "auto" else 0):
        run.report("Searching for the best graph", 0, 0)
        optimum.search_all(run)
    else:
        from satcausal.integrators.weighted.branching import branch_and_cut  # scipy.optimize is slow to import

        branch_and_cut(optimum, run)
    return optimum


def weighted_record(
    optimum: Optimum, statements: list[Finding], checker: Checker, all_tested: bool, run: Run
) -> Record:
    """Unless the optimum is proven over all statements, only the knowledge settles anything."""
    problem, scale = optimum.problem, optimum.costs.scale
    proven = optimum.finished and all_tested
    statuses: dict[Feature, Status] = optimum.statuses(run) if proven else forced_only(checker.statuses([], run))
    record = record_of("asp", problem, statements, statuses)
    record.complete &= proven
    apart = {(one.variables, one.study) for one in statements if one.kind == "independent"}
    linked = [pair for pair, _ in {(one.variables, one.study) for one in statements} - apart]
    record.edges = [replace(edge, inseparable=linked.count((edge.a, edge.b))) for edge in record.edges]
    record.optimality = Optimality(proven, optimum.lower / scale)
    if best := optimum.best:
        record.loss = optimum.upper / scale
        record.example = problem.edges(best.features)
        wrong = [one for one in statements if one.strength and best.contradicts(problem, one)]
        record.conflicts = [Conflict(one, proven=proven) for one in sorted(wrong, key=lambda one: one.rank)]
        if proven and wrong and len(statements) <= MOST_EXPLAINED:
            _give_reasons(
                record.conflicts, [one for one in statements if not best.contradicts(problem, one)], checker, run
            )
    if not proven:
        record.notes.append(unproven_note(record, optimum.lower / scale, all_tested))
    return record


def forced_only(statuses: dict[Feature, Status]) -> dict[Feature, Status]:
    """What part of the evidence forces stays forced; what it leaves open, the rest might yet settle."""
    return {feature: "undecided" if status == "possible" else status for feature, status in statuses.items()}


def _give_reasons(conflicts: list[Conflict], kept: Sequence[Finding], checker: Checker, run: Run) -> None:
    literals = checker.literals(sorted(kept, key=lambda one: one.rank), run)
    for place, conflict in enumerate(conflicts[:CONFLICTS_EXPLAINED]):
        run.report("Explaining conflicts", place, min(len(conflicts), CONFLICTS_EXPLAINED))
        conflicts[place] = replace(conflict, against=checker.against(conflict.finding, literals, run))
