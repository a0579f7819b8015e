"""Estimates and their intervals, in words."""

import math
import statistics
from collections.abc import Sequence

from satcausal.records.effects import TURNING, EdgeEffect

DIFFERING = math.log(0.05)
PLAINLY_DIFFERING = math.log(0.001)
"""Below the first log p, the studies are said to differ on one effect; below the second, on one edge of many."""


def numbers_text(*values: float, span: float = 0) -> list[str]:
    """With the digits that their range warrants."""
    span = span or max(values) - min(values) or max(map(abs, values)) or 1
    digits = max(0, 1 - math.floor(math.log10(span)))
    if digits > 6 or max(map(abs, values)) >= 1e12:
        return [f"{value:.3g}" for value in values]
    return [f"{value:z,.{digits}f}" for value in values]


def interval_text(estimate: float, low: float, high: float) -> str:
    return intervals_text([(estimate, low, high)])[0]


def intervals_text(intervals: Sequence[tuple[float, float, float]]) -> list[str]:
    """For a column: all have the digits that the median interval warrants."""
    span = statistics.median(high - low for _, low, high in intervals) if intervals else 0
    return ["{} ({} to {})".format(*numbers_text(*values, span=span)) for values in intervals]


def size_text(effect: EdgeEffect, *, interval: bool = True) -> str:
    """Only a size that has a direction gets a sign."""
    size = f"{effect.size:.2f}" if effect.sign == "none" else f"{effect.size:+z.2f}"
    return f"{size} ({effect.low:z.2f} to {effect.high:z.2f})" if interval else size


def size_remarks(effect: EdgeEffect) -> list[str]:
    is_uneven = (effect.log_p or 0) < PLAINLY_DIFFERING
    said = ["signs differ"] if effect.sign == "mixed" else ["sizes differ"] * is_uneven
    said = [TURNING[effect.sign]] if effect.sign in TURNING else said
    return said + [f"{name} = {label}" for name, label in (effect.higher or {}).items()]


def disagreement_words(heterogeneity: float | None, log_p: float | None) -> list[str]:
    if heterogeneity is None or log_p is None:
        return []
    verdict = "differ by more than chance" if log_p < DIFFERING else "show no clear difference"
    p = "p < 0.001" if log_p < math.log(0.001) else f"p = {math.exp(log_p):.2g}"
    return [f"The studies {verdict} (I² {heterogeneity:.0%}, {p})."]
