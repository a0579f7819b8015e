import numpy as np
import pandas as pd
import pytest
from scipy import special

import satcausal as sc
from satcausal.fitting import noise
from tests.learners.whole.cases import shown
from tests.learners.whole.noisy_cases import NOISES, sample


def arrows(result):
    return {(e.a, e.b) if e.marks == "-->" else (e.b, e.a) for e in result.edges if e.marks != "---"}


def chain(kind, seed=0, rows=2000):
    return pd.DataFrame(NOISES[kind](np.random.default_rng(seed), (rows, 3)).cumsum(axis=1), columns=list("cba"))


@pytest.mark.parametrize("kind", ["uniform", "exponential", "Laplace"])
def test_the_whole_dag_is_found_even_where_every_pair_is_joined(kind):
    for seed, degree in enumerate((2, 4)):
        frame, arcs, _ = sample(seed, kind, variables=5, degree=degree, rows=5000)
        assert arrows(sc.learn(frame, method="lingam")) == arcs


def test_gaussian_noise_directs_nothing():
    for seed in range(5):
        assert shown(sc.learn(chain("Gaussian", seed), method="lingam")) == {"a --- b", "b --- c"}


@pytest.mark.parametrize("kind", ["uniform", "exponential"])
def test_a_hidden_cause_directs_nothing(kind):
    for seed in range(5):
        hidden, a, b = NOISES[kind](np.random.default_rng(seed), (3, 2000))
        result = sc.learn({"a": hidden + 0.7 * a, "b": hidden + b}, method="lingam")
        assert shown(result) == {"a --- b"}


@pytest.mark.parametrize("seed", [1000, 1003, 1005, 1006, 1009])
def test_no_rule_directs_an_edge_that_a_hidden_cause_made(seed):
    frame, arcs, _ = sample(seed, "exponential", hidden=3)
    result = sc.learn(frame, method="lingam")
    assert len(arrows(result)) > 3 and arrows(result) <= arcs


@pytest.mark.parametrize("kind", NOISES)
def test_the_test_of_the_noise_holds_its_level(kind):
    rng, statistics = np.random.default_rng(0), []
    for _ in range(200):
        pair = NOISES[kind](rng, (2, 500)).cumsum(axis=0)
        statistics.append(500 * noise.both_ways(pair.T - pair.mean(axis=1), 0, 1, np.zeros(2, bool))[0])
    assert 0.01 <= (special.chdtrc(noise.FREEDOM, statistics) < 0.05).mean() <= 0.1


def test_columns_may_be_in_any_order_logged_or_patchy_and_the_result_explains_itself(tmp_path):
    frame = chain("exponential").assign(b=lambda it: np.exp(it.b))
    frame.loc[::10, "a"] = np.nan
    sc.learn(frame, method="lingam").save(tmp_path / "result.json")
    result = sc.load(tmp_path / "result.json")
    assert shown(result) == shown(sc.learn(frame[list("bac")], method="lingam")) == {"b <-- c", "a <-- b"}
    assert "(noise)" in str(result.explain("c", "b", about="direct"))
    assert result.causes("c", "a") == "present" and len(result.graphs()) == 1


def test_knowledge_wins():
    result = sc.learn(chain("uniform"), method="lingam", knowledge={"tiers": [["b"], ["c"]]})
    assert result.causes("c", "b") == "absent"


def test_other_data_are_refused():
    frame = chain("uniform")
    with pytest.raises(sc.InputError, match="continuous"):
        sc.learn(frame.assign(a=frame.a > 0), method="lingam")
    with pytest.raises(sc.InputError, match="needs rows"):
        sc.learn(sc.Study(correlations=frame.corr(), n=100), method="lingam")
