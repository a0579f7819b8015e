"""How strongly a test speaks for dependence or independence, on the scale of log odds."""

import numpy as np
from scipy import special

TYPICAL_EFFECT = 0.3
"""The spread of the partial correlations of dependent pairs."""
TYPICAL_NEIGHBOURS = 3
DIRECT_EFFECT = 0.2
"""The least partial correlation expected of a direct edge."""
TRIPLE_CEILING = 0.3


def z_score(log_p: np.ndarray) -> np.ndarray:
    """The two-sided normal score with this p-value, which puts all kinds of test on one scale."""
    return -special.ndtri_exp(np.asarray(log_p, float) - np.log(2))


def odds_of_dependence(z: np.ndarray, rows: np.ndarray, variables: int) -> np.ndarray:
    """The Bayes factor of a normal prior on the effect, times the prior odds that a pair is adjacent."""
    spread = rows * TYPICAL_EFFECT**2
    return z**2 / 2 * spread / (1 + spread) - np.log1p(spread) / 2 + np.log(min(1, TYPICAL_NEIGHBOURS / variables))


def odds_against(effect: float | np.ndarray, z: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The likelihood ratio of no effect against this one: an independence is worth as much as its power."""
    expected = effect * np.sqrt(rows)
    return expected * (expected / 2 - z)


def separation_strength(z: np.ndarray, rows: np.ndarray, variables: int) -> np.ndarray:
    direct = np.maximum(odds_against(DIRECT_EFFECT, z, rows), 0)
    return np.maximum(-odds_of_dependence(z, rows, variables), 0.1) + direct


def triple_strength(lead: float, rows: float) -> float:
    """`lead` is by how much the better reading of a triple beats the other. A triple rests on the separation of its
    ends, so it levels off below what a separation on as many rows is worth."""
    return 1 / (1 / lead + 1 / (TRIPLE_CEILING * rows**0.5))
