"""The study file, designs, knowledge, matrices and statements."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from satcausal import InputError, Knowledge, Study
from satcausal.studies.loading import load_studies, load_study
from satcausal.studies.prepared import Statement
from tests.support import shared

STORED = Path(__file__).parents[1] / "stored" / "studies"


def noise(names, seed=0, rows=40):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def test_the_stored_study_file_opens():
    loaded = load_studies(STORED / "studies.toml")
    control, literature, published, site, trial = loaded.studies
    assert loaded.variables == ("age", "dose", "il.6", "outcome", "sex", "stage")
    assert (trial.cut, trial.baseline, trial.fixed, trial.data.rows) == (("dose",), "control", ("sex",), 12)
    assert trial.intervention == {"dose": "hard", "il.6": "activity"}
    assert trial.data.select(["outcome"]).values[0, 0] == pytest.approx(np.log(2.5))
    assert np.isnan(trial.data.select(["age"]).values).sum() == 1
    assert control.data.levels["stage"] == trial.data.levels["stage"] == ("early", "mid", "late")
    assert (published.data.rows, published.data.values[0, 2]) == (164, -0.3)
    assert literature.statements[0] == Statement("age", "outcome", ("dose", "stage"), True, 2.5)
    assert (site.name, site.data.rows) == ("site", 12)
    assert loaded.knowledge.tiers == (("age", "sex"), ("dose",), ("outcome",))


def test_a_study_file_as_windows_saves_it(tmp_path):
    (tmp_path / "my data").mkdir()
    noise(["größe", "b"]).to_csv(tmp_path / "my data" / "t.csv", index=False)
    text = "[[study]]\r\ndata = 'my data\\t.csv'\r\nintervention = { \"größe\" = 'soft' }\r\n"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / "studies.toml").write_bytes(text.encode(encoding))
        assert load_studies([tmp_path / "studies.toml"]).studies[0].intervention == {"größe": "soft"}


def test_the_order_of_unnamed_frames_and_of_columns_does_not_matter():
    frames = [noise("ab", 0), noise("ab", 1), noise("bc", 2)]
    seen = set()
    for number, order in enumerate(permutations(frames)):
        loaded = load_studies([frame.iloc[:, :: -1 if number % 2 else 1] for frame in order])
        seen.add(tuple((study.name, study.measured, study.data.values.tobytes()) for study in loaded.studies))
    assert len(seen) == 1
    assert load_study(noise("ba")).variables == ("b", "a")


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for seed, site in enumerate(("north", "south")):
        (tmp_path / site).mkdir()
        noise("ab", seed).to_csv(tmp_path / site / "data.csv", index=False)
    assert [study.name for study in load_studies(tmp_path.glob("*/data.csv")).studies] == ["north/data", "south/data"]


def test_anything_with_as_study_is_a_study():
    class Stream:
        def as_study(self):
            return Study(correlations=[[1, 0.5], [0.5, 1]], names=["a", "b"], n=90, name="stream")

    assert load_studies([Stream()]).studies[0].data.rows == load_study(Stream()).studies[0].data.rows == 90


def test_a_hard_target_at_one_value_is_fixed_and_another_constant_is_left_open():
    frame = noise("ab").assign(gene=0, sex="f", chol=0)
    (study,) = load_study(Study(frame, intervention={"gene": "hard"}, fixed=["sex"])).studies
    assert (study.cut, study.fixed, study.constant) == (("gene",), ("gene", "sex"), ("chol",))


def test_a_target_may_be_measured_elsewhere():
    loaded = load_studies([Study(noise("ab"), "1", intervention={"c": "soft"}), Study(noise("bc", 1), "2")])
    assert loaded.studies[0].intervention == {"c": "soft"}


def test_one_table_stands_for_several_studies():
    frame = noise("abc", rows=90).assign(arm=["control", "drug", "mystery"] * 30)
    frame.loc[frame.arm == "drug", "c"] = np.nan
    conditions = {"drug": {"intervention": {"a": "activity"}}, "mystery": {"intervention": "unknown"}}
    loaded = load_studies(Study(frame, split_by="arm", baseline="control", conditions=conditions))
    control, drug, mystery = loaded.studies
    assert loaded.variables == ("a", "b", "c")
    assert [study.baseline for study in loaded.studies] == [None, "control", "control"]
    assert (drug.intervention, drug.measured, mystery.unknown_target) == ({"a": "activity"}, ("a", "b"), True)
    np.testing.assert_array_equal(control.data.values, frame[frame.arm == "control"][["a", "b", "c"]])


def test_knowledge_comes_in_three_forms_and_joins_that_of_the_file(tmp_path):
    (tmp_path / "known.toml").write_text('[knowledge]\ncauses = [["stage", "outcome"]]\ntiers = [["age"], ["stage"]]')
    entries = {"causes": [("stage", "outcome")], "tiers": [["age"], ["stage"]]}
    for extra in (tmp_path / "known.toml", entries, Knowledge(**entries)):
        knowledge = load_studies(STORED / "studies.toml", extra).knowledge
        assert knowledge.causes == (("dose", "outcome"), ("stage", "outcome"))
        assert ("stage", "age") in knowledge.does_not_cause
    with pytest.raises(InputError, match="Did you mean 'stage'"):
        load_studies(STORED / "studies.toml", {"causes": [("Stage", "outcome")]})


def test_statements_from_a_file_a_frame_and_a_list(tmp_path):
    (tmp_path / "claims.csv").write_text("X;Y;Given;Relation;Weight\nb;a;d|c;Independent;2,5\na;c;;dependent;7\n")
    frame = pd.read_csv(tmp_path / "claims.csv", sep=";", decimal=",")
    rows = [("a", "c", (), "dependent", 7), ("b", "a", ["d", "c"], "independent", 2.5)]
    expected = (Statement("a", "b", ("c", "d"), True, 2.5), Statement("a", "c", (), False, 7))
    for source in (tmp_path / "claims.csv", frame, rows, expected):
        (study,) = load_studies(Study(statements=source)).studies
        assert (study.statements, study.measured) == (expected, tuple("abcd"))
    assert load_studies(tmp_path / "claims.csv").studies[0].statements == expected
    assert load_studies(Study(statements=rows, drop=["d"])).studies[0].statements == expected[1:]


def test_nhanes_keeps_the_answer_none_and_sets_the_id_aside():
    (study,) = load_studies(shared("data/nhanes/nhanes_2011_12.csv")).studies
    table = study.data.select(["Depressed", "LittleInterest"])
    assert (table.values == table.levels["Depressed"].index("None")).sum() == 7_489
    assert study.left_out["ID"] == "an identifier"
