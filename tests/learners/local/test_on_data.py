import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import satcausal as sc
from satcausal.api.local import blankets
from satcausal.cli.app import main
from satcausal.learners.local.methods import BLANKETS
from satcausal.learners.local.scores import ScoreTest
from satcausal.learners.local.y_structures import four_node_dags
from satcausal.tables.table import Table
from tests.support import REFERENCE, shared

SURVEY = Path(__file__).resolve().parents[3] / "examples/health/survey.csv"


def linear(rows=2000, seed=0):
    """W1 -> X <- W2, X -> Z <- S, and an unrelated N."""
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 6)), columns=["W1", "W2", "X", "Z", "S", "N"])
    frame["X"] += frame.W1 + frame.W2
    frame["Z"] += frame.X + frame.S
    return frame


def exact(names, rule):
    """Every combination of four fair coins, 100 times: a distribution with no sampling error."""
    return pd.DataFrame([rule(*coins) for coins in product((0, 1), repeat=4)] * 100, columns=names)


@pytest.mark.parametrize("method", BLANKETS)
def test_blankets_of_a_linear_model(method):
    assert sc.blanket(linear(), "X", method).variables == ["W1", "W2", "Z", "S"]


@pytest.mark.parametrize("method", ["iamb", "inter-iamb"])
def test_gaussian_blankets_equal_those_of_bnlearn(method):
    reference = json.loads(shared("reference/local/ecoli70_500.json").read_text())
    (run,) = (run for run in reference["runs"] if run["method"] == method.replace("-", "."))
    found = blankets(shared("reference/samples/ecoli70_500.csv.gz"), None, method, test="fisher-z", alpha=0.01)
    assert {name: set(one.variables) for name, one in found.items()} == {
        name: set(members) for name, members in run["per_target"].items()
    }


@pytest.mark.parametrize("method", ["iamb", "inter-iamb"])
def test_blankets_of_our_own_sample_equal_those_of_bnlearn(method):
    expected = json.loads((REFERENCE / "blankets.json").read_text())[method.replace("-", ".")]
    found = blankets(REFERENCE / "gaussian.csv", None, method, test="fisher-z", alpha=0.01)
    assert {name: set(one.variables) for name, one in found.items()} == {name: set(expected[name]) for name in expected}


@pytest.mark.parametrize("base", ["lrh", "iamb", "kiamb"])
def test_only_wlcmb_finds_exclusive_or(base):
    frame = exact(list("ABCDT"), lambda a, b, c, d: (a, b, c, d, a ^ b))
    assert sc.blanket(frame, "T", base).variables == []
    assert sc.blanket(frame, "T", "wlcmb", base=base).variables == ["A", "B"]


@pytest.mark.parametrize("method", ["iamb", "inter-iamb", "hiton-pc"])
def test_tie_star_lists_a_blanket_for_each_copy(method):
    discrete = exact(list("ABCNT"), lambda a, c, noise, n: (a, 1 - a, c, n, a + c + noise))
    assert sorted(sc.equivalent_blankets(discrete, "T", method).blankets) == [["A", "C"], ["B", "C"]]
    continuous = linear()[["W1", "W2", "X", "N"]].assign(V1=lambda f: 2 * f.W1, V2=lambda f: 1 - f.W2)
    found = sc.equivalent_blankets(continuous, "X", method)
    assert set(map(frozenset, found.blankets)) == set(map(frozenset, product(["W1", "V1"], ["W2", "V2"])))
    capped = sc.equivalent_blankets(continuous, "X", method, max_blankets=3)
    assert found.complete and not capped.complete and len(capped.blankets) == 3


def test_tie_star_finds_blankets_of_different_sizes():
    frame = exact(["A", "B", "AB", "T"], lambda a, b, noise, _: (a, b, 2 * a + b, 2 * a + b + noise))
    assert sorted(sc.equivalent_blankets(frame, "T").blankets) == [["A", "B"], ["AB"]]


