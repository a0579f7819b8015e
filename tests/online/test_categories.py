import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import main
from tests.online.streams import marks, with_categories

STORED = Path(__file__).parents[1] / "stored" / "online_learner_2.json"
FRAME = pd.DataFrame(with_categories())
LABELS = ["site", "flag", "grade"]


def started(**options):
    return sc.OnlineLearner(FRAME.columns, categorical=LABELS, **options)


def joined(edges):
    return {frozenset((a, b)) for a, _, b in edges}


def assert_planted(change):
    assert 1200 < change.row < 1400
    assert (joined(change.came), joined(change.went)) == ({frozenset(("site", "z"))}, {frozenset(("flag", "z"))})


@pytest.mark.parametrize(("method", "batch"), [("ofci", "fci"), ("docl", "pc-stable"), ("boss", "boss")])
@pytest.mark.parametrize("columns", [list(FRAME), LABELS])
def test_the_graph_is_that_of_the_batch_learner(method, batch, columns):
    rows = FRAME[columns][:1200]
    stream = sc.OnlineLearner(columns, method, categorical=LABELS)
    stream.update(rows)
    found, expected = stream.result(), sc.learn(rows, batch)
    assert found.edges
    assert marks(found) == marks(expected)
    assert [edge.log_p for edge in found.edges] == [edge.log_p for edge in expected.edges]
    assert found.record.studies[0].test == expected.record.studies[0].test


def test_a_planted_change_is_found_and_the_graph_rests_on_the_rows_since():
    stream = started()
    stream.update(FRAME)
    result, (change,) = stream.result(), stream.changes
    assert_planted(change)
    assert stream.skipped == 0
    assert marks(result) == marks(sc.learn(FRAME[change.row :], "fci"))
    assert marks(sc.learn(stream.as_study(), "fci")) == marks(result)
    np.testing.assert_allclose(stream.mean[[1, 3, 5]], FRAME[change.row :][["x", "y", "z"]].mean())
    assert np.isnan(stream.mean[0])
    assert np.isnan(stream.covariance[0]).all()


def test_a_change_between_labels_alone_is_found_though_their_shares_stay():
    rng = np.random.default_rng(1)
    a, b, c = rng.integers(4, size=(3, 3000))
    copied, early = rng.random(3000) < 0.5, np.arange(3000) < 1500
    c = np.where(copied, np.where(early, a, 3 - b), c)
    stream = sc.OnlineLearner(["a", "b", "c"], categorical=["a", "b", "c"])
    stream.update(np.column_stack([a, b, c]))
    (change,) = stream.changes
    assert (joined(change.came), joined(change.went)) == ({frozenset("bc")}, {frozenset("ac")})


def test_a_rare_label_is_no_wild_row_and_no_alarm():
    rng = np.random.default_rng(0)
    rare = np.where(rng.random(30_000) < 0.001, "fault", "fine")
    stream = sc.OnlineLearner(["x", "y", "state"], categorical="state")
    stream.update({"x": rng.normal(size=30_000), "y": rng.normal(size=30_000), "state": rare})
    assert (stream.skipped, stream.changes, stream.result().edges) == (0, [], [])


def test_only_the_latest_rows_are_kept():
    stream = started(kept_rows=500)
    stream.update(FRAME[:1200])
    result, expected = stream.result(), sc.learn(FRAME[700:1200], "fci")
    assert [edge.log_p for edge in result.edges] == [edge.log_p for edge in expected.edges]
    assert any("latest 500 rows" in note for note in result.notes)


@pytest.mark.parametrize("options", [{"method": "fofci", "kept_rows": 300}, {"difference": True}, {"forgetting": 0.01}])
def test_in_any_form_in_chunks_or_resumed_the_outcome_is_the_same(options, tmp_path):
    frame = FRAME[800:1700].astype(object)
    frame.iloc[[3, 500], 0], frame.iloc[300, 1] = None, 1e6
    whole = started(**options)
    events = whole.update(frame)
    forms = [lambda part: part, lambda part: part.values.tolist(), lambda part: part.to_dict("records")]
    parts, later = started(**options), []
    ends = [0, 1, 2, 3, 4, 127, 129, 460, 461, 700, 900]
    for turn, (start, end) in enumerate(pairwise(ends)):
        later += parts.update(forms[turn % 3](frame[start:end]))
        parts.save(tmp_path / "state.json")
        parts = sc.OnlineLearner.load(tmp_path / "state.json")
    assert (later, parts.result().edges, parts.changes) == (events, whole.result().edges, whole.changes)
    assert (parts.timeline.totals == whole.timeline.totals).all()
    assert events[0].reason == "'site' is missing"


