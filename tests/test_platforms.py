"""What differs on other machines: no symlinks, no writable cache, fewer cores, no Graphviz."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def python(code, folder, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_sources_hold_no_symlink():
    assert not [
        path for top in ("satcausal", "encodings", "examples") for path in (ROOT / top).rglob("*") if path.is_symlink()
    ]


def test_clingo_gets_its_rules_from_a_zipped_package(tmp_path):
    shutil.copytree(ROOT / "satcausal", tmp_path / "wheel/satcausal", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "encodings", tmp_path / "wheel/satcausal/encodings")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "wheel")
    code = """
import satcausal as sc
claims = [("a", "b", [], "dependent", 3.0), ("a", "b", [], "independent", 1.25)]
print("packed.zip" in sc.__file__, sc.integrate(sc.Study(statements=claims), "asp").loss)
"""
    assert python(code, tmp_path, PYTHONPATH=archive) == "True 1.25"


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from satcausal.core.compiling import compiled\ndouble = compiled(lambda x: 2 * x)"
    )
    (blocked := tmp_path / "__pycache__").touch()  # a file, so that not even root can make folders below it
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked / "cache"))
    assert python("import kernel; print(kernel.double(21))", tmp_path, **places) == "42"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_every_core_means_those_that_may_be_used(tmp_path):
    code = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from satcausal.core.tasks import check_jobs
print(check_jobs(-1))
"""
    assert python(code, tmp_path) == "1"
