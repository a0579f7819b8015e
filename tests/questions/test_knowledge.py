"""Knowledge and statements, from the input to the result."""

import random
from itertools import combinations, permutations

import numpy as np
import pytest

import satcausal as sc
from satcausal.records.findings import Finding
from satcausal.records.record import FIELDS, Regime, claims_about
from tests.solver import twin

KINDS = {
    "causes": "causes",
    "does_not_cause": "does-not-cause",
    "required_edges": "edge",
    "forbidden_edges": "no-edge",
    "not_adjacent": "not-joined",
}


def sample(arcs, names, seed=0):
    """Linear data, where `names` are in causal order."""
    rng = np.random.default_rng(seed)
    columns = {}
    for name in names:
        columns[name] = rng.normal(size=2000) + sum(0.7 * columns[a] for a, b in arcs if b == name)
    return columns


def status(result, a, b, about="edge"):
    return result.explain(a, b, about, time_limit=60).status


@pytest.mark.parametrize("seed", range(20))
def test_knowledge_and_statements_agree_with_enumeration(seed, tmp_path):
    rng, graphs = random.Random(seed), twin.graphs_over()
    regimes, stated, rows = [Regime("papers", twin.NAMES)], [], ["x,y,given,relation,weight"]
    for (x, y), weight in zip(combinations(twin.NAMES, 2), rng.sample(range(1, 30), 6), strict=True):
        given = tuple(name for name in twin.NAMES if name not in (x, y) and rng.random() < 0.4)
        stated.append(Finding(rng.choice(["dependent", "independent"]), (x, y), "papers", given, weight))
        rows.append(f"{x},{y},{'|'.join(given)},{stated[-1].kind},{weight}")
    (tmp_path / "claims.csv").write_text("\n".join(rows))
    knowledge = {key: [rng.choice(list(permutations(twin.NAMES, 2)))] for key in rng.sample(sorted(KINDS), 3)}
    known = [Finding(KINDS[key], pair) for key, (pair,) in knowledge.items()]
    if seed % 2:
        first, *later = rng.sample(twin.NAMES, 3)
        knowledge["tiers"] = [[first], later]
        known += [Finding("does-not-cause", (name, first)) for name in later]
    studies = [sc.Study(statements=tmp_path / "claims.csv", name="papers")]
    if not graphs.fitting(known, regimes):
        with pytest.raises(sc.InputError):
            sc.integrate(studies, knowledge=knowledge)
        return
    result = sc.integrate(studies, knowledge=knowledge)
    kept = graphs.greedy([*known, *stated], regimes)
    assert {conflict.finding for conflict in result.conflicts} == set(stated) - set(kept)
    fitting, edges = graphs.fitting(kept, regimes), {(edge.a, edge.b): edge for edge in result.edges}
    for pair in combinations(twin.NAMES, 2):
        found = [getattr(edges.get(pair), field, "absent") for field in FIELDS]
        assert found == [graphs.status(claim, fitting) for claim in claims_about(*pair)]


@pytest.mark.parametrize("size", [4, 14])
@pytest.mark.parametrize("key", ["required_edges", "causes"])
def test_knowledge_wins_on_a_pair_that_every_study_separates_and_the_clash_is_listed(key, size):
    names = [f"V{number:02}" for number in range(size)]
    arcs = list(zip(names[::2], names[1::2], strict=True))
    result = sc.integrate([sample(arcs, names, seed) for seed in (0, 1)], knowledge={key: [["V00", "V02"]]})
    assert result.causes("V00", "V02") == "present"
    clashes = result.explain_conflicts(time_limit=60).clashes
    if key == "required_edges":  # mere ancestry can go by way of V01, at the cost of other separations
        assert [clash.finding.variables for clash in clashes].count(("V00", "V02")) == 2
    assert any(one.source == key for clash in clashes for one in clash.against)
    reason = result.explain("V00", "V02", "causes", time_limit=60)
    assert [one.source for one in reason.findings] == [key] and reason.support == float("inf")


def test_a_tier_gives_an_arrowhead_and_leaves_a_hidden_cause_possible():
    (edge,) = sc.integrate([sample([("A", "B")], "AB")], knowledge={"tiers": [["A"], ["B"]]}).edges
    assert (edge.marks, edge.status, edge.confounded) == ("o->", "present", "possible")


def test_forbidding_an_edge_makes_no_false_collider():
    data = sample([("C", "A"), ("C", "B")], "CAB")
    result = sc.integrate([data], knowledge={"not_adjacent": [["A", "B"]]})
    assert [edge.marks for edge in result.edges] == ["o-o", "o-o"] and not result.conflicts


def test_no_edge_no_direct_cause_and_no_ancestor_stay_apart():
    data = sample([("A", "B"), ("B", "C"), ("A", "C")], "ABC")
    asked = {}
    for key in ("not_adjacent", "forbidden_edges", "does_not_cause"):
        result = sc.integrate([data], knowledge={key: [["A", "C"]]})
        asked[key] = [status(result, "A", "C", about) == "absent" for about in ("edge", "direct", "causes")]
    assert asked == {
        "not_adjacent": [True, True, False],
        "forbidden_edges": [False, True, False],
        "does_not_cause": [False, True, True],
    }
