"""Which curves and products count as edges, and which are only taken out of the data.

A normal likelihood rewards any curve. With skewed noise or categories the regression of a cause on its effect is
curved, so curves that were free to enter would turn true edges round. A term may therefore stand for an edge only if it
outweighs the straight line, as a U shape does, which cannot be read backwards. A milder one along an edge is fitted
and subtracted, so that two effects of one cause are not joined by the curve that they share.
"""

import numpy as np

from satcausal.fitting.filling import least_squares
from satcausal.fitting.moments import Moments
from satcausal.fitting.paths import reached
from satcausal.fitting.prior import causes_of, least_bends
from satcausal.fitting.regressions import family_loss
from satcausal.fitting.scores import score_gains
from satcausal.fitting.state import Filled, Model, Space

MOST_TRIED = 6
OUTWEIGHS = 1.5


class _Families:
    def __init__(self, filled: Filled, moments: Moments, space: Space) -> None:
        self._filled, self._moments, self._price = filled, moments, space.price
        self._bends = np.flatnonzero(moments.bends)

    def worth(self, variable: int, terms: list[int]) -> dict[int, float]:
        worth = np.empty(len(terms))
        family_loss(self._filled, self._moments.start, variable, np.array(terms, np.int64), len(terms), worth)
        return dict(zip(terms, worth.tolist(), strict=True))

    def mild_terms(self, variable: int, parents: np.ndarray) -> tuple[list[int], float]:
        """The terms in the variable's direct causes that pay their price, and by how much in all."""
        owners, price = self._moments.owners, self._price[variable]
        terms = self._bends[parents[owners[self._bends]].all(axis=1) & ~parents[self._bends]]
        terms, given = terms[price[terms] < np.inf].tolist(), np.flatnonzero(parents).tolist()
        while terms:
            worth = self.worth(variable, given + terms)
            if worth[weakest := min(terms, key=lambda term: worth[term] - price[term])] > price[weakest]:
                return terms, sum(worth[term] - price[term] for term in terms)
            terms.remove(weakest)
        return [], 0.0


def outweighing(filled: Filled, moments: Moments, model: Model, space: Space, by_noise: np.ndarray) -> np.ndarray:
    """The terms that may stand for an edge, by effect. `space` gives all of them their price.

    None may come from below an arrow whose direction is shown `by_noise`.
    """
    found, families = model.arrows & moments.bends, _Families(filled, moments, space)
    leads = np.where(moments.bends & ~model.arrows, score_gains(filled, moments, model)[0] - space.price, 0)
    children = causes_of(model.arrows, moments.owners).T
    for variable in np.flatnonzero(by_noise.any(axis=0)).tolist():
        below = reached(children, np.flatnonzero(by_noise[:, variable]))
        leads[variable, np.isin(moments.owners, below).any(axis=1)] = 0
    least = least_bends(filled.responding_rows()[:, None], moments)
    for variable in np.flatnonzero((leads > 0).any(axis=1)).tolist():
        parents = np.flatnonzero(model.arrows[variable]).tolist()
        given = list(parents)
        for term in np.argsort(-leads[variable].round(6), kind="stable")[:MOST_TRIED].tolist():
            if not leads[variable, term] > 0:
                break
            owners = set(moments.owners[term].tolist())
            others = owners.difference(parents)
            worth = families.worth(variable, sorted({*given, *owners, term}))
            # A line that is there already, but points away, may have been turned by chance.
            turned = {owner for owner in others if model.arrows[owner, variable]}
            new = others - turned if len(others) == 2 and len(turned) == 1 else others
            straight = max([min(map(worth.__getitem__, owners)), *map(worth.__getitem__, new)])
            found[variable, term] = worth[term] > max(OUTWEIGHS * straight, least[variable, term])
            if found[variable, term] or not others:
                given.append(term)
    return found


def against_the_noise(moments: Moments, by_noise: np.ndarray) -> np.ndarray:
    """By variable, the terms in what the noise shows to be its effects. One may have been let in before that showed."""
    return by_noise.T[:, moments.owners].any(axis=2) & moments.bends


def without(model: Model, moments: Moments, terms: np.ndarray) -> Model:
    if not (gone := model.arrows & terms).any():
        return model
    columns = np.repeat(gone[moments.variable_of], np.diff(moments.start), axis=1)
    return model.copy()._replace(arrows=model.arrows & ~gone, effects=np.where(columns, 0.0, model.effects))


def with_mild_terms(filled: Filled, moments: Moments, model: Model, space: Space, *, turning: bool) -> Model:
    """An equivalent graph with the mild terms added, if `turning` so that they gain most. Its numbers are a start."""
    families, arrows, size = _Families(filled, moments, space), model.arrows.copy(), len(model.hidden)
    mild = [families.mild_terms(variable, arrows[variable]) for variable in range(size)]
    free, turned = model.hidden.sum(axis=1) + filled.cut.sum(axis=0) == 0, turning
    while turned:
        turned = False
        for b, a in np.argwhere(arrows[:, :size] & free & free[:, None] & (np.inf > space.price[:, :size].T)).tolist():
            if np.flatnonzero(arrows[a] != arrows[b]).tolist() != [a] or space.price[b, a] < 0:
                continue
            into_a = arrows[a].copy()
            into_a[b] = True
            other_way = families.mild_terms(a, into_a), families.mild_terms(b, arrows[a])
            if other_way[0][1] + other_way[1][1] > mild[a][1] + mild[b][1] + 1:
                arrows[a, b], arrows[b, a], turned = True, False, True
                mild[a], mild[b] = other_way
    for variable, (terms, _) in enumerate(mild):
        arrows[variable, terms] = True
    if np.array_equal(arrows, model.arrows):
        return model.copy()
    fitted, linked = least_squares(filled, moments, arrows), model.hidden[moments.variable_of].sum(axis=1) > 0
    fitted.effects[linked] = np.where(fitted.effects[linked] != 0, model.effects[linked] + 1e-9, 0)
    fitted.noise[linked] = model.noise[linked]
    return fitted._replace(hidden=model.hidden)
