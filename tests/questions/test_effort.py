"""Budgets are counted in work, and `effort` raises them."""

import json
import time
from itertools import count
from pathlib import Path

import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.effort import Budget
from satcausal.core.run import Run
from satcausal.records.record import claims_about

EXAMPLES = Path(__file__).parents[2] / "examples"
CHAIN, HEALTH = (EXAMPLES / name / "studies.toml" for name in ("chain", "health"))


def saved(answer, path):
    answer.save(path)
    return json.loads(path.read_bytes()) | {"seconds": 0}


def test_without_a_time_limit_a_slow_machine_gives_the_same_answers(monkeypatch, tmp_path):
    def answers():
        result = sc.integrate(HEALTH, knowledge={"required_edges": [["age", "salt"]]})
        assert any(conflict.against for conflict in result.conflicts)
        edge, listed = result.edges[0], sc.integrate(CHAIN, "ion")
        asked = result.explain(edge.a, edge.b, "marks"), result.explain_conflicts(repairs=2), sc.suggest(result)
        also = listed, listed.explain("Y", "Z"), sc.predict(CHAIN), sc.predict(result)
        return [saved(answer, tmp_path / "answer.json") for answer in (result, *asked, *also)]

    usual = answers()
    hours = count(time.monotonic(), 3600)
    monkeypatch.setattr("satcausal.core.run.time", type("Clock", (), {"monotonic": lambda: next(hours)}))
    assert answers() == usual


@pytest.mark.parametrize("method", ["combine", "ion"])
def test_a_run_that_ran_short_names_effort_and_claims_nothing_wrong(method):
    whole, short = sc.integrate(CHAIN, method), sc.integrate(CHAIN, method, effort=1e-7)
    assert whole.complete and not short.complete and short.record.settings["effort"] == 1e-7
    assert "Raise effort" in " ".join(str(short).split()) and "time" not in " ".join(short.notes)
    assert "undecided" in {edge.status for edge in short.edges}
    for claim in (claim for edge in short.edges for claim in claims_about(edge.a, edge.b)):
        assert short.record.status(claim) in ("undecided", whole.record.status(claim))
    assert {(edge.a, edge.b) for edge in whole.edges} <= {(edge.a, edge.b) for edge in short.edges}


def test_the_commands_take_effort(tmp_path, capsys):
    main(["integrate", str(CHAIN), "--effort", "3", "-o", str(tmp_path / "result.json")])
    assert sc.load(tmp_path / "result.json").record.settings["effort"] == 3
    main(["explain", str(tmp_path / "result.json"), "Y", "Z", "--effort", "1e-9"])
    assert "Raise effort" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("effort", [0, -1, "high", float("inf"), float("nan")])
def test_a_bad_effort_is_refused(effort):
    with pytest.raises(sc.InputError, match="effort is"):
        sc.integrate(CHAIN, effort=effort)


def test_stages_share_one_meter():
    whole = Run(effort=2).capped(Budget(50))
    half = whole.share(0.5)
    half.spend(50)
    assert half.expired and not whole.expired and whole.work_left == 50
