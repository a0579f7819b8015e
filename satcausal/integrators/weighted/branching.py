"""Branch and cut: split the graphs by their answers until the bound of each part is too high, or so near the best
graph that clingo can close the gap."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, permutations

import numpy as np

from satcausal.core.run import Run
from satcausal.integrators.weighted.annealing import annealed, first_graph
from satcausal.integrators.weighted.optimum import Optimum
from satcausal.integrators.weighted.problem import LARGEST_WEIGHT, Question
from satcausal.integrators.weighted.quartets import Quartets, list_patterns
from satcausal.integrators.weighted.relaxation import Answers, Bound, Relaxation, remainder, settled_facts
from satcausal.integrators.weighted.satisfiability import Checker

FIRST_TRY, SECOND_TRY, NARROW = 0.03, 8, 0.5
"""Gaps that clingo is given, in typical weights: just above the first bound, from there to the annealed graph, and
from the bound of a part to the best graph."""
TORN = 0.2
"""A belief at least this far from both 0 and 1 is worth a split."""
CONFLICTS = 2000
"""For each attempt to shrink a clash. A larger clash is still true."""
RESTARTS = 8
"""Of the annealing, where the first bound leaves a wide gap."""
CLASHES_A_REPAIR = 20
"""After these, any repair but the first is unlikely to end in a better graph than the best."""
ANNEALING, BOUNDING, ANNEALING_AGAIN, CLOSING_AT_ONCE = 0.5, 0.4, 0.3, 0.4
"""Each stage's share of the time left, so that a stopped search has both a graph and a bound."""


def branch_and_cut(optimum: Optimum, run: Run) -> None:
    if found := first_graph(optimum.problem, optimum.costs, run.share(ANNEALING)):
        optimum.offer(found)
    patterns = list_patterns(optimum.problem.graphs, run)
    if patterns is not None:
        _Search(optimum, Quartets(optimum.problem.size, optimum.costs.questions, patterns), run).explore()


class _Search:
    def __init__(self, optimum: Optimum, quartets: Quartets, run: Run) -> None:
        self._optimum, self._run = optimum, run
        self._relaxation = Relaxation(quartets, optimum.costs)
        self._relaxation.clashes |= dict.fromkeys(_lost_by_intervening(optimum.costs.questions))
        self._step = math.gcd(*self._relaxation.extra.tolist()) or 1  # losses differ by multiples of this
        self._base = optimum.lower
        self._repaired = False

    def explore(self) -> None:
        optimum, run = self._optimum, self._run
        run.report("Bounding the loss", 0, 0)
        root = self._relaxation.bound(frozenset(), None, run.share(BOUNDING))
        optimum.lower = max(optimum.lower, self._rounded_up(root.floor))
        if self._close(root, min(optimum.upper, optimum.lower + int(FIRST_TRY * self._relaxation.unit)), run):
            return optimum.finish()
        self._anneal_again(root, run.share(ANNEALING_AGAIN))
        if self._is_narrow(root, SECOND_TRY) and self._close(root, optimum.upper, run.share(CLOSING_AT_ONCE)):
            return optimum.finish()
        if run.expired:
            return None
        order = count()
        waiting = [(optimum.lower, next(order), root)]
        if self._repair(root):
            waiting = [(optimum.lower, next(order), self._relaxation.bound(root.decided, root, run))]
        while waiting and waiting[0][0] <= optimum.upper:
            optimum.lower, _, bound = heapq.heappop(waiting)
            run.report("Closing the gap", optimum.lower * 100 // max(optimum.upper, 1), 100)
            for decided in self._successors(bound):
                child = self._relaxation.bound(decided, bound, run)
                heapq.heappush(waiting, (max(optimum.lower, self._rounded_up(child.floor)), next(order), child))
            if run.expired:
                return None
        return optimum.finish()

    def _anneal_again(self, root: Bound, run: Run) -> None:
        optimum = self._optimum
        for seed in range(1, RESTARTS + 1):
            if not optimum.best or run.expired or self._is_narrow(root):
                return
            if found := annealed(optimum.problem, optimum.costs, optimum.best.features, run, seed):
                optimum.offer(found)

    def _successors(self, bound: Bound) -> list[Answers]:
        """The parts that are still to be searched in place of this one."""
        doubt = np.minimum(bound.belief, 1 - bound.belief)
        doubt[[question for question, _ in bound.decided]] = -1
        if not self._is_narrow(bound) and doubt.max() < TORN and self._repair(bound):
            return [bound.decided]
        if self._is_narrow(bound) or doubt.max() < TORN:
            self._close(bound, self._optimum.upper, self._run)
            return []
        stake = np.minimum(np.abs(self._relaxation.extra), 3 * self._relaxation.unit) + 1
        question = int(np.argmax(doubt * stake))
        return [bound.decided | {(question, apart)} for apart in (False, True)]

    def _is_narrow(self, bound: Bound, gap: float = NARROW) -> bool:
        return self._optimum.upper - max(bound.floor, self._base) <= gap * self._relaxation.unit

    def _close(self, bound: Bound, most: int, run: Run) -> bool | None:
        if run.expired:
            return None
        if bound.floor <= self._base or most - bound.floor > LARGEST_WEIGHT:  # the bound is of no use
            return self._optimum.search(self._optimum.plain(most, settled_facts(bound.decided)), most, run)
        part = remainder(self._relaxation, bound, most)
        return self._optimum.search(part, most, run) if part else False

    def _rounded_up(self, floor: int) -> int:
        return floor + (self._base - floor) % self._step

    def _repair(self, bound: Bound) -> bool:
        """Give up the least believed answer of each clash until a graph fits. True if some clash was new."""
        checker, clashes, run = self._checker, self._relaxation.clashes, self._run
        known = len(clashes)
        sureness = np.round(np.abs(bound.belief - 0.5), 2)
        assumed: dict[int, list[tuple[int, bool]]] = {}
        for question in np.lexsort((-np.abs(self._relaxation.extra), -sureness)).tolist():
            if run.expired:
                return False
            apart = bool(bound.belief[question] > 0.5)
            literal = checker.connected(self._optimum.costs.questions[question]) * (-1 if apart else 1)
            assumed.setdefault(literal, []).append((question, apart))
        place = {literal: position for position, literal in enumerate(assumed)}
        while (fits := checker.fits(assumed, run)) is False:
            core = [literal for literal in checker.core(run, CONFLICTS).literals if literal in assumed]
            *others, weakest = sorted(core, key=place.__getitem__)
            for answer in assumed.pop(weakest):
                clashes[frozenset([answer, *(assumed[literal][0] for literal in others)])] = None
            if self._repaired and len(clashes) - known >= CLASHES_A_REPAIR:
                break
        if fits:
            self._optimum.offer(checker.witness())
            self._repaired = True
        return len(clashes) > known

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._optimum.problem)


def _lost_by_intervening(questions: Sequence[Question]) -> Iterator[Answers]:
    """Cutting more variables off only removes edges, so it cannot connect a pair that was separated."""
    alike: dict[tuple[int, int, int], list[tuple[int, int]]] = {}
    for number, (setting, x, y, given) in enumerate(questions):
        if not setting.constant:
            alike.setdefault((x, y, given), []).append((number, setting.cut))
    for group in alike.values():
        for (mild, few), (harsh, more) in permutations(group, 2):
            if few & more == few:
                yield frozenset({(mild, True), (harsh, False)})
