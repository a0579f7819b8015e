"""The lightest sets of ranked findings whose removal lets the rest fit, by implicit hitting sets.

The SAT engine finds clashes, and clingo picks the lightest set that meets them all. Its weight is a lower bound, and
if the rest then fit, it is optimal.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.integrators.weighted.clusters import Clusters, Places
from satcausal.integrators.weighted.problem import LARGEST_WEIGHT
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Record, all_findings
from satcausal.solver.assumptions import trimmed_core
from satcausal.solver.engine import PATIENCE, Engine
from satcausal.solver.kept import Closures, Kept

SCALE = 1000
HASTY = 20
"""The patience of the engine once a round has a new clash, and so need not go on."""
WORTH_REBUILDING = 0.7
"""The engine is made anew once less than this share of its edges is left."""


def weight(finding: Finding) -> int:
    """In thousandths, and never nothing, so that no finding is dropped for free."""
    return min(max(1, round(finding.strength * SCALE)), LARGEST_WEIGHT)


class Dropping:
    """Sets of findings are positions in `findings`. `best` holds the lightest sets so far, which weigh `upper`.

    They are optimal once `lower` reaches `upper`; and if the search has `finished`, there are no others.
    """

    def __init__(self, record: Record, claims: Sequence[Finding] = ()) -> None:
        self._whole, self.findings = Kept(record), list(all_findings(record))
        self._certain = [*(finding for finding in self.findings if finding.strength == CERTAIN), *claims]
        ranked = sorted(enumerate(self.findings), key=lambda entry: entry[1].rank)
        self._weights = {place: weight(finding) for place, finding in ranked if finding.strength < CERTAIN}
        self._clusters = Clusters(self._weights)
        self._doubtful = list(self._weights)  # those that an optimum may yet drop
        self._engine: Engine | None = None
        self.best: list[Places] = []
        self.lower, self.upper = 0, self.weigh(self._weights) + 1
        self.finished = False

    def weigh(self, dropped: Iterable[int]) -> int:
        return sum(self._weights[place] for place in dropped)

    def offer(self, dropped: Places) -> None:
        """A set without which the rest are known to fit."""
        if (loss := self.weigh(dropped)) < self.upper:
            self.best, self.upper = [], loss
        if loss == self.upper and dropped not in self.best:
            self.best.append(dropped)

    def search(self, run: Run, most_ties: int) -> None:
        """Stops early if more than `most_ties` sets are optimal, or if the solvers give up."""
        while (lightest := self._clusters.lightest(most_ties + 1, run)) is not None:
            untried = next((dropped for dropped in lightest if dropped not in self.best), None)
            least = self.upper if untried is None else self.weigh(untried)
            self.lower = min(least, self.upper)
            run.report("Closing the gap", self.lower * 100 // max(self.upper, 1), 100)
            if self.lower == self.upper and len(self.best) > most_ties:
                return
            if untried is None or least > self.upper:
                self.finished = True
                return
            if not self._extend(self._narrowed(), set(untried), run):
                return

    def _narrowed(self) -> Engine:
        """What is in no clash yet is dropped on top of the lower bound, so it can weigh no more than the gap.

        That holds for the separations that an edge would break too, which leaves few edges to search among.
        """
        gap, clashing = self.upper - self.lower, self._clusters.findings
        self._doubtful = [place for place in self._doubtful if place in clashing or self._weights[place] <= gap]
        doubtful = set(self._doubtful)
        prices = {place: price if place in doubtful else gap + 1 for place, price in self._weights.items()}
        candidates = self._affordable({place: prices[place] for place in prices.keys() - clashing}, gap)
        engine = self._engine
        if engine is None or len(candidates.edges()) < WORTH_REBUILDING * len(engine.formula.edges):
            engine = self._engine = self._whole.blank_engine(candidates)
        kept = (self.findings[place] for place in self._weights if place not in doubtful)
        engine.commit(map(engine.literal, [*self._certain, *kept]))
        return engine

    def _affordable(self, prices: dict[int, int], most: int) -> MixedGraph:
        record, node = self._whole.record, self._whole.closures.node
        cuts = {regime.name: regime.cut for regime in record.studies}
        arrows, confounded = np.zeros((2, len(node), len(node)))
        for place, price in prices.items():
            if (finding := self.findings[place]).kind == "separated":
                cut = cuts[str(finding.study)]
                for a, b in (finding.variables, finding.variables[::-1]):
                    arrows[node[a], node[b]] += price * (b not in cut)
                    confounded[node[a], node[b]] += price * (a not in cut and b not in cut)
        return Closures(node, arrows, confounded).candidates(at_least=most + 1)

    def _extend(self, engine: Engine, dropped: set[int], run: Run) -> bool:
        """Drop the weakest finding of each further clash until the rest fit. False if nothing was learned."""
        place_of = {engine.literal(self.findings[place]): place for place in self._doubtful}
        learned, size = False, len(dropped)
        while True:
            kept = [literal for literal, place in place_of.items() if place not in dropped]
            answer = engine.solve(kept, run, patience=HASTY if learned else PATIENCE)
            if answer.fits:
                engine.save_phases()
                self.offer(frozenset(dropped))
                return learned or len(dropped) == size
            if answer.fits is None:  # that proves nothing, but leaving its suspect out may uncover true clashes
                clash = [place_of[literal] for literal in answer.core]
                if run.expired or not clash or learned:
                    return learned
            elif clash := [place_of[literal] for literal in _trimmed(engine, answer.core, run)]:
                self._clusters.add(frozenset(clash))
                learned = True
            else:  # those that must be kept clash by themselves
                self.lower, self.finished = self.upper, True
                return False
            dropped.add(min(clash, key=self._weights.__getitem__))


def _trimmed(engine: Engine, core: list[int], run: Run) -> list[int]:
    def strongest_first(literals: list[int]) -> list[int]:
        return sorted(literals, key=lambda literal: engine.findings[literal].rank)

    def fits(assumed: list[int]) -> tuple[bool | None, list[int]]:
        answer = engine.solve(assumed, run, resume=True)
        return answer.fits, strongest_first(answer.core)

    return trimmed_core(fits, strongest_first(core))
