"""What an edge costs: the prior odds against it, and the price of fitting its effect.

How many edges there are, how many of them are weak, and how many are hidden common causes, are all learnt from the
graph at hand. Two equivalent graphs always cost the same.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satcausal.fitting.moments import Moments
from satcausal.fitting.paths import without_cycles
from satcausal.fitting.regressions import arrows_worth
from satcausal.fitting.state import NO_OWNER, REQUIRED, Filled, Model, Space, cells, pairs_in
from satcausal.studies.knowledge import Knowledge

WEAK = 0.15
"""A partial correlation under this is weak."""
WEAK_SHARE, HIDDEN_SHARE, BELIEF = 0.06, 0.15, 8
"""The shares expected of the edges before any is seen, and how many edges that belief is worth."""
LEAST_WEAK_SHARE, MOST_HIDDEN_SHARE = 0.03, 0.3
MOST_ODDS = 0.5
"""The prior odds of an edge before any is seen, and in the densest graph."""
FURTHER_SPREAD = 0.4
"""The most that is expected of the numbers that an edge has beyond its first: further categories, or bends."""
LEAST_BEND, LEAST_COARSE_BEND = 0.12, 0.2
"""The partial correlation that a curve or product needs, for each variable in it, to stand for an edge. Skewed noise
makes slighter ones between variables that are linked only through others, and an effect with few levels more so."""
STRAY_ODDS = 1e-3
"""The prior odds that interventions act anywhere but as declared, until the graph shows two places where they do."""
BOW_PRICES = 1.0, 3.5
"""If the model is exact, and if not. A hidden cause beside an arrow shows only through an instrument, and can stand in
for that instrument's own edge, so it leans hard on the model."""
AGAINST_THE_NOISE = 8.0
"""What an arrow or a hidden cause costs on top, where the shape of the noise shows an arrow the other way."""
BY_WAY_OF_OTHERS = 0.02
"""The share of their rows that tells of an edge between two variables never measured together."""


class Census(NamedTuple):
    edges: float
    weak: float
    hidden: float
    strays: float = 0
    weak_hidden: float = 0


@dataclass(frozen=True)
class Rules:
    """Knowledge, as matrices with the effect first. No arrow costs more than its entry in `hints`.

    `by_noise` are the directions that the shape of the noise shows.
    """

    forbidden: np.ndarray
    required: np.ndarray
    unconfounded: np.ndarray
    after: np.ndarray
    hints: np.ndarray
    by_noise: np.ndarray

    @classmethod
    def of(cls, knowledge: Knowledge, names: tuple[str, ...], *, confounders: bool = True) -> "Rules":
        node = {name: position for position, name in enumerate(names)}

        def marked(pairs: object) -> np.ndarray:
            matrix = np.zeros((len(names),) * 2, bool)
            for a, b in pairs:  # type: ignore[attr-defined]
                if a in node and b in node:
                    matrix[node[b], node[a]] = True
            return matrix

        tier = knowledge.tier_of(names)
        exogenous = np.isin(names, knowledge.exogenous)
        apart, never = marked(knowledge.not_adjacent), marked(knowledge.does_not_cause)
        required = marked(knowledge.required_edges)
        after = (tier[:, None] > tier) | required | marked(knowledge.causes)
        # Not causing is most simply kept by coming later, unless the other may not come earlier either.
        after = without_cycles(after, never.T)
        forbidden = apart | apart.T | never | marked(knowledge.forbidden_edges) | exogenous[:, None] | after.T
        unconfounded = apart | apart.T | (exogenous != exogenous[:, None]) | (not confounders)
        diagonal = np.eye(len(names), dtype=bool)
        hints, by_noise = np.full(after.shape, np.inf), np.zeros_like(after)
        return cls(forbidden | diagonal, required, unconfounded | diagonal, after, hints, by_noise)


