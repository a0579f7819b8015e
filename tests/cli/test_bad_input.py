"""Bad input ends with status 2 and one message that has the place and the remedy. An earlier output stays whole."""

import pytest

from satcausal.cli.app import main

GOOD = "age,dose\n" + "".join(f"{30 + row * 7 % 23},{row * 5 % 17}.5\n" for row in range(30))
STUDY = '[[study]]\nname = "trial"\ndata = "good.csv"\n'
MATRIX = '[[study]]\ncorrelations = "other.csv"\nn = 50\n'
CLAIMS, HEADER = '[[study]]\nstatements = "other.csv"\n', "x,y,given,relation,weight\n"

TABLES = {
    "empty file": ("", "is empty", "Give"),
    "only a header": ("a,b\n", "no rows", "Give"),
    "no header": ("1.5,2\n3,4\n", "line 1", "Add a header"),
    "no header over labels": ("m,yes,31\nf,no,45\nm,yes,52\n", "line 1", "Add a header"),
    "short row": ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", "line 4", "2 cells", "Give"),
    "cut-off last row": ("a,b\nx,2\ny,3\nx", "line 4", "Give"),
    "long row": ("a,b\n1,2\n4,5,6\n7,8\n", "line 3", "3 cells", "quote"),
    "text among numbers": ("a,b\n1,2\n3,oops\n5,6\n", "line 3, column 'b'", "'oops'", "missing ="),
    "infinity": ("a,b\n1,2\n3,inf\n5,6\n", "line 3, column 'b'", "Correct"),
    "duplicate name": ("a,b,a \n1,2,3\n4,5,7\n", "columns 1 and 3", "own name"),
    "no name": ("a,,c\n1,2,3\n4,5,7\n", "column 2", "Name it"),
    "open quotation": ('a,b\n1,x\n2,"y\n3,x\n4,y\n', "line 3", "quotation"),
    "nothing varies": ("a,b\n1,2\n1,2\n", "a: constant", "Give"),
    "a matrix as rows": (",a,b,c\na,1,.5,.2\nb,.5,1,.1\nc,.2,.1,1\n", "correlation matrix", "n ="),
    "binary": ("\0\1\2" * 30, "not text", "UTF-8"),
}
STUDY_FILES = {
    "no studies": ("", "", "studies.toml", "[[study]]"),
    "syntax": ("[[study]]\nname = trial\n", "", "line 2", "quotation marks"),
    "backslashes": ('[[study]]\ndata = "C:\\Users\\me.csv"\n', "", "line 2", "forward slashes"),
    "missing file": (STUDY.replace("good", "god"), "", "god.csv", "Did you mean 'good.csv'"),
    "unknown section": (STUDY + "[knowlege]\n", "", "studies.toml", "Did you mean 'knowledge'"),
    "unknown key": (STUDY + "intervension = {}", "", "study 'trial'", "Did you mean 'intervention'"),
    "unknown target": (STUDY + 'intervention = { Dose = "hard" }', "", "intervention", "Did you mean 'dose'"),
    "unknown kind": (STUDY + 'intervention = { dose = "firm" }', "", "'firm'", "hard, soft or activity"),
    "unknown column": (STUDY + 'drop = ["aeg"]', "", "'trial', drop", "Did you mean 'age'"),
    "unknown baseline": (STUDY + 'baseline = "trail"', "", "baseline", "Did you mean 'trial'"),
    "own baseline": (STUDY + 'baseline = "trial"', "", "circle", "Leave"),
    "unknown in knowledge": (STUDY + '[knowledge]\ncauses = [["age", "dos"]]', "", "causes", "Did you mean 'dose'"),
    "flat knowledge": (STUDY + '[knowledge]\ncauses = ["age", "dose"]', "", "causes", "[["),
    "renamed onto another": (STUDY + 'rename = { age = "dose" }', "", "rename", "own name"),
    "one name twice": (STUDY + STUDY, "", "'trial'", "own name"),
    "fixed varies": (STUDY + 'fixed = ["age"]', "", "'age' takes several", "Keep"),
    "no data": ('[[study]]\nname = "trial"', "", "'trial'", "Give one of"),
    "log of zero": (STUDY.replace("good", "other") + 'transform = "log"', GOOD + "0,1\n", "row 31", "log1p"),
    "no n": (MATRIX.replace("n = 50", ""), ",a,b\na,1,.5\nb,.5,1", "number of rows", "n ="),
    "covariances": (MATRIX, ",a,b\na,4,.5\nb,.5,1", "other.csv", "'a' with 'a'", "covariances"),
    "past 1": (MATRIX, ",a,b\na,1,1.5\nb,1.5,1", "'a' with 'b'", "-1 to 1"),
    "not symmetric": (MATRIX, ",a,b\na,1,.5\nb,.4,1", "'a' with 'b'", "Correct one"),
    "not square": (MATRIX, ",a,b,c\na,1,.5,.1\nb,.5,1,.2", "other.csv", "one row for each"),
    "impossible": (MATRIX, ",a,b,c\na,1\nb,.9,1\nc,.9,-.9,1", "eigenvalue", "wrong sign"),
    "unknown relation": (CLAIMS, HEADER + "a,b,,indep,1", "line 2", "'independent'"),
    "negative weight": (CLAIMS, HEADER + "a,b,,dependent,-1", "line 2", "0 or more"),
    "given its own end": (CLAIMS, HEADER + "a,b,a,dependent,1", "line 2", "others as given"),
}


def refusal(folder, capsys, command, source, output="result.json"):
    if not (folder / output).exists():
        (folder / output).write_text("earlier")
    before = (folder / output).read_bytes()
    with pytest.raises(SystemExit) as end:
        main([command, str(folder / source), "-o", str(folder / output)])
    out, message = capsys.readouterr()
    assert (end.value.code, out, message.count("\n")) == (2, "", 1)
    assert (folder / output).read_bytes() == before
    return message


@pytest.mark.parametrize("command", ["integrate", "learn", "check", "summarise"])
@pytest.mark.parametrize("case", TABLES)
def test_bad_table(case, command, tmp_path, capsys):
    content, *expected = TABLES[case]
    (tmp_path / "table.csv").write_text(content)
    message = refusal(tmp_path, capsys, command, "table.csv")
    assert [part for part in ("table.csv", *expected) if part not in message] == []


@pytest.mark.parametrize("case", STUDY_FILES)
def test_bad_study_file(case, tmp_path, capsys):
    content, other, *expected = STUDY_FILES[case]
    for name, text in {"studies.toml": content, "good.csv": GOOD, "other.csv": other}.items():
        (tmp_path / name).write_text(text)
    message = refusal(tmp_path, capsys, "integrate", "studies.toml")
    assert [part for part in expected if part not in message] == []


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.dta", "t.sav", "t.csv.gz", "t.json"])
def test_a_file_that_is_not_what_its_suffix_says(name, tmp_path, capsys):
    (tmp_path / name).write_text(GOOD)
    assert name in refusal(tmp_path, capsys, "integrate", name)


def test_a_missing_file_and_a_folder(tmp_path, capsys):
    assert "no such file" in refusal(tmp_path, capsys, "integrate", "studies.toml")
    assert "readable file" in refusal(tmp_path, capsys, "integrate", ".")
