"""The compiled inner loops. They release the GIL, and are loaded only once they pay: see `acceleration`."""

import numpy as np

from satcausal.core.compiling import compiled, inner

FEW_CELLS = 192
"""Up to here, intersecting sets of rows bit by bit beats going through the rows."""
GAP = 2**15
"""Added to the cell of a row with a missing value. No table has so many."""
ROUNDING = 1 + 1e-12
"""A squared correlation further above the lowest than this factor is not worth a root and a division."""


@inner
def _ones(word: np.uint64) -> np.uint64:
    """The compiler knows this for a count of bits, and uses the processor's instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@inner
def _count_by_bits(
    table: np.ndarray, bits: np.ndarray, first: np.ndarray, levels: np.ndarray, value: np.ndarray, held: np.ndarray
) -> None:
    """`first` and `levels` are those of the table's columns. Row i of `held` gets the rows with the first i values."""
    last, changed = len(levels) - 1, 0
    for start in range(0, len(table), levels[last]):
        for place in range(changed, last):
            own = first[place] + value[place]
            for word in range(bits.shape[1]):
                held[place + 1, word] = held[place, word] & bits[own, word]
        for level in range(levels[last]):
            own, count = first[last] + level, np.uint64(0)
            for word in range(bits.shape[1]):
                count += _ones(held[last, word] & bits[own, word])
            table[start + level] = count
        changed = last - 1
        while changed >= 0 and value[changed] + 1 == levels[changed]:
            value[changed] = 0
            changed -= 1
        if changed >= 0:
            value[changed] += 1


@inner
def _count_by_rows(
    table: np.ndarray,
    codes: np.ndarray,
    missing: np.ndarray,
    columns: np.ndarray,
    levels: np.ndarray,
    cells: np.ndarray,
) -> None:
    for row in range(len(cells)):
        cells[row] = 0
    for place in range(len(columns)):
        column, count = codes[columns[place]], np.uint16(levels[place])
        for row in range(len(cells)):
            cells[row] = cells[row] * count + column[row]
    for place in range(len(columns) if len(missing) else 0):
        gaps = missing[columns[place]]
        for row in range(len(cells)):
            cells[row] |= gaps[row] * GAP
    for cell in range(len(table)):
        table[cell] = 0
    for row in range(len(cells)):
        table[cells[row] % np.uint16(GAP)] += cells[row] < GAP


@inner
def _margins(
    table: np.ndarray, corner: int, height: int, width: int, by_x: np.ndarray, by_y: np.ndarray
) -> tuple[int, int]:
    """Fill them in for the stratum that starts at `corner`, and return its rows and its degrees of freedom."""
    total, lines_x, lines_y = 0, 0, 0
    for y in range(width):
        by_y[y] = 0
    for x in range(height):
        line = 0
        for y in range(width):
            line += table[corner + x * width + y]
            by_y[y] += table[corner + x * width + y]
        by_x[x], total, lines_x = line, total + line, lines_x + (line > 0)
    for y in range(width):
        lines_y += by_y[y] > 0
    return total, (lines_x - 1) * (lines_y - 1)


@compiled
def contingency_tables(
    codes: np.ndarray,
    missing: np.ndarray,
    levels: np.ndarray,
    bits: np.ndarray,
    first: np.ndarray,
    columns: np.ndarray,
    sizes: np.ndarray,
    heights: np.ndarray,
    widths: np.ndarray,
    per_cell: float,
) -> tuple[np.ndarray, ...]:
    """The fields of `counting.Tables`, for a table of each row of `columns`. Without gaps, `missing` is empty.

    `bits` has a set of rows for each value of a column from its `first` on, which is -1 if it has too many.
    """
    tests, depth, room, largest = len(columns), columns.shape[1], 1, 0
    for size in sizes:
        room, largest = room + min(size, codes.shape[1]), max(largest, size)
    owner, counts, expected = np.empty(room, np.intp), np.empty(room), np.empty(room)
    df, rows, cells, filled = np.empty(tests), np.empty(tests), np.empty(tests), 0
    space, by_x, by_y = np.empty(largest, np.intp), np.empty(largest, np.intp), np.empty(largest, np.intp)
    own_first, own_levels, value = np.empty(depth, np.intp), np.empty(depth, np.intp), np.empty(depth, np.intp)
    held, cell_of_row = np.empty((depth, bits.shape[1]), np.uint64), np.empty(codes.shape[1], np.uint16)
    for word in range(bits.shape[1]):
        held[0, word] = ~np.uint64(0)
    for test in range(tests):
        table, height, width, by_bits = space[: sizes[test]], heights[test], widths[test], sizes[test] <= FEW_CELLS
        for place in range(depth):
            own_first[place], own_levels[place] = first[columns[test, place]], levels[columns[test, place]]
            by_bits, value[place] = by_bits and own_first[place] >= 0, 0
        if by_bits:
            _count_by_bits(table, bits, own_first, own_levels, value, held)
        else:
            _count_by_rows(table, codes, missing, columns[test], own_levels, cell_of_row)
        before, df[test], rows[test], cells[test] = filled, 0, 0, 0
        for corner in range(0, len(table), height * width):
            total, freedom = _margins(table, corner, height, width, by_x, by_y)
            if total:
                df[test] += freedom
                rows[test] += total
                cells[test] += height * width
                for x in range(height):
                    for y in range(width):
                        count = table[corner + x * width + y]
                        owner[filled], counts[filled], expected[filled] = test, count, by_x[x] * by_y[y] / total
                        filled += count > 0
        if rows[test] < per_cell * cells[test]:
            filled, df[test] = before, 0
    return owner[:filled], counts[:filled], expected[:filled], df, rows, cells


