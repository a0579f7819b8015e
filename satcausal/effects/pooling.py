"""Several studies' estimates become one, with random effects."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from satcausal.core.random_effects import between_studies
from satcausal.independence.tails import log_chi_square_tail
from satcausal.records.effects import Z95, Sign

LEAST_FREEDOM = 4
"""Of the spread between studies. With one degree, two studies that differ a little would leave any sign open."""
SCATTER_QUANTILE = 0.9875
"""Stricter than 0.975, since the narrower of two intervals is taken."""
CLEAR_SIZE = 4.0
"""The z score from which an effect is known well enough to tell by what share it drifts."""
LEAST_EDGES = 4
"""With fewer clear edges, one that differs would pass for the rule."""
CLEAR_SIGN, CLEAR_GAP = 2.5, 4.5
"""Two estimates are opposed if each is the first many errors from 0, and they are the second many from each other."""


class Slope(NamedTuple):
    """`error` is such that 1.96 of them give the 95% interval, even with few rows or clusters."""

    estimate: float
    error: float

    def times(self, factor: float) -> "Slope":
        return Slope(self.estimate * factor, self.error * abs(factor))


class Pooled(NamedTuple):
    """`between` is the standard deviation of the studies' true effects, and `excess` Cochran's Q."""

    estimate: float
    error: float
    low: float
    high: float
    between: float
    excess: float
    studies: int

    @property
    def slope(self) -> Slope:
        return Slope(self.estimate, self.error)

    @property
    def heterogeneity(self) -> float | None:
        """I²."""
        return None if self.studies < 2 else 1 - (self.studies - 1) / max(self.excess, self.studies - 1)

    @property
    def log_p(self) -> float | None:
        return (
            None
            if self.studies < 2
            else float(log_chi_square_tail(np.array([self.excess]), np.array([self.studies - 1]))[0])
        )


def pool(slopes: Sequence[Slope], drift: float = 0) -> Pooled:
    """DerSimonian and Laird (1986), with a t quantile as far as the error is owed to the spread between studies.

    A few studies may agree by luck, and one always does. So the interval is at least as wide as if each study's effect
    were off by a factor whose logarithm has the deviation `drift`. That never carries it across 0, nor, with three
    studies or more, past what their own scatter allows (Hartung and Knapp, 2001).
    """
    estimates, errors = np.array(slopes).T
    (between, excess), count, total = between_studies(estimates, errors**2), len(slopes), (errors**-2).sum()
    weights = 1 / (errors**2 + between)
    estimate, error = float(weights @ estimates / weights.sum()), float(weights.sum() ** -0.5)
    freedom = max(count - 1, LEAST_FREEDOM) / max(1 - weights.sum() / total, 1e-3) ** 2
    reach = error * float(special.stdtrit(freedom, 0.975))
    shares = weights / weights.sum()
    low, high = _drifted(estimate, float(np.linalg.norm(shares * errors)), drift * float(np.linalg.norm(shares)))
    if count > 2:
        scatter = math.sqrt(shares @ (estimates - estimate) ** 2 / (count - 1))
        most = max(scatter, error) * float(special.stdtrit(count - 1, SCATTER_QUANTILE))
        low, high = max(low, estimate - most), min(high, estimate + most)
    return Pooled(
        estimate, error, min(low, estimate - reach), max(high, estimate + reach), math.sqrt(between), excess, count
    )


def _drifted(estimate: float, error: float, drift: float) -> tuple[float, float]:
    """The values m whose distance from the estimate is within that of the error and of m's own drift together."""
    size, reach, ends = abs(estimate), Z95 * error, []
    for side in (-1, 1):
        share = math.expm1(-side * Z95 * drift) ** 2 if size + side * reach > 0 else 0
        root = math.sqrt(share * size**2 + (1 - share) * reach**2)
        ends.append((size + root) / (1 - share) if side > 0 else (size**2 - reach**2) / (size + root))
    return (ends[0], ends[1]) if estimate >= 0 else (-ends[1], -ends[0])


def typical_drift(edges: Iterable[Sequence[Slope]]) -> float:
    """By what share an effect commonly differs between these studies: that at which half the clear ones agree."""
    clear = [
        (np.abs(estimates), errors)
        for estimates, errors in (np.array(slopes).T for slopes in edges if len(slopes) > 1)
        if (estimates * np.sign(estimates[0]) > 0).all() and np.abs(estimates / errors).mean() > CLEAR_SIZE
    ]
    if len(clear) < LEAST_EDGES:
        return 0.0
    drifts = np.linspace(0, 1, 101)[:, None]
    tails = []
    for sizes, errors in clear:
        mean = sizes.mean()
        weights = 1 / (errors**2 + (drifts * mean) ** 2)
        centres = (weights @ sizes / weights.sum(axis=1))[:, None]
        tails.append(special.chdtrc(len(sizes) - 1, (weights * (sizes - centres) ** 2).sum(axis=1)))
    agreeing = np.median(tails, axis=0)
    if agreeing[0] > 0.5 - 0.8 / math.sqrt(len(clear) + 2):  # within chance of no drift
        return 0.0
    return float(drifts[min((agreeing < 0.5).sum(), len(drifts) - 1), 0])


def are_opposed(first: Slope, second: Slope) -> bool:
    return (
        first.estimate * second.estimate < 0
        and all(abs(one.estimate) > CLEAR_SIGN * one.error for one in (first, second))
        and abs(first.estimate - second.estimate) > CLEAR_GAP * math.hypot(first.error, second.error)
    )


def sign_of(slopes: Sequence[Slope], low: float, high: float) -> Sign:
    """Studies that each have a clear sign, and the same, may still differ too much in size for a narrow interval."""
    by_z = sorted(slopes, key=lambda slope: slope.estimate / slope.error)
    lowest, highest = by_z[0], by_z[-1]
    if are_opposed(lowest, highest):
        return "mixed"
    if low > 0 or lowest.estimate > Z95 * lowest.error:
        return "positive"
    return "negative" if high < 0 or highest.estimate < -Z95 * highest.error else "unclear"


def turn_of(halves: Sequence[Pooled]) -> Sign | None:
    if not halves or not are_opposed(halves[0].slope, halves[1].slope):
        return None
    return "peak" if halves[0].estimate > 0 else "trough"
