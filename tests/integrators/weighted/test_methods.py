"""`asp` and `sat` as a user calls them."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.integrators.weighted.clingo_process import run_clingo
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy
from tests.integrators.weighted.cases import solve

both = pytest.mark.parametrize("method", ["sat", "asp"])
CLASH = [("a", "b", [], "dependent", 1.0), ("a", "b", [], "independent", 2.0), ("b", "a", [], "independent", 0.5)]


def collider(rows=400):
    a, b, c, d = np.random.default_rng(1).normal(size=(4, rows))
    return {"a": a, "b": b, "c": a + b + c, "d": a + b + c + d}


def noise(size):
    return {f"v{place}": column for place, column in enumerate(np.random.default_rng(0).normal(size=(size, 50)))}


@both
def test_a_saved_result_answers_without_its_data(method, tmp_path):
    sc.integrate([collider()], method).save(tmp_path / "result.json")
    result = sc.load(tmp_path / "result.json")
    assert list(map(str, result.edges)) == ["a o-> c", "b o-> c", "c --> d"]
    assert [result.causes(*pair) for pair in ("cd", "ad", "da")] == ["present", "possible", "absent"]
    assert len(result.graphs()) == 9


def test_sat_skips_the_tests_that_others_settle():
    record = sc.integrate([collider()], "sat").record
    assert record.tests + record.details["tests_spared"] == 24 and record.tests == len(record.findings) < 24


def test_log_weights_are_the_log_odds_by_bic():
    data = collider()
    findings = sc.integrate([data], "asp").record.findings
    assert len(findings) == 24
    for finding in findings:
        precision = np.linalg.inv(np.corrcoef([data[name] for name in (*finding.variables, *finding.given)]))
        odds = -200 * math.log(1 - precision[0, 1] ** 2 / precision[0, 0] / precision[1, 1]) - math.log(400) / 2
        assert finding.strength * (1 if finding.kind == "dependent" else -1) == pytest.approx(odds)


@pytest.mark.parametrize(("weights", "loss", "edges"), [("log", 1, 0), ("constant", 1, 0), ("hard-dependencies", 2, 1)])
def test_weights_decide_a_clash(weights, loss, edges):
    result = sc.integrate([sc.Study(statements=CLASH)], "asp", weights=weights)
    assert (result.loss, len(result.edges)) == (loss, edges)


def test_a_copied_pair_is_tested_again_only_given_something_new():
    rng = np.random.default_rng(0)
    source = dict(zip("abc", rng.normal(size=(3, 300)), strict=True))
    copy = {name: source[name][:200] if name in "ab" else rng.normal(size=200) for name in "abcd"}
    findings = sc.integrate([sc.Study(source, "source"), sc.Study(copy, "copy")], "asp").record.findings
    asked = {(one.study, *one.given) for one in findings if one.variables == ("a", "b")}
    assert asked == {("source",), ("source", "c"), ("copy", "d"), ("copy", "c", "d")}


def test_undecidable_tests_give_no_statement():
    record = sc.integrate([collider(rows=5)], "asp").record
    assert {len(finding.given) for finding in record.findings} == {0, 1}
    assert any("gave no statement: 6" in note for note in record.notes)


def test_plain_clingo_solves_the_facts_and_names_stay_text(tmp_path):
    odd = 'x"). :- node(0). %\\'
    statements = [(odd, "b", [], "dependent", 3.0), (odd, "b", [], "independent", 1.25)]
    knowledge = {"required_edges": [[odd, "b"]]}
    sc.integrate([sc.Study(statements=statements)], "asp", facts=tmp_path / "facts.lp", knowledge=knowledge)
    command = [sys.executable, "-m", "clingo", str(Path(__file__).parents[3] / "encodings/weighted.lp"), "facts.lp"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "OPTIMUM FOUND" in done.stdout and "Optimization : 1250000" in done.stdout and not done.stderr
    assert r'edge("x\"). :- node(0). %\\","b")' in done.stdout


def test_the_time_limit_stops_the_grounder():
    endless = ["n(1..100000).", ":- n(A), n(B), n(C), A * A + B * B + C * C = 7."]
    assert run_clingo([], endless, [], Run(0.4)) == ([], False)


@both
def test_a_time_out_settles_nothing(method):
    result = sc.integrate([collider()], method, time_limit=1e-6)
    assert not result.complete and [edge.status for edge in result.edges] == ["undecided"] * 6
    assert result.causes("a", "b") == "undecided"


def test_a_stopped_search_gives_its_best_graph_and_bounds(monkeypatch):
    from satcausal.integrators.weighted.branching import _Search

    monkeypatch.setattr(_Search, "_successors", lambda search, bound: search._run.stop() or [])
    monkeypatch.setattr(_Search, "_close", lambda *_: False)
    result = sc.integrate([sc.Study(statements=CLASH)], "asp", strategy="branch-and-cut")
    assert not result.complete and [edge.status for edge in result.edges] == ["undecided"]
    assert result.record.details["lower_bound"] <= 1 <= result.loss and result.graphs() == [[]]


def test_a_search_that_is_stopped_before_clingo_answers_has_a_graph_too(monkeypatch):
    monkeypatch.setattr("satcausal.integrators.weighted.branching.list_patterns", lambda *_: None)
    result = sc.integrate([collider()], "asp", strategy="branch-and-cut")
    assert not result.complete and len(result.graphs()) == 1
    assert result.loss == sc.integrate([collider()], "asp").loss


@both
@pytest.mark.parametrize(("size", "advice"), [(20, "Use the method 'combine'"), (12, "set max_depth to 3")])
def test_what_cannot_fit_is_refused_with_advice(method, size, advice):
    with pytest.raises(InputError, match=advice):
        sc.integrate([noise(size)], method)


@both
def test_a_known_cycle_needs_cycles(method):
    loop, studies = Knowledge(required_edges=[["a", "b"], ["b", "a"]]), [PreparedStudy("s", ("a", "b"))]
    with pytest.raises(InputError, match=r"required_edges: a, b; required_edges: b, a.*allow cycles"):
        solve(method, "ab", studies, loop)
    (edge,) = solve(method, "ab", studies, loop, cycles=True).edges
    assert edge.a_to_b == edge.b_to_a == "present"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": True}, "Add cycles"),
        ({"cycles": "no"}, "True or False"),
        ({"weights": "logs"}, "Did you mean 'log'"),
        ({"evidence": "findings", "cycles": True}, "cannot honour 'cycles'"),
        ({"max_depth": -1}, "whole number"),
        ({"facts": "data.csv"}, r"ends in \.lp"),
        ({"test": "g2"}, "nothing is tested"),
        ({"alpha": 0.05}, "nothing is tested"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        sc.integrate([sc.Study(statements=CLASH)], "asp", **options)


def test_a_weight_too_large_for_the_solver_is_refused():
    with pytest.raises(InputError, match="Scale the weights down"):
        sc.integrate([sc.Study(statements=[("a", "b", [], "dependent", 1e12)])], "asp")
