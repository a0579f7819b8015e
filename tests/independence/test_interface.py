"""What every test promises, and the choice among them."""

import math

import numpy as np
import pytest
from scipy import special, stats

import satcausal as sc
from satcausal.core.errors import InputError
from satcausal.independence.base import Outcome
from satcausal.independence.choose import CORRELATION_TESTS, DISCRETE_TESTS, TESTS, choose_test, make_test
from satcausal.independence.oracle import Oracle
from satcausal.independence.tails import log_chi_square_tail, log_normal_two_sided
from satcausal.tables.table import Correlations, Table
from tests.independence.tables import all_pair_queries, drawn, table

A, B, C, NOISE = range(4)
every_test = pytest.mark.parametrize("name", TESTS)


def chain(name, rows=800):
    """a -> b -> c and an unrelated column, of types that suit the test."""
    rng = np.random.default_rng(1)
    if name.removesuffix("+nonlinear") in CORRELATION_TESTS:
        a, b, c = rng.normal(size=(3, rows)).cumsum(axis=0)
        return table(a=a, b=b, c=c, noise=rng.normal(size=rows))
    a = rng.integers(3, size=rows)
    b = drawn(rng, a - 1, 3)
    c = ("categorical", drawn(rng, b - 1, 3)) if name in DISCRETE_TESTS else b + rng.normal(size=rows)
    return table(a=("categorical", a), b=("ordinal", b), c=c, noise=("binary", rng.integers(2, size=rows)))


def with_values(data, values):
    return Table(data.names, values, data.types)


@every_test
def test_three_outcomes(name):
    test = make_test(chain(name), name)
    assert test(A, C).outcome is Outcome.DEPENDENT
    assert test(A, C, [B]).outcome is Outcome.INDEPENDENT
    starved = make_test(chain(name, rows=4), name)(A, C, [B])
    assert starved.outcome is Outcome.UNDECIDABLE
    assert math.isnan(starved.log_p) and not starved.independent and not starved.dependent


@every_test
def test_a_repeated_or_mirrored_question_is_counted_once(name):
    test = make_test(chain(name), name)
    first = test(A, C, [B, NOISE])
    assert test(C, A, [NOISE, B]) == test([A], {C}, (B, NOISE)) == first
    assert test.count == 1
    test(A, B)
    assert test.count == 2


@every_test
def test_batches_and_other_column_orders_agree_with_single_tests(name):
    data, queries = chain(name), all_pair_queries(4)
    batched = make_test(data, name)
    expected = batched.each(queries).log_p
    assert batched.count == len(queries)
    backwards = make_test(data.select(data.names[::-1]), name)
    assert [backwards(3 - x, 3 - y, [3 - z for z in given]).log_p for x, y, given in queries] == pytest.approx(expected)


@every_test
def test_either_side_may_be_a_set(name):
    test = make_test(chain(name), name)
    assert test([A, NOISE], C).dependent
    assert test([A, NOISE], C, [B]).independent
    assert test([A, B], [C, NOISE]).dependent
    assert test(NOISE, [A, B, C]).independent


@every_test
def test_each_test_uses_its_own_complete_rows(name):
    data = chain(name)
    values = data.values.copy()
    values[:100, A] = values[50:300, NOISE] = np.nan
    test = make_test(with_values(data, values), name)
    assert [test(B, C).rows, test(A, C).rows, test(A, C, [NOISE]).rows, test([A, NOISE], B).rows] == [
        800,
        700,
        500,
        500,
    ]
    if name != "rank" and "nonlinear" not in name:  # whose ranks and knots are taken over all of a column's values
        complete = make_test(with_values(data, values[300:]), name)
        assert test(A, C, [NOISE]).log_p == pytest.approx(complete(A, C, [NOISE]).log_p)


@every_test
def test_a_condition_that_leaves_under_a_tenth_of_the_rows_decides_nothing(name):
    data = chain(name, rows=4000)
    values = data.values.copy()
    values[399:, NOISE] = np.nan
    test = make_test(with_values(data, values), name)
    assert test(A, C, [NOISE]).outcome is Outcome.UNDECIDABLE and test(A, C, [NOISE]).rows == 399
    assert test(A, NOISE, [B]).independent  # these two have no more rows of their own
    assert np.isnan(test.each([(A, C, [B]), (B, C, [NOISE]), (A, B, [C])]).log_p).tolist() == [False, True, False]
    values[399, NOISE] = data.values[399, NOISE]
    assert make_test(with_values(data, values), name)(A, C, [NOISE]).dependent


def test_a_mostly_missing_column_removes_no_edge():
    rng = np.random.default_rng(0)
    a, rare = rng.normal(size=(2, 2000))
    rare[30:] = np.nan
    columns = {"a": a, "b": 0.15 * a + rng.normal(size=2000), "rare": rare}
    assert [(edge.a, edge.b) for edge in sc.learn(columns, method="sgs").edges] == [("a", "b")]


@every_test
def test_columns_never_seen_together_or_constant_where_they_are_cannot_be_decided(name):
    data = chain(name)
    values = data.values.copy()
    values[:400, A] = values[400:, B] = np.nan
    values[400:, NOISE] = 1
    test = make_test(with_values(data, values), name)
    assert test(A, B).outcome is test(A, NOISE).outcome is test(C, NOISE, [A]).outcome is Outcome.UNDECIDABLE


