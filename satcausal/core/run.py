"""The clock and the progress callback of one run."""

import math
import time
from collections.abc import Callable
from numbers import Real

from satcausal.core.errors import InputError

Progress = Callable[[str, int, int], None]
"""Called with the stage, the steps done and the steps in all."""


class Run:
    """Long loops ask `expired` between steps, and stop with what they have."""

    def __init__(self, time_limit: float | None = None, progress: Progress | None = None) -> None:
        if time_limit is not None and not (isinstance(time_limit, float | Real) and time_limit > 0):
            raise InputError(f"time_limit is {time_limit!r}. Give a number of seconds above 0.")
        self._started = time.monotonic()
        self._deadline = math.inf if time_limit is None else self._started + time_limit
        self._progress = progress

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def stop(self) -> None:
        """Let the time run out now, so that worker threads wind down."""
        self._deadline = -math.inf

    def share(self, fraction: float, *, quiet: bool = False) -> "Run":
        """A run for one stage, which may use this fraction of the time left."""
        stage = Run(progress=None if quiet else self._progress)
        stage._deadline = stage._started + self.remaining * fraction
        return stage

    def report(self, stage: str, done: int, total: int) -> None:
        if self._progress:
            self._progress(stage, done, total)
