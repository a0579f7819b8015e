from itertools import combinations, permutations

import pytest

import satcausal as sc
from satcausal.graphs.separation import descendants, is_acyclic
from satcausal.learners.whole.methods import LEARNERS
from satcausal.studies.knowledge import refuse_contradictions
from tests.graphs import brute
from tests.learners.whole.cases import Case, graph_of, is_sound, oracle, shown


def statements(case, dag, count):
    """Some that are true of this DAG."""
    true = []
    for a, b in permutations(range(len(case.names)), 2):
        true.append(("causes" if descendants(dag, 1 << a) >> b & 1 else "does_not_cause", a, b))
        true.append(("required_edges" if dag.has(a, "-->", b) else "forbidden_edges", a, b))
        true += [("not_adjacent", a, b)] * (not dag.adjacent(a, b))
    return case.rng.sample(true, count)


def as_knowledge(chosen):
    return sc.Knowledge(**{kind: [(f"v{a}", f"v{b}") for k, a, b in chosen if k == kind] for kind, _, _ in chosen})


def holds(edges, kind, a, b):
    steps = brute.both_ways(edges)
    if kind == "not_adjacent":
        return not any((u, v) == (a, b) for u, _, v in steps)
    found = a in brute.ancestors(edges, [b]) if "cause" in kind else (a, "-->", b) in steps
    return found == (kind in ("causes", "required_edges"))


def test_true_knowledge_gives_pc_exactly_the_members_that_obey_it():
    for seed in range(25):
        case = Case(seed, 5, density=0.45)
        chosen = statements(case, case.dag, 5)
        result = sc.learn(case.oracle(), knowledge=as_knowledge(chosen))
        same = brute.equivalents(case.dag.edges(), range(5), ("-->", "<--"))
        fitting = [graph for graph in same if all(holds(graph, *statement) for statement in chosen)]
        assert not result.conflicts and is_sound(graph_of(result), case.dag, ("---",))
        assert sorted(result.graphs()) == sorted([(f"v{a}", m, f"v{b}") for a, m, b in graph] for graph in fitting)
        for a, b in permutations(range(5), 2):
            answers = {holds(graph, "causes", a, b) for graph in fitting}
            assert {"present": {True}, "absent": {False}}.get(result.causes(f"v{a}", f"v{b}"), answers) == answers


def test_true_knowledge_keeps_fci_sound():
    for seed in range(40):
        case = Case(seed, 5, hidden=2, density=0.35)
        through_hidden = {
            (a, b) for a, b in permutations(range(5), 2) if descendants(case.dag, 1 << a, 31 ^ 1 << b) >> b & 1
        }
        chosen = [
            (kind, a, b)
            for kind, a, b in statements(case, case.dag, 8)
            if kind != "not_adjacent" and (kind != "forbidden_edges" or (a, b) not in through_hidden)
        ]
        result = sc.learn(case.oracle(), "fci", knowledge=as_knowledge(chosen))
        assert not result.conflicts and is_sound(graph_of(result), case.mag), seed


@pytest.mark.parametrize("method", LEARNERS)
def test_false_knowledge_wins(method):
    for seed in range(12 if method in ("pc-stable", "fci") else 2):
        case = Case(seed, 5, density=0.5)
        chosen = statements(case, Case(seed + 500, 5).dag, 8)
        result = sc.learn(case.oracle(), method, knowledge=as_knowledge(chosen))
        graph, pag = graph_of(result), result.record.graph == "pag"
        assert pag or is_acyclic(graph)
        for kind, a, b in chosen:
            if kind == "causes":
                assert result.causes(f"v{a}", f"v{b}") == "present" and not descendants(graph, 1 << b) >> a & 1
            elif not (pag and kind == "forbidden_edges"):
                assert holds(graph.edges(), kind, a, b), (seed, kind, a, b)
        listed = {frozenset(conflict.finding.variables) for conflict in result.conflicts if conflict.against}
        if method != "tpda":
            assert all({f"v{a}", f"v{b}"} in listed for a, b in set(graph.pairs()) ^ set(case.dag.pairs()))


@pytest.mark.parametrize("method", ["pc", "pc-stable", "cpc", "fci", "rfci"])
def test_forbidding_a_pair_makes_no_false_collider(method):
    for arcs, clashes in (("C>A C>B", 0), ("C>A C>B A>B", 1)):
        result = sc.learn(oracle(arcs), method, knowledge={"not_adjacent": [["A", "B"]]})
        assert shown(result) in ({"A --- C", "B --- C"}, {"A o-o C", "B o-o C"})
        assert len(result.conflicts) == clashes


