"""Rows in the order of time, in which each is like the one before; and taking the past out of them.

A sorted table or a planned series of settings looks the same at first. There the columns that were sorted or set
explain the likeness, and nothing is done.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from satcausal.core.gaussian import standardised
from satcausal.core.terms import hinges
from satcausal.tables.meanings import witnesses
from satcausal.tables.table import FEW, Table, without_gaps

FEWEST_ROWS = 30
BY_CHANCE = 0.01
"""How often one column of a table may look serial by chance. It takes two to make a false dependence."""
HARMLESS = 0.2
"""Two columns with this autocorrelation raise the variance of their correlation by 8%."""
STRETCHES = 10
"""A slow drift shows in the means of so many stretches of rows."""
STEADY = 0.8
"""A column was set if this share of its steps are equal."""
LAGS = (1, 2, 4, 8, 13, 25)
ROWS_PER_TERM, GLANCE = 5, 900
EXPLAINED = 0.002
"""A column with less than this share of its variance left is a function of the settings."""
OUT_OF_ORDER, AGAINST = 0.02, 0.1
"""A sorted column may take the first share of its steps the other way. One that takes the second is not sorted."""
MOST_KNOTS, ROWS_PER_KNOT = 8, 30
FINER = 16
"""So many times as many frequencies are tried as there are rows, since a season need not divide them."""


class Series(NamedTuple):
    """`drifting` are like their past beyond what `settings` explain. `steps` are settings that look like chance."""

    drifting: list[int]
    settings: list[int]
    steps: list[int]


def find_series(table: Table) -> Series | None:
    if table.rows < FEWEST_ROWS:
        return None
    # A first look at a long table, in stretches of rows from all over it.
    if table.rows > 2 * GLANCE:
        starts = np.linspace(0, table.rows - GLANCE // STRETCHES, STRETCHES).astype(int)
        glance = (starts[:, None] + np.arange(GLANCE // STRETCHES)).ravel()
        if is_serial(witnesses(table, glance)[1], HARMLESS / 2).sum() < 2:
            return None
    columns, values = witnesses(table)
    if (slow := is_serial(values)).sum() < 2:
        return None
    columns, values = np.array(columns)[slow].tolist(), values[:, slow]
    keys = sort_keys(table)
    if not keys and any(_is_ranked_by_total(part) for part in (table.values, table.values[:, columns])):
        return None
    rest = [column for column in columns if column not in keys]
    settings = [column for column in rest if _is_set(table, column)]

    def still_serial(among: list[int], given: list[int]) -> list[int]:
        own, terms = values[:, [columns.index(column) for column in among]], _terms(table, given)
        left = own - terms @ np.linalg.lstsq(terms, own)[0]
        return np.array(among, int)[is_serial(standardised(left)) & (left.var(axis=0) > EXPLAINED)].tolist()

    drifting = still_serial([column for column in rest if column not in settings], keys + settings)
    steps = [column for column in still_serial(settings, keys) if _has_runs_by_chance(table.values[:, column])]
    if not drifting and 3 * len(steps) < len(table.names):
        return None  # a few labels in runs, among amounts that show no order: the rows were grouped by them
    return Series(drifting, keys + settings, steps) if len(drifting) + len(steps) > 1 else None


def beyond_sorting(table: Table) -> np.ndarray:
    """Some columns, standardised, without what the keys by which the rows are sorted explain."""
    (columns, values), keys = witnesses(table), sort_keys(table)
    values, terms = values[:, ~np.isin(columns, keys)], _terms(table, keys)
    return standardised(values - terms @ np.linalg.lstsq(terms, values)[0])


def is_serial(values: np.ndarray, least: float = HARMLESS) -> np.ndarray:
    """For each standardised column, whether more than the `least` share of it is like its last values, or drifts."""
    rows, level = len(values), BY_CHANCE / max(values.shape[1], 1)
    near = np.abs([np.einsum("ij,ij->j", values[lag:], values[:-lag]) / rows for lag in (1, 2)]).max(axis=0)
    length = rows // STRETCHES
    drift = np.square(values[: length * STRETCHES].reshape(STRETCHES, length, -1).sum(axis=1)).sum(axis=0) / length
    drifts = drift > max(special.chdtri(STRETCHES - 1, level), least * rows)
    return (near > max(least, -special.ndtri(level / 4) / np.sqrt(rows))) | drifts


def sort_keys(table: Table) -> list[int]:
    """The columns by which the rows are sorted or grouped, each within the groups of those before it."""
    keys: list[int] = []
    within = np.ones(table.rows - 1, bool)
    while within.sum() >= FEWEST_ROWS:
        places = np.flatnonzero(within)
        head = np.sign(table.values[places[:500] + 1] - table.values[places[:500]])
        likely = np.flatnonzero(np.minimum((head > 0).mean(axis=0), (head < 0).mean(axis=0)) < AGAINST).tolist()
        found = [column for column in likely if column not in keys and _is_sorted(table.values[:, column], within)]
        ties = {column: within & (np.diff(np.nan_to_num(table.values[:, column])) == 0) for column in found}
        if not found:
            break
        key = max(found, key=lambda column: (ties[column].sum(), table.names[column]))
        if not ties[key].any() and sum(not _is_set(table, column) for column in found) > 1:
            break  # several amounts that only grow are totals over time
        keys.append(key)
        within = ties[key]
    return keys


def _is_sorted(column: np.ndarray, within: np.ndarray) -> bool:
    steps = np.diff(column)[within]
    if min((steps > 0).sum(), (steps < 0).sum()) <= OUT_OF_ORDER * np.count_nonzero(np.abs(steps) > 0):
        return True
    distinct = len(np.unique(column))
    return bool(within.all() and np.count_nonzero(np.abs(steps) > 0) < distinct < len(column) / 3)


def _is_ranked_by_total(values: np.ndarray) -> bool:
    """As a list of marks is, even without the total. Amounts that each only grow are totals over time instead."""
    steps = np.diff(values, axis=0)
    total = steps.sum(axis=1).round(9)
    return any((sign * total >= 0).all() and (sign * steps < 0).mean() > AGAINST for sign in (1, -1))


def _is_set(table: Table, column: int) -> bool:
    values = table.values[:, column]
    steps = np.diff(without_gaps(values)).round(9)
    if table.names[column] in table.levels or table.types[column] != "continuous" or len(np.unique(values)) <= FEW:
        return True
    return bool(np.unique(steps, return_counts=True)[1].max() >= STEADY * len(steps))


def _has_runs_by_chance(column: np.ndarray) -> bool:
    """Unlike the blocks of a design, which are few or of a few lengths."""
    lengths = np.diff(np.flatnonzero(np.diff(without_gaps(column))))
    return len(np.unique(lengths)) > 3


def _broken_line(values: np.ndarray, knots: int) -> np.ndarray:
    return hinges(values, np.arange(knots + 1) / (knots + 1)).T


def _terms(table: Table, columns: list[int]) -> np.ndarray:
    """The intercept, and any effect of each of these columns."""
    parts = [np.ones((table.rows, 1))]
    for column in columns:
        values = standardised(table.values[:, [column]])
        levels = np.unique(values)
        few = len(levels) <= max(FEW, min(100, table.rows // 10))
        parts.append(
            values == levels[1:] if few else _broken_line(values[:, 0], min(MOST_KNOTS, table.rows // ROWS_PER_KNOT))
        )
    return np.hstack(parts)


def prewhitened(table: Table, series: Series) -> Table | None:
    """Each amount without what earlier rows and a trend foretell. None if the rows are too few for that.

    What is left are the innovations of a vector autoregression, in which effects within a row are as they were.
    """
    amounts = [column for column in range(len(table.names)) if not _is_set(table, column)]
    amounts = [column for column in amounts if column not in series.settings]
    last_seen = np.maximum.accumulate(np.where(np.isnan(table.values), 0, np.arange(table.rows)[:, None]))
    past = standardised(np.take_along_axis(table.values, last_seen, 0))
    kept, time = _terms(table, series.settings), np.linspace(0, 1, table.rows)
    cycles, best = np.empty((table.rows, 0)), None
    for lags in LAGS:
        trend = np.hstack([_broken_line(time, min(MOST_KNOTS, table.rows // (2 * ROWS_PER_KNOT))), cycles])
        if (count := kept.shape[1] + trend.shape[1] + lags * past.shape[1]) * ROWS_PER_TERM > table.rows:
            break
        foretelling = np.hstack([trend[lags:], *(past[lags - lag : -lag] for lag in range(1, lags + 1))])
        foretelling -= foretelling.mean(axis=0)
        terms, values = np.hstack([foretelling, kept[lags:]]), table.values[lags:].copy()
        left = np.zeros((len(terms), len(amounts)))
        for place, column in enumerate(amounts):
            known = ~np.isnan(values[:, column])
            slopes = np.linalg.lstsq(terms[known].T @ terms[known], terms[known].T @ values[known, column], 1e-11)[0]
            left[known, place] = values[known, column] - terms[known] @ slopes
            values[:, column] -= foretelling @ slopes[: foretelling.shape[1]]
        best = replace(table.take(np.arange(lags, table.rows)), values=values, design_effect=1 + count / len(values))
        left = standardised(left)
        best = replace(best, serial=is_serial(standardised(np.abs(left)), 0).sum() > 1)  # calm and wild stretches
        if (cycle := _strongest_cycle(left)) is not None:
            cycles = np.column_stack([cycles, *(wave(cycle * np.arange(table.rows)) for wave in (np.sin, np.cos))])
        elif not is_serial(left, 1 / np.sqrt(table.rows)).any():
            break
    return best


def _strongest_cycle(values: np.ndarray) -> float | None:
    """In radians a row, if one stands out of these standardised columns, as seasons do."""
    fine = FINER * len(values)
    power = sum(np.abs(np.fft.rfft(column, fine)) ** 2 for column in values.T) / len(values)
    stands_out = 2 * np.max(power) > special.chdtri(2 * values.shape[1], BY_CHANCE / len(values))
    return 2 * np.pi * int(np.argmax(power)) / fine if stands_out else None
