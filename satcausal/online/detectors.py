"""Telling when the stream has changed (CMCD), and forgetting what came before.

A detector's `advance` takes rows into the estimate, up to the first that needs attention. For each it writes the
effective sample size, the squared Mahalanobis distance and the log of the pooled p-value into `readings`.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from satcausal.online import kernels
from satcausal.online.estimate import Estimate
from satcausal.online.settings import Settings

SPARE_ROWS = 10
"""The windows start once the estimate has this many more rows than variables."""
WILD_MEMORY, WILD_LIMIT = 50, 4.5
"""More wild rows than the limit, within about so many rows, are a change and no slip."""
PROBATION = 32
"""Nothing can judge the rows that open a stretch as they come, so they are judged by this many that follow."""
P_CLIP = 1e-4
"""Keeps one row's normal score finite, and from raising an alarm alone."""
QUIET_LOG_P = -4
"""Above this nothing stirs, and the estimate may serve as a checkpoint."""
SERIAL_BLOCKS = 20
"""Fewer blocks give no usable estimate of how rows depend on each other."""


class Advance(NamedTuple):
    """`alarm` and `wild` are about the last row taken. `wild` is the variable for which it was left out.

    `spoiled` is a variable that was wild in the opening rows of the stretch.
    """

    taken: int
    alarm: bool = False
    wild: int | None = None
    spoiled: int | None = None


@dataclass
class WindowDetector:
    """The default. Bounded features of each row's errors are compared, in fading windows, with their usual level.

    Attributes
    ----------
    block
        For each feature: its sum and its sum of squares in the open block, and its sum in the one before.
    usual
        Each feature's mean since the last change, and the variance of its sum over a block.
    windows
        For each window and feature: the fading sum of its excess over `usual`, and the variance of that sum.
    serial
        For each family of features: its variance between blocks, and within them.
    later
        The estimate of the first `PROBATION` rows that were watched.
    wildness, last_wild
        The fading count of wild rows, and the value of `watched` at the last.
    """

    block: np.ndarray
    usual: np.ndarray
    windows: np.ndarray
    serial: np.ndarray
    later: Estimate
    watched: int = 0
    log_p: float = 0.0
    wildness: float = 0.0
    last_wild: int = 0
    kind: Literal["windows"] = "windows"

    @classmethod
    def start(cls, variables: int) -> "WindowDetector":
        features = math.comb(variables, 2) + 2 * variables + 1
        windows = np.zeros((len(kernels.MEMORIES), 2, features))
        block, usual = np.zeros((3, features)), np.zeros((2, features))
        return cls(block, usual, windows, np.ones((2, 4)), Estimate.empty(variables))

    @property
    def quiet(self) -> bool:
        return self.log_p > QUIET_LOG_P

    @property
    def serial_dependence(self) -> float:
        """How many times more the sums of rows vary than those of independent rows would."""
        return float(self.serial[0, 0] / self.serial[1, 0]) if self.watched >= SERIAL_BLOCKS * kernels.BLOCK else 1.0

    def advance(self, estimate: Estimate, rows: np.ndarray, readings: np.ndarray, settings: Settings) -> Advance:
        variables = rows.shape[1]
        log_threshold = math.log(settings.alarm_level) if settings.alarm_level else -math.inf
        limits = float(variables + SPARE_ROWS), log_threshold, float(settings.wild_beyond or math.inf)
        sums, left, before = (self.block, self.usual, self.windows, self.serial), np.empty(variables), self.watched
        if before < PROBATION:
            rows = rows[:1]
        taken, estimate.size, self.watched, self.log_p, wild = kernels.watch(
            rows, estimate.size, estimate.moments, self.watched, self.log_p, sums, limits, left, readings
        )
        if before < self.watched <= PROBATION:
            self.later.size = kernels.absorb(rows[0], self.later.size, 1.0, self.later.moments, left)
            if self.watched == PROBATION and (spoiled := self._spoiled(estimate, limits[2])) is not None:
                return Advance(taken, spoiled=spoiled)
        if wild < 0:
            return Advance(taken, self.log_p < log_threshold)
        self.wildness = self.wildness * math.exp((self.last_wild - self.watched) / WILD_MEMORY) + 1
        self.last_wild = self.watched
        if self.wildness > WILD_LIMIT and settings.alarm_level:
            return Advance(taken, alarm=True)
        return Advance(taken, wild=wild)

    def _spoiled(self, estimate: Estimate, wild_beyond: float) -> int | None:
        """A variable whose squares exceed those of one wild row, on top of rows with twice the later spread."""
        varying = np.flatnonzero(~self.later.constant())
        allowed = self.later.squares[varying] / PROBATION * (wild_beyond**2 + 4 * estimate.size)
        return next(iter(varying[estimate.squares[varying] > allowed].tolist()), None)


