from dataclasses import replace
from itertools import permutations

import networkx as nx
import pytest

import satcausal as sc
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.listing.methods import slpr
from satcausal.questions.explain.queries import queries_for
from satcausal.records.findings import Finding
from satcausal.simulation.random_networks import random_network
from tests.integrators import mag_census
from tests.integrators.overlap_cases import Case, small_case, two_studies

COLLIDER = [("A", "C"), ("B", "C"), ("C", "D")]


def arrows(record):
    """The status of each direct cause that is not absent."""
    both = [((edge.a, edge.b), edge.a_to_b) for edge in record.edges] + [((e.b, e.a), e.b_to_a) for e in record.edges]
    return {arc: status for arc, status in both if status != "absent"}


@pytest.mark.parametrize("seed", range(30))
def test_no_true_edge_is_lost_and_no_claim_is_false(seed):
    case = small_case(seed, 4 + seed % 4, confounded=False) if seed % 3 else two_studies(seed, 10, 0.6, confounders=0)
    result = sc.Result(record := slpr(case.studies(), Run(), Testing()))
    found = arrows(record)
    assert record.complete and not record.conflicts
    assert {arc for arc in found if found[arc] == "present"} <= set(case.arcs) <= set(found)
    assert all({(e.a, e.b), (e.b, e.a)} & set(case.arcs) for e in record.edges if e.status == "present")
    truth = nx.transitive_closure(nx.DiGraph(case.arcs))
    for a, b in permutations(case.variables, 2):
        assert result.causes(a, b) != ("absent" if truth.has_edge(a, b) else "present")


def test_one_study_gives_a_collider_and_what_follows():
    assert arrows(slpr(Case(COLLIDER, [list("ABCD")]).studies(), Run(), Testing())) == dict.fromkeys(
        COLLIDER, "present"
    )


def test_an_edge_that_would_undo_a_separation_goes_although_never_tested():
    record = slpr(Case(COLLIDER, [list("ABCD"), ["D", "E"]]).studies(), Run(), Testing())
    assert not any("E" in arc for arc in arrows(record) if "C" in arc)
    reason = queries_for(record).explain(Finding("joined", ("C", "E")), Run())
    assert reason.status == "absent" and [finding.variables for finding in reason.findings] == [("D", "E")]


def test_its_graphs_are_the_fitting_dags():
    case = Case([("X", "Y"), ("Y", "Z"), ("Z", "W")], [["X", "Y", "W"], ["X", "Z", "W"]])
    mags = [mag for members in mag_census.fitting_classes(case) for mag in members]
    dags = {mag for mag in mags if all(marks != "<->" for _, marks, _ in mag)}
    assert set(map(frozenset, sc.Result(slpr(case.studies(), Run(), Testing())).graphs())) == dags


def test_knowledge_wins_and_the_clash_is_reported():
    knowledge = sc.Knowledge(required_edges=[["A", "B"]], forbidden_edges=[["C", "D"]])
    record = slpr(Case(COLLIDER, [list("ABCD")]).studies(knowledge), Run(), Testing())
    assert arrows(record)["A", "B"] == "present" and ("C", "D") not in arrows(record)
    assert ("separated", ("A", "B")) in {(one.finding.kind, one.finding.variables) for one in record.conflicts}


def test_knowledge_still_rules_out_a_cause_whose_edge_is_disputed():
    case = Case([("A", "B"), ("B", "C"), ("A", "C"), ("D", "C")], [list("ABCD")])
    result = sc.Result(slpr(case.studies(sc.Knowledge(does_not_cause=[["A", "C"]])), Run(), Testing()))
    assert result.conflicts and result.causes("A", "C") == "absent"


def test_a_hidden_common_cause_is_reported_and_costs_no_edge():
    record = slpr(Case([("A", "B"), ("H", "B"), ("H", "C"), ("D", "C")], [list("ABCD")]).studies(), Run(), Testing())
    assert {("B", "C"), ("C", "B")} <= set(arrows(record))
    assert "hidden common cause" in record.conflicts[0].note


@pytest.mark.parametrize("seed", range(2))
def test_noisy_tests_still_give_an_acyclic_answer(seed):
    sample = random_network(20, seed, degree=3).sample(600, seed)
    studies = [
        sc.Study(sample.values[part::3, columns], names=sample.names[columns], name=f"s{part}")
        for part, columns in enumerate((slice(0, 16), slice(2, 18), slice(4, 20)))
    ]
    found = arrows(sc.integrate(studies, method="slpr").record)
    sure = nx.DiGraph([arc for arc in found if found[arc] == "present"])
    assert sure and nx.is_directed_acyclic_graph(sure)


def test_running_out_of_time_loses_no_edge():
    record = slpr(Case(COLLIDER, [list("ABC"), list("BCD")]).studies(), Run(1e-9), Testing())
    assert not record.complete and set(arrows(record).values()) == {"undecided"}
    assert set(COLLIDER) <= set(arrows(record))


def test_experiments_are_refused():
    studies = Case(COLLIDER, [list("ABCD")]).studies()
    with pytest.raises(sc.InputError, match="experiment"):
        slpr(replace(studies, studies=(replace(studies.studies[0], intervention={"A": "hard"}),)), Run(), Testing())
