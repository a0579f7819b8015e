"""The backbone: which claims some fitting graph makes true, for many at once."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.separation import Step
from satcausal.records.findings import Finding
from satcausal.solver.engine import PATIENCE, Engine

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
        """Settle the claims that hold once their own pair is changed in the example, as most that can hold do."""
        engine = self._engine
        limit = engine.work + work
        if not engine.solve([], run).fits:
            return
        self._learn_from_graph()
        for done, claim in enumerate(claims):
            if run.expired or engine.work >= limit:
                return
            run.report("Varying the graph", done, len(claims))
            a, b = (engine.node[name] for name in claim.variables)
            for change in self._changes_for(claim, a, b):
                if claim not in self.can:
                    with engine.varied(change) as fits:
                        if fits:
                            self._learn_about(frozenset((a, b)))

    def _changes_for(self, claim: Finding, a: int, b: int) -> Iterator[list[Step]]:
        """The edges to toggle, for each likely way of making the claim true."""
        engine = self._engine
        forward, backward, hidden = (a, "-->", b), (b, "-->", a), (a, "<->", b)
        now = {edge for edge in (forward, backward, hidden) if engine.graph.has(*edge)}
        ways = {
            "edge": [now - {backward} | {forward}],
            "confounded": [now | {hidden}, {hidden}],
            "no-edge": [{hidden}, {backward}],
            "not-confounded": [{forward}, {backward}],
        }
        for edges in ways.get(claim.kind, []):
            if not any(engine.is_barred(engine.formula.edge(*edge)) for edge in edges):
                yield sorted(edges ^ now)

    def refute_plainly(self, claims: Sequence[Finding], run: Run) -> None:
        """Settle the claims whose refutation needs no search."""
        self._engine.deduce()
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
        return engine.is_committed(claim.denied())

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
            self._learn_about(pair)

    def _learn_about(self, pair: frozenset[int]) -> None:
        engine = self._engine
        for claim in self._by_pair.get(pair, ()):
            a, b = (engine.node[name] for name in claim.variables)
            if engine.graph.has(a, claim.meaning.marks, b) == claim.meaning.affirms:
                self.can[claim] = True
