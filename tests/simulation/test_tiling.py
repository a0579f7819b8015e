import networkx as nx
import numpy as np
import pytest

import satcausal as sc


@pytest.mark.parametrize("model", ["linear", "discrete"])
def test_each_tile_is_distributed_as_the_original_and_the_tiles_are_joined(model):
    network = sc.random_network(5, 1, model=model, degree=2.4)
    simulation = sc.simulate(network, tiles=4, studies=1, rows=40_000)
    table, original = simulation.samples[0].table, network.sample(40_000, 1).values
    scale = original.std(axis=0)
    for tile in range(1, 5):
        values = table.select([f"{name}_{tile}" for name in network.observed]).values
        assert np.allclose(values.mean(axis=0) / scale, original.mean(axis=0) / scale, atol=0.03)
        assert np.allclose(np.cov((values / scale).T), np.cov((original / scale).T), atol=0.04)
    links = [(a, b) for a, b in simulation.truth["directed"] if a[-1] != b[-1]]
    assert nx.is_tree(nx.Graph([(a[-1], b[-1]) for a, b in links])) and len(links) == 3
    assert all(np.corrcoef(table.select(link).values.T)[0, 1] > 0.2 for link in links)


def test_too_many_tiles_are_refused():
    with pytest.raises(sc.InputError, match="fewer tiles"):
        sc.simulate(variables=100, tiles=1000)
