"""Tables as Tetrad, Stata, SPSS, Qualtrics, REDCap and expression pipelines write them."""

import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal import InputError, Study
from satcausal.studies.loading import load_studies, load_study

SCALE = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often", 5: "Always"}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def answers():
    return pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 3)), columns=["Q1", "Q2", "Q3"])


def table(source):
    return load_study(source).studies[0].data


def notes(source):
    return " ".join(load_study(source).notes)


@pytest.mark.parametrize("mark", ["*", ".a", ".Z", "._"])
def test_marks_for_missing_among_numbers_and_labels(mark, saved):
    found = table(saved(f"dose\tsoil\n1.5\tclay\n{mark}\tsand\n2.5\t{mark}\n0.5\tclay\n"))
    np.testing.assert_array_equal(found.values, [[1.5, 0], [np.nan, 1], [2.5, np.nan], [0.5, 0]])


def test_one_star_is_a_rating_beside_two(saved):
    assert table(saved("price,rating\n1,*\n2,**\n4,***\n3,*\n")).levels["rating"] == ("*", "**", "***")


HEADINGS = {
    "Qualtrics": "Walk?,Sleep?,2 meals?\n" + ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in "123") + "\n",
    "questions": 'Do you walk?,"Sleep, at night?",Rested?\n',
    "one word": "Response,Response,Response\n",
}


@pytest.mark.parametrize("worded", [False, True])
@pytest.mark.parametrize("headings", HEADINGS)
def test_further_rows_of_headings_are_no_cases(headings, worded, answers, saved, tmp_path):
    answers = answers.map(SCALE.get) if worded else answers
    path = saved("Q1,Q2,Q3\n" + HEADINGS[headings] + answers.to_csv(index=False, header=False))
    pd.read_csv(path).to_excel(tmp_path / "book.xlsx", index=False)
    for source in (path, pd.read_csv(path), tmp_path / "book.xlsx"):
        np.testing.assert_array_equal(table(source).values, table(answers).values)
        assert "of headings" in notes(source)


def test_a_row_of_units_is_skipped_but_an_odd_first_case_is_not(saved):
    rows = "".join(f"{'ab'[row % 2]},{row * 7 % 11}.5,{row * 3 % 7}\n" for row in range(20))
    assert table(saved("arm,dose,age\n,mg,years\n" + rows)).rows == 20
    assert table(saved("arm,dose,age\nc,NA,NA\n" + rows)).rows == 21
    for first in ("a,low,old", "c,<0.5,<1"):
        with pytest.raises(InputError, match="line 2, column 'dose'"):
            table(saved(f"arm,dose,age\n{first}\n{rows}"))


def visits(people=30):
    rng = np.random.default_rng(1)
    rows = []
    for person in range(people):
        arm, own = 1 + person % 2, rng.normal(size=2).round(2)
        rows += [(f"P{person}", f"baseline_arm_{arm}", "fm"[person % 3 > 0], own[0], None)]
        rows += [(f"P{person}", f"week_{week}_arm_{arm}", None, own[0] + week, own[1] + week) for week in (1, 2)]
    return pd.DataFrame(rows, columns=["study_no", "redcap_event_name", "sex", "pulse", "outcome"])


def test_redcap_gives_a_case_for_each_record(saved):
    long = visits()
    found = table(path := saved(long.to_csv(index=False)))
    assert found.names == ("sex", "pulse", "outcome") and "one for each record" in notes(path)
    expected = [long.sex[::3] == "m", long.pulse[::3], long.outcome[1::3]]
    np.testing.assert_array_equal(found.values.T, np.array(expected, float))


def test_redcap_is_known_whatever_the_order_and_case_of_its_columns():
    moved = visits().rename(columns={"study_no": "Record ID", "redcap_event_name": "Event Name"}).iloc[:, ::-1]
    np.testing.assert_array_equal(table(moved).values[:, ::-1], table(visits()).values)
    log = {"shop": list("aabb") * 5, "event_name": list("xy") * 10, "spent": np.sin(np.arange(20))}
    assert table(log).rows == 20


def test_redcap_visits_can_be_studies_and_forms_can_repeat():
    long = visits()
    studies = load_studies(Study(long, split_by="redcap_event_name")).studies
    assert [study.data.rows for study in studies] == [15] * 6
    forms = long.drop(columns="redcap_event_name")
    forms.insert(1, "redcap_repeat_instance", [None, 1, 2] * 30)
    np.testing.assert_array_equal(table(forms).values, table(long).values)


