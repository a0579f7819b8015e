"""The rank test, for variables that are Gaussian only after a monotone change of scale, and when skew calls for it."""

from dataclasses import replace

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.core.terms import normal_scores
from satcausal.independence.gaussian import FisherZ
from satcausal.tables.table import Table


class RankTest(FisherZ):
    """Partial correlation of normal scores (the nonparanormal of Liu, Lafferty and Wasserman, JMLR 10, 2009).

    Unlike Spearman's and Kendall's, this rank correlation has the variance that Fisher's z assumes, and its
    matrix is never indefinite.
    """

    name = "rank"
    needs_rows = True

    def __init__(self, data: Table, alpha: float = DEFAULT_ALPHA) -> None:
        super().__init__(with_normal_scores(data, list(range(len(data.names)))), alpha)


def with_normal_scores(data: Table, columns: list[int]) -> Table:
    """The table with these columns ranked, each over the values that it has."""
    values = data.values.astype(float)
    for column in columns:
        values[:, column] = normal_scores(values[:, column])
    return replace(data, values=values)


HEAVY_SKEW = 1.0
SKEW_BY_CHANCE = 5
"""Standard errors of a Gaussian sample's skewness, which a small sample must exceed as well."""

FENCE = 1.5
"""A value is far out if it lies beyond the middle four fifths by this many times their range: 5 σ, if Gaussian."""

MOST_PAIRS = 30
"""Enough to tell a bent scale from skewed noise, however wide the table."""
FEWEST_ROWS = 20
"""With fewer, the residuals of a pair show no shape."""
COLUMNS_AT_ONCE = 256
"""So that a wide table is not copied whole."""


def columns_needing_ranks(data: Table) -> list[int]:
    """The heavily skewed continuous columns, unless straight lines fit their values better than their ranks.

    Skew alone is not enough: where effects are linear and only the noise is skewed, ranks would bend them.
    """
    starts = range(0, len(data.names), COLUMNS_AT_ONCE)
    heavy = [flag for start in starts for flag in _heavily_skewed(data.values[:, start : start + COLUMNS_AT_ONCE])]
    continuous = {
        name: flag for name, kind, flag in zip(data.names, data.types, heavy, strict=True) if kind == "continuous"
    }
    if not any(continuous.values()):
        return []
    numbers = data.select(sorted(continuous))
    skewed = [column for column, name in enumerate(numbers.names) if continuous[name]]
    ranked = with_normal_scores(numbers, skewed).values
    pairs = _closest_pairs(standardised(ranked), skewed)
    if sum(_misfit(numbers.values[:, pair]) - _misfit(ranked[:, pair]) for pair in pairs) < 0:
        return []
    chosen = {numbers.names[column] for column in skewed}
    return [column for column, name in enumerate(data.names) if name in chosen]


def _heavily_skewed(values: np.ndarray) -> np.ndarray:
    raw = standardised(values)
    rows = np.maximum(np.einsum("ij,ij->j", raw, raw).round(), 1)
    skew = np.abs(np.einsum("ij,ij,ij->j", raw, raw, raw)) / rows
    skewed = skew > np.maximum(HEAVY_SKEW, SKEW_BY_CHANCE * np.sqrt(6 / rows))
    for column in np.flatnonzero(skewed):  # where both tails are wild, the wilder passes for skew
        low, high = fences(present := values[~np.isnan(values[:, column]), column])
        skewed[column] = not present.min() < low < high < present.max()
    return skewed


def fences(values: np.ndarray) -> tuple[float, float]:
    """Beyond these a value is far out."""
    low, high = np.quantile(values, [0.1, 0.9])
    return low - FENCE * (high - low), high + FENCE * (high - low)


def _closest_pairs(values: np.ndarray, columns: list[int]) -> list[list[int]]:
    """Some of these columns, each with the one that it is most correlated with."""
    columns = columns[:: len(columns) // MOST_PAIRS + 1]
    strength = np.abs(values[:, columns].T @ values)
    strength[np.arange(len(columns)), columns] = -1
    partners = zip(columns, strength.argmax(axis=1).tolist(), strict=True)
    return [[a, b] for a, b in sorted({(min(pair), max(pair)) for pair in partners}) if a != b]


def _misfit(pair: np.ndarray) -> float:
    """How much a line's residuals still vary with its predictor, in level or spread, in the better direction."""
    pair = pair[~np.isnan(pair).any(axis=1)]
    if len(pair) < FEWEST_ROWS:
        return 0.0
    x, y = standardised(pair).T
    slope = x @ y / len(x)
    scores = np.array([normal_scores(part) for part in (x, y - slope * x, y, x - slope * y)])
    moments = standardised(np.vstack([scores, scores * scores]).T).T.reshape(2, 4, -1)
    return float(min(((moments[:, i] @ moments[:, i + 1].T / len(x)) ** 2).sum() for i in (0, 2)))
