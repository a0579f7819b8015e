"""Studies differ in their units, effects and noise. Each is fitted with its own, and carried over to the common ones.

Pooled as they are, such studies show dependences that none of them has. A block's own model turns its rows into noise,
and the common model turns that noise back into rows, so what the graph fails to explain is kept and the rest is shared.
"""

from operator import is_

import numpy as np
from scipy import sparse

from satcausal.fitting.filling import blank, fill, noise_precision, residual_map, settle, times
from satcausal.fitting.moments import Block, Moments
from satcausal.fitting.state import Anchor, Filled, Model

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


def _pulls(filled: Filled, place: int, moments: Moments, model: Model) -> tuple[np.ndarray, ...]:
    """One block's gradient and information for the effects that the model has, then for the noise variances."""
    rows, residuals = filled.rows[place], residual_map(model)
    inverse = noise_precision(model, filled.cut[place, moments.variable_of])
    z = times(inverse, residuals)
    seen, unseen = times(z, filled.expected[place]), times(z, filled.doubt[place])
    known = inverse.diagonal() - (unseen * z).sum(axis=1)
    effect, cause = np.nonzero(model.effects)
    information = filled.expected[place].diagonal()[cause] * known[effect] + unseen[effect, cause] ** 2
    return (
        rows * (seen + unseen)[effect, cause],
        rows * information,
        rows / 2 * ((seen * z).sum(axis=1) - known),
        rows / 2 * known**2,
    )


def _between_studies(gradients: np.ndarray, information: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Each number's variance between blocks (DerSimonian and Laird): one multiple of `size`, or its own if more."""
    information = np.maximum(information, 0) + 1e-3
    total = information.sum(axis=0)
    spread = (gradients**2 / information).sum(axis=0) - gradients.sum(axis=0) ** 2 / total
    freedom = np.maximum((information > 1).sum(axis=0) - 1, 0)
    weight = total - (information**2).sum(axis=0) / total + 1e-9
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
    residuals, rescaled = residual_map(model), list(moments.blocks)
    alone = np.append(
        np.diff(moments.start)[moments.variable_of] == 1, np.zeros(moments.width - len(model.noise), bool)
    )
    for place, block in enumerate(moments.blocks):
        if block.is_shift:
            continue
        cut, seen, lacking = filled.cut[place, moments.variable_of], block.columns, ~filled.observed[place]
        precision = times(residuals.T, times(noise_precision(model, cut), residuals))
        across = precision[np.ix_(seen, lacking)]
        precision = precision[np.ix_(seen, seen)] - across @ filled.doubt[place][np.ix_(lacking, lacking)] @ across.T
        # Scaled by d, the log likelihood of a row is sum(log d) - d (K * S) d / 2, where a hard target has no log.
        weighted, counted = precision * block.moments, np.append(~cut, np.zeros(moments.width - len(cut)))[seen]
        free = alone[seen] & (weighted.diagonal() > 0.01)
        gradient, curvature = counted - weighted.sum(axis=1), weighted.diagonal() + counted
        free &= block.rows * gradient**2 > CLEAR**2 * curvature
        if not free.any():
            continue
        units = np.ones(len(seen))
        for _ in range(5):
            gradient = (counted / units - weighted @ units)[free]
            step = np.linalg.solve((weighted + np.diag(counted / units**2 + 1e-3))[np.ix_(free, free)], gradient)
            units[free] = (units[free] + step).clip(units[free] / 2, units[free] * 2)
        rescaled[place] = block._replace(moments=block.moments * np.outer(units, units))
    return None if all(map(is_, rescaled, moments.blocks)) else rescaled


def _spreads(filled: Filled, moments: Moments, model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The variance between blocks of each effect and noise variance, and each block's information on the effects."""
    places = [place for place, block in enumerate(moments.blocks) if not block.is_shift]
    pulls = [np.array(part) for part in zip(*(_pulls(filled, place, moments, model) for place in places), strict=True)]
    free, variances = np.nonzero(model.effects), model.noise.diagonal()
    effects = _between_studies(pulls[0], pulls[1], model.effects[free] ** 2 + LEAST_SIZE * variances[free[0]])
    return effects, _between_studies(pulls[2], pulls[3], variances**2), pulls[1]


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
    free, variances = np.nonzero(model.effects), model.noise.diagonal()
    drifts = bool(effects_spread.any() or noise_spread.any())
    if not (drifts or dropped.any()):
        return blocks, False
    anchor = Anchor(centre.effects, centre.noise, np.full(model.effects.shape, RIGID), np.zeros(model.noise.shape))
    anchor.effects_pull[free] = 1 / (effects_spread + 1 / RIGID)
    deviations = np.sqrt(noise_spread)
    anchor.noise_pull[:] = 1 / (np.outer(deviations, deviations) / (2 - np.eye(len(deviations))) + 1 / RIGID)
    own = [(model.effects[free], sparse.csr_array(model.noise))] * len(blocks)

    def refitted(place: int) -> tuple[Model, Filled]:
        mine = model._replace(effects=np.zeros(model.effects.shape), noise=own[place][1].toarray())
        mine.effects[free], alone = own[place][0], blank(moments, blocks[place : place + 1])
        fill(alone, moments, mine, blocks[place : place + 1])
        settle(alone, moments, mine, 4 * (drifts and place in places), anchor)
        own[place] = mine.effects[free], sparse.csr_array(mine.noise)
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
        to_noise[uncut] = (residual_map(mine) * np.sqrt(variances / mine.noise.diagonal())[:, None])[uncut]
        from_noise[uncut] = residual_map(common)[uncut]
        carry = np.linalg.solve(from_noise, to_noise)[block.columns]
        carried[place] = block._replace(moments=carry @ (alone.expected[0] + alone.doubt[0]) @ carry.T)
    return carried, _share(effects_spread, noise_spread) > WIDESPREAD
