"""Columns as codes 0, 1, ..., and counting many contingency tables of them at once.

The tables are laid end to end, each in row-major order. Which way of counting is quickest depends on their size.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satcausal.independence.acceleration import earning_kernels, kernels


class CodedColumns:
    """`codes` and `missing` have a row for each variable. Codes rise with the values; that of a gap is 0."""

    def __init__(self, values: np.ndarray) -> None:
        columns = np.ascontiguousarray(values.T)
        self.missing = np.isnan(columns)
        self.gaps = bool(self.missing.any())
        self.codes: np.ndarray = np.zeros(columns.shape, np.uint16 if columns.shape[1] < 2**16 else np.uint32)
        for codes, column, missing in zip(self.codes, columns, self.missing, strict=True):
            present = ~missing if self.gaps else slice(None)
            codes[present] = _ranks(column[present])
        self.levels = self.codes.max(axis=1, initial=0).astype(np.intp) + 1
        if self.levels.max(initial=0) < 2**16:
            self.codes = self.codes.astype(np.uint16, copy=False)

    def complete_rows(self, variables: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(~self.missing[list(variables)].any(axis=0))

    def combine(
        self, variables: Iterable[int], rows: np.ndarray | None = None, most: int = 0
    ) -> tuple[np.ndarray, int]:
        """One code for each combination of values in these rows, or in all, and a bound on the codes.

        They are renumbered when that passes `most`, or by default when most of them are unused.
        """
        codes, bound = np.zeros(self.codes.shape[1] if rows is None else len(rows), np.intp), 1
        for variable in variables:
            own, levels = self.codes[variable], int(self.levels[variable])
            codes *= levels
            codes += own if rows is None else own.take(rows)
            if (bound := bound * levels) > (most or 8 * len(codes)):
                seen, codes = np.unique(codes, return_inverse=True)
                bound = len(seen)
        return codes, bound

    def distinct(self, variables: Iterable[int], rows: np.ndarray | None = None) -> int:
        """How many combinations occur."""
        codes, _ = self.combine(variables, rows, 2**62 // int(self.levels.max()))
        return int(np.count_nonzero(_starts_run(np.sort(codes))))

    def combinations(self, variables: Sequence[int], rows: np.ndarray) -> tuple[np.ndarray, int]:
        """As `combine`, but numbering only the combinations that occur."""
        codes, _ = self.combine(variables, rows)
        occurs = np.bincount(codes) > 0
        return (occurs.cumsum() - 1).take(codes), int(occurs.sum())


def _ranks(values: np.ndarray) -> np.ndarray:
    """Among the distinct values. Small whole numbers need no sorting."""
    is_small = len(values) and values.min() >= 0 and (highest := values.max()) < 2**12
    if is_small and ((whole := values.astype(np.intp)) == values).all():
        occurs = np.zeros(int(highest) + 1, np.intp)
        occurs[whole] = 1
        return (occurs.cumsum() - 1).take(whole)
    return np.searchsorted(np.unique(values), values)


FEW_CELLS = 64
"""Up to here, intersecting sets of rows bit by bit beats going through the rows."""
DENSE_CELLS = 2**14
"""A larger table is mostly empty, and is counted by sorting its rows."""
STEP = 2**16
"""Array entries in one step, so that it stays in the processor's cache."""
CELLS_AT_ONCE = 2**20
"""Bounds the memory of a step. Past twice this, cells are numbered by sorting rather than by position."""


class Tables(NamedTuple):
    """The first three have an entry for each cell that is not empty, and the others one for each table.

    `expected` is the count under independence within the cell's stratum. `df` counts only the lines that a stratum
    fills, and `cells` are those of the strata that occur. A table that is too sparse has only `rows` and `cells`.
    """

    table: np.ndarray
    counts: np.ndarray
    expected: np.ndarray
    df: np.ndarray
    rows: np.ndarray
    cells: np.ndarray


