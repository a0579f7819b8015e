"""A site's summary stands in for its rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.studies.loading import load_studies

STORED = Path(__file__).parents[1] / "stored" / "studies"


def chain(seed, rows=600):
    values = np.random.default_rng(seed).normal(3, 2, (rows, 5)).cumsum(axis=1)
    return pd.DataFrame(values, columns=list("abcde"))


def test_integrate_gives_the_same_answer_from_summaries(tmp_path):
    studies = [
        sc.Study(chain(0).drop(columns="b").assign(flat=1, twice=lambda frame: 2 * frame.a), "north"),
        sc.Study(chain(1).drop(columns="d"), "south", intervention={"a": "hard"}),
    ]
    for study in studies:
        sc.summarise(study).save(tmp_path / f"{study.name}.json")
    from_rows, from_summaries = sc.integrate(studies), sc.integrate(sorted(tmp_path.glob("*.json")))
    assert from_rows.edges
    assert from_summaries.edges == from_rows.edges


def test_the_stored_summary_holds_the_moments_of_its_table():
    data = load_studies(STORED / "site.json").studies[0].data
    frame = pd.read_csv(STORED / "control.csv")[list(data.names)]
    np.testing.assert_allclose(data.values, frame.corr())
    np.testing.assert_allclose([data.means, data.deviations], [frame.mean(), frame.std()])


def test_the_design_travels_and_the_study_file_can_change_it():
    summary = sc.summarise(sc.Study(chain(0).assign(sex=1), "trial", fixed=["sex"], baseline="control"))
    assert load_studies([summary, sc.Study(chain(1), "control")]).studies[1].baseline == "control"
    assert load_studies([summary]).studies[0].baseline is None
    changed = sc.Study(summary=summary, rename={"a": "z"}, drop=["b"], intervention={"z": "soft"})
    (study,) = load_studies(changed).studies
    assert (study.measured, study.fixed, study.intervention) == (tuple("cdez"), ("sex",), {"z": "soft"})
    assert study.data.means[-1] == pytest.approx(chain(0).a.mean())


def test_what_a_summary_cannot_hold_is_said():
    frame = chain(0).assign(town=["x", "y", "z"] * 200)
    frame.loc[:9, "a"] = np.nan
    notes = " ".join(load_studies([sc.summarise(frame)]).notes)
    assert "town" in notes
    assert "590 complete rows of 600" in notes
    frame.loc[:400, "a"] = np.nan
    with pytest.raises(sc.InputError, match="most gaps: a"):
        sc.summarise(frame)


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "site.json").write_text(json.dumps(json.loads((STORED / "site.json").read_text()) | {"format": 2}))
    with pytest.raises(sc.InputError, match=r"format 2.*Upgrade"):
        load_studies(tmp_path / "site.json")


def test_the_command_picks_one_study_of_a_file(tmp_path):
    main(["summarise", str(STORED / "studies.toml"), "--study", "control", "-o", str(tmp_path / "site.json")])
    assert load_studies(tmp_path / "site.json").studies[0].measured == (
        "age",
        "dose",
        "il.6",
        "outcome",
        "sex",
        "stage",
    )
