import csv
import json
import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import satcausal as sc
from satcausal.cli.app import main
from satcausal.core.run import Run
from satcausal.questions.predict.chain_tests import chain_correlation, correlations, matched_correlations
from satcausal.questions.predict.inca import inca
from satcausal.tables.table import Table
from tests.integrators import mag_census
from tests.integrators.overlap_cases import population, small_case


def chain_studies(names=("X", "Y", "Z", "W"), **second):
    """The published example: neighbours on the chain correlate 0.8, 0.5 and 0.6."""
    position = np.cumprod([1, 0.8, 0.5, 0.6])
    matrix = pd.DataFrame(np.minimum.outer(position, position) / np.maximum.outer(position, position), names, names)
    one, two = ([names[0], own, names[3]] for own in names[1:3])
    return [
        sc.Study(correlations=matrix.loc[one, one], n=2000, name="first"),
        sc.Study(correlations=matrix.loc[two, two], n=2000, name="second", **second),
    ]


def p_value(frame, a, b, *given):
    rows = frame[[a, b, *given]].dropna()
    inverse = np.linalg.inv(rows.corr())
    r = -inverse[0, 1] / math.sqrt(inverse[0, 0] * inverse[1, 1])
    return 2 * stats.norm.sf(abs(math.atanh(r)) * math.sqrt(len(rows) - len(given) - 3))


def holds(frame, x, own, w, rule):
    others = [(x, own), (own, w), (x, own, w), (own, w, x)] if rule == "full" else []
    tests = product((frame, frame[[x, own, w]].dropna()), [(x, w), *others])
    return all(p_value(rows, *test) < 0.05 for rows, test in tests) and p_value(frame, x, w, own) > 0.3


@pytest.mark.parametrize("rule", ["full", "minimal"])
def test_the_chain_gives_its_hidden_correlation(rule):
    (found,) = sc.predict(chain_studies(), rule=rule)
    assert (found.a, found.b, found.quadruples, {found.because.x, found.because.w}) == ("Y", "Z", 1, {"X", "W"})
    assert found.correlation == pytest.approx(0.5)
    assert found.matching == pytest.approx(np.array([0.8, 0.3]) @ np.linalg.solve([[1, 0.24], [0.24, 1]], [0.4, 0.6]))
    assert len(found.because.tests) == {"full": 12, "minimal": 4}[rule]


@pytest.mark.parametrize(("rule", "gaps"), [("full", 0), ("full", 0.05), ("minimal", 0)])
def test_the_scan_equals_a_loop_over_all_quadruples(rule, gaps):
    rng, names = np.random.default_rng(0), list("abcdefghijk")
    steps = np.abs(np.subtract.outer(range(11), range(11)))
    whole = pd.DataFrame(rng.multivariate_normal(np.zeros(11), 0.75**steps, 1000), columns=names)  # a Markov chain
    whole = whole.mask(rng.random(whole.shape) < gaps)
    shared, own = "abfjk", ("cgi", "deh")
    frames = {"A": whole[:500][[*shared, *own[0]]], "B": whole[500:][[*shared, *own[1]]]}
    passing = {
        name: {pair for pair in combinations(shared, 2) if holds(frame, pair[0], name, pair[1], rule)}
        for frame, names in zip(frames.values(), own, strict=True)
        for name in names
    }
    expected = {(a, b): len(passing[a] & passing[b]) for a, b in product(*own) if passing[a] & passing[b]}
    found = sc.predict([sc.Study(frame, name=name) for name, frame in frames.items()], rule=rule, alpha=0.05)
    assert expected and {(one.a, one.b): one.quadruples for one in found} == expected
    for test in (because := found[0].because).tests:
        rows = frames[test.study].filter([because.x, because.a, because.b, because.w]).dropna()
        assert math.exp(test.log_p) == pytest.approx(p_value(rows, *test.variables, *test.given))


