"""Total effects in systems whose effects are known."""

import json

import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main
from tests.effects.cases import draw
from tests.support import shared

# w and z meet at x, which settles the direction of every arrow. The total effect of x on y is 0.5 + 0.8 * 0.5.
SYSTEM = {("w", "x"): 0.8, ("z", "x"): 0.7, ("x", "m"): 0.8, ("z", "y"): 0.9, ("x", "y"): 0.5, ("m", "y"): 0.5}
TIERS = {"tiers": [["w", "z"], ["x"], ["m"], ["y"]]}


def holds(found, truth):
    return found.identified and found.low < truth < found.high


def test_adjustment_is_in_the_users_units_and_pools_the_studies_that_allow_it(tmp_path):
    tables = [draw(SYSTEM, 3000, seed, hide=["z"] * (seed == 2)) for seed in range(3)]
    studies = [sc.Study(table | {"y": 100 * table["y"]}, f"s{number}") for number, table in enumerate(tables)]
    result = sc.integrate(studies, knowledge=TIERS)
    found = sc.effect(studies, "x", "y", result=result)
    assert holds(found, 90) and found.high - found.low < 10 and not found.in_deviations
    assert (found.method, found.adjustment) == ("adjustment", ("z",))
    assert [one.study for one in found.by_study] == ["s0", "s1"]
    assert "adjusting for z" in str(found)
    backwards = sc.effect(studies, "y", "x", result=result)
    assert (backwards.identified, backwards.estimate, backwards.method) == (True, 0, "no-path")
    pytest.importorskip("matplotlib")
    found.save(tmp_path / "forest.svg")
    assert all(f"<!-- {name} -->" in (tmp_path / "forest.svg").read_text() for name in ("s0", "s1", "Pooled"))


def test_studies_with_other_units_are_pooled_in_deviations():
    tables = [draw({("x", "y"): 1}, 2000, seed) for seed in range(2)]
    tables[1]["y"] *= 1000
    found = sc.effect([sc.Study(table, intervention={"x": "hard"}) for table in tables], "x", "y")
    assert found.in_deviations and holds(found, 0.5**0.5)
    assert sorted(one.own_units.estimate for one in found.by_study) == pytest.approx([1, 1000], rel=0.06)


def test_a_hidden_cause_leaves_it_unidentified_until_there_is_a_trial():
    confounded = {("u", "x"): 1, ("u", "y"): 1, ("x", "y"): 0.5}
    survey = sc.Study(draw(confounded, 3000, hide=["u"]), "survey")
    found = sc.effect([survey], "x", "y")
    assert (found.identified, found.estimate) == (False, None)
    assert "not identified" in str(found) and "A trial that randomises x" in str(found)
    trial = sc.Study(draw(confounded, 1000, 1, ["x"], ["u"]), "trial", intervention={"x": "hard"})
    found = sc.effect([survey, trial], "x", "y")
    assert holds(found, 0.5) and found.method == "randomised" and [one.study for one in found.by_study] == ["trial"]


def test_a_pair_never_measured_together_is_chained():
    chain = {("x", "m"): 2, ("m", "y"): -0.5}
    first = sc.Study(draw(chain, 2000, 0, ["x"], ["y"]), "first", intervention={"x": "hard"})
    second = sc.Study(draw(chain, 2000, 1, ["m"], ["x"]), "second", intervention={"m": "hard"})
    found = sc.effect(
        [first, second], "x", "y", knowledge={"forbidden_edges": [["x", "y"]], "tiers": [["x"], ["m"], ["y"]]}
    )
    assert holds(found, -1) and found.method == "chain" and found.high - found.low < 0.3
    assert [(link.cause, link.outcome) for link in found.contrasts[0].links] == [("m", "y"), ("x", "m")]


def test_categories_are_contrasted_and_a_binary_outcome_gives_a_difference_in_risk():
    rng = np.random.default_rng(0)
    arm = rng.choice(3, 6000, p=[0.5, 0.25, 0.25])
    cured = rng.random(6000) < np.array([0.2, 0.5, 0.1])[arm]
    table = {"arm": np.array(["placebo", "drug", "diet"])[arm], "cured": np.where(cured, "yes", "no")}
    found = sc.effect(sc.Study(table, intervention={"arm": "hard"}), "arm", "cured")
    assert [(one.level, one.reference, one.outcome_level) for one in found.contrasts] == [
        ("drug", "placebo", "yes"),
        ("diet", "placebo", "yes"),
    ]
    assert holds(found.contrasts[0], 0.3) and holds(found.contrasts[1], -0.1)


@pytest.mark.parametrize("declared", [{"fixed": ["treat"]}, {}, {"drop": ["treat"]}])
def test_lalonde(declared):
    folder = shared("data/lalonde")
    studies = [
        sc.Study(folder / "nsw_experiment.csv", intervention={"treat": "hard"}),
        sc.Study(folder / "cps_survey.csv", **declared),
        sc.Study(folder / "psid_survey.csv", rename={"trt": "treat", "nodeg": "nodegree"}, **declared),
    ]
    found = sc.effect(studies, "treat", "re78")
    assert 0 < found.low < found.high and found.estimate == pytest.approx(1794, abs=1)


def test_the_command_and_its_refusals(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("t.csv", np.column_stack(list(draw({("x", "y"): 2}).values())), delimiter=",", header="x,y", comments="")
    (tmp_path / "s.toml").write_text('[[study]]\ndata = "t.csv"\nintervention = { x = "hard" }\n')
    main(["integrate", "s.toml", "-o", "r.json"])
    main(["effect", "s.toml", "x", "y", "--result", "r.json", "-o", "e.json"])
    assert "randomised contrast" in capsys.readouterr().out
    assert json.loads((tmp_path / "e.json").read_text())["contrasts"][0]["estimate"] == pytest.approx(2, abs=0.1)
    for arguments, options, message in [
        (("s.toml", "x", "why"), {}, "why"),
        (("s.toml", "x", "x"), {"result": "r.json"}, "named twice"),
        (("s.toml", "x", "y"), {"result": sc.learn("t.csv")}, "no probabilities"),
        (("s.toml", "x", "y"), {"result": "r.json", "effort": 2}, "has its graphs already"),
        (([draw(SYSTEM)], "x", "y"), {"result": "r.json"}, "differ in their variables"),
    ]:
        with pytest.raises(sc.InputError, match=message):
            sc.effect(*arguments, **options)
