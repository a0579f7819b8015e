"""The clock decides when the kernels are loaded, so a search must not show whether they were."""

import math
import sys
from importlib import import_module
from itertools import combinations

import numpy as np
import pytest

from satcausal.core.run import Run
from satcausal.independence import acceleration
from satcausal.independence.gaussian import FisherZ
from satcausal.learners.adjacency.separators import nearest_separators
from satcausal.tables.table import Correlations, Table

KERNELS = "satcausal.independence.kernels"
NAMES = tuple("abcdefghij")


def with_ties():
    """As a paper prints the items of three scales: many sets are equally near to separating a pair."""
    scale = np.arange(len(NAMES)) % 3
    values = np.where(scale == scale[:, None], 0.55, 0.3)
    np.fill_diagonal(values, 1)
    return Correlations(NAMES, values, 100_000)


def with_a_total_and_a_constant():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, len(NAMES))) + rng.normal(size=(3000, 1))
    values[:, 4], values[:, 9] = values[:, 1] + values[:, 2], 1
    return Table(NAMES, values, ("continuous",) * len(NAMES))


@pytest.mark.parametrize("size", [1, 2, 3, 5, 6])
@pytest.mark.parametrize("data", [with_ties, with_a_total_and_a_constant])
def test_a_search_finds_the_same_sets_and_p_values_to_the_bit(data, size, monkeypatch):
    nodes = range(len(NAMES))
    searches = [(x, y, [z for z in nodes if z not in (x, y)]) for x, y in combinations(nodes, 2)]

    def search():
        test = FisherZ(data())
        return *nearest_separators(test, searches, size, Run()), test.count

    monkeypatch.setattr(acceleration, "PATIENCE_SECONDS", math.inf)
    monkeypatch.delitem(sys.modules, KERNELS, raising=False)
    plain = search()
    import_module(KERNELS)
    np.testing.assert_equal(search(), plain)