def test_a_variable_measured_in_few_rows_does_not_pass_for_a_separator():
    rng, studies = np.random.default_rng(3), []
    for own in "ab":
        x = rng.normal(size=3000)
        columns = {"x": x, "w": 0.1 * x + rng.normal(size=3000)}
        columns |= {f"{own}{number}": rng.permutation([*rng.normal(size=60), *[np.nan] * 2940]) for number in range(5)}
        studies.append(sc.Study(columns, name=own))
    found = sc.predict(studies, rule="minimal")
    assert found.record.pairs == 25 and not found


def test_with_perfect_tests_both_rules_agree_and_are_right():
    fired = 0
    for case in (small_case(seed, 6) for seed in range(150)):
        if len(case.measured) > 1:
            full, minimal = (inca(case.studies(), Run(), rule=rule).predictions for rule in ("full", "minimal"))
            assert [(one.a, one.b) for one in full] == [(one.a, one.b) for one in minimal]
            for one in full:
                fired += 1
                seen_whole = mag_census.statements(type(case)(case.arcs, [case.variables]))
                assert seen_whole[(*sorted(map(case.variables.index, (one.a, one.b))), ())]
    assert fired


def test_the_strength_abstains_where_neither_order_gives_a_correlation():
    assert np.isnan(chain_correlation(*np.array([0.9, 0.9, 0.9, -0.9])))
    assert np.isnan(chain_correlation(*np.array([0.2, 0.2, 0.8, 0.8])))


def test_matching_is_exact_where_the_shared_variables_separate_the_pair():
    matrix = population({("C", "A"): 0.7, ("D", "A"): 0.4, ("C", "D"): 0.5, ("D", "B"): -0.9}).values
    assert matched_correlations(matrix[:1, 2:], matrix[2:, 2:], matrix[2:, 1:2]) == pytest.approx(matrix[:1, 1:2])


def test_correlations_with_gaps_equal_those_of_pandas():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((80, 4)) < 0.2, np.nan, rng.normal(1e6, 1, (80, 4)))
    found = correlations(Table(tuple("abcd"), values, ("continuous",) * 3 + ("categorical",)))
    assert found[:3, :3] == pytest.approx(pd.DataFrame(values[:, :3]).corr().to_numpy(), abs=1e-8)
    assert np.isnan(found[3]).all()


def test_a_pair_that_some_study_measured_is_not_predicted():
    direct = sc.Study(correlations=np.array([[1, 0.5], [0.5, 1]]), names=["Y", "Z"], n=100, name="third")
    found = sc.predict([*chain_studies(), direct])
    assert not found and "measured together" in found.notes[-1]


def test_time_running_out_is_said():
    found = sc.predict(chain_studies(), time_limit=1e-9)
    assert not found.complete and "INCOMPLETE" in str(found)


@pytest.mark.parametrize(
    ("studies", "options", "message"),
    [
        (chain_studies()[:1], {}, "needs two observational studies"),
        (chain_studies(intervention={"X": "hard"}), {}, "'second' is an experiment"),
        (chain_studies(), {"rule": "ful"}, "Did you mean 'full'"),
        (chain_studies(), {"independent_above": 0.0001}, "independent_above"),
        (chain_studies(), {"max_depth": 2}, "cannot honour 'max_depth'"),
    ],
)
def test_bad_input_is_refused(studies, options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.predict(studies, **options)


def test_the_command_writes_each_format_and_keeps_names_as_text(tmp_path, capsys):
    entries = []
    for study in chain_studies(("X", "=Y", "Z", "W")):
        study.correlations.to_csv(tmp_path / f"{study.name}.csv")
        entries.append(f'[[study]]\nname = "{study.name}"\ncorrelations = "{study.name}.csv"\nn = 2000\n')
    (tmp_path / "studies.toml").write_text("".join(entries))
    outputs = [part for suffix in ("json", "csv", "txt") for part in ("-o", str(tmp_path / f"out.{suffix}"))]
    main(["predict", str(tmp_path / "studies.toml"), *outputs])
    assert "+0.50" in capsys.readouterr().out
    (saved,) = json.loads((tmp_path / "out.json").read_text())["predictions"]
    assert (saved["a"], len(saved["tests"])) == ("=Y", 12)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["a"], float(row["correlation"])) == ("'=Y", pytest.approx(0.5))
    assert "independent given Z" in (tmp_path / "out.txt").read_text()