@every_test
def test_log_p_keeps_falling_where_p_underflows(name):
    strong, stronger = (make_test(chain(name, rows), name)(A, B).log_p for rows in (10_000, 20_000))
    assert -math.inf < stronger < 1.5 * strong < -1100


def test_far_tails_equal_closed_forms():
    x = np.array([10.0, 1190, 1210, 5000, 1e6])
    assert log_chi_square_tail(x, np.array(2)) == pytest.approx(-x / 2)
    assert log_chi_square_tail(x, np.array(1)) == pytest.approx(log_normal_two_sided(np.sqrt(x)))
    poisson_sum = special.logsumexp(stats.poisson.logpmf(np.arange(100)[:, None], x / 2), axis=0)
    assert log_chi_square_tail(x, np.array(200)) == pytest.approx(poisson_sum)
    assert log_normal_two_sided(np.array(100.0)) == pytest.approx(-5000 - math.log(100 * math.sqrt(math.pi / 2)))


def test_the_oracle_conditions_on_selection_and_not_on_hidden_causes():
    oracle = Oracle([("h", "a"), ("h", "b"), ("b", "s"), ("c", "s")], observed=["a", "b", "c"], selection=["s"])
    assert oracle(0, 1).dependent and oracle(0, 2).dependent and oracle(0, 2, [1]).independent
    assert oracle([0, 1], 2).dependent


def test_rank_is_unmoved_by_monotone_changes_of_scale():
    data = chain("rank")
    bent = with_values(data, np.exp(data.values))
    assert make_test(bent, "rank")(A, C, [B]) == make_test(data, "rank")(A, C, [B])
    assert make_test(bent, "rank")(A, C, [B]).independent
    scores = stats.norm.ppf(stats.rankdata(data.values.round(), axis=0) / 801)
    tied = make_test(with_values(data, data.values.round()), "rank")
    assert tied(A, B).statistic == pytest.approx(np.arctanh(np.corrcoef(scores.T)[A, B]) * math.sqrt(797))


def test_mutual_information_estimates_the_exact_permutation_p_value():
    x, y = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [5, 1, 1, 5], axis=1)
    data = table(x=("binary", x), y=("binary", y))
    exact = stats.fisher_exact([[5, 1], [1, 5]]).pvalue
    found = make_test(data, "mutual-information", 0.05, 0)(0, 1)
    assert found.independent and found.log_p == pytest.approx(math.log(exact), abs=0.6)
    assert make_test(data, "g2", 0.05, 0)(0, 1).dependent


def test_auto_picks_by_type_and_skew():
    rng = np.random.default_rng(0)
    gaussian = chain("fisher-z")
    skewed_noise = rng.exponential(size=(3, 2000)).cumsum(axis=0)
    scales = {name: ("ordinal", rng.integers(7, size=100)) for name in "abc"}
    expected = [
        (gaussian, "fisher-z"),
        (Correlations(("a", "b"), np.eye(2), 50), "fisher-z"),
        (table(**dict(zip("abc", skewed_noise, strict=True))), "fisher-z"),
        (with_values(gaussian, np.exp(gaussian.values / 3)), "rank"),
        (chain("g2"), "g2"),
        (chain("mixed"), "mixed"),
        (table(**scales), "mixed"),
    ]
    assert [make_test(data).name.removesuffix("+nonlinear") for data, _ in expected] == [name for _, name in expected]
    assert "heavy skew in a, b, c and noise" in choose_test(with_values(gaussian, np.exp(gaussian.values))).reason


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (chain("mixed"), {"test": "fisher-z"}, "'a' is categorical. Use the test 'mixed'"),
        (chain("mixed"), {"test": "rank"}, "'a' is categorical"),
        (chain("mixed"), {"test": "g2"}, "'c' is continuous. Use the test 'mixed'"),
        (chain("mixed"), {"test": "mutual-information"}, "'c' is continuous"),
        (chain("mixed"), {"min_rows_per_cell": -1}, "min_rows_per_cell is -1"),
        (chain("mixed"), {"test": "fisherz"}, "Did you mean 'fisher-z'"),
        (chain("mixed"), {"alpha": 1}, "alpha is 1"),
        (chain("rank"), {"min_rows_per_cell": 0}, "cannot honour min_rows_per_cell"),
        (Correlations(("a", "b"), np.eye(2), 50), {"test": "rank"}, "needs rows"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        make_test(data, **options)


def test_whole_numbers_pass_as_codes_when_a_discrete_test_is_asked_for():
    data = chain("g2")
    untyped = Table(data.names, data.values, ("continuous",) * 4)
    assert make_test(untyped, "g2")(A, C, [B]) == make_test(data, "g2")(A, C, [B])


@pytest.mark.parametrize("function", [make_test, choose_test])
def test_what_is_no_table_is_refused_with_the_remedy(function):
    values = np.random.default_rng(0).normal(size=(50, 2))
    for data in (pytest.importorskip("pandas").DataFrame(values), values, "study.csv"):
        with pytest.raises(InputError, match=r"needs a Table.*Table\(names, values, types\)"):
            function(data)
