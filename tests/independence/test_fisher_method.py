import math

import numpy as np
import pytest
from scipy import stats

from satcausal.independence.base import Outcome
from satcausal.independence.fisher_method import Pooled
from satcausal.independence.gaussian import FisherZ
from satcausal.tables.table import Table


def gaussian(names, values):
    return FisherZ(Table(tuple(names), values, ("continuous",) * len(names)))


@pytest.fixture
def tests():
    rng = np.random.default_rng(0)
    return {
        names: gaussian(names, rng.normal(size=(60, 3)) + rng.normal(size=(60, 1)) / 2)
        for names in ("abc", "cba", "abd")
    }


def test_it_is_fishers_method_over_the_studies_that_hold_the_variables(tests):
    pooled = Pooled("abcd", tests, 0.05)
    alone = [tests["abc"](0, 1, [2]), tests["cba"](2, 1, [0])]
    expected = stats.combine_pvalues([math.exp(verdict.log_p) for verdict in alone], method="fisher").pvalue
    assert math.exp(pooled(0, 1, [2]).log_p) == pytest.approx(expected)
    assert (pooled(0, 1, [2]).rows, pooled.studies_behind(0, 1, [2]), pooled.studies_behind(0, 1)) == (120, 2, 3)
    assert pooled(0, [1, 3]).log_p == pytest.approx(tests["abd"](0, [1, 2]).log_p)
    assert pooled(2, 3).outcome is Outcome.UNDECIDABLE


def test_a_study_that_cannot_decide_is_not_counted_as_independence(tests):
    tiny = gaussian("ab", np.array([[0.0, 1], [1, 0], [2, 5]]))
    assert Pooled("ab", {"tiny": tiny, "abc": tests["abc"]}, 0.05)(0, 1).log_p == pytest.approx(
        tests["abc"](0, 1).log_p
    )
    assert Pooled("ab", {"tiny": tiny}, 0.05)(0, 1).outcome is Outcome.UNDECIDABLE


@pytest.mark.parametrize("copied", [{"abc": {"cba": ("a", "b")}}, {"cba": {"abc": ("a", "b")}}])
def test_copied_columns_count_once(tests, copied):
    pooled = Pooled("abc", tests, 0.05, copied)
    assert pooled(0, 1, [2]).log_p == pytest.approx(tests["abc"](0, 1, [2]).log_p)
    assert (pooled.studies_behind(0, 1), pooled.studies_behind(0, 2)) == (2, 2)


def test_it_holds_its_level_where_stacked_rows_would_not():
    rng, names = np.random.default_rng(1), [f"v{number}" for number in range(60)]
    shifted = {str(mean): gaussian(names, rng.normal(mean, 1, (100, 60))) for mean in (0, 3, 6)}
    x, y = np.triu_indices(60, 1)
    log_p = Pooled(names, shifted, 0.05).batch(x, y, np.empty((len(x), 0), np.intp)).log_p
    assert 0.035 < np.mean(log_p < math.log(0.05)) < 0.065
