"""The compiled fit against plain algebra: a general optimiser, every order, and every graph."""

from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy import optimize

import satcausal as sc
from satcausal.core.run import Run
from satcausal.fitting.boss import OrderSearch
from satcausal.fitting.filling import blank, fill, fill_without_model, least_squares, settle
from satcausal.fitting.likelihood import refit
from satcausal.fitting.moments import moments_of
from satcausal.fitting.prior import Prior, Rules
from satcausal.fitting.scores import log_likelihood, score_gains, slopes_of
from satcausal.fitting.walk import Walk
from satcausal.studies.loading import load_studies

NAMES = "ABCDE"


def sample(rng, rows, effects, confounded=(), cut=()):
    noise = rng.normal(size=(rows, len(effects)))
    for pair in confounded:
        noise[:, pair] += 0.8 * rng.normal(size=(rows, 1))
    noise[:, cut] = rng.normal(size=(rows, len(cut)))
    return noise @ np.linalg.inv(np.eye(len(effects)) - effects * ~np.isin(range(len(effects)), cut))


def opened(studies):
    loaded = load_studies(studies, None)
    moments = moments_of(loaded.studies, loaded.variables, bends=False)
    prior = Prior(moments, Rules.of(loaded.knowledge, loaded.variables))
    return moments, prior, prior.space(prior.first_guess())


def plain_log_likelihood(moments, effects, noise):
    """Each block's covariance is the model's, with its targets cut off and its unmeasured rows struck out."""
    total = 0.0
    for block in moments.blocks:
        own, shared, cut = effects.copy(), noise.copy(), list(block.cut)
        own[cut] = shared[cut] = shared[:, cut] = 0
        shared[cut, cut] = 1
        spread = np.linalg.inv(np.eye(len(own)) - own)
        implied = (spread @ shared @ spread.T)[np.ix_(block.columns, block.columns)]
        if np.linalg.eigvalsh(shared).min() <= 0:
            return -1e9
        total -= block.rows / 2 * (np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, block.moments)))
    return total


def three_studies(seed):
    rng = np.random.default_rng(seed)
    effects = np.triu(rng.uniform(0.3, 0.7, (5, 5)) * (rng.random((5, 5)) < 0.5), 1)
    effects[1, 3] = 0
    studies = []
    for number, (measured, cut) in enumerate((("ABCD", []), ("ABDE", [1]), ("BCDE", []))):
        values = sample(rng, 400, effects, [[1, 3]], cut)
        columns = {name: values[:, NAMES.index(name)] for name in measured}
        studies.append(sc.Study(columns, name=str(number), intervention={NAMES[v]: "hard" for v in cut} or None))
    return studies, effects.T != 0


