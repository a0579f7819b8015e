"""The fit's own graph routines against scipy's, and against their definitions."""

import numpy as np
import pytest
from scipy.sparse import csgraph

from satcausal.fitting.paths import closure, labels_of, obeying, without_cycles


def random_edges(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 80)
    return rng.random((size, size)) < rng.uniform(0, 2) / size


@pytest.mark.parametrize("seed", range(30))
def test_components_paths_and_cycles(seed):
    edges = random_edges(seed)
    weak, strong = (csgraph.connected_components(edges, connection=kind)[1] for kind in ("weak", "strong"))
    assert labels_of(edges).tolist() == [weak.tolist().index(label) for label in weak]
    assert (closure(edges) == np.isfinite(csgraph.shortest_path(edges * 1.0))).all()
    assert (without_cycles(np.zeros_like(edges), edges) == edges & (strong[:, None] != strong)).all()


@pytest.mark.parametrize("seed", range(10))
def test_an_obedient_order_always_takes_the_first_variable_that_may_come(seed):
    after = np.tril(random_edges(seed), -1)
    order = np.random.default_rng(seed).permutation(len(after))
    left, expected = order.tolist(), []
    while left:
        expected.append(next(v for v in left if not after[v, left].any()))
        left.remove(expected[-1])
    assert obeying(order, after).tolist() == expected
