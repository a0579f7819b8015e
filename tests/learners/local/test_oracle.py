"""With perfect tests, every method returns what it promises."""

import pytest

import satcausal as sc
from satcausal.learners.local.methods import BLANKETS
from satcausal.simulation.metrics import true_cpdag
from tests.learners.local.truth import adjacent, ancestors, children, parents, random_case, spouses

CASES = [random_case(seed) for seed in range(16)]
FALSE_NEIGHBOUR = [("T", "A"), ("S", "A"), ("A", "D"), ("S", "D")]
LOST_SPOUSE = [("T", "A"), ("S", "A"), ("A", "B"), ("S", "B"), ("T", "C"), ("A", "C"), ("B", "C")]


def test_the_cases_include_childless_and_isolated_targets():
    first = [(parents(arcs, "V0"), children(arcs, "V0")) for _, _, arcs, _ in CASES]
    assert any(above and not below for above, below in first)
    assert any(not above and not below for above, below in first)


@pytest.mark.parametrize(
    ("method", "options"), [*((method, {}) for method in BLANKETS), ("hiton-mb", {"interleaved": True})]
)
def test_blankets(method, options):
    for _, _, arcs, oracle in CASES:
        found = sc.blanket(oracle, "V0", method, **options)
        assert set(found.variables) == adjacent(arcs, "V0") | spouses(arcs, "V0"), arcs
        assert found.complete and not found.undecided
        if found.spouses is not None:
            assert (set(found.neighbours), set(found.spouses)) == (adjacent(arcs, "V0"), spouses(arcs, "V0"))


@pytest.mark.parametrize("method", ["mmpc", "hiton-pc"])
def test_neighbours(method):
    for _, _, arcs, oracle in CASES:
        assert set(sc.neighbours(oracle, "V0", method).variables) == adjacent(arcs, "V0"), arcs


@pytest.mark.parametrize("method", ["pcd-by-pcd", "cmb"])
def test_local_structure_is_that_of_the_cpdag(method):
    for _, _, arcs, oracle in CASES:
        open_pairs = {frozenset((a, b)) for a, marks, b in true_cpdag(arcs) if marks == "---"}
        either = {other for other in adjacent(arcs, "V0") if frozenset((other, "V0")) in open_pairs}
        found = sc.local_structure(oracle, "V0", method)
        assert set(found.undirected) == either, arcs
        assert (set(found.parents), set(found.children)) == (
            parents(arcs, "V0") - either,
            children(arcs, "V0") - either,
        )


@pytest.mark.parametrize("method", ["pcd-by-pcd", "cmb"])
def test_local_structure_goes_only_as_far_as_it_must(method):
    chain = [(f"C{place}", f"C{place + 1}") for place in range(12)]
    oracle = sc.Oracle([("A", "C0"), ("B", "C0"), *chain])
    assert sc.local_structure(oracle, "C0", method).explored <= 5
    assert sc.local_structure(oracle, "C8", method).parents == ["C7"]


@pytest.mark.parametrize("method", ["mmpc", "hiton-pc"])
def test_without_symmetry_a_descendant_passes_for_a_neighbour(method):
    oracle = sc.Oracle(FALSE_NEIGHBOUR)
    assert sc.neighbours(oracle, "T", method, symmetry=False).variables == ["A", "D"]
    assert sc.neighbours(oracle, "T", method).variables == ["A"]


def test_stmb_as_published_loses_a_spouse():
    oracle = sc.Oracle(LOST_SPOUSE)
    assert set(sc.blanket(oracle, "T", "stmb", repair=False).variables) == {"A", "C", "S"}
    assert set(sc.blanket(oracle, "T", "stmb").spouses) == {"B", "S"}


def test_a_faithful_distribution_has_one_blanket():
    for _, _, arcs, oracle in CASES:
        (only,) = sc.equivalent_blankets(oracle, "V0").blankets
        assert set(only) == adjacent(arcs, "V0") | spouses(arcs, "V0")


@pytest.mark.parametrize("method", ["lcd", "ccc", "lcd-strict", "ccu", "y-structures", "blcd", "cd-b", "cd-h"])
def test_causal_pairs_hold_with_hidden_causes(method):
    claims = 0
    for seed in range(14):
        rng, names, arcs, _ = random_case(seed, (5, 7))
        observed = [*rng.sample(names, len(names) - 2), "W1", "W2"]
        arcs += [("W1", observed[0]), ("W2", observed[0])]  # so that Y structures are common
        roots = [name for name in observed if not ancestors(arcs, name) & set(observed)]
        options = {"exogenous": roots} if method in ("lcd", "ccc", "lcd-strict") else {}
        for claim in sc.causal_pairs(sc.Oracle(arcs, observed), method, **options).claims:
            assert (claim.cause in ancestors(arcs, claim.effect)) != claim.denied, (arcs, observed, claim)
            claims += 1
    assert claims


@pytest.mark.parametrize("method", ["y-structures", "blcd", "cd-b", "cd-h"])
def test_a_y_structure_is_found_and_a_confounded_one_is_not(method):
    arcs = [("W1", "X"), ("W2", "X"), ("X", "Z")]
    assert sc.causal_pairs(sc.Oracle(arcs), method).pairs == [("X", "Z")]
    confounded = sc.Oracle([*arcs[:2], ("H", "X"), ("H", "Z")], ["W1", "W2", "X", "Z"])
    assert sc.causal_pairs(confounded, method).pairs == []


def test_lcd_can_ask_for_agreement():
    oracle = sc.Oracle([("W1", "X"), ("W2", "X"), ("X", "Y"), ("W1", "P"), ("P", "Q")])
    assert set(sc.causal_pairs(oracle, "lcd", exogenous=["W1", "W2"]).pairs) == {("X", "Y"), ("P", "Q")}
    assert sc.causal_pairs(oracle, "lcd", exogenous=["W1", "W2"], witnesses=2).pairs == [("X", "Y")]
