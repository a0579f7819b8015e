"""The analysis of the findings that a result dropped."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from satcausal.core import effort
from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.effects.differences import differences_in
from satcausal.questions.conflicts import diagnosis, rivals
from satcausal.questions.conflicts.dissent import dissent_by_study
from satcausal.records.conflicts import Clash, Disagreement
from satcausal.records.findings import by_rank
from satcausal.records.record import Record, strongest_first
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proofs
from satcausal.solver.proofs.tracing import trace, turn

TRACING, ONE_DIAGNOSIS, RIVALS_BEFORE_REPAIRS = 0.7, 0.05, 0.6
"""Each stage's share of what is left."""


def analyse_conflicts(record: Record, run: Run, repairs: int = 0) -> Disagreement:
    """The strongest dropped findings are taken first."""
    if repairs and record.capabilities.basis != "ranked-findings":
        raise InputError(f"A result of {record.method!r} has no repairs to list. Use the method 'combine'.")
    run = run.bounded(effort.CONFLICTS)
    conflicts = strongest_first(record.conflicts)
    table = dissent_by_study(record) if len(record.studies) > 1 else []
    if record.capabilities.basis == "ranked-findings" and conflicts:
        proofs = Proofs(Kept(record), (conflict.finding for conflict in conflicts))
        clashes = trace(proofs, conflicts, run.share(TRACING))
        causes = [diagnosis.likely_cause(record, clash, table, run.share(ONE_DIAGNOSIS)) for clash in clashes]
        clashes = _with_rivals(proofs, clashes, run.share(RIVALS_BEFORE_REPAIRS if repairs else 1))
        for place, clash in enumerate(clashes if repairs else ()):
            stage = run.share(turn(len(clashes) - place))
            found = tuple(islice(rivals.repairs(proofs.prover, clash.finding, stage), repairs))
            clashes[place] = replace(clash, repairs=found if found or not stage.expired else None)
    else:
        clashes = [Clash(one.finding, one.against, note=one.note) for one in conflicts]
        causes = [diagnosis.likely_cause(replace(record, studies=[]), clash, table, run) for clash in clashes]
    groups = diagnosis.grouped(clashes, causes)
    return Disagreement(groups, diagnosis.with_wins(record, table, clashes), differences_in(record))


def _with_rivals(proofs: Proofs, clashes: Sequence[Clash], run: Run) -> list[Clash]:
    kept, worked_out = proofs.kept, []
    run = run.bounded(effort.NEARBY_RIVALS) if rivals.is_local(kept.record) else run
    reasons = {clash.finding: set(clash.against) for clash in clashes}
    for done, clash in enumerate(clashes):
        run.report("Had it won", done, len(clashes))
        stage = run.share(turn(len(clashes) - done), quiet=True)
        dropped = None if run.expired else rivals.dropped_if_it_won(proofs.prover, clash.finding, reasons, stage)
        if dropped is not None:
            overturned = tuple(by_rank(dropped - kept.dropped))
            changes = rivals.changes_if_dropped(kept, dropped, stage) if kept.record.has_conclusions else None
            clash = replace(clash, overturned=overturned, changes=changes, nearby_only=rivals.is_local(kept.record))
        worked_out.append(clash)
    return worked_out
