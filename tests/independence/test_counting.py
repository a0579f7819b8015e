"""Contingency tables, in NumPy and in the kernel, against counting by hand."""

import math
import sys
from collections import Counter
from importlib import import_module

import numpy as np
import pytest

from satcausal.independence.discrete import GSquare
from tests.independence.tables import table

KERNELS = "satcausal.independence.kernels"


def by_hand(values, x, y, given):
    rows = [row for row in values[:, [x, y, *given]].tolist() if not any(map(math.isnan, row))]
    cells, strata = Counter(map(tuple, rows)), Counter(tuple(row[2:]) for row in rows)
    by_x, by_y = (Counter((row[side], *row[2:]) for row in rows) for side in (0, 1))
    terms = (n * math.log(n * strata[tuple(z)] / by_x[a, *z] / by_y[b, *z]) for (a, b, *z), n in cells.items())
    heights, widths = (Counter(key[1:] for key in margin) for margin in (by_x, by_y))
    return 2 * sum(terms), len(rows), sum((heights[z] - 1) * (widths[z] - 1) for z in strata)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("rows", [64, 333])
def test_both_ways_of_counting_agree_to_the_bit_and_with_a_count_by_hand(rows, gaps, monkeypatch):
    rng = np.random.default_rng(rows)
    values = rng.integers([1, 2, 2, 2, 3, 3, 5, 9, 90], size=(rows, 9)) * [1, 1, 0.5, -1, 3, 1, 5000, 1, 1]
    values[rng.random(values.shape) < gaps] = np.nan
    data = table(**{f"v{at}": ("categorical", column) for at, column in enumerate(values.T)})
    picks = (rng.permutation(9)[: 2 + size].tolist() for size in rng.integers(6, size=150))
    queries = [(x, y, given) for x, y, *given in picks]
    monkeypatch.delitem(sys.modules, KERNELS, raising=False)
    plain = [GSquare(data, min_rows_per_cell=least).each(queries).stacked() for least in (0, 2)]
    import_module(KERNELS)
    compiled = [GSquare(data, min_rows_per_cell=least).each(queries).stacked() for least in (0, 2)]
    np.testing.assert_array_equal(plain, compiled)
    np.testing.assert_allclose(compiled[0][1:].T, [by_hand(values, *query) for query in queries], atol=1e-9)
