"""A table gives the same study however it was saved."""

import gzip

import numpy as np
import pandas as pd
import pytest

from satcausal import InputError, Study
from satcausal.studies.loading import load_study

ROWS = 40


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "größe": rng.normal(170, 9, ROWS).round(1),
            "blood pressure": rng.integers(90, 160, ROWS),
            "p44/42": rng.normal(0, 3000, ROWS).round(2),
            "pain": rng.choice(["None", "Mild", "Sévère"], ROWS),
            "age band": rng.choice(["18_24", "25_34", "35_44"], ROWS),
        }
    )
    table.loc[3, "größe"] = table.loc[7, "pain"] = None
    return table


def loaded(source):
    return load_study(source).studies[0].data


def assert_holds(table, frame):
    assert table.names == tuple(frame.columns)
    for name, column in zip(table.names, table.values.T, strict=True):
        if name in ("pain", "age band"):
            labels = ["" if np.isnan(code) else table.levels[name][int(code)] for code in column]
            assert labels == frame[name].fillna("").tolist()
        else:
            np.testing.assert_array_equal(column, frame[name])


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_thousands(frame):
    return frame.assign(**{"p44/42": frame["p44/42"].map("{:,.2f}".format)})


FORMS = {
    "clean": text,
    "tabs": lambda frame: text(frame, sep="\t"),
    "bars": lambda frame: text(frame, sep="|"),
    "semicolons": lambda frame: text(frame, sep=";"),
    "decimal commas": lambda frame: text(frame, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: text(frame, decimal=","),
    "thousands commas": lambda frame: text(with_thousands(frame)),
    "thousands points": lambda frame: text(with_thousands(frame), sep=";").translate(str.maketrans(".,", ",.")),
    "typographic minus": lambda frame: text(frame).replace("-", "−"),
    "BOM": lambda frame: text(frame).encode("utf-8-sig"),
    "UTF-16": lambda frame: text(frame, sep="\t").encode("utf-16"),
    "cp1252": lambda frame: text(frame, sep=";", decimal=",").encode("cp1252"),
    "decomposed accents": lambda frame: text(frame).replace("ö", "o\u0308"),
    "Windows line ends": lambda frame: text(frame, lineterminator="\r\n"),
    "old Mac line ends": lambda frame: text(frame, lineterminator="\r"),
    "all quoted": lambda frame: text(frame, quoting=1),
    "blank rows": lambda frame: text(frame).replace("\n", "\n\n,,,,\n", 3),
    "title": lambda frame: "Trial of 2020, all sites\n\n" + text(frame),
    "padded title": lambda frame: "Trial;;;;\n;;;;\n" + text(frame, sep=";"),
    "sep line": lambda frame: "sep=;\n" + text(frame, sep=";"),
    "footer": lambda frame: text(frame) + "Total,1,2,,\nSource: our clinic\n",
    "spaces": lambda frame: text(frame).replace(",", " , "),
    "trailing separators": lambda frame: text(frame).replace("\n", ",\n"),
    "index": lambda frame: text(frame, index=True),
    "R row names": lambda frame: text(frame, index=True, index_label=False),
    "joined files": lambda frame: text(frame[:20]) + text(frame[20:]),
} | {
    f"missing as {spelling}": lambda frame, spelling=spelling: text(frame, na_rep=spelling)
    for spelling in ("NA", "N/A", "NaN", "NULL", ".", "?", "-", "#N/A")
}


@pytest.mark.parametrize("columns", [3, 5], ids=["numbers", "mixed"])
@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_holds_the_same_table(form, columns, frame, tmp_path):
    frame = frame if columns == 5 else frame.iloc[:, :3].dropna()
    content = FORMS[form](frame)
    if columns == 3 and form == "footer":
        content = content.replace(",,\n", "\n")
    (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_holds(loaded(tmp_path / "table.csv"), frame)


def test_gzip(frame, tmp_path):
    (tmp_path / "trial.csv.gz").write_bytes(gzip.compress(text(frame).encode()))
    (study,) = load_study(tmp_path / "trial.csv.gz").studies
    assert study.name == "trial"
    assert_holds(study.data, frame)


def test_a_table_longer_than_one_block(frame, tmp_path, monkeypatch):
    monkeypatch.setattr("satcausal.tables.header.CELLS_AT_ONCE", 1)
    long = pd.concat([frame] * 5, ignore_index=True)
    long.loc[:70, "pain"] = None
    (tmp_path / "long.csv").write_text(text(long, sep=";", decimal=","), encoding="utf-8")
    assert_holds(loaded(tmp_path / "long.csv"), long)


def test_workbook_with_a_cover_and_a_margin(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="cover", index=False)
        frame.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    assert_holds(loaded(tmp_path / "book.xlsx"), frame)


def test_two_sheets_need_a_choice(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame[:20].to_excel(book, sheet_name="early", index=False)
        frame[20:].to_excel(book, sheet_name="late", index=False)
    with pytest.raises(InputError, match="'early', 'late'"):
        loaded(tmp_path / "book.xlsx")
    assert_holds(loaded(Study(tmp_path / "book.xlsx", sheet="late")), frame[20:])


def test_a_merged_cell_fills_its_rows(frame, tmp_path):
    frame = frame.sort_values("age band").iloc[:, ::-1]
    frame.set_index(["age band", "pain"]).to_excel(tmp_path / "book.xlsx", merge_cells=True)
    assert not np.isnan(loaded(tmp_path / "book.xlsx").values[:, 0]).any()


def test_parquet(frame, tmp_path):
    duckdb = pytest.importorskip("duckdb")
    duckdb.from_df(frame.astype({"pain": object, "age band": object})).write_parquet(str(tmp_path / "t[1].parquet"))
    assert_holds(loaded(tmp_path / "t[1].parquet"), frame)


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_labels_are_applied(suffix, frame, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = frame[["größe", "pain"]].rename(columns={"größe": "height"})
    labels = {3: "None", 1: "Mild", 2: "Sévère"}
    coded = frame.assign(pain=frame["pain"].map({label: code for code, label in labels.items()}))
    write = getattr(pyreadstat, f"write_{suffix}")
    write(coded, str(tmp_path / f"table.{suffix}"), variable_value_labels={"pain": labels})
    assert_holds(loaded(tmp_path / f"table.{suffix}"), frame)


def test_tables_in_memory(frame):
    assert_holds(loaded(frame), frame)
    assert_holds(loaded(frame.convert_dtypes()), frame)
    assert_holds(loaded(frame.astype({"pain": "category"})), frame)
    assert_holds(loaded(frame.to_dict("list")), frame)
    assert_holds(loaded(frame.to_records(index=False)), frame)
    assert_holds(loaded(Study(frame.to_numpy(), names=frame.columns)), frame)
    assert_holds(loaded(loaded(frame)), frame)


def test_polars(frame):
    polars = pytest.importorskip("polars")
    assert_holds(loaded(polars.DataFrame(frame.astype(object).where(frame.notna(), None).to_dict("list"))), frame)


def test_the_users_array_is_not_changed():
    values = np.random.default_rng(0).integers(1, 50, (30, 2)).astype(float)
    before = values.copy()
    loaded(Study(values, missing=[values[0, 0]], transform="log"))
    np.testing.assert_array_equal(values, before)


def test_a_number_that_could_be_read_both_ways_needs_a_choice(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a;b\n5;1.234\n7;987\n6;2.500\n")
    with pytest.raises(InputError, match=r"line 2, column 'b': '1.234'.*decimal"):
        loaded(path)
    assert loaded(Study(path, decimal=",")).values[:, 1].tolist() == [1234, 987, 2500]
    assert loaded(Study(path, decimal=".")).values[:, 1].tolist() == [1.234, 987, 2.5]


def test_last_rows_that_only_look_like_totals_stay(tmp_path):
    (tmp_path / "table.csv").write_text("method,error\nmedian,1\nmedian,2\nmean,4\nmean,3\n")
    assert loaded(tmp_path / "table.csv").rows == 4


def test_a_table_without_a_header_takes_names(tmp_path):
    (tmp_path / "table.csv").write_text("1.5,2\n2.5,1\n0.5,7\n")
    assert loaded(Study(tmp_path / "table.csv", names=["a", "b"])).values.tolist() == [[1.5, 2], [2.5, 1], [0.5, 7]]


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 100), ("MAX_COLUMNS", 4), ("MAX_CELLS", 100)])
def test_limits(limit, value, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(f"satcausal.tables.limits.{limit}", value)
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(text(frame).encode()))
    with pytest.raises(InputError, match=f"past the limit of {value}"):
        loaded(tmp_path / "table.csv.gz")