def test_copies_do_not_remove_each_other():
    frame = linear().assign(copy=lambda f: f.W1)
    assert sc.neighbours(frame, "X").variables == ["W1", "W2", "Z", "copy"]


@pytest.mark.parametrize("method", BLANKETS)
@pytest.mark.parametrize("twice", ["W1", "Z", "S"])
def test_a_member_recorded_in_two_units_is_not_lost(method, twice):
    frame = linear().assign(pounds=lambda f: (2.2046 * f[twice]).round(2))
    found = sc.blanket(frame, "X", method).variables
    assert {twice if name == "pounds" else name for name in found} == {"W1", "W2", "Z", "S"}


@pytest.mark.parametrize("method", ["y-structures", "blcd", "cd-b", "cd-h"])
@pytest.mark.parametrize("discrete", [False, True])
def test_y_arcs_on_samples(method, discrete):
    frame = linear(3000)
    if discrete:
        coins = np.random.default_rng(0).random((4, 3000))
        frame = pd.DataFrame({"W1": coins[0] < 0.5, "W2": coins[1] < 0.5}).astype(int)
        frame["X"] = (coins[2] < 0.1 + 0.4 * frame.W1 + 0.4 * frame.W2).astype(int)
        frame["Z"] = (coins[3] < 0.15 + 0.7 * frame.X).astype(int)
    assert sc.causal_pairs(frame, method).pairs == [("X", "Z")]


def test_lcd_on_a_sample():
    assert sc.causal_pairs(linear(), exogenous=["W1", "W2"]).pairs == [("X", "Z")]
    assert sc.causal_pairs(linear(), exogenous=linear().columns[:2]).pairs == [("X", "Z")]


def test_there_are_543_dags_on_four_nodes():
    assert len({tuple(row) for row in four_node_dags()}) == 543


def test_bdeu_equals_the_textbook_formula():
    values = np.random.default_rng(0).integers(0, [2, 3, 4], (50, 3))
    score = ScoreTest(Table(("A", "B", "C"), values.astype(float), ("categorical",) * 3)).score
    expected = 0.0
    for a, b in product(range(2), range(3)):
        counts = np.bincount(values[(values[:, 0] == a) & (values[:, 1] == b), 2], minlength=4)
        expected += gammaln(1 / 6) - gammaln(1 / 6 + counts.sum()) + (gammaln(1 / 24 + counts) - gammaln(1 / 24)).sum()
    assert score(2, frozenset({0, 1})) == pytest.approx(expected)


@pytest.mark.parametrize("method", BLANKETS)
def test_a_time_out_rules_nothing_out(method):
    found = sc.blanket(linear(50), "X", method, time_limit=1e-9)
    assert not found.complete and found.variables == [] and len(found.undecided) == 5


@pytest.mark.parametrize("method", ["iamb", "hiton-mb", "stmb"])
def test_an_undecidable_variable_is_neither_in_nor_out(method):
    frame = exact(list("AT"), lambda a, noise, *_: (a, a + noise)).head(160)
    frame["site"] = [f"site {row % 23}" for row in range(160)]
    found = sc.blanket(frame, "T", method)
    assert (found.variables, found.undecided) == (["A"], ["site"])
    assert any("undecidable" in note for note in found.notes)


