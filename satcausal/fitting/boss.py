"""The best order for filled-in moments, by restarting the order search near the best graph found so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from satcausal.core.run import Run
from satcausal.fitting.orders import TIE, Families, Scratch, slide
from satcausal.fitting.paths import is_acyclic, labels_of, obeying
from satcausal.fitting.prior import causes_of
from satcausal.fitting.state import NO_OWNER, Filled, Space, cells

MOST_PARENTS = 40
MOVERS_AT_ONCE = 200
"""Between looks at the clock, and chances for Ctrl-C."""
SWAPPED_SHARE = 0.1
"""A restart swaps this many pairs for each variable, or the log of their number if that is more."""


@dataclass(frozen=True)
class Ordered:
    order: np.ndarray
    arrows: np.ndarray
    costs: np.ndarray  # of each variable's family


class OrderSearch:
    def __init__(self, space: Space, filled: Filled, run: Run, tick: Callable[[], None] = lambda: None) -> None:
        self._space, self._filled, self._run, self._tick = space, filled, run, tick
        (size, terms), columns = space.price.shape, len(filled.total)
        rows = np.maximum(filled.responding_rows(), 1)[:, None]
        needed = -np.expm1(np.minimum(-2 * space.price / rows, 1))
        needed[np.isposinf(space.price)] = np.inf
        left, appeal, worth = np.empty((3, columns))
        self._scratch = Scratch(
            needed, np.empty((columns + 1, columns)), left, appeal, worth, *np.zeros((2, terms), bool)
        )
        # A regression needs more rows than causes.
        most = max(int(min(MOST_PARENTS, filled.rows.sum() / 3)), int((space.price < 0).sum(axis=1).max()), 1)
        self._families = Families(
            np.zeros((2 * size + 2, most), np.int64),
            np.zeros(2 * size + 2, np.int64),
            np.zeros(2 * size + 2),
            np.zeros((2 * size + 2, terms), bool),
        )
        owned: list[list[int]] = [[] for _ in range(size)]
        for term, owners in enumerate(space.owners.tolist()):
            for owner in set(owners) - {NO_OWNER}:
                owned[owner].append(term)
        widest = max(map(len, owned))
        self._owned = np.array([own + own[:1] * (widest - len(own)) for own in owned])

    def best(self, order: np.ndarray, restarts: int, rng: np.random.Generator) -> Ordered:
        best, size = self._descend(order), len(order)
        for done in range(restarts):
            if self._run.expired or len(order) < 2:
                break
            self._run.report("Searching orders", done, restarts)
            # Another order of the same graph: variables that stood in a slide's way may now stand elsewhere.
            order = obeying(rng.permutation(size), self._demanded(best.arrows))
            for pair in rng.integers(size, size=(math.ceil(max(math.log(size), SWAPPED_SHARE * size)), 2)):
                order[pair] = order[pair[::-1]]
            best = self._crossed(best, self._descend(order))
        return best

    def _demanded(self, arrows: np.ndarray) -> np.ndarray:
        return causes_of(arrows, self._space.owners) | self._space.after

    def _crossed(self, old: Ordered, new: Ordered) -> Ordered:
        """The better of the two, with each region in which the other is better. A large graph is seldom so in all."""
        best, donor = (new, old) if new.costs.sum() < old.costs.sum() + TIE else (old, new)
        differ = best.arrows != donor.arrows
        regions = labels_of(causes_of(differ, self._space.owners) & differ.any(axis=1))
        for first in np.flatnonzero(np.bincount(regions, donor.costs) < np.bincount(regions, best.costs) - TIE):
            arrows, costs, region = best.arrows.copy(), best.costs.copy(), regions == first
            arrows[region], costs[region] = donor.arrows[region], donor.costs[region]
            if is_acyclic(demanded := self._demanded(arrows)):
                best = Ordered(obeying(best.order, demanded), arrows, costs)
        return best

    def _descend(self, order: np.ndarray) -> Ordered:
        order, size, families = obeying(order, self._space.after), len(order), self._families
        position = np.argsort(order).astype(float)
        parts = self._space, self._filled, self._scratch, families, self._owned, order, position
        families.sizes[:] = 0
        slide(*parts, order[:0])
        before = math.inf
        while (cost := families.cost[:size].sum()) < before - TIE:
            before = cost
            self._tick()
            for movers in np.array_split(order.copy(), 1 + size // MOVERS_AT_ONCE):
                if not self._run.expired:
                    slide(*parts, movers)
        arrows = np.zeros(self._space.price.shape, bool)
        held = cells(np.arange(families.parents.shape[1]) < families.sizes[:size, None])
        arrows[held[0], families.parents[held]] = True
        return Ordered(order, arrows, families.cost[:size].copy())


def first_order(space: Space, filled: Filled) -> np.ndarray:
    """FLOP's: always the variable that those placed so far explain best. It keeps neighbours near each other."""

    firsts = space.start[: len(space.price)]
    sums = filled.total[np.ix_(firsts, firsts)]
    scale = 1 / np.sqrt(sums.diagonal() + 1e-9)
    correlations, size = sums * scale * scale[:, None], len(firsts)
    basis, explained = np.zeros((size, size)), np.abs(correlations - np.eye(size)).max(axis=0) * 1e-6
    order = np.empty(size, np.int64)
    for place in range(size):
        chosen = order[place] = explained.round(10).argmax()
        row = correlations[chosen] - basis[:place, chosen] @ basis[:place]
        basis[place] = row / math.sqrt(max(row[chosen], 0) + 1e-6)
        explained += basis[place] ** 2
        explained[chosen] = -np.inf
    return order
