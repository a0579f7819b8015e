"""Telling real data, and coming back later."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import satcausal as sc

STORED = Path(__file__).resolve().parents[2] / "stored/active_learner_1.json"
TRUE_EDGES = ["A --> B", "B --> C", "C --> D", "D --> E"]


def chain(manipulated=None, rows=1000, held=None, shifted=None):
    rng = np.random.default_rng(ord(manipulated or shifted or "Z"))
    frame, before = pd.DataFrame(), 0
    for name in "ABCDE":
        noise = rng.normal(size=rows)
        value = 0.8 * before + noise + (name == shifted)
        before = frame[name] = value if name != manipulated else noise if held is None else np.full(rows, held)
    return frame


def edges(learner):
    return sorted(map(str, learner.result().edges))


@pytest.mark.parametrize("method", ["he-geng-entropy", "random", "alcbn-laplace"])
def test_leaving_between_experiments_changes_nothing(method, tmp_path):
    options = {"costs": {"C": 9}} if method == "alcbn-laplace" else {}
    staying = sc.ActiveLearner(chain(), method, **options)
    staying.save(tmp_path / "state.json")
    staying.run(chain)
    while proposal := (learner := sc.ActiveLearner.load(tmp_path / "state.json")).ask():
        chain(proposal.variable)[[proposal.variable, *proposal.measure]].to_csv(tmp_path / "rows.csv", index=False)
        learner.tell(proposal, tmp_path / "rows.csv")
        learner.save(tmp_path / "state.json")
    assert edges(learner) == edges(staying) == TRUE_EDGES
    assert [done.variable for done in learner.experiments] == [done.variable for done in staying.experiments]


def test_a_state_of_format_1_still_opens(tmp_path):
    learner = sc.ActiveLearner.load(STORED)
    assert edges(learner) == ["A --- B", "B --> C", "C --> D", "D --> E"]
    learner.run(chain).save(tmp_path / "graph.json")
    assert edges(learner) == sorted(map(str, sc.load(tmp_path / "graph.json").edges)) == TRUE_EDGES


def test_a_learned_graph_can_be_the_start():
    learner = sc.ActiveLearner(sc.learn(chain()))
    learner.run(chain, max_experiments=1)
    assert [done.variable for done in learner.experiments] == ["C"]
    with pytest.raises(sc.InputError, match="hidden causes"):
        sc.ActiveLearner(sc.learn(chain(), "fci"))


@pytest.mark.parametrize("experiment", [chain("C", held=2.0), chain(shifted="C")])
def test_a_fixed_or_shifted_variable_is_read_against_a_baseline(experiment):
    learner = sc.ActiveLearner(chain())
    done = learner.tell("C", experiment, baseline=chain())
    assert (list(done.responded), done.unchanged) == (["D"], ["B"])


def test_too_small_an_experiment_orients_nothing_and_can_be_repeated():
    learner = sc.ActiveLearner(chain())
    assert learner.tell("E", chain("E", rows=8)).undecided == ["D"]
    assert "D --- E" in edges(learner) and "too few rows" in learner.result().notes[-1]
    learner.tell("E", chain("E"))
    assert "D --> E" in edges(learner)


@pytest.mark.parametrize("target", [None, "C"])
def test_too_narrow_a_range_of_doses_does_not_turn_an_effect_into_a_cause(target, tmp_path):
    rows = chain("C", held=0.0)
    rows["C"] = np.resize([0, 0.05], len(rows))
    rows["D"] += 0.8 * rows.C
    sc.ActiveLearner(chain(), target=target).save(tmp_path / "state.json")
    assert sc.ActiveLearner.load(tmp_path / "state.json").tell("C", rows).undecided == ["B", "D"]


def test_a_manipulation_that_moves_nothing_orients_nothing():
    assert sc.ActiveLearner(chain()).tell("C", chain(shifted="Y"), baseline=chain()).undecided == ["B", "D"]


def test_holding_a_variable_at_its_mean_shows_in_the_spread_of_its_effects():
    told = sc.ActiveLearner(chain()).tell("C", chain("C", held=0.0), baseline=chain())
    assert "D" in told.responded and "B" not in told.responded


def test_a_measured_shift_of_a_childless_variable_shows_its_parent():
    assert sc.ActiveLearner(chain()).tell("E", chain(shifted="E"), baseline=chain()).unchanged == ["D"]


def test_numpy_numbers_as_options_can_be_saved(tmp_path):
    learner = sc.ActiveLearner(chain(), "random", seed=np.int64(1), alpha=np.float32(0.01))
    learner.save(tmp_path / "state.json")
    assert sc.ActiveLearner.load(tmp_path / "state.json").ask() == learner.ask()


def test_the_file_of_observations_is_no_experiment(tmp_path):
    chain().to_csv(tmp_path / "observed.csv", index=False)
    with pytest.raises(sc.InputError, match="same data as the observations"):
        sc.ActiveLearner(tmp_path / "observed.csv").tell("C", tmp_path / "observed.csv")


def test_contradictions_are_reported_and_build_no_cycle():
    names = list("ABC")
    learner = sc.ActiveLearner(sc.Oracle([("A", "B"), ("B", "C"), ("A", "C")]))
    for cause, effect in ("AB", "BC", "CA"):
        learner.tell(cause, sc.Oracle([(cause, effect)], names))
    assert edges(learner) == ["A --> B", "A --> C", "B --> C"]
    assert "C --> A (A responded to C) was set aside" in learner.result().record.details["contradictions"][0]


def test_knowledge_outranks_a_response():
    learner = sc.ActiveLearner(chain(), knowledge=sc.Knowledge(tiers=[["B"], ["A"]]))
    learner.tell("A", chain("A"))
    assert "A <-- B" in edges(learner) and "set aside" in learner.result().notes[-1]


def test_no_rule_passes_through_an_ambiguous_triple():
    start = sc.learn(chain())
    start.record.derivation.ambiguous = [["B", "C", "D"]]
    learner = sc.ActiveLearner(start)
    learner.tell("A", chain("A"))
    assert edges(learner) == ["A --> B", "B --> C", "C --- D", "D --- E"]


def test_a_pair_that_responds_neither_way_stays_open():
    learner = sc.ActiveLearner(sc.Oracle([("H", "A"), ("H", "B")], ["A", "B"]))
    for name in "AB":
        learner.tell(name, sc.Oracle([], ["A", "B"]))
    assert edges(learner) == ["A --- B"] and "hidden common cause" in learner.result().notes[-1]
    assert learner.ask() is None


def copies(manipulated=None):
    """A -> B -> T -> E -> F and A -> P, where B and P copy A and F copies E. An exact distribution."""
    rows = []
    for a, noise, more, forced in product((0, 1), repeat=4):
        row = {}
        mechanisms = {"A": ("", a), "B": ("A", 0), "P": ("A", 0), "T": ("B", noise), "E": ("T", more), "F": ("E", 0)}
        for name, (parent, added) in mechanisms.items():
            row[name] = forced if name == manipulated else row.get(parent, 0) + added
        rows.append(row)
    return pd.DataFrame(rows * 100)


@pytest.mark.parametrize("order", ["ABP", "BPA", "PAB"])
def test_odlp_tells_copies_apart(order):
    learner = sc.ActiveLearner(copies()[[*order, "T", "F", "E"]], target="T")
    learner.run(copies)
    causes = {"A": "indirect cause", "B": "direct cause", "P": "passenger"}
    assert learner.roles == causes | {"E": "direct effect", "F": "indirect effect"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda learner: learner.tell("c", chain("C")), "Did you mean 'C'"),
        (lambda learner: learner.tell("C", chain("C", held=1.0)), "baseline"),
        (lambda learner: learner.tell("C", chain("C")[["A", "C"]]), "no varying column for B, D"),
        (lambda learner: learner.tell("C", sc.Study(chain("B"), intervention={"B": "hard"})), "other than 'C'"),
        (lambda learner: learner.save("state.svg"), "Choose from: .json"),
        (lambda _: sc.ActiveLearner(chain(), "odlp"), "target"),
        (lambda _: sc.ActiveLearner(chain(), costs={"A": 1}), "cannot honour 'costs'"),
        (lambda _: sc.ActiveLearner(chain(), "alcbn-maximin", costs={"A": 0}), "above 0"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    learner = sc.ActiveLearner(chain())
    with pytest.raises(sc.InputError, match=message):
        call(learner)
    assert not learner.experiments


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "later release"),
        ({"kind": "result"}, "not a saved active"),
        ({"links": [{"a": "A"}]}, "damaged at links.0"),
        ({"manipulable": ["Q"]}, "'Q' is not among"),
        ({"method": "odlp"}, "damaged at method"),
    ],
)
def test_a_damaged_state_is_refused(change, message, tmp_path):
    (tmp_path / "state.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(sc.InputError, match=message):
        sc.ActiveLearner.load(tmp_path / "state.json")
