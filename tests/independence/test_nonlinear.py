"""The nonlinear test against plain formulas, and `auto` on data that straight lines get wrong."""

import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import satcausal as sc
from satcausal.tables.design_effect import inflation
from tests.independence.tables import drawn, table


def skeleton(columns, **options):
    return {"".join(sorted((edge.a, edge.b))) for edge in sc.learn(columns, **options).edges}


@pytest.mark.parametrize("weighted", [False, True])
def test_two_binary_sides_give_the_sandwich_score_of_their_residuals(weighted):
    rng = np.random.default_rng(0)
    z = rng.integers(4, size=900)
    x = drawn(rng, z - 1.5, 2)
    y = drawn(rng, z - 1.5 + 0.4 * x, 2)
    weights = rng.uniform(0.3, 3, 900) if weighted else np.ones(900)
    data = table(x=("binary", x), y=("binary", y), z=("categorical", z))
    a, b = (side - (np.bincount(z, weights * side) / np.bincount(z, weights))[z] for side in (x, y))
    usual = (weights @ a**2) * (weights @ b**2) * (weights @ weights) / weights.sum() ** 2 * 900 / 896
    expected = (weights @ (a * b)) ** 2 / max(np.square(weights * a * b).sum(), usual)
    found = sc.make_test(replace(data, weights=weights if weighted else None), "nonlinear")(0, 1, [2])
    assert (found.statistic, found.df) == (pytest.approx(expected, rel=1e-4), 1)
    assert found.log_p == pytest.approx(stats.chi2.logsf(expected, 1), rel=1e-4)


def test_the_inflation_is_the_variance_of_a_correlation_over_many_samples():
    rng = np.random.default_rng(0)
    clusters, impulse = np.repeat(np.arange(100), 8), 0.7 ** np.arange(60)
    grouped = rng.normal(size=(60, 100))[:, clusters] + rng.normal(size=(60, 800))
    series = np.array([np.convolve(noise, impulse, "valid") for noise in rng.normal(size=(60, 859))])
    for columns, design in ((grouped, (clusters, False)), (series, (None, True))):
        pairs = np.triu_indices(60, 1)
        factor = inflation(columns - columns.mean(axis=1, keepdims=True), None, *design)[pairs].mean()
        assert factor == pytest.approx(800 * np.corrcoef(columns)[pairs].var(), rel=0.1) and factor > 2.5


def children(effect, rows=1000):
    def make(rng):
        x, a, b = rng.normal(size=(3, rows))
        return {"x": x, "y": effect(x, a), "z": effect(x, b)}, {"xy", "xz"}

    return make


def chain(noise):
    def make(rng):
        return dict(zip("xyz", noise(rng).cumsum(axis=0), strict=True)), {"xy", "yz"}

    return make


def interaction(rng):
    t, (x, noise) = rng.integers(2, size=1000), rng.normal(size=(2, 1000))
    return {"t": t, "x": x, "y": 1.5 * t * x + noise}, {"ty", "xy"}


def contaminated(rng):
    x, y, z = rng.normal(size=(3, 600)).cumsum(axis=0)
    return {"x": x, "y": np.where(rng.random(600) < 0.04, rng.normal(0, 50, 600), y), "z": z}, {"xy", "yz"}


