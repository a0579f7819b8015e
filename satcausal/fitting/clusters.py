"""Rows in clusters are worth more to the fit once a part of each cluster's mean is taken out."""

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.tables.design_effect import inflation

RATIOS = (0.0, 0.02, 0.1, 0.3, 1.0, 3.0, 10.0)
"""Of the variance between clusters to that within them. One serves all columns, which keeps linear effects."""


def loosened(values: np.ndarray, weights: np.ndarray, clusters: np.ndarray, serial: bool) -> tuple[np.ndarray, float]:
    """The random-effects transformation that leaves the least design effect, and that effect."""
    known, sizes = ~np.isnan(values), np.bincount(clusters)
    used = np.flatnonzero(known.any(axis=0))
    means = np.zeros((len(sizes), values.shape[1]))
    for column in used:
        own = weights * known[:, column]
        totals = np.bincount(clusters, own * np.nan_to_num(values[:, column]))
        means[:, column] = totals / (np.bincount(clusters, own) + 1e-300) - totals.sum() / own.sum()

    def with_ratio(ratio: float) -> tuple[np.ndarray, float]:
        left = values - (means * (1 - 1 / np.sqrt(1 + ratio * sizes))[:, None])[clusters]
        factors = inflation(standardised(left[:, used]).T * weights, weights, clusters, serial)
        return left, float(np.triu(factors, 1).max(initial=1) * np.mean(weights**2))

    return min(map(with_ratio, RATIOS), key=lambda found: round(found[1], 2))
