"""Two estimates of a correlation that no study could compute: FTR-S, and statistical matching."""

import numpy as np

from satcausal.tables.table import Correlations, Table

FEWEST_ROWS = 4


def correlations(data: Table | Correlations) -> np.ndarray:
    """Pearson's, each on the rows complete for its pair. NaN for a categorical column, whose codes have no order."""
    if isinstance(data, Correlations):
        return data.values
    present = ~np.isnan(data.values) & (np.array(data.types) != "categorical")
    values = np.where(present, data.values - np.nanmean(data.values, axis=0), 0)
    weights = present.astype(float)
    rows, sums = weights.T @ weights, values.T @ weights
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = (values**2).T @ weights - sums**2 / rows
        result = (values.T @ values - sums * sums.T / rows) / np.sqrt(spread * spread.T)
    return np.where((rows >= FEWEST_ROWS) & np.isfinite(result), result, np.nan)


def chain_correlation(xa: np.ndarray, aw: np.ndarray, xb: np.ndarray, bw: np.ndarray) -> np.ndarray:
    """FTR-S: correlations multiply along x - a - b - w, or along x - b - a - w.

    In the population the two orders give reciprocals, and so just one gives a correlation. NaN where that fails.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        a_first, b_first = (xb / xa + aw / bw) / 2, (xa / xb + bw / aw) / 2
        same_sign = xa * aw * xb * bw > 0
    smaller = np.where(np.abs(a_first) < np.abs(b_first), a_first, b_first)
    return np.where(same_sign & (np.abs(smaller) <= 1), smaller, np.nan)


def matched_correlations(a_shared: np.ndarray, among_shared: np.ndarray, shared_b: np.ndarray) -> np.ndarray:
    """R_aC R_CC⁻¹ R_Cb for each a and b: their correlation if the shared variables C separate them.

    Shared variables with an unknown correlation among them are left out, those with the most first.
    """
    used = np.ones(len(among_shared), bool)
    while (gaps := np.isnan(among_shared[:, used]).sum(axis=1) * used).any():
        used[gaps.argmax()] = False
    if not used.any():
        return np.full((len(a_shared), shared_b.shape[1]), np.nan)
    # Correlations from different rows need not make a valid matrix; drop the directions in which they do not.
    variances, directions = np.linalg.eigh(among_shared[np.ix_(used, used)])
    kept = variances > max(1e-10, -2 * variances[0])
    whitening = directions[:, kept] / np.sqrt(variances[kept])
    return np.clip((a_shared[:, used] @ whitening) @ (whitening.T @ shared_b[used]), -1, 1)
