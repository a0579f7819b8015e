import ctypes
import os
import sqlite3
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from satcausal.batches.journal import Journal
from satcausal.batches.runner import run_tasks
from satcausal.core.errors import InputError
from satcausal.core.tasks import map_tasks


def counting():
    calls = []

    def square(x, offset=0):
        calls.append(x)
        return {"y": np.int64(x * x + offset), "inverse": 1 / x}

    return square, calls


@pytest.mark.parametrize("runner", [map_tasks, run_tasks])
def test_rows_keep_their_order_and_a_failure_is_a_row(runner):
    reports = []
    rows = runner(counting()[0], [{"x": x} for x in (2, 0, 4)], progress=lambda *report: reports.append(report))
    assert [(row["x"], row.get("y")) for row in rows] == [(2, 4), (0, None), (4, 16)]
    assert [row.get("error") for row in rows] == [None, "ZeroDivisionError: division by zero", None]
    assert reports[-1] == ("runs", 3, 3)


@pytest.mark.skipif(sys.platform == "win32", reason="calls the C library's sleep")
def test_a_hang_or_crash_costs_one_row_and_only_the_crash_is_tried_again(tmp_path):
    def misbehave(how):
        os.write(1, b"noise on standard output")
        if how == "hang":
            ctypes.PyDLL(None).sleep(100)  # holds the interpreter, as a solver does
        if how == "crash":
            os._exit(7)
        return {"fine": True}

    tasks = [{"how": how} for how in ("hang", "crash", "work", "work")]
    run = partial(run_tasks, misbehave, tasks, jobs=2, time_limit=1, journal=tmp_path / "journal")
    hung, crashed, *rest = run()
    assert "time limit of 1 s" in hung["error"]
    assert "died with status 7" in crashed["error"]
    assert [row["fine"] for row in rest] == [True, True]
    reports = []
    run(progress=lambda *report: reports.append(report))
    assert reports == [("resumed", 3, 4), ("runs", 4, 4)]


def test_a_journal_answers_for_the_same_tasks_only(tmp_path):
    square, calls = counting()
    run = partial(run_tasks, journal=tmp_path / "journal")
    first = run(square, [{"x": 1}, {"x": 2}])
    second = run(square, [{"x": 3}, {"x": 2}, {"x": 1}, {"x": 1}])
    assert calls == [1, 2, 3, 1]
    assert second[1:3] == first[::-1]
    assert run(partial(square, offset=10), [{"x": 1}])[0]["y"] == 11


def test_a_journal_is_never_shared_nor_written_over_another_file(tmp_path):
    with closing(Journal(tmp_path / "busy")), pytest.raises(InputError, match="another batch"):
        Journal(tmp_path / "busy")
    with closing(sqlite3.connect(tmp_path / "busy")) as file:
        file.execute("PRAGMA user_version = 99")
    with closing(sqlite3.connect(tmp_path / "theirs")) as file:
        file.execute("CREATE TABLE patients (name)")
    (tmp_path / "notes").write_text("my notes")
    for name, complaint in (("busy", "later release"), ("theirs", "not a satcausal"), ("notes", "cannot be used")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=complaint):
            Journal(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("options", [{"jobs": 0}, {"time_limit": -1}, {"jobs": 2, "scheduler": "tcp://127.0.0.1:0"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        run_tasks(dict, [{}], **options)
