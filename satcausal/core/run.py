"""The clock, the work meter and the progress callback of one run."""

import math
import time
from collections.abc import Callable
from copy import copy
from numbers import Real

from satcausal.core.effort import WORK_A_SECOND, Budget
from satcausal.core.errors import InputError

Progress = Callable[[str, int, int], None]
"""Called with the stage, the steps done and the steps in all."""


class Run:
    """Long loops `spend` work and ask `expired` between steps, and stop with what they have.

    All stages of a run share one meter. Without a time limit only the meter ends one, on any machine alike.
    """

    def __init__(self, time_limit: float | None = None, progress: Progress | None = None, effort: float = 1) -> None:
        if time_limit is not None and not (isinstance(time_limit, float | Real) and time_limit > 0):
            raise InputError(f"time_limit is {time_limit!r}. Give a number of seconds above 0.")
        if not (isinstance(effort, float | Real) and 0 < effort < math.inf):
            raise InputError(
                f"effort is {effort!r}. Give a number above 0; 1 is the default, and 10 tries much harder."
            )
        self.effort, self.is_timed = float(effort), time_limit is not None
        self.limits = {"time_limit": time_limit} | ({} if effort == 1 else {"effort": self.effort})  # for the record
        self._started = time.monotonic()
        self._deadline = math.inf if time_limit is None else self._started + time_limit
        self._meter, self._most_work = [0.0], math.inf
        self._progress, self._time_outs = progress, [0]
        self.thoroughness = self.effort
        """Of the joint fit's restarts and sweeps. A run that is one of many to be averaged needs fewer."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def remaining(self) -> float:
        """Seconds."""
        return max(0.0, self._deadline - time.monotonic())

    @property
    def spent(self) -> float:
        return self._meter[0]

    @property
    def work_left(self) -> float:
        """Under a time limit, an estimate."""
        return max(0.0, min(self._most_work - self.spent, self.remaining * WORK_A_SECOND))

    @property
    def expired(self) -> bool:
        if time.monotonic() >= self._deadline:
            self._time_outs[0] += 1
            return True
        return self._meter[0] >= self._most_work

    @property
    def time_outs(self) -> int:
        """How often any stage of this run was told that its time was up."""
        return self._time_outs[0]

    @property
    def remedy(self) -> str:
        """What to tell a user whose answer was cut short."""
        return "Raise time_limit or effort." if self.is_timed else f"Raise effort, which was {self.effort:g}."

    def spend(self, work: float) -> None:
        self._meter[0] += work

    def allows(self, budget: Budget, variables: int = 0) -> float:
        return (budget.work + budget.per_variable * variables) * self.effort

    def stop(self) -> None:
        """Let the time run out now, so that worker threads wind down."""
        self._deadline = -math.inf

    def share(self, fraction: float = 1, *, quiet: bool = False) -> "Run":
        """A run for one stage, which may use this fraction of the time and the work left."""
        stage = copy(self)
        stage._started, stage._progress = time.monotonic(), None if quiet else self._progress
        stage._deadline = stage._started + self.remaining * fraction
        stage._most_work = self.spent + max(0.0, self._most_work - self.spent) * fraction
        return stage

    def capped(self, budget: Budget) -> "Run":
        """A stage that ends when it has spent the budget, at the latest."""
        stage = copy(self)
        stage._most_work = min(self._most_work, self.spent + self.allows(budget))
        return stage

    def bounded(self, budget: Budget) -> "Run":
        """For a search that could take any time: the budget ends it, unless the user gave a time limit."""
        return self if self.is_timed else self.capped(budget)

    def report(self, stage: str, done: int, total: int) -> None:
        if self._progress:
            self._progress(stage, done, total)