@pytest.mark.parametrize("method", BLANKETS)
def test_max_depth_bounds_every_conditioning_set(method):
    sizes = []

    class Watched(sc.Oracle):
        def _compute(self, xs, ys, given):
            sizes.append(given.shape[1])
            return super()._compute(xs, ys, given)

    arcs = [*((f"P{i}", "T") for i in range(4)), ("T", "C"), ("S", "C"), ("P0", "S"), ("P1", "S")]
    found = sc.blanket(Watched(arcs), "T", method, max_depth=2)
    assert max(sizes) == 2 and any("max_depth" in note for note in found.notes)
    assert {"P0", "P1", "P2", "P3", "C", "S"} <= {*found.variables, *found.undecided}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: sc.blanket(f, "x"), "Did you mean 'X'"),
        (lambda f: sc.blanket(f, 3), "name of one column"),
        (lambda f: sc.blanket(f.assign(X=1), "X"), "constant"),
        (lambda f: sc.blanket(f, "X", "iamb", symmetry=False), "cannot honour 'symmetry'"),
        (lambda f: sc.blanket(f, "X", "hiton"), "Did you mean"),
        (lambda f: sc.blanket(f, "X", max_depth=-1), "max_depth"),
        (lambda f: sc.neighbours(f, "X", alpha=2), "alpha"),
        (lambda f: sc.causal_pairs(f, "lcd"), "exogenous"),
        (lambda f: sc.causal_pairs(f, "blcd", alpha=0.05), "Leave out alpha"),
        (lambda f: sc.causal_pairs(f, "blcd", threshold=2), "threshold"),
        (lambda f: sc.equivalent_blankets(f, "X", max_blankets=0), "max_blankets"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(sc.InputError, match=message):
        call(linear(50))


def test_the_command_prints_and_saves(tmp_path, capsys):
    main(["blanket", str(SURVEY), "weight", "-o", str(tmp_path / "found.json")])
    saved = json.loads((tmp_path / "found.json").read_text())
    assert saved["variables"] == sc.blanket(SURVEY, "weight").variables
    assert f"neighbours: {', '.join(saved['neighbours'])}" in capsys.readouterr().out
    main(["blanket", str(SURVEY), "weight", "--method", "cmb"])
    assert "direct effects: blood_pressure" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        main(["blanket", str(SURVEY), "wieght"])
    assert "Did you mean 'weight'" in capsys.readouterr().err


def test_names_cannot_steer_the_terminal():
    frame = linear().rename(columns={"X": "X\x1b[2J", "Z": "Z\x07"})
    pairs = sc.causal_pairs(frame, exogenous=["W1", "W2"])
    for found in (sc.blanket(frame, "Z\x07"), pairs, *pairs.claims):
        assert "X\\x1b[2J" in str(found) and "Z\\x07" in str(found)


def test_the_selector_keeps_what_it_could_not_rule_out():
    pytest.importorskip("sklearn")
    features = exact(list("AT"), lambda a, noise, *_: (a, a + noise)).head(160)
    features["site"] = [f"site {row % 23}" for row in range(160)]
    outcome = features.pop("T")
    assert sc.BlanketSelector().fit(features, outcome).get_support().tolist() == [True, True]
    assert sc.BlanketSelector(keep_undecided=False).fit(features, outcome).get_support().tolist() == [True, False]


def test_the_selector_works_in_a_pipeline():
    pipeline, models = pytest.importorskip("sklearn.pipeline"), pytest.importorskip("sklearn.linear_model")
    from sklearn.base import clone

    from satcausal.api.selector import BlanketSelector

    features = linear().rename(columns={"N": "y", "W1": " W  1"})
    outcome = features.pop("X")
    fitted = clone(pipeline.make_pipeline(BlanketSelector(), models.LinearRegression())).fit(features, outcome)
    assert list(fitted[0].get_feature_names_out()) == [" W  1", "W2", "Z", "S"]
    assert fitted.score(features, outcome) > 0.8
    selector = BlanketSelector("mmpc").fit(features.to_numpy(), outcome)
    assert selector.get_support().tolist() == [True, True, True, False, False]


def test_the_selector_keeps_the_order_of_categories():
    pytest.importorskip("sklearn")
    rng, scale = np.random.default_rng(0), pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    codes = rng.integers(0, 3, 300)
    features = pd.DataFrame({"dose": pd.Categorical.from_codes(codes, dtype=scale), "noise": rng.normal(size=300)})
    outcome = pd.Series(pd.Categorical.from_codes(np.clip(codes + rng.integers(-1, 2, 300), 0, 2), dtype=scale))
    # This test refuses categories that have no order.
    assert sc.BlanketSelector(test="fisher-z").fit(features, outcome).get_support().tolist() == [True, False]
