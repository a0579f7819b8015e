"""The search for the best graph: fill in, search orders, climb on the true likelihood, and adapt to the studies."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from satcausal.core.run import Run
from satcausal.fitting.bends import outweighing, with_mild_terms
from satcausal.fitting.boss import OrderSearch, first_order
from satcausal.fitting.bounds import largest_effects
from satcausal.fitting.contrasts import hinted_prices, moved_by_experiments
from satcausal.fitting.drift import carried_over, in_common_units
from satcausal.fitting.filling import fill_without_model, least_squares, refitted
from satcausal.fitting.moments import Moments
from satcausal.fitting.prior import Prior, Rules
from satcausal.fitting.state import Filled, Space
from satcausal.fitting.walk import Walk

STRICTNESS = 1.5
"""Filled-in moments overstate their evidence, most before there is a graph, so the order search pays these multiples
of the price. The climb that follows adds what that leaves out."""
CLEAR_CONTRAST = 6.0
"""The z score at which an experiment's target is put before another variable, for a start."""
STARTS, ADAPTATIONS, RESTARTS = 4, 4, 4
REHEATINGS, HOT_SWEEPS, HEAT = 4, 4, 2.0
SMALL = 60
"""With more variables than this, the search makes fewer starts and restarts."""


def search(measured: Moments, rules: Rules, run: Run, rng: np.random.Generator) -> tuple[Walk, np.ndarray]:
    """A walk that stands at the best graph found, on the moments as adapted to it, and the `largest_effects`."""
    size = len(measured.names)
    thoroughness = run.effort * min(1, SMALL / size)
    starts, restarts = max(1, round(STARTS * thoroughness)), round(RESTARTS * thoroughness)
    prior, quiet = Prior(measured, rules), run.share(quiet=True)
    space, by_experiment = prior.space(prior.first_guess()), _with_contrasts(measured, rules.after)

    def ordered(prior: Prior, space: Space, filled: Filled, order: np.ndarray, after: np.ndarray) -> Walk:
        strict = space._replace(price=space.price * STRICTNESS, after=after)
        found = OrderSearch(strict, filled, quiet).best(order, restarts, rng)
        return Walk(prior, space, least_squares(filled, prior.moments, found.arrows), found.order, rng)

    def reordered(walk: Walk, order: np.ndarray, after: np.ndarray) -> Walk:
        found = ordered(walk.prior, walk.space, walk.filled, order, after)
        found.climb(run)
        return found

    run.report("Fitting a graph", 0, ADAPTATIONS)
    filled = fill_without_model(measured, 4 + round(16 * min(1, thoroughness)))
    # No climbing yet: with hidden causes and unmeasured variables to hand, it would fit the studies' differences.
    best = ordered(prior, space._replace(price=space.price * 2), filled, first_order(space, filled), by_experiment)
    for adaptation in range(ADAPTATIONS):
        if adaptation and run.expired:
            break
        measured, carried, best = _adapted(measured, best, with_hints=adaptation == 2)
        run.report("Fitting a graph", adaptation + 1, ADAPTATIONS)
        if not adaptation:
            best = reordered(best, best.order, by_experiment)
            continue
        best.climb(run)
        best = best.crossed_with(reordered(best, best.order, rules.after))
        for _ in range((starts - 1) * (adaptation == 1)):
            if not run.expired:
                other = ordered(
                    best.prior, best.space, fill_without_model(best.moments, 10), rng.permutation(size), by_experiment
                )
                best = best.crossed_with(reordered(other, other.order, rules.after))
    largest = largest_effects(Prior(carried, rules), best.model)
    best = best.without_closed_terms()
    for _ in range(round(REHEATINGS * thoroughness)):
        hot = best.fork(rng)
        for _ in range(HOT_SWEEPS):
            if not run.expired:
                hot.sweep(HEAT)
        hot.climb(run)
        best = best.crossed_with(hot)
    return best, largest


def _with_contrasts(moments: Moments, after: np.ndarray) -> np.ndarray:
    """What an experiment's target plainly moves comes after it, unless that would close a cycle."""
    moved = after | (moved_by_experiments(moments) > CLEAR_CONTRAST)
    _, circle = sparse.csgraph.connected_components(sparse.csr_array(moved), connection="strong")
    return after | moved & (circle[:, None] != circle)


def _adapted(measured: Moments, walk: Walk, *, with_hints: bool) -> tuple[Moments, Moments, Walk]:
    """The measured moments in their best units, the same carried over to one linear system, and a walk on those."""
    model, closed = walk.model.copy(), walk.prior.closed
    filled = refitted(measured, model)
    if (blocks := in_common_units(filled, measured, model)) is not None:
        filled = refitted(measured := replace(measured, blocks=blocks), model)
    if measured.bends.any():
        unadapted = Prior(measured, walk.prior.rules)
        space = unadapted.space(unadapted.census(filled, model), all_bends=True)
        closed = closed & ~outweighing(filled, measured, model, space)
        filled = refitted(measured, model := with_mild_terms(filled, measured, model, space))
    blocks, drifts = carried_over(filled, measured, model, model.arrows & closed)
    moments = replace(measured, blocks=blocks)
    rules = walk.prior.rules
    if with_hints:
        rules = replace(rules, hints=hinted_prices(Prior(moments, rules), walk.model))
    prior = Prior(moments.discounted() if drifts or not measured.is_normal else moments, rules, closed)
    adapted = Walk(prior, walk.space, walk.model, walk.order, walk.rng)
    adapted.learn_prior()
    return measured, moments, adapted
