"""Studies differ in their units, effects and noise. Each is fitted with its own, and carried over to the common ones.

Pooled as they are, such studies show dependences that none of them has. A block's own model turns its rows into noise,
and the common model turns that noise back into rows, so what the graph fails to explain is kept and the rest is shared.
"""

from collections import defaultdict
from operator import is_

import numpy as np

from satcausal.core.random_effects import heterogeneity
from satcausal.fitting.filling import blank, equations_precision, fill, settle
from satcausal.fitting.moments import Block, Moments
from satcausal.fitting.scores import slopes_of
from satcausal.fitting.state import Anchor, Filled, Model, cells

CLEAR = 3.5
"""The z score past which a difference between studies is taken to be real."""
MEDIAN_ERROR = 2.2
"""The standard error of the median of chi-squares over their means, times the root of their degrees of freedom."""
RIGID = 1e9
LEAST_SIZE = 0.05
"""An effect drifts in proportion to its size, to whose square this share of the noise variance is added."""
RECENTRINGS = 2
WIDESPREAD = 0.1
"""The studies are said to drift if more than this share of the effects or of the variances differ."""


def _residual_map(model: Model) -> np.ndarray:
    """The matrix that turns the columns into the variables' noise."""
    residuals = -model.effects
    np.fill_diagonal(residuals, 1)
    return residuals


