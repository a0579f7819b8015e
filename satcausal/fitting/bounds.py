"""How large an effect the data leave room for, between variables that the graph does not join."""

import numpy as np

from satcausal.fitting.filling import refitted
from satcausal.fitting.paths import closure
from satcausal.fitting.prior import Prior, causes_of
from satcausal.fitting.scores import score_gains
from satcausal.fitting.state import Filled, Model

CONFIDENCE = 1.645
"""The z score of a one-sided 95% bound."""
CHANCE = 6.0
"""How many of its standard deviations a chi-square must pass its mean by, to show a curve or opposite effects."""


def _excess(chi_squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    return np.where(chi_squares > freedom + CHANCE * np.sqrt(2 * freedom) + CHANCE, chi_squares - freedom, 0)


def could_be_arrows(model: Model, owners: np.ndarray) -> np.ndarray:
    """Effect by cause: whether the arrow would close no cycle. Only there is its score test a test."""
    return ~closure(causes_of(model.arrows, owners)).T


def _joined(model: Model, owners: np.ndarray) -> np.ndarray:
    direct = causes_of(model.arrows, owners)
    return direct | direct.T | model.hidden


def _lacking_share(prior: Prior, filled: Filled) -> np.ndarray:
    """By what to multiply a gain on filled-in moments, since only the rows with both variables bear on it."""
    return filled.responding_rows()[:, None] / np.maximum(prior.together * prior.flattery**2, 1)


def opposed_effects(prior: Prior, filled: Filled, model: Model) -> np.ndarray:
    """For each pair, the typical size of an effect whose sign differs between studies, or 0. Pooling cancels it."""
    moments, size = prior.moments, len(model.hidden)
    chi_squares, freedom = np.zeros((2, size, size))
    numbers = moments.edge_numbers()[:, :size]
    for place, block in enumerate(moments.blocks if len({block.study for block in moments.blocks}) > 2 else ()):
        if not block.is_shift:
            total = block.rows * (filled.expected[place] + filled.doubt[place])
            alone = Filled._make([*(part[place : place + 1] for part in filled[:-1]), total])
            measured = filled.observed[place, moments.start[:size]]
            able = np.outer(measured & ~filled.cut[place], measured)
            chi_squares += able * 2 * (score_gains(alone, moments, model)[0] / prior.flattery)[:, :size]
            freedom += able * numbers
    if not freedom.any():
        return chi_squares
    pooled = 2 * (score_gains(filled, moments, model)[0] * _lacking_share(prior, filled))[:, :size]
    sizes = np.sqrt(_excess(chi_squares - pooled, freedom) / np.maximum(prior.together[:, :size], 1))
    sizes *= could_be_arrows(model, moments.owners) & ~_joined(model, moments.owners)
    return np.maximum(sizes, sizes.T)


def largest_effects(prior: Prior, model: Model) -> np.ndarray:
    """An upper bound on each pair's partial correlation, straight or curved, from moments that are not discounted.

    It is infinite for a pair that the model joins, or that no study could test.
    """
    moments, size = prior.moments, len(model.hidden)
    filled = refitted(moments, model := model.copy())
    chi_squares = 2 * score_gains(filled, moments, model)[0] * _lacking_share(prior, filled)
    freedom = moments.edge_numbers()
    straight = np.maximum(chi_squares[:, :size] - freedom[:, :size] + 1, 0)
    for term in np.flatnonzero(moments.bends & (moments.owners[:, 0] == moments.owners[:, 1])):
        straight[:, moments.owners[term, 0]] += _excess(chi_squares[:, term], freedom[:, term])
    rows = prior.together[:, :size] * np.outer(moments.rarity, moments.rarity)
    tested = could_be_arrows(model, moments.owners) & (prior.together[:, :size] > 2)
    bounds = np.where(tested, (np.sqrt(straight) + CONFIDENCE) / np.sqrt(rows + 1e-9), np.nan)
    bounds = np.maximum(np.fmax(bounds, bounds.T), opposed_effects(prior, filled, model))
    return np.where(np.isnan(bounds) | _joined(model, moments.owners), np.inf, bounds)
