"""The graph that a search starts from. Its loss bounds the optimum, so it must be that of a graph that is allowed."""

import random
from itertools import combinations, permutations

import pytest

from satcausal.core.run import Run
from satcausal.integrators.weighted.annealing import AllWalks, annealed, first_graph
from satcausal.integrators.weighted.problem import Costs, Feature, GraphClass, Problem, Question, Setting
from satcausal.studies.findings import knowledge_findings, regime_of, reported_statements
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import StudySet
from tests.integrators.weighted.brute import all_graphs
from tests.integrators.weighted.cases import CLASSES, random_studies

NAMES = "abcd"


def named(nodes):
    return tuple(name for node, name in enumerate(NAMES) if nodes >> node & 1)


def test_all_walks_agree_with_the_definition_over_paths():
    everything, rng, pairs = all_graphs(NAMES), random.Random(0), list(combinations(range(4), 2))
    questions = [
        Question(Setting(cut), x, y, given)
        for cut in (0, 1, 6)
        for x, y in pairs
        for given in range(16)
        if not given & (1 << x | 1 << y)
    ]
    truths = [everything.connected(NAMES[x], NAMES[y], named(given), named(on.cut)) for on, x, y, given in questions]
    possible = [Feature("edge", *pair) for pair in permutations(range(4), 2)]
    possible += [Feature("confounded", *pair) for pair in pairs]
    walks, problem = AllWalks(4, questions), Problem(NAMES, [], GraphClass(cycles=True))
    for _ in range(500):
        edges = rng.sample(possible, rng.randrange(8))
        number = everything.number(problem.edges(edges))
        assert walks.connected(edges).tolist() == [truth[number] for truth in truths]


@pytest.mark.parametrize("graphs", CLASSES.values(), ids=CLASSES)
def test_the_graph_is_allowed_and_has_the_loss_and_features_claimed(graphs):
    everything, studies = all_graphs(NAMES), random_studies(1, NAMES, graphs, errors=0.2)[:2]
    knowledge = knowledge_findings(Knowledge(causes=(("d", "a"),), not_adjacent=(("a", "d"),)), "abcd")
    problem = Problem(NAMES, list(map(regime_of, studies)), GraphClass(**graphs), knowledge)
    costs = Costs(problem, reported_statements(StudySet(tuple(studies), tuple(NAMES))))
    found = first_graph(problem, costs, Run())
    number, losses = everything.number(problem.edges(found.features)), everything.losses(studies, **graphs)
    allowed = everything.allowed(**graphs) & everything.has("causes", "d", "a") & ~everything.has("joined", "a", "d")
    assert allowed[number] and costs.of(found) / costs.scale == losses[number] <= 1.5 * losses[allowed].min()
    having = {one for one in problem.features() if everything.has(one.kind, NAMES[one.a], NAMES[one.b])[number]}
    assert found.features == having


def test_under_sigma_separation_it_has_nothing_to_say_of_a_known_cycle():
    cycle = [Feature("edge", 0, 1), Feature("edge", 1, 0)]
    problem = Problem("ab", [], GraphClass(cycles=True, sigma=True))
    assert annealed(problem, Costs(problem, []), cycle, Run()) is None
