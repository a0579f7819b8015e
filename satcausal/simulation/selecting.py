"""A sample whose rows were chosen by some of their values."""

from collections.abc import Sequence

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.simulation.network import Network
from satcausal.tables.table import Table

CANDIDATES = 5
"""One row in this many is chosen."""
STEEPNESS = 2.0
"""By how much the log odds of being chosen rise with each standard deviation of a selected variable."""


def selected_sample(network: Network, rows: int, rng: np.random.Generator, selected_on: Sequence[str]) -> Table:
    """High values are favoured, and of categories the rarest, as cases are in a case-control study."""
    table = network.sample(CANDIDATES * rows, rng)
    appeal = rng.logistic(size=table.rows)
    for name, values in zip(selected_on, table.select(selected_on).values.T, strict=True):
        if name in table.levels:
            levels, counts = np.unique(values, return_counts=True)
            appeal += STEEPNESS * (values == levels[counts.argmin()])
        else:
            appeal += STEEPNESS * standardised(values)
    return table.take(np.sort(np.argsort(-appeal)[:rows]))
