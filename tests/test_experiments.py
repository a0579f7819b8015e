"""The command that remakes the figures."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).parents[1] / "experiments" / "__main__.py"

SCRIPT = '''"""Makes {name}.

More.
"""
if __name__ == "__main__":
    {body}
'''


@pytest.fixture
def made(tmp_path, monkeypatch):
    """Stand-ins for the scripts. Returns what they have written."""
    folder = tmp_path / "experiments"
    folder.mkdir()
    shutil.copy(RUNNER.with_name("__init__.py"), folder)
    (folder / "helper.py").write_text("open('helper.out', 'w')")
    (folder / "a_broken.py").write_text(SCRIPT.format(name="nothing", body="raise SystemExit(1)"))
    for name in ("b_speed", "c_speed"):
        (folder / f"{name}.py").write_text(SCRIPT.format(name=name, body=f"open('{name}.out', 'w')"))
    shutil.copy(RUNNER, folder)
    monkeypatch.chdir(tmp_path)
    return lambda: sorted(path.stem for path in tmp_path.glob("*.out"))


def remake(*names):
    return subprocess.run([sys.executable, "-m", "experiments", *names], capture_output=True, text=True)


def test_all_scripts_run_though_one_fails(made):
    assert re.search(r"failed.*: a_broken$", remake().stderr)
    assert made() == ["b_speed", "c_speed"]


def test_only_those_named_run(made):
    assert remake("c_*").returncode == 0
    assert made() == ["c_speed"]


def test_each_script_is_timed(made):
    assert re.search(r"In all \d+ s: b_speed \d+, c_speed \d+$", remake("*_speed").stdout)


def test_the_folder_of_data_reaches_the_scripts(made, tmp_path):
    body = "import os; print('read', os.environ['SATCAUSAL_DATA'])"
    (tmp_path / "experiments" / "reader.py").write_text(SCRIPT.format(name="nothing", body=body))
    (tmp_path / "public").mkdir()
    assert f"read {tmp_path.resolve() / 'public'}" in remake("reader", "--data", "public").stdout
    assert "lost is no folder" in remake("b_speed", "--data", "lost").stderr
    assert not made()


def test_listing_runs_nothing(made):
    assert remake("--list", "*_speed").stdout == "b_speed: Makes b_speed.\nc_speed: Makes c_speed.\n"
    assert not made()


def test_an_unknown_name_is_refused_before_any_run(made):
    assert "no script matches 'helper'" in remake("b_speed", "helper").stderr
    assert not made()
