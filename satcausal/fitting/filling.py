"""Filling in what each block did not measure, under a model or under none."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import linalg, sparse

from satcausal.fitting.likelihood import refit
from satcausal.fitting.moments import Block, Moments
from satcausal.fitting.regressions import regress
from satcausal.fitting.state import NO_ANCHOR, Anchor, Filled, Model, cells

DENSE_UP_TO = 150
"""With more columns than this, sparse products are the quicker."""


def blank(moments: Moments, blocks: list[Block] | None = None) -> Filled:
    blocks = moments.blocks if blocks is None else blocks
    observed, cut = np.zeros((len(blocks), moments.width), bool), np.zeros((len(blocks), len(moments.names)), bool)
    for place, block in enumerate(blocks):
        observed[place, block.columns] = cut[place, [*block.cut, *block.distorted]] = True
    shape = len(blocks), moments.width, moments.width
    rows = np.array([block.rows for block in blocks], float)
    return Filled(rows, observed, cut, np.zeros(shape), np.zeros(shape), np.zeros(shape[1:]))


def _condition(filled: Filled, place: int, block: Block, precision: np.ndarray) -> None:
    """`precision` has the rows of the columns that the block lacks."""
    lacking, seen, expected = np.flatnonzero(~filled.observed[place]), block.columns, filled.expected[place]
    expected[np.ix_(seen, seen)] = block.moments
    if len(lacking):
        doubt = np.linalg.inv(precision[:, lacking])
        slopes = -doubt @ precision[:, seen]
        across = expected[np.ix_(lacking, seen)] = slopes @ block.moments
        expected[np.ix_(seen, lacking)] = across.T
        expected[np.ix_(lacking, lacking)] = (across @ slopes.T + slopes @ across.T) / 2
        filled.doubt[place][np.ix_(lacking, lacking)] = (doubt + doubt.T) / 2


def _sum_up(filled: Filled) -> None:
    filled.total[:] = np.tensordot(filled.rows, filled.expected, 1) + np.tensordot(filled.rows, filled.doubt, 1)


def fill_without_model(moments: Moments, rounds: int, momentum: float = 0) -> Filled:
    """By expectation and maximisation, with one free covariance for all blocks.

    That creeps where few rows have a column. With `momentum`, each round goes on by that share of the last step.
    """
    filled = blank(moments)
    covariance = last = np.eye(moments.width)
    ridge = moments.width / 10  # rows of independent columns, without which wide data have no inverse
    for turn in range(1 if filled.observed.all() else rounds):
        precision = covariance if filled.observed.all() else np.linalg.inv(covariance)
        for place, block in enumerate(moments.blocks):
            _condition(filled, place, block, precision[~filled.observed[place]])
        _sum_up(filled)
        covariance = plain = (filled.total + ridge * np.eye(moments.width)) / (filled.rows.sum() + ridge)
        if momentum and turn > 1:
            step = momentum * (plain - last)
            # No variance in any direction may be more than halved.
            covariance = plain + step / max(1, -2 * linalg.eigh(step, plain, eigvals_only=True)[0])
        last = plain
    return filled


def residual_map(model: Model) -> np.ndarray:
    """The matrix that turns the columns into the variables' noise."""
    residuals = -model.effects
    np.fill_diagonal(residuals, 1)
    return residuals


def noise_precision(model: Model, cut: np.ndarray) -> np.ndarray:
    """The inverse of the noise covariance without the `cut` columns, which get zeros."""
    noise, shared = model.noise, np.flatnonzero((np.bincount(cells(model.noise != 0)[0], None, len(cut)) > 1) & ~cut)
    inverse = np.diag(~cut / noise.diagonal())
    inverse[np.ix_(shared, shared)] = np.linalg.inv(noise[np.ix_(shared, shared)])
    return inverse


