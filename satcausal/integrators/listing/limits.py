"""The limits on size, number and time, which make every run end."""

import math

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.run import Run

DEFAULT_LIMIT = 100_000
DEFAULT_SECONDS = 120
MOST_VARIABLES = 40
MOST_SLPR_VARIABLES = 500


class OutOfTime(Exception):
    """The search was stopped. It says nothing about the graphs that it did not reach."""


def check_clock(run: Run) -> None:
    if run.expired:
        raise OutOfTime


def bounded(run: Run, seconds: float = DEFAULT_SECONDS) -> Run:
    """The run itself if it has a time limit, and otherwise one of this length."""
    return run if math.isfinite(run.remaining) else Run(seconds, run.report)


def check_size(method: str, variables: int, most: int = MOST_VARIABLES) -> None:
    if variables > most:
        raise InputError(
            f"The method {method!r} takes at most {most} variables, and these studies have {variables:,}. "
            "Use the method 'combine', or drop columns."
        )


def check_limit(limit: int) -> None:
    if not isinstance(limit, int | np.integer) or limit < 1:
        raise InputError(f"limit is {limit!r}. Give the most graphs to list, as a whole number from 1.")
