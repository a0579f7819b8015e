"""A set of kept findings that rules a claim out: first any, then, as time allows, the strongest and a minimal one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from satcausal.core.run import Run
from satcausal.records.explanation import Argument
from satcausal.records.findings import CERTAIN, Finding, by_rank
from satcausal.solver.kept import Kept
from satcausal.solver.proofs.argument import argue
from satcausal.solver.proofs.mus import Shrinking, shrink
from satcausal.solver.proofs.prover import Prover

ALL_OPEN = 12
"""With no more variables than this, proofs are sought among all graphs from the start."""
MOST_OPEN = 160
"""With more variables than this, there are too many edges ever to open them all."""
WORK_AN_OPEN_PAIR = 0.04
"""With less work left than this for each pair of variables, it does not pay to open all edges."""
NEARBY, STRENGTHENING, FIRST_SHRINKING, LAST_SHRINKING = 0.1, 0.15, 0.08, 0.9
"""Each step's share of what is left for bettering a proof. The argument gets the rest."""


@dataclass(frozen=True)
class Proof:
    """No graph at all fits the claim and these findings, of which the strongest is first.

    `support` is the strength of the weakest finding of the firmest proof found, which is this one unless that is far
    longer. It is `exact` if every proof has a finding as weak.
    """

    findings: tuple[Finding, ...]
    minimal: bool
    exact: bool
    argument: Argument | None
    support: float


class Proofs:
    """`about` are all the claims that will be asked about."""

    def __init__(self, kept: Kept, about: Iterable[Finding]) -> None:
        self.kept, self._about = kept, list(about)
        self._size = len(kept.record.variables)
        self.prover = Prover(kept, self._about, all_open=self._size <= ALL_OPEN)

    def against(self, claim: Finding, run: Run, bettering: Callable[[], Run]) -> Proof | bool | None:
        """True if the claim fits the kept findings, and None if that was not settled.

        The first proof may take the whole run. `bettering` then gives the stage in which to better it.
        """
        prover, dropped = self.prover, self.kept.dropped
        core = prover.against(claim, dropped, run)
        if core.fits is None and self._size <= ALL_OPEN:
            prover = Prover(self.kept, self._about)
            core = prover.against(claim, dropped, run)
        if core.fits is not False:
            return core.fits
        polish = bettering()
        simple = [core, *prover.nearby(claim, dropped, polish.share(NEARBY))] if core.closed_at else [core]
        firm = prover.strengthened(core, claim, dropped, polish.share(STRENGTHENING))
        shortest = min(simple, key=lambda one: prover.length(one.findings, one.closed_at))
        core = shortest if len(firm.closed_at) > len(shortest.closed_at) else firm
        state = Shrinking([claim], list(core.findings), core.closed_at)
        ceiling, firmest = _weakest(firm.findings), _weakest([*firm.findings, *prover.closing(firm.closed_at)])
        shrink(prover, state, polish.share(LAST_SHRINKING if prover.all_open else FIRST_SHRINKING))
        findings = by_rank({*state.findings, *prover.closing(state.closed_at)})
        if not state.minimal and not prover.all_open:
            if self._size <= MOST_OPEN and polish.work_left >= WORK_AN_OPEN_PAIR * self._size**2:
                # Each proof has an engine of its own, as the lemmas of one would only slow the next.
                prover, state = Prover(self.kept, all_open=True), Shrinking([claim], findings)
            if not state.closed_at:
                findings = shrink(prover, state, polish.share(LAST_SHRINKING)).findings
        support = max(firmest, _weakest(findings))
        exact = firm.strongest and support >= ceiling
        return Proof(tuple(findings), state.minimal, exact, argue(prover, state, polish), support)


def _weakest(findings: Iterable[Finding]) -> float:
    return min((finding.strength for finding in findings), default=CERTAIN)
