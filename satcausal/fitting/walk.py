"""One Markov chain over graphs: which steps to try in a sweep."""

import numpy as np

from satcausal.core.run import Run
from satcausal.fitting import moves
from satcausal.fitting.boss import obeying
from satcausal.fitting.filling import (
    blank,
    fill,
    is_acyclic,
    linked,
    log_likelihood,
    noise_precision,
    reached,
    residual_map,
    settle,
    times,
)
from satcausal.fitting.likelihood import refit
from satcausal.fitting.moments import Moments
from satcausal.fitting.orders import TIE
from satcausal.fitting.prior import Prior, causes_of, cost
from satcausal.fitting.regressions import variance_left
from satcausal.fitting.state import NO_ANCHOR, NO_OWNER, Filled, Model, Space, cells, pairs_in, sum_by_term

OPTIMISM = 1.6
"""An edge is fitted if it would pay with this many times the gain that its score test promises."""
BOW_SHARE = 0.4
QUICK_SHARE = 0.3
"""The chance that a quick sweep tries to add or remove an edge. Turning one is what takes many tries."""
CLIMBING_HEAT, MOST_CLIMBING = 0.3, 8
"""Cold, but not so cold as to stand still among equivalent graphs."""
LARGEST_REGION = 12
WORK_A_REGION, WORK_A_SWEEP, WORK_A_CELL, WORK_A_PRODUCT = 1.0, 2.0, 4e-4, 1.5e-5
SELDOM_TOGETHER, MOST_STAND_INS = 0.3, 30
"""Two variables that share less of the rows than this may be each other's stand-ins. A sweep tries so many at most."""


