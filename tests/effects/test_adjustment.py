"""Adjustment sets against the algebra of random linear models, and against every other set."""

import random
from itertools import combinations, permutations

import numpy as np
import pytest

from satcausal.effects.adjustment import Design, for_direct_effect, for_total_effect
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import descendants
from tests.support import random_arcs

SIZE = 6


def model(seed):
    """A graph, a study's design, the direct and total effects without it, and the covariances under it."""
    rng = random.Random(seed)
    arcs = random_arcs(rng, SIZE, 0.4)
    hidden = [pair for pair in combinations(range(SIZE), 2) if rng.random() < 0.12]
    graph = MixedGraph(SIZE, [(a, "-->", b) for a, b in arcs] + [(a, "<->", b) for a, b in hidden])
    direct, noise = np.zeros((SIZE, SIZE)), np.diag([rng.uniform(0.5, 2) for _ in range(SIZE)])
    for a, b in arcs:
        direct[a, b] = rng.uniform(0.5, 1.5)
    cut = rng.sample(range(SIZE), rng.randrange(2))
    for pair in hidden:
        loading = np.array([rng.uniform(0.5, 1.5) * (v in pair and v not in cut) for v in range(SIZE)])
        noise += np.outer(loading, loading)
    mixing = np.linalg.inv(np.eye(SIZE) - direct * ~np.isin(range(SIZE), cut))
    lacking = rng.sample(range(SIZE), rng.randrange(3))
    design = Design(bitset({*range(SIZE)} - {*lacking}), bitset(cut), bitset(cut), fixed=bitset(lacking[1:]))
    return graph, design, direct, np.linalg.inv(np.eye(SIZE) - direct), mixing.T @ noise @ mixing


def regression(covariance, x, y, given):
    """The slope, and its variance for one row."""
    columns = [x, *given]
    inverse = np.linalg.inv(covariance[np.ix_(columns, columns)])
    slopes = inverse @ covariance[columns, y]
    return slopes[0], (covariance[y, y] - slopes @ covariance[columns, y]) * inverse[0, 0]


def valid_sets(covariance, design, x, y, truth):
    others = [v for v in members(design.measured) if v not in (x, y)]
    sets = (given for count in range(len(others) + 1) for given in combinations(others, count))
    fits = {bitset(given): regression(covariance, x, y, [*given, *members(design.fixed)]) for given in sets}
    return {given: variance for given, (slope, variance) in fits.items() if abs(slope - truth) < 1e-9}


@pytest.mark.parametrize("seeds", [range(100), range(100, 200)])
def test_a_set_is_found_just_where_one_gives_the_true_effect(seeds):
    found = refused = 0
    for graph, design, direct, total, covariance in map(model, seeds):
        for x, y in permutations(members(design.measured), 2):
            for find, truth in ((for_total_effect, total[x, y]), (for_direct_effect, direct[x, y])):
                if not descendants(graph, 1 << x) >> y & 1 or abs(truth) < 1e-12:
                    continue
                given, valid = find(graph, x, y, design), valid_sets(covariance, design, x, y, truth)
                assert given in valid if valid else given is None, (graph, design, x, y, find)
                found, refused = found + bool(valid), refused + (not valid)
    assert found > 400 and refused > 100


def test_without_hidden_causes_no_valid_set_is_more_precise():
    compared = 0
    for graph, design, _, total, covariance in map(model, range(600)):
        if design.measured == 2**SIZE - 1 and not any(graph.spouses):
            for x, y in np.argwhere(total - np.eye(SIZE) > 1e-9).tolist():
                if (given := for_total_effect(graph, x, y, design)) is not None:
                    valid = valid_sets(covariance, design, x, y, total[x, y])
                    assert valid[given] < min(valid.values()) + 1e-9
                    compared += len(valid) > 1
    assert compared > 100
