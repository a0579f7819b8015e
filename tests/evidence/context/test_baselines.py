from dataclasses import replace

import numpy as np
import pytest

import satcausal as sc
from satcausal.records.findings import Finding
from satcausal.simulation.mechanisms import Additive
from satcausal.simulation.network import Network, columns
from satcausal.views.sentences import sentence
from tests.solver.twin import graphs_over


def network(*arcs, weight=0.8):
    parents = {name: tuple(a for a, b in arcs if b == name) for name in sorted({*"".join(arcs)})}
    return Network({name: Additive(causes, (weight,) * len(causes)) for name, causes in parents.items()})


CHAIN = network("AB", "BC")


def pair(done, truth=CHAIN, rows=1500, **declared):
    control = sc.Study(columns(truth.sample(rows, 0)), name="control")
    declared = {"intervention": done, "baseline": "control"} | declared
    return [control, sc.Study(columns(truth.sample(rows, 1, done)), name="trial", **declared)]


def shown(result):
    return [str(edge) for edge in result.edges]


def test_a_soft_intervention_orients_its_edges_only_with_a_baseline():
    assert shown(sc.integrate(pair({"B": "soft"}, baseline=None))) == ["A o-o B", "B o-o C"]
    assert shown(sc.integrate(pair({"B": "soft"}))) == ["A o-> B", "B --> C"]


def test_an_activity_intervention_shows_the_targets_children():
    result = sc.integrate(pair({"B": "activity"}))
    assert result.causes("B", "C") == "present" and not result.conflicts


def test_unknown_targets_are_found():
    result = sc.integrate(pair({"B": "soft", "D": "soft"}, network("AB", "BC", "CD", "DE"), intervention="unknown"))
    assert result.record.details["targets"] == {"trial": ["B", "D"]}
    assert "Estimated targets of trial: B and D." in str(result)


@pytest.mark.parametrize("control_dose", [None, 0.0])
def test_a_hard_target_held_at_one_value_shows_its_effects(control_dose):
    def held(dose, seed):
        truth = Network({**CHAIN.mechanisms, "B": Additive(intercept=dose, noise=0)})
        return columns(truth.sample(1500, seed))

    survey = sc.Study(columns(CHAIN.sample(1500, 0)), name="survey")
    arms = [] if control_dose is None else [sc.Study(held(control_dose, 2), name="placebo", intervention={"B": "hard"})]
    trial = sc.Study(held(2.0, 1), name="trial", intervention={"B": "hard"}, baseline=(arms or [survey])[0].name)
    assert sc.integrate([survey, *arms, replace(trial, baseline=None)]).causes("B", "C") == "possible"
    result = sc.integrate([survey, *arms, trial])
    assert result.causes("B", "C") == "present" and not result.conflicts


@pytest.mark.parametrize("done", [{"A": "soft"}, {"B": "soft"}, {"B": "activity"}, {"C": "hard"}])
def test_statuses_are_those_of_brute_force_and_admit_the_truth(done):
    result = sc.integrate(pair(done, network("AB", "BC") if "B" in done else network("AB", "BC", "AC")))
    record = result.record.with_contexts()
    assert len(record.variables) == 4 and not record.conflicts
    graphs = graphs_over(record.variables)
    fitting = graphs.fitting(
        [*record.findings, *(one for study in record.separations for one in study)], record.studies
    )
    for edge in result.edges:
        claims = [Finding(kind, ends) for kind, ends in (("edge", (edge.a, edge.b)), ("edge", (edge.b, edge.a)))]
        assert [edge.a_to_b, edge.b_to_a] == [graphs.status(claim, fitting) for claim in claims]
        assert edge.a_to_b != "absent" and edge.b_to_a != "present"


def test_a_faded_shift_makes_no_collider():
    truth = network("AB", "BC", "CD", "DE", "EF", weight=0.35)
    for intervention in ({"A": "soft"}, "unknown"):
        result = sc.integrate(pair({"A": "soft"}, truth, intervention=intervention))
        assert result.record.contexts
        assert all(edge.a_to_b != "absent" for edge in result.edges if edge.status == "present")


def test_a_failed_intervention_yields_a_note_and_no_claims():
    result = sc.integrate(pair({}, intervention={"B": "soft"}))
    assert shown(result) == ["A o-o B", "B o-o C"]
    assert any("may have failed" in note for note in result.notes)


