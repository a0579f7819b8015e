"""With perfect tests, each learner returns what it promises. experiments/learners_oracle.py runs many more graphs."""

import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.graphs.separation import ancestors
from satcausal.learners.adjacency import skeleton
from satcausal.learners.whole.fci import fci, rfci
from tests.learners.whole.cases import WITH_HIDDEN, WITHOUT_HIDDEN, Case, graph_of, is_sound, oracle, shown


@pytest.mark.parametrize("method", [method for method in WITHOUT_HIDDEN if method != "tpda"])
def test_the_cpdag_is_found(method):
    for seed in range(8):
        case = Case(seed)
        result = sc.learn(case.oracle(), method)
        assert graph_of(result) == case.truth, seed
        assert result.complete and not result.conflicts and not shown(result, "possible")
        assert result.record.details.get("missing_edges", "definite") == "definite"


def test_tpda_finds_a_polytree():
    for seed in range(20):
        rng = Case(seed).rng
        arcs = [tuple(rng.sample([node, rng.randrange(node)], 2)) for node in range(1, 9)]
        case = Case(seed, 9, arcs=arcs)
        assert graph_of(sc.learn(case.oracle(), "tpda")) == case.truth


def test_tpda_ii_finds_the_dag_from_an_order_or_from_tiers():
    for seed in range(10):
        case = Case(seed)
        order = sorted(case.names, key=lambda name: ancestors(case.dag, 1 << int(name[1:])).bit_count())
        for options in ({"order": order}, {"knowledge": {"tiers": [[name] for name in order]}}):
            result = sc.learn(case.oracle(), "tpda-ii", **options)
            assert (result.record.graph, graph_of(result), result.conflicts) == ("dag", case.dag, [])
            assert result.record.tests <= 3 * 15


@pytest.mark.parametrize("method", WITH_HIDDEN)
def test_the_pag_is_found(method):
    for seed in range(15):
        case = Case(seed, hidden=2, density=0.35)
        graph = graph_of(sc.learn(case.oracle(), method))
        assert graph.pairs() == case.truth.pairs()
        assert is_sound(graph, case.truth) if method == "ic-star" else graph == case.truth


@pytest.mark.parametrize("method", WITH_HIDDEN)
def test_a_pair_that_no_neighbours_separate(method):
    result = sc.learn(oracle("L>A L>B M>D M>E B>E D>A C>B C>D", observed=list("ABCDE")), method)
    assert any({edge.a, edge.b} == {"A", "E"} for edge in result.edges) == (method == "rfci")


def test_ic_star_marks_genuine_causes_and_follows_them():
    result = sc.learn(oracle("A>C B>C C>D D>E C>E"), "ic-star")
    assert shown(result) == {"A o-> C", "B o-> C", "C --> D", "C --> E", "D o-o E"}


def test_rai_mends_an_arrow_that_was_drawn_too_early():
    for order in ("ABCDE", "EDCBA", "CEABD"):
        result = sc.learn(oracle("A>C B>C C>D D>E", observed=list(order)), "rai")
        assert shown(result) == {"A --> C", "B --> C", "C --> D", "D --> E"}


def test_the_three_decompositions_choose_different_pieces():
    def pieces(method):
        found = sc.learn(oracle("A>B A>C B>D C>E D>F E>F F>G"), method).record.details["pieces"]
        return {"".join(sorted(piece)) for piece in found if len(piece) > 2}

    assert pieces("decomposition") == {"ABCDE", "DEF"}
    assert {len(piece) for piece in pieces("dsep-tree")} == {3}
    assert max(map(len, pieces("recursive"))) == 3 and pieces("recursive") != pieces("dsep-tree")


@pytest.mark.parametrize("method", ["sgs", "vcsgs", "ic-star", "decomposition"])
def test_a_table_too_wide_for_all_subsets_is_still_solved(method, monkeypatch):
    monkeypatch.setattr(skeleton, "AUTO_MICROSECONDS", 0)
    # Only the three middle nodes together separate 0 and 4, and the budget ends at sets of two.
    case = Case(0, 16, arcs=[(0, 1), (0, 2), (0, 3), (1, 4), (2, 4), (3, 4)])
    assert graph_of(sc.learn(case.oracle(), method)).pairs() == case.truth.pairs()


@pytest.mark.parametrize("learner", [fci, rfci])
def test_a_warm_start_gives_the_same_pag_from_any_stored_sets(learner):
    for seed in range(12):
        case, other = Case(seed, hidden=2, density=0.35), Case(seed + 100, hidden=2, density=0.35)
        stale = learner(other.oracle(), Run()).skeleton.separating_sets()
        padded = {(a, b): [v for v in range(6) if v not in (a, b)] for a in range(6) for b in range(a + 1, 6)}
        for stored in (stale, padded):
            assert learner(case.oracle(), Run(), stored).graph == case.truth


def test_a_warm_start_saves_tests():
    case = Case(3, 10, density=0.35)
    cold, warm = case.oracle(), case.oracle()
    fci(warm, Run(), fci(cold, Run()).skeleton.separating_sets())
    assert warm.count < cold.count
