"""Which findings rule a claim out.

The summary leaves out the edges that a separation closes, so its cores never name those separations. In a small
problem the prover opens every edge, and assumes the separations like any other finding. In a large one it opens those
that are most weakly closed, and lets an extra node, `ELSEWHERE`, stand for the rest. Each variable's edges to that
node are always assumed away, but the engine lists them among the ways out of any dead end. So a core names the
variables whose closed edges the proof rests on.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.records.findings import CERTAIN, Finding, Kind, by_rank
from satcausal.solver.acceptance import LAST, Rank
from satcausal.solver.engine import PATIENCE, Engine
from satcausal.solver.judge import contradict_outright
from satcausal.solver.kept import Closures, Kept
from satcausal.solver.proofs.lemmas import Lemmas

OPENED_EDGES = 50
"""Each edge that is opened makes the proofs harder."""
QUICK = 20
"""The patience for a core that is only hoped for."""
ELSEWHERE = ""


@dataclass(frozen=True)
class Core:
    """`fits` is None if the query was not settled.

    After False, the claims are ruled out by `findings` (strongest first) and the separations that close edges at the
    variables `closed_at`. `strongest` says that the findings which rank above the last of `findings` do not suffice.
    """

    fits: bool | None
    findings: tuple[Finding, ...] = ()
    closed_at: frozenset[str] = frozenset()
    strongest: bool = False


class Prover:
    """Queries with nothing committed. `about` are the claims to come."""

    def __init__(self, kept: Kept, about: Iterable[Finding] = (), *, all_open: bool = False) -> None:
        record, size = kept.record, len(kept.record.variables)
        self.kept = kept
        self._ancestral = record.graph == "mag-summary"
        level = np.inf if all_open else _closing_level(kept.closures)
        named = (*about, *kept.dropped, *(one for one in record.findings if one.meaning.names_an_edge))
        self._open = kept.closures.candidates({one.variables[:2] for one in named if len(one.variables) > 1}, level)
        self.all_open = not np.isfinite(level)
        closed_at = () if self.all_open else range(size)
        exits = [(node, marks, size) for node in closed_at for marks in EDGE_KINDS]
        candidates = MixedGraph(size + 1, [*self._open.edges(), *exits])
        names = (*record.variables, ELSEWHERE)
        self.engine = Engine(names, record.studies, candidates, record.separations, ancestral=self._ancestral)
        self.lemmas = Lemmas(self.engine)
        self._exits = {self.engine.literal(Finding("not-joined", (names[a], ELSEWHERE))): names[a] for a in closed_at}
        self._regimes = {regime.name: regime for regime in record.studies}
        self._seen: dict[tuple[Kind, tuple[str, ...]], set[Finding]] = defaultdict(set)
        self._near_example: bool | None = None

    @cached_property
    def _ranked(self) -> list[Finding]:
        kept = self.kept
        findings = {*kept.record.findings, *kept.dropped, *kept.separations_within(self._open)}
        return by_rank(findings)

    @cached_property
    def _literals(self) -> list[int]:
        return list(map(self._literal, self._ranked))

    def among(self, claims: Sequence[Finding], findings: Iterable[Finding], run: Run, patience: int = PATIENCE) -> Core:
        """Whether a graph fits the claims and just these findings. The search starts from the empty graph."""
        self._set_phases(near_example=False)
        literals = map(self._literal, (*claims, *findings))
        answer = self.engine.solve([*self._exits, *literals], run, patience=patience)
        return self._core(answer.fits, answer.core, claims)

    def against(
        self, claim: Finding, without: Collection[Finding], run: Run, stop: Rank = LAST, patience: int = PATIENCE
    ) -> Core:
        """Whether a graph fits the claim and every finding that ranks before `stop`, but for those to do `without`."""
        self._set_phases(near_example=True)
        left_out = set(map(self._literal, (claim, *without)))
        assumed = [literal for literal in self._literals[: self._place(stop)] if literal not in left_out]
        answer = self.engine.solve(
            [*self._exits, self._literal(claim), *assumed],
            run,
            separations=lambda finding: finding.rank < stop and finding not in without,
            patience=patience,
        )
        return self._core(answer.fits, answer.core, [claim])

    def nearby(self, claim: Finding, without: Collection[Finding], run: Run) -> Iterator[Core]:
        """Cores of separations and of findings at the claim's variables alone. They tend to be the shortest."""
        ends = set(claim.variables)
        tested = [one for one in self.kept.findings if one.strength < CERTAIN]
        for shared in (2, 1):
            far = {one for one in tested if len(ends.intersection(one.variables)) < shared}
            if (core := self.against(claim, far.union(without), run, patience=QUICK)).fits is False:
                yield core

    def length(self, findings: Collection[Finding], closed_at: Collection[str]) -> int:
        """About how long the list gets once the separations at the variables `closed_at` are spelled out."""
        return len(findings) + len(closed_at) * self._open.size

    def strengthened(self, best: Core, claim: Finding, without: Collection[Finding], run: Run) -> Core:
        """From one core that `against` found, the one whose weakest finding is strongest, as far as time allows."""
        too_few, just_above = 0, True  # this many of the strongest findings are taken not to suffice
        while best.findings and not run.expired:
            weakest = best.findings[-1].rank
            middle = (too_few + self._place(weakest)) // 2
            stop = weakest if just_above or middle <= too_few else self._ranked[middle].rank
            core = self.against(claim, without, run, stop)
            if core.fits is False:
                best = core
            elif stop == weakest:
                return replace(best, strongest=bool(core.fits))
            else:
                too_few = middle
            just_above = not just_above
        return replace(best, strongest=not best.findings)

    def closing(self, closed_at: Collection[str]) -> Iterator[Finding]:
        """For each closed edge at these variables, the strongest separation that closes it."""
        if not closed_at:
            return
        closures, size = self.kept.closures, self._open.size
        closed_arrow, closed_confounded = np.ones((2, size, size), bool)
        for a, marks, b in self._open.edges():
            if marks == "<->":
                closed_confounded[a, b] = closed_confounded[b, a] = False
            else:
                closed_arrow[(a, b) if marks == "-->" else (b, a)] = False
        for study in self.kept.record.separations:
            place = np.ix_(*[np.array([closures.node[name] for name in study.variables], int)] * 2)
            closes = closed_arrow[place] & (study.strength == closures.arrows[place])
            closes |= closed_confounded[place] & (study.strength == closures.confounded[place])
            inside = np.isin(study.variables, list(closed_at))
            for a, b in np.argwhere(np.triu((closes | closes.T) & (inside | inside[:, None]), 1)).tolist():
                if (finding := study.find(study.variables[a], study.variables[b])) and self.kept.has(finding):
                    yield finding

    def _literal(self, finding: Finding) -> int:
        """The engine would go through every path to see that two studies say the opposite, so it is told."""
        literal, alike = self.engine.literal(finding), self._seen[finding.kind, finding.variables]
        if finding.study is not None and (opposite := finding.meaning.opposite) and finding not in alike:
            alike.add(finding)
            for other in self._seen[opposite, finding.variables]:
                if contradict_outright(finding, other, self._regimes):
                    self.engine.formula.add([-literal, -self.engine.literal(other)])
        return literal

    def _place(self, rank: Rank) -> int:
        return bisect_left(self._ranked, rank, key=lambda finding: finding.rank)

    def _set_phases(self, near_example: bool) -> None:
        if near_example != self._near_example:
            self.engine.set_phases((self.kept.record.example or ()) if near_example else ())
        self._near_example = near_example

    def _core(self, fits: bool | None, literals: list[int], claims: Sequence[Finding]) -> Core:
        if fits is not False:
            return Core(fits)
        findings = {self.engine.findings[literal] for literal in literals if literal not in self._exits}
        closed_at = {self._exits[literal] for literal in literals if literal in self._exits}
        # The clauses of these two can ask for a closed edge without naming a way out.
        if self._exits:
            closed_at |= {name for one in findings if one.kind == "acts-through" for name in one.variables}
        if self._ancestral and not _is_outright(findings | set(claims)):
            closed_at |= set(self._exits.values())
        ranked = by_rank(findings.difference(claims))
        return Core(False, tuple(ranked), frozenset(closed_at))


def _is_outright(findings: Collection[Finding]) -> bool:
    """Whether these are just an edge and a separation of the same pair."""
    kinds = {finding.kind for finding in findings}
    one_pair = len({frozenset(finding.variables) for finding in findings}) == 1
    return one_pair and "separated" in kinds and kinds <= {"separated", "edge", "confounded", "joined"}


def _closing_level(closures: Closures) -> float:
    """Edges stay closed if a separation of this strength closes them."""
    strengths = np.concatenate([closures.arrows.ravel(), closures.confounded[np.tril_indices(len(closures.node))]])
    strengths = strengths[np.isfinite(strengths)]
    return np.inf if len(strengths) <= OPENED_EDGES else float(np.partition(strengths, OPENED_EDGES)[OPENED_EDGES])
