"""Progress goes to standard error: a bar on a terminal, plain lines in a log, and nothing for a short run."""

import pytest

from satcausal.cli import common


@pytest.fixture
def shown(monkeypatch, capsys):
    def show(terminal, quiet_seconds=0):
        monkeypatch.setattr(common, "QUIET_SECONDS", quiet_seconds)
        for name, value in {"TTY_COMPATIBLE": str(int(terminal)), "TERM": "xterm", "COLUMNS": "100"}.items():
            monkeypatch.setenv(name, value)
        with common.progress_on_stderr() as progress:
            progress("Testing [red]\x07", 1200, 3000)
        out, err = capsys.readouterr()
        assert out == ""
        return err

    return show


def test_a_short_run_is_silent(shown):
    assert shown(terminal=True, quiet_seconds=3600) == ""


def test_a_log_gets_plain_lines(shown):
    assert shown(terminal=False) == "Testing [red]\\x07: 1,200 of 3,000\n"


def test_a_terminal_gets_a_bar_that_is_cleared(shown):
    err = shown(terminal=True)
    assert "Testing [red]\\x07: 1,200 of 3,000" in err and "━" in err
    assert err.endswith("\x1b[2K")
