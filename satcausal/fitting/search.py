"""The search for the best graph: fill in, search orders, climb on the true likelihood, and adapt to the studies."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.fitting.bends import outweighing, with_mild_terms
from satcausal.fitting.boss import OrderSearch, first_order, obeying
from satcausal.fitting.bounds import largest_effects
from satcausal.fitting.contrasts import hinted_prices, moved_by_experiments
from satcausal.fitting.drift import WIDESPREAD, carried_over, drifting_share, in_common_units
from satcausal.fitting.filling import components, fill_without_model, least_squares, reached, refitted
from satcausal.fitting.merging import merged_by_design, merged_by_study
from satcausal.fitting.moments import Moments
from satcausal.fitting.prior import Prior, Rules, causes_of
from satcausal.fitting.state import NO_OWNER, Filled, Model, Space
from satcausal.fitting.walk import Walk

STRICTNESS = 1.5
"""Filled-in moments overstate their evidence, so the order search pays this multiple
of the price. The climb that follows adds what that leaves out."""
CLEAR_CONTRAST = 6.0
"""The z score at which an experiment's target is put before another variable, for a start."""
STARTS, RESTARTS, RIVALS, FILLINGS, LEAST_FILLINGS = 2, 4, 6, 15, 4
HOT_SWEEPS, HEAT = 4, 2.0
"""Two rivals in three come from a few hot sweeps and a climb, which find hidden causes that are several steps away."""
HIDDEN_BONUS = 2.5
"""A graph that has no hidden cause yet makes the first ones dear, so the rivals get them cheaper."""
PLAIN_DRIFT = 0.5
"""If more than this share of a rough graph's numbers differ between studies, its roughness is not to blame."""
SMALL, LARGE = 60, 400
"""With more variables than the first, the search makes fewer starts and restarts, and past the second fewer rounds."""


class Found(NamedTuple):
    """The `walk` stands at the best graph, on the moments as adapted to it. `rivals` are where other searches ended."""

    walk: Walk
    rivals: list[Model]
    largest_effects: np.ndarray


def search(measured: Moments, rules: Rules, run: Run, rng: np.random.Generator) -> Found:
    measured = merged_by_study(measured)
    # Until the causes of a fixed variable are known, any variable that it was measured with might be one.
    measured = _with_selection(measured, Prior(measured, rules).together[:, : len(measured.names)] > 1)
    steps, best = _Steps(measured, rules, run, rng), None
    rough = steps.rough(rules)
    # Adapting to a wrong graph hides its faults, but climbing without adapting fits real differences with edges.
    if measured.is_normal and not run.expired and _drifting_share(measured, rough) < PLAIN_DRIFT:
        best = steps.from_several_orders(steps.reordered(rough, rough.order, steps.by_experiment))
        best.learn_prior()
        if _drifting_share(measured, best) > WIDESPREAD:
            best = None
    if best is None:
        # Skewed noise curves the regression of a cause on its effect, so directions must come before curves.
        for _ in range(2 if measured.noise_shapes and measured.bends.any() else 0):
            if (heeded := _heeding_noise(measured, rough)).by_noise.any():
                rough = steps.rough(heeded)
                if _drifting_share(measured, rough) < WIDESPREAD:
                    rough = steps.improved(rough)
        measured, _, best = _adapted(measured, rough)
        measured, _, best = _adapted(measured, steps.reordered(best, best.order, steps.by_experiment))
        best = steps.from_several_orders(best)
    for with_hints in (True, False):
        run.report("Fitting a graph", 2 - with_hints, 4)
        measured, carried, best = _adapted(measured, best, with_hints=with_hints, is_good=True)
        if run.expired:
            break
        best = steps.improved(best, reorder=with_hints or len(measured.names) <= LARGE)
    largest = largest_effects(Prior(carried, rules), best.model)
    run.report("Fitting a graph", 3, 4)
    return Found(*steps.with_rivals(best.without_closed_terms()), largest)


