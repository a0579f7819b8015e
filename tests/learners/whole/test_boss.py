"""The learners that score graphs."""

import itertools

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import is_acyclic
from tests.learners.whole.cases import Case, graph_of, shown
from tests.support import shared

BOTH = pytest.mark.parametrize("method", ["boss", "boss-fci"])
Y_SHAPE = [(0, 2), (1, 2), (2, 3)]


def log_likelihood(frame, arcs):
    total = 0
    for effect in frame:
        causes = np.column_stack([np.ones(len(frame)), *(frame[a] for a, b in arcs if b == effect)])
        total -= len(frame) / 2 * np.log(np.linalg.lstsq(causes, frame[effect], rcond=None)[1][0])
    return total


@pytest.mark.parametrize("seed", range(4))
def test_no_dag_scores_better_and_the_gains_are_those_of_least_squares(seed):
    frame = Case(seed, 4, density=0.6).frame(150)
    derivation = sc.learn(frame, method="boss").record.derivation
    found, price = [(a, b) for a, _, b in derivation.fitted], derivation.gains[0][3]
    best = log_likelihood(frame, found)
    for ways in itertools.product(range(3), repeat=6):
        pairs = zip(itertools.combinations(range(4), 2), ways, strict=True)
        arcs = [pair if way == 1 else pair[::-1] for pair, way in pairs if way]
        if is_acyclic(MixedGraph(4, ((a, "-->", b) for a, b in arcs))):
            other = log_likelihood(frame, [(f"v{a}", f"v{b}") for a, b in arcs])
            assert other - price * len(arcs) < best - price * len(found) + 0.3
    for a, b, gain, _ in derivation.gains:
        if len(rest := [arc for arc in found if {*arc} != {a, b}]) < len(found):
            assert gain == pytest.approx(best - log_likelihood(frame, rest), rel=0.02, abs=0.1)


@pytest.mark.parametrize(("method", "hidden"), [("boss", 0), ("boss-fci", 2)])
def test_large_samples_mostly_give_the_true_class(method, hidden):
    """Where paths nearly cancel, another graph is as sparse and fits as well."""
    cases = [Case(seed, 7, hidden, 0.3) for seed in range(12)]
    assert sum(graph_of(sc.learn(case.frame(10_000), method=method)) == case.truth for case in cases) >= 9


def test_a_hidden_cause_gets_two_arrowheads():
    frame = Case(0, 4, 1, arcs=[(0, 1), (4, 1), (4, 2), (3, 2)]).frame(3000)
    assert shown(sc.learn(frame, method="boss-fci")) == {"v0 o-> v1", "v1 <-> v2", "v2 <-o v3"}


@BOTH
def test_the_order_of_columns_does_not_matter(method):
    frame = Case(3, 12, 2, 0.3).frame(150)
    frame.iloc[::7, 2] = np.nan
    first, second = (sc.learn(frame[list(names)], method=method) for names in (frame.columns, frame.columns[::-1]))
    assert shown(first) == shown(second)
    assert first.record.derivation.gains == second.record.derivation.gains


@pytest.mark.parametrize("kind", ["matrix", "gaps", "categories", "curve"])
def test_every_kind_of_table(kind):
    frame, rng = Case(1, 4, arcs=Y_SHAPE).frame(2000), np.random.default_rng(0)
    data = frame
    if kind == "matrix":
        data = sc.Study(correlations=frame.corr().to_numpy(), names=list(frame), n=2000)
    elif kind == "gaps":
        data = frame.mask(rng.random(frame.shape) < 0.25)
    elif kind == "categories":
        data = frame.assign(v0=pd.qcut(frame.v0, 3, labels=["b", "c", "a"]).astype(str), v1=frame.v1 > 0)
    else:
        data = frame.assign(v3=frame.v2**2 + rng.normal(size=2000))
    assert shown(sc.learn(data, method="boss")) == {"v0 --> v2", "v1 --> v2", "v2 --> v3"}