def test_differences_leave_the_labels_as_they_are():
    rows = FRAME[:1000].copy()
    rows[["x", "y", "z"]] = rows[["x", "y", "z"]].cumsum()
    stream = started(difference=True)
    stream.update(rows)
    assert marks(stream.result()) == marks(sc.learn(FRAME[1:1000], "fci"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"method": "boss"}, {"test": "mixed"}])
def test_the_first_rows_and_those_after_an_alarm_claim_nothing(options):
    stream = started(schedule=[*range(1, 15)], **options)
    events = stream.update(FRAME[:14])
    assert not any(event.complete for event in events)
    assert not any(event.edges for event in events[:9])
    for start in range(14, 1500):
        if stream.update(FRAME[start : start + 1] if start > 1200 else FRAME.values[start].tolist()):
            break
    assert not stream.result().record.complete
    assert (stream.changes[0].came, stream.changes[0].went) == ([], [])


def test_a_table_gives_its_labels_and_spellings_of_an_answer_are_one():
    table = sc.Table(
        ("a", "b"), np.array([[0, 1.5], [1, 2], [np.nan, 1]]), ("binary", "continuous"), {"a": ("no", "x")}
    )
    stream = sc.OnlineLearner(["a", "b"], categorical=["a"])
    assert [event.reason for event in stream.update(table)] == ["'a' is missing"]
    stream.update([["No", 1], [" x", 2], ["X", 3]])
    assert stream.state.categories.labels == {"a": ["no", "x", "X"]}


def test_labels_past_the_limit_are_reported():
    stream = sc.OnlineLearner(["id", "x"], categorical=["id"])
    (event,) = stream.update([[f"case {row}", np.sin(row)] for row in range(65)])
    assert event.reason == "'id' is 'case 64', which is past the limit of 64 labels"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"categorical": ["sight"]}, "'site'"),
        ({"categorical": 3}, "list of the variables"),
        ({"categorical": [], "kept_rows": 500}, "no effect without categorical"),
        ({"published": True}, "do not work with published"),
        ({"method": lambda covariance, size: []}, "do not work with the plug-in"),
        ({"test": "fisher-z"}, "Give 'mixed'"),
        ({"test": "g2"}, "Give 'mixed'"),
        ({"test": "mixd"}, "'mixed'"),
        ({"kept_rows": 10**13}, "Lower kept_rows"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_once(options, words):
    with pytest.raises(sc.InputError, match=words):
        sc.OnlineLearner(FRAME.columns, **{"categorical": LABELS} | options)


def test_a_state_of_format_2_goes_on():
    """It holds the first 1,400 rows, with `kept_rows=300`."""
    stream = sc.OnlineLearner.load(STORED)
    stream.update(FRAME[1400:])
    assert marks(stream.result()) == marks(sc.learn(FRAME[-300:], "fci"))
    assert_planted(*stream.changes)


def test_a_state_whose_labels_were_cut_is_refused(tmp_path):
    stored = json.loads(STORED.read_text())
    stored["categories"]["labels"]["site"].pop()
    (tmp_path / "state.json").write_text(json.dumps(stored))
    with pytest.raises(sc.InputError, match="damaged"):
        sc.OnlineLearner.load(tmp_path / "state.json")


@pytest.mark.parametrize("columns", [["grade", "x", "flag", "y", "site", "z"], ["grade", "site", "flag"]])
def test_the_command_follows_labels_and_resumes_a_grown_file(columns, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stream = sc.OnlineLearner(columns, categorical=LABELS)
    stream.update(FRAME)
    FRAME[columns][:1000].to_csv("rows.csv", index=False)
    main(["stream", "rows.csv", "--state", "state.json", "--categorical", *LABELS])
    FRAME[columns].to_csv("rows.csv", index=False, sep=";", decimal=",")
    main(["stream", "rows.csv", "--state", "state.json", "-o", "graph.json"])
    assert "Rows: 2,400. Skipped: 0." in capsys.readouterr().out
    assert sc.load("graph.json").edges == stream.result().edges


def test_unless_asked_the_command_keeps_no_rows_and_names_the_option(tmp_path, capsys):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    main(["stream", str(tmp_path / "rows.csv"), "--state", str(tmp_path / "state.json")])
    assert "'site' is text, and was set aside. --categorical can name it." in capsys.readouterr().err
    assert json.loads((tmp_path / "state.json").read_text())["categories"] is None
