"""Nothing that was read is written over: not by any command, and not by any `save`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import COMMANDS, main

STUDIES = '[[study]]\ndata = "first.txt"\n[[study]]\ndata = "second.csv"\n[[study]]\nsummary = "site.json"\n'
NETWORK = '{"parameters": {"A": {"intercept": 0, "variance": 1}, "B": {"intercept": 0, "variance": 1}}}'
REFUSED = [
    "integrate s.toml -o second.csv",
    "integrate s.toml -o link.csv",
    "integrate s.toml -o sim/../site.json",
    "integrate s.toml --knowledge known.txt -o known.txt",
    "integrate rows.lp --method asp --facts rows.lp",
    "check s.toml -o first.txt",
    "check s.toml --knowledge known.txt -o known.txt",
    "check told.toml -o known.txt",
    "effect s.toml A B -o first.txt",
    "effect s.toml A B --result result.json -o result.json",
    "stability s.toml -o first.txt",
    "invariant s.toml --target A -o first.txt",
    "predict s.toml -o second.csv",
    "summarise s.toml --study first -o site.json",
    "explain result.json A B -o result.json",
    "explain result.json A B -o first.txt",
    "conflicts result.json -o site.json",
    "suggest result.json -o first.txt",
    "export result.json -o second.csv",
    "export graph.csv -o graph.csv",
    "learn first.txt -o first.txt",
    "learn first.txt --knowledge known.txt -o known.txt",
    "blanket first.txt A -o first.txt",
    "stream second.csv -o second.csv",
    "stream second.csv --state second.csv",
    "simulate sim --network sim/truth.json --overwrite",
    "compare result.json graph.csv -o graph.csv",
    "compare result.json graph.csv -o first.txt",
    "batch grid.toml -o scores.csv",
]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.suffix != ".journal"}


def rows(names, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 4)).cumsum(axis=1), columns=list("ABCD"))[
        list(names)
    ]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sim").mkdir()
    for seed, (name, names) in enumerate({"first.txt": "ABD", "second.csv": "ACD", "rows.lp": "ABC"}.items()):
        rows(names, seed).to_csv(name, index=False)
    rows("ABC", 4).set_axis(["case", "method", "seed"], axis=1).assign(A=rows("A", 5)).to_csv("scores.csv", index=False)
    os.link("second.csv", "link.csv")
    sc.summarise(rows("AB", 3)).save("site.json")
    texts = {"s.toml": STUDIES, "known.txt": 'causes = [["A", "B"]]', "sim/truth.json": NETWORK}
    texts["told.toml"] = 'knowledge = "known.txt"\n' + STUDIES
    texts["grid.toml"] = '[[case]]\ndata = "scores.csv"\n[[method]]\nmethod = "pc"\n'
    for name, text in texts.items():
        Path(name).write_text(text)
    sc.integrate("s.toml").save("result.json")
    sc.learn("first.txt").save("graph.csv")


def test_every_command_is_tried():
    assert {line.split()[0] for line in REFUSED} == set(COMMANDS)


@pytest.mark.parametrize("line", REFUSED)
def test_no_command_overwrites_an_input(line, capsys):
    before = contents()
    with pytest.raises(SystemExit) as end:
        main(line.split())
    assert end.value.code == 2 and "also an input" in capsys.readouterr().err
    assert contents() == before


def experimented():
    learner = sc.ActiveLearner(rows("ACD", 9))
    learner.tell("A", "second.csv")
    return learner


def resumed(learner):
    learner.save("state.json")
    loaded = type(learner).load("state.json")
    loaded.save("state.json")  # its own file is no input of the state
    return loaded


def streamed():
    learner = sc.OnlineLearner(["A", "B"], knowledge="known.txt")
    learner.update(rows("AB", 0))
    return learner


SAVES = {
    "integrate": (lambda: sc.integrate("s.toml"), "second.csv"),
    "by keyword": (lambda: sc.integrate(studies=[sc.Study("first.txt")], knowledge="known.txt"), "known.txt"),
    "glob": (lambda: sc.check(Path().glob("f*.txt")), "first.txt"),
    "from PAGs": (lambda: sc.integrate([sc.learn("second.csv", "fci")], "ion"), "second.csv"),
    "filter": (lambda: sc.integrate("s.toml").filter(status="present"), "second.csv"),
    "effect": (lambda: sc.effect("s.toml", "A", "B", result="result.json"), "result.json"),
    "member": (lambda: sc.load("result.json").member(), "result.json"),
    "explain": (lambda: sc.load("result.json").explain("A", "B"), "first.txt"),
    "conflicts": (lambda: sc.load("result.json").explain_conflicts(), "result.json"),
    "suggest": (lambda: sc.suggest(sc.integrate("s.toml")), "first.txt"),
    "predict": (lambda: sc.predict("result.json"), "second.csv"),
    "stability": (lambda: sc.stability("s.toml", resamples=0), "first.txt"),
    "invariant": (lambda: sc.invariant_causes("s.toml", "A"), "first.txt"),
    "summarise": (lambda: sc.summarise("s.toml", study="first"), "site.json"),
    "compare": (lambda: sc.compare(sc.load("result.json"), "graph.csv"), "graph.csv"),
    "import": (lambda: sc.import_graph("graph.csv"), "graph.csv"),
    "blankets": (lambda: sc.blankets("first.txt")["A"], "first.txt"),
    "neighbours": (lambda: sc.neighbours("first.txt", "A"), "first.txt"),
    "structure": (lambda: sc.local_structure("first.txt", "A"), "first.txt"),
    "equivalent": (lambda: sc.equivalent_blankets("first.txt", "A"), "first.txt"),
    "pairs": (lambda: sc.causal_pairs("first.txt"), "first.txt"),
    "active state": (lambda: sc.ActiveLearner("site.json"), "site.json"),
    "experiment": (lambda: experimented().result(), "second.csv"),
    "experiment, resumed": (lambda: resumed(experimented()).result(), "second.csv"),
    "stream state": (streamed, "known.txt"),
    "stream, resumed": (lambda: resumed(streamed()).result(), "state.json"),
}


@pytest.mark.parametrize("case", SAVES)
def test_no_save_overwrites_an_input(case):
    make, name = SAVES[case]
    answer, before, path = make(), contents(), Path(name).absolute()
    os.chdir("sim")
    with pytest.raises(sc.InputError, match="also an input"):
        answer.save(path)
    os.chdir("..")
    assert contents() == before


def test_an_earlier_output_is_replaced_even_if_something_else_read_it():
    sc.load("result.json")
    main(["learn", "first.txt", "-o", "result.json"])
    assert sc.load("result.json").record.method == "pc-stable"


def test_a_study_file_that_goes_during_the_run_costs_neither_the_result_nor_the_guard():
    result = sc.integrate("s.toml", progress=lambda *_: Path("s.toml").unlink(missing_ok=True))
    assert not Path("s.toml").exists() and Path("second.csv").absolute() in result.inputs
