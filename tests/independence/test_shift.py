import math

import numpy as np
import pytest
from scipy import stats

from satcausal.independence.shift import ShiftTest
from satcausal.independence.shift_statistics import Moments, _kurtosis_score, normal_theory
from satcausal.studies.contrast import comparable_columns
from satcausal.tables.table import Correlations, Table
from tests.independence.shifts import MECHANISMS, rejections

NAMES = ("x", "y")


def line(seed, rows=400, intercept=0.0, slope=1.0, noise=1.0, centre=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(centre, 1, rows)
    return Table(NAMES, np.column_stack([x, intercept + slope * x + rng.normal(0, noise, rows)]), ("continuous",) * 2)


def summary(table):
    values = table.values
    return Correlations(table.names, np.corrcoef(values.T), table.rows, values.mean(axis=0), values.std(axis=0, ddof=1))


def test_normal_theory_agrees_with_the_exact_f_test_and_scipys_bartlett():
    blocks = [line(0, 60).values, line(1, 90, intercept=0.4, noise=1.3, centre=1).values]

    def residuals(block):
        return block[:, 1] - np.polyval(np.polyfit(*block.T, 1), block[:, 0])

    own, common = sum(np.sum(residuals(block) ** 2) for block in blocks), np.sum(residuals(np.vstack(blocks)) ** 2)
    chow = stats.chi2.isf(stats.f.sf((common - own) / 2 / (own / 146), 2, 146), 2)
    expected = chow + stats.bartlett(*map(residuals, blocks)).statistic
    assert normal_theory(*map(Moments.of, blocks))[:2] == (pytest.approx(expected, rel=0.02), 3)


def test_the_kurtosis_score_is_scipys():
    values = np.random.default_rng(0).standard_t(6, 300)
    assert _kurtosis_score(stats.kurtosis(values, fisher=False), 300) == pytest.approx(stats.kurtosistest(values)[0])


@pytest.mark.parametrize("rows", [120, 400])
@pytest.mark.parametrize("change", [{"intercept": 1}, {"slope": -0.5}, {"noise": 2.5}])
def test_sees_intercepts_slopes_and_variances(change, rows):
    assert ShiftTest(line(0, rows), line(1, rows, **change), NAMES)(1, [0]).log_p < math.log(1e-4)


def test_a_shift_that_a_cause_passes_on_vanishes_given_that_cause_and_costs_power():
    test = ShiftTest(line(0), line(1, centre=2), NAMES)
    assert test(1).log_p < -50 and test(1, [0]).log_p > math.log(0.01)
    assert test(1).power_rows == 800 and test(1, [0]).power_rows == pytest.approx(400, rel=0.15)


def test_summaries_give_what_their_rows_give():
    first, second = line(0), line(1, slope=1.2)
    expected = pytest.approx(ShiftTest(first, second, NAMES)(1, [0]))
    assert ShiftTest(summary(first), summary(second), NAMES)(1, [0]) == expected
    assert ShiftTest(first, summary(second), NAMES)(1, [0]) == expected
    assert comparable_columns(first, Correlations(NAMES, np.eye(2), 50)) == []


@pytest.mark.parametrize("rows", [120, 400])
def test_units_and_the_order_of_the_studies_do_not_matter(rows):
    first, second = line(0, rows), line(1, rows, slope=1.3)
    rescaled = [Table(NAMES, table.values * [1e-7, 1e6] + [1, 1e9], table.types) for table in (second, first)]
    assert ShiftTest(*rescaled, NAMES)(1, [0]) == pytest.approx(ShiftTest(first, second, NAMES)(1, [0]), rel=1e-4)


def test_discrete_columns_are_compared_as_scipy_compares_tables():
    counts = np.array([[50, 30, 20], [30, 40, 35]])
    tables = [Table(("y",), np.repeat([0.0, 1, 2], row)[:, None], ("categorical",)) for row in counts]
    expected = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    assert ShiftTest(*tables, ["y"])(0).log_p == pytest.approx(math.log(expected), rel=0.03)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_holds_its_level_when_only_the_causes_move(mechanism):
    found = rejections(mechanism, 400, 0, repeats=120)
    assert found["rate"] <= 5 / 120 and found["undecidable"] == 0


def test_gaps_cost_only_their_rows_and_too_little_is_undecidable():
    gappy = line(1)
    gappy.values[3:, 0] = np.nan
    test = ShiftTest(line(0), gappy, NAMES)
    assert test(1).rows == 800 and math.isnan(test(1, [0]).log_p)
    assert math.isnan(ShiftTest(line(0, noise=0), line(1, noise=0), NAMES)(1, [0]).log_p)


def test_a_mostly_missing_column_explains_no_shift_away():
    first, second = line(0), line(1, intercept=0.4)
    second.values[39:, 0] = np.nan
    test = ShiftTest(first, second, NAMES)
    assert math.isnan(test(1, [0]).log_p) and not math.isnan(test(0, [1]).log_p)