def score_gains(filled: Filled, moments: Moments, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """What each arrow and each hidden cause would add to the log likelihood, if the filled-in moments were measured."""
    variable_of, own = moments.variable_of, len(model.noise)
    residuals, inverse = residual_map(model), noise_precision(model, np.zeros(own, bool))
    pulls = times(inverse, residuals)
    gradient, correlated = times(pulls, filled.total), model.noise != 0
    for block in np.flatnonzero(filled.cut.any(axis=1)):
        cut = filled.cut[block, variable_of]
        changed = reached(correlated, np.flatnonzero(cut))
        kept = changed[~cut[changed]]  # a district changes as a whole, so its part of the inverse stands alone
        change = -pulls[changed]
        change[~cut[changed]] += np.linalg.solve(model.noise[np.ix_(kept, kept)], residuals[kept])
        named = np.flatnonzero(change.any(axis=0))
        second = filled.expected[block, named] + filled.doubt[block, named]
        gradient[changed] += filled.rows[block] * (change[:, named] @ second)
    left, precision = variance_left(filled, moments.start, model.arrows)[variable_of], inverse.diagonal()
    arrows = gradient**2 / (2 * precision[:, None] * (np.abs(left) + 1e-3))
    rows = np.maximum(filled.rows @ ~filled.cut, 1)[variable_of]
    shared = times(pulls, gradient.T) / rows - inverse
    shared = np.minimum(shared**2, shared.T**2)
    hidden = np.minimum.outer(rows, rows) * shared / (2 * np.outer(precision, precision))
    return sum_by_term(arrows, moments.start), sum_by_term(hidden, moments.start)


class Walk:
    """`order` must be one in which the model's arrows point forward."""

    def __init__(self, prior: Prior, space: Space, model: Model, order: np.ndarray, rng: np.random.Generator) -> None:
        self.moments, self.prior, self.space, self.model, self.rng = prior.moments, prior, space, model, rng
        size = len(order)
        self._chain = moves.Chain(
            np.empty(size),
            np.empty((size, size), np.int16),
            np.empty((size, size), np.int16),
            np.zeros(size, np.int64),
            np.zeros(moves.MEMORY, np.int64),
            np.zeros(moves.MEMORY),
            np.empty((6 * model.arrows.shape[1] + 8, 3), np.int64),
            np.empty((2, 2 * model.arrows.shape[1]), np.int64),
            np.zeros(2),
            NO_ANCHOR,
        )
        self._place(order)
        share = prior.share[:, :size]
        self._seldom = np.maximum(share, share.T) < SELDOM_TOGETHER
        self._seldom_pairs, self._hope = pairs_in(self._seldom), OPTIMISM / prior.share
        self.filled = blank(self.moments)
        self._sweeps = self._regions = 0
        self.refresh()

    @property
    def order(self) -> np.ndarray:
        return np.argsort(self._chain.time)

    @property
    def score(self) -> float:
        """The log posterior, up to a constant."""
        return log_likelihood(self.filled, self.moments, self.model) - cost(self.space, self.model)

    @property
    def work(self) -> float:
        """As `Run.spend` counts it."""
        refitting = self._chain.tally[1] * (len(self.moments.blocks) + 2) * WORK_A_PRODUCT
        return float(
            refitting
            + self._regions * WORK_A_REGION
            + self._sweeps * (WORK_A_SWEEP + self.filled.total.size * WORK_A_CELL)
        )

    def fork(self, rng: np.random.Generator) -> "Walk":
        return Walk(self.prior, self.space, self.model.copy(), self.order, rng)

    def climb(self, run: Run, work: float = np.inf) -> None:
        """Until a sweep gains less than one unit of log posterior, or from the second on until the work is spent."""
        limit = self.work + work
        for sweep in range(MOST_CLIMBING):
            before = self._chain.tally[0] - cost(self.space, self.model)
            if run.expired:
                return
            self.sweep(CLIMBING_HEAT)
            settle(self.filled, self.moments, self.model, 2)
            if sweep and (self._chain.tally[0] - cost(self.space, self.model) < before + 1 or self.work > limit):
                return

    def crossed_with(self, other: "Walk") -> "Walk":
        """The better of two walks on the same moments, with each region in which the other's graph is better."""
        best, worse = (self, other) if self.score > other.score - TIE else (other, self)
        best.take_from(worse.model)
        return best

    def take_from(self, donor: Model, heat: float = 0) -> None:
        """Take over each region in which another graph is better, or with some `heat`, not much worse."""
        model, owners, taken = self.model, self.space.owners, False
        changed = np.flatnonzero(
            (model.arrows != donor.arrows).any(axis=1) | (model.hidden != donor.hidden).any(axis=1)
        )
        differ = causes_of(model.arrows != donor.arrows, owners) | (model.hidden != donor.hidden)
        earlier, wanted = (causes_of(one.arrows, owners) | self.space.after for one in (model, donor))
        for region in (
            changed[part] for part in linked(differ[np.ix_(changed, changed)]) if 0 < len(part) <= LARGEST_REGION
        ):
            old, price = (earlier[region], model.arrows[region], model.hidden[region]), cost(self.space, model, region)
            earlier[region], model.arrows[region], model.hidden[region] = (
                wanted[region],
                donor.arrows[region],
                donor.hidden[region],
            )
            model.hidden[:, region] = model.hidden[region].T
            enough = cost(self.space, model, region) - price + TIE + heat * self.rng.logistic()
            variables = np.append(region, np.setdiff1d(reached(model.hidden, region), region))
            above = reached(earlier, region)
            if (
                is_acyclic(earlier[above][:, above])
                and refit(self.filled, model, self.space.start, NO_ANCHOR, variables, enough, len(region)) > enough
            ):
                taken = True
            else:
                earlier[region], model.arrows[region], model.hidden[region] = old
                model.hidden[:, region] = model.hidden[region].T
            self._regions += 1
        if taken:
            self._place(obeying(self.order, earlier))

    def _place(self, order: np.ndarray) -> None:
        owners, links = self.space.owners, self._chain.links
        self._chain.time[:], links[:] = (np.argsort(order) + 0.5) / len(order), self.space.after
        effects, terms = cells(self.model.arrows & (owners[:, 0] != NO_OWNER))
        np.add.at(links, (effects[:, None], owners[terms]), 1)
        moves.list_near(self._chain, self.model.hidden)

    def without_closed_terms(self) -> "Walk":
        """The same walk, made quicker by leaving out the curves and products that no equation may have."""
        terms = (~self.prior.closed).sum(axis=0) > 0
        if terms.all():
            return self
        prior = Prior(self.moments.keeping(terms), self.prior.rules, self.prior.closed.compress(terms, 1))
        effects = self.model.effects.compress(np.repeat(terms, np.diff(self.moments.start)), 1)
        model = self.model._replace(arrows=self.model.arrows.compress(terms, 1), effects=effects)
        return Walk(prior, prior.space(self.prior.census(self.filled, self.model)), model, self.order, self.rng)

    def refresh(self, rounds: int = 10, *, forget: bool = True) -> None:
        """Fill in from the start, so that rounding does not build up, and refit all numbers."""
        fill(self.filled, self.moments, self.model)
        settle(self.filled, self.moments, self.model, rounds)
        if forget:
            self._chain.seen[:] = 0

    def learn_prior(self) -> None:
        self.space = self.prior.space(self.prior.census(self.filled, self.model))

    def sweep(self, heat: float = 1.0, doubt: float = 1.0) -> None:
        """Try each edge that might come or go, and each that might turn or move. Below a heat of 1 it climbs."""
        model, space, rng, size = self.model, self.space, self.rng, len(self.model.hidden)
        self._sweeps += 1
        moves.list_near(self._chain, model.hidden)
        arrow_gains, hidden_gains = score_gains(self.filled, self.moments, model)
        direct = causes_of(model.arrows, space.owners)
        arrow_bars, hidden_bars = (-rng.standard_exponential(one.shape, np.float32) for one in model[:2])
        arrows = cells(model.arrows | (self._hope * arrow_gains - space.price > heat * arrow_bars))
        # The residuals of a regression say nothing of a hidden cause beside an arrow, so some are just tried.
        hidden = model.hidden | (self._hope[:, :size] * hidden_gains - space.hidden_price > heat * hidden_bars)
        beside = cells(direct | direct.T)
        hidden[beside] = rng.random(len(beside[0])) < BOW_SHARE
        shared = pairs_in(hidden & (space.hidden_price < np.inf))
        toggles = np.vstack([_steps(moves.ARROW, np.column_stack(arrows)), _steps(moves.HIDDEN, shared)])
        self._take(toggles, np.append(arrow_bars[arrows], hidden_bars[*shared.T]).astype(float), heat, doubt)
        direct = causes_of(model.arrows, space.owners)
        joined = direct | direct.T | model.hidden
        pairs, seldom = pairs_in(joined), self._seldom_pairs
        near = joined[seldom[:, 0], seldom[:, 1]]
        far = seldom[~near][rng.random((~near).sum()) < min(size, MOST_STAND_INS) / max(len(seldom), 1)]
        partners = np.vstack([pairs, far])
        which, third = cells(joined[partners[:, 0]] != joined[partners[:, 1]])
        triples = np.column_stack([partners[which], third])
        unsure = self._seldom[triples[:, 0], third] | self._seldom[triples[:, 1], third]
        triples = triples[
            (unsure | (rng.random(len(triples)) < len(pairs) / max(len(triples), 1)))
            & (triples[:, :2] != third[:, None]).all(axis=1)
        ]
        steps = np.vstack(
            [
                _steps(moves.TURN, np.tile(pairs, (2, 1))),
                _steps(moves.HAND_OVER, triples),
                _steps(moves.EXCHANGE, np.vstack([np.tile(seldom[near], (4, 1)), far])),
            ]
        )
        self._take(steps, -rng.standard_exponential(len(steps)), heat, doubt)

    def sweep_among(self, pairs: np.ndarray, doubt: float) -> None:
        """Try the edges of these pairs alone. That needs no look at the whole graph."""
        toggles = [_steps(moves.ARROW, pairs), _steps(moves.ARROW, pairs[:, ::-1]), _steps(moves.HIDDEN, pairs)]
        steps = np.vstack(toggles)
        steps = np.vstack([steps[self.rng.random(len(steps)) < QUICK_SHARE], _steps(moves.TURN, pairs)])
        self._take(steps, -self.rng.standard_exponential(len(steps)), 1.0, doubt)

    def _take(self, steps: np.ndarray, bars: np.ndarray, heat: float, doubt: float) -> None:
        shuffled, seed = self.rng.permutation(len(steps)), int(self.rng.integers(2**31))
        moves.take_steps(
            self.space, self.filled, self.model, self._chain, steps[shuffled], bars[shuffled], heat, doubt, seed
        )


def _steps(kind: int, terms: np.ndarray) -> np.ndarray:
    steps = np.full((len(terms), 4), -1, np.int64)
    steps[:, 0], steps[:, 1 : 1 + terms.shape[1]] = kind, terms
    return steps
