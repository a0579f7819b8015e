"""One Markov chain over graphs: which steps to try in a sweep."""

from collections.abc import Callable
from copy import copy

import numpy as np

from satcausal.core.run import Run
from satcausal.fitting import moves
from satcausal.fitting.filling import blank, fill, settle
from satcausal.fitting.orders import TIE
from satcausal.fitting.paths import labels_of, obeying
from satcausal.fitting.prior import Prior, causes_of, cost
from satcausal.fitting.scores import log_likelihood, score_gains
from satcausal.fitting.state import NO_ANCHOR, NO_OWNER, Filled, Model, Space, cells, pairs_in

OPTIMISM = 1.6
"""An edge is fitted if it would pay with this many times the gain that its score test promises."""
FAR = 6.0
"""An edge that falls this far short seldom gets a bar low enough, so only those that do are drawn."""
BOW_SHARE = 0.4
QUICK_SHARE = 0.3
"""The chance that a quick sweep tries to add or remove an edge. Turning one is what takes many tries."""
CLIMBING_HEAT, MOST_CLIMBING = 0.3, 8
"""Cold, but not so cold as to stand still among equivalent graphs."""
LARGEST_REGION = 12
WORK_A_REGION, WORK_A_SWEEP, WORK_A_CELL, WORK_A_PRODUCT = 1.0, 2.0, 4e-4, 1.5e-5
SELDOM_TOGETHER, MOST_STAND_INS = 0.3, 30
"""Two variables that share less of the rows than this may be each other's stand-ins. A sweep tries so many at most."""


class Walk:
    """`order` must be one in which the model's arrows point forward."""

    def __init__(self, prior: Prior, space: Space, model: Model, order: np.ndarray, rng: np.random.Generator) -> None:
        self.moments, self.prior, self.space, self.model, self.rng = prior.moments, prior, space, model, rng
        size = len(order)
        share = prior.share[:, :size]
        self._seldom = np.maximum(share, share.T) < SELDOM_TOGETHER
        self._seldom_pairs, self._hope = pairs_in(self._seldom), OPTIMISM / prior.share
        self.filled = blank(self.moments)
        self._begin(order)
        self.refresh()

    def _begin(self, order: np.ndarray) -> None:
        size, terms = self.model.arrows.shape
        self._chain = moves.Chain(
            np.empty(size),
            np.empty((size, size), np.int16),
            np.empty((size, size), np.uint16),
            np.zeros(size, np.int64),
            np.zeros(moves.MEMORY, np.int64),
            np.zeros(moves.MEMORY),
            np.empty((2 * LARGEST_REGION * terms, 3), np.int64),
            np.empty((4, 2 * terms), np.int64),
            np.empty((5, terms + 2)),
            np.zeros(2),
            NO_ANCHOR,
        )
        self._sweeps = self._regions = 0
        self._place(order)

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
        other = copy(self)
        other.model, other.filled, other.rng = self.model.copy(), Filled(*map(np.copy, self.filled)), rng
        other._begin(self.order)
        return other

    def climb(self, run: Run, work: float = np.inf, tick: Callable[[], None] = lambda: None) -> None:
        """Until a sweep gains less than one unit of log posterior, or from the second on until the work is spent."""
        limit = self.work + work
        for sweep in range(MOST_CLIMBING):
            before = self._chain.tally[0] - cost(self.space, self.model)
            if run.expired:
                return
            self.sweep(CLIMBING_HEAT)
            settle(self.filled, self.moments, self.model, 2)
            tick()
            if sweep and (self._chain.tally[0] - cost(self.space, self.model) < before + 1 or self.work > limit):
                return

    def crossed_with(self, other: "Walk") -> "Walk":
        """The better of two walks on the same moments, with each region in which the other's graph is better."""
        best, worse = (self, other) if self.score > other.score - TIE else (other, self)
        best.take_from(worse.model)
        return best

    def take_from(self, donor: Model, heat: float = 0) -> None:
        """Take over each region in which another graph is better, or with some `heat`, not much worse."""
        model, owners = self.model, self.space.owners
        arrows, hidden = model.arrows != donor.arrows, model.hidden != donor.hidden
        regions = labels_of(causes_of(arrows, owners) & (arrows.any(axis=1) | hidden.any(axis=1)) | hidden)
        steps = np.vstack([_steps(moves.ARROW, np.column_stack(cells(arrows))), _steps(moves.HIDDEN, pairs_in(hidden))])
        steps[:, 3] = regions[steps[:, 1]]
        steps = steps[np.bincount(regions)[steps[:, 3]] <= LARGEST_REGION]
        steps = steps[steps[:, 3].argsort(kind="stable")]
        self._regions += len({*steps[:, 3].tolist()})
        if self._take_in_turn(steps, TIE + heat * self.rng.logistic(size=len(steps)), 1.0, 1.0):
            self._place(obeying(self.order, self._chain.links > 0))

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
        arrow_gains *= self._hope
        arrow_gains -= space.price
        hidden_gains *= self._hope[:, :size]
        hidden_gains -= space.hidden_price
        # The residuals of a regression say nothing of a hidden cause beside an arrow, so some are just tried.
        effects, causes = cells(direct)
        beside = np.minimum(effects, causes), np.maximum(effects, causes)
        arrow_gains[model.arrows] = hidden_gains[model.hidden] = np.inf
        hidden_gains[beside] = np.where(rng.random(len(effects)) < BOW_SHARE, np.inf, -np.inf)
        (arrows, arrow_bars), (shared, hidden_bars) = (
            _promising(one, heat, rng) for one in (arrow_gains, hidden_gains)
        )
        kept = (shared[:, 0] < shared[:, 1]) & (space.hidden_price[*shared.T] < np.inf)
        toggles = np.vstack([_steps(moves.ARROW, arrows), _steps(moves.HIDDEN, shared[kept])])
        self._take(toggles, np.append(arrow_bars, hidden_bars[kept]), heat, doubt)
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
        shuffled = self.rng.permutation(len(steps))
        self._take_in_turn(steps[shuffled], bars[shuffled], heat, doubt)

    def _take_in_turn(self, steps: np.ndarray, bars: np.ndarray, heat: float, doubt: float) -> int:
        seed = int(self.rng.random() * 2**31)
        return moves.take_steps(self.space, self.filled, self.model, self._chain, steps, bars, heat, doubt, seed)


def _promising(leads: np.ndarray, heat: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The cells whose lead is above `heat` times their bar, which is the log of a uniform draw, and those bars."""
    flat = leads.ravel()
    is_near = flat > -FAR * heat
    far = rng.choice(len(flat), rng.binomial(len(flat), np.exp(-FAR)), replace=False, shuffle=False)
    places = np.append(is_near.nonzero()[0], far[~is_near[far]])
    bars = -rng.standard_exponential(len(places)) - FAR * ~is_near[places]
    kept = flat[places] > heat * bars
    return np.column_stack(np.divmod(places[kept], leads.shape[1])), bars[kept]


def _steps(kind: int, terms: np.ndarray) -> np.ndarray:
    steps = np.full((len(terms), 4), -1, np.int64)
    steps[:, 0], steps[:, 1 : 1 + terms.shape[1]] = kind, terms
    return steps
