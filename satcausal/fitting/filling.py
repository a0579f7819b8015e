"""Filling in what each block did not measure, under a model or under none."""

import numpy as np
from scipy import linalg

from satcausal.core.compiling import vectorised
from satcausal.fitting.algebra import add, multiply, sweep
from satcausal.fitting.equations import equations_of, weigh
from satcausal.fitting.likelihood import refit_each
from satcausal.fitting.moments import Block, Moments
from satcausal.fitting.paths import components
from satcausal.fitting.regressions import regress
from satcausal.fitting.state import NO_ANCHOR, Anchor, Filled, Model, cells

SETTLED, WORTH_REFILLING = 0.05, 1e-3
"""Gains in log likelihood: a district's that is not worth another round, and one that is not worth keeping."""


def blank(moments: Moments, blocks: list[Block] | None = None) -> Filled:
    """With only what was measured."""
    blocks = moments.blocks if blocks is None else blocks
    observed, cut = np.zeros((len(blocks), moments.width), bool), np.zeros((len(blocks), len(moments.names)), bool)
    expected = np.zeros(shape := (len(blocks), moments.width, moments.width))
    for place, block in enumerate(blocks):
        observed[place, block.columns] = cut[place, [*block.cut, *block.distorted]] = True
        expected[place, block.columns[:, None], block.columns] = block.moments
    rows = np.array([block.rows for block in blocks], float)
    return Filled(rows, observed, cut, expected, np.zeros(shape), np.zeros(shape[1:]))


@vectorised
def _condition(filled: Filled, precision: np.ndarray) -> None:
    """`precision` has a row for each column that a block lacks, block after block. It is used up."""
    total, width, first = filled.total, len(filled.total), 0
    lacking = np.empty(width, np.uint32)
    for block in range(len(filled.rows)):
        expected, rows, count = filled.expected[block], filled.rows[block], 0
        for column in range(width):
            lacking[count] = column
            count += not filled.observed[block, column]
        own, first = precision[first : first + count], first + count
        doubt, both = np.empty((count, count)), np.empty((count, count))
        slopes, across = np.empty((count, width)), np.empty((width, count))
        for a in range(count):
            for b in range(count):
                doubt[a, b], own[a, lacking[b]] = own[a, lacking[b]], 0.0
        sweep(doubt, count, count)
        multiply(slopes, doubt, own, count, count, width)  # but for their sign
        multiply(own, slopes, expected, count, width, width)
        for column in range(width):
            for a in range(count):
                across[column, a] = own[a, column]
                expected[column, lacking[a]] = expected[lacking[a], column] = -own[a, column]
        multiply(both, slopes, across, count, width, count)
        for a in range(count):
            for b in range(count):
                expected[lacking[a], lacking[b]] = (both[a, b] + both[b, a]) / 2
                filled.doubt[block, lacking[a], lacking[b]] = (doubt[a, b] + doubt[b, a]) / 2
        for column in range(width):
            for other in range(0 if block else width):
                total[column, other] = 0.0
            add(total[column], rows, expected[column], width)
            if not filled.observed[block, column]:
                add(total[column], rows, filled.doubt[block, column], width)


def fill_without_model(moments: Moments, rounds: int, momentum: float = 0) -> Filled:
    """By expectation and maximisation, with one free covariance for all blocks.

    That creeps where few rows have a column. With `momentum`, each round goes on by that share of the last step.
    """
    filled = blank(moments)
    covariance = last = np.eye(moments.width)
    lacking = cells(~filled.observed)[1]
    ridge = moments.width / 10  # rows of independent columns, without which wide data have no inverse
    for turn in range(rounds if len(lacking) else 1):
        _condition(filled, (np.linalg.inv(covariance) if turn else covariance)[lacking])
        covariance = plain = (filled.total + ridge * np.eye(moments.width)) / (filled.rows.sum() + ridge)
        if momentum and turn > 1:
            step = momentum * (plain - last)
            # No variance in any direction may be more than halved.
            covariance = plain + step / max(1, -2 * linalg.eigh(step, plain, eigvals_only=True)[0])
        last = plain
    return filled


@vectorised
def _add_precision(
    model: Model,
    start: np.ndarray,
    members: np.ndarray,
    firsts: np.ndarray,
    cut: np.ndarray,
    row_of: np.ndarray,
    precision: np.ndarray,
) -> None:
    """The equations' part of it, in blocks with these cuts. `row_of` has, by block, each column's row, or -1."""
    for district in range(len(firsts) - 1):
        equations = equations_of(model, start, members[firsts[district] : firsts[district + 1]])
        columns, residuals = equations.columns, equations.residuals
        own, size = residuals.shape
        inverse, pulls = np.empty((own, own)), np.empty((own, size))
        for block in range(len(cut)):
            is_weighed = False
            for a in range(size):
                if row_of[block, columns[a]] >= 0:
                    if not is_weighed:
                        weigh(equations, cut[block], inverse, pulls)
                    row, is_weighed = row_of[block, columns[a]], True
                    for i in range(own):
                        for j in range(size if residuals[i, a] != 0 else 0):
                            precision[row, columns[j]] += residuals[i, a] * pulls[i, j]


def equations_precision(moments: Moments, model: Model, cut: np.ndarray) -> np.ndarray:
    """The part of the inverse covariance that is owed to the equations of the variables that are not `cut`."""
    precision, row_of = np.zeros((moments.width,) * 2), np.arange(moments.width)
    _add_precision(model, moments.start, *components(model.hidden), cut[None], row_of[None], precision)
    return precision


def without_equation(filled: Filled, moments: Moments) -> np.ndarray:
    """Block by column: those that are unmeasured and have no equation, such as a curve or a hard target.

    They are taken to be standard normal.
    """
    free, variable_of = ~filled.observed, moments.variable_of
    free[:, : len(variable_of)] &= filled.cut[:, variable_of]
    return free


def fill(filled: Filled, moments: Moments, model: Model) -> None:
    """In place."""
    row_of, lacking = np.full(filled.observed.shape, -1), cells(~filled.observed)
    row_of[lacking] = np.arange(len(lacking[0]))
    precision, free = np.zeros((len(lacking[0]), moments.width)), cells(without_equation(filled, moments))
    precision[row_of[free], free[1]] = 1
    _add_precision(model, moments.start, *components(model.hidden), filled.cut, row_of, precision)
    _condition(filled, precision)


def settle(filled: Filled, moments: Moments, model: Model, rounds: int, anchor: Anchor = NO_ANCHOR) -> None:
    """Refit the model's numbers, one district at a time, until they gain next to nothing."""
    districts = components(model.hidden)
    for _ in range(rounds):
        if refit_each(filled, model, moments.start, anchor, *districts, WORTH_REFILLING, 0) < SETTLED:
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
