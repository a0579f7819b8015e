"""Reversed columns, opposite effects and outlying studies, planted in small systems."""

import pytest

import satcausal as sc
from tests.effects.cases import SYSTEM, draw, planted


def found(report):
    return [(one.kind, one.variables, one.studies, one.outvoted, one.or_reversed) for one in report.differences]


def flagged(given):
    return sorted((flag.variables, flag.studies) for flag in sc.check(given).flags if flag.kind == "reversed")


@pytest.mark.parametrize(
    ("fault", "expected", "words"),
    [
        ({}, [], "No two studies dispute"),
        ({"reverse": "c"}, [("reversed", ("c",), ("s3",), True, ())], "c seems coded the other way round in s3"),
        ({"reverse": "c", "count": 2}, [("reversed", ("c",), ("s1",), False, ())], "No majority"),
        ({"cd": -0.6}, [("opposite", ("c", "d"), ("s3",), True, ())], "no matter of coding"),
        ({"reverse": "f"}, [("opposite", ("d", "f"), ("s3",), True, ("f",))], "or f is coded the other way round"),
        ({"ac": 0.2}, [("size", ("a", "c"), ("s3",), True, ())], "another size in s3"),
    ],
)
def test_conflicts_tell_the_faults_apart(fault, expected, words):
    result = sc.integrate(planted(**fault), support=False)
    report = result.explain_conflicts(effort=0.1)
    assert found(report) == expected
    assert words in " ".join(str(report).split())
    assert any("satcausal conflicts" in note for note in result.notes) == any(one[0] != "size" for one in expected)


def test_two_reversed_neighbours_are_both_named():
    report = sc.integrate(planted(reverse="cd"), support=False).explain_conflicts(effort=0.1)
    assert sorted(one[:3] for one in found(report)) == [("reversed", (name,), ("s3",)) for name in "cd"]


def test_no_column_is_blamed_for_an_edge_that_flips_elsewhere_by_itself():
    """As JNK in Sachs's data."""
    slopes = [{}] * 4 + [{("c", "d"): -0.6}, {("c", "d"): -0.6, ("d", "f"): -0.3}]
    system = {pair: slope for pair, slope in SYSTEM.items() if "e" not in pair}
    given = [sc.Study(draw(system | own, seed=seed), f"s{seed}") for seed, own in enumerate(slopes)]
    report = sc.integrate(given, support=False).explain_conflicts(effort=0.1)
    assert [one[:3] for one in found(report)] == [
        ("opposite", ("c", "d"), ("s4", "s5")),
        ("opposite", ("d", "f"), ("s5",)),
    ]


def test_two_trials_with_opposite_effects_are_a_dispute():
    trials = [sc.Study(draw({("x", "y"): slope}, seed=slope + 1), intervention={"x": "hard"}) for slope in (1, -1)]
    report = sc.integrate(trials).explain_conflicts()
    assert "opposite sign" in str(report) and "No two studies" not in str(report)


def test_check_finds_a_reversed_column_before_a_run():
    assert flagged(planted()) == flagged(planted(cd=-0.6)) == []
    assert flagged(planted(reverse="c")) == [(("c",), ("s3",))]
    assert flagged(planted(2, reverse="c")) == [(("c",), ("s0", "s1"))]
    sites = planted(3)
    for site, labels in zip(sites, ["fm", "fm", "mf"], strict=True):
        site.data["sex"] = [labels[int(value > 0)] for value in site.data.pop("a")]
    assert flagged(sites) == [(("sex",), ("s2",))]
