"""The equations of a few variables, over just the columns that they name."""

from typing import NamedTuple

import numpy as np

from satcausal.core.compiling import allocating, inner
from satcausal.fitting.algebra import marked, multiply, sweep
from satcausal.fitting.state import Model


class Equations(NamedTuple):
    """The variables' own columns come first, then those of their arrows, and last any that only the numbers name."""

    columns: np.ndarray  # unsigned, which spares each use as an index a test of its sign
    term_of: np.ndarray  # for all but those last
    residuals: np.ndarray  # row i turns the columns into equation i's noise
    noise: np.ndarray


@allocating
def equations_of(model: Model, start: np.ndarray, variables: np.ndarray) -> Equations:
    lists = np.empty((4, start[-1]), np.uint32)
    own, linked, size = _list_columns(model, start, variables, lists)
    residuals, noise = np.empty((own, size)), np.empty((own, own))
    for i in range(own):
        for j in range(size):
            residuals[i, j] = (i == j) - model.effects[lists[0, i], lists[0, j]]
        for k in range(own):
            noise[i, k] = model.noise[lists[0, i], lists[0, k]]
    return Equations(lists[0, :size], lists[1, :linked], residuals, noise)


@inner
def _list_columns(model: Model, start: np.ndarray, variables: np.ndarray, lists: np.ndarray) -> tuple[int, int, int]:
    columns, term_of, is_listed, found, own = lists[0], lists[1], lists[2], lists[3], 0
    for column in range(len(is_listed)):
        is_listed[column] = False
    for variable in variables:
        for column in range(start[variable], start[variable + 1]):
            columns[own], term_of[own], is_listed[column], own = column, variable, True, own + 1
    size = own
    for variable in variables:
        for place in range(marked(model.arrows[variable], found)):
            for column in range(start[found[place]], start[found[place] + 1]):
                if not is_listed[column]:
                    columns[size], term_of[size], is_listed[column], size = column, found[place], True, size + 1
    linked = size
    for i in range(own):
        for place in range(marked(model.effects[columns[i]], found)):
            if not is_listed[found[place]]:
                columns[size], is_listed[found[place]], size = found[place], True, size + 1
    return own, linked, size


@inner
def weigh(equations: Equations, cut: np.ndarray, inverse: np.ndarray, pulls: np.ndarray) -> float:
    """The inverse of the noise, with zeros for the variables that are `cut`, and its product with the residuals.

    `cut` may be empty, for none. Returns the noise's log determinant.
    """
    _, variable_of, residuals, noise = equations
    own, size = residuals.shape
    for i in range(own):
        for k in range(own):
            is_cut = len(cut) and (cut[variable_of[i]] or cut[variable_of[k]])
            inverse[i, k] = 1.0 * (i == k) if is_cut else noise[i, k]
    log_det = sweep(inverse, own, own)
    for i in range(own if len(cut) else 0):
        if cut[variable_of[i]]:
            inverse[i, i] = 0.0
    multiply(pulls, inverse, residuals, own, own, size)
    return log_det
