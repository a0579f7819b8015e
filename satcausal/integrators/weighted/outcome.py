"""A problem and its statuses as a record, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from itertools import combinations

from satcausal.integrators.weighted.problem import Feature, GraphClass, Problem
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, Record, Status, measured_together
from satcausal.studies.prepared import StudySet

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
    record.findings = [*problem.knowledge, *sorted(statements, key=lambda statement: statement.rank)]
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
        found = f"The best graph so far loses {record.loss:,.3f}{edges and ': '}{edges}."
    return f"{stopped}. Every graph loses at least {lower_bound:,.3f}. {found} Raise time_limit."
