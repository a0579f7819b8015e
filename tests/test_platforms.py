"""What differs on other machines: no symlinks, no writable cache, fewer cores, no Graphviz, little memory."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.saving import Format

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


WITHOUT_GRAPHVIZ = """
import sys
from satcausal.cli.app import main
sys.modules["pygraphviz"] = None
try:
    main(["integrate", sys.path[1] + "/examples/chain/studies.toml", *{}])
except SystemExit as end:
    print("status", end.code)
"""


def test_the_report_needs_no_graphviz_and_a_picture_is_refused_before_the_run(tmp_path):
    assert python(WITHOUT_GRAPHVIZ.format(["-o", "a.json", "-o", "a.svg"]), tmp_path) == "status 2"
    assert "Summary" in python(WITHOUT_GRAPHVIZ.format(["-o", "b.html", "-o", "b.json"]), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.html", "b.json"]


@pytest.mark.parametrize("others", [["a.json", "a.csv"], []])
def test_a_file_that_fails_after_the_run_loses_nothing(others, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sc.Result.formats, ".html", Format(lambda record: bytes(2**62)))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    outputs = [f"--output={tmp_path / name}" for name in ("a.html", *others)]
    with pytest.raises(SystemExit, match="2"):
        main(["integrate", str(ROOT / "examples/chain/studies.toml"), *outputs])
    printed, complaint = capsys.readouterr()
    (saved,) = tmp_path.rglob("*.json")
    assert "Summary" in printed and "memory ran out" in complaint and sc.load(saved).edges
    assert (tmp_path / "a.csv").exists() if others else str(saved) in complaint


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_table_too_wide_for_the_memory_is_refused_with_what_it_needs(tmp_path):
    code = """
import resource, numpy as np, satcausal as sc
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
wide = np.random.default_rng(0).normal(size=(60, 20_000))
for function in (sc.learn, sc.integrate, sc.summarise):
    try:
        function(wide)
    except sc.InputError as error:
        print(error)
print(sc.blanket(wide, "X1").complete)
"""
    *refusals, ran = python(code, tmp_path, OPENBLAS_NUM_THREADS="1").splitlines()
    assert ["20,000 variables needs at least" in said for said in refusals] == [True] * 3 and ran == "True"
