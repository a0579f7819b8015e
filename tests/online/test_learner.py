import random

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.core.options import Testing
from satcausal.online.relearning import Learner
from satcausal.online.settings import Settings
from satcausal.records.changes import Change, Relearned, Skipped
from satcausal.simulation.metrics import graph_counts, true_pag
from satcausal.simulation.random_networks import random_network
from tests.online.streams import NAMES, marks, pairs, two_stretches
from tests.support import random_arcs


def graph_rows(events):
    return [event.row for event in events if isinstance(event, Relearned)]


@pytest.mark.parametrize(("method", "batch"), [("ofci", "fci"), ("docl", "pc-stable"), ("rfci", "rfci")])
@pytest.mark.parametrize("seed", range(4))
def test_with_no_alarm_the_graph_is_the_batch_graph(method, batch, seed):
    table = random_network(12, seed, confounders=3, degree=3).sample(3000, seed)
    stream = sc.OnlineLearner(table.names, method)
    stream.update(table.values)
    ours, theirs = stream.result(), sc.learn(table, batch, test="fisher-z")
    assert not stream.changes
    assert (marks(ours), ours.record.tests) == (marks(theirs), theirs.record.tests)


def test_under_the_oracle_fofci_gives_the_true_pag_however_stale_its_sets():
    rng, names = random.Random(0), tuple("abcdefg")
    learner, stale, reused = Learner(Settings(variables=names, method="fofci", max_depth=None), Testing()), [], 0
    for _ in range(120):
        arcs = [("abcdefghij"[a], "abcdefghij"[b]) for a, b in random_arcs(rng, 10, 0.3)]
        if rng.random() < 0.5:
            stale = [(a, b, *rng.sample(sorted(set(names) - {a, b}), 2)) for a in names for b in names if a < b]
        record, found = learner.search(sc.Oracle(arcs, names), stale)
        reused += len(set(found) & set(stale))
        stale = found
        assert graph_counts(record.edges, true_pag(arcs, names))["shd"] == 0
    assert reused > 100


def test_fofci_needs_fewer_tests_the_second_time():
    table, tests = random_network(30, 0, degree=3).sample(8000), {}
    for method in ("ofci", "fofci"):
        tests[method] = [event.tests for event in sc.OnlineLearner(table.names, method, schedule=4000).update(table)]
    assert tests["fofci"][0] == tests["ofci"][0]
    assert tests["fofci"][1] < tests["ofci"][1]


def test_a_change_is_listed_at_the_alarm_and_filled_in_after_relearning():
    rows, stream = two_stretches(), sc.OnlineLearner(NAMES, "fofci")
    stream.update(rows[:1300])
    (alarm,) = stream.changes
    assert alarm.row > 1200
    assert alarm == Change(alarm.row)
    assert graph_rows(stream.update(rows[1300:])) == [alarm.row + 250, alarm.row + 1000]
    (change,) = stream.changes
    assert (pairs(change.came), pairs(change.went), change.relearned) == ({"cd"}, {"ac"}, alarm.row + 1000)
    assert pairs(marks(stream.result())) == {"bd", "ab", "cd"}
    assert stream.result().record.studies[0].rows == 2400 - alarm.row


def test_too_few_rows_after_an_alarm_do_not_make_edges_go():
    stream = sc.OnlineLearner(NAMES)
    for row in two_stretches():
        if any(isinstance(event, Change) for event in stream.update(row)):
            break
    for row in two_stretches()[-6:]:
        assert not stream.result().complete
        assert not {"bd", "ab"} & pairs(stream.changes[0].went)
        stream.update(row)


def test_as_published_the_tests_are_given_every_row():
    sizes = {}
    for method, options in {"ofci": {}, "docl": {}, "fofci": {"sample_size": "effective"}}.items():
        stream = sc.OnlineLearner(NAMES, method, published=True, **options)
        stream.update(two_stretches())
        sizes[method] = stream.result().record.studies[0].rows
    assert sizes == {"ofci": 2400, "docl": int(stream.sample_size), "fofci": int(stream.sample_size)}
    assert stream.sample_size < 1500