@pytest.fixture
def genes():
    values = np.random.default_rng(2).normal(8, 1, (20, 6)).round(2)
    return pd.DataFrame(values, [f"cell{case}" for case in range(20)], ["TP53", "MYC", "EGFR", "KRAS", "AKT1", "PTEN"])


def test_variables_in_rows_are_turned_on_request(genes, saved):
    genes.iloc[3, 2] = np.nan
    described = genes.T.assign(about=[f"protein {name}" for name in genes]).iloc[:, [-1, *range(20)]]
    sources = [saved(genes.T.to_csv()), saved(described.to_csv(), "gct.csv"), genes.T, genes.T.reset_index()]
    for study in [
        *(Study(source, transpose=True) for source in sources),
        Study(genes.T.values, names=genes.columns, transpose=True),
    ]:
        assert table(study).names == tuple(genes.columns)
        np.testing.assert_array_equal(table(study).values, genes.values)


def test_a_row_of_labels_is_turned_too(genes, saved):
    genes["group"] = ["treated", "control"] * 10
    found = table(Study(saved(genes.T.to_csv()), transpose=True))
    assert (found.levels, found.values[:2, -1].tolist()) == ({"group": ("control", "treated")}, [1, 0])


@pytest.mark.parametrize(("corner", "case"), [("", "cell{}"), ("", "GSM10{}"), ("Gene Symbol", "ctrl_{}")])
def test_variables_in_rows_are_never_taken_for_cases_in_silence(corner, case, genes, saved):
    path = saved(genes.rename(index=lambda name: case.format(name[4:])).T.to_csv(index_label=corner))
    with pytest.raises(InputError, match="transpose = true"):
        table(path)
    assert table(Study(path, transpose=False)).rows == 6
    assert "transpose" in notes(saved(genes.rename(index=lambda name: f"{name[4:]}x").T.to_csv()))
    assert "transpose" not in notes(saved(genes.to_csv()))


def labelled(tmp_path, suffix, values, labels, **options):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{suffix}")
    frame = pd.DataFrame({"item": values, "other": np.sin(np.arange(len(values)))})
    write(frame, str(path := tmp_path / f"table.{suffix}"), variable_value_labels={"item": labels}, **options)
    return path


@pytest.mark.parametrize("extra", [{}, {6: "Don't know"}, {-1: "Not applicable"}])
def test_a_scale_that_spss_calls_ordinal_keeps_the_order_of_its_codes(extra, tmp_path):
    path = labelled(tmp_path, "sav", [*SCALE, *SCALE, *extra], SCALE | extra, variable_measure={"item": "ordinal"})
    found = table(path)
    assert (found.types[0], found.levels["item"]) == ("ordinal", tuple(SCALE.values()))
    np.testing.assert_array_equal(found.values[:, 0], [0, 1, 2, 3, 4] * 2 + [np.nan] * len(extra))
    assert table(Study(path, recode={"item": {"Rarely": "Seldom"}})).levels["item"][:2] == ("Never", "Seldom")


@pytest.mark.parametrize("suffix", ["dta", "sav"])
@pytest.mark.parametrize(
    ("answers", "code", "labels", "missing"),
    [
        (range(20, 60), 99, {99: "Refused"}, True),
        (range(20, 60), -2, {-2: "keine Angabe"}, True),
        (range(1, 6), 8, {1: "Never", 5: "Always", 8: "DK"}, True),
        (range(1, 3), 9, {1: "Yes", 2: "No", 9: "Refused"}, True),
        (range(1, 3), 3, {1: "Accepted", 2: "Postponed", 3: "Refused"}, False),
        (range(20, 60), 99, {99: "99 or older"}, False),
        (range(1, 30), 0, {0: "None"}, False),
        (range(1, 7), 9, {1: "Not at all", 9: "Extremely"}, False),
    ],
)
def test_a_code_labelled_as_no_answer_is_missing(suffix, answers, code, labels, missing, tmp_path):
    path = labelled(tmp_path, suffix, [code, *answers, *answers], labels)
    assert np.isnan(table(path).values[:, 0]).tolist() == [missing] + [False] * 2 * len(answers)
    assert (labels[code] in notes(path)) == missing


def test_parquet_keeps_names_that_differ_in_letter_case(tmp_path):
    polars = pytest.importorskip("polars")
    (folder := tmp_path / "year=2020").mkdir()
    polars.DataFrame({"Raf": [1.5, 2, 3], "RAF": [4, 6, 5], "RAF_1": [1, 0, 2]}).write_parquet(folder / "t.parquet")
    assert load_study(folder / "t.parquet").variables == ("Raf", "RAF", "RAF_1")