SHAPES = {
    "square": children(lambda x, noise: x * x + noise),
    "step": children(lambda x, noise: 2 * (x > 0.3) + noise),
    "spread": children(lambda x, noise: noise * np.exp(x / 2)),
    "binary": children(lambda x, noise: 1 * (x * x + noise > 1)),
    "slight curve": children(lambda x, noise: x + 0.15 * x * x + noise, 100_000),
    "cauchy": chain(lambda rng: rng.standard_cauchy((3, 600))),
    "pareto": chain(lambda rng: rng.pareto(1.5, (3, 600))),
    "interaction": interaction,
    "contaminated": contaminated,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_default_finds_what_lines_miss(shape):
    cases = [SHAPES[shape](np.random.default_rng(seed)) for seed in range(4)]
    assert sum(skeleton(columns) != edges for columns, edges in cases) <= 1
    assert skeleton(cases[0][0], method="fci") == cases[0][1]


@pytest.mark.parametrize("others", [3, 400])
def test_a_blanket_holds_a_u_shaped_cause(others):
    values = np.random.default_rng(0).normal(size=(600, others + 2))
    values[:, 0] += values[:, 1] ** 2
    assert list(sc.blanket(values, "X1").variables) == ["X2"]


def test_check_names_the_curves():
    columns, _ = SHAPES["square"](np.random.default_rng(0))
    assert "straight lines do not fit x, y and z" in str(sc.check([columns]))


def test_total_conditioning_runs_on_curves():
    columns, edges = SHAPES["square"](np.random.default_rng(0))
    assert skeleton(columns, method="tc") == edges


def test_linear_gaussian_tables_keep_fishers_z():
    rng = np.random.default_rng(0)
    mixing = np.linalg.inv(np.eye(12) - np.triu(rng.uniform(0, 0.8, (12, 12)) * (rng.random((12, 12)) < 0.3), 1))
    tables = (
        table(**dict(zip("abcdefghijkl", (rng.normal(size=(400, 12)) @ mixing).T, strict=True))) for _ in range(100)
    )
    assert sum(sc.choose_test(data).test != "fisher-z" for data in tables) <= 3


def test_level_holds_in_clusters_and_a_few_clusters_still_show_an_effect_within():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(8), 40)

    def log_p(link):
        x, y = rng.normal(size=(2, 8))[:, clusters] + rng.normal(size=(2, 320))
        return sc.make_test(replace(table(x=x, y=y + link * x), clusters=clusters))(0, 1).log_p

    assert np.mean([log_p(0) < math.log(0.05) for _ in range(300)]) < 0.08
    assert all(log_p(0.4) < math.log(0.01) for _ in range(10))


def test_each_test_gives_its_degrees_of_freedom():
    rng = np.random.default_rng(0)
    counted = table(a=("categorical", rng.integers(3, size=500)), b=("categorical", rng.integers(4, size=500)))
    for name in ("g2", "chi2", "mixed", "nonlinear"):
        found = sc.make_test(counted, name)(0, 1)
        assert found.df == 6 and found.log_p == pytest.approx(stats.chi2.logsf(found.statistic, 6))
    assert sc.make_test(table(**dict(zip("abc", rng.normal(size=(3, 50)), strict=True))))(0, 1, [2]).df == 46


def test_the_list_of_tests_has_their_statistics_while_the_data_are_there(tmp_path):
    x, y, z = np.random.default_rng(0).normal(size=(3, 400)).cumsum(axis=0)
    result = sc.learn({"=x": x, "y": y, "z": z})
    result.save(tmp_path / "tests.csv")
    rows = list(csv.DictReader((tmp_path / "tests.csv").open()))
    (separated,) = (row for row in rows if row["finding"] == "separated")
    left = [side - np.polyval(np.polyfit(y, side, 1), y) for side in (x, z)]
    assert len(rows) == 3 and [separated[key] for key in ("x", "y", "given", "df", "n")] == [
        "'=x",
        "z",
        "y",
        "396",
        "400",
    ]
    assert float(separated["statistic"]) == pytest.approx(np.arctanh(np.corrcoef(left)[0, 1]) * 396**0.5, rel=1e-4)
    result.save(tmp_path / "result.json")
    with pytest.warns(sc.FormatLoss, match="need the data"):
        sc.load(tmp_path / "result.json").save(tmp_path / "old_tests.csv")
    result.save(tmp_path / "contests.csv")
    assert (tmp_path / "contests.csv").read_text().startswith("a,marks,b")


def test_the_fit_gives_an_interaction_to_its_effect():
    for seed in range(100, 103):
        columns, edges = interaction(np.random.default_rng(seed))
        assert {edge.a + edge.b for edge in sc.integrate([columns]).edges if edge.probability["status"] > 0.9} == edges
