import random
from collections import Counter
from itertools import permutations

import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.suggest.designs import Design, outcome_of
from satcausal.questions.suggest.sampling import sample_graphs
from satcausal.questions.suggest.supposing import Supposer, claim_statuses
from satcausal.records.findings import Finding
from tests.questions.suggest import brute
from tests.questions.suggest.brute import GRAPHS
from tests.solver.twin import NAMES


def as_design(measure, intervene):
    return Design(*(bitset(map(NAMES.index, names)) for names in (measure, intervene)))


def as_set(graph):
    return GRAPHS.one((NAMES[a], marks, NAMES[b]) for a, marks, b in graph.edges())


def open_claims(result):
    return [claim for claim, status in claim_statuses(result.record).items() if status == "possible"]


@pytest.mark.parametrize("study", [(NAMES, ()), (NAMES, ("B",)), (NAMES, ("A", "D")), (NAMES[1:], ("C",))])
def test_an_outcome_holds_in_just_the_graphs_with_the_same_independences(study):
    for part in brute.classes(GRAPHS.all, *study):
        one = part & -part
        edges = [(a, "-->", b) for (a, b), graphs in GRAPHS.arrow.items() if graphs & one]
        edges += [(a, "<->", b) for (a, b), graphs in GRAPHS.confounded.items() if graphs & one]
        graph = MixedGraph(4, ((NAMES.index(a), marks, NAMES.index(b)) for a, marks, b in edges))
        assert brute.finding_all(outcome_of(graph, as_design(*study), NAMES), *study) == part


@pytest.mark.parametrize("seed", range(8))
def test_the_sample_fits_and_varies(seed):
    result, fitting = brute.case(seed)
    sample = [as_set(graph) for graph in sample_graphs(result.record, 24, None, 0, Run())]
    assert len(sample) == 24
    assert all(graph & fitting for graph in sample)
    assert len(set(sample)) >= min(3, fitting.bit_count())


@pytest.mark.parametrize("seed", range(8))
def test_every_outcome_is_listed_once(seed):
    result, fitting = brute.case(seed)
    study = random.Random(seed).choice(brute.designs(4, NAMES)[12:])
    listed = Supposer(result.record, Run()).every_outcome(as_design(*study), 1e9)
    found = [brute.finding_all(findings, *study, fitting) for findings, _ in listed]
    assert sorted(found) == sorted(brute.classes(fitting, *study))


@pytest.mark.parametrize("seed", range(6))
def test_outcomes_and_readings_say_what_brute_force_says(seed):
    result, fitting = brute.case(seed)
    suggestions = sc.suggest(result, panel_size=3, top=2)
    assert suggestions
    for suggestion in suggestions:
        study = suggestion.measure, suggestion.intervene
        for outcome in suggestion.outcomes:
            left = brute.finding_all(outcome.findings, *study, fitting)
            assert left
            assert set(outcome.settles) == brute.settled(open_claims(result), left)
        assert not suggestion.all_outcomes or len(suggestion.outcomes) == len(brute.classes(fitting, *study))
        assert suggestion.readings
        for reading in suggestion.readings:
            left = brute.finding_all(reading.premise, *study, fitting)
            assert left
            assert all(brute.holds_in_all(claim, left) for claim in reading.then)


def test_answers_to_questions_agree_with_trying_every_study_on_every_graph():
    seen = Counter()
    for seed in range(40):
        rng = random.Random(seed)
        result, fitting = brute.case(seed % 20, count=6 + seed % 20)
        questions = [
            Finding(kind, pair) for kind in ("causes", "edge", "confounded") for pair in permutations(NAMES, 2)
        ]
        still_open = [question for question in questions if not brute.settled([question], fitting)]
        question = rng.choice(still_open if still_open and seed % 6 else questions)
        size, manipulable = rng.randint(2, 3), rng.sample(NAMES, rng.randint(0, 2))
        found = sc.suggest(
            result, question=question.variables, claim=question.kind, panel_size=size, manipulable=manipulable
        )
        seen[found.verdict] += 1
        if answer := brute.settled([question], fitting):
            assert (found.verdict, {found.record.question}) == ("nothing-open", answer)
            continue
        answers = {
            study: [bool(brute.settled([question], part)) for part in brute.classes(fitting, *study)]
            for study in brute.designs(size, manipulable)
        }
        assert found.verdict == ("ranked" if any(map(any, answers.values())) else "impossible")
        for suggestion in found:
            own = answers[suggestion.measure, suggestion.intervene]
            assert any(own)
            assert all(own) or not suggestion.sure
            seen["sure"] += suggestion.sure
        if found.twins:
            seen["twins"] += 1
            yes, no = (GRAPHS.one(graph) & fitting for graph in found.twins)
            assert yes & GRAPHS.where(question)
            assert no & ~GRAPHS.where(question)
            assert all(len(brute.classes(yes | no, *study)) == 1 for study in answers)
    assert all(seen[kind] >= 2 for kind in ("ranked", "nothing-open", "impossible", "sure", "twins")), seen
