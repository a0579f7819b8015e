"""The best graph for one study, and what each edge adds to its fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special
from threadpoolctl import threadpool_limits

from satcausal.core.memory import check_memory
from satcausal.core.run import Run
from satcausal.fitting.boss import OrderSearch, first_order
from satcausal.fitting.bounds import could_be_arrows
from satcausal.fitting.chain import steps_of
from satcausal.fitting.filling import fill_without_model, least_squares
from satcausal.fitting.likelihood import refit
from satcausal.fitting.moments import Moments, moments_of
from satcausal.fitting.paths import linked
from satcausal.fitting.prior import Prior, Rules
from satcausal.fitting.regressions import family_loss
from satcausal.fitting.scores import score_gains
from satcausal.fitting.search import search
from satcausal.fitting.state import Filled, Model
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Triple
from satcausal.graphs.separation import Step
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy

RESTARTS = 20
"""Of the plain order search, at an effort of 1."""
EXPLORING = 0.7
"""The share of the time in which to look for better graphs. The rest is for settling on the best one found."""
FAINT = 0.01
"""The p-value above which a triple's lead is faint."""
COLD, COLD_SWEEPS = 0.01, 4
LEAST_TOGETHER = 3
"""Rows. With fewer the data say nothing about a pair."""


@dataclass(frozen=True)
class BestGraph:
    """The matrices are symmetric. A `gain` is the log likelihood that a pair's edge adds or would add, and its `price`
    what it would have to add were there no knowledge.

    `undecided` pairs were too seldom measured together, or the time ran out before they were settled. If the search
    was only `hurried`, the graph is the best near it, but others were left untried. A slightly wrong model
    could have decided whether the `faint` triples are colliders.
    """

    steps: list[Step]
    gain: np.ndarray
    price: np.ndarray
    undecided: np.ndarray
    hurried: bool
    faint: list[Triple]


class _Fitted(NamedTuple):
    prior: Prior
    filled: Filled
    model: Model


def best_graph(
    study: PreparedStudy, names: tuple[str, ...], knowledge: Knowledge, run: Run, *, confounders: bool
) -> BestGraph:
    size = len(names)
    check_memory(f"Fitting {size:,} variables", 8 * 30 * size**2, "Leave some out with `drop`.")
    rules, rng = Rules.of(knowledge, names, confounders=confounders), np.random.default_rng(0)
    with threadpool_limits(1):  # sums must not depend on the number of cores
        moments, exploring = moments_of([study], names), run.share(EXPLORING)
        is_whole = all(len(block.columns) == moments.width for block in moments.blocks)
        find = _by_orders if moments.is_normal and is_whole and not confounders else _by_walking
        prior, filled, model = fitted = find(moments, rules, run, exploring, rng)
        hurried, is_cut_short = exploring.expired, run.expired
        unbound = Prior(prior.moments, Rules.of(Knowledge(), names), prior.closed) if knowledge else prior
        price = unbound.space(prior.census(filled, model)).price[:, :size]
        price = np.maximum(price, price.T)
        undecided = np.maximum(prior.together[:, :size], prior.together[:, :size].T) < LEAST_TOGETHER
        if is_cut_short:  # only a pair that is unrelated to begin with needs no search
            empty = least_squares(filled, prior.moments, np.zeros_like(model.arrows))
            undecided |= _gains(fitted._replace(model=empty)) > price
        steps, gain = steps_of(model, prior.moments.owners), _gains(fitted)
    for a, _, b in steps:
        undecided[a, b] = undecided[b, a] = is_cut_short or undecided[a, b]
    faint = [] if moments.is_normal else list(_faint_triples(fitted, MixedGraph(size, steps)))
    return BestGraph(steps, gain, price, undecided, hurried, faint)


def _by_orders(moments: Moments, rules: Rules, run: Run, exploring: Run, rng: np.random.Generator) -> _Fitted:
    """Complete normal data have nothing to fill in or adapt to. A first graph tells what an edge should cost."""
    prior, filled = Prior(moments, rules), fill_without_model(moments, 1)
    space = prior.space(prior.first_guess())
    order = first_order(space, filled)
    for restarts, stage in ((0, run), (round(RESTARTS * run.effort), exploring), (0, run)):
        found = OrderSearch(space, filled, stage).best(order, restarts, rng)
        order, model = found.order, least_squares(filled, moments, found.arrows)
        space = prior.space(prior.census(filled, model))
    return _Fitted(prior, filled, model)


def _by_walking(moments: Moments, rules: Rules, run: Run, exploring: Run, rng: np.random.Generator) -> _Fitted:
    walk = search(moments, rules, exploring, rng).walk
    walk.climb(run)
    for _ in range(COLD_SWEEPS):  # a climb is warm enough to keep an edge that just fails to pay
        walk.learn_prior()
        if not run.expired:
            walk.sweep(COLD)
    walk.refresh()
    return _Fitted(walk.prior, walk.filled, walk.model)


def _faint_triples(fitted: _Fitted, graph: MixedGraph) -> Iterator[Triple]:
    """One reading beats the other by what the ends tell of each other once the middle is given, or no longer given.

    A curve shows its direction itself.
    """
    prior, filled, model = fitted
    start, is_curved = prior.moments.start, (model.arrows & prior.moments.bends).any(axis=1)
    for a, b, c in graph.unshielded_triples():
        if not is_curved[[a, b, c]].any():
            given = np.array([c, *members((graph.parents[a] | graph.parents[c]) ^ 1 << b)])
            family_loss(filled, start, a, given, len(given), worth := np.empty(len(given)))
            freedom = (start[a + 1] - start[a]) * (start[c + 1] - start[c])
            if special.chdtrc(freedom, 2 * max(worth[0], 0)) > FAINT:
                yield a, b, c


def _gains(fitted: _Fitted) -> np.ndarray:
    """By the score test for the pairs that are apart, and by refitting without the edge for the others."""
    prior, filled, model = fitted
    moments, size = prior.moments, len(model.hidden)
    gain = score_gains(filled, moments, model)[0][:, :size] * prior.share[:, :size]
    gain *= could_be_arrows(model, moments.owners)
    gain = np.maximum(gain, gain.T)
    district = {v: group for group in linked(model.hidden) for v in group.tolist()}
    # An arrow comes last, so that it stands for a pair that has a hidden cause as well.
    steps = sorted(steps_of(model, moments.owners), key=lambda step: step[1] == "-->")
    for a, b in {frozenset((a, b)): (a, b) for a, _, b in steps}.values():
        arrows, hidden, group = model.arrows[b].copy(), model.hidden[a, b], district[b]
        model.arrows[b] &= (moments.owners != a).all(axis=1)
        model.hidden[a, b] = model.hidden[b, a] = False
        gain[a, b] = gain[b, a] = -refit(filled, model, moments.start, group, -np.inf, len(group))
        model.arrows[b], model.hidden[a, b], model.hidden[b, a] = arrows, hidden, hidden
        refit(filled, model, moments.start, group, -np.inf, len(group))
    return gain
