"""Exogenous variables, tiers in the searches, and the absence of hidden causes, in every kind of method."""

import random

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.learners.adjacency.separators import Searches
from tests.support import random_arcs

EXOGENOUS = {"exogenous": ["age", "race"]}


@pytest.fixture(scope="module")
def survey():
    hidden, *noise = np.random.default_rng(0).normal(size=(5, 3000))
    age, race = hidden + noise[0], hidden + noise[1]
    bmi = 0.6 * age + noise[2]
    return pd.DataFrame({"age": age, "race": race, "bmi": bmi, "sbp": 0.6 * bmi + noise[3]})


@pytest.mark.parametrize("method", ["combine", "asp", "iod", "fci"])
def test_exogenous_variables_may_be_correlated_and_cause_their_neighbours(survey, method, tmp_path):
    if method == "fci":
        result = sc.learn(survey, method=method, knowledge=EXOGENOUS)
    else:
        result = sc.integrate([survey], method, knowledge=EXOGENOUS)
    result.save(tmp_path / "result.json")
    result = sc.load(tmp_path / "result.json")
    table = result.to_frame().query("status == 'present'")
    assert {*(table.a + table.marks + table.b)} - {"race<->age"} | {"age<->race"} == {
        "age<->race",
        "age-->bmi",
        "bmi-->sbp",
    }
    assert len(table) == 3 and not result.conflicts
    assert (result.causes("age", "sbp"), result.causes("race", "age")) == ("present", "absent")


@pytest.mark.parametrize(
    ("knowledge", "words"),
    [
        ({"exogenous": "age"}, "Write it as exogenous"),
        ({"exogenous": [["age", "race"]]}, "Write it as exogenous"),
        ({"exogenous": ["Age"]}, "Did you mean 'age'"),
        ({"exogenous": ["age"], "causes": [["bmi", "age"]]}, "nothing causes 'age'"),
    ],
)
def test_bad_knowledge_is_refused(survey, knowledge, words):
    with pytest.raises(sc.InputError, match=words):
        sc.learn(survey, knowledge=knowledge)


def test_without_confounders_an_earlier_neighbour_is_a_cause(survey):
    data, tiers = [survey.drop(columns="race")], {"tiers": [["age"], ["bmi", "sbp"]]}
    assert sc.integrate(data, knowledge=tiers).causes("age", "bmi") == "possible"
    result = sc.integrate(data, knowledge=tiers, no_confounders=True)
    assert result.causes("age", "bmi") == "present" and result.probability("age", "bmi", "confounded") == 0
    assert [finding.kind for finding in result.explain("age", "bmi", "confounded").findings] == ["unconfounded"]


@pytest.mark.parametrize("method", ["pc", "pc-stable", "cpc-stable", "fci", "rfci", "sgs", "rai", "tpda", "combine"])
def test_a_later_variable_separates_nothing(survey, method):
    data, late = survey.drop(columns="race"), {"tiers": [["age", "sbp"], ["bmi"]]}
    if method == "combine":
        result = sc.integrate([data], knowledge=late, ranking="published")
    else:
        result = sc.learn(data, method=method, knowledge=late)
    assert result.record.edge_between("age", "sbp") and not any(map(list, result.record.separations))


@pytest.mark.parametrize("seed", range(10))
def test_true_tiers_lose_no_separation(seed):
    rng = random.Random(seed)
    arcs = [(f"v{min(arc)}", f"v{max(arc)}") for arc in random_arcs(rng, 9, 0.3)]
    observed = sorted(rng.sample(sorted({name for arc in arcs for name in arc}), 6))
    tiers = {"tiers": [observed[:2], observed[3:4], observed[4:]]}
    plain, tiered = (sc.learn(sc.Oracle(arcs, observed), method="fci", knowledge=known) for known in (None, tiers))
    assert {frozenset((one.a, one.b)) for one in plain.edges} == {frozenset((one.a, one.b)) for one in tiered.edges}


def test_pools_lose_just_the_later_variables():
    tiers, order = np.array([0, 2, np.nan, 1, 0, 2, 1]), [3, 6, 0, 2, 5, 1, 4]
    around = [(x, y, 1 + order.index(x)) for x in range(7) for y in range(7) if x != y]
    table = [(x, y, start, 5, (order.index(y) - start) % 7) for x, y, start in around]
    with_holes = Searches(np.array(table), np.tile(order, 2))
    without = Searches.of([(x, y, with_holes.pool(place)) for place, (x, y, _) in enumerate(around)])
    for searches in (with_holes, without):
        for place, (x, y, _) in enumerate(around):
            early = [z for z in searches.pool(place) if not (tiers[z] > tiers[x] and tiers[z] > tiers[y])]
            assert searches.without_later(tiers).pool(place) == early
