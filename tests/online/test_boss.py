import numpy as np
import pytest

import satcausal as sc
from tests.online.streams import NAMES, marks, pairs, two_stretches


@pytest.mark.parametrize("method", ["boss", "boss-fci"])
def test_a_change_is_followed_and_the_graph_is_that_of_the_estimate(method, tmp_path):
    rows, learner = two_stretches(), sc.OnlineLearner(NAMES, method)
    learner.update(rows[:1500])
    learner.save(tmp_path / "state.json")
    learner = sc.OnlineLearner.load(tmp_path / "state.json")
    learner.update(rows[1500:])
    result, (change,) = learner.result(), learner.changes
    assert (pairs(change.came), pairs(change.went)) == ({"cd"}, {"ac"})
    assert marks(result) == marks(sc.learn(learner.as_study(), method))
    assert "log likelihood" in str(result.explain("c", "d"))


def test_few_rows_and_constant_columns_deny_nothing():
    learner = sc.OnlineLearner(NAMES, "boss")
    for row in two_stretches()[:3]:
        learner.update(row)
        assert not learner.result().complete
    flat = sc.OnlineLearner(NAMES, "boss")
    flat.update(np.column_stack([two_stretches()[:500, :3], np.ones(500)]))
    assert flat.result().variables == ("d", "b", "a")


def test_what_is_about_tests_is_refused():
    with pytest.raises(sc.InputError, match="cannot honour 'max_depth'"):
        sc.OnlineLearner(NAMES, "boss", max_depth=2)