class Prior:
    def __init__(self, moments: Moments, rules: Rules, closed: np.ndarray | None = None) -> None:
        self.moments, self.rules, size = moments, rules, len(moments.names)
        has, uncut = moments.varying(moments.blocks), np.ones((len(moments.blocks), size))
        for place, block in enumerate(moments.blocks):
            uncut[place, [*block.cut, *block.distorted]] = 0
        rows = np.array([block.rows for block in moments.blocks])
        responds = has[:, :size] * uncut
        self.together = (responds.T * rows) @ has
        """For an effect and a term, the rows that measured both without cutting the effect off from its causes."""
        both = (responds.T * rows) @ responds
        alone = np.minimum.outer(rows @ responds, rows @ has)
        self._rows = np.maximum(self.together, BY_WAY_OF_OTHERS * alone)
        self._hidden_rows = np.maximum(both, BY_WAY_OF_OTHERS * np.minimum(alone[:, :size], alone[:, :size].T))
        self._stray = np.zeros(self._rows.shape, bool)
        """Where a context would act although its declared targets say otherwise."""
        for term, context in moments.contexts.items():
            self._rows[:, term] = context.rows
            if context.is_known:
                self._stray[context.through or slice(None), term] = True
                self._stray[context.direct, term] = False
        self.share = np.maximum(self._rows / np.maximum(rows @ uncut, 1)[:, None], BY_WAY_OF_OTHERS).clip(max=1)
        """How much of the information that the filled-in moments claim about an edge is real."""
        self.share[:, list(moments.contexts)] = 0.5
        self.flattery: np.ndarray | float = 1.0
        """By what factor the blocks overstate the evidence on an edge. Its price is raised by as much."""
        if moments.coverage is not None:
            coverage, own = moments.coverage[:size], moments.coverage.diagonal()
            self.flattery = 1 / np.maximum(coverage, BY_WAY_OF_OTHERS * np.minimum.outer(own[:size], own))
            self.together, self._rows = self.together * coverage, self._rows / self.flattery
            self._hidden_rows = self._hidden_rows / self.flattery[:, :size]
        self._numbers = moments.edge_numbers()
        owned = moments.owners[:, 0] != NO_OWNER
        self._forbidden = rules.forbidden[:, moments.owners].any(axis=2) & owned
        self.closed = np.tile(moments.bends, (size, 1)) if closed is None else closed
        """The curves and products that may not stand in an equation: all, until some are opened."""
        self._pairs = max(1, int(np.triu(~(rules.forbidden & rules.forbidden.T & rules.unconfounded), 1).sum()))

    def first_guess(self) -> Census:
        edges = min(len(self._rows), self._pairs / 3)
        return Census(edges, edges * WEAK_SHARE, edges * HIDDEN_SHARE)

    def strengths(self, filled: Filled, model: Model) -> np.ndarray:
        """Each edge's partial correlation, without its sign: the arrows' first."""
        size, start, owners = len(model.hidden), self.moments.start, self.moments.owners
        (effects, terms), rows = cells(model.arrows), np.maximum(filled.responding_rows(), 1)
        arrows_worth(filled, start, terms, effects.searchsorted(np.arange(size + 1)), worth := np.empty(len(terms)))
        edges, owned = np.flatnonzero(causes_of(model.arrows, owners)), owners[terms, 0] != NO_OWNER
        places = edges.searchsorted((effects * size + owners[terms, 0])[owned])
        gains = np.bincount(places, (2 * worth / rows[effects])[owned], len(edges))
        (a, b), variable_of = cells(model.noise != 0), self.moments.variable_of
        a, b = (part[variable_of[a] < variable_of[b]] for part in (a, b))
        pairs = pairs_in(model.hidden) @ (size, 1)
        squares = model.noise[a, b] ** 2 / (model.noise[a, a] * model.noise[b, b])
        shared = np.bincount(pairs.searchsorted(variable_of[a] * size + variable_of[b]), squares, len(pairs))
        return np.sqrt(np.append(-np.expm1(-gains.clip(0)), shared))

    def strays(self, model: Model) -> int:
        return int((model.arrows & self._stray).sum())

    def stray_share(self, model: Model) -> float:
        """Of the places where a context should not act, beyond the first few."""
        return max(self.strays(model) - 2, 0) / max(self._stray.sum(), 1)

    def census(self, filled: Filled, model: Model) -> Census:
        strengths = self.strengths(filled, model)
        is_weak, hidden = strengths < WEAK, int(model.hidden.sum()) // 2
        weak_arrows, weak_hidden = (int(part.sum()) for part in np.split(is_weak, [len(strengths) - hidden]))
        return Census(len(strengths), weak_arrows, hidden, self.strays(model), weak_hidden)

    def space(self, census: Census, *, all_bends: bool = False) -> Space:
        moments, rules, size = self.moments, self.rules, len(self._rows)
        odds = min(MOST_ODDS, (census.edges + 1) / (max(self._pairs - census.edges, 0) + 1 / MOST_ODDS))
        weak = max(LEAST_WEAK_SHARE, (census.weak + BELIEF * WEAK_SHARE) / (census.edges - census.hidden + BELIEF))
        weak_hidden = (census.weak_hidden + BELIEF * weak) / (census.hidden + BELIEF)
        hidden = min(MOST_HIDDEN_SHARE, (census.hidden + BELIEF * HIDDEN_SHARE) / (census.edges + BELIEF))
        stray_odds = min(1, (max(census.strays - 1, 0) + STRAY_ODDS) / max(self._stray.sum() - census.strays, 1))
        spread = 2 * WEAK / (np.sqrt(2 * np.pi) * weak)  # of the normal prior that has as many effects near zero
        price = _occam(self._rows, self._numbers, spread) - np.log(odds * (1 - hidden))
        np.minimum(price[:, :size], rules.hints, out=price[:, :size])
        by_noise = cells(rules.by_noise)
        price[by_noise[::-1]] += AGAINST_THE_NOISE
        price[:, :size][rules.required] = REQUIRED
        for term, context in moments.contexts.items():
            price[:, term] = _occam(self._rows[:, term], self._numbers[:, term], 1) - np.log(
                np.where(self._stray[:, term], stray_odds, 1 / size)
            )
            price[context.direct, term] = REQUIRED
        if moments.bends.any() and not all_bends:
            price += least_bends(self._rows, moments)
        price[self._forbidden | (self.closed & (not all_bends))] = np.inf
        hidden_price = _occam(self._hidden_rows, self._numbers[:, :size], spread * weak / weak_hidden) - np.log(
            odds * hidden
        )
        if isinstance(self.flattery, np.ndarray):
            price, hidden_price = (
                np.where(price > 0, price * self.flattery, price),
                hidden_price * self.flattery[:, :size],
            )
        hidden_price[by_noise] += AGAINST_THE_NOISE
        hidden_price[by_noise[::-1]] += AGAINST_THE_NOISE
        hidden_price[rules.unconfounded] = np.inf
        # A curve is a dear edge, and makes an instrument for which a bow would be the cheaper stand-in.
        curves = ~self.closed & moments.bends & ~self._forbidden
        bow_price = (price[curves] / np.broadcast_to(self.flattery, price.shape)[curves]).max(
            initial=BOW_PRICES[not moments.is_normal]
        )
        return Space(moments.start, moments.owners, price, hidden_price, float(bow_price), rules.after)


