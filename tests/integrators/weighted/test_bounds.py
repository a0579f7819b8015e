"""The lower bound, and the optima that it helps to prove."""

import csv
import random
from itertools import combinations

import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import is_separated
from satcausal.integrators.weighted.problem import GraphClass
from satcausal.integrators.weighted.quartets import SLOTS, list_patterns
from tests.support import random_arcs, shared


@pytest.mark.parametrize("cycles", [False, True])
def test_quartets_of_larger_graphs_show_only_the_listed_patterns(cycles):
    listed, seen, rng = set(map(tuple, list_patterns(GraphClass(cycles), Run()).tolist())), set(), random.Random(0)
    for _ in range(800):
        arcs = random_arcs(rng, 7, 0.3) + (random_arcs(rng, 7, 0.1) if cycles else [])
        confounded = [(a, "<->", b) for a, b in combinations(range(7), 2) if rng.random() < 0.07]
        graph = MixedGraph(7, [(a, "-->", b) for a, b in arcs] + confounded)
        outside = rng.randrange(8) << 4
        seen.add(tuple(is_separated(graph, 1 << x, 1 << y, bitset(given) | outside) for x, y, given in SLOTS))
    assert seen <= listed and len(seen) > 100


@pytest.mark.parametrize(("name", "graphs"), [("v5_1.csv", "cyclic"), ("v6_1.csv", "acyclic"), ("v7_0.csv", "acyclic")])
def test_the_optima_of_the_published_encoding(name, graphs, monkeypatch):
    monkeypatch.setattr("satcausal.integrators.weighted.outcome.MOST_EXPLAINED", 0)
    with shared("bench/weighted/optima.csv").open() as file:
        (listed,) = (row for row in csv.DictReader(file) if (row["file"], row["graphs"]) == (name, graphs))
    result = sc.integrate([sc.Study(statements=shared(f"bench/weighted/{name}"))], "asp", cycles=graphs == "cyclic")
    assert result.complete and result.loss == pytest.approx(float(listed["loss"]), abs=1e-3)
