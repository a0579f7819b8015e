"""What each dropped finding lost to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.records.conflicts import Clash, is_knowledge
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Conflict, Record
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.proofs import Proof, Proofs

FILLED_IN = 10
FAIR_SHARES, LEAST_SHARE = 3, 0.1
"""One conflict may take several fair shares of what is left, since most need far less than one."""
BETTERING = 0.8
"""Of one fair share."""
NOT_MINIMAL = "Fewer of the findings against it may do."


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
    traced = trace(proofs, chosen, run.capped(effort.SAVED_REASONS))
    clashes = {clash.finding: clash for clash in traced}
    for place, conflict in enumerate(record.conflicts):
        if (clash := clashes.get(conflict.finding)) and clash.against:
            note = conflict.note if clash.minimal else f"{conflict.note} {NOT_MINIMAL}".strip()
            record.conflicts[place] = replace(conflict, against=clash.against, note=note)


def trace(proofs: Proofs, conflicts: Sequence[Conflict], run: Run) -> list[Clash]:
    clashes = []
    for done, conflict in enumerate(conflicts):
        run.report("Tracing conflicts", done, len(conflicts))
        finding, left = conflict.finding, len(conflicts) - done
        bettering = partial(_bettering, run, left)
        proof = None if run.expired else proofs.against(finding, run.share(max(LEAST_SHARE, turn(left))), bettering)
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


def turn(left: int) -> float:
    """The share for the next of so many conflicts."""
    return min(1, FAIR_SHARES / left)


def _bettering(run: Run, left: int) -> Run:
    return run.share(BETTERING / left).bounded(effort.SHORTENING_A_CLASH)


def _between_hard_targets(finding: Finding) -> Clash:
    """A finding that no graph fits by itself needs an arrow into one of its ends, and its study cut both off."""
    ends = finding.variables[0], finding.variables[-1]
    uncaused = tuple(Finding("exogenous", (name,), finding.study) for name in ends)
    return Clash(finding, uncaused, minimal=True, margin=CERTAIN, exact_margin=True, overturned=uncaused)
