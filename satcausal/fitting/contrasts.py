"""What the experiments show without any graph: which variables their targets move."""

import numpy as np

from satcausal.fitting.bounds import opposed_effects
from satcausal.fitting.filling import refitted
from satcausal.fitting.moments import Moments
from satcausal.fitting.prior import WEAK, Prior, causes_of
from satcausal.fitting.state import Model, sum_by_term

SOME_CONTRAST = 1.96
"""The z score at which an experiment shows enough of an effect for that effect never to be denied."""
FREE_LOOKS = 2
"""So many experiments on one target each count in full."""
SHOWN_PRICE, HINTED_PRICE = -6.0, 2.3
"""The prices of edges that no common slope may show. The first is for effects of opposite sign, and for a shift that
only one target can have caused. The second is for one from a target's activity, which its amount need not reflect."""
TRIAL_EFFECT = 0.3
"""The spread of the effects that people run experiments to find."""


def hinted_prices(prior: Prior, model: Model) -> np.ndarray:
    """Effect by cause, the most that an arrow costs where the design points to it and the model does not have it."""
    moments, model = prior.moments, model.copy()
    size = len(model.hidden)
    opposed = opposed_effects(prior, refitted(moments, model), model)
    is_source = opposed == opposed.max(axis=0)  # the neighbours of such an edge show it too, more faintly
    could_tell = 2 * prior.together[:, :size] > prior.together[:, :size].T  # not an arrow into what was randomised
    prices = np.where((opposed > WEAK) & is_source & is_source.T & could_tell, SHOWN_PRICE, np.inf)
    # Nobody randomises what they think does nothing, so one effect of such a target is as likely as none.
    unexplained = (moved_by_experiments(moments) > 0) & ~causes_of(model.arrows, moments.owners).any(axis=0)
    trial_prices = np.log1p(prior.together[:, :size] * TRIAL_EFFECT**2) / 2 + np.log(max(size - 1, 1))
    prices = np.where(unexplained, np.minimum(prices, trial_prices), prices)
    direct, is_as_declared = causes_of(model.arrows, moments.owners), prior.strays(model) < 2
    for term, context in moments.contexts.items():
        for target in context.through if context.is_known else ():
            is_linked = direct[target] | direct[:, target] | model.hidden[target] | (target not in context.active)
            is_shown = is_linked & is_as_declared & (len(context.through) == 1)
            prices[:, target] = np.where(
                model.arrows[:, term], np.where(is_shown, SHOWN_PRICE, HINTED_PRICE), prices[:, target]
            )
    return prices


def moved_by_experiments(moments: Moments, *, shifts: bool = False) -> np.ndarray:
    """Effect by target, the z score of the plain dependence on a hard target in its own study, at its largest.

    With `shifts`, also that of the shift from a baseline, where one declared target accounts for it.
    """
    size, own = len(moments.names), len(moments.variable_of)
    chi_squares, freedom = np.zeros((size, size)), moments.edge_numbers()[:, :size]
    contexts = iter(moments.contexts.values())
    experiments: list[set[str]] = [set() for _ in range(size)]
    for block in moments.blocks[:-1]:
        inside = np.flatnonzero(block.columns < own)
        columns, variances, squares = block.columns[inside], block.moments.diagonal()[inside], np.zeros((own, own))
        if block.is_shift:
            context = next(contexts)
            is_telling = shifts and context.is_known and len(context.direct + context.through) == 1
            targets = np.isin(moments.variable_of, [*context.direct, *context.through]) & is_telling
            squares[np.ix_(columns, targets)] = variances[:, None]
        elif (cut := np.isin(moments.variable_of[columns], block.cut) & (variances > 0)).any():
            products = block.moments[np.ix_(inside[~cut], inside[cut])]
            spreads = np.outer(variances[~cut], variances[cut])
            squares[np.ix_(columns[~cut], columns[cut])] = block.rows * products**2 / (spreads + 1e-12)
        else:
            continue
        by_variable = sum_by_term(squares, moments.start)
        chi_squares = np.maximum(chi_squares, by_variable - freedom + 1)
        for target in np.flatnonzero(by_variable.any(axis=0)).tolist():
            experiments[target].add(block.study)
    looks = np.array([len(studies) for studies in experiments])
    np.fill_diagonal(chi_squares, 0)
    # The largest of many is large by chance, so it is held to Bonferroni's level.
    return np.sqrt(np.maximum(chi_squares - 2 * np.log(np.maximum(looks / FREE_LOOKS, 1)), 0))


def doubtful_targets(moments: Moments, model: Model) -> list[int]:
    """Hard targets with two effects that are joined and yet unrelated, as two causes would be.

    A graph takes that shape when it must explain why a target that was never really cut off follows its causes.
    """
    size, firsts = len(model.hidden), moments.start[: len(model.hidden)]
    sums, rows = np.zeros((2, moments.width, moments.width))
    for block in moments.blocks:
        if not block.is_shift:
            sums[np.ix_(block.columns, block.columns)] += block.rows * block.moments
            rows[np.ix_(block.columns, block.columns)] += block.rows
    unrelated = (sums**2 < (1.5 * SOME_CONTRAST) ** 2 * rows)[np.ix_(firsts, firsts)]
    direct = causes_of(model.arrows, moments.owners)
    cancelling = (direct | model.hidden) & unrelated
    targets = {target for block in moments.blocks for target in block.cut}
    return [t for t in range(size) if t in targets and cancelling[np.ix_(*[direct[:, t] & ~unrelated[t]] * 2)].any()]
