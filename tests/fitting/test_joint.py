"""What the default method says about studies with a known truth."""

import runpy
from pathlib import Path
from threading import get_ident

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.fitting import joint
from satcausal.fitting.joint import fit_studies
from satcausal.studies.loading import load_studies
from tests.support import shared


def likely(result):
    return {"".join(sorted((edge.a, edge.b))) for edge in result.edges if edge.probability["status"] >= 0.9}


def listed(result):
    return {"".join(sorted((edge.a, edge.b))) for edge in result.edges}


def system(seed, rows=1000, slopes=(0.7, 0.7, 0.7)):
    """A -> C <- B and C -> D."""
    a, b, c, d = np.random.default_rng(seed).normal(size=(4, rows))
    c += slopes[0] * a + slopes[1] * b
    return {"A": a, "B": b, "C": c, "D": d + slopes[2] * c}


TRUTH = {"AC", "BC", "CD"}


def test_probabilities_statuses_and_the_best_graph_agree_and_survive_saving(tmp_path):
    sc.integrate(sc.simulate(variables=12, degree=3, studies=3, unmeasured=0.2, seed=1).studies).save(
        tmp_path / "r.json"
    )
    result = sc.load(tmp_path / "r.json")
    best = {frozenset((a, b)) for a, _, b in result.best}
    for edge in result.edges:
        chance = edge.probability
        assert chance["status"] == result.probability(edge.a, edge.b)
        assert chance["b_to_a"] == result.probability(edge.b, edge.a, "direct")
        assert chance["a_to_b"] <= result.probability(edge.a, edge.b, "causes") + 0.002
        for claim, value in chance.items():
            assert {"present": value >= 0.95, "absent": value <= 0.05}.get(getattr(edge, claim), 0 < value < 1)
        assert edge.status != "present" or frozenset((edge.a, edge.b)) in best
    assert best <= {frozenset((edge.a, edge.b)) for edge in result.edges}


def test_a_direction_that_the_data_cannot_decide_gets_a_middling_value():
    (edge,) = sc.integrate([{name: values for name, values in system(0).items() if name in "CD"}]).edges
    assert edge.status == "present" and edge.probability["confounded"] > 0.05
    assert 0.3 < edge.probability["a_to_b"] < 0.6 and 0.3 < edge.probability["b_to_a"] < 0.6


@pytest.mark.parametrize(("rows", "correlation", "is_absent"), [(40, 0, False), (500, 0.1, False), (5000, 0, True)])
def test_absence_needs_a_bound_on_the_effect(rows, correlation, is_absent):
    result = sc.integrate([sc.Study(correlations=[[1, correlation], [correlation, 1]], names=["A", "B"], n=rows)])
    assert (result.causes("A", "B") == "absent") == (not result.edges) == is_absent
    assert result.record.posterior.largest_effect("A", "B") == pytest.approx(correlation + 1.645 / rows**0.5, abs=0.02)


def test_a_borderline_test_gives_little_support():
    matrix = np.array([[1, 0.5, 0.2632], [0.5, 1, 0.5], [0.2632, 0.5, 1]])  # p is 0.013 given the middle one
    result = sc.integrate([sc.Study(correlations=matrix, names=[*"ABC"], n=20_000)])
    assert all(support < 10 for edge in result.edges for support in edge.support.values())
    assert result.explain("A", "C").status != "present"


def test_a_small_trial_is_not_drowned_by_a_large_survey():
    rng = np.random.default_rng(0)
    treat, age = rng.integers(2, size=400), rng.normal(size=400)
    trial = {"treat": treat, "age": age, "pay": 0.45 * treat + 0.5 * age + rng.normal(size=400)}
    age = rng.normal(size=15_000)
    survey = {"age": age, "pay": 0.5 * age + rng.normal(size=15_000)}
    result = sc.integrate([sc.Study(trial, name="trial", intervention={"treat": "hard"}), survey])
    assert result.causes("treat", "pay") != "absent" and result.probability("treat", "pay", "causes") > 0.5


def test_studies_may_differ_in_units_and_effects():
    slopes = (0.3, 1.0, 0.3), (1.0, 0.3, 1.2), (0.6, 0.6, 0.5)
    studies = [system(seed, 3000, own) for seed, own in enumerate(slopes)]
    studies[1] = {
        name: 5 + values * unit for (name, values), unit in zip(studies[1].items(), (9, 1, 0.1, 3), strict=True)
    }
    assert likely(sc.integrate(studies)) == TRUTH


def test_opposite_effects_do_not_cancel():
    studies = [system(seed, slopes=(0.7, 0.7, sign * 0.6)) for seed, sign in enumerate((1, -1))]
    assert likely(sc.integrate(studies)) == TRUTH


