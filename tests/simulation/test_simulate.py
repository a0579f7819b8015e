import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.simulation.mechanisms import Additive, Categorical
from satcausal.simulation.network import Network, columns
from satcausal.studies.loading import load_studies

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_studies_follow_the_design():
    for seed in range(20):
        design = {"rows": [50, 300, 80], "unmeasured": 0.5, "experiments": 2, "targets": 2, "intervention": "soft"}
        simulation = sc.simulate(variables=12, hidden=2, seed=seed, **design)
        samples = simulation.samples
        assert [(s.table.rows, len(s.intervention), s.baseline) for s in samples] == [
            (50, 0, None),
            (300, 2, "s0"),
            (80, 2, "s0"),
        ]
        assert {name for sample in samples for name in sample.table.names} == set(simulation.truth["variables"])
        assert len(simulation.truth["variables"]) == 10
        assert all(set(sample.intervention) <= set(sample.table.names) for sample in samples)
        assert simulation.truth == sc.simulate(variables=12, hidden=2, seed=seed, rows=5).truth


@pytest.mark.parametrize("model", ["linear", "discrete"])
def test_a_learner_recovers_the_truth_from_many_rows(model):
    simulations = [
        sc.simulate(variables=6, model=model, degree=1.5, studies=1, rows=8000, seed=seed) for seed in range(6)
    ]
    scores = [simulation.score(sc.learn(simulation.studies[0], alpha=0.001)) for simulation in simulations]
    assert sum(score["missing"] + score["extra"] for score in scores) <= 1


def test_the_folder_holds_the_same_studies_as_memory_even_with_awkward_names(tmp_path):
    network = Network(
        {
            "=1+1": Additive(),
            'é, "b".c': Additive(("=1+1",), (1,)),
            "stage": Categorical((), np.full(3, 1 / 3), ("0", "1", "2")),
            "sign": Categorical((), np.full(2, 1 / 2), ("+up", "-down")),
        }
    )
    simulation = sc.simulate(network, rows=60, unmeasured=0, experiments=2, targets=4, intervention="soft")
    simulation.save(tmp_path)
    for read, kept in zip(
        *(load_studies(source).studies for source in (tmp_path / "studies.toml", simulation.studies)), strict=True
    ):
        assert (read.measured, read.intervention, read.baseline) == (kept.measured, kept.intervention, kept.baseline)
        assert read.data.types == kept.data.types == ("continuous", "binary", "categorical", "continuous")
        assert read.data.values == pytest.approx(kept.data.values)
    text = (tmp_path / "s0.csv").read_text(encoding="utf-8-sig")
    assert text.startswith("'=1+1,")
    assert ",+up" not in text


def test_each_stretch_of_a_stream_follows_its_own_graph():
    simulation = sc.simulate(variables=5, changes=2, rows=[4000, 3000, 5000], changed_edges=3)
    drawn, stretches = columns(simulation.samples[0].table), simulation.truth["stretches"]
    assert [stretch["start"] for stretch in stretches] == [0, 4000, 7000]
    for (start, network), end in zip(simulation.stretches, (4000, 7000, 12000), strict=True):
        noise = [
            drawn[name] - sum(weight * drawn[parent] for parent, weight in zip(part.parents, part.weights, strict=True))
            for name, part in network.mechanisms.items()
        ]
        assert np.cov(np.array(noise)[:, start:end]) == pytest.approx(np.eye(5), abs=0.1)
    assert stretches[0]["directed"] != stretches[1]["directed"] != stretches[2]["directed"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"varables": 5}, "Did you mean 'variables'"),
        ({"rows": 0}, "rows is 0"),
        ({"rows": [5, 5], "studies": 3}, "2 numbers for 3 studies"),
        ({"rows": 10**9}, "over the limit"),
        ({"variables": 3, "degree": 2.5}, "at most 2"),
        ({"levels": 3}, "no effect"),
        ({"changes": 1, "experiments": 1}, "no effect"),
        ({"network": "any.bif", "variables": 5}, "no effect"),
        ({"experiments": 4}, "Raise studies"),
        ({"experiments": 3, "intervention": "soft"}, "baseline"),
        ({"hidden": 9}, "Hide fewer"),
        ({"hidden": ["v1"]}, "Did you mean 'V1'"),
    ],
)
def test_bad_settings_are_refused(settings, complaint):
    with pytest.raises(sc.InputError, match=complaint):
        sc.simulate(**settings)


def test_the_command_repeats_itself_and_replaces_nothing_unasked(tmp_path, capsys):
    command = ["simulate", str(tmp_path), "--rows", "20", "30", "--hidden", "1"]
    main(command)
    main(command)
    assert json.loads((tmp_path / "truth.json").read_text()) == sc.simulate(hidden=1).truth
    (tmp_path / "studies.toml").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match="2"):
        main([*command, "--seed", "1"])
    assert "would be replaced" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    main([*command, "--overwrite"])
    assert len(load_studies(tmp_path / "studies.toml").studies) == 2


@pytest.mark.parametrize("example", ["health", "chain"])
def test_an_examples_script_makes_tables_like_those_kept(tmp_path, example):
    runpy.run_path(str(EXAMPLES / example / "make.py"))["main"](tmp_path)
    for kept in (EXAMPLES / example).glob("*.csv"):
        old, new = (path.read_text().splitlines() for path in (kept, tmp_path / kept.name))
        assert (old[0], len(old)) == (new[0], len(new))  # NumPy does not promise the same draws in every release
