"""Logarithms of p-values that stay exact where the p-value itself underflows."""

import numpy as np
from scipy import special

FAR, TERMS = -600, 12
"""Below this log p the plain tail nears underflow, and this many terms of a continued fraction are exact."""


def log_normal_two_sided(z: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        log_p = np.asarray(np.log(special.erfc(np.abs(z) * 0.5**0.5)))  # twice as quick as log_ndtr
    if (far := log_p < FAR).any():
        log_p[far] = np.log(2) + special.log_ndtr(-np.abs(z[far]))
    return log_p


def log_chi_square_tail(statistic: np.ndarray, df: np.ndarray) -> np.ndarray:
    """NaN where the statistic is. Otherwise, with no degrees of freedom p is 1."""
    statistic = np.maximum(statistic, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_p = np.where((df > 0) | np.isnan(statistic), np.log(special.chdtrc(df, statistic)), 0.0)
    if (far := log_p < FAR).any():
        # Legendre's continued fraction for the upper incomplete gamma function converges at once this far out.
        a, x = (np.broadcast_to(part, far.shape)[far] / 2 for part in (df, statistic))
        fraction = np.zeros_like(x)
        k = np.arange(TERMS, 0, -1)[:, None]
        for above, below in zip(k * (k - a), x + 2 * k + 1 - a, strict=True):
            fraction = above / (below - fraction)
        log_p[far] = a * np.log(x) - x - special.gammaln(a) - np.log(x + 1 - a - fraction)
    return log_p


def z_score(log_p: np.ndarray) -> np.ndarray:
    """The two-sided normal score with this p-value, which puts all kinds of test on one scale."""
    return -special.ndtri_exp(np.asarray(log_p, float) - np.log(2))
