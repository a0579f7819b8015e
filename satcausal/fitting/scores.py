"""The log likelihood of a whole model, and its slopes: toward each missing edge, and in each block's own numbers."""

from typing import NamedTuple

import numpy as np

from satcausal.core.compiling import vectorised
from satcausal.fitting.algebra import add, dot
from satcausal.fitting.equations import equations_of, weigh
from satcausal.fitting.filling import without_equation
from satcausal.fitting.moments import Moments
from satcausal.fitting.paths import components
from satcausal.fitting.regressions import partial_out, pooled_row, take_away
from satcausal.fitting.state import Filled, Model, cells, sum_by_term

TILE = 64
"""A large matrix meets its transpose in squares of this side, which stay in the cache."""


class Slopes(NamedTuple):
    """By block and by number: the effects that are not zero, and then the noise variances."""

    gradient: np.ndarray
    information: np.ndarray
    of_equations: float  # their part of the log likelihood


@vectorised
def _slopes(
    filled: Filled,
    model: Model,
    start: np.ndarray,
    members: np.ndarray,
    firsts: np.ndarray,
    place: np.ndarray,
    slopes: np.ndarray,
) -> float:
    """`place` has each effect's among the numbers, and each variance's on the diagonal."""
    total = 0.0
    for district in range(len(firsts) - 1):
        equations = equations_of(model, start, members[firsts[district] : firsts[district + 1]])
        columns, residuals = equations.columns, equations.residuals
        own, size = residuals.shape
        inverse, pulls, seen, unseen = np.empty((own, own)), np.empty((own, size)), np.empty(size), np.empty(size)
        for block in range(len(filled.rows)):
            rows = filled.rows[block]
            total -= rows / 2 * weigh(equations, filled.cut[block], inverse, pulls)
            for i in range(own):
                for j in range(size):
                    seen[j] = unseen[j] = 0.0
                    for k in range(size):
                        seen[j] += filled.expected[block, columns[j], columns[k]] * pulls[i, k]
                    for k in range(0 if filled.observed[block, columns[j]] else size):
                        unseen[j] += filled.doubt[block, columns[j], columns[k]] * pulls[i, k]
                total -= rows / 2 * dot(seen, residuals[i], size)
                known = inverse[i, i] - dot(unseen, pulls[i], size)
                for j in range(size):
                    number = place[columns[i], columns[j]]
                    if i == j:
                        slopes[0, block, number] = rows / 2 * (dot(seen, pulls[i], size) - known)
                        slopes[1, block, number] = rows / 2 * known * known
                    elif residuals[i, j] != 0:
                        variance = filled.expected[block, columns[j], columns[j]]
                        slopes[0, block, number] = rows * (seen[j] + unseen[j])
                        slopes[1, block, number] = rows * (variance * known + unseen[j] * unseen[j])
    return total


def slopes_of(filled: Filled, moments: Moments, model: Model) -> Slopes:
    """`filled` must be the model's."""
    effects, place = cells(model.effects != 0), np.empty(model.effects.shape, np.int32)
    place[effects] = np.arange(count := len(effects[0]))
    np.fill_diagonal(place, count + np.arange(len(place)))
    slopes = np.empty((2, len(filled.rows), count + len(place)))
    total = _slopes(filled, model, moments.start, *components(model.hidden), place, slopes)
    return Slopes(slopes[0], slopes[1], total)


def log_likelihood(filled: Filled, moments: Moments, model: Model) -> float:
    """Of what was measured, up to a constant. `filled` must be the model's."""
    rest = -(filled.expected.diagonal(axis1=1, axis2=2) * without_equation(filled, moments)).sum(axis=1)
    for block, lacking in enumerate(map(np.flatnonzero, ~filled.observed)):
        rest[block] += np.linalg.slogdet(filled.doubt[block, lacking[:, None], lacking])[1]
    return slopes_of(filled, moments, model).of_equations + filled.rows @ rest / 2


