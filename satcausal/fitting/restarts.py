"""The searches that a fit is made of: of orders and by climbing, from the graph at hand or afresh."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial, reduce
from threading import get_ident

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.core.tasks import in_threads
from satcausal.fitting.boss import OrderSearch, first_order
from satcausal.fitting.contrasts import moved_by_experiments
from satcausal.fitting.filling import fill_without_model, least_squares
from satcausal.fitting.moments import Moments
from satcausal.fitting.paths import obeying, without_cycles
from satcausal.fitting.prior import Prior, Rules
from satcausal.fitting.state import NO_OWNER, Filled, Model, Space
from satcausal.fitting.walk import Walk

STRICTNESS = 1.5
"""Filled-in moments overstate their evidence, so the order search pays this multiple
of the price. The climb that follows adds what that leaves out."""
CLEAR_CONTRAST = 6.0
"""The z score at which an experiment's target is put before another variable, for a start."""
STARTS, RESTARTS, RIVALS, FILLINGS, LEAST_FILLINGS = 2, 4, 6, 15, 4
HOT_SWEEPS, HEAT = 4, 2.0
"""Two rivals in three come from a few hot sweeps and a climb, which find hidden causes that are several steps away."""
HIDDEN_BONUS = 2.5
"""A graph that has no hidden cause yet makes the first ones dear, so the rivals get them cheaper."""
SMALL, LARGE = 60, 400
"""With more variables than the first, the search makes fewer starts and restarts, and past the second fewer rounds."""
AT_ONCE = 2
"""So many searches start from the same graph and the same budget, however many threads there are to run them."""
USUAL_PASSES = 10
"""In one stage. How many it takes is known only when it ends, so this many show as half of it."""


