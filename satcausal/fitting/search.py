"""The search for the best graph: fill in, search orders, climb on the true likelihood, and adapt to the studies."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satcausal.core.run import Run
from satcausal.fitting.bends import against_the_noise, outweighing, with_mild_terms, without
from satcausal.fitting.bounds import largest_effects
from satcausal.fitting.contrasts import hinted_prices
from satcausal.fitting.drift import WIDESPREAD, carried_over, drifting_share, in_common_units
from satcausal.fitting.filling import refitted
from satcausal.fitting.merging import merged_by_design, merged_by_study
from satcausal.fitting.moments import Moments
from satcausal.fitting.paths import reached
from satcausal.fitting.prior import Prior, Rules, causes_of
from satcausal.fitting.restarts import LARGE, Meter, Searches
from satcausal.fitting.state import Model
from satcausal.fitting.walk import Walk

FITTING, AGAIN = "Fitting a graph", "Fitting again"
PLAIN_DRIFT = 0.5
"""If more than this share of a rough graph's numbers differ between studies, its roughness is not to blame."""


class Found(NamedTuple):
    """The `walk` stands at the best graph, on the moments as adapted to it. `rivals` are where other searches ended."""

    walk: Walk
    rivals: list[Model]
    largest_effects: np.ndarray


def search(
    measured: Moments,
    rules: Rules,
    run: Run,
    rng: np.random.Generator,
    threads: int = 1,
    stage: str = FITTING,
) -> Found:
    (meter := Meter(run, stage)).stage(15)
    measured = merged_by_study(measured, threads)
    # Until the causes of a fixed variable are known, any variable that it was measured with might be one.
    measured = _with_selection(measured, Prior(measured, rules).together[:, : len(measured.names)] > 1)
    steps, merged, best = Searches(measured, rules, run, rng, threads, meter), merged_by_design(measured), None
    rough = steps.rough(merged, rules)
    meter.stage(55)
    # Adapting to a wrong graph hides its faults, but climbing without adapting fits real differences with edges.
    if measured.is_normal and not run.expired and _drifting_share(measured, rough) < PLAIN_DRIFT:
        best = steps.from_several_orders(steps.reordered(rough, steps.by_experiment))
        best.learn_prior()
        if _drifting_share(measured, best) > WIDESPREAD:
            best = None
    if best is None:
        # Skewed noise curves the regression of a cause on its effect, so directions must come before curves.
        for _ in range(2 if measured.noise_shapes and measured.bends.any() else 0):
            if (heeded := _heeding_noise(measured, rough)).by_noise.any():
                rough = steps.rough(merged, heeded)
                if _drifting_share(measured, rough) < WIDESPREAD:
                    rough = steps.improved(rough)
        measured, _, best = _adapted(measured, rough)
        meter.tick()
        measured, _, best = _adapted(measured, steps.reordered(best, steps.by_experiment))
        best = steps.from_several_orders(best)
    for with_hints in (True, False):
        meter.stage(67 if with_hints else 80)
        measured, carried, best = _adapted(measured, best, with_hints=with_hints, is_good=True)
        meter.tick()
        if run.expired:
            break
        best = steps.improved(best, reorder=with_hints or len(measured.names) <= LARGE)
    largest = largest_effects(Prior(carried, rules), best.model)
    meter.stage(100)
    return Found(*steps.with_rivals(best.without_closed_terms()), largest)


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
    rules = _heeding_noise(measured, walk) if is_good else walk.prior.rules
    backwards = against_the_noise(measured, rules.by_noise) & ~walk.prior.closed
    start, closed = without(walk.model, measured, backwards), walk.prior.closed | backwards
    model = start.copy()
    measured = _with_selection(measured, causes_of(model.arrows, measured.owners))
    filled = refitted(measured, model)
    if (blocks := in_common_units(filled, measured, model)) is not None:
        filled = refitted(measured := replace(measured, blocks=blocks), model)
    if measured.bends.any():
        unadapted = Prior(measured, walk.prior.rules)
        space = unadapted.space(unadapted.census(filled, model), all_bends=True)
        closed = closed & ~outweighing(filled, measured, model, space, rules.by_noise)
        filled = refitted(
            measured,
            model := with_mild_terms(filled, measured, model, space, turning=not walk.prior.rules.by_noise.any()),
        )
    blocks, drifts = carried_over(filled, measured, model, model.arrows & closed)
    moments = replace(measured, blocks=blocks)
    if with_hints:
        rules = replace(rules, hints=hinted_prices(Prior(moments, rules), start))
    prior = Prior(
        merged_by_design(moments.discounted() if drifts or not measured.is_normal else moments), rules, closed
    )
    adapted = Walk(prior, walk.space, start, walk.order, walk.rng)
    adapted.learn_prior()
    return measured, moments, adapted
