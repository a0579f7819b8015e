"""Outcomes, counts and designs against brute force; and every strategy with perfect experiments."""

import random
from collections import Counter
from itertools import combinations, permutations

import pytest

import satcausal as sc
from satcausal.graphs.equivalence import to_cpdag
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.learners.active.outcomes import DagCounter, outcomes
from satcausal.learners.active.strategies import STRATEGIES, batch_design
from tests.learners.local.truth import children, parents, perfect, random_case


def moral_arcs(rng, size):
    """A connected DAG with no collider, so that its CPDAG is all open."""
    above = [set()]
    for _ in range(1, size):
        anchor = rng.randrange(len(above))
        above.append({anchor} | {node for node in above[anchor] if rng.random() < 0.6})
    return [(parent, child) for child in range(size) for parent in above[child]]


def all_dags(arcs, size):
    def has_collider(dag):
        return any(b == d and (a, c) not in dag and (c, a) not in dag for (a, b), (c, d) in combinations(dag, 2))

    by_order = {
        frozenset((a, b) if order[a] < order[b] else (b, a) for a, b in arcs) for order in permutations(range(size))
    }
    return [dag for dag in by_order if not has_collider(dag)]


def arrows(result):
    return {(e.a, e.b) if e.marks == "-->" else (e.b, e.a) for e in result.edges if e.marks != "---"}


@pytest.mark.parametrize("seed", range(6))
def test_outcomes_counts_and_batches_equal_brute_force(seed):
    arcs = moral_arcs(random.Random(seed), 6)
    graph, dags = to_cpdag(MixedGraph(6, ((a, "-->", b) for a, b in arcs))), all_dags(arcs, 6)
    assert DagCounter().count(graph) == len(dags)
    for node in range(6):
        found = {one.parents[node]: DagCounter().count(one) for one in outcomes(graph, node)}
        assert found == Counter(sum(1 << a for a, b in dag if b == node) for dag in dags)

    def identifies(nodes):
        return len({frozenset(arc for arc in dag if set(arc) & set(nodes)) for dag in dags}) == len(dags)

    batch = [choice.variable for choice in batch_design(graph, range(6))]
    assert identifies(batch) and not any(map(identifies, combinations(range(6), len(batch) - 1)))


@pytest.mark.parametrize("method", STRATEGIES)
def test_every_strategy_ends_at_the_true_dag(method):
    for seed in range(10):
        _, names, arcs, oracle = random_case(seed, (3, 6))
        result = sc.ActiveLearner(oracle, method).run(perfect(arcs, names))
        assert arrows(result) == set(arcs) and result.complete and not result.record.details["contradictions"]


@pytest.mark.parametrize("method", ["odlp", "odlp-star"])
def test_odlp_gives_the_direct_causes_and_effects_from_one_experiment(method):
    for seed in range(15):
        _, names, arcs, oracle = random_case(seed)
        learner = sc.ActiveLearner(oracle, method, target="V0")
        learner.run(perfect(arcs, names))
        expected = dict.fromkeys(parents(arcs, "V0"), "direct cause")
        assert learner.roles == expected | dict.fromkeys(children(arcs, "V0"), "direct effect")
        assert len(learner.experiments) == bool(learner.roles)


@pytest.mark.parametrize("method", [method for method in STRATEGIES if method != "random"])
def test_the_middle_of_a_chain_is_chosen(method):
    assert sc.ActiveLearner(sc.Oracle([("A", "B"), ("B", "C")]), method).ask().variable == "B"


def test_costs_and_limits_on_what_can_be_manipulated():
    arcs = [("A", "B"), ("B", "C")]
    assert sc.ActiveLearner(sc.Oracle(arcs), "alcbn-maximin", costs={"B": 5, "A": 2}).ask().variable == "C"
    for method in ("he-geng-entropy", "he-geng-batch"):
        result = sc.ActiveLearner(sc.Oracle(arcs), method, manipulable=["C"]).run(perfect(arcs, list("ABC")))
        assert arrows(result) == {("B", "C")} and not result.complete


def test_odlp_turns_to_the_neighbours_if_the_target_cannot_be_manipulated():
    arcs = [("A", "T"), ("T", "E")]
    learner = sc.ActiveLearner(sc.Oracle(arcs), target="T", manipulable=["A", "E"])
    assert arrows(learner.run(perfect(arcs, list("ATE")))) == set(arcs)
