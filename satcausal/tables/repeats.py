"""Rows that repeat others: wholly, or as the imputations of one table do."""

import re
from dataclasses import replace

import numpy as np
from scipy import special

from satcausal.tables.table import FEW, Table, without_gaps

HARMLESS = 0.03
"""A smaller share of repeated rows moves no test."""
BY_CHANCE = 1e-3
"""A row is a copy if fewer than this many others would equal it by chance."""
MANY_PATTERNS = 20
"""So many kinds of row do not all come in multiples of one number by chance."""
MOST_IMPUTATIONS, LEAST_OBSERVED = 100, 0.4
IMPUTATION = re.compile(r"[._]?(imp|imputation|mi_m)([._ ]?(id|no|nr|num|number))?_?", re.IGNORECASE)
GLANCED_ROWS, GLANCED_COLUMNS = 500, 50
AGREEING, UNLIKE = 0.6, 0.2
"""Versions of one case agree in more than the first share of their cells, and two cases in less than the second."""


def without_copies(table: Table) -> np.ndarray | None:
    """The rows to keep, or None if all are. Rows of few different values may be equal without being copies."""
    if any(map(_hardly_repeats, table.values.T[:2])) or _is_clear_at_a_glance(table):
        return None
    cells = np.ascontiguousarray(np.nan_to_num(table.values, nan=np.inf) + 0.0)
    _, first, counts = np.unique(cells.view(f"V{8 * len(table.names)}"), return_index=True, return_counts=True)
    if len(first) > (1 - HARMLESS) * table.rows:
        return None
    chances, at_limits = [np.ones(len(first))] * 2, np.ones(len(first), bool)
    for column in cells[first].T[:: 1 + len(table.names) // GLANCED_COLUMNS]:
        _, codes, alike = np.unique(column, return_inverse=True, return_counts=True)
        if len(alike) > FEW:
            chances.append(np.where(np.isinf(column), 1, alike[codes] / len(first)))
            at_limits &= np.isin(column, (0, np.inf, column.min(), column[np.isfinite(column)].max()))
    # Columns depend on each other, so all but a row's two rarest values count half.
    rarest = np.sort(chances, axis=0)
    copied = len(first) * rarest[:2].prod(axis=0) * np.sqrt(rarest[2:].prod(axis=0)) < max(BY_CHANCE, 2 / len(first))
    copied &= len(chances) > 3
    copied &= ~at_limits  # cases pile up at zero, a floor or a ceiling in all amounts at once, as non-users do
    times = np.gcd.reduce(counts) if len(first) >= MANY_PATTERNS and counts.min() < counts.max() else 1
    if (counts == counts[0]).all() and _is_irregular(cells[first]):
        times = counts[0]
    surplus = (counts[copied] - 1).sum()
    if times == 1 and (
        copied[counts > 1].mean() < 0.5 or surplus < HARMLESS * table.rows or _may_be_chance(cells[first], surplus)
    ):
        return None
    keeping = counts // times if times > 1 else np.where(copied, 1, counts)
    order = np.argsort(cells.view(f"V{8 * len(table.names)}").ravel(), kind="stable")
    turn = np.arange(table.rows) - (counts.cumsum() - counts).repeat(counts)
    return np.sort(order[turn < keeping.repeat(counts)])


def _is_clear_at_a_glance(table: Table) -> bool:
    """Rows differ if a weighted sum of some of their cells does, and that is far quicker to sort."""
    cells = table.values[:, :GLANCED_COLUMNS]
    sums = (cells * np.sin(np.arange(1, cells.shape[1] + 1))).sum(axis=1)
    counts = np.unique(without_gaps(sums), return_counts=True)[1]
    has_two_amounts = len(table.names) - len(table.few_values) > 1  # without them only whole multiples are copies
    return len(counts) > (1 - HARMLESS) * table.rows or (not has_two_amounts and 1 in counts)


def _may_be_chance(distinct: np.ndarray, surplus: int) -> bool:
    """Where rounding makes equal rows, it makes more that differ in one cell only, however the columns depend."""
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in distinct.T])
    if codes.max() + 1 > (1 - HARMLESS) * len(distinct):  # too finely measured to be equal by chance
        return False
    cells = codes * np.random.default_rng(0).integers(1 << 62, size=(len(codes), 1))  # so that a sum names a row
    near = min(len(distinct) - len(np.unique(rest)) for rest in cells.sum(axis=0) - cells)
    return bool(special.pdtrc(surplus - 1, (near + 1) / 2) > BY_CHANCE)


def _hardly_repeats(column: np.ndarray) -> bool:
    ordered = np.sort(without_gaps(column))  # several times quicker than np.unique
    distinct = np.count_nonzero(ordered[1:] > ordered[:-1]) + (len(ordered) > 0) + (len(ordered) < len(column))
    return bool(distinct > (1 - HARMLESS) * len(column))


def _is_irregular(distinct: np.ndarray) -> bool:
    """Unlike the cells of a balanced design, which each come equally often too."""
    combinations = np.prod([float(len(np.unique(column))) for column in distinct.T[:GLANCED_COLUMNS]])
    return bool(len(distinct) >= MANY_PATTERNS and combinations > 4 * len(distinct))


def stacked_copies(table: Table) -> np.ndarray | None:
    """Each row's case, if the table is several versions of one that agree in most cells: in blocks, or case by case."""
    if all(map(_hardly_repeats, table.values.T[:2])):
        return None
    if len(table.names) - len(table.few_values) < 2:
        return None
    head = np.sort(table.values[:: 1 + table.rows // GLANCED_ROWS, :GLANCED_COLUMNS], axis=0)
    varied = np.flatnonzero((head[1:] > head[:-1]).sum(axis=0) > FEW)
    if len(varied) < 2:
        return None
    for copies in range(min(MOST_IMPUTATIONS, table.rows // MANY_PATTERNS), 1, -1):
        if table.rows % copies == 0:
            cases, rows = table.rows // copies, np.arange(min(table.rows // copies, 200))
            for first, stride, in_blocks in ((rows, cases, True), (rows * copies, 1, False)):
                versions = (table.values[np.ix_(first + step * stride, varied)] for step in (0, 1, copies - 1))
                own = next(versions)
                agree = all((own == other).mean() > AGREEING for other in versions)
                if agree and (own[1:] == own[:-1]).mean() < UNLIKE:
                    return np.arange(table.rows) % cases if in_blocks else np.arange(table.rows) // copies
    return None


def without_imputations(table: Table, cases: np.ndarray) -> Table | None:
    """A row for each case, with a gap where its copies differ. None if some column nearly always does, as at visits."""
    copies = np.argsort(cases, kind="stable").reshape(cases.max() + 1, -1)
    values = table.values[copies]
    agreed = (values == values[:, :1]).all(axis=1)
    if (agreed | np.isnan(values).all(axis=1)).mean(axis=0).min() < LEAST_OBSERVED:
        return None
    differing = np.flatnonzero((np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any(axis=0))
    if len(copies.T) == 2 and len(differing) and all(len(np.unique(values[..., at])) <= FEW for at in differing):
        return None  # two eyes or twins, who often agree in a yes or no
    return replace(table.take(copies[:, 0]), values=np.where(agreed, values[:, 0], np.nan))
