"""The tools over `fits`, on random families of sets that are checked by listing."""

import random
from itertools import combinations

import pytest

from satcausal.core.run import Run
from satcausal.questions.conflicts.rivals import _HittingSets
from satcausal.records.findings import Finding
from satcausal.solver.assumptions import backbone, grant_most, minimal_core, trimmed_core

ITEMS = list(range(9))
SEEDS = range(25)


def never():
    return False


def clashes_of(seed):
    rng = random.Random(seed)
    return [set(rng.sample(ITEMS, rng.randint(1, 4))) for _ in range(rng.randint(1, 5))]


def asking(clashes):
    """The core is all the clashes that are met, so it is seldom minimal."""

    def fits(assumed):
        met = set().union(*(clash for clash in clashes if clash <= set(assumed)))
        return not met, [item for item in assumed if item in met]

    return fits


@pytest.mark.parametrize("leap", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_minimal_core_clashes_and_no_part_of_it_does(seed, leap):
    fits = asking(clashes_of(seed))
    core, minimal = minimal_core(fits, ITEMS, never, leap=leap)
    assert minimal and not fits(core)[0] and not fits(trimmed_core(fits, ITEMS))[0]
    assert all(fits(list(part))[0] for part in combinations(core, len(core) - 1))


def test_a_core_is_not_called_minimal_after_giving_up_or_stopping():
    core, minimal = minimal_core(lambda assumed: (None, []), ITEMS, never)
    assert sorted(core) == ITEMS and not minimal
    assert minimal_core(asking([{0}]), ITEMS, lambda: True) == (ITEMS, False)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_backbone_is_what_no_model_has(seed):
    models, last = clashes_of(seed), []

    def fits(item):
        last[:] = [model for model in models if item in model][:1]
        return bool(last)

    found = backbone(fits, lambda waiting: last[0].intersection(waiting), ITEMS, never)
    assert found == {item: any(item in model for model in models) for item in ITEMS}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_wishes_granted_fit_and_include_all_that_clash_with_nothing(seed):
    clashes = clashes_of(seed)
    granted = grant_most(asking(clashes), ITEMS, never)
    assert asking(clashes)(granted)[0] and set(ITEMS).difference(*clashes) <= set(granted)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hitting_set_is_the_lightest_and_is_given_up_without_work(seed):
    clashes, rng, run = clashes_of(seed), random.Random(seed), Run()
    findings = [Finding("edge", ("a", str(item)), strength=rng.randint(1, 9)) for item in ITEMS]
    subsets = (set(part) for size in range(len(ITEMS)) for part in combinations(ITEMS, size))
    least = min(sum(findings[item].strength for item in part) for part in subsets if all(part & one for one in clashes))
    with _HittingSets(run) as sets, _HittingSets(run) as late:
        for clash in clashes:
            sets.hit([findings[item] for item in clash])
            late.hit([findings[item] for item in clash])
        assert sum(finding.strength for finding in sets.lightest()) == least
        run.stop()
        assert late.lightest() is None