class Meter:
    """Progress in percent, by the stages ended and by the passes over the graph in the one under way."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name, self._thread = run, name, get_ident()
        self._begin = self._end = self._passes = 0

    def stage(self, end: int) -> None:
        self._begin, self._end, self._passes = self._end, end, 0
        self.show()

    def tick(self) -> None:
        """Any thread may count a pass, but only the first one reports."""
        self._passes += 1
        if get_ident() == self._thread:
            self.show()

    def show(self) -> None:
        inside = (self._end - self._begin) * (passes := self._passes) // (passes + USUAL_PASSES)
        self._run.report(self._name, self._begin + inside, 100)


class Searches:
    def __init__(
        self, measured: Moments, rules: Rules, run: Run, rng: np.random.Generator, threads: int, meter: Meter
    ) -> None:
        self._rules, self._rng, self._threads = rules, rng, threads
        self._run, self._meter = run.share(quiet=True), meter
        self._thoroughness = run.thoroughness * min(1, SMALL / len(measured.names))
        self._work_left = run.allows(effort.RESTARTING, len(measured.names))
        self.by_experiment = _with_contrasts(measured, rules.after)

    def rough(self, moments: Moments, rules: Rules) -> Walk:
        prior = Prior(moments, rules)
        space, filled = prior.space(prior.first_guess()), self._without_model(prior.moments)
        dear = space._replace(price=2 * space.price)
        walk = self._ordered(prior, dear, filled, first_order(space, filled), self.by_experiment)
        walk.space = space
        return walk

    def reordered(self, walk: Walk, after: np.ndarray) -> Walk:
        found = self._ordered(walk.prior, walk.space, walk.filled, walk.order, after)
        self._climb(found)
        return found

    def improved(self, walk: Walk, *, reorder: bool = True) -> Walk:
        self._climb(walk)
        if not reorder or self._work_left < 0:
            return walk
        return walk.crossed_with(self.reordered(walk, self._rules.after))

    def from_several_orders(self, first: Walk) -> Walk:
        def afresh(searches: Searches) -> Walk:
            start = searches._from_random_order(first)
            return start if searches._run.expired else searches.reordered(start, self._rules.after)

        improve = partial(Searches.improved, walk=first, reorder=len(first.order) <= LARGE)
        walks = self._side_by_side([improve, *[afresh] * round(STARTS * self._thoroughness)])
        return reduce(Walk.crossed_with, walks)

    def with_rivals(self, best: Walk) -> tuple[Walk, list[Model]]:
        def rival(searches: Searches, is_reheated: bool) -> Walk:
            other = best.fork(searches._rng) if is_reheated else searches._from_random_order(best)
            other.space = best.space._replace(hidden_price=best.space.hidden_price - HIDDEN_BONUS)
            for _ in range(HOT_SWEEPS * is_reheated):
                if not searches._run.expired:
                    other.sweep(HEAT)
                    self._meter.tick()
            searches._work_left -= other.work
            searches._climb(other)
            other.learn_prior()
            return other

        rivals, turns = [best.model.copy()], 0 if self._run.expired else round(RIVALS * self._thoroughness)
        for other in self._side_by_side([partial(rival, is_reheated=turn % 3 > 0) for turn in range(turns)]):
            rivals.append(other.model.copy())
            best.space = other.space
            best = best.crossed_with(other)
        return best, [*rivals, best.model.copy()] if len(rivals) > 1 else []

    def _side_by_side(self, tasks: Sequence[Callable[["Searches"], Walk]]) -> Iterator[Walk]:
        """The first always, and the others while there is work left."""

        def take(turn: tuple[Callable[[Searches], Walk], np.random.Generator], run: Run) -> tuple[Walk, float]:
            branch = copy(self)
            branch._run, branch._rng = run, turn[1]
            return turn[0](branch), self._work_left - branch._work_left

        for first in range(0, len(tasks), AT_ONCE):
            is_spent = self._run.expired or self._work_left < 0
            if not (some := tasks[first : 1 if is_spent else first + AT_ONCE]):
                return
            turns = list(zip(some, self._rng.spawn(len(some)), strict=True))
            done = in_threads(take, turns, self._run, self._threads, lambda _: self._meter.show())
            while done:
                walk, work = done.pop(0)
                self._work_left -= work
                yield walk

    def _climb(self, walk: Walk) -> None:
        before = walk.work
        walk.climb(self._run, max(self._work_left, 0) / 2, self._meter.tick)
        self._work_left -= walk.work - before

    def _from_random_order(self, walk: Walk) -> Walk:
        order = self._rng.permutation(len(walk.model.hidden))
        return self._ordered(walk.prior, walk.space, self._without_model(walk.moments), order, self.by_experiment)

    def _without_model(self, moments: Moments) -> Filled:
        return fill_without_model(moments, max(LEAST_FILLINGS, round(FILLINGS * min(1, self._thoroughness))))

    def _ordered(self, prior: Prior, space: Space, filled: Filled, order: np.ndarray, after: np.ndarray) -> Walk:
        strict = space._replace(price=space.price * STRICTNESS, after=after)
        search = OrderSearch(strict, filled, self._run, self._meter.tick)
        found = search.best(order, round(RESTARTS * self._thoroughness), self._rng)
        return Walk(prior, space, least_squares(filled, prior.moments, found.arrows), found.order, self._rng)


def in_random_orders(walk: Walk, count: int, run: Run) -> Iterator[np.ndarray]:
    """The best arrows for orders that only knowledge and the experiments constrain."""
    size = len(walk.order)
    known = _with_contrasts(walk.moments, walk.space.after)
    # An edge between variables never measured together is inferred from the rest of the graph being right.
    price = np.where(walk.prior.together > 2, walk.space.price * STRICTNESS, np.inf)
    price = np.where((walk.space.price < 0) | (walk.space.owners[:, 0] == NO_OWNER), walk.space.price, price)
    for done in range(count):
        if run.expired:
            return
        run.report("Fitting random orders", done, count)
        rank = np.argsort(order := obeying(walk.rng.permutation(size), known))
        fixed = walk.space._replace(price=price, after=rank[:, None] > rank)
        yield OrderSearch(fixed, walk.filled, run.share(quiet=True)).best(order, 0, walk.rng).arrows


def _with_contrasts(moments: Moments, after: np.ndarray) -> np.ndarray:
    """What an experiment's target plainly moves comes after it, unless that would close a cycle."""
    return without_cycles(after, moved_by_experiments(moments) > CLEAR_CONTRAST)