def test_gaps_ranks_and_categories_are_fitted():
    rng, columns = np.random.default_rng(0), system(1, 2000)
    columns["D"] = np.array(["mid", "high", "low"])[np.digitize(columns["D"], [-0.7, 0.7])]
    columns["A"] = np.exp(2 * columns["A"])
    for name in "ABC":
        columns[name] = np.where(rng.random(2000) < 0.15, np.nan, columns[name])
    assert likely(sc.integrate([columns])) == TRUTH


def test_a_u_shape_is_an_edge_and_its_two_effects_are_not_joined():
    x, y, z = np.random.default_rng(0).normal(size=(3, 1000))
    result = sc.integrate([{"X": x, "Y": y + 1.5 * abs(x), "Z": z + 1.5 * abs(x)}])
    assert likely(result) == {"XY", "XZ"} and result.probability("X", "Y", "direct") > 0.9


def test_skewed_noise_turns_no_edge_round():
    a, b, c, d = np.random.default_rng(0).gamma(2, size=(4, 3000))
    c += 0.8 * (a + b)
    assert sorted(sc.integrate([{"A": a, "B": b, "C": c, "D": d + 0.8 * c}]).best) == [
        (cause, "-->", effect) for cause, effect in sorted(TRUTH)
    ]


def test_a_hidden_common_cause_is_found_between_two_colliders():
    a, b, c, d, hidden = np.random.default_rng(0).normal(size=(5, 3000))
    result = sc.integrate([{"A": a, "B": b + a + hidden, "C": c + d + hidden, "D": d}])
    assert ("B", "<->", "C") in result.best and result.probability("B", "C", "confounded") > 0.9


def test_holding_a_collider_fixed_does_not_join_its_causes():
    whole = system(1, 200_000)
    held = {name: values[abs(whole["C"]) < 0.05][:3000] for name, values in whole.items()} | {"C": np.zeros(3000)}
    result = sc.integrate([sc.Study(system(0), name="free"), sc.Study(held, name="held", fixed=["C"])])
    assert likely(result) == TRUTH


def test_an_intervention_that_failed_does_not_turn_the_edges_round():
    studies = [system(4), system(5), sc.Study(system(6), name="trial", intervention={"C": "hard"})]
    result = sc.integrate(studies)
    assert likely(result) == TRUTH and result.probability("C", "A", "direct") < 0.15
    assert any("as if the intervention had failed" in note for note in result.notes)


def test_a_study_with_swapped_columns_adds_no_edges():
    studies = [system(seed) for seed in range(4)]
    studies[3] |= {"A": studies[3]["D"], "D": studies[3]["A"]}
    result = sc.integrate(studies)
    assert likely(result) == TRUTH and result.conflicts


def test_knowledge_and_statements_hold_in_every_sample():
    chain = {name: values for name, values in system(0).items() if name != "B"}
    result = sc.integrate([chain], knowledge={"causes": [("D", "A")]})
    assert result.probability("D", "A", "causes") == 1 and result.probability("A", "C", "direct") <= 0.05
    paper = sc.Study(name="paper", statements=[("D", "E", [], "dependent", 9), ("C", "E", [], "independent", 9)])
    result = sc.integrate([chain, paper])
    assert result.probability("D", "E") >= 0.95 and result.probability("C", "E") == 0


def test_a_statement_does_not_cost_an_edge_that_the_rows_show():
    chain = {name: values for name, values in system(0).items() if name != "B"}
    paper = sc.Study(name="paper", statements=[("D", "Z", [], "dependent", 5), ("A", "Z", ["D"], "independent", 5)])
    result = sc.integrate([chain, paper])
    assert not result.conflicts and {"AC", "CD"} <= likely(result)


def test_correlations_with_categories_are_pointed_out_and_count_once_those_have_an_order():
    rows, other = system(0), system(1)
    table = {"A": rows["A"], "C": np.array(["low", "mid", "high"])[np.digitize(rows["C"], [-0.6, 0.6])]}
    matrix = sc.Study(correlations=np.corrcoef(other["C"], other["D"]), names=["C", "D"], n=1000, name="paper")
    assert any(note.startswith("C: categories") for note in sc.integrate([table, matrix]).notes)
    result = sc.integrate([sc.Study(table, types={"C": ["low", "mid", "high"]}), matrix])
    assert "CD" in likely(result) and not any("categories" in note for note in result.notes)


def test_knowledge_against_the_data_is_pointed_out():
    result = sc.integrate([system(0)], knowledge={"not_adjacent": [("C", "D")]})
    assert "CD" not in listed(result) and any(
        "knowledge forbids" in note and "C and D" in note for note in result.notes
    )


