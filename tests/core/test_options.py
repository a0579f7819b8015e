"""Options mean the same in every function, and every function makes its tests in the same way."""

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.independence import choose
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.gaussian import FisherZ

INTEGRATORS = ["combine", "csat", "sat", "asp", "ion", "iod", "slpr"]


def chain(names="ABCD", rows=400, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))).cumsum(axis=1), columns=list(names))


class Never(IndependenceTest):
    """Finds no dependence, so that no other test can pass for it."""

    name = "never"

    def __init__(self, data, alpha):
        super().__init__(data.names, alpha)
        self.rows = data.rows

    def _compute(self, xs, ys, given):
        return Batch(np.full(len(xs), -0.1), np.zeros(len(xs)), np.full(len(xs), self.rows))


@pytest.mark.parametrize("method", INTEGRATORS)
def test_numpy_numbers_are_numbers(method):
    studies = [sc.Study(chain()[list(names)], name=names) for names in ("ABC", "BCD")]
    plain, other = (sc.integrate(studies, method, max_depth=zero).record for zero in (0, np.int64(0)))
    assert (other.edges, other.findings, other.tests) == (plain.edges, plain.findings, plain.tests)
    assert other.settings == plain.settings and other.settings["max_depth"] == 0


@pytest.mark.parametrize(
    "bad", [{"max_depth": -1}, {"max_depth": 1.5}, {"alpha": "low"}, {"min_rows_per_cell": -1}, {"test": 3}]
)
@pytest.mark.parametrize(
    "function", [sc.integrate, sc.learn, sc.blankets, sc.stability, sc.fitting_pags, sc.ActiveLearner]
)
def test_a_bad_option_is_refused_before_any_file_is_read(function, bad):
    with pytest.raises(sc.InputError, match=f"{next(iter(bad))} is .*Give"):
        function("no such file.csv", **bad)


@pytest.mark.parametrize("method", INTEGRATORS)
def test_integrators_take_a_users_test(method, tmp_path):
    sc.integrate([chain()], method, test=Never).save(tmp_path / "result.json")
    record = sc.load(tmp_path / "result.json").record
    assert not [edge for edge in record.edges if edge.status == "present"]
    assert record.settings["test"] == record.studies[0].test == "never"


def test_the_other_functions_take_a_users_test(tmp_path):
    assert sc.learn(chain(), test=Never).edges == []
    assert sc.neighbours(chain(), "B", test=Never).variables == []
    assert sc.BlanketSelector(test=Never).fit(chain("ABC"), chain().D).support_.sum() == 0
    report = sc.stability([chain()], resamples=2, test=Never)
    predictions = sc.predict([chain()[list("ABD")], chain(seed=1)[list("ACD")]], test=Never)
    assert not any(claim.present for claim in report.claims) and not predictions
    for answer in (report, predictions):
        answer.save(tmp_path / "answer.json")
        assert '"test": "never"' in (tmp_path / "answer.json").read_text()


def test_a_users_test_is_not_given_a_matrix_for_rows():
    with pytest.raises(sc.InputError, match="needs rows"):
        sc.learn(sc.Study(correlations=chain().corr(), n=400), test=Never)


def test_no_shortcut_stands_in_for_a_subclass():
    class Changed(FisherZ):
        _compute = Never._compute

    assert sc.learn(chain(), "gsbn", test=Changed).edges == []


@pytest.mark.parametrize("columns", [5, 300])
def test_a_registered_test_is_the_one_that_runs_at_any_width(columns, monkeypatch):
    monkeypatch.setitem(choose.TESTS, "never", Never)
    monkeypatch.setitem(choose.CORRELATION_TESTS, "never", Never)
    data = chain([f"V{number}" for number in range(columns)])
    assert sc.blanket(data, "V1", "iamb", test="fisher-z").variables
    assert sc.blanket(data, "V1", "iamb", test="never").variables == []


@pytest.mark.parametrize("kind", ["ordinal", "binary", "skewed", "wide"])
def test_auto_is_the_same_everywhere(kind):
    values = chain([f"V{number}" for number in range(300 if kind == "wide" else 4)])
    study, expected = {
        "ordinal": (sc.Study(values.round().clip(-3, 3), types="ordinal"), "mixed"),
        "binary": (sc.Study(values > 0), "g2"),
        "skewed": (sc.Study(np.exp(values)), "rank"),
        "wide": (sc.Study(values.assign(last=np.exp(values.iloc[:, -1] / 15))), "rank"),
    }[kind]
    assert sc.blanket(study, "V1", "iamb").settings["test"] == sc.check([study]).studies[0].test == expected
    if kind != "wide":
        assert sc.learn(study).record.settings["test"] == sc.integrate([study]).record.studies[0].test == expected


@pytest.mark.parametrize("kind", ["active", "stream"])
def test_a_saved_learner_asks_for_its_users_test_again(kind, tmp_path):
    class Mine(Never):
        needs_rows = False

    if kind == "active":
        learner = sc.ActiveLearner(chain(), test=Mine)
    else:
        learner = sc.OnlineLearner(list("ABCD"), test=Mine)
        learner.update(chain())
    learner.save(path := tmp_path / "state.json")
    with pytest.raises(sc.InputError, match="ran with the test 'never'"):
        type(learner).load(path)
    result = type(learner).load(path, test=Mine).result()
    assert result.edges == [] and result.record.settings["test"] == "never"


def test_a_batch_takes_a_users_test(tmp_path):
    grid = {"case": [{"variables": 4}], "method": [{"method": "combine", "test": Never}]}
    sc.batch(grid, journal=tmp_path / "journal").save(tmp_path / "table.json")
    assert [row["edges"] for row in sc.BatchTable.load(tmp_path / "table.json").rows] == [0]
