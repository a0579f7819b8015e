"""How strongly a test speaks for dependence or independence, on the scale of log odds."""

from dataclasses import replace

import numpy as np

from satcausal.records.findings import Finding

TYPICAL_EFFECT = 0.3
"""The spread of the partial correlations of dependent pairs."""
AGREED = 2.0
"""The least strength of a finding that the fitted graphs bear out."""


def dissenting(odds: np.ndarray | float) -> np.ndarray:
    """The strength of a finding with these log odds that the fitted graphs contradict. It stays under `AGREED`."""
    return np.divide(AGREED * odds, odds + 10 * AGREED)


def as_dissent(finding: Finding) -> Finding:
    return replace(finding, strength=round(float(dissenting(max(finding.strength, 0))), 2))


def bayes_factor(z: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Its logarithm, for dependence, under a normal prior on the effect. Against, it grows only with log(rows)."""
    spread = rows * TYPICAL_EFFECT**2
    return z**2 / 2 * spread / (1 + spread) - np.log1p(spread) / 2


def log_odds(agreeing: np.ndarray | int, samples: int) -> np.ndarray:
    """Of a finding that so many graphs bear out."""
    return np.maximum(np.log((agreeing + 0.5) / (samples - agreeing + 0.5)), AGREED)