def _between_studies(gradients: np.ndarray, information: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Each number's variance between blocks (DerSimonian and Laird): one multiple of `size`, or its own if more."""
    information = np.maximum(information, 0) + 1e-3
    spread, weight = heterogeneity(gradients / information, information)
    freedom = np.maximum((information > 1).sum(axis=0) - 1, 0)
    own = np.where(freedom > 0, np.maximum(spread - freedom, 0) / weight, 0)
    clear = spread > freedom + CLEAR * np.sqrt(2 * freedom) + CLEAR**2 + 2 * np.log(1 + len(size))
    if not freedom.any():
        return own
    typical = np.median((spread / np.maximum(freedom - 2 / 3, 0.45))[freedom > 0])  # 1 if the blocks agree
    common = 0.0
    if typical > 1 + CLEAR * MEDIAN_ERROR / np.sqrt(freedom.sum()):
        common = (typical - 1) * freedom.sum() / (weight * size)[freedom > 0].sum()
    return np.maximum(common * size, own * clear)


def in_common_units(filled: Filled, moments: Moments, model: Model) -> list[Block] | None:
    """Rescale the columns that fit clearly better in another unit, or None if none does. `filled` is the model's."""
    rescaled, own = list(moments.blocks), len(model.noise)
    alone = np.append(np.diff(moments.start)[moments.variable_of] == 1, np.zeros(moments.width - own, bool))
    counted = np.pad(~filled.cut[:, moments.variable_of], ((0, 0), (0, moments.width - own)))
    by_cut = defaultdict(list)
    for place, block in enumerate(moments.blocks):
        if not block.is_shift:
            by_cut[filled.cut[place].tobytes()].append(place)
    for places in by_cut.values():
        whole = equations_precision(moments, model, filled.cut[places[0]])
        for place in places:
            block, lacking = moments.blocks[place], np.flatnonzero(~filled.observed[place])
            seen, has_log = block.columns, counted[place, block.columns] * 1.0
            across = whole[seen[:, None], lacking]
            through = across @ filled.doubt[place, lacking[:, None], lacking]
            # Scaled by d, the log likelihood of a row is sum(log d) - d (K * S) d / 2, where a hard target has no log.
            weighted = (whole[seen[:, None], seen] - through @ across.T) * block.moments
            gradient, curvature = has_log - weighted.sum(axis=1), weighted.diagonal() + has_log
            free = alone[seen] & (weighted.diagonal() > 0.01) & (block.rows * gradient**2 > CLEAR**2 * curvature)
            if not free.any():
                continue
            units, among = np.ones(len(seen)), weighted[np.ix_(free, free)]
            for _ in range(5):
                gradient = has_log[free] / units[free] - weighted[free] @ units
                step = np.linalg.solve(among + np.diag(has_log[free] / units[free] ** 2 + 1e-3), gradient)
                units[free] = (units[free] + step).clip(units[free] / 2, units[free] * 2)
            rescaled[place] = block._replace(moments=block.moments * np.outer(units, units))
    return None if all(map(is_, rescaled, moments.blocks)) else rescaled


def _spreads(filled: Filled, moments: Moments, model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The variance between blocks of each effect and noise variance, and each block's information on the effects."""
    places = [place for place, block in enumerate(moments.blocks) if not block.is_shift]
    gradient, information = (part[places] for part in slopes_of(filled, moments, model)[:2])
    free, variances = cells(model.effects != 0), model.noise.diagonal()
    sizes, count = model.effects[free] ** 2 + LEAST_SIZE * variances[free[0]], len(free[0])
    effects = _between_studies(gradient[:, :count], information[:, :count], sizes)
    return effects, _between_studies(gradient[:, count:], information[:, count:], variances**2), information[:, :count]


def _share(*spreads: np.ndarray) -> float:
    return max(np.count_nonzero(spread) / max(len(spread), 1) for spread in spreads)


def drifting_share(filled: Filled, moments: Moments, model: Model) -> float:
    """Of the effects or of the variances, whichever is more. It is 1 if they all differ a little."""
    return _share(*_spreads(filled, moments, model)[:2])


def carried_over(filled: Filled, moments: Moments, model: Model, dropped: np.ndarray) -> tuple[list[Block], bool]:
    """The blocks as they would be with common numbers and without the `dropped` terms, and whether the studies drift.

    `filled` is the model's.
    """
    blocks, centre = moments.blocks, model.copy()
    places = [place for place, block in enumerate(blocks) if not block.is_shift]
    effects_spread, noise_spread, information = _spreads(filled, moments, model)
    free, variances, variable_of = cells(model.effects != 0), model.noise.diagonal(), moments.variable_of
    shared = cells(model.hidden[np.ix_(variable_of, variable_of)] | (variable_of[:, None] == variable_of))
    drifts = bool(effects_spread.any() or noise_spread.any())
    if not (drifts or dropped.any()):
        return blocks, False
    anchor = Anchor(centre.effects, centre.noise, np.full(model.effects.shape, RIGID), np.zeros(model.noise.shape))
    anchor.effects_pull[free] = 1 / (effects_spread + 1 / RIGID)
    deviations = np.sqrt(noise_spread)
    anchor.noise_pull[:] = 1 / (np.outer(deviations, deviations) / (2 - np.eye(len(deviations))) + 1 / RIGID)
    own = [(model.effects[free], model.noise[shared])] * len(blocks)

    def refitted(place: int) -> tuple[Model, Filled]:
        mine = model._replace(effects=np.zeros(model.effects.shape), noise=np.zeros(model.noise.shape))
        mine.effects[free], mine.noise[shared] = own[place]
        fill(alone := blank(moments, blocks[place : place + 1]), moments, mine)
        settle(alone, moments, mine, 4 * (drifts and place in places), anchor)
        own[place] = mine.effects[free], mine.noise[shared]
        return mine, alone

    # The pooled effects are biased by the very differences in question, so the centre moves to the blocks' own.
    reliability = (information / (information + anchor.effects_pull[free])).clip(0).sum(axis=0)
    for _ in range(RECENTRINGS * drifts):
        gaps = [refitted(place)[0].effects[free] - centre.effects[free] for place in places]
        centre.effects[free] += np.sum(gaps, axis=0) / np.maximum(reliability, 1)
    common = centre._replace(
        effects=centre.effects * ~np.repeat(dropped, np.diff(moments.start), 1)[moments.variable_of]
    )
    carried = list(blocks)
    for place, block in enumerate(blocks[:-1]):
        mine, alone = refitted(place)
        uncut = np.flatnonzero(~filled.cut[place, moments.variable_of])
        to_noise, from_noise = np.eye(moments.width), np.eye(moments.width)
        to_noise[uncut] = (_residual_map(mine) * np.sqrt(variances / mine.noise.diagonal())[:, None])[uncut]
        from_noise[uncut] = _residual_map(common)[uncut]
        carry = np.linalg.solve(from_noise, to_noise)[block.columns]
        carried[place] = block._replace(moments=carry @ (alone.expected[0] + alone.doubt[0]) @ carry.T)
    return carried, _share(effects_spread, noise_spread) > WIDESPREAD