@compiled
def weakest_partial_correlations(
    correlations: np.ndarray,
    searches: np.ndarray,
    nodes: np.ndarray,
    first: np.ndarray,
    most: int,
    low_enough: float,
    singular: float,
    best: np.ndarray,
    tried: np.ndarray,
    undecidable: np.ndarray,
) -> None:
    """For each search, try up to `most` subsets of its pool, in colexicographic order from `first`.

    A row of `searches` is x, y, and the pool's start, length and hole in `nodes`. `best` receives the first subset
    whose squared partial correlation is `low_enough`, or else the one with the lowest.

    Each step rounds as in `FisherZ.partial_correlations`, so that both settle a tie alike.
    """
    size = len(first)
    subset, chosen = np.empty(size, np.intp), np.empty(size, np.intp)
    # A Cholesky factor grown from the subset's last member down, so that most steps redo only its final row.
    factor = np.empty((size, size))
    on_x, on_y, scale = np.empty(size), np.empty(size), np.empty(size)
    xx, yy, xy = np.ones(size + 1), np.ones(size + 1), np.ones(size + 1)
    for search in range(len(searches)):
        x, y = searches[search, 0], searches[search, 1]
        start, length, hole = searches[search, 2], searches[search, 3], searches[search, 4]
        xy[size] = correlations[y, x]
        for i in range(size):
            subset[i] = best[search, i] = first[i]
        lowest, changed, count = np.inf, size - 1, 0
        while count < most and subset[size - 1] < length:
            for i in range(changed, -1, -1):
                z = chosen[i] = nodes[start + subset[i] + (subset[i] >= hole)]
                pivot, with_x, with_y = 1.0, correlations[x, z], correlations[y, z]
                for j in range(size - 1, i, -1):
                    entry = correlations[z, chosen[j]]
                    for k in range(size - 1, j, -1):
                        entry -= factor[i, k] * (factor[j, k] * scale[k])
                    factor[i, j] = entry
                    entry *= scale[j]
                    pivot -= entry * factor[i, j]
                    with_x -= entry * on_x[j]
                    with_y -= entry * on_y[j]
                inverse = 1 / pivot if pivot > singular else np.nan
                on_x[i], on_y[i], scale[i] = with_x, with_y, inverse
                xx[i] = xx[i + 1] - with_x * (with_x * inverse)
                yy[i] = yy[i + 1] - with_y * (with_y * inverse)
                xy[i] = xy[i + 1] - with_y * (with_x * inverse)
            count += 1
            if not (xx[0] > singular and yy[0] > singular):
                undecidable[search] = True
            elif xy[0] * xy[0] <= ROUNDING * lowest * xx[0] * yy[0]:
                r = xy[0] / np.sqrt(xx[0] * yy[0])
                if r * r < lowest:
                    lowest = r * r
                    for i in range(size):
                        best[search, i] = subset[i]
                if lowest <= low_enough:
                    break
            changed = 0
            while changed < size - 1 and subset[changed] + 1 == subset[changed + 1]:
                subset[changed] = changed
                changed += 1
            subset[changed] += 1
        tried[search] = count


# Compile now, so that a later run with little time cannot meet a compilation.
_table, _row = np.empty((0, 1), np.intp), np.zeros(1, np.intp)
_columns = _table.astype(np.uint16), _table.astype(bool), _row, np.empty((0, 0), np.uint64), _row
contingency_tables(*_columns, _table, _row, _row, _row, 0.0)
weakest_partial_correlations(np.eye(1), _table, _row, _row, 0, 0.0, 0.0, _table, _row, _row.astype(bool))
