"""`explain`, `conflicts` and `stability` as a user meets them."""

import json

import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main

CHAIN = "examples/chain/studies.toml"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("chain") / "result.json"
    sc.integrate(CHAIN).save(path)
    return str(path)


def test_a_saved_result_explains_as_the_run_did(saved, capsys, tmp_path):
    main(["explain", saved, "Y", "Z", "-o", str(tmp_path / "why.json")])
    assert capsys.readouterr().out.strip() == str(sc.integrate(CHAIN).explain("Y", "Z"))
    (reason,) = json.loads((tmp_path / "why.json").read_text())["reasons"]
    assert reason["status"] == "present" and all({"study", "n", "log_p"} <= set(one) for one in reason["findings"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "Y", "z"], "Did you mean 'Z'"),
        (["explain", "Y", "Y"], "named twice"),
        (["explain", "Y", "Z", "--about", "cause"], "Did you mean 'causes'"),
        (["explain", "Y", "Z", "-o", "why.svg"], "suffix"),
        (["conflicts", "--repairs=-1"], "repairs is -1"),
        (["conflicts", "-o", "SAVED"], "overwritten"),
    ],
)
def test_bad_input_is_named(saved, capsys, arguments, message):
    with pytest.raises(SystemExit) as ended:
        main([arguments[0], saved, *(saved if word == "SAVED" else word for word in arguments[1:])])
    assert ended.value.code == 2 and message in capsys.readouterr().err


@pytest.mark.parametrize("method", ["csat", "sat", "asp", "ion", "iod", "slpr", "pc-stable", "fci"])
def test_every_kind_of_result_is_explained(method):
    single = method in ("pc-stable", "fci")
    result = sc.learn("examples/chain/first.csv", method=method) if single else sc.integrate(CHAIN, method)
    missing = result.explain("X", "W")
    assert missing.status == "absent" and "independent given" in " ".join(str(missing).split())
    assert len(result.explain("X", "Y", "marks").reasons) == 3
    assert len(result.explain_conflicts().clashes) == len(result.conflicts)


@pytest.mark.parametrize("method", ["combine", "csat"])
def test_conflicts_reads_a_clash_and_keeps_names_as_text(method, capsys, tmp_path):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    studies = [sc.Study({"A": a, "[b]{x}": a + b}, name="yes"), sc.Study({"A": c, "[b]{x}": d}, name="no")]
    sc.integrate(studies, method).save(tmp_path / "result.json")
    main(["conflicts", str(tmp_path / "result.json"), "--repairs", "1", "-o", str(tmp_path / "conflicts.json")])
    text = " ".join(capsys.readouterr().out.split())
    assert "Dropped: In no, A and [b]{x} are independent" in text and "(1) In yes, A and [b]{x} stay dependent" in text
    assert "Repair 1" in text
    assert json.loads((tmp_path / "conflicts.json").read_text())["groups"][0]["cause"]["kind"] == "split"


def test_stability_prints_both_parts(capsys):
    main(["stability", CHAIN, "--resamples", "2"])
    text = capsys.readouterr().out
    assert "over 2 resamples" in text and "first: the edge Y-Z from present to possible" in text
