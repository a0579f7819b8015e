"""Small tables for the tests of tests."""

from itertools import combinations

import numpy as np

from satcausal.tables.table import Table


def table(**columns):
    """Each column is its values, which makes it continuous, or a pair of its type and values."""
    typed = [column if isinstance(column, tuple) else ("continuous", column) for column in columns.values()]
    return Table(tuple(columns), np.array([values for _, values in typed], float).T, tuple(kind for kind, _ in typed))


def drawn(rng, cause, levels):
    """A discrete variable whose log odds are linear in the cause."""
    return (np.outer(cause, np.linspace(-1, 1, levels)) + rng.gumbel(size=(len(cause), levels))).argmax(axis=1)


def all_pair_queries(size):
    return [
        (x, y, given)
        for x, y in combinations(range(size), 2)
        for count in range(size - 1)
        for given in combinations([z for z in range(size) if z not in (x, y)], count)
    ]
