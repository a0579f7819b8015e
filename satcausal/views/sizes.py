"""Estimates and their intervals, in words."""

import math

DIFFERING = math.log(0.05)
"""Below this log p, the studies are said to differ."""


def numbers_text(*values: float) -> list[str]:
    """With the digits that their range warrants."""
    span = max(values) - min(values) or max(map(abs, values)) or 1
    digits = max(0, 1 - math.floor(math.log10(span)))
    if digits > 6 or max(map(abs, values)) >= 1e12:
        return [f"{value:.3g}" for value in values]
    return [f"{value:z,.{digits}f}" for value in values]


def interval_text(estimate: float, low: float, high: float) -> str:
    return "{} ({} to {})".format(*numbers_text(estimate, low, high))


def disagreement_words(heterogeneity: float | None, log_p: float | None) -> list[str]:
    if heterogeneity is None or log_p is None:
        return []
    verdict = "differ by more than chance" if log_p < DIFFERING else "show no clear difference"
    p = "p < 0.001" if log_p < math.log(0.001) else f"p = {math.exp(log_p):.2g}"
    return [f"The studies {verdict} (I² {heterogeneity:.0%}, {p})."]
