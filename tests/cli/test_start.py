"""A command loads none of the slow libraries that its work does not need."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = "import sys; from satcausal.cli.app import main; main(); print(*sys.modules)"
SLOW = {"numba", "scipy.stats", "scipy.optimize", "networkx", "pandas", "matplotlib", "joblib", "clingo"}


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        (["learn", "{folder}/rows.csv"], {"pydantic"}),
        (["blanket", "{folder}/rows.csv", "a"], {"pydantic"}),
        (["export", "tests/stored/result-1.json", "-o", "{folder}/edges.csv"], {"scipy"}),
    ],
)
def test_slow_libraries_stay_unloaded(command, unneeded, tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=1)
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",", header="a,b,c", comments="")
    arguments = [part.format(folder=tmp_path) for part in command]
    done = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], cwd=ROOT, capture_output=True, check=True)
    assert not set(done.stdout.decode().splitlines()[-1].split()) & (SLOW | unneeded)
