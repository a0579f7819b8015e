"""The mixed test against statsmodels, and where it must not decide."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from satcausal.independence import mixed
from satcausal.independence.base import Outcome
from satcausal.independence.choose import make_test
from satcausal.independence.mixed import MixedTest
from tests.independence.tables import all_pair_queries, drawn, table

ROWS = 600


def sample(seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=ROWS)
    return table(
        z=z,
        u=z + rng.normal(size=ROWS),
        v=1e6 + z + rng.normal(size=ROWS),
        two=("binary", drawn(rng, z, 2)),
        three=("categorical", drawn(rng, z, 3)),
        four=("categorical", drawn(rng, z, 4)),
        six=("ordinal", drawn(rng, z, 6)),
    )


def terms(data, names, tested=False):
    blocks = [np.empty((data.rows, 0))]
    for name in names:
        kind, column = data.types[data.names.index(name)], data.values[:, [data.names.index(name)]]
        if kind == "continuous":
            blocks.append(column - column.mean())
        else:
            blocks.append(column ** [1, 2, 3] if tested and kind == "ordinal" else column == np.unique(column)[1:])
    return np.hstack(blocks)


def fits(model, data, response, tested, given, **options):
    without = np.hstack([np.ones((data.rows, 1)), terms(data, given)])
    column = data.values[:, data.names.index(response)]
    designs = without, np.hstack([without, terms(data, tested, tested=True)])
    return [model(column, design).fit(**options) for design in designs]


def ask(data, xs, ys, given, **options):
    return MixedTest(data, **options)(*([data.names.index(name) for name in part] for part in (xs, ys, given)))


@pytest.mark.parametrize("tested", [["v"], ["two"], ["four"], ["six"], ["v", "two"]])
@pytest.mark.parametrize("given", [["z"], ["z", "three"]])
def test_a_continuous_side_gives_the_f_test(tested, given):
    data = sample()
    without, with_it = fits(sm.OLS, data, "u", tested, given)
    found = ask(data, tested, ["u"], given)
    assert found.log_p == pytest.approx(math.log(with_it.compare_f_test(without)[1]), rel=5e-3, abs=1e-4)


@pytest.mark.parametrize(("response", "tested"), [("two", "three"), ("three", "four"), ("four", "six")])
@pytest.mark.parametrize("given", [["z"], ["u", "v"]])
def test_two_discrete_sides_give_the_logistic_likelihood_ratio(response, tested, given):
    data = sample()
    without, with_it = fits(sm.MNLogit, data, response, [tested], given, disp=0)
    statistic = 2 * (with_it.llf - without.llf)
    found = ask(data, [tested], [response], given)
    assert found.statistic == pytest.approx(statistic, abs=1e-3)
    assert found.log_p == pytest.approx(stats.chi2.logsf(statistic, with_it.df_model - without.df_model), abs=1e-3)


def test_many_levels_and_rows_with_gaps_give_the_logistic_likelihood_ratio():
    """Here most indicators are 0 throughout most blocks of rows."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=4000)
    levels = {"five": 5, "seven": 7, "nine": 9}
    columns = {name: ("categorical", drawn(rng, 0.3 * z, count)) for name, count in levels.items()}
    data = table(z=np.where(rng.random(4000) < 0.1, np.nan, z), **columns)
    complete = data.take(~np.isnan(data.values).any(axis=1))
    without, with_it = fits(sm.MNLogit, complete, "five", ["seven"], ["nine", "z"], disp=0)
    found = ask(data, ["seven"], ["five"], ["nine", "z"])
    assert (found.rows, found.df) == (complete.rows, 24)
    assert found.statistic == pytest.approx(2 * (with_it.llf - without.llf), abs=1e-3)


