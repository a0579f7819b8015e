import csv
import json
from pathlib import Path

import pytest

import satcausal as sc
from satcausal.batches.batch_table import BatchTable
from satcausal.batches.grid import read_grid
from satcausal.cli.app import main
from tests.batches.resuming import cluster, kill_and_resume, write_grid

STORED = Path(__file__).parents[1] / "stored" / "batch-1.json"
CASE, METHOD = {"variables": 5, "rows": 200}, {"method": "pc-stable"}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return sc.batch(write_grid(tmp_path_factory.mktemp("batch") / "grid.toml", 32))


def check_resuming(folder, unbroken, **where):
    outcome = kill_and_resume(write_grid(folder / "grid.toml", 32), unbroken, **where)
    assert 16 <= outcome["finished at the kill"] <= outcome["found in the journal"]
    assert outcome["found in the journal"] + outcome["run on resuming"] == 32
    assert outcome["rows that differ"] == outcome["failed"] == 0


def test_a_killed_batch_resumes_to_the_same_table(tmp_path, unbroken):
    check_resuming(tmp_path, unbroken, jobs=2)


def test_a_killed_batch_resumes_to_the_same_table_on_dask(tmp_path, unbroken):
    pytest.importorskip("distributed")
    with cluster() as address:
        check_resuming(tmp_path, unbroken, scheduler=address)


def test_a_row_is_what_a_direct_call_gives(unbroken):
    row = unbroken.groups()["variables=6 rows=300 model=discrete", "combine"][3]
    simulation = sc.simulate(variables=6, rows=300, model="discrete", seed=3)
    assert row.items() >= dict(sc.compare(sc.integrate(simulation.studies), simulation)).items()


def test_lists_are_axes():
    cases = [{"name": "n", "variables": [4, 5], "rows": [[10, 20]]}]
    grid = read_grid(
        {"seeds": [7, 3], "case": cases, "method": [{"alpha": [0.1, 0.2], "method": ["fci", "pc-stable"]}]}
    )
    runs = [(case.label, method.label, seed) for case, method, seed in grid.runs()]
    assert len(set(runs)) == 16
    assert runs[0] == ("n variables=4", "fci alpha=0.1", 7)
    assert grid.cases[0].settings["rows"] == [10, 20]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seed": 3}, "Did you mean 'seeds'"),
        ({"seeds": 10**12}, "over the limit"),
        ({"case": [CASE, CASE]}, "appears 2 times"),
        ({"case": [CASE, {"row": 5}]}, "case 2: .*Did you mean 'rows'"),
        ({"case": [{"rows": []}]}, "empty list"),
        ({"case": [{"hidden": [["W"]]}]}, "unknown variable 'W'"),
        ({"case": [{"network": "absent.bif"}]}, "absent.bif: no such file"),
        ({"method": [{"method": "combin"}]}, "Did you mean 'combine'"),
        ({"method": [METHOD | {"alfa": 0.1}]}, "method 1: .*Did you mean 'alpha'"),
        ({"method": [METHOD | {"join": "votes"}]}, "Did you mean 'vote'"),
        ({"method": [{"method": "absent.py:run"}]}, "absent.py: cannot be run"),
        ({"method": [{"method": sorted, "level": 1}]}, "must take the studies"),
        ({"method": [{"alpha": 0.1}]}, "method is missing"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(change, complaint):
    with pytest.raises(sc.InputError, match=complaint):
        sc.batch({"case": [CASE], "method": [METHOD]} | change)


def test_the_command_on_given_data_with_failures_and_awkward_names(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    sc.simulate(variables=5, studies=1).save(tmp_path)
    name = r"=SUM(1) $\oops$ <b>"
    case = f"[[case]]\nname = '{name}'\ndata = 's0.csv'\ntruth = 'truth.json'\n"
    (tmp_path / "grid.toml").write_text(f"seeds = 9\n{case}[[method]]\nmethod = 'fci'\nalpha = [0.01, -1]", "utf-8-sig")
    command = [
        "batch",
        str(tmp_path / "grid.toml"),
        *(f"--output={tmp_path}/table.{end}" for end in ("csv", "json", "svg")),
    ]
    main(command)
    assert "1 of 2 runs failed" in capsys.readouterr().out
    good, bad = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert (good["case"], good["error"], good["class"], bad["method.alpha"]) == (f"'{name}", "", "pag", "-1")
    assert "alpha" in bad["error"]
    assert BatchTable.load(tmp_path / "table.json").rows[0]["case"] == name
    assert "<b>" not in (tmp_path / "table.svg").read_text()

    main(command)
    assert "2 of 2 runs come from the journal" in capsys.readouterr().err
    sc.simulate(variables=5, studies=1, rows=900).save(tmp_path, overwrite=True)
    main(command)
    assert "journal" not in capsys.readouterr().err


@pytest.mark.parametrize("name", ["s0.csv", "truth.json"])
def test_a_table_does_not_replace_other_files(tmp_path, name):
    sc.simulate(rows=5).save(tmp_path)
    with pytest.raises(sc.InputError, match="not from a batch"):
        BatchTable.load(STORED).save(tmp_path / name)


def test_a_table_of_format_1_opens_and_is_saved_unchanged(tmp_path):
    table = BatchTable.load(STORED)
    assert [(row["method"], row["runs"], row["failed"]) for row in table.summary()] == [
        ("fci alpha=0.01", 2, 0),
        ("fci alpha=2", 2, 2),
    ]
    right, claimed = (table.rows[0][count] + table.rows[1][count] for count in ("right_edges", "claimed_edges"))
    assert table.summary()[0]["edge_precision"] == right / claimed
    table.save(tmp_path / "again.json")
    assert BatchTable.load(tmp_path / "again.json") == table


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"format": 2}, "Upgrade"), ({"kind": None}, "not a saved batch"), ({"rows": [{}]}, "rows.0")],
)
def test_other_files_do_not_open_as_a_table(tmp_path, change, complaint):
    (tmp_path / "table.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(sc.InputError, match=complaint):
        BatchTable.load(tmp_path / "table.json")
