"""The backbone: which claims some fitting graph makes true, for many at once, and the statuses that follow."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from satcausal.core.run import Run
from satcausal.records.findings import Finding
from satcausal.records.record import FourStatuses, claims_about, status_of
from satcausal.solver.engine import PATIENCE, Engine, none

GROUP_PATIENCE = 30
"""A group that is hard is better split than pursued."""
VARIABLES_A_CLAIM = 10
"""A group has at most one claim for this many variables, so that its claims seldom meet."""
LOOK_AHEAD = 20
"""Waiting claims looked at for each place in a group."""


class Backbone:
    """`can` says of each settled claim about an edge whether it can hold with what the engine has committed.

    Every graph found answers many claims, and the denial of each refuted claim is committed. Claims far apart
    rarely interact, so they are tried together.
    """

    def __init__(self, engine: Engine, claims: Sequence[Finding], patience: int = PATIENCE) -> None:
        self.can: dict[Finding, bool] = {}
        self._engine, self.patience = engine, patience
        self._by_pair: dict[frozenset[int], list[Finding]] = defaultdict(list)
        for claim in claims:
            self._by_pair[frozenset(engine.node[name] for name in claim.variables)].append(claim)
        self._last_edges: np.ndarray | None = None

    def skim(self, claims: Sequence[Finding], run: Run, work: float) -> None:
        """Settle the edges that can simply be added to the example, as most between rarely met variables can."""
        engine = self._engine
        limit = engine.work + work
        waiting = deque(claim for claim in claims if claim not in self.can and not self._is_plainly_false(claim))
        while waiting and engine.work < limit:
            if not engine.solve([], run).fits:
                return
            group: list[Finding] = []
            with engine.sketch() as add:
                refused = 0
                while waiting and refused <= len(group) and not run.expired and engine.work < limit:
                    claim = waiting.popleft()
                    a, b = (engine.node[name] for name in claim.variables)
                    if claim in self.can:
                        continue
                    if add((a, claim.meaning.marks, b)):
                        group.append(claim)
                    elif group:  # the others may be to blame
                        refused += 1
                        waiting.append(claim)
            if group and engine.solve(map(engine.literal, group), run, patience=1, resume=True).fits:
                self._learn_from_graph()

    def refute_plainly(self, claims: Sequence[Finding], run: Run) -> None:
        """Settle the claims whose refutation needs no search."""
        for claim in claims:
            if claim not in self.can and not run.expired and self._is_plainly_false(claim):
                self._refute(claim)

    def settle(self, claims: Sequence[Finding], run: Run, work: float, stage: str) -> None:
        """Try these claims, in about this order, until the time or the work runs out."""
        engine = self._engine
        limit = engine.work + work
        waiting: deque[Finding] = deque(claims)
        alone: deque[Finding] = deque()
        width = widest = 1 + len(engine.variables) // VARIABLES_A_CLAIM
        while (waiting or alone) and not run.expired and engine.work < limit:
            run.report(stage, len(claims) - len(waiting) - len(alone), len(claims))
            if waiting:
                stuck = len(alone)
                self._try(self._next_group(waiting, width), run, waiting.append, alone.append)
                width = min(widest, width + 1) if len(alone) == stuck else (width + 1) // 2
            else:
                self._try(self._next_group(alone, 1), run, alone.append, alone.append)

    def _next_group(self, waiting: deque[Finding], width: int) -> list[Finding]:
        """Up to `width` unsettled claims with no variable in common."""
        group: list[Finding] = []
        used: set[str] = set()
        for _ in range(min(len(waiting), LOOK_AHEAD * width)):
            claim = waiting.popleft()
            if claim in self.can:
                continue
            if not used.isdisjoint(claim.variables):
                waiting.append(claim)
            elif self._is_plainly_false(claim):
                self._refute(claim)
            else:
                group.append(claim)
                used.update(claim.variables)
                if len(group) == width:
                    break
        return group

    def _is_plainly_false(self, claim: Finding) -> bool:
        engine = self._engine
        a, b = (engine.node[name] for name in claim.variables)
        if claim.kind in ("edge", "confounded"):
            return engine.is_barred(engine.formula.edge(a, claim.meaning.marks, b))
        return claim.kind == "not-joined" and engine.plainly_needs_edge(a, b)

    def _try(
        self, group: list[Finding], run: Run, later: Callable[[Finding], None], alone: Callable[[Finding], None]
    ) -> None:
        engine = self._engine
        assumed = dict.fromkeys(map(engine.literal, group))
        patience = self.patience if len(group) == 1 else min(self.patience, GROUP_PATIENCE)
        resume = False
        while assumed and not run.expired:
            answer, resume = engine.solve(assumed, run, patience=patience, resume=resume), True
            if answer.fits:
                self._learn_from_graph()
                return
            if answer.fits is False and len(answer.core) == 1:
                self._refute(engine.findings[answer.core[0]])
                del assumed[answer.core[0]]
                continue
            for literal in (answer.core[1:] if answer.fits is False else answer.core) or list(assumed):
                del assumed[literal]
                if answer.fits is False and answer.core:
                    later(engine.findings[literal])
                elif len(group) > 1 and patience < self.patience:
                    alone(engine.findings[literal])

    def _refute(self, claim: Finding) -> None:
        self.can[claim] = False
        self._engine.commit([self._engine.literal(claim.denied())])

    def _learn_from_graph(self) -> None:
        engine = self._engine
        if self._last_edges is None:
            changed = set(self._by_pair)
        else:
            toggled = np.flatnonzero(self._last_edges != engine.present).tolist()
            changed = {frozenset(engine.formula.edges[position][::2]) for position in toggled}
        self._last_edges = engine.present
        for pair in changed:
            for claim in self._by_pair.get(pair, ()):
                a, b = (engine.node[name] for name in claim.variables)
                if engine.graph.has(a, claim.meaning.marks, b) == claim.meaning.affirms:
                    self.can[claim] = True


SKIMMING, RULING_OUT = 0.3, 0.6
"""Shares of the time and the work left. Proving edges gets the rest."""
FEW_LEFT, MORE_PATIENCE = 0.15, 4
Statuses = dict[tuple[str, str], FourStatuses]


def find_statuses(engine: Engine, run: Run, work: float, is_granted: Callable[[Finding], bool] = none) -> Statuses:
    """The statuses of each pair that is not absent, under what is committed, which some graph must fit.

    A claim that `is_granted` is taken to be able to hold, and no graph is sought for it.
    """
    formula, names = engine.formula, engine.variables
    open_pairs = [
        pair for pair in formula.candidates.pairs() if not all(map(engine.is_barred, formula.edges_between(*pair)))
    ]
    # Pairs that the known graph joins come first: if the work runs out, they are the ones that matter.
    likely = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if engine.graph.adjacent(*pair)}
    others = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if pair not in likely}
    pairs = likely | others
    everything = [either for claims in pairs.values() for claim in claims for either in (claim, claim.denied())]
    backbone = Backbone(engine, everything)
    can, limit = backbone.can, engine.work + work
    can.update(dict.fromkeys(filter(is_granted, everything), True))
    edges = [claim for claims in pairs.values() for claim in claims[1:]]
    backbone.skim(edges[3 * len(likely) :], run.share(SKIMMING), SKIMMING * work)
    # Absences first: each one shortens the proofs that the other edges are needed.
    backbone.settle(edges, run.share(RULING_OUT), RULING_OUT * (limit - engine.work), "Ruling edges out")
    doubts = [
        claims[field].denied() for field in range(4) for claims in pairs.values() if can.get(claims[field]) is not False
    ]
    backbone.settle(doubts, run, limit - engine.work, "Proving edges")
    backbone.settle(edges, run, limit - engine.work, "Ruling edges out")
    _join_by_kind(can, pairs.values())
    # A few stragglers are worth a second budget and longer searches, since they make the answer complete.
    left = [claim for claim in (*edges, *doubts) if claim not in can]
    if 0 < len(left) <= FEW_LEFT * len(edges):
        backbone.patience *= MORE_PATIENCE
        backbone.settle(left, run, work, "Settling the last claims")
        _join_by_kind(can, pairs.values())
    statuses: Statuses = {}
    for (a, b), claims in sorted(pairs.items()):
        if any(can.get(claim) is not False for claim in claims[1:]):
            joined, forward, backward, confounded = (
                status_of(can.get(claim), can.get(claim.denied())) for claim in claims
            )
            statuses[names[a], names[b]] = joined, forward, backward, confounded
    return statuses


def _join_by_kind(can: dict[Finding, bool], pairs: Iterable[Sequence[Finding]]) -> None:
    """A pair is joined if one kind of edge was proved, even where its own proof was given up."""
    for joined, *kinds in pairs:
        if any(can.get(kind.denied()) is False for kind in kinds):
            can.setdefault(joined.denied(), False)
