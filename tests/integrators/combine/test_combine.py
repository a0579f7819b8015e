import json
import os
import runpy
import signal
import subprocess
import sys

import numpy as np
import pytest

import satcausal as sc
from satcausal.integrators.combine import conclusions
from satcausal.records.findings import Finding
from satcausal.simulation.metrics import ratios
from tests.support import shared

DESIGN = {"variables": 15, "studies": 4, "experiments": 2, "confounders": 1}


def chain(rng, rows, columns):
    x = rng.normal(size=rows)
    y = 0.8 * x + 0.6 * rng.normal(size=rows)
    z = 0.8 * y + 0.6 * rng.normal(size=rows)
    w = 0.8 * z + 0.6 * rng.normal(size=rows)
    return {name: values for name, values in zip("XYZW", (x, y, z, w), strict=True) if name in columns}


def present(result):
    return {frozenset((edge.a, edge.b)) for edge in result.edges if edge.status == "present"}


@pytest.mark.parametrize("options", [{}, {"ranking": "published"}, {"ranking": "published-odds"}, {"method": "csat"}])
def test_the_chain_joins_the_pair_that_nobody_measured(options):
    rng = np.random.default_rng(0)
    result = sc.integrate([sc.Study(chain(rng, 2000, names), name=names) for names in ("XYW", "XZW")], **options)
    assert present(result) == {frozenset("YZ")}


def test_the_default_is_precise_on_samples():
    simulations = [sc.simulate(**DESIGN, unmeasured=0.15, seed=seed) for seed in range(6)]
    scores = ratios(*(simulation.score(sc.integrate(simulation.studies, support=False)) for simulation in simulations))
    assert scores["edge_precision"] >= 0.95 and scores["edge_recall"] >= 0.75
    assert scores["arrowhead_precision"] >= 0.9 and scores["arrowhead_recall"] >= 0.4


def test_order_threads_and_hash_seed_change_nothing(tmp_path):
    simulation = sc.simulate(**DESIGN, degree=3, rows=300, unmeasured=0.3, seed=7)
    simulation.save(tmp_path / "case")
    first = sc.integrate(tmp_path / "case/studies.toml", jobs=1)
    assert any(0.2 < edge.probability["status"] < 0.8 for edge in first.edges)

    (tmp_path / "turned").mkdir()
    for table in (tmp_path / "case").glob("*.csv"):
        lines = [",".join(reversed(line.split(","))) for line in table.read_text().splitlines()]
        (tmp_path / "turned" / table.name).write_text("\n".join(lines))
    entries = (tmp_path / "case/studies.toml").read_text().split("[[study]]")[1:]
    (tmp_path / "turned/studies.toml").write_text("".join(f"[[study]]{entry}\n" for entry in reversed(entries)))
    for seed in "12":
        command = [sys.executable, "-m", "satcausal", "integrate", "turned/studies.toml", "-o", "again.json"]
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True
        )
        again = sc.load(tmp_path / "again.json")
        assert (again.edges, again.conflicts) == (first.edges, first.conflicts)


def test_a_study_that_lacks_the_others_edge_is_the_one_dropped():
    rng = np.random.default_rng(1)
    studies = [sc.Study(chain(rng, 400, "XY"), name=name) for name in "abc"]
    crossed = {"X": np.repeat(rng.normal(size=20), 20), "Y": np.tile(rng.normal(size=20), 20)}
    studies.append(sc.Study(crossed, name="odd"))
    result = sc.integrate(studies)
    assert {(found.study, found.n, found.pooled) for found in result.record.findings} == {(s, 400, 1) for s in "abc"}
    assert [(c.finding.study, c.finding.kind, c.finding.n) for c in result.conflicts] == [("odd", "separated", 400)]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_copied_rows_are_not_counted_twice(names):
    whole = chain(np.random.default_rng(2), 400, "XY")
    part = {name: values[:380] for name, values in whole.items()}
    result = sc.integrate([sc.Study(whole, name=names[0]), sc.Study(part, name=names[1])])
    assert max(found.n for found in result.record.findings) == 400


def test_a_study_too_small_to_see_an_edge_does_not_remove_it():
    rng = np.random.default_rng(3)

    def weakly_joined(rows):
        x = rng.normal(size=rows)
        return {"X": x, "Y": 0.15 * x + rng.normal(size=rows)}

    result = sc.integrate([sc.Study(weakly_joined(rows), name=str(rows)) for rows in (5000, 30, 40)])
    assert present(result) == {frozenset("XY")} and not result.conflicts


def test_csat_concludes_nothing_from_clashing_studies_and_says_what_clashes():
    rng = np.random.default_rng(4)
    apart = {"X": rng.normal(size=500), "Y": rng.normal(size=500)}
    result = sc.integrate([sc.Study(chain(rng, 500, "XY"), name="a"), sc.Study(apart, name="b")], "csat")
    (conflict,) = result.conflicts
    assert {found.study for found in (conflict.finding, *conflict.against)} == {"a", "b"}
    assert not present(result) and not result.record.complete


@pytest.mark.parametrize("seconds", [0.001, 0.03, 0.1])
def test_a_time_limit_never_turns_an_edge_absent(seconds):
    studies = sc.simulate(variables=25, studies=3, rows=5000, unmeasured=0.1, seed=5).studies
    partial = {(edge.a, edge.b) for edge in sc.integrate(studies, time_limit=seconds).edges}
    assert {
        (edge.a, edge.b) for edge in sc.integrate(studies, support=False).edges if edge.status == "present"
    } <= partial


def test_beside_a_finding_set_aside_nothing_is_called_possible():
    four = ("present", "possible", "absent", "possible")
    statuses = conclusions._doubting({("a", "b"): four, ("c", "d"): four}, [Finding("adjacent", ("a", "x"))])
    assert statuses == {("a", "b"): ("present", "undecided", "absent", "undecided"), ("c", "d"): four}


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_command_and_leaves_the_old_result(tmp_path):
    sc.simulate(variables=60, degree=6, studies=4, seed=0).save(tmp_path / "case")
    (tmp_path / "result.json").write_text("old")
    command = [sys.executable, "-m", "satcausal", "integrate", "case/studies.toml", "-o", "result.json"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130 and (tmp_path / "result.json").read_text() == "old"


def test_the_exact_cases(capsys, monkeypatch):
    script, cases = shared("bench/check_exact.py"), shared("bench/exact_cases.json")
    monkeypatch.setattr(sys, "argv", [str(script), str(cases)])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(script), run_name="__main__")
    assert not stopped.value.code and f"{len(json.loads(cases.read_text()))} cases exact" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["overlapping", "studies"])
def test_sachs_joins_raf_and_mek(name):
    assert frozenset(("Raf", "Mek")) in present(sc.integrate(shared(f"data/sachs/{name}.toml"), support=False))
