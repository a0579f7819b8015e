from itertools import permutations

import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.questions.explain.single_graph import GraphQueries
from satcausal.records.findings import Finding
from tests.graphs import brute
from tests.learners.whole.cases import Case, oracle


def explain(result, kind, a, b):
    return GraphQueries(result.record).explain(Finding(kind, (a, b)), Run())


@pytest.mark.parametrize(
    ("method", "hidden", "kinds"), [("pc-stable", 0, ("-->", "<--")), ("fci", 2, ("-->", "<--", "<->"))]
)
def test_answers_and_examples_agree_with_all_members(method, hidden, kinds, tmp_path):
    for case in (Case(seed, 5, hidden, 0.35) for seed in range(20)):
        if len(case.mag.edges()) > 5:
            continue
        sc.learn(case.oracle(), method).save(tmp_path / "result.json")
        result = sc.load(tmp_path / "result.json")
        same = [[(f"v{a}", m, f"v{b}") for a, m, b in g] for g in brute.equivalents(case.mag.edges(), range(5), kinds)]
        assert sorted(result.graphs(1000)) == sorted(same)
        for a, b in permutations(case.names, 2):
            for kind, having in (
                ("causes", [graph for graph in same if a in brute.ancestors(graph, [b])]),
                ("edge", [graph for graph in same if (a, "-->", b) in brute.both_ways(graph)]),
            ):
                reason = explain(result, kind, a, b)
                assert reason.status == ("present" if having == same else "possible" if having else "absent")
                if reason.status == "possible":
                    assert reason.with_it in having and reason.without_it in same and reason.without_it not in having


def test_a_cause_can_be_certain_without_a_directed_path():
    result = sc.learn(oracle("A>B A>C B>D C>D"))
    assert [result.causes("A", "D"), result.causes("A", "B"), result.causes("D", "A")] == [
        "present",
        "possible",
        "absent",
    ]


def test_an_edge_has_its_weakest_test_and_a_missing_one_its_separating_set():
    result = sc.learn(Case(1, 4, arcs=[(0, 2), (1, 2), (2, 3)]).frame(2000))
    (missing,), (weakest,) = (explain(result, "joined", *pair).findings for pair in (("v0", "v3"), ("v2", "v3")))
    assert (missing.kind, missing.given, missing.n) == ("separated", ("v2",), 2000) and missing.log_p > -4.6
    assert (weakest.kind, weakest.n) == ("adjacent", 2000) and weakest.given and weakest.log_p < -4.6
    reason = explain(result, "edge", "v2", "v3")
    assert any(finding.kind == "collider" and finding.variables == ("v0", "v2", "v1") for finding in reason.findings)
    assert "(collider)" in reason.steps[1] and reason.steps[-1].startswith("v2 --> v3 (Meek 1)")


def test_a_hidden_cause_is_ruled_out_only_beside_a_visible_arrow():
    def status(arcs, **options):
        return explain(sc.learn(oracle(arcs), "fci", **options), "confounded", "C", "D").status

    assert status("A>C B>C C>D") == "absent"
    assert status("C>D", knowledge={"causes": [["C", "D"]]}) == "possible"


def test_under_selection_a_tail_proves_no_cause():
    arcs = "A>S B>S B>T C>T C>U D>U D>V A>V A>E"
    result = sc.learn(oracle(arcs, selection=list("STUV")), "fci")
    assert result.causes("A", "E") == "possible"