def test_a_hidden_sheet_is_read_only_by_name(answers, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        answers[:9].to_excel(book, sheet_name="lists", index=False)
        answers.to_excel(book, sheet_name="data", index=False)
        book.book.active, book.sheets["lists"].sheet_state = 1, "hidden"
    assert (table(path).rows, table(Study(path, sheet="lists")).rows) == (60, 9)


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "возраст"), ("cp1250", "příjem"), ("shift_jis", "体重"), ("utf-16-le", "věk")]
)
def test_another_code_page_is_never_garbled_in_silence(encoding, name, saved):
    sources = {
        "data": (f"{name},b\n1,2\n2,5\n4,3\n", {}),
        "correlations": (f",{name},b\n{name},1,.5\nb,.5,1\n", {"n": 50}),
        "statements": (f"x,y,given,relation,weight\n{name},b,,dependent,2\n", {}),
    }
    for key, (text, more) in sources.items():
        options = {key: saved(text.encode(encoding))} | more
        loaded = load_study(Study(**options, encoding=encoding))
        assert name in loaded.variables and "Unicode" not in str(loaded.notes)
        try:
            said = notes(Study(**options))
        except InputError as error:
            said = str(error)
        assert "`encoding`" in said


def test_a_wrong_encoding_is_refused(saved):
    for encoding, words in (("cyrillic-ish", "unknown encoding"), ("utf-8", "not utf-8 text")):
        with pytest.raises(InputError, match=words):
            table(Study(saved("größe,b\n1,2\n".encode("cp1252")), encoding=encoding))


def test_tetrads_knowledge(saved):
    data = dict(
        zip(["age", "sex", "X1", "X2", "blood pressure"], np.random.default_rng(0).normal(size=(5, 30)), strict=True)
    )
    text = """// by hand
        /knowledge
        addtemporal
        2 blood.pressure
        0*- age sex
        1  X*
        forbiddirect
        X2\tX1
        requiredirect
        requiredgroup
        age sex
        X1
    """
    known = load_study(data, saved(text.replace("\n", "\r\n"), "k.txt")).knowledge
    assert known.tiers == (("age", "sex"), ("X1", "X2"), ("blood pressure",))
    assert known.required_edges == (("age", "X1"), ("sex", "X1"))
    within, beyond = {("age", "sex"), ("sex", "age")}, {("age", "blood pressure"), ("sex", "blood pressure")}
    assert set(known.forbidden_edges) == {("X2", "X1"), *within, *beyond}
    commas = saved("/knowledge comma\nforbiddirect\nblood pressure, age", "k.txt")
    assert load_study(data, commas).knowledge.forbidden_edges == (("blood pressure", "age"),)
    for wrong, words in (("addtemporal\n1 aeg", "line 3.*'age'"), ("forbiddirect\nage", "line 3.*a pair")):
        with pytest.raises(InputError, match=words):
            load_study(data, saved(f"/knowledge\n{wrong}", "k.txt"))


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 5_000_000), ("MAX_CELLS", 2_500_000)])
def test_a_packed_file_past_a_limit_is_refused_before_it_is_kept(limit, value, saved, monkeypatch):
    path = saved(gzip.compress(b"a,b\n" + b"0,1\n" * 10_000_000, 1), "big.csv.gz")
    monkeypatch.setattr(f"satcausal.tables.limits.{limit}", value)
    tracemalloc.start()
    with pytest.raises(InputError, match=f"past the limit of {value:,}"):
        sc.check(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


def test_statements_with_a_column_of_remarks_and_a_name_typed_twice(saved):
    loaded = load_study(saved("x,y,given,relation,weight,source\na,tar,,dependent,2,p. 4\nb,Tar,,dependent,3,p. 5\n"))
    assert len(loaded.studies[0].statements) == 2 and "'Tar' with 'tar'" in loaded.notes[0]


def test_words_of_another_script_are_refused_and_western_ones_are_read(saved):
    for encoding, text in (("cp1251", "a,b\nда,1\nнет,2\n"), ("cp1253", "ηλικία,b\n1,2\n"), ("gbk", "体重,b\n1,2\n")):
        with pytest.raises(InputError, match="`encoding`"):
            table(saved(text.encode(encoding)))
    assert table(saved("þýðing,töö,à\n1,2,4\n3,1,2\n".encode("cp1252"))).names == ("þýðing", "töö", "à")
