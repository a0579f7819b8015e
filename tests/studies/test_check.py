"""What `check` flags, and what it leaves alone."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.studies.loading import load_studies
from tests.support import shared


def noise(names, seed=0, rows=200):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def flags(*frames):
    found = sc.check([sc.Study(frame, f"s{number}") for number, frame in enumerate(frames)])
    return {(flag.kind, *flag.variables) for flag in found.flags}


def test_clean_studies_raise_nothing():
    rng = np.random.default_rng(0)
    frames = [
        noise([f"V{number}" for number in range(seed, 40 + seed)], seed).assign(
            arm=[0] * 100 + [1] * 100,
            rare=rng.random(200) < 0.03,
            coin=rng.integers(2, size=200),
            count=rng.poisson(8, 200) + (seed == 9),
            rank=rng.permutation(200),
        )
        for seed in range(8)
    ]
    assert flags(*frames) == set()


@pytest.mark.parametrize(("a", "b"), [("pip2", "PIP2"), ("nodeg", "nodegree"), ("trt", "treat"), ("bp sys", "BP_sys")])
def test_near_names_are_pointed_out_and_never_merged(a, b):
    assert flags(noise(["x", a]), noise(["x", b], 1)) == {("names", *sorted((a, b)))}
    assert flags(noise(["x", a]), noise(["x", b], 1), noise([a, b], 2)) == set()
    assert len(load_studies([noise(["x", a]), noise(["x", b], 1)]).variables) == 3


@pytest.mark.parametrize(
    ("other", "flagged"), [("TYPE A", True), ("type a.", True), ("typea", True), ("type a+", False)]
)
def test_a_label_typed_in_two_ways_is_pointed_out(other, flagged):
    frame = noise("x").assign(group=["type a", "type b"] * 99 + [other] * 2)
    assert flags(frame) == ({("labels", "group")} if flagged else set())


def test_suspicious_values():
    first, second = noise("abcdef"), noise("abcdef", 1)
    first.a = np.where(np.arange(200) < 30, 0, 240 + 40 * first.a)
    second.a = 240 + 40 * second.a
    first.loc[0, "b"] = -999
    first.loc[50:, "c"] = np.nan
    second.d *= 100
    first.e, second.e = np.exp(1.3 * first.e), np.exp(1.3 * second.e)
    first.f, second.f = first.f > 0, 1 + (second.f > 0)
    expected = {("pile", "a"), ("mostly missing", "c"), ("scale", "d"), ("skew", "e"), ("labels", "f")}
    assert flags(first, second) == expected | {("missing code", "b")}


@pytest.mark.parametrize(
    "part", [lambda x: x[:120], lambda x: x[50:170], lambda x: x[::-1], lambda x: np.r_[x[100:], x[:50] + 1]]
)
def test_copied_columns_are_marked_on_the_copy(part):
    source = noise("abc")
    copy = noise("abc", 1, len(part(source.a.to_numpy()))).assign(a=part(source.a.to_numpy()))
    loaded = load_studies([sc.Study(copy, "z"), sc.Study(source, "source")])
    assert [study.copied for study in loaded.studies] == [{}, {"source": ("a",)}]


def test_pairs_never_together_against_brute_force():
    rng = np.random.default_rng(3)
    panels = [sorted(rng.choice(list("abcdefghij"), 4, replace=False)) for _ in range(4)] + [["y", "z"]]
    found = sc.check([sc.Study(noise(panel, seed), str(seed)) for seed, panel in enumerate(panels)])
    pairs = combinations(sorted(found.types), 2)
    assert found.never_together == [pair for pair in pairs if not any(set(pair) <= set(panel) for panel in panels)]
    assert found.linked[-1] == ("4",)


def test_heart():
    paths = sorted(shared("data/heart").glob("*.csv"))
    notes = " ".join(load_studies(paths).notes)
    assert notes.count("chol in switzerland") == notes.count("chol is 0 in 49 of 200 rows in va_long_beach") == 1
    assert sc.check(paths).studies[1].usable["ca"] == 4


def test_lalonde():
    found = sc.check(shared("data/lalonde").glob("*.csv"))
    assert {flag.variables for flag in found.flags if flag.kind == "names"} == {("nodeg", "nodegree"), ("treat", "trt")}


def test_sachs():
    found = sc.check(shared("data/sachs").glob("[01]*.csv"))
    copies = [(flag.variables, [name[:2] for name in flag.studies]) for flag in found.flags if flag.kind == "copied"]
    assert copies == [(("Mek", "Raf"), ["07", "03"]), (("Mek", "Raf"), ["11", "06"])]


def test_the_command(tmp_path, capsys):
    noise(["größe", "b"]).assign(c=1).to_csv(tmp_path / "one.csv", index=False)
    noise(["b", "d\x1b[2J"], 1, 150).to_csv(tmp_path / "two.csv", index=False)
    main(["check", str(tmp_path / "one.csv"), str(tmp_path / "two.csv"), "-o", str(tmp_path / "check.json")])
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["größe", "continuous", "200", "."] in lines
    assert ["c", "constant", "."] in lines
    assert ["-", "d\\x1b[2J", "with", "größe"] in lines
    assert json.loads((tmp_path / "check.json").read_bytes())["flags"][0]["variables"] == ["c"]
