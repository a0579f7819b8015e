"""How much weights, clusters and serial dependence raise the variance of a correlation."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from satcausal.tables.meanings import witnesses
from satcausal.tables.serial import beyond_sorting
from satcausal.tables.table import Table

ROWS_PER_LAG = 5
"""Autocorrelations at longer lags are mostly noise."""


def inflation(columns: np.ndarray, weights: np.ndarray | None, clusters: np.ndarray | None, serial: bool) -> np.ndarray:
    """The factor for each pair of `columns`, which are centred, lie in rows and are multiplied by the weights.

    If x and y are independent, the variance of Σ x y is the sum over all pairs of rows of cov(x) cov(y). Within a
    cluster those are the intraclass correlations (Moulton, 1986), and in a series the autocorrelations (Bartlett,
    1935). The part of unequal weights by themselves is not included.
    """
    rows, own = columns.shape[1], np.einsum("ij,ij->i", columns, columns) + 1e-300
    added = np.zeros((len(columns),) * 2)
    if clusters is not None:
        weights = np.ones(rows) if weights is None else weights
        if (mates := np.square(np.bincount(clusters, weights)).sum() / (weights @ weights) - 1) > 1e-9:
            shared = np.array([np.square(np.bincount(clusters, column)).sum() for column in columns]) / own - 1
            alike = np.clip(shared / mates, -1 / mates, 1)
            added = mates * np.outer(alike, alike)
    if serial:
        power = np.abs(np.fft.rfft(columns, 2 * rows)) ** 2
        lagged = np.fft.irfft(power)[:, 1 : 1 + rows // ROWS_PER_LAG] / own[:, None]
        added = np.maximum(added, 2 * lagged @ lagged.T)
    return 1 + np.maximum(added, 0)


def design_effect(table: Table) -> float:
    """Kish's factor for the weights, times that of the pair of columns that dependent rows affect most."""
    factor = 1.0 if table.weights is None else float(np.mean(table.weights**2))
    if (table.clusters is None and not table.serial) or len(table.names) < 2:
        return factor
    columns = beyond_sorting(table) if table.clusters is None else witnesses(table)[1]
    columns = columns.T * (1 if table.weights is None else table.weights)
    return factor * np.triu(inflation(columns, table.weights, table.clusters, table.serial), 1).max(initial=1)


def design_effect_of_means(table: Table) -> float:
    """As `design_effect`, for the mean that dependent rows affect most. It is seldom the smaller."""
    if table.clusters is None and not table.serial:
        return table.design_effect
    columns = np.vstack([np.ones(table.rows), witnesses(table)[1].T])
    return max(table.design_effect, inflation(columns, None, table.clusters, table.serial)[0, 1:].max())


def most_clustered(table: Table, choices: Mapping[str, np.ndarray]) -> tuple[str, Table]:
    """Of several ways to group the rows, that within whose groups they are most alike."""
    tables = [(name, replace(table, clusters=choices[name])) for name in sorted(choices)]
    return max(tables, key=lambda entry: design_effect(entry[1]))
