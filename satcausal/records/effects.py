"""The sign and size of an edge, as plain data. Intervals are of 95%."""

from dataclasses import dataclass, field
from typing import Literal

Z95 = 1.959964
Sign = Literal["positive", "negative", "mixed", "peak", "trough", "unclear", "none"]

TURNING: dict[Sign, str] = {"peak": "rises, then falls", "trough": "falls, then rises"}


@dataclass(frozen=True)
class StudyEffect:
    """One study's own estimate of an edge.

    It is `borrowed` if the study lacks a variable to adjust for, and the bias from that is taken from another study.
    It is then compared with the others, but not pooled.
    """

    study: str
    size: float
    low: float
    high: float
    borrowed: bool | None = None

    @property
    def error(self) -> float:
        return max(self.high - self.low, 1e-4) / (2 * Z95)  # the ends are rounded


@dataclass(frozen=True)
class EdgeEffect:
    """By how many standard deviations one end of an edge moves with one of the other, other routes being blocked.

    Attributes
    ----------
    sign
        "peak" if the effect clearly rises and then falls, and "trough" if it falls and then rises: the size is then
        only the average slope. "mixed" if studies clearly find opposite signs, and else "unclear" if the interval holds
        0. An edge at a variable of three or more categories has "none", and its size is a multiple partial correlation.
    cause
        The end whose direct effect this is, if the best graph is right. None where no study can tell that from a
        hidden cause, or the best graph has no arrow here: the size is then of an adjusted association.
    heterogeneity, log_p
        I², the share of the spread between studies that chance does not explain, and log p of Cochran's Q.
        None for a single study.
    higher
        For an end with two labels, the one that counts as more.
    """

    sign: Sign
    size: float
    low: float
    high: float
    by_study: tuple[StudyEffect, ...]
    cause: str | None = None
    heterogeneity: float | None = None
    log_p: float | None = None
    higher: dict[str, str] | None = field(default=None, hash=False)

    @property
    def is_slope(self) -> bool:
        """Whether the size has a sign that holds over the whole range."""
        return self.sign not in ("none", *TURNING)