class Counter(CodedColumns):
    """Each table counts the rows that are complete for its own columns, and is too sparse below `per_cell` a cell."""

    def __init__(self, values: np.ndarray, per_cell: float) -> None:
        super().__init__(values)
        self.per_cell = float(per_cell)

    def tables(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Iterator[tuple[np.ndarray, Tables]]:
        """Row i of `xs` against row i of `ys`, in the strata of row i of `given`. In parts, each with its places."""
        columns = np.hstack([given, xs, ys])
        sizes = self.levels[columns].prod(axis=1, dtype=float)
        for part in steps(np.flatnonzero(sizes <= DENSE_CELLS), sizes, CELLS_AT_ONCE):
            heights, widths = self.levels[xs[part]].prod(axis=1), self.levels[ys[part]].prod(axis=1)
            yield part, self._dense(columns.take(part, 0), sizes[part].astype(np.intp), heights, widths)
        for test in np.flatnonzero(sizes > DENSE_CELLS):
            yield np.array([test]), self._sparse(given[test], xs[test], ys[test])

    def _dense(self, columns: np.ndarray, sizes: np.ndarray, heights: np.ndarray, widths: np.ndarray) -> Tables:
        if compiled := kernels():
            data = self.codes, self.missing[: len(self.codes) * self.gaps], self.levels, *self._rows_with_each_value
            return Tables(*compiled.contingency_tables(*data, columns, sizes, heights, widths, self.per_cell))
        with earning_kernels():
            return self._in_numpy(columns, sizes, heights, widths)

    def _in_numpy(self, columns: np.ndarray, sizes: np.ndarray, heights: np.ndarray, widths: np.ndarray) -> Tables:
        offsets = np.concatenate([[0], sizes.cumsum()])
        counts, small, rows = np.zeros(offsets[-1], np.intp), sizes <= FEW_CELLS, self.codes.shape[1]
        for chosen, count, work in (
            (small, self._by_bits, sizes * (rows // 128 + 1)),
            (~small, self._by_rows, np.full(len(sizes), rows)),
        ):
            if chosen.any():
                parts = steps(np.flatnonzero(chosen), work, STEP)
                counts[chosen.repeat(sizes)] = np.concatenate([count(columns[part]) for part in parts])
        filled = np.flatnonzero(counts > 0)
        return self._with_margins(filled, counts[filled], offsets, heights, widths)

    def _sparse(self, given: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> Tables:
        """One table over the combinations that occur."""
        rows = self.complete_rows([*xs, *ys, *given]) if self.gaps else None
        (x, height), (y, width) = self.combine(xs), self.combine(ys)
        x, y = (x, y) if rows is None else (x[rows], y[rows])
        if self.per_cell and len(x) < self.per_cell * (cells := self.distinct(given, rows) * height * width):
            nothing = np.empty(0, np.intp)
            return Tables(nothing, nothing, nothing, *np.array([[0], [len(x)], [cells]], float))
        z, strata = self.combine(given, rows)
        filled, counts = np.unique((z * height + x) * width + y, return_counts=True)
        offsets = np.array([0, strata * height * width])
        return self._with_margins(filled, counts, offsets, np.array([height]), np.array([width]))

    def _with_margins(
        self, filled: np.ndarray, counts: np.ndarray, offsets: np.ndarray, heights: np.ndarray, widths: np.ndarray
    ) -> Tables:
        """From the cells that are not empty, their counts, and where each table starts and the last one ends."""
        table = np.arange(len(heights)).repeat(np.diff(np.searchsorted(filled, offsets)))
        in_stratum = (filled - offsets[table]) % (heights * widths)[table]
        corner = filled - in_stratum
        rows = np.bincount(table, counts, len(heights))
        cells = np.bincount(table[_starts_run(corner)], minlength=len(heights)) * heights * widths
        if not (enough := rows >= self.per_cell * cells).all():
            chosen = np.flatnonzero(enough[table])
            filled, counts, table, in_stratum, corner = (
                part[chosen] for part in (filled, counts, table, in_stratum, corner)
            )
        if not len(filled):
            return Tables(table, counts, counts, 0 * rows, rows, cells)
        y = in_stratum % widths[table]
        stratum, row = _run_numbers(corner), _run_numbers(filled - y)
        column = np.unique(corner + y, return_inverse=True)[1] if offsets[-1] > 2 * CELLS_AT_ONCE else corner + y
        totals, by_row, by_column = (np.bincount(key, counts) for key in (stratum, row, column))

        def filled_lines(line: np.ndarray) -> np.ndarray:
            stratum_of = np.zeros(line.max() + 1, np.intp)
            stratum_of[line] = stratum + 1
            return np.bincount(stratum_of)[1:]

        owner = np.empty(len(totals), np.intp)
        owner[stratum] = table
        df = np.bincount(owner, (filled_lines(row) - 1) * (filled_lines(column) - 1), len(heights))
        return Tables(table, counts, by_row[row] * by_column[column] / totals[stratum], df, rows, cells)

    def _by_bits(self, columns: np.ndarray) -> np.ndarray:
        bits, first = self._rows_with_each_value
        table, cells = np.arange(len(columns)), np.empty(0, np.uint64)
        for place in range(columns.shape[1] - 1):
            column = columns[table, place]
            levels = self.levels[column]
            table = table.repeat(levels)
            chosen = bits.take(np.arange(len(table)) + (first[column] + levels - levels.cumsum()).repeat(levels), 0)
            cells = np.bitwise_and(chosen, cells.repeat(levels, axis=0), out=chosen) if place else chosen
        # The last column goes one value at a time, so that its many cells never hold their rows all at once.
        last = columns[table, -1]
        levels, firsts = self.levels[last], first[last]
        starts, counts = levels.cumsum() - levels, np.empty(levels.sum(), np.uint32)
        for value in range(levels.max()):
            if not (more := levels > value).all():
                cells, levels, firsts, starts = (part.compress(more, 0) for part in (cells, levels, firsts, starts))
            chosen = bits.take(firsts + value, 0)
            chosen &= cells
            counts[starts + value] = np.einsum("ij->i", np.bitwise_count(chosen), dtype=np.uint32)
        return counts

    @cached_property
    def _rows_with_each_value(self) -> tuple[np.ndarray, np.ndarray]:
        """A bitset of rows for each value of each column with few values, and where each column's start, or -1."""
        levels, rows = np.where(self.levels <= FEW_CELLS, self.levels, 0), self.codes.shape[1]
        first, packed = levels.cumsum() - levels, np.zeros((levels.sum(), 8 * (rows // 64 + 1)), np.uint8)
        for start, count, codes, missing in zip(first, levels, self.codes, self.missing, strict=True):
            having = (codes == np.arange(count, dtype=codes.dtype)[:, None]) & ~missing
            packed[start : start + count, : (rows + 7) // 8] = np.packbits(having, axis=1)
        return packed.view(np.uint64), np.where(levels, first, -1)

    def _by_rows(self, columns: np.ndarray) -> np.ndarray:
        levels, local = self.levels[columns], self.codes[columns[:, 0]]
        for place in range(1, columns.shape[1]):
            local *= levels[:, place, None].astype(local.dtype)
            local += self.codes[columns[:, place]]
        sizes = levels.prod(axis=1)
        cells = local + (sizes.cumsum() - sizes)[:, None]
        cells = cells[~self.missing[columns].any(axis=1)] if self.gaps else cells.ravel()
        return np.bincount(cells, minlength=sizes.sum())


def steps(tables: np.ndarray, work: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """These tables in runs whose work adds up to about `most`."""
    if work[tables].sum() < most:
        return iter([tables] if len(tables) else [])
    cuts = (np.flatnonzero(np.diff(work[tables].cumsum() // most)) + 1).tolist()
    return (tables[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(tables)], strict=True) if start < stop)


def _starts_run(keys: np.ndarray) -> np.ndarray:
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def _run_numbers(keys: np.ndarray) -> np.ndarray:
    """0, 1, ... for the runs of equal keys."""
    return _starts_run(keys).astype(np.intp).cumsum() - 1
