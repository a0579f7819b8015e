"""The results that might have been: had a dropped finding won, or had other findings given way to it."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from satcausal.core.run import Run
from satcausal.integrators.combine.conclusions import Doubts
from satcausal.records.conflicts import Change
from satcausal.records.findings import CERTAIN, Finding, by_rank
from satcausal.records.record import FIELDS, Conflict, Record, Status, claims_about, status_of
from satcausal.solver.backbone import Backbone
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.prover import Prover
from satcausal.solver.sat import PROPAGATIONS_A_UNIT

ALL_PAIRS = 25
"""With more variables than this, changes are sought only at those of the findings that change sides."""
ONE_STRENGTHENING = 0.3
"""Of what is left, as several findings may have to go."""
WEIGHTS_A_UNIT = 10
"""Strengths are compared to a tenth."""
MOST_CONFLICTS = 20_000
"""In one call of the MaxSAT solver's oracle, during which Ctrl-C waits."""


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
            if not (firm := prover.strengthened(core, winner, dropped, run.share(ONE_STRENGTHENING))).strongest:
                return None
            dropped.update(firm.findings[-1:])
        if not core.fits:
            return None
        if not (freed := {finding for finding in still_beaten if not dropped.isdisjoint(reasons.get(finding, ()))}):
            return dropped
        still_beaten -= freed


def changes_if_dropped(kept: Kept, dropped: set[Finding], run: Run) -> tuple[Change, ...] | None:
    """The statuses that differ when these are dropped instead. None if some were not settled."""
    record = kept.record
    engine = Kept(replace(record, conflicts=list(map(Conflict, dropped)))).engine()
    if not engine.find_example(run):
        return None
    names, before = record.variables, {frozenset((edge.a, edge.b)): edge for edge in record.edges}
    near = {name for finding in dropped ^ kept.dropped for name in finding.variables}
    pairs = {frozenset((names[a], names[b])): (names[a], names[b]) for a, b in engine.formula.candidates.pairs()}
    pairs |= {key: (edge.a, edge.b) for key, edge in before.items()}
    contexts = set(record.added_nodes)
    wanted = sorted(pair for key, pair in pairs.items() if not key & contexts and (key & near or not is_local(record)))
    claims = [claim for pair in wanted for claim in claims_about(*pair)]
    questions = [*(claim for claim in claims if claim.kind != "joined"), *(claim.denied() for claim in claims)]
    backbone = Backbone(engine, questions)
    backbone.refute_plainly(questions, run)
    backbone.settle(questions, run, float("inf"), "Had it won")
    can, changes, doubts = backbone.can, [], Doubts(record)  # the fit would be the same, whichever finding won
    if any(question not in can for question in questions):
        return None
    for pair in wanted:
        edge, four = before.get(frozenset(pair)), claims_about(*pair)
        can[four[0]] = any(can[claim] for claim in four[1:])
        for field, claim in zip(FIELDS, four, strict=True):
            now: Status = getattr(edge, field) if edge else "absent"
            then = doubts.doubted(claim, status_of(can[claim], can[claim.denied()]))
            if now not in (then, "undecided"):
                changes.append(Change(claim, now, then))
    return tuple(changes)


def is_local(record: Record) -> bool:
    return len(record.variables) - len(record.added_nodes) > ALL_PAIRS


def repairs(prover: Prover, finding: Finding, run: Run) -> Iterator[tuple[Finding, ...]]:
    """Minimal sets of kept findings, knowledge aside, without which this one fits: the least in total strength first.

    Each is a lightest set that meets every core found so far, and is either shown to work or yields a new core.
    """
    with _HittingSets(run) as sets:
        removal: list[Finding] | None = []
        while removal is not None:
            core = prover.against(finding, {*prover.kept.dropped, *removal}, run)
            if core.fits is None or (core.fits and not removal):
                return
            if core.fits:
                yield tuple(by_rank(removal))
                sets.block(removal)
            elif doubtful := [one for one in core.findings if one.strength < CERTAIN]:
                sets.hit(doubtful)
            else:
                return
            removal = sets.lightest()


class _HittingSets(RC2):
    """MaxSAT on the run's meter. pysat's own `Hitman` takes no budget, and Ctrl-C would corrupt its solver."""

    def __init__(self, run: Run) -> None:
        super().__init__(WCNF())
        self._run, self._propagations = run, 0
        self._variable: dict[Finding, int] = {}

    def hit(self, core: Sequence[Finding]) -> None:
        new = [one for one in core if one not in self._variable]
        self._variable |= {one: number for number, one in enumerate(new, len(self._variable) + 1)}
        self.add_clause([self._variable[one] for one in core])
        for one in new:
            self.add_clause([-self._variable[one]], weight=1 + round(WEIGHTS_A_UNIT * max(one.strength, 0)))

    def block(self, removal: Sequence[Finding]) -> None:
        self.add_clause([-self._variable[one] for one in removal])

    def lightest(self) -> list[Finding] | None:
        """None if there is no further set, or if the search gave up, which stops the run."""
        self._meter()
        if (model := self.compute(expect_interrupt=True)) is None:
            if self.interrupted or self.oracle.get_status() is None:
                self._run.stop()
            return None
        chosen = set(model)
        return [one for one, variable in self._variable.items() if variable in chosen]

    def process_core(self) -> None:
        super().process_core()
        self._meter()
        self.interrupted = self._run.expired

    def _meter(self) -> None:
        before, self._propagations = self._propagations, self.oracle.accum_stats()["propagations"]
        self._run.spend((self._propagations - before + len(self.sels) + len(self.sums)) / PROPAGATIONS_A_UNIT)
        self.oracle.conf_budget(math.ceil(MOST_CONFLICTS * self._run.effort))
