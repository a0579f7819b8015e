"""Columns as codes 0, 1, ..., and counting many contingency tables of them at once.

The tables are laid end to end, each in row-major order. Which way of counting is quickest depends on their size.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satcausal.independence.base import kernels


class CodedColumns:
    """`codes` and `missing` have a row for each variable. Codes rise with the values; that of a gap is 0."""

    def __init__(self, values: np.ndarray) -> None:
        columns = np.ascontiguousarray(values.T)
        self.missing = np.isnan(columns)
        self.gaps = bool(self.missing.any())
        codes = np.array([np.searchsorted(np.unique(column), column) for column in columns]).reshape(columns.shape)
        codes[self.missing] = 0
        self.levels = codes.max(axis=1, initial=0) + 1
        self.codes: np.ndarray = codes.astype(np.uint16 if self.levels.max(initial=0) < 2**16 else np.uint32)

    def complete_rows(self, variables: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(~self.missing[list(variables)].any(axis=0))

    def combine(self, variables: Iterable[int], rows: np.ndarray | None = None) -> tuple[np.ndarray, int]:
        """One code for each combination of values in these rows, or in all, and a bound on the codes."""
        codes, bound = np.zeros(self.codes.shape[1] if rows is None else len(rows), np.intp), 1
        for variable in variables:
            own, levels = self.codes[variable], int(self.levels[variable])
            codes, bound = codes * levels + (own if rows is None else own.take(rows)), bound * levels
            if bound > 8 * len(codes):  # most codes are unused: renumber before they overflow
                seen, codes = np.unique(codes, return_inverse=True)
                bound = len(seen)
        return codes, bound

    def combinations(self, variables: Sequence[int], rows: np.ndarray) -> tuple[np.ndarray, int]:
        """As `combine`, but numbering only the combinations that occur."""
        codes, _ = self.combine(variables, rows)
        occurs = np.bincount(codes) > 0
        return (occurs.cumsum() - 1).take(codes), int(occurs.sum())


FEW_CELLS = 64
"""Up to here, intersecting sets of rows bit by bit beats going through the rows."""
DENSE_CELLS = 2**14
"""A larger table is mostly empty, and is counted by sorting its rows."""
STEP = 2**16
"""Array entries in one step, so that it stays in the processor's cache."""


class Tables(NamedTuple):
    """The cells that are not empty, their counts, and where each table starts and the last one ends."""

    filled: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray


class Counter(CodedColumns):
    """Each table counts the rows that are complete for its own columns."""

    def dense(self, columns: np.ndarray) -> Tables:
        """A table for each row of `columns`, which names two or more."""
        levels = self.levels[columns]
        sizes = levels.prod(axis=1)
        offsets = np.concatenate([[0], sizes.cumsum()])
        counts = np.zeros(offsets[-1], np.intp)
        if not self.gaps and (compiled := kernels()):
            strides = np.ascontiguousarray(sizes[:, None] // levels.cumprod(axis=1), np.uint16)
            compiled.count_cells(self.codes, np.ascontiguousarray(columns), strides, offsets, counts)
        else:
            small, rows = sizes <= FEW_CELLS, self.codes.shape[1]
            for chosen, count, work in (
                (small, self._by_bits, sizes * (rows // 128 + 1)),
                (~small, self._by_rows, rows),
            ):
                if chosen.any():
                    parts = steps(np.flatnonzero(chosen), np.broadcast_to(work, len(sizes)), STEP)
                    counts[chosen.repeat(sizes)] = np.concatenate([count(columns[part]) for part in parts])
        filled = np.flatnonzero(counts > 0)
        return Tables(filled, counts[filled], offsets)

    def sparse(self, given: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> tuple[Tables, np.ndarray, np.ndarray]:
        """One table over the combinations that occur, with its height and width."""
        complete = ~self.missing[np.concatenate([xs, ys, given])].any(axis=0)
        (z, strata), (x, height), (y, width) = self.combine(given), self.combine(xs), self.combine(ys)
        filled, counts = np.unique(((z * height + x) * width + y)[complete], return_counts=True)
        return Tables(filled, counts, np.array([0, strata * height * width])), np.array([height]), np.array([width])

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
        """A bitset of rows for each value of each column with few values, and where each column's bitsets start."""
        levels, rows = np.where(self.levels <= FEW_CELLS, self.levels, 0), self.codes.shape[1]
        first, packed = levels.cumsum() - levels, np.zeros((levels.sum(), 8 * (rows // 64 + 1)), np.uint8)
        for start, count, codes, missing in zip(first, levels, self.codes, self.missing, strict=True):
            having = (codes == np.arange(count, dtype=codes.dtype)[:, None]) & ~missing
            packed[start : start + count, : (rows + 7) // 8] = np.packbits(having, axis=1)
        return packed.view(np.uint64), first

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
    cuts = (np.flatnonzero(np.diff(work[tables].cumsum() // most)) + 1).tolist()
    return (tables[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(tables)], strict=True) if start < stop)
