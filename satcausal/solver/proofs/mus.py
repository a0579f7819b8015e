"""Shrinking a core to a minimal one (a MUS), where each finding has a witness: a graph that fits all the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import Finding
from satcausal.solver.proofs.focus import Focus, InPlay
from satcausal.solver.proofs.prover import Prover
from satcausal.solver.proofs.witnesses import Witnesses

PATIENCES = (6, 40, 300)
"""Most findings that can go do so quickly, so each gets a short try before any gets a long one."""
WORK_LEFT_A_PATIENCE = 500
"""Among all the edges of a large problem a long try seldom succeeds, so it is made only with much work to spare."""


@dataclass
class Shrinking:
    """No graph fits the `claims`, the `findings` and the separations of the closed edges at variables `closed_at`."""

    claims: Sequence[Finding]
    findings: list[Finding]
    closed_at: frozenset[str] = frozenset()
    witnesses: dict[Finding, MixedGraph] = field(default_factory=dict)

    @property
    def minimal(self) -> bool:
        return not self.closed_at and all(finding in self.witnesses for finding in self.findings)


def shrink(prover: Prover, state: Shrinking, run: Run) -> Shrinking:
    """Try to do without each finding, the weakest first. If the time runs out, the rest stay in."""
    if not state.minimal and not run.expired:
        _Shrinker(prover, state, run).shrink()
    return state


class _Shrinker:
    def __init__(self, prover: Prover, state: Shrinking, run: Run) -> None:
        self._prover, self._state, self._run, self._kept = prover, state, run, prover.kept
        self._witnesses = Witnesses(prover.kept.record, state.claims, state.findings, state.witnesses)
        self._focus = Focus(prover.kept)
        self._in_play = InPlay.of(prover.kept, [*state.claims, *state.findings])
        self._last_was_spare = False

    def shrink(self) -> None:
        state = self._state
        if self._prover.all_open:
            self._prover.lemmas.about_ancestry([*state.claims, *state.findings], self._in_play)
            self._drop_hubs()
        # Those with bystanders come last: one other finding that goes can take hundreds of them along.
        order = sorted(state.findings, key=lambda one: (one.kind == "separated", self._is_far(one), one.strength))
        for patience in PATIENCES:
            stuck: set[str] = set()  # what fails for one bystander will fail for the next
            for finding in order:
                if self._run.expired:
                    return
                hubs = set(self._in_play.hubs).intersection(finding.variables) if self._is_far(finding) else set()
                if self._is_in_doubt(finding) and not hubs & stuck:
                    self._settle(finding, patience)
                    stuck |= hubs if self._is_in_doubt(finding) else set()

    def _drop_hubs(self) -> None:
        if self._in_play.hubs:  # the lemmas alone may give a far smaller core
            self._do_without((), PATIENCES[1])
        for hub in self._in_play.hubs:
            if hub in self._in_play.hubs and not self._run.expired:
                spare = {one for one in self._state.findings if hub in one.variables and self._is_far(one)}
                self._do_without(spare, PATIENCES[0])

    def _settle(self, finding: Finding, patience: int) -> None:
        """Spare findings come in runs, so after one the next is first taken to be spare too."""
        state, engine = self._state, self._prover.engine
        fits = self._do_without({finding}, patience) if self._last_was_spare else None
        if fits is None and self._prover.all_open:
            others = [one for one in (*state.claims, *state.findings) if one != finding]
            last = next(reversed(state.witnesses.values()), MixedGraph(0)).named(self._kept.record.variables)
            names = self._in_play.names.union(finding.variables)
            if focused := self._focus.fitting(others, names, last, self._run, patience):
                fits, engine = True, focused
        if fits is None and not self._last_was_spare:
            fits = self._do_without({finding}, patience)
        self._last_was_spare = fits is False
        if fits:
            self._witnesses.take(finding, engine, self._run)

    def _do_without(self, spare: Collection[Finding], patience: int) -> bool | None:
        """Whether a graph fits the rest. If none does, the core narrows."""
        prover, state = self._prover, self._state
        others = [one for one in state.findings if one not in spare]
        for hub in self._in_play.hubs if prover.all_open else ():
            opened = {name for one in spare if hub in one.variables for name in one.variables}
            middles = opened if len(opened) < len(self._kept.record.variables) / 2 else ()
            prover.lemmas.about_detours(others, hub, sorted(self._in_play.names.union(middles)))
            patience = int(min(patience, max(PATIENCES[0], self._run.work_left / WORK_LEFT_A_PATIENCE)))
        rest = prover.among(state.claims, others, self._run, patience)
        # One finding less is no gain if it takes all the separations of another variable.
        length = prover.length(state.findings, state.closed_at)
        if rest.fits is False and prover.length(rest.findings, rest.closed_at) < length:
            state.findings, state.closed_at = list(rest.findings), rest.closed_at
            self._witnesses.narrow(state.findings)
            self._in_play = InPlay.of(self._kept, [*state.claims, *state.findings])
        return rest.fits

    def _is_in_doubt(self, finding: Finding) -> bool:
        return finding in self._witnesses.core and finding not in self._state.witnesses

    def _is_far(self, finding: Finding) -> bool:
        """Whether it separates a hub from a bystander."""
        return bool(self._in_play.hubs) and not self._in_play.names.issuperset(finding.variables)
