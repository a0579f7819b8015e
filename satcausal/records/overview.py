"""The answers that a report holds ready, since its page has no solver."""

from dataclasses import dataclass

import numpy as np

from satcausal.records.conflicts import Difference
from satcausal.records.explanation import Reason
from satcausal.records.record import Conflict, Status

ANSWERS: tuple[Status | None, ...] = (None, "present", "possible", "absent", "undecided")
"""None stands for a question that was not worked out."""


@dataclass(frozen=True)
class Overview:
    """The matrices are cause by effect, over the record's variables, and about causing directly or not.

    Attributes
    ----------
    status
        Positions in `ANSWERS`.
    size, error
        The standardised effect along the paths of the best graph, and its standard error. NaN where there is no path
        whose arrows all have a signed size.
    partial
        Whether another path was left out, for an arrow without one.
    reasons
        For as many of the settled or probable claims as the budget allowed.
    conflicts
        The record's, the strongest with what they lost to.
    differences, notes
        The effects that differ between studies, and the record's notes on anything else.
    """

    status: np.ndarray
    probability: np.ndarray | None
    size: np.ndarray
    error: np.ndarray
    partial: np.ndarray
    reasons: list[Reason]
    conflicts: list[Conflict]
    differences: list[Difference]
    notes: list[str]
