"""What the other columns say about a column of whole numbers: whether it names categories, or only counts the rows."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy import special

from satcausal.core.gaussian import NEARLY_ONE, correlate, standardised
from satcausal.tables import identifiers
from satcausal.tables.table import Table, without_gaps

FEWEST_CODES, MOST_CODES, ROWS_PER_CODE = 5, 100, 5
"""Up to four levels, a cubic trend already gives each level its own effect."""
JAGGED = 0.25
"""The share of the differences between the levels that a smooth trend must leave, for them to be categories."""
BY_CHANCE = 1e-3
"""How often a table may show either sign by chance."""
MOST_WITNESSES, MOST_ROWS = 200, 20_000
TREND_BY_CHANCE = 0.01
"""How often a column may seem to be followed by others, and so stay an amount."""
IN_ORDER = 0.7
"""Means rise or fall with the levels if their net change is this share of all their changes."""


def witnesses(table: Table, rows: slice | np.ndarray = slice(None)) -> tuple[list[int], np.ndarray]:
    """Some columns, evenly spread by name, with variance 1, no far values and 0 in their gaps."""
    columns = sorted(range(len(table.names)), key=table.names.__getitem__)[:: 1 + len(table.names) // MOST_WITNESSES]
    values = standardised(
        table.values[rows, columns] if isinstance(rows, slice) else table.values.T[columns].take(rows, 1).T
    )
    return columns, standardised(values.clip(-3, 3, out=values))


def category_codes(table: Table, exempt: Collection[str]) -> Iterator[str]:
    """The columns over whose levels the means of the others jump about, instead of following a smooth curve."""
    head = table.values[:50]
    whole = np.flatnonzero(~(np.abs(head - head.round()) > 0).any(axis=0)).tolist()
    skipped = {*table.levels, *exempt}
    candidates = [column for column in whole if table.names[column] not in skipped]
    if not candidates or len(table.names) > 10 * MOST_WITNESSES:
        return
    rows = slice(None, None, 1 + table.rows // MOST_ROWS)
    too_few = {column for column, values in table.few_values.items() if len(values) < FEWEST_CODES}
    found = {}
    for column in (column for column in candidates if column not in too_few):
        known = ~np.isnan(values := table.values[rows, column])
        levels = np.unique(values[known])
        if len(levels) >= FEWEST_CODES and has_few_levels(values) and not (levels % 1).any():
            codes = np.searchsorted(levels, values[known])
            if table.clusters is None or not _is_trait(codes, table.clusters[rows][known]):
                found[column] = levels
    if not found:
        return
    columns, others = witnesses(table, rows)
    powers = np.vstack([~np.isnan(table.values[rows, columns].T), others.T, others.T**2])
    for column, levels in found.items():
        sums = (table.values[rows, column] == levels[:, None]).astype(float) @ powers.T
        moments = sums.reshape(len(levels), 3, -1).swapaxes(0, 1)[..., np.not_equal(columns, column)]
        if _is_jagged(moments, BY_CHANCE / len(candidates) / len(columns), table.design_effect):
            yield table.names[column]


def has_few_levels(values: np.ndarray) -> bool:
    """Few enough to test as categories."""
    values = without_gaps(values)
    return len(np.unique(values)) <= min(MOST_CODES, len(values) / ROWS_PER_CODE)


def names_groups(table: Table, name: str) -> bool:
    """Whether its heading says so. But "school" may be years and "hospital" stays, and then other columns follow it."""
    if name in table.levels or not identifiers.may_name_groups(name):
        return False
    known = ~np.isnan(values := table.values[:, table.names.index(name)])
    levels, codes, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if not 2 < len(levels) <= len(codes) / 2 or (levels % 1).any():
        return False
    if identifiers.is_group_code(name) or len(levels) < FEWEST_CODES:
        return True
    if levels[0] == 0 and 2 * counts[0] > len(codes):  # a count of events that most never had
        return False
    columns, others = witnesses(table)
    others = others[np.ix_(known, np.not_equal(columns, table.names.index(name)))]
    means = np.array([np.bincount(codes, other) / counts for other in others.T]).reshape(-1, len(levels))
    # Each level is one observation, so that groups which merely differ make no trend.
    trend = np.nan_to_num(correlate(np.column_stack([levels, *means]), counts)[0, 1:]).clip(-NEARLY_ONE, NEARLY_ONE)
    chances = special.betainc((len(levels) - 2) / 2, 0.5, 1 - trend**2)
    return not (chances * len(chances) < TREND_BY_CHANCE).any()


def _is_trait(codes: np.ndarray, clusters: np.ndarray) -> bool:
    """Whether it is the same in all rows of a person, and nearly as good as their name."""
    people = len(np.unique(clusters))
    return len(np.unique(codes * (clusters.max() + 1) + clusters)) == people < ROWS_PER_CODE * (codes.max() + 1)


def _is_jagged(moments: np.ndarray, level: float, design_effect: float) -> bool:
    """`moments` are the counts, sums and sums of squares, by level and by other variable."""
    counts, sums, squares = moments
    # A curve in the level's rank is smooth too, however skewed the amounts.
    totals = counts.max(axis=1, initial=0)
    places = np.linspace(-1, 1, len(counts)), 2 * (totals.cumsum() - totals / 2) / max(totals.sum(), 1) - 1
    explained = unexplained = 0.0
    for count, total, square in zip(counts.T, sums.T, squares.T, strict=True):
        seen = count > 0
        levels, spare = int(seen.sum()), count.sum() - seen.sum()
        if levels < FEWEST_CODES or spare < levels:
            continue
        root, means = np.sqrt(count[seen]), total[seen] / count[seen]
        noise = design_effect * max((square.sum() - means @ total[seen]) / spare, 1e-9)
        between = means @ total[seen] - total.sum() ** 2 / count.sum()
        if special.chdtrc(levels - 1, between / noise) > level:
            continue
        terms = 3 if levels < 8 else 4 if levels < 25 else 6
        bases = (np.vander(place[seen], terms) * root[:, None] for place in places)
        left = min(np.square(means * root - basis @ np.linalg.lstsq(basis, means * root)[0]).sum() for basis in bases)
        explained += between - noise * (levels - 1)
        steps = np.diff(means[count[seen] >= ROWS_PER_CODE])
        rises = abs(steps.sum()) >= IN_ORDER * np.abs(steps).sum()  # in steps perhaps, but still in order
        if not rises and special.fdtrc(levels - terms, spare, left / (levels - terms) / noise) < level:
            unexplained += left - noise * (levels - terms)
    return unexplained > JAGGED * explained > 0


def others_follow(table: Table, counter: str) -> bool:
    """Whether some other column rises, falls or bends with a column that counts the rows."""
    place = table.names.index(counter)
    columns, others = witnesses(table)
    others = others[:, np.not_equal(columns, place)]
    count = standardised(table.values[:, [place]])
    scores = standardised(np.hstack([count, count * count])).T @ others / np.sqrt(table.rows)
    return bool((special.chdtrc(2, (scores * scores).sum(axis=0)) < TREND_BY_CHANCE / max(len(others.T), 1)).any())
