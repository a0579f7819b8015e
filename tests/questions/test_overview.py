"""What a report holds ready is what the questions themselves answer."""

from itertools import permutations

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.questions.overview import overview
from satcausal.records.overview import ANSWERS


@pytest.mark.parametrize("method", ["combine", "published", "pc-stable", "fci"])
@pytest.mark.parametrize("seed", range(2))
def test_statuses_and_probabilities_are_those_of_the_questions(method, seed):
    studies = sc.simulate(variables=7, studies=2, experiments=1, seed=seed).studies
    if method in ("pc-stable", "fci"):
        result = sc.learn(studies[-seed], method=method)
    else:
        result = sc.integrate(studies, ranking="published" if method == "published" else "pooled")
    found = overview(result.record, Run(effort=10))
    for (x, a), (y, b) in permutations(enumerate(result.variables), 2):
        assert ANSWERS[found.status[x, y]] == result.causes(a, b)
        if method == "combine":
            assert found.probability[x, y] == pytest.approx(result.probability(a, b, "causes"), abs=0.01)


def test_the_traced_effect_is_that_of_the_true_system():
    x, u, v, w = np.random.default_rng(0).normal(size=(4, 5000))
    m, n = 0.8 * x + u, -0.5 * x + v
    y = 0.7 * m + 0.4 * n + w
    study = sc.Study(np.column_stack([x, m, n, y]), names=list("xmny"), name="all")
    result = sc.integrate([study], knowledge={"tiers": [["x"], ["m", "n"], ["y"]]}, no_confounders=True)
    found, pair = overview(result.record, Run()), tuple(map(result.variables.index, "xy"))
    assert abs(found.size[pair] - (0.8 * 0.7 - 0.5 * 0.4) / y.std()) < 2 * found.error[pair] < 0.05
    assert np.isnan(found.size[pair[::-1]])
