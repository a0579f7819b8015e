"""The analysis of the findings that a result dropped."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from satcausal.core.run import Run
from satcausal.questions.conflicts import diagnosis, rivals
from satcausal.questions.conflicts.dissent import dissent_by_study
from satcausal.records.conflicts import Clash, Disagreement
from satcausal.records.record import Record
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proofs, within
from satcausal.solver.proofs.tracing import POLISH_SECONDS, trace

SECONDS = 20.0


def analyse_conflicts(record: Record, run: Run, repairs: int = 0) -> Disagreement:
    """The strongest dropped findings are taken first. Without a time limit, all of it gets `SECONDS`."""
    polish = POLISH_SECONDS if math.isinf(run.remaining) else math.inf
    run = within(run, SECONDS) if math.isinf(run.remaining) else run
    conflicts = sorted(record.conflicts, key=lambda conflict: conflict.finding.rank)
    table = dissent_by_study(record) if len(record.studies) > 1 else []
    if record.capabilities.basis == "ranked-findings" and conflicts:
        proofs = Proofs(Kept(record), (conflict.finding for conflict in conflicts))
        clashes = trace(proofs, conflicts, run.share(0.5), polish)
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
