"""A problem, its least loss (Hyttinen, Eberhardt and Järvisalo 2014) and its statuses as a record, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from itertools import combinations

from satcausal.core.run import Run
from satcausal.integrators.weighted.optimum import Optimum
from satcausal.integrators.weighted.problem import Costs, Feature, GraphClass, Problem
from satcausal.integrators.weighted.satisfiability import CONFLICTS_EXPLAINED, Checker
from satcausal.records.findings import Finding, by_rank
from satcausal.records.methods import Optimality
from satcausal.records.record import Conflict, Edge, Record, Status, measured_together
from satcausal.studies.prepared import StudySet

MOST_EDGES_IN_NOTE = 20
_SEPARATION = {
    (False, False): "There are no feedback cycles.",
    (True, False): "Feedback cycles are allowed, and the system is linear and at equilibrium (d-separation).",
    (True, True): "Feedback cycles are allowed, and each settles to one solution (sigma-separation).",
}


def assumptions(graphs: GraphClass) -> list[str]:
    return [
        "All studies sample one causal system, apart from the interventions declared, with no selection on outcomes.",
        _SEPARATION[graphs.cycles, graphs.sigma],
        "Every common cause is among the variables." if graphs.no_confounders else "Hidden common causes are allowed.",
        "Variables are independent only where the graph separates them (faithfulness).",
    ]


def notes_on_design(method: str, studies: StudySet) -> list[str]:
    return [
        f"Study {study.name!r}: {method} reads nothing from a baseline, an activity or an unknown target, and takes "
        "such an intervention as soft: it leaves the graph as it is."
        for study in studies.studies
        if study.baseline or study.unknown_target or "activity" in study.intervention.values()
    ]


def record_of(method: str, problem: Problem, statements: list[Finding], statuses: Mapping[Feature, Status]) -> Record:
    record = Record(method, problem.variables, [], studies=problem.regimes, settings=asdict(problem.graphs))
    record.findings = [*problem.knowledge, *by_rank(statements)]
    record.assumptions = assumptions(problem.graphs)
    together = measured_together(problem.variables, problem.regimes)
    for a, b in combinations(range(problem.size), 2):
        pair = problem.variables[a], problem.variables[b]
        joined, confounded = statuses[Feature("joined", a, b)], statuses[Feature("confounded", a, b)]
        four = joined, statuses[Feature("edge", a, b)], statuses[Feature("edge", b, a)], confounded
        record.complete &= "undecided" not in four
        if joined != "absent":
            record.edges.append(Edge.summarising(*pair, four, together=int(together[a, b])))
    record.causes = {}
    for feature, status in statuses.items():
        if feature.kind == "causes" and status != "absent":
            record.causes.setdefault(status, []).append(list(problem.claim(feature).variables))
    return record


def problem_of(record: Record) -> tuple[Problem, list[Finding]]:
    """The problem, and all its statements."""
    graphs = GraphClass(*(record.settings.get(part.name, False) for part in fields(GraphClass)))
    knowledge = [finding for finding in record.findings if finding.meaning.about != "connection"]
    statements = [finding for finding in record.findings if finding.meaning.about == "connection"]
    return Problem(record.variables, record.studies, graphs, knowledge), statements


def unproven_note(record: Record, lower_bound: float, all_tested: bool) -> str:
    stopped = "The search stopped before the optimum was proven"
    if not all_tested:
        stopped = "The time ran out before all tests were run, and the loss counts only those that were"
    found = "No graph was found."
    if record.loss is not None:
        edges = "; ".join(" ".join(edge) for edge in record.example or ())
        if len(record.example or ()) > MOST_EDGES_IN_NOTE:
            edges = 'its edges are `details["example"]` in the saved result'
        found = f"The best graph so far loses {record.loss:,.3f}{edges and ': '}{edges}."
    return f"{stopped}. Every graph loses at least {lower_bound:,.3f}. {found} Raise time_limit."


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
        record.conflicts = [Conflict(one, proven=proven) for one in by_rank(wrong)]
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
    literals = checker.literals(by_rank(kept), run)
    for place, conflict in enumerate(conflicts[:CONFLICTS_EXPLAINED]):
        run.report("Explaining conflicts", place, min(len(conflicts), CONFLICTS_EXPLAINED))
        conflicts[place] = replace(conflict, against=checker.against(conflict.finding, literals, run))
