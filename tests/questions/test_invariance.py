from itertools import chain, combinations

import numpy as np
import pytest

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.run import Run
from satcausal.independence.shift import ShiftTest
from satcausal.studies.loading import load_studies
from tests.questions.shifted_cases import one_run


def study(seed, a=0, b=0, y=0, effect=0, noise=0):
    """a -> y <- b, y -> effect, with each mean shifted by its keyword."""
    e = np.random.default_rng(seed).normal(size=(4 + noise, 600))
    columns = {"a": a + e[0], "b": b + e[1]}
    columns["y"] = y + columns["a"] - columns["b"] + e[2]
    return columns | {"effect": effect + columns["y"] + 0.3 * e[3]} | {f"n{i}": v for i, v in enumerate(e[4:])}


def shifted(**options):
    return [study(0, **options), study(1, a=1, effect=1, **options), study(2, b=1, **options)]


@pytest.mark.parametrize("noise", [0, 25])
def test_the_causes_are_found_and_the_best_predictor_is_not(noise):
    found = sc.invariant_causes(shifted(noise=noise), "y")
    assert (found.variables, found.fits) == (["a", "b"], True)
    assert max(found.p_values.values()) < 1e-6


def test_skipping_sets_gives_what_trying_all_does():
    studies = [study(3, noise=2), study(4, a=0.4, effect=0.2, noise=2)]
    names = ["a", "b", "effect", "n0", "n1"]
    test = ShiftTest(*(each.data for each in load_studies(studies).studies), [*names, "y"])
    p = {given: np.exp(test(5, given).log_p) for given in chain(*(combinations(range(5), n) for n in range(6)))}
    common = set.intersection(*(set(given) for given in p if p[given] >= 0.01))
    found = sc.invariant_causes(studies, "y")
    assert found.variables == [names[v] for v in sorted(common)] == ["a"]
    assert found.p_values["a"] == pytest.approx(max(p[given] for given in p if 0 not in given))
    assert found.tests < len(p)


def test_random_systems_give_only_direct_causes():
    runs = [one_run(seed, variables=6) for seed in range(12)]
    assert all(found <= direct for found, direct, _ in runs)
    assert sum(len(found) for found, _, _ in runs) > 0


def test_nothing_is_claimed_without_evidence(monkeypatch):
    assert sc.invariant_causes([study(0), study(1)], "y").variables == []
    acted_on = sc.invariant_causes([*shifted(), study(3, y=2)], "y")
    assert (acted_on.variables, acted_on.fits) == ([], False) and "no set fits" in str(acted_on)
    monkeypatch.setattr(Run, "expired", True)
    late = sc.invariant_causes(shifted(), "y")
    assert (late.variables, late.fits, late.complete) == ([], None, False)


def test_a_study_that_declares_to_act_on_the_target_is_left_out():
    trial = sc.Study(study(3, y=2), name="trial", intervention={"y": "soft"})
    found = sc.invariant_causes([*shifted(), trial], "y")
    assert found.variables == ["a", "b"] and "trial" not in found.studies


def test_bad_input():
    with pytest.raises(sc.InputError, match="two studies"):
        sc.invariant_causes([study(0)], "y")
    with pytest.raises(sc.InputError, match="not in every study"):
        sc.invariant_causes(shifted(), "y", candidates=["a", "y"])
    for candidates in (["a", "nothing"], 3, [["a"]]):
        with pytest.raises(sc.InputError, match="candidates: unknown variable"):
            sc.invariant_causes(shifted(), "y", candidates=candidates)


def test_the_command(tmp_path, capsys):
    paths = [str(tmp_path / f"{number}.csv") for number in range(3)]
    for path, columns in zip(paths, shifted(), strict=True):
        np.savetxt(path, np.array(list(columns.values())).T, delimiter=",", header=",".join(columns), comments="")
    main(["invariant", *paths, "--target", "y", "-o", str(tmp_path / "found.json")])
    assert "direct causes: a (p" in capsys.readouterr().out