@dataclass
class PublishedDetector:
    """Kummerfeld and Danks's: Hotelling p-values, pooled by Lipták's weighted z, set the next row's weight.

    `keep` is the last weight over the next, and `calm` the rows since the pooled p-value was below the threshold.
    """

    pooled: float = 0.0
    weights: float = 0.0
    keep: float = 1.0
    log_p: float = 0.0
    calm: int | None = None
    kind: Literal["published"] = "published"

    @property
    def quiet(self) -> bool:
        return self.keep == 1

    def advance(self, estimate: Estimate, rows: np.ndarray, readings: np.ndarray, settings: Settings) -> Advance:
        variables, threshold = rows.shape[1], settings.alarm_level
        moments, left, burn_in = estimate.moments, np.empty(variables), max(10, 2 * variables)
        for taken, row in enumerate(rows, 1):
            keep, tested = self.keep, estimate.size >= burn_in
            distance = kernels.residuals(row, estimate.size, moments, left) if tested else math.nan
            size = estimate.size = kernels.absorb(row, estimate.size, keep, moments, left)
            p = 0.5
            if tested and size > variables:
                p = special.fdtrc(variables, size - variables, distance * (size - variables) / (variables * (size - 1)))
            self.pooled = keep * self.pooled + float(special.ndtri(min(max(p, P_CLIP), 1 - P_CLIP)))
            self.weights = keep * keep * self.weights + 1
            self.log_p = float(special.log_ndtr(self.pooled / math.sqrt(self.weights)))
            readings[taken - 1] = size, distance, self.log_p
            self.keep = kept_share(math.exp(self.log_p), threshold, settings.damping or 3) if tested else 1.0
            if self.keep < 1:
                # The pooled p-value flickers about the threshold. An episode is over once the stream has settled, or
                # calm rows make up half of the estimate.
                new, self.calm = self.calm is None or self.calm >= min(settings.settling, size / 2), 0
                return Advance(taken, alarm=new)
            if self.calm is not None:
                self.calm += 1
        return Advance(len(rows))


def kept_share(pooled_p: float, threshold: float, damping: float) -> float:
    return 1.0 if pooled_p >= threshold else 1 - (threshold - pooled_p) / (damping * threshold)


@dataclass
class FixedRate:
    """The baseline, which detects nothing: every row forgets the same share of the past."""

    log_p: float = math.log(0.5)
    quiet: bool = False
    kind: Literal["fixed rate"] = "fixed rate"

    def advance(self, estimate: Estimate, rows: np.ndarray, readings: np.ndarray, settings: Settings) -> Advance:
        moments, left, keep = estimate.moments, np.empty(rows.shape[1]), 1.0 - (settings.forgetting or 0)
        for place, row in enumerate(rows):
            tested = estimate.size > len(row) + 1
            distance = kernels.residuals(row, estimate.size, moments, left) if tested else math.nan
            estimate.size = kernels.absorb(row, estimate.size, keep, moments, left)
            readings[place] = estimate.size, distance, math.nan
        return Advance(len(rows))


Detector = WindowDetector | PublishedDetector | FixedRate


def start_detector(settings: Settings) -> Detector:
    if settings.forgetting is not None:
        return FixedRate()
    return PublishedDetector() if settings.published else WindowDetector.start(len(settings.watched))
