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
    assert "not identified" in str(found) and "a trial that randomises it" in str(found)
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
    assert [(link.cause, link.outcome) for link in found.contrasts[0].links] == [("x", "m"), ("m", "y")]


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


def test_a_u_shaped_effect_has_no_one_sign():
    dose, noise = np.random.default_rng(0).normal(size=(2, 2000))
    below = dose < np.median(dose)
    for shape, sign in ((1, "trough"), (-1, "peak")):
        trial = sc.Study({"dose": dose, "harm": shape * dose**2 + noise}, intervention={"dose": "hard"})
        result = sc.integrate([trial])
        assert result.edges[0].effect.sign == sign and ", then " in str(result)
        found = sc.effect(trial, "dose", "harm", result=result)
        slopes = [np.polyfit(dose[side], trial.data["harm"][side], 1)[0] for side in (below, ~below)]
        assert [half.estimate for half in found.halves] == pytest.approx(slopes)
        assert "not straight" in str(found)
    straight = sc.Study({"dose": dose, "harm": 0.2 * dose + noise}, intervention={"dose": "hard"})
    assert (
        sc.integrate([straight]).edges[0].effect.sign == "positive" and not sc.effect(straight, "dose", "harm").halves
    )


def test_an_average_of_opposite_effects_says_so():
    trials = [sc.Study(draw({("x", "y"): slope}, seed=slope + 1), intervention={"x": "hard"}) for slope in (1, -1)]
    assert "an average of opposite effects" in str(sc.effect(trials, "x", "y"))


@pytest.mark.parametrize(("values", "truth"), [((0, 10, 20), 0.1), (("control", "drug", "drug"), 1.5)])
def test_arms_in_separate_tables_are_one_trial(values, truth):
    rng = np.random.default_rng(0)
    tables = [{"dose": [value] * 400, "y": rng.normal(mean, size=400)} for mean, value in enumerate(values)]

    def arms(baseline):
        others = [sc.Study(table, intervention={"dose": "hard"}, baseline=baseline) for table in tables[1:]]
        return [sc.Study(tables[0], "control", intervention={"dose": "hard"}), *others]

    found = sc.effect(arms("control"), "dose", "y")
    assert holds(found, truth) and found.method == "randomised" and found.high - found.low < 0.25 * truth
    apart = sc.effect(arms(None), "dose", "y")
    assert not apart.identified and "`baseline`" in apart.notes[0]


def test_a_variable_that_every_study_sets_is_no_obstacle_and_nothing_has_a_size_into_it():
    system = {("w", "x"): 0.8, ("z", "x"): 0.7, ("x", "y"): 0.5, ("treat", "y"): 1}
    trial = sc.Study(draw(system, 3000), intervention={"treat": "hard"})
    result = sc.integrate([trial], knowledge={"tiers": [["w", "z"], ["x"], ["treat"], ["y"]]})
    assert holds(sc.effect(trial, "x", "y", result=result), 0.5)
    assert [edge.effect for edge in result.edges if "treat" in (edge.a, edge.b) and "y" not in (edge.a, edge.b)] == [
        None
    ] * 3
    backwards = sc.effect(trial, "treat", "x", result=result)
    assert (backwards.estimate, backwards.method) == (0, "no-path")


def test_a_transform_is_named_as_the_unit():
    table = {name: np.exp(column) for name, column in draw({("x", "y"): 2}).items()}
    found = sc.effect(sc.Study(table, intervention={"x": "hard"}, transform="log"), "x", "y")
    assert holds(found, 2) and "x is in units of its `transform`, log" in str(found)


def test_the_interval_covers_the_answer_of_a_few_graphs_and_says_so():
    studies = [sc.Study(draw(SYSTEM, 3000))]
    result = sc.integrate(studies, knowledge=TIERS)
    posterior = result.record.posterior
    w, x, m, y, z = map(posterior.node.get, "wxmyz")
    shared = [(w, "-->", x), (x, "-->", m), (x, "-->", y), (m, "-->", y), (z, "-->", y)]
    samples = [[*shared, (z, "-->", x)]] * 98 + [[*shared, (x, "-->", z)]] * 2
    posterior.edges, posterior.has = posterior.tabulate(samples)
    vars(posterior).pop("_column", None)
    found = sc.effect(studies, "x", "y", result=result)
    unadjusted = np.polyfit(studies[0].data["x"], studies[0].data["y"], 1)[0]
    assert holds(found, 0.9) and holds(found, unadjusted) and "other answers of 2% of the graphs" in str(found)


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
        ((sc.Study(draw(SYSTEM), selected_on=["y"]), "x", "y"), {}, "without `selected_on`"),
        (([draw(SYSTEM)], "x", "y"), {"result": "r.json"}, "differ in their variables"),
    ]:
        with pytest.raises(sc.InputError, match=message):
            sc.effect(*arguments, **options)