@vectorised
def _score_tests(
    filled: Filled,
    model: Model,
    start: np.ndarray,
    members: np.ndarray,
    firsts: np.ndarray,
    rows: np.ndarray,
    arrows: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """By columns. `rows` are those in which each has its equation."""
    (columns_in_all, width), uncut, count = arrows.shape, filled.cut[0, :0], 0
    # All equations' pulls, as a list of entries. Room that is never touched costs nothing.
    entry_at, entry, precision = np.empty((arrows.size, 2), np.uint32), np.empty(arrows.size), np.empty(len(rows))
    left, basis = np.empty(width), np.empty((width, width))
    for turn in range(2 * (len(firsts) - 1)):  # the first time round lists them
        is_listing, district = turn < len(firsts) - 1, turn % (len(firsts) - 1)
        equations = equations_of(model, start, members[firsts[district] : firsts[district + 1]])
        columns, term_of = equations.columns, equations.term_of
        own, size = equations.residuals.shape
        inverse, pulls = np.empty((2, own, own)), np.empty((2, own, size))
        weigh(equations, uncut, inverse[0], pulls[0])
        for i in range(own):
            precision[columns[i]], gradient = inverse[0, i, i], arrows[columns[i]]
            for column in range(0 if is_listing else width):
                gradient[column] = 0.0
            for j in range(size):
                if is_listing:
                    entry_at[count, 0], entry_at[count, 1], entry[count] = columns[i], columns[j], pulls[0, i, j]
                    count += 1
                else:
                    add(gradient, pulls[0, i, j], filled.total[columns[j]], width)
        if is_listing:
            continue
        for block in range(len(filled.rows)):
            is_cut = False
            for i in range(own):
                is_cut |= filled.cut[block, term_of[i]]
            if is_cut:
                weigh(equations, filled.cut[block], inverse[1], pulls[1])
                for i in range(own):
                    for j in range(size):
                        change = filled.rows[block] * (pulls[1, i, j] - pulls[0, i, j])
                        add(arrows[columns[i]], change, filled.expected[block, columns[j]], width)
                        add(arrows[columns[i]], change, filled.doubt[block, columns[j]], width)
        for i in range(own):
            variable, gradient, shared = np.int64(term_of[i]), arrows[columns[i]], hidden[columns[i]]
            for column in range(columns_in_all):
                shared[column] = 0.0
            share = 1 / rows[columns[i]]
            for place in range(count):
                shared[entry_at[place, 0]] += share * entry[place] * gradient[entry_at[place, 1]]
            for k in range(own):
                shared[columns[k]] -= inverse[0, i, k]
            if i == 0 or term_of[i - 1] != variable:
                pooled_row(filled, variable, -1, left)
                done = 0
                for j in range(len(term_of)):
                    if model.arrows[variable, term_of[j]]:
                        partial_out(filled, variable, np.int64(columns[j]), basis, done)
                        take_away(left, basis[done])
                        done += 1
            twice = 2 * inverse[0, i, i]
            for column in range(width):
                gradient[column] *= gradient[column] / (twice * (abs(left[column]) + 1e-3))
    for first in range(0, columns_in_all, TILE):
        for a in range(first, columns_in_all):
            for b in range(first, first + TILE if first + TILE <= a else a + 1):
                least = min(hidden[a, b] * hidden[a, b], hidden[b, a] * hidden[b, a])
                hidden[a, b] = hidden[b, a] = min(rows[a], rows[b]) * least / (2 * precision[a] * precision[b])


def score_gains(filled: Filled, moments: Moments, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """What each arrow and each hidden cause would add to the log likelihood, if the filled-in moments were measured."""
    rows = np.maximum(filled.responding_rows(), 1)[moments.variable_of]
    arrows, hidden = np.empty(model.effects.shape), np.empty(model.noise.shape)
    _score_tests(filled, model, moments.start, *components(model.hidden), rows, arrows, hidden)
    return sum_by_term(arrows, moments.start), sum_by_term(hidden, moments.start)