@pytest.mark.parametrize("seed", range(3))
def test_local_refits_reach_the_optimum_of_the_whole_likelihood(seed):
    studies, arrows = three_studies(seed)
    moments, _, _ = opened(studies)
    model = least_squares(fill_without_model(moments, 5), moments, arrows)
    model.hidden[1, 3] = model.hidden[3, 1] = True
    fill(filled := blank(moments), moments, model)
    for _ in range(10):
        settle(filled, moments, model, 10)

    def misfit(numbers):
        effects, noise = np.zeros((5, 5)), np.diag(numbers[:5])
        noise[1, 3] = noise[3, 1] = numbers[5]
        effects[arrows] = numbers[6:]
        return -plain_log_likelihood(moments, effects, noise)

    best = optimize.minimize(misfit, np.r_[np.ones(5), np.zeros(1 + arrows.sum())], method="SLSQP")
    assert plain_log_likelihood(moments, model.effects, model.noise) == pytest.approx(-best.fun, abs=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_graph_gains_what_the_whole_likelihood_does_and_refills_exactly(seed):
    studies, arrows = three_studies(seed)
    moments, _, _ = opened(studies)
    model = least_squares(fill_without_model(moments, 5), moments, arrows)
    fill(filled := blank(moments), moments, model)
    before = plain_log_likelihood(moments, model.effects, model.noise), log_likelihood(filled, moments, model)
    model.arrows[3, 0] ^= True
    model.hidden[1, 3] = model.hidden[3, 1] = True
    gain = refit(filled, model, moments.start, np.array([3, 1]), -1e9, 2)
    assert gain == pytest.approx(plain_log_likelihood(moments, model.effects, model.noise) - before[0], abs=1e-3)
    assert gain == pytest.approx(log_likelihood(filled, moments, model) - before[1], abs=1e-3)
    fill(again := blank(moments), moments, model)
    assert np.allclose(filled.total, again.total) and np.allclose(filled.doubt, again.doubt)


def confounded_model(seed):
    """With a hidden cause at a hard target, and numbers that are not yet the best."""
    studies, arrows = three_studies(seed)
    moments, _, _ = opened(studies)
    model = least_squares(fill_without_model(moments, 5), moments, arrows)
    model.hidden[1, 3] = model.hidden[3, 1] = True
    model.noise[1, 3] = model.noise[3, 1] = 0.2
    fill(filled := blank(moments), moments, model)
    return moments, filled, model


def plain_slope(moments, model, part, a, b):
    def at(step):
        moved = model.copy()
        getattr(moved, part)[a, b] += step
        return plain_log_likelihood(moments, moved.effects, moved.noise)

    return (at(1e-5) - at(-1e-5)) / 2e-5


@pytest.mark.parametrize("seed", range(3))
def test_each_blocks_gradient_is_the_slope_of_its_own_likelihood(seed):
    moments, filled, model = confounded_model(seed)
    numbers = [("effects", *cell) for cell in np.argwhere(model.effects)] + [("noise", v, v) for v in range(5)]
    for block, gradient in zip(moments.blocks, slopes_of(filled, moments, model).gradient, strict=True):
        plain = [plain_slope(replace(moments, blocks=[block]), model, *number) for number in numbers]
        assert gradient == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_score_tests_are_those_of_dense_algebra(seed):
    moments, filled, model = confounded_model(seed)
    sums = filled.rows[:, None, None] * (filled.expected + filled.doubt)
    inverse, rows = np.linalg.inv(model.noise), filled.rows @ ~filled.cut
    gradient, left = np.zeros((2, 5, 5))
    for own, cut in zip(sums, filled.cut, strict=True):
        gradient[~cut] += np.linalg.solve(model.noise[~cut][:, ~cut], (np.eye(5) - model.effects)[~cut] @ own)
    for v, parents in enumerate(model.arrows):
        own = sums[~filled.cut[:, v]].sum(axis=0)
        left[v] = (own - own[:, parents] @ np.linalg.solve(own[parents][:, parents], own[parents])).diagonal()
    shared = (inverse @ (np.eye(5) - model.effects) @ gradient.T / rows - inverse) ** 2
    arrows, hidden = score_gains(filled, moments, model)
    assert arrows[~model.arrows] == pytest.approx(
        (gradient**2 / (2 * inverse.diagonal()[:, None] * (left + 1e-3)))[~model.arrows], rel=1e-3, abs=1e-6
    )
    weight = np.minimum.outer(rows, rows) / (2 * np.outer(inverse.diagonal(), inverse.diagonal()))
    assert hidden == pytest.approx(weight * np.minimum(shared, shared.T))


def test_a_walk_takes_over_the_better_region_of_another_graph_and_closes_no_cycle():
    rng, effects = np.random.default_rng(0), np.zeros((5, 5))
    effects[0, 1] = effects[3, 4] = 0.7
    moments, prior, space = opened([dict(zip(NAMES, sample(rng, 500, effects).T, strict=True))])

    def model_with(*arrows):
        matrix = np.zeros((5, 5), bool)
        for a, b in arrows:
            matrix[b, a] = True
        return least_squares(fill_without_model(moments, 1), moments, matrix)

    walk = Walk(prior, space, model_with((3, 4)), np.arange(5), rng)
    walk.take_from(model_with((1, 0)))
    assert np.argwhere(walk.model.arrows.T).tolist() == [[1, 0], [3, 4]]
    assert walk.order.tolist().index(1) < walk.order.tolist().index(0)
    walk = Walk(prior, space, model_with((0, 2), (2, 1)), np.array([0, 2, 1, 3, 4]), rng)
    walk.take_from(model_with((0, 2), (2, 1), (1, 0)))
    assert not walk.model.arrows[0, 1]


def family_costs(moments, space):
    sums = sum(block.rows * block.moments for block in moments.blocks)
    rows, size = sum(block.rows for block in moments.blocks), len(sums)

    def cost(v, parents):
        left = sums[v, v] - sums[v, parents] @ np.linalg.solve(sums[np.ix_(parents, parents)], sums[parents, v])
        return rows / 2 * np.log(left / rows) + space.price[v, parents].sum()

    others = [[other for other in range(size) if other != v] for v in range(size)]
    return [
        {frozenset(some): cost(v, list(some)) for count in range(size) for some in combinations(others[v], count)}
        for v in range(size)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_order_search_finds_the_best_of_all_orders(seed):
    rng = np.random.default_rng(seed)
    effects = np.triu(rng.uniform(0.3, 0.9, (5, 5)) * rng.choice([-1, 0, 1], (5, 5)), 1)
    moments, _, space = opened([dict(zip(NAMES, sample(rng, 500, effects).T[rng.permutation(5)], strict=True))])
    costs = family_costs(moments, space)
    least = min(
        sum(min(cost for some, cost in costs[v].items() if some <= {*order[:place]}) for place, v in enumerate(order))
        for order in permutations(range(5))
    )
    found = OrderSearch(space, fill_without_model(moments, 1), Run()).best(np.arange(5), 4, rng)
    assert sum(costs[v][frozenset(np.flatnonzero(row))] for v, row in enumerate(found.arrows)) == pytest.approx(
        least, abs=0.01
    )


def test_the_chain_visits_each_arrow_as_often_as_a_sum_over_all_orders_and_graphs_says():
    rng = np.random.default_rng(0)
    effects = np.zeros((4, 4))
    effects[0, 1], effects[1, 2], effects[3, 2] = 0.5, 0.4, 0.17
    moments, prior, space = opened([dict(zip("ABCD", sample(rng, 200, effects).T, strict=True))])
    space = space._replace(hidden_price=np.full((4, 4), np.inf))
    costs, weights = family_costs(moments, space), np.zeros((5, 4))
    origin = sum(min(own.values()) for own in costs)
    for order in permutations(range(4)):
        choices = [[some for some in costs[v] if some <= {*order[: order.index(v)]}] for v in range(4)]
        for graph in product(*choices):
            weight = np.exp(origin - sum(costs[v][some] for v, some in enumerate(graph)))
            weights[4] += weight
            for v, some in enumerate(graph):
                weights[v, list(some)] += weight
    empty = least_squares(fill_without_model(moments, 1), moments, np.zeros((4, 4), bool))
    walk, visits = Walk(prior, space, empty, np.arange(4), rng), np.zeros((4, 4))
    for _ in range(sweeps := 3000):
        walk.sweep()
        visits += walk.model.arrows
    assert np.abs(visits / sweeps - weights[:4] / weights[4]).max() < 0.06
