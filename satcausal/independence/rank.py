"""The rank test, for variables that are Gaussian only after some unknown monotone change of scale."""

from dataclasses import replace

import numpy as np
from scipy import special

from satcausal.core.options import DEFAULT_ALPHA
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
        present = ~np.isnan(values[:, column])
        values[present, column] = normal_scores(values[present, column])
    return replace(data, values=values)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile of each value's rank. Ties share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return special.ndtri((np.cumsum(counts) - (counts - 1) / 2) / (len(values) + 1))[codes]