def test_a_tier_leaves_a_hidden_cause_possible():
    tiers = {"tiers": [["A"], ["B"]]}
    assert shown(sc.learn(oracle("A>B B>C"), "fci", knowledge=tiers)) == {"A o-> B", "B --> C"}
    assert shown(sc.learn(oracle("A>B B>C"), knowledge=tiers)) == {"A --> B", "B --> C"}


def test_no_direct_cause_is_not_no_ancestor():
    def edges(arcs, method, kind):
        return shown(sc.learn(oracle(arcs), method, knowledge={kind: [["A", "C"]]}))

    assert "A o-o C" in edges("A>B B>C A>C", "fci", "forbidden_edges")  # A may still act through B
    assert "A <-o C" in edges("A>B B>C A>C", "fci", "does_not_cause")
    assert edges("A>C", "fci", "forbidden_edges") == {"A <-o C"}
    assert edges("A>B B>C", "pc", "causes") == {"A --> B", "B --> C"}
    assert edges("A>B B>C", "pc", "forbidden_edges") == {"A --- B", "B --- C"}


def test_a_collider_that_the_knowledge_denies_is_listed_and_orients_nothing():
    result = sc.learn(oracle("A>B C>B"), knowledge={"tiers": [["B"], ["A"]]})
    (conflict,) = result.conflicts
    assert shown(result) == {"A <-- B", "B --- C"}
    assert (conflict.finding.kind, conflict.against[0].source) == ("collider", "tiers")


def test_a_known_cause_without_a_path_is_listed():
    result = sc.learn(oracle("A>B", observed=list("ABC")), knowledge={"causes": [["A", "C"]]})
    assert shown(result, "possible") == {"A --> C"}
    assert [conflict.against[0].kind for conflict in result.conflicts] == ["causes"]


@pytest.mark.parametrize(
    ("method", "edges"), [("pc-stable", {"v0 --> v1", "v1 --> v2"}), ("fci", {"v0 --> v1", "v1 --> v2"})]
)
def test_a_hard_intervention_orients_its_edges_and_hides_its_causes(method, edges):
    frame = Case(0, 4, arcs=[(0, 1), (1, 2)]).frame()
    study = sc.Study(frame, intervention={"v0": "hard"})
    result = sc.learn(study, method)
    assert shown(result) == edges
    assert [result.causes("v0", "v2"), result.causes("v3", "v1"), result.causes("v1", "v3")] == [
        "present",
        "possible",
        "absent",
    ]
    assert result.causes("v2", "v0") == "absent"
    assert shown(sc.learn(study, method, knowledge={"required_edges": [["v3", "v0"]]})) == edges


def test_contradictions_are_refused_with_a_smallest_set():
    graphs = [
        [(a, "-->", b) for a, b in arcs]
        for order in permutations(range(3))
        for arcs in brute.subsets(list(combinations(order, 2)))
    ]

    def fits(chosen):
        # A known cause may act through a variable that is not named.
        detours = [
            step
            for place, (kind, a, b) in enumerate(chosen, 3)
            if kind == "causes"
            for step in ((a, "-->", place), (place, "-->", b))
        ]
        whole = ([*graph, *detours] for graph in graphs)
        return any(brute.is_ancestral(graph) and all(holds(graph, *one) for one in chosen) for graph in whole)

    kinds = ("causes", "does_not_cause", "required_edges", "forbidden_edges", "not_adjacent")
    for seed in range(60):
        chosen = Case(seed, 2).rng.sample([(kind, *pair) for kind in kinds for pair in permutations(range(3), 2)], 5)
        if fits(chosen):
            refuse_contradictions(as_knowledge(chosen))
            continue
        with pytest.raises(sc.InputError, match="contradicts itself") as refusal:
            refuse_contradictions(as_knowledge(chosen))
        smallest = next(size for size in range(2, 6) if not all(map(fits, combinations(chosen, size))))
        assert str(refusal.value).count(";") + 1 == smallest


def test_a_chain_against_the_tiers_is_refused():
    with pytest.raises(sc.InputError, match=r"'A' causes 'B'.*'B' is a direct cause of 'C'.*'C' comes before 'A'"):
        sc.learn(
            oracle("A>B B>C"),
            knowledge={"tiers": [["C"], ["A"]], "causes": [["A", "B"]], "required_edges": [["B", "C"]]},
        )
