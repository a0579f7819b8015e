"""`asp` on the ranked findings of `combine`: drop the least weight, where `combine` drops greedily."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from satcausal.core.errors import InputError
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.context.baselines import unused_baselines
from satcausal.evidence.gathering import Evidence, gather_evidence
from satcausal.integrators.combine.conclusions import summarise
from satcausal.integrators.combine.ranked import rank_findings
from satcausal.integrators.weighted.dropping import SCALE, Dropping
from satcausal.integrators.weighted.outcome import assumptions, unproven_note
from satcausal.integrators.weighted.problem import GraphClass
from satcausal.records.findings import by_rank
from satcausal.records.methods import Optimality
from satcausal.records.record import Conflict, Edge, Record, Status, all_findings, claims_about, measured_together
from satcausal.solver.kept import Kept
from satcausal.studies.prepared import StudySet

MOST_VARIABLES = 60
MOST_TIES = 32
TESTING, GREEDY, SEARCHING = 0.9, 0.3, 0.7
"""Each stage's share of the time left; the summaries get the rest. Testing that is cut short voids all that follows."""


def minimise_findings(studies: StudySet, testing: Testing, graphs: GraphClass, run: Run) -> Record:
    if len(studies.variables) > MOST_VARIABLES:
        raise InputError(
            f"The studies have {len(studies.variables)} variables, and 'asp' takes findings about {MOST_VARIABLES} at "
            "most. Use the method 'combine'."
        )
    evidence = gather_evidence(studies, run.share(TESTING), testing, confounders=not graphs.no_confounders)
    greedy, engine = rank_findings("asp", evidence, run.share(GREEDY))
    record = replace(greedy, conflicts=[], best=None, complete=evidence.complete, assumptions=assumptions(graphs))
    record.settings = {"evidence": "findings", "alpha": testing.level}
    record.notes += unused_baselines(studies, "The method 'asp'")
    search = Dropping(record)
    greedy_loss = None
    if engine is not None:
        search.offer(frozenset(map(search.findings.index, (conflict.finding for conflict in greedy.conflicts))))
        greedy_loss = search.upper / SCALE
    search.search(run.share(SEARCHING), MOST_TIES)
    if search.finished and not search.best:
        raise InputError("knowledge: no acyclic graph fits all of it. Remove the entries that contradict each other.")
    proven = evidence.complete and search.lower == search.upper
    optima, all_optima = sorted(map(sorted, search.best)), proven and search.finished
    record.optimality = Optimality(proven, search.lower / SCALE, optima, all_optima, greedy_loss)
    summaries = []
    for dropped in optima[: None if proven else 1]:
        summaries.append(_summary(without(record, dropped), evidence, run, statuses=proven))
    if summaries:
        record.loss, record.example = search.upper / SCALE, summaries[0].example
        record.conflicts = [replace(conflict, proven=proven) for conflict in summaries[0].conflicts]
    record.edges = _merged(record, evidence, summaries if proven else [], all_optima)
    record.complete &= all_optima and all(summary.complete for summary in summaries)
    if not proven:
        record.notes.append(unproven_note(record, search.lower / SCALE, evidence.complete))
    elif not search.finished:
        record.notes.append("The loss is optimal, but not every tie was listed, so what the ties share is undecided.")
    return record


def without(record: Record, dropped: Iterable[int]) -> Record:
    """As the result of a `combine` that had dropped these findings."""
    findings = list(all_findings(record))
    conflicts = [Conflict(finding) for finding in by_rank(findings[place] for place in dropped)]
    return replace(record, method="combine", edges=[], loss=None, conflicts=conflicts, optimality=None)


def over_optima(statuses: Collection[Status], all_optima: bool) -> Status:
    """From a claim's status under each optimal set of kept findings."""
    if "possible" in statuses or ("present" in statuses and "absent" in statuses):
        return "possible"
    return next(iter(statuses)) if all_optima and len(set(statuses)) == 1 else "undecided"


def _summary(record: Record, evidence: Evidence, run: Run, statuses: bool) -> Record:
    engine = Kept(record).engine()
    fits = engine.find_example(run)
    record.example = engine.named_graph() if fits else None
    return summarise(record, evidence, engine if fits and statuses else None, run, support=False)


def _merged(record: Record, evidence: Evidence, summaries: Sequence[Record], all_optima: bool) -> list[Edge]:
    merged, together = [], measured_together(record.variables, record.studies)
    for (x, a), (y, b) in combinations(enumerate(record.variables), 2):
        joined, a_to_b, b_to_a, confounded = (
            over_optima([summary.status(claim) for summary in summaries], all_optima) for claim in claims_about(a, b)
        )
        if joined != "absent":
            counts = {"together": int(together[x, y]), "inseparable": evidence.inseparable[a, b]}
            merged.append(Edge.summarising(a, b, (joined, a_to_b, b_to_a, confounded), **counts))
    return merged