def test_unnamed_studies_in_another_order_give_the_same_probabilities():
    studies = [system(seed, 150) for seed in range(3)]
    first, second = (sc.integrate(some, jobs=jobs) for some, jobs in ((studies, 1), (studies[::-1], 2)))
    assert [edge.probability for edge in first.edges] == [edge.probability for edge in second.edges]


def test_a_result_without_a_fit_says_where_probabilities_come_from():
    result = sc.integrate([system(0)], ranking="published")
    assert result.best is None and all(edge.probability is None for edge in result.edges)
    with pytest.raises(sc.InputError, match="no probabilities"):
        result.probability("A", "C")


@pytest.mark.parametrize(("name", "cut"), [("lalonde", 0), ("lalonde", 2), ("heart", 0), ("papers", 0)])
def test_no_known_effect_is_denied_on_real_data(name, cut, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared("bench"))
    bench = runpy.run_path(str(shared("bench/real.py")))
    case = bench["write_real"](name, tmp_path, cut)
    result = sc.integrate(tmp_path / "studies.toml", support=False)
    assert [pair for pair in bench["pairs"](case.causes) if result.causes(*pair) == "absent"] == []
    assert [pair for pair in bench["pairs"](case.joined) if result.probability(*pair) < 0.9] == []


def test_a_column_that_few_rows_have_is_fitted_on_those():
    columns = system(0, 5000)
    columns["D"][250:] = np.nan
    assert likely(sc.integrate([columns])) == TRUTH


def test_too_few_samples_settle_nothing(monkeypatch):
    monkeypatch.setattr("satcausal.fitting.chain.MOST_TURNS", 1)
    result = sc.integrate([system(0)])
    assert [(edge.status, edge.marks) for edge in result.edges] == [("possible", "o-o")] * 6


def test_what_surely_causes_a_variable_is_not_its_effect():
    result = sc.integrate(Path(__file__).parents[2] / "examples/health/studies.toml")
    assert (result.causes("exercise", "artery_wall"), result.causes("artery_wall", "exercise")) == ("present", "absent")


def test_trials_with_opposite_effects_show_a_cause():
    x, y = np.random.default_rng(0).normal(size=(2, 2, 500))
    trials = [
        sc.Study(data={"X": x[i], "Y": y[i] + sign * x[i]}, name=f"trial {i}", intervention={"X": "hard"})
        for i, sign in enumerate((1, -1))
    ]
    assert sc.integrate(trials).probability("X", "Y", "causes") > 0.95


def test_variables_never_measured_together_are_not_fitted_as_copies_that_hide_an_edge():
    def rows(seed, lacking):
        sex, smoking, alcohol, level = np.random.default_rng(seed).normal(size=(4, 1500))
        columns = {
            "sex": sex,
            "smoking": smoking + 0.2 * sex,
            "alcohol": alcohol + 0.2 * sex,
            "HDL": level - 0.33 * sex,
        }
        return {name: values for name, values in columns.items() if name != lacking}

    result = sc.integrate([rows(0, "smoking"), rows(1, "alcohol")], knowledge={"exogenous": ["sex"]})
    assert result.probability("sex", "HDL") > 0.97


def test_the_search_reports_steady_progress_and_threads_change_nothing():
    studies, fits = load_studies(sc.simulate(family="bent", seed=100).studies), []
    for threads in (1, 2):
        reports = []
        run = Run(progress=lambda *report, reports=reports: reports.append((*report, get_ident())))
        fits.append(fit_studies(studies, run, threads=threads))
        percent = [done for stage, done, _, _ in reports if stage == "Fitting a graph"]
        assert percent == sorted(percent) and len({*percent}) > 15 and {one[-1] for one in reports} == {get_ident()}
    assert fits[0].best == fits[1].best and np.array_equal(fits[0].posterior.has, fits[1].posterior.has)


def test_a_search_that_the_clock_cuts_short_is_incomplete_and_bounds_no_effect(monkeypatch):
    studies = sc.simulate(variables=6, rows=2000, seed=0).studies
    whole = sc.integrate(studies, time_limit=600)
    assert whole.complete
    assert np.isfinite(whole.record.posterior.largest).any()
    monkeypatch.setattr(joint, "SEARCHING", 1e-9)
    hurried = sc.integrate(studies, time_limit=600)
    assert not hurried.complete
    assert any("search for the best graph" in note for note in hurried.notes)
    assert np.isinf(hurried.record.posterior.largest).all()


def test_quick_studies_show_progress_too():
    seen = []
    sc.integrate(sc.simulate(variables=5, studies=4, seed=0).studies, progress=lambda *step: seen.append(step))
    assert {("Testing studies", done, 4) for done in range(1, 5)} <= set(seen)