def least_bends(rows: np.ndarray, moments: Moments) -> np.ndarray:
    """The log likelihood that each curve or product must gain for its size alone."""
    least = np.where(moments.is_coarse, LEAST_COARSE_BEND, LEAST_BEND)[:, None]
    return rows * (least**2 / 2 * moments.bends * (1 + np.not_equal(*moments.owners.T)))


def _occam(rows: np.ndarray, numbers: np.ndarray, spread: float) -> np.ndarray:
    """What a normal prior of this spread charges for fitting an edge's numbers, among which the spread is shared."""
    charge = rows * spread**2
    if numbers.max() > 1:
        charge /= numbers
        further = rows * min(spread, FURTHER_SPREAD) ** 2 / numbers
        return (np.log1p(charge) + (numbers - 1) * np.log1p(further)) / 2
    return np.divide(np.log1p(charge, out=charge), 2, out=charge)


def causes_of(arrows: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Effect by cause: whether any term of the one is in the other's equation."""
    size = len(arrows)
    direct = arrows[:, :size].copy()
    if len(owners) > size:
        effects, terms = cells(arrows[:, size:] & (owners[size:, 0] != NO_OWNER))
        direct[effects[:, None], owners[size + terms]] = True
    return direct


def cost(space: Space, model: Model) -> float:
    arrows, hidden = model.arrows, cells(model.hidden)
    return float(
        space.price[cells(arrows)].sum() + space.hidden_price[hidden].sum() / 2 + space.bow_price * arrows[hidden].sum()
    )
