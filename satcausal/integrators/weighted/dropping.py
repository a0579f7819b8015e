"""The lightest sets of ranked findings whose removal lets the rest fit, by implicit hitting sets.

The SAT engine finds clashes, and an integer programme picks the lightest set that meets them all. Its weight is a
lower bound, and if the rest then fit, it is optimal. HiGHS solves these at once, where clingo can stall on the proof.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from satcausal.core.run import Run
from satcausal.integrators.weighted.problem import LARGEST_WEIGHT
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Record, all_findings
from satcausal.solver.assumptions import trimmed_core
from satcausal.solver.engine import PATIENCE
from satcausal.solver.kept import Kept

SCALE = 1000
HASTY = 20
"""The patience of the engine once a round has a new core, and so need not go on."""
_INFEASIBLE = 2


def weight(finding: Finding) -> int:
    """In thousandths, and never nothing, so that no finding is dropped for free."""
    return min(max(1, round(finding.strength * SCALE)), LARGEST_WEIGHT)


class Dropping:
    """Sets of findings are positions in `findings`. `best` holds the lightest sets so far, which weigh `upper`.

    They are optimal once `lower` reaches `upper`; and if the search has `finished`, there are no others.
    """

    def __init__(self, record: Record, claims: Sequence[Finding] = ()) -> None:
        whole = Kept(record)
        self.findings = list(all_findings(record))
        # Any separation might be the one to go, so no edge can be left out.
        self._engine = whole.blank_engine(whole.closures.candidates(combinations(record.variables, 2)))
        certain = [finding for finding in self.findings if finding.strength == CERTAIN]
        self._engine.commit(map(self._engine.literal, [*certain, *claims]))
        doubtful = [(place, finding) for place, finding in enumerate(self.findings) if finding.strength < CERTAIN]
        doubtful.sort(key=lambda entry: entry[1].rank)
        self._place = {self._engine.literal(finding): place for place, finding in doubtful}
        self._cores: list[list[int]] = []
        self.best: list[frozenset[int]] = []
        self.lower, self.upper = 0, self.weigh(self._place.values()) + 1
        self.finished = False

    def weigh(self, dropped: Iterable[int]) -> int:
        return sum(weight(self.findings[place]) for place in dropped)

    def offer(self, dropped: frozenset[int]) -> None:
        """A set without which the rest are known to fit."""
        if (loss := self.weigh(dropped)) < self.upper:
            self.best, self.upper = [], loss
            too_heavy = [literal for literal, place in self._place.items() if self.weigh([place]) > loss]
            self._engine.commit(too_heavy)
            for literal in too_heavy:
                del self._place[literal]
        if loss == self.upper and dropped not in self.best:
            self.best.append(dropped)

    def search(self, run: Run, most_ties: int) -> None:
        """Stops early if more than `most_ties` sets are optimal, or if the engine gives up."""
        while self.upper > self.lower or len(self.best) <= most_ties:
            run.report("Closing the gap", self.lower * 100 // max(self.upper, 1), 100)
            finished, lightest = self._lightest(run) if self.upper else (True, None)
            if not finished:
                return
            if lightest is None:
                self.lower, self.finished = self.upper, True
                return
            self.lower = max(self.lower, self.weigh(lightest))
            if not self._extend(lightest, run):
                return

    def _lightest(self, run: Run) -> tuple[bool, set[int] | None]:
        """Whether the solver finished, and a new set that meets every core, if one weighs no more than the best."""
        if not self._cores:
            return True, set()
        places = np.array(sorted(set().union(*self._cores, *self.best)))
        rows = [LinearConstraint(np.array([np.isin(places, core) for core in self._cores], float), lb=1)]
        rows += [LinearConstraint(np.isin(places, list(known)) * 1.0, ub=len(known) - 1) for known in self.best]
        weights = [self.weigh([place]) for place in places]
        options = {"mip_rel_gap": 0, "time_limit": min(run.remaining, 1e9)}
        found = milp(weights, integrality=1, bounds=Bounds(0, 1), constraints=rows, options=options)
        if not found.success:
            return found.status == _INFEASIBLE, None
        lightest = set(places[found.x > 0.5].tolist())
        return True, lightest if self.weigh(lightest) <= self.upper else None

    def _extend(self, dropped: set[int], run: Run) -> bool:
        """Drop the weakest finding of each further core until the rest fit. False if nothing was learned."""
        known, size = len(self._cores), len(dropped)
        while True:
            kept = [literal for literal, place in self._place.items() if place not in dropped]
            answer = self._engine.solve(kept, run, patience=HASTY if len(self._cores) > known else PATIENCE)
            if answer.fits:
                self._engine.save_phases()
                self.offer(frozenset(dropped))
                return len(self._cores) > known or len(dropped) == size
            if answer.fits is None:  # that proves nothing, but leaving its suspect out may uncover true cores
                core = [self._place[literal] for literal in answer.core]
                if run.expired or not core or len(self._cores) > known:
                    return len(self._cores) > known
            elif core := self._trimmed(answer.core, run):
                self._cores.append(core)
            else:  # the certain findings clash by themselves
                self.lower, self.finished = self.upper, True
                return False
            dropped.add(min(core, key=lambda place: self.weigh([place])))

    def _trimmed(self, core: list[int], run: Run) -> list[int]:
        def strongest_first(literals: list[int]) -> list[int]:
            return sorted(literals, key=lambda literal: self._engine.findings[literal].rank)

        def fits(assumed: list[int]) -> tuple[bool | None, list[int]]:
            answer = self._engine.solve(assumed, run, resume=True)
            return answer.fits, strongest_first(answer.core)

        return [self._place[literal] for literal in trimmed_core(fits, strongest_first(core))]
