"""The results that might have been: had a dropped finding won, or had other findings given way to it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from pysat.examples.hitman import Hitman

from satcausal.core.run import Run
from satcausal.records.conflicts import Change
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Conflict, Record, Status
from satcausal.solver.backbone import Backbone
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.prover import Prover
from satcausal.solver.summary import FIELDS, claims_about, status_of

ALL_PAIRS = 25
"""With more variables than this, changes are sought only at those of the findings that change sides."""


def dropped_if_it_won(
    prover: Prover, winner: Finding, reasons: Mapping[Finding, Collection[Finding]], run: Run
) -> set[Finding] | None:
    """What the walk down the ranking drops with the winner put first. None if the time ran out.

    Other dropped findings stay so for as long as their `reasons` are all kept.
    """
    still_beaten = prover.kept.dropped - {winner}
    while True:
        dropped = set(still_beaten)
        while (core := prover.against(winner, dropped, run)).fits is False and core.findings:
            # The weakest of the strongest core is the first finding that the walk would fail on.
            dropped.add(prover.strengthened(core, winner, dropped, run.share(0.3)).findings[-1])
        if not core.fits:
            return None
        if not (freed := {finding for finding in still_beaten if not dropped.isdisjoint(reasons.get(finding, ()))}):
            return dropped
        still_beaten -= freed


def changes_if_dropped(kept: Kept, dropped: set[Finding], run: Run) -> tuple[Change, ...] | None:
    """The statuses that differ when these are dropped instead. None if some were not settled."""
    record = kept.record
    engine = Kept(replace(record, conflicts=list(map(Conflict, dropped)))).engine()
    if not engine.solve([], run).fits:
        return None
    engine.make_home()
    names, before = record.variables, {frozenset((edge.a, edge.b)): edge for edge in record.edges}
    near = {name for finding in dropped ^ kept.dropped for name in finding.variables}
    pairs = {frozenset((names[a], names[b])): (names[a], names[b]) for a, b in engine.formula.candidates.pairs()}
    pairs |= {key: (edge.a, edge.b) for key, edge in before.items()}
    contexts = {context.name for context in record.contexts}
    wanted = sorted(pair for key, pair in pairs.items() if not key & contexts and (key & near or not is_local(record)))
    claims = [claim for pair in wanted for claim in claims_about(*pair)]
    questions = [*(claim for claim in claims if claim.kind != "joined"), *(claim.denied() for claim in claims)]
    backbone = Backbone(engine, questions)
    backbone.settle(questions, run, float("inf"), "Had it won")
    can, changes = backbone.can, []
    if any(question not in can for question in questions):
        return None
    for pair in wanted:
        edge, four = before.get(frozenset(pair)), claims_about(*pair)
        can[four[0]] = any(can[claim] for claim in four[1:])
        for field, claim in zip(FIELDS, four, strict=True):
            now: Status = getattr(edge, field) if edge else "absent"
            then = status_of(can[claim], can[claim.denied()])
            if now not in (then, "undecided"):
                changes.append(Change(claim, now, then))
    return tuple(changes)


def is_local(record: Record) -> bool:
    return len(record.variables) - len(record.contexts) > ALL_PAIRS


def repairs(prover: Prover, finding: Finding, run: Run) -> Iterator[tuple[Finding, ...]]:
    """Minimal sets of kept findings, knowledge aside, without which this one fits: the least in total strength first.

    Each is a lightest set that meets every core found so far, and is either shown to work or yields a new core.
    """
    with Hitman(htype="rc2") as hitman:
        removal: list[Finding] | None = []
        while removal is not None:
            core = prover.against(finding, {*prover.kept.dropped, *removal}, run)
            if core.fits is None or (core.fits and not removal):
                return
            if core.fits:
                yield tuple(sorted(removal, key=lambda one: one.rank))
                hitman.block(removal)
            elif weights := {
                one: 1 + round(10 * max(one.strength, 0)) for one in core.findings if one.strength < CERTAIN
            }:
                hitman.hit(list(weights), weights)
            else:
                return
            removal = hitman.get()