def test_weights_undo_a_biased_sample_and_repeated_rows_count_once():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["a", "b"])
    chance = np.where(frame.a + frame.b > 0, 1, 0.2)
    biased = frame.assign(w=1 / chance)[rng.random(4000) < chance]
    assert sc.learn(biased[["a", "b"]], method="boss").edges
    assert not sc.learn(sc.Study(biased, weights="w"), method="boss").edges
    visits = pd.DataFrame(np.repeat(rng.normal(size=(60, 5)), 30, axis=0) + rng.normal(0, 0.1, (1800, 5)))
    visits = visits.add_prefix("v").assign(person=np.repeat(range(60), 30))
    assert not sc.learn(sc.Study(visits, cluster="person"), method="boss").edges


@BOTH
def test_a_pair_never_measured_together_is_not_absent(method):
    frame = Case(1, 4, arcs=Y_SHAPE).frame(1000)
    frame.loc[:499, "v0"] = frame.loc[500:, "v1"] = np.nan
    result = sc.learn(frame, method=method)
    assert result.record.edge_between("v0", "v1").status == "undecided"


@BOTH
def test_a_time_out_denies_no_dependence(method, monkeypatch):
    monkeypatch.setattr(Run, "expired", True)
    result = sc.learn(Case(1, 4, arcs=Y_SHAPE).frame(), method=method)
    assert not result.complete
    assert {(edge.a, edge.b, edge.status) for edge in result.edges} >= {
        (f"v{a}", f"v{b}", "undecided") for a, b in Y_SHAPE
    }


@BOTH
def test_knowledge_wins_and_its_clashes_are_listed(method):
    frame = Case(2, 4, arcs=[(0, 1), (1, 2)]).frame(1000)
    tiers = sc.learn(frame, method=method, knowledge={"tiers": [["v0"], ["v1", "v2"]]})
    assert tiers.causes("v1", "v2") == "present"
    assert not tiers.conflicts
    required = sc.learn(frame, method=method, knowledge={"required_edges": [["v3", "v0"]]})
    assert "v0 <-- v3" in shown(required)
    assert [conflict.against[0].source for conflict in required.conflicts] == ["required_edges"]
    parted = sc.learn(frame, method=method, knowledge={"not_adjacent": [["v0", "v1"]]})
    assert parted.record.edge_between("v0", "v1") is None
    assert "not_adjacent" in [conflict.against[0].source for conflict in parted.conflicts]


@BOTH
def test_no_faint_collider_says_that_something_causes_age_or_sex(method):
    result = sc.learn(shared("data/heart/cleveland.csv"), method=method)
    assert all(
        result.causes(cause, name) != "present" for name in ("age", "sex") for cause in ("chol", "thal", "thalach")
    )


def test_edges_point_away_from_a_hard_target():
    frame = Case(2, 3, arcs=[(0, 1), (1, 2)]).frame(1000)
    assert shown(sc.learn(sc.Study(frame, intervention={"v0": "hard"}), method="boss")) == {"v0 --> v1", "v1 --> v2"}


@BOTH
def test_a_saved_result_explains_itself(method, tmp_path):
    Case(1, 4, arcs=Y_SHAPE).frame(1000).to_csv(table := tmp_path / "table.csv", index=False)
    main(["learn", str(table), "--method", method, "--effort", "2", "-o", str(saved := tmp_path / "result.json")])
    result = sc.load(saved)
    assert "to the log likelihood" in str(result.explain("v2", "v3"))
    assert "independent given v2" in str(result.explain("v0", "v3"))
    assert "common effect" in str(result.explain("v2", "v3", about="causes"))
    assert result.causes("v2", "v3") == "present"
    assert next(iter(result.graphs()))


def test_what_is_about_tests_is_refused():
    case = Case(0, 4)
    for option in ({"alpha": 0.05}, {"test": "g2"}, {"max_depth": 1}, {"jobs": 2}):
        with pytest.raises(sc.InputError, match=f"cannot honour '{next(iter(option))}'"):
            sc.learn(case.frame(), method="boss", **option)
    with pytest.raises(sc.InputError, match="cannot use a test"):
        sc.learn(case.oracle(), method="boss")
    with pytest.raises(sc.InputError, match="cannot honour 'effort'"):
        sc.learn(case.frame(), effort=2)
