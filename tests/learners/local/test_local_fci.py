import numpy as np
import pytest

import satcausal as sc
from tests.learners.whole.cases import Case, graph_of


def marks_at(graph, node):
    return {f"v{other}": graph.marks(node, other) for other in graph.neighbours(node)}


@pytest.mark.parametrize("seed", range(25))
def test_the_marks_are_those_of_the_true_pag(seed):
    case = Case(seed, 8, 3, (0.2, 0.3)[seed % 2])
    for node, target in enumerate(case.names):
        assert sc.local_structure(case.oracle(), target, "local-fci").marks == marks_at(case.truth, node)


@pytest.mark.parametrize("seed", range(8))
def test_under_selection_they_are_fcis(seed):
    case = Case(seed, 7, 2, 0.3)
    arcs = [(f"v{a}", f"v{b}") for a, b in case.arcs] + [(name, "s") for name in case.names[:2]]
    oracle = sc.Oracle(arcs, case.names, ["s"])
    whole = graph_of(sc.learn(oracle, "fci"))
    for node, target in enumerate(case.names):
        assert sc.local_structure(oracle, target, "local-fci").marks == marks_at(whole, node)


def test_it_goes_only_as_far_as_it_must():
    oracle = sc.Oracle([("A", "C0"), ("B", "C0"), *((f"C{place}", f"C{place + 1}") for place in range(12))])
    assert sc.local_structure(oracle, "C0", "local-fci").explored <= 4
    assert sc.local_structure(oracle, "C8", "local-fci").parents == ["C7"]


def test_a_hidden_cause_is_not_taken_for_a_cause():
    frame = Case(0, 5, 1, arcs=[(0, 1), (5, 1), (5, 2), (3, 2), (2, 4)]).frame(3000)
    found = sc.local_structure(frame, "v2", "local-fci")
    assert found.marks == {"v1": "<->", "v3": "<-o", "v4": "-->"}
    assert (found.parents, found.children, found.undirected) == ([], ["v4"], ["v1", "v3"])
    assert "linked by a hidden cause only: v1" in str(found)
    assert sc.local_structure(frame[frame.columns[::-1]], "v2", "local-fci").marks == found.marks


@pytest.mark.parametrize("method", ["local-fci", "pcd-by-pcd"])
def test_an_edge_at_a_hard_target_points_away_from_it(method):
    dose, noise = np.random.default_rng(0).normal(size=(2, 300))
    trial = sc.Study({"dose": dose, "level": dose + noise}, intervention={"dose": "hard"})
    assert sc.local_structure(trial, "dose", method).children == ["level"]
    assert sc.local_structure(trial, "level", method).parents == ["dose"]