def test_schedules():
    rows = two_stretches()[:1000]

    def relearned(**options):
        return graph_rows(sc.OnlineLearner(NAMES, lambda covariance, size: [], **options).update(rows))

    assert relearned(schedule=[700, 5, 128]) == [5, 128, 700]
    assert relearned(schedule=400) == [400, 800]
    assert relearned(schedule="demand") == []
    assert relearned(settle=50) == [50, 200, 800]
    drawn = [relearned(schedule="probabilistic", forgetting=0.01, seed=seed) for seed in range(8)]
    assert drawn[0] != drawn[1]
    assert 8000 / sum(map(len, drawn)) == pytest.approx(np.sqrt(np.pi / 0.005), rel=0.1)


def test_a_plug_in_gets_the_covariance_and_may_answer_either_way():
    rows, asked = two_stretches(), []

    def strong_partials(covariance, size):
        asked.append((covariance, size))
        inverse = np.linalg.inv(covariance)
        partial = np.abs(inverse) / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
        return [(a, "---", b) for a, b in zip(*np.nonzero(np.tril(partial > 0.2, -1)), strict=True)]

    def cpc(covariance, size):
        scale = np.sqrt(covariance.diagonal())
        return sc.learn(sc.Study(correlations=covariance / np.outer(scale, scale), names=NAMES, n=size), "cpc")

    for method in (strong_partials, cpc):
        stream = sc.OnlineLearner(NAMES, method)
        stream.update(rows)
        assert pairs(marks(stream.result())) == {"bd", "ab", "cd"}
        assert (pairs(stream.changes[0].came), pairs(stream.changes[0].went)) == ({"cd"}, {"ac"})
    np.testing.assert_allclose(asked[0][0], np.cov(rows[:250].T, bias=True))
    assert asked[0][1] == 250


def test_a_failing_plug_in_leaves_the_stream_at_the_row_that_called_it(tmp_path):
    stream = sc.OnlineLearner(NAMES, lambda covariance, size: [("a", "=>", "b")])
    with pytest.raises(sc.InputError, match="The plug-in returned"):
        stream.update(two_stretches())
    stream.save(tmp_path / "state.json")
    with pytest.raises(sc.InputError, match="ran with a plug-in"):
        sc.OnlineLearner.load(tmp_path / "state.json")
    assert sc.OnlineLearner.load(tmp_path / "state.json", lambda covariance, size: []).rows == 250


def test_every_form_of_rows_gives_the_same_estimate():
    rows = two_stretches()[:30]
    frame = pd.DataFrame(rows, columns=NAMES).assign(remark="x")[["remark", *sorted(NAMES)]]
    forms = [
        [rows.tolist()],
        [frame],
        [frame.to_dict("list")],
        [frame.to_dict("records")],
        frame.to_dict("records"),
        [row for _, row in frame.iterrows()],
        [[], iter(map(tuple, rows))],
        [np.asfortranarray(rows)],
        [[list(map(repr, row)) for row in rows.tolist()]],
    ]
    for updates in forms:
        stream = sc.OnlineLearner(NAMES)
        for update in updates:
            stream.update(update)
        np.testing.assert_allclose(stream.covariance, np.cov(rows.T, bias=True))


def test_bad_rows_are_reported_and_spoil_nothing():
    rows, stream, clean = two_stretches()[:100].tolist(), sc.OnlineLearner(NAMES), sc.OnlineLearner(NAMES)
    bad = [[1, None, 3, 4], [1, 2, "oops", 4], [1, 2], [np.inf, 2, 3, 4], [1, 2, 3, 1e200]]
    events = stream.update(rows[:50] + bad + rows[50:])
    clean.update(rows)
    assert [(event.row, event.reason) for event in events] == [
        (51, "'b' is missing"),
        (52, "'a' is 'oops', which is no number"),
        (53, "it has 2 cells in place of 4"),
        (54, "'d' is inf, which is no measurement"),
        (55, "'c' is 1e+200, which is no measurement"),
    ]
    for wrong in ([1, 2, 3], np.ones((5, 3)), {"a": 1}, "rows.csv", None):
        with pytest.raises(sc.InputError):
            stream.update(wrong)
    assert (stream.covariance == clean.covariance).all()
    assert "Rows skipped: 5 of 105" in stream.result().notes[0]


