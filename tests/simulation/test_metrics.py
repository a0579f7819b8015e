import runpy
from dataclasses import asdict
from itertools import combinations
from random import Random

import pytest

import satcausal as sc
from satcausal.records.record import Edge, Record, Regime
from satcausal.simulation.metrics import graph_counts, integration_counts, ratios, score, true_cpdag, true_pag
from satcausal.simulation.random_networks import random_network
from tests.support import shared


def edges(text):
    return [tuple(edge.split()) for edge in text.split(",")]


def test_each_pair_falls_into_one_of_the_surveys_counts():
    true = edges("a --> b, c --> b, b --> d, e --- f, f --- g, g --- h")
    found = edges("b <-- a, b --> c, b --- d, f --- e, f --> g, a --> h")
    counts = graph_counts(found, true)
    expected = {"shd": 5, "missing": 1, "extra": 1, "correct_undirected": 1, "correct_directed": 1}
    assert counts.items() >= (expected | {"wrong_directed": 2, "wrong_undirected": 1}).items()
    assert list(ratios(counts).values()) == [5 / 6, 5 / 6, 1 / 4, 1 / 3]


def test_a_ratio_of_nothing_is_none():
    assert list(ratios(graph_counts([], edges("a --- b"))).values()) == [None, 0, None, None]


def test_textbook_equivalence_classes():
    assert true_cpdag(["ab", "bc"]) == edges("a --- b, b --- c")
    assert true_pag(["ab", "hb", "hc", "dc"], "abcd") == edges("a o-> b, b <-> c, c <-o d")


@pytest.mark.parametrize(("method", "confounders", "against"), [("pc-stable", 0, "cpdag"), ("fci", 2, "pag")])
def test_a_learner_with_an_oracle_scores_perfectly(method, confounders, against):
    for seed in range(15):
        network = random_network(7, seed, confounders=confounders)
        scored = score(sc.learn(sc.Oracle(network.arcs, observed=network.observed), method).record, network.truth)
        assert (scored["against"], scored["shd"], scored["edge_recall"]) == (against, 0, 1)


def test_a_single_graph_is_held_to_what_its_study_could_show():
    chain = {"directed": ["ab", "bc"], "confounded": []}
    unmeasured = Record("pc", ("a", "c"), [Edge("a", "c", "---")], "cpdag")
    trial = Record("pc", tuple("abc"), [Edge("b", "c", "---")], "cpdag", studies=[Regime("t", tuple("abc"), ("b",))])
    assert [score(record, chain)["shd"] for record in (unmeasured, trial)] == [0, 0]


def test_integration_counts_equal_the_benchmarks():
    count = runpy.run_path(str(shared("bench/score.py")))["count"]
    for seed in range(40):
        rng, network = Random(seed), random_network(6, seed, model=("linear", "cyclic")[seed % 2], confounders=2)
        found = [
            Edge(*rng.sample(pair, 2), f"{rng.choice('<o-')}-{rng.choice('>o-')}", rng.choice(["present", "possible"]))
            for pair in combinations(network.observed, 2)
        ]
        expected = count({"edges": list(map(asdict, found))}, network.truth)
        assert tuple(integration_counts(found, network.truth).values()) == expected
