"""The analysis of the findings that a result dropped."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from satcausal.core.run import Run
from satcausal.integrators.analysis import diagnosis, rivals
from satcausal.integrators.analysis.dissent import dissent_by_study
from satcausal.integrators.analysis.proofs import Proof, Proofs, within
from satcausal.records.conflicts import Clash, Disagreement, is_knowledge
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Conflict, Record
from satcausal.solver.saved import Kept

SECONDS = 20.0
POLISH_SECONDS = 2.0
FILLED_IN = 10
FILL_SECONDS = 5.0
"""The reasons that a run saves must not hold it up."""
NOT_MINIMAL = "Fewer of the findings against it may do."


def analyse_conflicts(record: Record, run: Run, repairs: int = 0) -> Disagreement:
    """The strongest dropped findings are taken first. Without a time limit, all of it gets `SECONDS`."""
    polish = POLISH_SECONDS if math.isinf(run.remaining) else math.inf
    run = within(run, SECONDS) if math.isinf(run.remaining) else run
    conflicts = sorted(record.conflicts, key=lambda conflict: conflict.finding.rank)
    table = dissent_by_study(record) if len(record.studies) > 1 else []
    if record.capabilities.basis == "ranked-findings" and conflicts:
        proofs = Proofs(Kept(record), (conflict.finding for conflict in conflicts))
        clashes = _with_reasons(proofs, conflicts, run.share(0.5), polish)
        causes = [diagnosis.likely_cause(record, clash, table, run.share(0.05)) for clash in clashes]
        clashes = _with_rivals(proofs, clashes, run.share(0.6 if repairs else 1))
        for place, clash in enumerate(clashes if repairs else ()):
            turn = run.share(min(1, 3 / (len(clashes) - place)))
            found = tuple(islice(rivals.repairs(proofs.prover, clash.finding, turn), repairs))
            clashes[place] = replace(clash, repairs=found if found or not turn.expired else None)
    else:
        clashes = [Clash(one.finding, one.against, note=one.note) for one in conflicts]
        causes = [diagnosis.likely_cause(replace(record, studies=[]), clash, table, run) for clash in clashes]
    return Disagreement(diagnosis.grouped(clashes, causes), diagnosis.with_wins(record, table, clashes))


def fill_in_reasons(record: Record, run: Run, most: int = FILLED_IN) -> None:
    """Set `against` on up to `most` conflicts: first those on a pair that knowledge names, then the strongest."""
    known = [set(finding.variables) for finding in record.findings if is_knowledge(finding)]

    def priority(conflict: Conflict) -> tuple[object, ...]:
        return not any(
            len(names.intersection(conflict.finding.variables)) > 1 for names in known
        ), conflict.finding.rank

    chosen = sorted((one for one in record.conflicts if one.proven and not one.against), key=priority)[:most]
    if not chosen or run.expired:
        return
    proofs = Proofs(Kept(record), (conflict.finding for conflict in chosen))
    traced = _with_reasons(proofs, chosen, within(run, FILL_SECONDS), POLISH_SECONDS)
    clashes = {clash.finding: clash for clash in traced}
    for place, conflict in enumerate(record.conflicts):
        if (clash := clashes.get(conflict.finding)) and clash.against:
            note = conflict.note if clash.minimal else f"{conflict.note} {NOT_MINIMAL}".strip()
            record.conflicts[place] = replace(conflict, against=clash.against, note=note)


def _with_reasons(proofs: Proofs, conflicts: Sequence[Conflict], run: Run, polish: float) -> list[Clash]:
    clashes = []
    for done, conflict in enumerate(conflicts):
        run.report("Tracing conflicts", done, len(conflicts))
        finding, fair = conflict.finding, run.remaining / (len(conflicts) - done)
        proof = None if run.expired else proofs.against(finding, within(run, max(1, 3 * fair)), min(polish, 0.8 * fair))
        if isinstance(proof, Proof) and not proof.findings:
            clashes.append(_between_hard_targets(finding))
        elif isinstance(proof, Proof):
            # A lower bound below 0 says nothing.
            known = finding.strength < CERTAIN and (proof.exact or proof.support >= finding.strength)
            margin = proof.support - finding.strength if known else None
            clashes.append(Clash(finding, proof.findings, proof.minimal, False, margin, proof.exact, proof.argument))
        else:
            clashes.append(Clash(finding, () if proof else conflict.against, fits=bool(proof)))
    return clashes


def _between_hard_targets(finding: Finding) -> Clash:
    """A finding that no graph fits by itself needs an arrow into one of its ends, and its study cut both off."""
    ends = finding.variables[0], finding.variables[-1]
    uncaused = tuple(Finding("exogenous", (name,), finding.study) for name in ends)
    return Clash(finding, uncaused, minimal=True, margin=CERTAIN, exact_margin=True, overturned=uncaused)


def _with_rivals(proofs: Proofs, clashes: Sequence[Clash], run: Run) -> list[Clash]:
    kept, worked_out = proofs.kept, []
    reasons = {clash.finding: set(clash.against) for clash in clashes}
    for done, clash in enumerate(clashes):
        run.report("Had it won", done, len(clashes))
        turn = run.share(min(1, 3 / (len(clashes) - done)), quiet=True)
        dropped = None if run.expired else rivals.dropped_if_it_won(proofs.prover, clash.finding, reasons, turn)
        if dropped is not None:
            overturned = tuple(sorted(dropped - kept.dropped, key=lambda finding: finding.rank))
            changes = rivals.changes_if_dropped(kept, dropped, turn) if kept.record.has_conclusions else None
            clash = replace(clash, overturned=overturned, changes=changes, nearby_only=rivals.is_local(kept.record))
        worked_out.append(clash)
    return worked_out
