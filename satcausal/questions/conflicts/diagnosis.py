"""The likely cause of each clash, and the groups of clashes that share one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import ordered
from satcausal.questions.conflicts.dissent import owners
from satcausal.records.conflicts import Cause, Clash, ClashGroup, StudyDissent, is_knowledge
from satcausal.records.findings import Finding
from satcausal.records.record import Record
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.prover import Prover

WEAK = 5.0
"""A finding of less strength is often wrong by chance."""
CLEAR_SHIFT = math.log(1e-6)
"""A shift with a smaller log p is no accident, even where it ranks low."""
_AIMS = ("acts-only-on", "acts-through")


def likely_cause(record: Record, clash: Clash, table: Sequence[StudyDissent], run: Run) -> Cause:
    finding = clash.finding
    if clash.against and all(one.kind == "exogenous" and one.study for one in clash.against):
        return Cause("failed-intervention", finding.study, clash.against[0].variables)
    parties = [finding, *_opponents(clash)]
    if finding.strength >= WEAK and any(map(is_knowledge, clash.against)):
        return Cause("knowledge")
    for row in table:
        disputed = {name for pair in (*row.lost, *row.gained) for name in pair}
        if row.suspicion and any(one.study == row.study and _is_about(one, row, disputed) for one in parties):
            return row.suspicion
    if failed := _failed_intervention(record, clash, parties, run):
        return failed
    if disputed_pair := _dispute_behind(record, finding, table):
        return disputed_pair
    if stray := _off_target(record, clash):
        return stray
    if len(clash.against) == 1 and is_knowledge(clash.against[0]):
        return Cause("knowledge")
    return Cause("weak-test" if finding.strength < WEAK or _is_bare_separation(finding) else "unclear")


def grouped(clashes: Sequence[Clash], causes: Sequence[Cause]) -> list[ClashGroup]:
    """Clashes of one cause go together if it names a study or a pair, or they say or lost to the same thing."""
    groups: list[tuple[Cause, set[object], list[Clash]]] = []
    for clash, cause in zip(clashes, causes, strict=True):
        decisive = [*filter(is_knowledge, clash.against)] or clash.overturned or clash.against[-1:]
        keys: set[object] = {
            (cause.study, cause.variables)
            if cause.study or cause.variables
            else (clash.finding.kind, clash.finding.variables)
        }
        keys |= {(one.kind, one.variables) for one in decisive}
        linked = [group for group in groups if group[0] == cause and group[1] & keys]
        groups = [group for group in groups if not any(group is other for other in linked)]
        members = [*(member for group in linked for member in group[2]), clash]
        groups.append((cause, keys.union(*(group[1] for group in linked)), members))
    made = [ClashGroup(cause, tuple(sorted(members, key=_weight))) for cause, _, members in groups]
    return sorted(made, key=lambda group: (group.cause.kind != "knowledge", _weight(*group.clashes)))


def with_wins(record: Record, table: Sequence[StudyDissent], clashes: Sequence[Clash]) -> list[StudyDissent]:
    wins: dict[str | None, int] = defaultdict(int)
    owner = owners(record)
    for clash in clashes:
        for study in {owner.get(one.study) for one in _opponents(clash)} - {owner.get(clash.finding.study)}:
            wins[study] += 1
    return [replace(row, prevailed=wins[row.study]) for row in table]


def _dispute_behind(record: Record, finding: Finding, table: Sequence[StudyDissent]) -> Cause | None:
    """The studies differ by more than chance on the pair that was tested for this finding."""
    pair = ordered(*finding.tested_pair)
    sides = [row for row in table if pair in (*row.lost, *row.gained, *row.tied)]
    own = next((regime for regime in record.studies if regime.name == finding.study), None)
    if own and finding.kind == "separated" and any(row.study == own.name for row in sides):
        soft = [name for name in pair if own.intervention.get(name, "hard") != "hard"]
        if soft:
            return Cause("strong-intervention", own.name, (soft[0],))
    outvoted = [row.study for row in sides if pair not in row.tied]
    if len(outvoted) == 1:
        return Cause("study", outvoted[0], pair)
    return Cause("split", None, pair) if sides else None


def _off_target(record: Record, clash: Clash) -> Cause | None:
    """A clear shift that can come only by way of the declared target, and that is at the heart of the clash."""
    finding = clash.finding
    studies = {context.name: context.study for context in record.contexts}
    aims = {one.variables[0]: one.variables[1:] for one in record.findings if one.kind in _AIMS}
    shifts = [
        one
        for one in (finding, *(clash.against if finding.strength >= WEAK else ()))
        if one.kind in ("adjacent", "dependent") and one.variables[0] in aims and (one.log_p or 0) < CLEAR_SHIFT
    ]

    def closeness(shift: Finding) -> tuple[bool, int]:
        return shift is finding, len({*shift.variables, *aims[shift.variables[0]]}.intersection(finding.variables))

    nearest = max(shifts, key=closeness, default=None)
    if nearest is None or not any(closeness(nearest)) or nearest.variables[0] not in studies:
        return None
    return Cause("off-target", studies[nearest.variables[0]], aims[nearest.variables[0]])


def _weight(*clashes: Clash) -> tuple[object, ...]:
    """Sorts first what would take away most conclusions, and then what lost although it was strong."""
    changes = [change for clash in clashes for change in clash.changes or ()]
    undone = {change.claim for change in changes if change.now == "present"}
    return -len(undone), not changes, min(clash.finding.rank for clash in clashes)


def _opponents(clash: Clash) -> list[Finding]:
    """Of the other side, a plain separation is rarely the point unless it is about the same variables."""
    own = set(clash.finding.variables)
    return [one for one in clash.against if one.kind != "separated" or own.issuperset(one.variables)]


def _is_about(finding: Finding, row: StudyDissent, disputed: set[str]) -> bool:
    suspects = row.suspicion.variables if row.suspicion else ()
    return not set(finding.variables).isdisjoint(suspects or disputed)


def _is_bare_separation(finding: Finding) -> bool:
    """Failing to find a dependence is weak evidence however it ranks, unless other studies show it to be large."""
    return finding.kind == "separated" and finding.pooled == 1


def _failed_intervention(record: Record, clash: Clash, parties: Sequence[Finding], run: Run) -> Cause | None:
    """A hard target that keeps its causes, where the clash goes once it is no longer taken to be cut off."""
    for regime in record.studies:
        named = {name for finding in parties if finding.study == regime.name for name in finding.variables}
        for target in sorted(named.intersection(regime.cut)):
            if not clash.against or not _keeps_two_causes(record, regime.name, target):
                continue
            uncut = replace(regime, cut=tuple(name for name in regime.cut if name != target))
            studies = [uncut if other is regime else other for other in record.studies]
            prover = Prover(Kept(replace(record, studies=studies)), [clash.finding, *clash.against[:20]])
            if prover.among([clash.finding], clash.against, run).fits:
                return Cause("failed-intervention", regime.name, (target,))
    return None


def _keeps_two_causes(record: Record, study: str, target: str) -> bool:
    """Whether the target stays linked in this study to both ends of a collider that another study finds at it."""
    around = [one for one in record.findings if target in one.variables]
    linked = {name for one in around if one.kind == "adjacent" and one.study == study for name in one.variables}
    colliders = (one for one in around if one.kind == "collider" and one.variables[1] == target and one.study != study)
    return any(linked.issuperset(collider.variables) for collider in colliders)
