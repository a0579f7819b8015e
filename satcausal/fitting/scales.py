"""The scale on which each column is fitted: as given, as its logarithm, or as normal scores."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.terms import normal_scores

Scale = Literal["given", "log", "scores"]
NEIGHBOURS = 10
"""How many of the columns most correlated with it stand in for a column's unknown causes and effects."""
SCALES: tuple[Scale, ...] = ("given", "log", "scores")
WILD_TAIL = 20.0
"""The kurtosis past which a few rows would decide the fit."""
CLEAR_LEAD = 10.0
"""The deviance by which a scale must beat a plainer one."""
HANDICAP = (0.0, 0.0, 0.15)
"""More of that for each row. Normal scores tame skewed noise, which looks like a gain but bends the straight lines."""


def rescaled(values: np.ndarray, scale: Scale) -> np.ndarray:
    """One column. Gaps stay gaps, and tied values get one score."""
    if scale == "given":
        return values
    return np.log(values) if scale == "log" else normal_scores(values)


def on_scales(values: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    if all(scale == "given" for scale in scales):
        return values
    return np.column_stack([rescaled(column, scale) for column, scale in zip(values.T, scales, strict=True)])


def neighbours(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each column the nearest others, its sums of products with them, and the inverse of their own."""
    sums = standard.T @ standard
    nearness, columns = np.abs(sums).round(6), np.arange(len(sums))
    near = np.empty((len(sums), max(0, min(NEIGHBOURS, len(sums) - 1, len(standard) // 10))), np.int64)
    nearness[columns, columns] = -1
    for nearest in near.T:  # far quicker than sorting whole rows
        nearest[:] = nearness.argmax(axis=1)
        nearness[columns, nearest] = -1
    among = sums[near[:, :, None], near[:, None, :]] + np.eye(near.shape[1])
    return near, np.take_along_axis(sums, near, 1), np.linalg.inv(among)


def choose_scales(tables: Sequence[tuple[np.ndarray, np.ndarray]], amounts: np.ndarray) -> list[Scale]:
    """The scale on which each variable follows best from the others in a straight line, among those without wild tails.

    A table is its values and the variable of each column. Only the variables marked in `amounts` have a choice.
    """
    size = len(amounts)
    if not (doubtful := amounts & not_normal(tables, size)).any():
        return ["given"] * size
    rows, unfit = np.zeros(size), np.zeros((len(SCALES), size), bool)
    for values, variables in tables:
        count, _, kurtosis = _shape(values)
        rows[variables] += count
        positive = ~(values <= 0).any(axis=0)
        unfit[0, variables] |= kurtosis > WILD_TAIL
        unfit[1, variables] |= ~positive
        unfit[1, variables[positive]] |= _shape(np.log(values[:, positive]))[2] > WILD_TAIL
    chosen = np.where(doubtful, unfit.argmin(axis=0), 0)
    for _ in range(2):
        deviance = np.where(unfit, np.inf, np.outer(HANDICAP, rows) + np.arange(len(SCALES))[:, None] * CLEAR_LEAD)
        for values, variables in tables:
            standard = standardised(on_scales(values, [SCALES[scale] for scale in chosen[variables]]))
            near, _, inverse = neighbours(standard)
            for place, scale in enumerate(SCALES):
                tried = np.flatnonzero(doubtful[variables] & ~unfit[place, variables])
                columns = standardised(on_scales(values[:, tried], [scale] * len(tried)))
                count = (~np.isnan(values[:, tried])).sum(axis=0).clip(1)
                shared = np.take_along_axis(columns.T @ standard, near[tried], 1)
                explained = np.einsum("vi,vij,vj->v", shared, inverse[tried], shared) / count
                deviance[place, variables[tried]] += count * np.log(np.maximum(1 - explained, 1e-9))
        chosen = np.where(doubtful, deviance.argmin(axis=0), 0)
    return [SCALES[scale] for scale in chosen]


def not_normal(tables: Sequence[tuple[np.ndarray, np.ndarray]], size: int) -> np.ndarray:
    """For each variable, by the test of Jarque and Bera. The tables are as for `choose_scales`."""
    excess = np.zeros(size)
    for values, variables in tables:
        count, skew, kurtosis = _shape(values)
        excess[variables] += count / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4) - 2
    return excess > CLEAR_LEAD * np.sqrt(len(tables))


def _shape(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's count, skewness and kurtosis."""
    standard, count = standardised(values), (~np.isnan(values)).sum(axis=0).clip(1)
    squares = standard * standard
    return count, np.einsum("ij,ij->j", squares, standard) / count, np.einsum("ij,ij->j", squares, squares) / count