def test_discrete_variables_get_the_whole_table_if_it_is_full_enough_and_else_main_effects():
    data = sample()
    discrete = data.select(["two", "three", "four", "six"])
    assert ask(data, ["two"], ["three"], ["four"]) == make_test(discrete, "g2")(0, 1, [2])
    assert make_test(discrete, "g2")(0, 1, [2, 3]).outcome is Outcome.UNDECIDABLE
    without, with_it = fits(sm.MNLogit, data, "two", ["three"], ["four", "six"], disp=0)
    found = ask(data, ["two"], ["three"], ["four", "six"])
    assert found.statistic == pytest.approx(2 * (with_it.llf - without.llf), abs=1e-3)


def test_level_holds_for_two_categories_with_a_strong_common_cause():
    """Linear regressions of indicator columns reject this true independence most of the time."""
    rng = np.random.default_rng(0)
    log_p = []
    for z in rng.normal(size=(200, 300)):
        x, y = (("categorical", drawn(rng, 3 * z, 3)) for _ in range(2))
        log_p.append(MixedTest(table(x=x, y=y, z=z))(0, 1, [2]).log_p)
    assert stats.kstest(np.exp(log_p), "uniform").pvalue > 0.01


def test_redundant_conditions_change_nothing():
    data = sample()
    columns = {name: pair for name, *pair in zip(data.names, data.types, data.values.T, strict=True)}
    wider = table(**{name: tuple(pair) for name, pair in columns.items()}, twice=2 * data.values[:, 0])
    for x, y in (("u", "four"), ("two", "three")):
        assert ask(wider, [x], [y], ["z", "twice"]).log_p == pytest.approx(ask(data, [x], [y], ["z"]).log_p, abs=1e-4)


def test_a_side_that_the_conditions_determine_is_undecidable():
    rng = np.random.default_rng(0)
    z, w, other = rng.normal(size=(3, ROWS))
    three = ("categorical", drawn(rng, z, 3))
    data = table(z=z, w=w, total=z + w, a=other, zz=other, sign=("binary", z > 0), three=three)
    for rule in (0, 5):
        for x, y in (("total", "a"), ("total", "zz"), ("sign", "three")):
            assert ask(data, [x], [y], ["z", "w"], min_rows_per_cell=rule).outcome is Outcome.UNDECIDABLE


def test_a_side_that_the_other_determines_is_dependent():
    rng = np.random.default_rng(0)
    z, four = rng.normal(size=ROWS), rng.integers(4, size=ROWS)
    data = table(z=z, four=("categorical", four), half=("binary", four > 1), copy=z, other=rng.normal(size=ROWS))
    assert ask(data, ["half"], ["four"], ["z"]).log_p < -300
    assert ask(data, ["z"], ["copy"], ["other"]).dependent


def test_too_few_rows_for_the_parameters_or_of_a_level_is_undecidable_unless_the_rule_is_off():
    rng = np.random.default_rng(0)
    z, u = rng.normal(size=(2, 40))
    kinds = {name: ("categorical", rng.integers(4, size=40)) for name in "abc"}
    data = table(z=z, u=u, rare=("binary", np.arange(40) < 2), **kinds)
    for question in ((["a"], ["b"], ["z"]), (["u"], ["a"], ["b", "c"]), (["u"], ["rare"], [])):
        assert ask(data, *question).outcome is Outcome.UNDECIDABLE
        assert ask(data, *question, min_rows_per_cell=0).independent


@pytest.mark.parametrize("gaps", [0, 0.05, 0.2])
def test_products_of_all_terms_give_the_answers_of_a_regression_on_the_rows(gaps, monkeypatch):
    data = sample()
    data.values[np.random.default_rng(0).random(data.values.shape) < gaps] = np.nan
    data.values[data.values[:, 5] == 2, 0] = np.nan  # so a level of "four" is absent wherever z is asked for
    found = []
    for most in (0, math.inf):
        monkeypatch.setattr(mixed, "MOST_PRODUCTS", most)
        test = MixedTest(data)
        found.append(test.each(all_pair_queries(7)).stacked())
        assert bool(test._products.size) == bool(most)
    np.testing.assert_allclose(*found, rtol=1e-7, atol=1e-7)
