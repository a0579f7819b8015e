"""The compiled inner loops. They release the GIL, and are loaded only for large jobs."""

import numpy as np

from satcausal.core.compiling import compiled


@compiled
def count_cells(
    codes: np.ndarray, columns: np.ndarray, strides: np.ndarray, offsets: np.ndarray, counts: np.ndarray
) -> None:
    """Fill the contingency table of each row of `columns`, which starts in `counts` at its offset."""
    cells = np.empty(codes.shape[1], np.uint16)
    for test in range(len(columns)):
        for row in range(len(cells)):
            cells[row] = 0
        for place in range(columns.shape[1]):
            column, stride = codes[columns[test, place]], strides[test, place]
            for row in range(len(cells)):
                cells[row] += column[row] * stride
        table = counts[offsets[test] :]
        for row in range(len(cells)):
            table[cells[row]] += 1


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
        xx[size], yy[size], xy[size] = correlations[x, x], correlations[y, y], correlations[x, y]
        for i in range(size):
            subset[i] = best[search, i] = first[i]
        lowest, changed, count = np.inf, size - 1, 0
        while count < most and subset[size - 1] < length:
            for i in range(changed, -1, -1):
                z = chosen[i] = nodes[start + subset[i] + (subset[i] >= hole)]
                pivot, with_x, with_y = 1.0, correlations[x, z], correlations[y, z]
                for j in range(size - 1, i, -1):
                    entry = correlations[chosen[j], z]
                    for k in range(size - 1, j, -1):
                        entry -= factor[i, k] * factor[j, k] * scale[k]
                    factor[i, j] = entry
                    entry *= scale[j]
                    pivot -= entry * factor[i, j]
                    with_x -= entry * on_x[j]
                    with_y -= entry * on_y[j]
                inverse = 1 / pivot if pivot > singular else np.nan
                on_x[i], on_y[i], scale[i] = with_x, with_y, inverse
                xx[i] = xx[i + 1] - with_x * with_x * inverse
                yy[i] = yy[i + 1] - with_y * with_y * inverse
                xy[i] = xy[i + 1] - with_x * with_y * inverse
            count += 1
            if not (xx[0] > singular and yy[0] > singular):
                undecidable[search] = True
            elif xy[0] * xy[0] < lowest * xx[0] * yy[0]:
                lowest = xy[0] * xy[0] / (xx[0] * yy[0])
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
count_cells(_table.astype(np.uint16), _table, _table.astype(np.uint16), _row, _row)
weakest_partial_correlations(np.eye(1), _table, _row, _row, 0, 0.0, 0.0, _table, _row, _row.astype(bool))
