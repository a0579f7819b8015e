"""Claims that the findings force, but that the fit keeps open. The solver would take any study to settle them."""

from dataclasses import replace

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.questions.explain.queries import refuting
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import FIELDS, Conflict, Edge, Record, Status, all_findings
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proof, Proofs
from satcausal.solver.statuses import find_statuses


def by_findings_alone(record: Record, run: Run) -> Record:
    """With the statuses that the solver would give if there were no fit."""
    engine, names = Kept(record).engine(), set(record.variables)
    statuses = find_statuses(engine, run, run.allows(effort.STATUSES, len(names)))
    for edge in record.edges:  # what the run left undecided stays so
        own = tuple(getattr(edge, field) for field in FIELDS)
        if "undecided" in own:
            statuses[edge.a, edge.b] = own
    edges = [Edge.summarising(*pair, four) for pair, four in statuses.items() if names.issuperset(pair)]
    return replace(record, edges=edges, posterior=None)


def reopened(record: Record, claim: Finding, forced: Status, run: Run) -> Record | None:
    """Without the weakest findings that force the claim. None if knowledge alone does, or if the run ends first."""
    denial = refuting(claim, forced)
    while isinstance(proof := Proofs(Kept(record), [denial]).against(denial, run, lambda: run.share(0.1)), Proof):
        weakest = min(proof.findings, key=lambda finding: finding.strength, default=None)
        if weakest is None or weakest.strength == CERTAIN or run.expired:
            return None
        alike = (one for one in all_findings(record) if (one.kind, one.variables) == (weakest.kind, weakest.variables))
        doubted = {weakest, *(one for one in alike if one.strength < CERTAIN)}
        record = replace(record, conflicts=[*record.conflicts, *map(Conflict, doubted)])
    return record if proof else None
