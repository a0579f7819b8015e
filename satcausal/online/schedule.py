"""When the graph is learned again."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from satcausal.online.settings import Settings

GROWTH = 4
"""After a change, each graph rests on this many times the rows of the one before."""
DEFAULT_RATE = 0.005
"""A calm stream is then relearned every few dozen rows."""


@dataclass
class Scheduler:
    """`calm_since` is the last row of an alarm. The rest is for the probabilistic schedule.

    There a relearning's chance P grows with each row, as 1 - P shrinks by the factor 1 - rate * (1 - pooled p). In
    place of a draw for each row, one draw says how far the log chance of no relearning yet may fall. That is the same
    distribution, and the number of `draws` is all the random state.
    """

    calm_since: int = 0
    log_spared: float = 0.0
    log_survival: float = 0.0
    draws: int = 0

    def rows_until_due(self, row: int, settings: Settings) -> int | None:
        """From the rows taken so far. The probabilistic schedule must see every row."""
        schedule = settings.schedule
        if isinstance(schedule, int):
            return schedule - row % schedule
        if isinstance(schedule, tuple):
            place = bisect_right(schedule, row)
            return schedule[place] - row if place < len(schedule) else None
        if schedule == "change":
            wait = settings.settling
            while self.calm_since + wait <= row:
                wait *= GROWTH
            return self.calm_since + wait - row
        return 1 if schedule == "probabilistic" else None

    def is_due(self, row: int, log_p: float, settings: Settings) -> bool:
        """Asked when `rows_until_due` have passed."""
        if settings.schedule == "probabilistic":
            return self._draw(log_p, settings)
        return self.rows_until_due(row - 1, settings) == 1 and (settings.schedule != "change" or row > self.calm_since)

    def _draw(self, log_p: float, settings: Settings) -> bool:
        self.log_spared += math.log1p(-(settings.rate or DEFAULT_RATE) * (1 - math.exp(log_p)))
        self.log_survival += self.log_spared
        if self.log_survival >= -_exponential(settings.seed, self.draws):
            return False
        self.log_spared = self.log_survival = 0.0
        self.draws += 1
        return True


@lru_cache(maxsize=16)
def _exponential(seed: int, draw: int) -> float:
    return float(np.random.default_rng([seed, draw]).exponential())
