"""Slopes and their pooling against statsmodels, and the sizes of a result's edges."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.meta_analysis import combine_effects

import satcausal as sc
from satcausal.effects.pooling import Slope, pool, typical_drift
from satcausal.effects.slopes import Regressions, Term
from satcausal.tables.table import Table
from tests.effects.cases import draw

VEE = {("a", "c"): 0.6, ("b", "c"): -0.8, ("c", "d"): 0.5}


def uneven_table(rows=2000):
    rng = np.random.default_rng(0)
    z, groups = rng.normal(size=rows), np.arange(rows) // 10
    x = z + rng.normal(size=rows // 10)[groups]
    y = 2 * x + z + rng.normal(size=rows) * np.abs(x) + 2 * rng.normal(size=rows // 10)[groups]
    return Table(("x", "y", "z"), np.column_stack([x, y, z]), ("continuous",) * 3), groups


@pytest.mark.parametrize("kind", ["quick", "robust", "weights", "clusters"])
def test_slopes_agree_with_statsmodels(kind):
    table, groups = uneven_table()
    weights = np.random.default_rng(1).uniform(0.2, 1.8, table.rows) if kind == "weights" else np.ones(table.rows)
    options = {"quick": {}, "clusters": {"cov_type": "cluster", "cov_kwds": {"groups": groups}}}
    fit = sm.WLS(table.values[:, 1], sm.add_constant(table.values[:, [0, 2]]), weights)
    fit = fit.fit(**options.get(kind, {"cov_type": "HC2"}))
    table = replace(
        table, weights=weights if kind == "weights" else None, clusters=groups if kind == "clusters" else None
    )
    slope = Regressions(table, {}, quick=kind == "quick").slope(Term("x"), Term("y"), ["z"])
    assert slope.estimate == pytest.approx(fit.params[1])
    assert slope.error == pytest.approx(fit.bse[1], rel=0.01)


def test_pooling_agrees_with_statsmodels():
    estimates, errors = np.array([0.2, 0.5, 0.35, 0.9, 0.4]), np.array([0.1, 0.05, 0.2, 0.15, 0.08])
    ours, theirs = pool(list(map(Slope, estimates, errors))), combine_effects(estimates, errors**2, method_re="dl")
    assert (ours.estimate, ours.error) == pytest.approx((theirs.mean_effect_re, theirs.sd_eff_w_re))
    assert (ours.between**2, ours.heterogeneity) == pytest.approx((theirs.tau2, theirs.i2))
    assert np.exp(ours.log_p) == pytest.approx(theirs.test_homogeneity().pvalue)


def test_drift_is_measured_and_widens_an_interval_but_never_past_zero():
    rng = np.random.default_rng(0)
    for drift in (0, 0.25):
        sizes = 0.5 * np.exp(drift * rng.normal(size=(200, 4))) + 0.03 * rng.normal(size=(200, 4))
        assert typical_drift([Slope(size, 0.03) for size in row] for row in sizes) == pytest.approx(drift, abs=0.04)
    plain, wide = pool([Slope(-0.5, 0.2)]), pool([Slope(-0.5, 0.2)], 1)
    assert wide.low < plain.low < plain.high < wide.high < 0


def test_studies_that_agree_closely_outweigh_the_drift_of_other_edges():
    pooled = pool([Slope(-0.73, 0.01), Slope(-0.76, 0.01), Slope(-0.64, 0.04)], 0.67)
    assert -1 < pooled.low < -0.76 and -0.64 < pooled.high < -0.5


def test_edges_have_sizes_whatever_the_units_and_keep_them_in_the_file(tmp_path):
    studies = [draw(VEE, 2000, seed) for seed in range(3)]
    studies[1]["c"] = 2.2 * studies[1]["c"] + 7
    studies[2]["a"] = 1000 * studies[2]["a"]
    result = sc.integrate(studies)
    sizes = {"ac": 0.6 / 2**0.5, "bc": -0.8 / 2**0.5, "cd": 0.5 * (2 / 1.5) ** 0.5}
    for pair, size in sizes.items():
        effect = result.record.edge_between(*pair).effect
        assert effect.low < size < effect.high < effect.low + 0.1
        assert (effect.sign, effect.cause) == ("positive" if size > 0 else "negative", pair[0])
        assert len(effect.by_study) == 3 and effect.log_p > np.log(0.01)
    result.save(tmp_path / "result.json")
    assert sc.load(tmp_path / "result.json").edges == result.edges


def test_opposite_effects_are_mixed_and_not_absent():
    trials = [sc.Study(draw({("x", "y"): slope}, seed=slope + 1), intervention={"x": "hard"}) for slope in (1, -1)]
    (edge,) = sc.integrate(trials).edges
    assert edge.effect.sign == "mixed" and edge.effect.heterogeneity > 0.9
    assert sorted(round(one.size, 1) for one in edge.effect.by_study) == [-0.7, 0.7]


def test_categories_have_a_size_without_a_sign_and_labels_say_which_is_more():
    rng = np.random.default_rng(0)
    group, sex = rng.integers(3, size=1500), rng.integers(2, size=1500)
    y = np.array([0, 1.5, 0])[group] + sex + rng.normal(size=1500)
    record = sc.integrate([{"group": np.array([*"pqr"])[group], "sex": np.array(["f", "m"])[sex], "y": y}]).record
    unsigned, signed = (record.edge_between(name, "y").effect for name in ("group", "sex"))
    assert unsigned.sign == "none" and unsigned.low < (0.5 / 1.5) ** 0.5 < unsigned.high
    assert (signed.sign, signed.higher) == ("positive", {"sex": "m"})


def test_the_size_is_in_the_summary_the_table_and_the_drawing(tmp_path):
    result = sc.integrate([draw(VEE)])
    effect = result.record.edge_between("b", "c").effect
    words = f"{effect.size:.2f} ({effect.low:.2f} to {effect.high:.2f})"
    result.save(tmp_path / "graph.svg")
    assert effect.size < 0 and words in str(result)
    assert words in (tmp_path / "graph.svg").read_text().replace("&#45;", "-")
    row = result.to_frame().set_index(["a", "b"]).loc["b", "c"]
    assert tuple(row[["sign", "size", "size_low", "size_high"]]) == ("negative", effect.size, effect.low, effect.high)


def test_a_study_that_lacks_the_confounder_borrows_its_bias():
    system = {("w", "x"): 1, ("z", "x"): 1, ("z", "y"): 1.5, ("x", "y"): 0.5}
    tables = [draw(system, 3000), draw(system, 3000, 1), draw(system, 3000, 2, hide="z")]
    result = sc.integrate([sc.Study(table, f"s{number}") for number, table in enumerate(tables)])
    effect = result.record.edge_between("x", "y").effect
    assert [one.borrowed for one in effect.by_study] == [None, None, True]
    assert effect.by_study[2].size == pytest.approx(effect.size, abs=0.06)
