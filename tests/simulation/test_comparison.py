import json
import runpy
import sys

import networkx as nx
import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main
from tests.support import shared

ARCS = [("a", "c"), ("b", "c"), ("c", "d")]


@pytest.fixture(scope="module")
def learned():
    return sc.learn(sc.Oracle([*ARCS[:2], ("d", "e")], observed=list("abcde")))


def test_the_scores_are_those_of_the_benchmarks_judge(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(shared("bench/judge.py").parent), *sys.path])
    judge = runpy.run_path(str(shared("bench/judge.py")))
    simulation = sc.simulate(variables=9, degree=3, confounders=1, rows=120, seed=4)
    sc.integrate(simulation.studies).save(path := tmp_path / "result.json")
    ours, stored, truth = sc.compare(path, simulation), json.loads(path.read_text()), simulation.truth
    counts = [f"{kind}_{part}" for part in ("edges", "arrowheads") for kind in ("right", "claimed", "true")]
    assert tuple(ours[name] for name in counts) == judge["count"](stored, truth)
    assert tuple(ours[f"likely_{name}"] for name in counts) == judge["count"](judge["likely_claims"](stored), truth)
    assert ours["forecasts"] > 5
    assert ours["calibration_gap"] == pytest.approx(judge["calibration_gap"](judge["forecasts"](stored, truth)))
    tally = judge["denials"](path, stored, truth)
    assert [ours[name] for name in ("absent_edges", "absent_non_edges", "non_edges", "absent_causes")] == [
        tally[name] for name in ("edges_denied", "gaps_found", "gaps", "paths_absent")
    ]


def test_counts_by_hand(learned):
    scores = sc.compare(learned, ARCS)
    assert (scores["edge_precision"], scores["edge_recall"], scores["shd"]) == (2 / 3, 2 / 3, 2)
    assert (scores["edges_called_absent"], scores["non_edges_called_absent"]) == (1 / 3, 6 / 7)
    assert scores["causes_called_absent"] == 3 / 5
    assert scores["calibration_gap"] is None
    assert "does not name e" in scores.notes[0].replace("'", "")


def test_every_form_of_a_truth_gives_the_same_scores(learned, tmp_path):
    texts = {
        "t.csv": "a,marks,b\na,-->,c\nc,<--,b\nc,-->,d\nd,<->,e\n",
        "t.json": json.dumps({"directed": ARCS, "confounded": [["d", "e"]]}),
        "t.dagitty": "dag { h [latent] m [latent] a -> c b -> c c -> m m -> d h -> d h -> e }",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    edges = [*((a, "-->", b) for a, b in ARCS), ("d", "<->", "e")]
    sc.import_graph(edges, kind="dag").save(tmp_path / "saved.json")
    first, *others = (sc.compare(learned, truth) for truth in (edges, *sorted(tmp_path.iterdir())))
    assert all(other == first for other in others)
    assert sc.compare(learned, nx.DiGraph(ARCS)) == sc.compare(learned, ARCS)
    assert sc.compare(sc.load(tmp_path / "saved.json"), edges)["edge_precision"] == 1


def test_a_true_arrow_from_beyond_the_tests_adds_no_distance():
    a, b, c = np.random.default_rng(0).exponential(size=(3, 2000)).cumsum(axis=0)
    data, chain = {"a": a, "b": b, "c": c}, [("a", "b"), ("b", "c")]
    results = [
        sc.learn(data, "lingam"),
        sc.learn(data, knowledge={"tiers": [["a"], ["b"]]}),
        sc.learn(data, "fci", knowledge={"tiers": [["a"], ["b"]]}),
        sc.import_graph(chain, kind="dag"),
    ]
    assert [sc.compare(result, chain)["shd"] for result in results] == [0] * 4
    assert [sc.compare(result, [arc[::-1] for arc in chain])["shd"] for result in results] == [2] * 4
    assert sc.compare(sc.learn(sc.Study(data, intervention={"a": "hard"})), chain)["shd"] == 0
    assert sc.compare(sc.learn(data), chain)["shd"] == 0
    assert sc.compare(results[-1], [("a", "<->", "b"), ("b", "-->", "c")])["shd"] == 1


def test_a_class_or_a_cycle_as_the_truth(learned):
    same = sc.compare(learned, learned)
    assert (same["against"], same["shd"], same["arrowhead_recall"]) == ("cpdag", 0, 1)
    assert sc.compare(learned, [*ARCS, ("d", "a")])["edge_recall"] == 0.5


def test_the_command(learned, tmp_path, capsys):
    learned.save(result := tmp_path / "result.json")
    (truth := tmp_path / "truth.csv").write_text("from,to\na,c\nb,c\nc,d\n")
    main(["compare", str(result), str(truth), "-o", str(tmp_path / "scores.json")])
    assert "2 of its 3 edges" in capsys.readouterr().out
    assert json.loads((tmp_path / "scores.json").read_text()) == dict(sc.compare(learned, ARCS))


@pytest.mark.parametrize(
    ("truth", "complaint"),
    [([("x", "y")], "names no variable"), (["ab"], "cause, effect"), ({}, "directed"), (3, "Give")],
)
def test_a_bad_truth_is_refused(learned, truth, complaint):
    with pytest.raises(sc.InputError, match=complaint):
        sc.compare(learned, truth)
