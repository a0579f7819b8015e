"""The spread between studies' true values."""

import numpy as np


def heterogeneity(estimates: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cochran's Q, and how much it grows with each unit of variance between the studies, which are the first axis."""
    total = weights.sum(axis=0)
    excess = (weights * (estimates - (weights * estimates).sum(axis=0) / total) ** 2).sum(axis=0)
    return excess, np.maximum(total - (weights**2).sum(axis=0) / total, 1e-12 * total)


def between_studies(estimates: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """Their variance by DerSimonian and Laird (1986), and Cochran's Q."""
    if len(estimates) < 2:
        return 0.0, 0.0
    excess, growth = heterogeneity(estimates, 1 / variances)
    return float(max(excess - len(estimates) + 1, 0) / growth), float(excess)
