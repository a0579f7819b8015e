"""A problem and its statuses as a record, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from itertools import combinations

from satcausal.integrators.weighted.problem import STATEMENTS, Feature, GraphClass, Problem
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, NamedEdges, Record, Regime, Status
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


def measured_together(regimes: Sequence[Regime], a: str, b: str) -> int:
    return sum(a in regime.measured and b in regime.measured for regime in regimes)


def record_of(method: str, problem: Problem, statements: list[Finding], statuses: Mapping[Feature, Status]) -> Record:
    record = Record(method, problem.variables, [], studies=problem.regimes, settings=asdict(problem.graphs))
    record.findings = [*problem.knowledge, *sorted(statements, key=lambda statement: statement.rank)]
    record.assumptions = assumptions(problem.graphs)
    for a, b in combinations(range(problem.size), 2):
        pair = problem.variables[a], problem.variables[b]
        joined, confounded = statuses[Feature("joined", a, b)], statuses[Feature("confounded", a, b)]
        four = joined, statuses[Feature("edge", a, b)], statuses[Feature("edge", b, a)], confounded
        record.complete &= "undecided" not in four
        if joined != "absent":
            record.edges.append(Edge.summarising(*pair, four, together=measured_together(problem.regimes, *pair)))
    record.causes = {}
    for feature, status in statuses.items():
        if feature.kind == "causes" and status != "absent":
            record.causes.setdefault(status, []).append(list(problem.claim(feature).variables))
    return record


def problem_of(record: Record) -> tuple[Problem, list[Finding]]:
    """The problem, and all its statements."""
    graphs = GraphClass(*(record.settings.get(part.name, False) for part in fields(GraphClass)))
    knowledge = [finding for finding in record.findings if finding.kind not in STATEMENTS]
    statements = [finding for finding in record.findings if finding.kind in STATEMENTS]
    return Problem(record.variables, record.studies, graphs, knowledge), statements


def recorded_status(record: Record, claim: Finding) -> Status:
    a, b = claim.variables
    if claim.kind == "causes":
        return next((status for status, pairs in (record.causes or {}).items() if [a, b] in pairs), "absent")
    for edge in record.edges:
        if (edge.a, edge.b) in ((a, b), (b, a)):
            arrow = edge.a_to_b if edge.a == a else edge.b_to_a
            return {"joined": edge.status, "edge": arrow, "confounded": edge.confounded}[claim.kind] or "undecided"
    return "absent"


def unproven_note(record: Record, lower_bound: float, all_tested: bool) -> str:
    stopped = "The search stopped before the optimum was proven"
    if not all_tested:
        stopped = "The time ran out before all tests were run, and the loss counts only those that were"
    found = "No graph was found."
    if record.loss is not None:
        edges = "; ".join(" ".join(edge) for edge in record.example or ())
        found = f"The best graph so far loses {record.loss:,.3f}{edges and ': '}{edges}."
    return f"{stopped}. Every graph loses at least {lower_bound:,.3f}. {found} Raise time_limit."


def best_so_far(record: Record) -> list[NamedEdges]:
    """The only graph that a run without a proven optimum has to offer, if it found one."""
    return [] if record.example is None else [record.example]


def unsettled(claim: Finding) -> Reason:
    return Reason(claim, "undecided", steps=("The run ended before this was settled. Raise its time limit.",))


def with_support(reason: Reason, record: Record, lower: float, upper: float | None) -> Reason:
    """From bounds on the least loss of the graphs that deny the claim."""
    loss = record.loss or 0.0
    least = max(0.0, round(lower - loss, 9))
    if lower == upper:
        step = f"The best graph that says otherwise loses {least:,.3f} more than the optimum of {loss:,.3f}."
        return replace(reason, steps=(*reason.steps, step), support=least, exact_support=True)
    span = f"at least {least:,.3f}" if upper is None else f"between {least:,.3f} and {upper - loss:,.3f}"
    step = f"The best graph that says otherwise loses {span} more than the optimum; the search stopped there."
    return replace(reason, steps=(*reason.steps, step), support=least, exact_support=False)
