"""A table with gaps becomes a few blocks of rows, each with the moments of the columns that it mostly has."""

from collections.abc import Iterator

import numpy as np

from satcausal.core.compiling import vectorised
from satcausal.fitting.algebra import sweep

LEAST_ROWS = 30
"""Of a block that is split off. Fewer values than this in a column with gaps are too few to fill in the rest from."""
MOSTLY_THERE = 0.8
FEW_HAVE = 0.2
MOST_BLOCKS = 16
WORTH_A_CUT = 0.1
"""The variance of having a value that a cut must explain, summed over the columns, for each row of the table."""
FILLINGS = 12
PRIOR_ROWS = 3
"""Rows of independent columns that keep the filling stable where a block has more columns than rows."""


def blocks_of(values: np.ndarray, weights: np.ndarray | None = None) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """Each block's effective rows, its columns, and their covariance."""
    known = ~np.isnan(values)
    for rows in _split(known):
        coverage = known[rows].mean(axis=0)
        enough = coverage * len(rows) >= min(LEAST_ROWS, MOSTLY_THERE * len(rows))
        if not enough.any():
            continue
        columns = np.flatnonzero(enough & (coverage >= 0.6 * np.median(coverage[enough])))
        part = values[np.ix_(rows, columns)] if len(rows) < len(values) or len(columns) < len(coverage) else values
        # A dependence is seen only in the rows that have both of its columns.
        both = np.quantile(coverage[columns], 0.25) * coverage[columns].mean()
        yield (len(rows) - 1) * both, columns, _covariance(part, None if weights is None else weights[rows])


def _split(known: np.ndarray) -> list[np.ndarray]:
    """Split the rows on whether they have a column, always where that makes the most gaps into unmeasured columns."""

    totals = known.sum(axis=0)

    def best_cut(rows: np.ndarray) -> tuple[float, int]:
        counts = known[rows].sum(axis=0)
        fewer = np.minimum(counts, len(rows) - counts)
        patchy = np.flatnonzero((counts < MOSTLY_THERE * len(rows)) & (fewer >= LEAST_ROWS))
        if not len(patchy):
            return 0, -1
        has = known[np.ix_(rows, patchy)].astype(np.float32)
        counts = counts[patchy]
        excess = has.T @ has - np.outer(counts, counts) / len(rows)
        gains = ((excess**2).sum(axis=1) * len(rows) / (counts * (len(rows) - counts))).round(3)
        # Without a cut, a column that few rows have would be left out, however many values that is.
        gains += len(known) * ((counts < FEW_HAVE * len(rows)) & (2 * counts > totals[patchy]))
        return gains.max(), patchy[gains.argmax()]

    parts = [np.arange(len(known))]
    cuts = [best_cut(parts[0])]
    while len(parts) < MOST_BLOCKS and max(cuts)[0] > WORTH_A_CUT * len(known):
        place = cuts.index(max(cuts))
        rows, (_, column) = parts.pop(place), cuts.pop(place)
        parts += [rows[known[rows, column]], rows[~known[rows, column]]]
        cuts += map(best_cut, parts[-2:])
    return parts


def _covariance(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The normal model's estimate, by expectation and maximisation."""
    gaps, rows = np.isnan(values), len(values)
    values = np.where(gaps, 0, values - np.nanmean(values, axis=0)) if gaps.any() else values - values.mean(axis=0)
    covariance = values.T @ values / max(rows - 1, 1)
    prior = np.diag(covariance.diagonal() * PRIOR_ROWS / rows + 1e-6)
    for _ in range(FILLINGS * gaps.any()):
        values, gaps = np.ascontiguousarray(values), np.ascontiguousarray(gaps)  # they are filled row by row
        doubt = np.zeros_like(covariance)
        _fill(values, gaps, np.linalg.inv(covariance + prior), doubt)
        values -= values.mean(axis=0)
        covariance = (values.T @ values + doubt) / max(rows - 1, 1)
    if weights is not None:  # the gaps are filled by now, and what they leave in doubt stays
        covariance += np.cov(values.T, aweights=weights) - np.cov(values.T)
    return covariance


@vectorised
def _fill(values: np.ndarray, gaps: np.ndarray, precision: np.ndarray, doubt: np.ndarray) -> None:
    """Put its conditional mean into each gap, and add the conditional covariances to `doubt`."""
    size = len(precision)
    lacking, inverse, pull = np.empty(size, np.int64), np.empty((size, size)), np.empty(size)
    for row in range(len(values)):
        count = 0
        for column in range(size):
            if gaps[row, column]:
                lacking[count], values[row, column], count = column, 0.0, count + 1
        for a in range(count):
            entry = 0.0
            for column in range(size):
                entry += precision[lacking[a], column] * values[row, column]
            pull[a] = entry
            for b in range(count):
                inverse[a, b] = precision[lacking[a], lacking[b]]
        sweep(inverse, count, count)
        for a in range(count):
            for b in range(count):
                values[row, lacking[a]] -= inverse[a, b] * pull[b]
                doubt[lacking[a], lacking[b]] += inverse[a, b]