def test_a_shift_beyond_the_declared_target_is_pointed_out():
    result = sc.integrate(pair({"A": "soft", "C": "soft"}, intervention={"A": "soft"}))
    assert any("do not account for the shift in C" in note for note in result.notes)


def test_a_context_does_not_confound_its_targets_in_other_studies():
    result = sc.integrate(pair({"A": "soft", "C": "soft"}, network("AB", "CD")))
    assert shown(result) == ["A --> B", "C --> D"] and not result.conflicts


def test_contexts_stay_out_of_sight_and_a_saved_result_still_answers(tmp_path):
    result = sc.integrate(pair({"B": "soft"}))
    result.save(tmp_path / "result.json")
    loaded = sc.load(tmp_path / "result.json")
    assert loaded.record == result.record
    assert loaded.variables == ("A", "B", "C") and [at.name for at in loaded.record.studies] == ["control", "trial"]
    assert {edge.together for edge in loaded.edges} == {2}
    assert (loaded.causes("B", "C"), loaded.causes("B", "A")) == ("present", "absent")
    assert "trial against control" in str(loaded.explain("B", "C")) + str(loaded.explain("B", "A"))
    for suffix in ("csv", "dot", "svg"):
        loaded.save(tmp_path / f"result.{suffix}")
        assert "the intervention in" not in (tmp_path / f"result.{suffix}").read_text(encoding="utf-8")
    said = " ".join(map(sentence, loaded.record.findings))
    assert "In trial against control, C shifts unless B is adjusted for, so B causes C" in said
    assert "By design, the intervention in trial acts directly on nothing but B." in said


def test_summaries_give_the_result_of_their_rows():
    studies = pair({"B": "soft"})
    summaries = [sc.summarise(studies, study=study.name).as_study() for study in studies]
    assert sc.integrate(summaries).edges == sc.integrate(studies).edges


def test_a_variable_may_have_a_contexts_name():
    studies = [replace(study, rename={"A": "the intervention in trial"}) for study in pair({"B": "soft"})]
    assert shown(sc.integrate(studies)) == ["B --> C", "B <-o the intervention in trial"]


def test_a_transform_that_the_baseline_lacks_is_pointed_out():
    control, trial = (replace(study, transform={"A": "asinh"}) for study in pair({"B": "soft"}))
    assert not sc.integrate([control, trial]).notes
    notes = sc.integrate([control, replace(trial, transform="asinh")]).notes
    assert "trial and its baseline control differ in the `transform` of B and C." in notes[0]


def test_pairs_that_cannot_be_compared_say_why():
    control, trial = pair({"B": "soft"})
    matrix = np.corrcoef(list(control.data.values()))
    sexes = {"sex": np.arange(1500) % 2}
    cases = {
        "neither declares": [control, replace(trial, intervention=None)],
        "no column with rows or means": [
            sc.Study(correlations=matrix, names=list("ABC"), n=1500, name="control"),
            trial,
        ],
        "only one of them fixes 'sex'": [replace(control, data=control.data | sexes), replace(trial, fixed=["sex"])],
    }
    for reason, studies in cases.items():
        result = sc.integrate(studies)
        assert not result.record.contexts and any(reason in note for note in result.notes)


@pytest.mark.parametrize(
    "options", [{"method": "csat"}, {"ranking": "published"}, {"method": "asp", "evidence": "findings"}]
)
def test_other_methods_say_that_they_leave_baselines_unused(options):
    result = sc.integrate(pair({"B": "soft"}), **options)
    assert not result.record.contexts and any("does not use baselines" in note for note in result.notes)


@pytest.mark.parametrize("model", ["linear", "discrete"])
def test_a_simulated_activity_intervention_changes_the_children_alone(model):
    truth = sc.simulate(variables=8, degree=3, model=model).network
    target = truth.arcs[0][0]
    after = truth.intervened({target: "activity"}).mechanisms
    changed = {name for name, part in truth.mechanisms.items() if after[name] is not part}
    assert changed == {child for parent, child in truth.arcs if parent == target}


def test_simulated_unknown_targets_are_in_the_truth_alone(tmp_path):
    simulation = sc.simulate(variables=6, experiments=1, unmeasured=0, intervention="soft", unknown_targets=True)
    simulation.save(tmp_path)
    assert 'intervention = "unknown"' in (tmp_path / "studies.toml").read_text()
    assert sc.integrate(tmp_path / "studies.toml").record.details["targets"] == simulation.truth["targets"]
    with pytest.raises(sc.InputError, match="baseline"):
        sc.simulate(experiments=1, unknown_targets=True, baseline=False)
