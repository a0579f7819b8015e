"""The search for the set that best explains a variable's shift away."""

import math
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from satcausal.evidence.strengths import bayes_factor
from satcausal.independence.shift import Shift, ShiftTest
from satcausal.independence.tails import z_score

Given = tuple[int, ...]
ABSENT = -2.0
"""At these log odds of a shift the search stops."""
MOST_SETS = 28
DEEPEST = 6
TYPICAL_TARGETS = 3
"""How many variables a shift is expected to enter at, which sets its prior odds."""


class Trial(NamedTuple):
    """`odds` are the log odds of a shift."""

    odds: float
    given: Given
    z: float
    shift: Shift


class SetSearch:
    """Variables are positions in the test's names. `near` has each one's possible neighbours, the likeliest first.

    `suspects` are tried as well, in case the studies missed a neighbour. `hampered` gains each variable for which
    a test was undecidable, or the depth too small.
    """

    def __init__(self, test: ShiftTest, near: Sequence[Sequence[int]], depth: int | None) -> None:
        self.test, self.near = test, near
        self.suspects: list[int] = []
        self.hampered: set[int] = set()
        self._depth = DEEPEST if depth is None else depth
        self._trials: dict[tuple[int, Given], Trial | None] = {}

    def least_shift(self, y: int, always: Given = (), never: Given = ()) -> Trial | None:
        """Small sets of neighbours come first. The best then grows while that helps."""
        if not (best := self.trial(y, always)):
            return None
        near = [other for other in self.near[y] if other not in (*always, *never)]
        others = [other for other in dict.fromkeys((*near, *self.suspects)) if other not in (y, *never)]
        for size in (1, 2):
            if best.odds > ABSENT:
                best = self.better(y, best, ((*always, *more) for more in islice(combinations(near, size), MOST_SETS)))
        while best.odds > ABSENT:
            grown = self.better(y, best, ({*best.given, other} for other in others))
            if grown.odds > best.odds - 1:
                break
            best = grown
        return best

    def better(self, y: int, best: Trial, sets: Iterable[Collection[int]]) -> Trial:
        return min([best, *filter(None, (self.trial(y, tuple(sorted(given))) for given in sets))])

    def trial(self, y: int, given: Given = ()) -> Trial | None:
        if (y, given) not in self._trials:
            self._trials[y, given] = found = self._weighed(y, given) if len(given) <= self._depth else None
            if not found and len(given) <= 2:
                self.hampered.add(y)
        return self._trials[y, given]

    def _weighed(self, y: int, given: Given) -> Trial | None:
        shift = self.test(y, given)
        if math.isnan(shift.log_p):
            return None
        z = z_score(np.array(shift.log_p))
        odds = bayes_factor(z, np.array(shift.power_rows)) - np.log(max(1, len(self.near) / TYPICAL_TARGETS))
        return Trial(float(odds), given, float(z), shift)