def times(thin: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A product whose first factor is mostly zeros."""
    return thin @ other if max(thin.shape) <= DENSE_UP_TO else _sparse(thin) @ other


def _sparse(matrix: np.ndarray) -> sparse.csr_array:
    rows, columns = cells(matrix.astype(bool, copy=False))
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return sparse.csr_array((matrix[rows, columns].astype(float), columns, starts), matrix.shape)


def fill(filled: Filled, moments: Moments, model: Model, blocks: list[Block] | None = None) -> None:
    """In place. An unmeasured column with no equation, such as a curve or a hard target, is standard normal."""
    residuals, variable_of = residual_map(model), moments.variable_of
    for place, block in enumerate(moments.blocks if blocks is None else blocks):
        lacking, cut = np.flatnonzero(~filled.observed[place]), filled.cut[place, variable_of]
        precision = residuals[:0]
        if len(lacking):
            precision = times(times(noise_precision(model, cut), residuals[:, lacking]).T, residuals)
            free = np.append(cut, np.ones(moments.width - len(cut), bool))
            precision[np.arange(len(lacking)), lacking] += free[lacking]
        _condition(filled, place, block, precision)
    _sum_up(filled)


def log_likelihood(filled: Filled, moments: Moments, model: Model) -> float:
    """Of what was measured, up to a constant. `filled` must be the model's."""
    residuals, total = residual_map(model), 0.0
    for place, rows in enumerate(filled.rows):
        cut, lacking = filled.cut[place, moments.variable_of], np.flatnonzero(~filled.observed[place])
        inverse = noise_precision(model, cut)
        free = np.append(cut, np.ones(moments.width - len(cut), bool)) & ~filled.observed[place]
        misfit = (times(inverse, times(residuals, filled.expected[place])) * residuals).sum()
        misfit += filled.expected[place].diagonal()[free].sum()
        total += (
            rows
            / 2
            * (
                _log_determinant(inverse + np.diag(cut))
                + np.linalg.slogdet(filled.doubt[place][np.ix_(lacking, lacking)])[1]
                - misfit
            )
        )
    return total


def _log_determinant(matrix: np.ndarray) -> float:
    """Of one that is diagonal but for a few columns."""
    is_full = np.count_nonzero(matrix, axis=1) > 1
    return np.linalg.slogdet(matrix[np.ix_(is_full, is_full)])[1] + np.log(np.abs(matrix.diagonal()[~is_full])).sum()


def components(edges: np.ndarray, connection: str) -> tuple[int, np.ndarray]:
    """How many there are, and each variable's."""
    return sparse.csgraph.connected_components(_sparse(edges), connection=connection)


def is_acyclic(edges: np.ndarray) -> bool:
    while not (is_inner := edges.any(axis=0) & edges.any(axis=1)).all():
        edges = edges[is_inner][:, is_inner]
    return not len(edges)


def linked(edges: np.ndarray) -> list[np.ndarray]:
    """The connected components. Those of the hidden common causes are called districts."""
    count, labels = components(edges, "weak")
    order = np.argsort(labels, kind="stable")
    return [
        order[first:last] for first, last in pairwise(np.searchsorted(labels[order], np.arange(count + 1)).tolist())
    ]


def reached(edges: np.ndarray, sources: Sequence[int] | np.ndarray) -> np.ndarray:
    """The sources, and all that steps from a row to its columns lead to."""
    seen, new = np.zeros(len(edges), bool), np.array(sources, np.int64)
    while len(new):
        seen[new] = True
        new = np.flatnonzero(edges[new].any(axis=0) & ~seen)
    return np.flatnonzero(seen)


def settle(filled: Filled, moments: Moments, model: Model, rounds: int, anchor: Anchor = NO_ANCHOR) -> None:
    """Refit the model's numbers, one district at a time, until they gain next to nothing."""
    groups = linked(model.hidden)
    for _ in range(rounds):
        gains = [refit(filled, model, moments.start, anchor, group, 1e-3, 0) for group in groups]
        if max(gains) < 0.05:
            break


def refitted(moments: Moments, model: Model) -> Filled:
    """Refit the model's numbers to other moments, in place."""
    filled = blank(moments)
    fill(filled, moments, model)
    settle(filled, moments, model, 3)
    return filled


def least_squares(filled: Filled, moments: Moments, arrows: np.ndarray) -> Model:
    """A DAG's numbers, from moments that another model filled in."""
    own = moments.start[len(arrows)]
    model = Model(
        arrows.copy(), np.zeros((len(arrows),) * 2, bool), np.zeros((own, moments.width)), np.zeros((own, own))
    )
    regress(filled, moments.start, model)
    return model
