import gzip
import json
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.online import feed
from tests.online.streams import NAMES, pairs, two_stretches

ROWS = two_stretches(400).round(4)
DAYS = [str(date(2020, 1, 1) + timedelta(day)) for day in range(800)]
LINES = ["day," + ",".join(NAMES), *(",".join([day, *map(str, row)]) for day, row in zip(DAYS, ROWS, strict=True))]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def events(content, *options, name="rows.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        main(["stream", name, "--json", *options])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return events


def test_changes_come_with_their_dates_and_files(run, tmp_path):
    events = run(TEXT, "-o", "changes.jsonl", "-o", "graph.json", "--timeline", "timeline.svg")
    assert [event["event"] for event in events] == ["graph", "alarm", "graph", "change", "graph"]
    change = json.loads((tmp_path / "changes.jsonl").read_text())
    assert (change["label"], pairs(change["came"]), pairs(change["went"])) == (DAYS[change["row"] - 1], {"cd"}, {"ac"})
    assert [str(edge) for edge in sc.load("graph.json").edges] == [" ".join(edge) for edge in events[-1]["edges"]]
    assert change["label"] in (tmp_path / "timeline.svg").read_text()


def test_files_as_people_save_them_give_the_same_events(run, monkeypatch):
    expected = run(TEXT)
    assert run(gzip.compress(TEXT.encode()), name="rows.csv.gz") == expected
    monkeypatch.setattr(feed, "BLOCK_BYTES", 777)
    forms = [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace(",", "\t").encode("utf-16"),
        TEXT.replace(",", ";").replace(".", ",").replace("\n", "\r"),
        f"Messung März,,,,\n\n{TEXT}\n,,,,\nTotal,1,2,3,4".encode("cp1252"),
        "\n".join([*LINES[:100], "# joined", *LINES[:1], *LINES[100:]]),
        "\n".join(f'"{place or ""}",{line}' for place, line in enumerate(LINES)),
    ]
    for form in forms:
        assert run(form) == expected


def test_bad_lines_are_reported_by_number_and_the_stream_goes_on(run):
    bad = [
        "2020-01-03,1,2",
        '2020-01-03,1,"2,3,4',
        "2020-01-03,1,,3,4",
        "2020-01-03,1,2,3,4,5",
        "2020-01-03,1,2,\xff,4",
    ]
    events = run("\n".join([*LINES[:3], *bad[:3], *LINES[3:200], *bad[3:], *LINES[200:]]).encode("latin-1"))
    assert [event["line"] for event in events if event["event"] == "skipped"] == [4, 5, 6, 204, 205]
    assert events[-1] == run(TEXT)[-1] | {"row": 805}


def test_columns_and_differences(run):
    run(TEXT, "--columns", "c", "a", "--difference", "--state", "state.json")
    stream = sc.OnlineLearner.load("state.json")
    rows = np.diff(ROWS[:, [3, 2]], axis=0)[-int(stream.sample_size) :]
    np.testing.assert_allclose(stream.covariance, np.cov(rows.T, bias=True))


def test_a_state_takes_each_row_once_whether_the_input_is_new_or_has_grown(run):
    expected = run(TEXT)[-1]
    run("\n".join(LINES[:300]), "--state", "state.json")
    run("\n".join(LINES[:500]), "--state", "state.json")
    for _ in range(2):
        assert run("\n".join(LINES[:1] + LINES[500:]), "--state", "state.json")[-1] == expected


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (TEXT, ["--columns", "a", "bb"], "Did you mean 'b'"),
        (TEXT, ["-o", "rows.csv"], "also an input"),
        (TEXT, ["--timeline", "plot.gif"], "unknown suffix"),
        (TEXT, ["--state", "old.json", "-o", "old.json"], "written twice"),
        (TEXT, ["--state", "old.json", "--alpha", "0.2"], "another value of alpha"),
        ("\n".join(LINES[:10] + LINES[11:]), ["--state", "old.json"], "are not those taken then"),
        ("", [], "empty"),
        ("a,b\n", [], "no row could be used"),
        ("1.5,2\n3,4\n", [], "values, not names"),
        ("a\tb\n1,234\t2\n3\t4\n", [], "--decimal"),
    ],
    ids=range(10),
)
def test_bad_input_is_refused_and_the_state_kept(run, capsys, tmp_path, content, options, words):
    run("\n".join(LINES[:50]), "--state", "old.json")
    before = (tmp_path / "old.json").read_text()
    with pytest.raises(SystemExit, match="2"):
        run(content, *options)
    assert words in capsys.readouterr().err
    assert (tmp_path / "old.json").read_text() == before


def test_standard_input_is_answered_as_it_comes_and_a_stop_saves_the_state(tmp_path):
    command = [sys.executable, "-m", "satcausal", "stream", "--state", tmp_path / "state.json", "--schedule", "100,"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("\n".join(LINES[:101]) + "\n")
        process.stdin.flush()
        assert process.stdout.readline().startswith(f"Graph at row 100 ({DAYS[99]})")
        process.terminate()
        assert "Rows: 100." in process.stdout.read()
    assert process.returncode == 130
    assert sc.OnlineLearner.load(tmp_path / "state.json").rows == 100


def test_a_graph_of_too_few_rows_does_not_claim_that_there_are_no_edges(run, capsys):
    events = run(TEXT, "--schedule", "2,8,100")
    assert [event["complete"] for event in events[:3]] == [False, False, True]
    main(["stream", "rows.csv", "--schedule", "2,"])
    assert capsys.readouterr().out.startswith(f"Incomplete graph at row 2 ({DAYS[1]}), from 2 rows: no edge is settled")


def test_a_case_that_equals_a_numbered_header_is_kept(run, tmp_path):
    rows = [[0, 1, 2], *np.random.default_rng(0).integers(3, size=(300, 3)).tolist()]
    assert rows[0] in rows[1:]
    run("\n".join(",".join(map(str, row)) for row in rows), "--state", str(tmp_path / "state.json"))
    assert sc.OnlineLearner.load(tmp_path / "state.json").rows == 300