class _Steps:
    def __init__(self, measured: Moments, rules: Rules, run: Run, rng: np.random.Generator) -> None:
        self._measured, self._rules, self._run, self._rng = measured, rules, run, rng
        self._thoroughness = run.thoroughness * min(1, SMALL / len(measured.names))
        self._work_left = run.allows(effort.RESTARTING, len(measured.names))
        self.by_experiment = _with_contrasts(measured, rules.after)

    def rough(self, rules: Rules) -> Walk:
        self._run.report("Fitting a graph", 0, 4)
        prior = Prior(merged_by_design(self._measured), rules)
        space, filled = prior.space(prior.first_guess()), self._without_model(prior.moments)
        dear = space._replace(price=2 * space.price)
        walk = self._ordered(prior, dear, filled, first_order(space, filled), self.by_experiment)
        walk.space = space
        return walk

    def reordered(self, walk: Walk, order: np.ndarray, after: np.ndarray) -> Walk:
        found = self._ordered(walk.prior, walk.space, walk.filled, order, after)
        self._climb(found)
        return found

    def improved(self, walk: Walk, *, reorder: bool = True) -> Walk:
        self._climb(walk)
        if not reorder or self._work_left < 0:
            return walk
        return walk.crossed_with(self.reordered(walk, walk.order, self._rules.after))

    def from_several_orders(self, best: Walk) -> Walk:
        best = self.improved(best, reorder=len(best.order) <= LARGE)
        for _ in range(round(STARTS * self._thoroughness)):
            if not self._run.expired and self._work_left > 0:
                other = self._from_random_order(best)
                best = best.crossed_with(self.reordered(other, other.order, self._rules.after))
        return best

    def with_rivals(self, best: Walk) -> tuple[Walk, list[Model]]:
        rivals = [best.model.copy()]
        for turn in range(round(RIVALS * self._thoroughness)):
            if self._run.expired or (turn and self._work_left < 0):
                break
            other = best.fork(self._rng) if turn % 3 else self._from_random_order(best)
            other.space = best.space._replace(hidden_price=best.space.hidden_price - HIDDEN_BONUS)
            for _ in range(HOT_SWEEPS if turn % 3 else 0):
                other.sweep(HEAT)
            self._work_left -= other.work
            self._climb(other)
            rivals.append(other.model.copy())
            other.learn_prior()
            best.space = other.space
            best = best.crossed_with(other)
        return best, [*rivals, best.model.copy()] if len(rivals) > 1 else []

    def _climb(self, walk: Walk) -> None:
        before = walk.work
        walk.climb(self._run, max(self._work_left, 0) / 2)
        self._work_left -= walk.work - before

    def _from_random_order(self, walk: Walk) -> Walk:
        order = self._rng.permutation(len(walk.order))
        return self._ordered(walk.prior, walk.space, self._without_model(walk.moments), order, self.by_experiment)

    def _without_model(self, moments: Moments) -> Filled:
        return fill_without_model(moments, max(LEAST_FILLINGS, round(FILLINGS * min(1, self._thoroughness))))

    def _ordered(self, prior: Prior, space: Space, filled: Filled, order: np.ndarray, after: np.ndarray) -> Walk:
        strict, restarts = (
            space._replace(price=space.price * STRICTNESS, after=after),
            round(RESTARTS * self._thoroughness),
        )
        found = OrderSearch(strict, filled, self._run.share(quiet=True)).best(order, restarts, self._rng)
        return Walk(prior, space, least_squares(filled, prior.moments, found.arrows), found.order, self._rng)


def in_random_orders(walk: Walk, count: int, run: Run) -> Iterator[np.ndarray]:
    """The best arrows for orders that only knowledge and the experiments constrain."""
    size = len(walk.order)
    known = _with_contrasts(walk.moments, walk.space.after)
    # An edge between variables never measured together is inferred from the rest of the graph being right.
    price = np.where(walk.prior.together > 2, walk.space.price * STRICTNESS, np.inf)
    price = np.where((walk.space.price < 0) | (walk.space.owners[:, 0] == NO_OWNER), walk.space.price, price)
    for _ in range(count):
        if run.expired:
            return
        rank = np.argsort(order := obeying(walk.rng.permutation(size), known))
        fixed = walk.space._replace(price=price, after=rank[:, None] > rank)
        yield OrderSearch(fixed, walk.filled, run).best(order, 0, walk.rng).arrows


def _drifting_share(measured: Moments, walk: Walk) -> float:
    if walk.moments is measured:
        return drifting_share(walk.filled, measured, walk.model)
    return drifting_share(refitted(measured, model := walk.model.copy()), measured, model)


def _heeding_noise(measured: Moments, walk: Walk) -> Rules:
    rules, model = walk.prior.rules, walk.model
    if not measured.noise_shapes:
        return rules
    by_noise = measured.noise_shapes.directions(causes_of(model.arrows, measured.owners), model.hidden)
    return replace(rules, by_noise=by_noise & ~rules.forbidden)


def _with_contrasts(moments: Moments, after: np.ndarray) -> np.ndarray:
    """What an experiment's target plainly moves comes after it, unless that would close a cycle."""
    moved = after | (moved_by_experiments(moments) > CLEAR_CONTRAST)
    _, circle = components(moved, "strong")
    return after | moved & (circle[:, None] != circle)


def _with_selection(moments: Moments, direct: np.ndarray) -> Moments:
    """Holding a variable at one value makes its causes dependent, which must not pass for edges among them."""
    if not any(block.fixed for block in moments.blocks):
        return moments
    blocks = [block._replace(distorted=tuple(reached(direct, block.fixed).tolist())) for block in moments.blocks]
    return replace(moments, blocks=blocks)


def _adapted(
    measured: Moments, walk: Walk, *, with_hints: bool = False, is_good: bool = False
) -> tuple[Moments, Moments, Walk]:
    """The measured moments in their best units, the same carried over to one linear system, and a walk on those.

    Once the graph `is_good`, the shape of the noise along its edges is heeded.
    """
    model, closed = walk.model.copy(), walk.prior.closed
    measured = _with_selection(measured, causes_of(model.arrows, measured.owners))
    filled = refitted(measured, model)
    if (blocks := in_common_units(filled, measured, model)) is not None:
        filled = refitted(measured := replace(measured, blocks=blocks), model)
    if measured.bends.any():
        unadapted = Prior(measured, walk.prior.rules)
        space = unadapted.space(unadapted.census(filled, model), all_bends=True)
        closed = closed & ~outweighing(filled, measured, model, space, walk.prior.rules.by_noise)
        filled = refitted(
            measured,
            model := with_mild_terms(filled, measured, model, space, turning=not walk.prior.rules.by_noise.any()),
        )
    blocks, drifts = carried_over(filled, measured, model, model.arrows & closed)
    moments = replace(measured, blocks=blocks)
    rules = _heeding_noise(measured, walk) if is_good else walk.prior.rules
    if with_hints:
        rules = replace(rules, hints=hinted_prices(Prior(moments, rules), walk.model))
    prior = Prior(
        merged_by_design(moments.discounted() if drifts or not measured.is_normal else moments), rules, closed
    )
    adapted = Walk(prior, walk.space, walk.model, walk.order, walk.rng)
    adapted.learn_prior()
    return measured, moments, adapted
