import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.run import Run
from satcausal.questions.suggest.designs import Design
from satcausal.questions.suggest.doubts import by_findings_alone
from satcausal.questions.suggest.sampling import sample_graphs
from satcausal.questions.suggest.supposing import Supposer, claim_statuses
from satcausal.questions.suggest.trials import Trial, race
from tests.questions.suggest.cases import exact_study, first_studies, integrated


@cache
def case():
    network, studies = first_studies(10, 0.4, seed=2)
    return network, studies, integrated(studies)


@cache
def pair(method="combine", names=("dose", "outcome")):
    study = sc.Study(correlations=[[1, 0.5], [0.5, 1]], names=list(names), n=1000, name="survey")
    return sc.integrate([study], method=method)


def test_running_the_study_settles_what_one_of_its_outcomes_promised():
    network, studies, result = case()
    (best,) = advice = sc.suggest(result, panel_size=3, top=1)
    before = claim_statuses(result.record)
    rerun = integrated([*studies, exact_study(network, "next", best.measure, best.intervene)]).record
    after = claim_statuses(by_findings_alone(rerun, Run()))  # the promise is of what the findings force
    settled = {
        claim if after.get(claim) == "present" else claim.denied()
        for claim, status in before.items()
        if status == "possible" != after.get(claim) and claim not in advice.record.doubtful
    }
    assert len(settled) >= 4
    assert settled in [set(outcome.settles) for outcome in best.outcomes]


def test_limits_are_kept_and_a_saved_result_gives_the_same_advice(tmp_path):
    result = case()[2]
    result.save(tmp_path / "result.json")
    measurable, manipulable = result.variables[:8], result.variables[5:8]
    limits = {"panel_size": 4, "measurable": measurable, "manipulable": manipulable, "max_targets": 2, "top": 2}
    found = sc.suggest(result, **limits)
    assert len(found) == 2
    assert found[0].expected >= found[1].expected
    for study in found:
        assert len(study.measure) <= 4
        assert len(study.intervene) <= 2
        assert set(study.intervene) <= set(study.measure) <= set(measurable)
        assert set(study.intervene) <= set(manipulable)
    assert list(sc.suggest(tmp_path / "result.json", **limits)) == list(found)


def test_a_question_gets_the_smallest_experiment_with_both_of_its_readings():
    result = case()[2]
    a, b = next((edge.a, edge.b) for edge in result.edges if result.causes(edge.a, edge.b) == "possible")
    best = sc.suggest(result, question=(a, b))[0]
    assert (len(best.measure), best.sure) == (2, True)
    assert {reading.then[0].kind for reading in best.readings} == {"causes", "does-not-cause"}


def test_watching_a_pair_again_is_proved_useless():
    found = sc.suggest(pair(), question=("dose", "outcome"), max_targets=0)
    assert (found.verdict, len(found)) == ("impossible", 0)
    assert ["-->" in [marks for _, marks, _ in graph] for graph in found.twins] == [True, False]
    assert sc.suggest(pair("csat")).verdict == "impossible"


def test_a_study_that_helps_in_no_sampled_graph_is_still_found():
    result = sc.integrate(Path(__file__).parents[3] / "examples/health/studies.toml")
    (study,) = sc.suggest(result, question=("calories", "weight"), max_targets=0)
    assert (study.expected, study.intervene) == (0, ())
    assert [claim.kind for claim in study.readings[0].then] == ["does-not-cause"]


def test_a_time_out_is_never_a_proof():
    found = sc.suggest(case()[2], panel_size=4, time_limit=1e-9)
    assert (found.verdict, found.complete) == ("not-found", False)
    assert "INCOMPLETE" in str(found)


def test_a_first_round_that_is_cut_short_still_ranks_the_studies_tried():
    record, run = case()[2].record, Run()
    supposer, graphs = Supposer(record, run), sample_graphs(record, 2, None, 0, Run())
    claims = [claim for claim, status in claim_statuses(record).items() if status == "possible"]
    trials = [Trial(supposer, Design(0b11 << place, 0), claims) for place in range(4)]
    stop_at_third = Run(progress=lambda *_: trials[1].seen and run.stop())
    ranked = race(supposer, trials, graphs, 3, 1e9, stop_at_third)
    assert {trial.design: len(trial.seen) for trial in ranked} == {trial.design: 1 for trial in trials[:3]}


def test_undecided_claims_are_not_called_settled():
    record = pair().record
    edges = [replace(edge, a_to_b="undecided", b_to_a="undecided", confounded="undecided") for edge in record.edges]
    found = sc.suggest(sc.Result(replace(record, edges=edges, complete=False)))
    assert found.verdict == "not-found"
    assert "more time or effort" in found.record.notes[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"question": ("dose", "outcom")}, "Did you mean 'outcome'"),
        ({"question": ("dose", "dose")}, "named twice"),
        ({"question": "dose"}, "Give two variables"),
        ({"question": ("dose", "outcome"), "claim": "cause"}, "Did you mean 'causes'"),
        ({"claim": "edge"}, "without a question"),
        ({"manipulable": ["dos"]}, "manipulable: unknown variable"),
        ({"manipulable": "dose", "max_targets": 0}, "no effect"),
        ({"measurable": ["dose"]}, "Fewer than two"),
        ({"panel_size": 1}, "2 or more"),
        ({"top": 1.5}, "whole number"),
    ],
)
def test_bad_options_are_refused_with_the_remedy(options, words):
    with pytest.raises(sc.InputError, match=words):
        sc.suggest(pair(), **options)


@pytest.mark.parametrize(("method", "options"), [("ion", {}), ("csat", {"manipulable": "dose"})])
def test_a_result_that_cannot_take_the_study_is_refused(method, options):
    with pytest.raises(sc.InputError, match="'combine'"):
        sc.suggest(pair(method), **options)


def test_the_command_prints_and_saves_and_spares_the_result(tmp_path, capsys):
    path, saved = tmp_path / "result.json", tmp_path / "next.json"
    pair().save(path)
    main(["suggest", str(path), "--question", "dose", "outcome", "--manipulable", "dose", "-o", str(saved)])
    printed = " ".join(capsys.readouterr().out.split())
    assert "If dose and outcome are independent, then dose does not cause outcome" in printed
    (study,) = json.loads(saved.read_text())["suggestions"]
    assert (study["intervene"], study["sure"], len(study["outcomes"])) == (["dose"], True, 2)
    with pytest.raises(SystemExit, match="2"):
        main(["suggest", str(path), "-o", str(path)])
    assert sc.load(path).edges == pair().edges


def test_names_cannot_steer_the_terminal():
    found = sc.suggest(pair(names=("a\x1b[2J", "{b}")))
    assert "a\\x1b[2J and {b}" in str(found)
    assert "\x1b" not in str(found)
