"""Types, labels, identifiers, and the options that change columns."""

import numpy as np
import pandas as pd
import pytest

from satcausal import InputError, Study
from satcausal.studies.loading import load_studies, load_study

NOISE = np.random.default_rng(0).normal(size=60)


def study(columns, **options):
    return load_study(Study({"y": NOISE} | columns, **options)).studies[0]


def column(table, name):
    return table.values[:, table.names.index(name)]


def labels(table, name):
    return [table.levels[name][int(code)] for code in column(table, name)]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0, 1] * 30, "binary"),
        ([True, False] * 30, "binary"),
        (["Yes", "no", "NO"] * 20, "binary"),
        (["+", "-"] * 30, "binary"),
        ([1, 2, 5] * 20, "ordinal"),
        ([1] * 58 + [2, 3], "ordinal"),
        ([0.5, 1, 2] * 20, "continuous"),
        (list(range(20)) * 3, "continuous"),
        (["12%", "7.5%", "3%"] * 20, "continuous"),
        (["AA", "Aa", "aa"] * 20, "categorical"),
        (["1", "2", "3+"] * 20, "categorical"),
        (pd.Categorical([1, 2, 5] * 20), "categorical"),
    ],
)
def test_the_type_follows_from_the_values(values, kind):
    assert study({"x": values}).data.types == ("continuous", kind)


def test_a_variable_has_one_type_and_one_coding_across_studies():
    first = {"dose": [0, 10] * 30, "site": ["b", "b", "c"] * 20, "y": NOISE}
    second = {"dose": NOISE**2, "site": ["a", "c", "c"] * 20, "y": NOISE[::-1] + 1}
    a, b = (each.data for each in load_studies([Study(first, "a"), Study(second, "b")]).studies)
    assert a.types == b.types == ("continuous", "categorical", "continuous")
    assert a.levels == b.levels == {"site": ("a", "b", "c")}
    assert (labels(a, "site"), labels(b, "site")) == (first["site"], second["site"])


def test_types_that_disagree_are_refused():
    studies = [Study({"x": [1, 2, 3]}, kind, types=kind) for kind in ("ordinal", "categorical")]
    with pytest.raises(InputError, match="'x' is 'categorical' here, but 'ordinal'"):
        load_studies(studies)
    with pytest.raises(InputError, match="'x' holds labels"):
        load_studies([{"x": NOISE}, {"x": ["low", "high"] * 5}])


def test_ordered_labels():
    values, order = ["mid", "low", "high"] * 20, ("low", "mid", "high")
    for table in (
        study({"x": values}, types={"x": order}).data,
        study({"x": pd.Categorical(values, order, ordered=True)}).data,
    ):
        assert (table.types[1], table.levels["x"], labels(table, "x")) == ("ordinal", order, values)
    assert study({"x": ["10+", "2", "1"] * 20}, types={"x": "ordinal"}).data.levels["x"] == ("1", "2", "10+")
    with pytest.raises(InputError, match="order"):
        study({"x": values}, types={"x": "ordinal"})
    with pytest.raises(InputError, match="data row 3, column 'x': 'high' is not in the order"):
        study({"x": values}, types={"x": ["low", "mid"]})


def test_rename_missing_recode_and_transform():
    columns = {"chol": [0, "lost", *range(100, 158)], "sex": [1, 2] * 30, "junk": ["x", *range(59)]}
    options = {"missing": {"chol": [0, "lost"]}, "recode": {"sex": {1: "m", 2: "f"}}, "drop": ["junk"]}
    table = study(columns, rename={"chol": "ldl"}, transform={"ldl": "log"}, **options).data
    assert table.names == ("y", "ldl", "sex")
    np.testing.assert_array_equal(column(table, "ldl"), [np.nan, np.nan, *np.log(range(100, 158))])
    assert labels(table, "sex") == ["m", "f"] * 30


def test_a_transform_of_the_whole_study_spares_discrete_columns():
    table = load_study(Study({"y": np.exp(NOISE), "treated": [0, 1] * 30}, transform="log")).studies[0].data
    np.testing.assert_allclose(table.values, np.column_stack([NOISE, [0, 1] * 30]))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ID", np.arange(60) * 7 + 5000),
        ("patient_id", np.arange(60) // 3),
        ("count", np.arange(60)),
        ("who", [f"P{number}" for number in range(60)]),
        ("visit", ["2020-01-05", "2020-02-05", "2020-03-05"] * 20),
        ("visit", ["5 Jan 2020", "6 Feb 2020", "31/03/2020"] * 20),
        ("visit", pd.date_range("2020-01-01", periods=60)),
        ("visit", pd.date_range("2020-01-01", periods=60, tz="UTC")),
        ("birth_date", np.arange(60) * 3 + 43_000),
    ],
)
def test_identifiers_and_dates_are_set_aside_and_named(name, values):
    loaded = load_study({"y": NOISE, name: values})
    assert loaded.variables == loaded.studies[0].measured == ("y",)
    assert [name in note for note in loaded.notes] == [True]


@pytest.mark.parametrize(
    ("name", "values"),
    [("site_id", [1, 2, 3] * 20), ("case", [0, 1] * 30), ("lipid", np.arange(60) * 7), ("ID", NOISE**2)],
)
def test_measurements_with_such_names_stay(name, values):
    assert study({name: values}).measured == ("y", name)


def test_a_type_keeps_a_column_that_would_be_set_aside():
    assert study({"week": np.arange(60)}, types={"week": "continuous"}).measured == ("y", "week")


def test_numbers_with_units_are_not_taken_for_labels():
    with pytest.raises(InputError, match="data row 1, column 'x': '60 kg' is text"):
        study({"x": [f"{60 + number} kg" for number in range(60)]})