def test_differences_never_span_a_gap_and_dates_label_the_rows():
    steps = two_stretches() / 100
    levels = pd.DataFrame(np.exp(steps.cumsum(axis=0)), pd.date_range("2001-01-01", periods=2400), NAMES)
    levels.iloc[40, 0] = -1
    stream = sc.OnlineLearner(NAMES, difference="log")
    assert stream.update(levels[:100]) == [Skipped(41, "2001-02-10", "'d' is -1, which has no logarithm")]
    np.testing.assert_allclose(stream.covariance, np.cov(np.delete(steps[:100], [0, 40, 41], axis=0).T, bias=True))
    stream.update(levels[100:])
    (change,) = stream.changes
    assert change.label == str(levels.index[change.row - 1].date())


def test_constant_and_determined_columns_are_named_and_raise_no_alarm():
    rows = two_stretches(3000)[:3000]
    stream = sc.OnlineLearner([*NAMES, "flat", "sum"])
    stream.update(np.column_stack([rows, np.full(3000, 0.1), rows[:, 0] + rows[:, 1]]))
    result = stream.result()
    assert (stream.changes, stream.skipped, result.variables) == ([], 0, tuple(NAMES))
    assert "determine sum" in result.notes[0]
    assert "leaves out flat and sum" in result.notes[-1]
    assert marks(result) == marks(sc.learn(sc.Study(rows, names=NAMES), "fci", test="fisher-z"))


def test_a_stuck_variable_stays_in_the_study_as_constant():
    rows = two_stretches(1000)[:1000]
    stream = sc.OnlineLearner([*NAMES, "flat"])
    stream.update(np.column_stack([rows, np.ones(1000)]))
    assert sc.integrate([stream]).record.studies[0].constant == ("flat",)


def test_the_edges_of_a_variable_that_becomes_a_copy_are_not_said_to_go():
    rows = two_stretches(2000)[:2000]
    rows[1000:, 3] = rows[1000:, 0]
    stream = sc.OnlineLearner(NAMES)
    stream.update(rows)
    (change,) = stream.changes
    assert "d" not in stream.result().variables
    assert change.unconfirmed and not any("d" in edge for edge in change.went)


def test_a_result_with_changes_loads_back_whole(tmp_path):
    stream = sc.OnlineLearner(NAMES)
    stream.update(two_stretches())
    result = stream.result()
    result.save(tmp_path / "graph.json")
    assert stream.changes and sc.load(tmp_path / "graph.json").record == result.record


def test_knowledge_orients_and_the_state_is_a_study(tmp_path):
    stream = sc.OnlineLearner(NAMES, "docl", knowledge={"tiers": [["d"], ["a", "b", "c"]]})
    stream.update(two_stretches())
    assert marks(stream.result()) == [("d", "-->", "b"), ("d", "-->", "c"), ("b", "-->", "a")]
    stream.result().save(tmp_path / "graph.json")
    assert sc.load(tmp_path / "graph.json").causes("d", "a") == "present"
    rows = two_stretches()[stream.changes[0].row :]
    from_rows = sc.integrate([sc.Study(rows, names=NAMES)], test="fisher-z")
    assert marks(sc.integrate([stream])) == marks(from_rows) != []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "ofcy"}, "Did you mean 'ofci'"),
        ({"shedule": 5}, "Did you mean 'schedule'"),
        ({"schedule": "often"}, "a list of row numbers"),
        ({"schedule": 0}, "a list of row numbers"),
        ({"alpha": 2}, "alpha is 2. Give a level"),
        ({"test": "g2"}, "fisher-z"),
        ({"damping": 2}, "no effect without published"),
        ({"forgetting": 0.1, "threshold": 0.1}, "no effect with forgetting"),
        ({"method": print, "jobs": 2}, "cannot honour 'jobs'"),
        ({"names": "ab"}, "Give a list"),
        ({"names": ["a", "a"]}, "stands twice"),
        ({"names": map(str, range(5000))}, "2 to 1,000 variables"),
    ],
)
def test_bad_settings_are_refused(options, words):
    with pytest.raises(sc.InputError, match=words):
        sc.OnlineLearner(**{"names": NAMES} | options)
