"""Studies that differ by shifts of unknown variables."""

from typing import Any

import networkx as nx
import numpy as np

import satcausal as sc


def one_run(seed: int, variables: int = 7, rows: int = 500, **shape: Any) -> tuple[set[str], set[str], set[str]]:
    """What is found, the direct causes and all causes. Three of four studies each shift a third of the others."""
    rng, network = np.random.default_rng(seed), sc.random_network(variables, seed, degree=3, **shape)
    graph = nx.DiGraph(network.truth["directed"])
    target = str(rng.choice([name for name in graph if graph.in_degree(name)]))
    others = [name for name in network.observed if name != target]
    shifts = [dict.fromkeys(rng.choice(others, variables // 3, replace=False).tolist(), "soft") for _ in range(3)]
    found = sc.invariant_causes([network.sample(rows, rng, shift) for shift in ({}, *shifts)], target)
    return set(found.variables), set(graph.predecessors(target)), nx.ancestors(graph, target)
