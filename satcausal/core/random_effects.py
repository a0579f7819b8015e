"""The spread between studies' true values."""

import numpy as np


def between_studies(estimates: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """Their variance by DerSimonian and Laird (1986), and Cochran's Q."""
    if len(estimates) < 2:
        return 0.0, 0.0
    weights = 1 / variances
    total = weights.sum()
    excess = float(weights @ (estimates - weights @ estimates / total) ** 2)
    return float(max(excess - len(estimates) + 1, 0) / max(total - weights @ weights / total, 1e-12 * total)), excess
