"""Options that the papers have beside their main procedures."""

import numpy as np
import pytest

import satcausal as sc
from satcausal.learners.adjacency import separators
from satcausal.learners.adjacency.separators import Searches
from satcausal.learners.whole import pc
from satcausal.learners.whole.methods import LEARNERS
from tests.learners.whole.cases import Case, shown


def one_pair_at_a_time(search, size):
    searched = False
    for x in range(search.test.size):
        for y in search.neighbours(x):
            if len(pool := [z for z in search.neighbours(x) if z != y]) >= size:
                searched |= search.sweep([Searches.of([(x, y, pool)])], size)
    return searched


@pytest.mark.parametrize("seed", range(5))
def test_pc_on_several_threads_is_the_published_pc(seed, monkeypatch):
    frame = Case(seed, 16, density=0.25).frame(120)
    monkeypatch.setattr(separators, "THREAD_MICROSECONDS", 0)
    ours = sc.learn(frame, "pc", jobs=2, alpha=0.05).record
    monkeypatch.setattr(pc, "_sweep_in_column_order", one_pair_at_a_time)
    published = sc.learn(frame, "pc", alpha=0.05).record
    assert (ours.edges, ours.separations) == (published.edges, published.separations)


def test_the_cutoff_of_the_majority_rule():
    """a and c are separated by {}, {b}, {d} and {b, d}, less the last, so b is in a third of the sets."""

    class Told(sc.IndependenceTest):
        name = "told"

        def _compute(self, xs, ys, given):
            sets = {(0, 2): [set(), {1}, {3}], (1, 3): [set()], (2, 3): [set()]}
            asked = zip(xs[:, 0].tolist(), ys[:, 0].tolist(), given.tolist(), strict=True)
            log_p = np.array([0.0 if {*z} in sets.get((min(x, y), max(x, y)), []) else -50.0 for x, y, z in asked])
            return sc.Batch(log_p, -log_p, np.full(len(log_p), 100))

    for method in ("mpc", "mpc-stable"):
        assert "b <-- c" in shown(sc.learn(Told("abcd"), method))
        assert "b <-- c" not in shown(sc.learn(Told("abcd"), method, cutoff=0.25))
    with pytest.raises(sc.InputError, match="cutoff is 1"):
        sc.learn(Told("abcd"), "mpc", cutoff=1)


@pytest.fixture(scope="module")
def faint():
    """b holds -ln(1 - r²) / 2 = 0.35 nats of a, and c holds 0.005 of b."""
    a, b, c = np.random.default_rng(0).normal(size=(3, 20_000))
    return {"a": a, "b": a + b, "c": 0.07 * (a + b) + c}


@pytest.mark.parametrize("method", LEARNERS)
def test_every_learner_takes_a_threshold(faint, method):
    counts = [len(shown(sc.learn(faint, method, threshold=threshold))) for threshold in (0.002, 0.01, 0.5)]
    assert counts == [2, 1, 0]


def test_local_learners_and_discrete_data_take_it_too(faint):
    assert sc.blanket(faint, "b").variables == ["a", "c"]
    assert sc.blanket(faint, "b", threshold=0.01).variables == ["a"]
    signs = {name: values > 0 for name, values in faint.items()}
    assert len(sc.learn(signs).edges) > 1
    assert shown(sc.learn(signs, threshold=0.01)) == {"a --- b"}
    with pytest.raises(sc.InputError, match="threshold"):
        sc.learn(Case(0).oracle(), threshold=0.01)
