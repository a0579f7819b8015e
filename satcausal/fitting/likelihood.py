"""Refitting a few equations on the true likelihood, in which what a block did not measure is summed out.

With the other equations as they are, the likelihood depends only on the filled-in moments of the columns that these
equations name. If their part of the precision matrix changes by D, a block whose unmeasured columns m had the
conditional covariance C gets the new one P⁻¹ = (C⁻¹ + D[m, m])⁻¹, its conditional means move by -P⁻¹ D[m, :] x, and
twice the log likelihood of a row is, up to a constant,

    -log det W - tr(K M) - log det P + tr(D[:, m] P⁻¹ D[m, :] M)

for the equations' noise W, their precision K, and the moments M of the conditional means. So a change of graph costs
the same however large the rest is, and filled-in values never flatter the edges that made them.
"""

import math
from typing import NamedTuple

import numpy as np

from satcausal.core.compiling import allocating, inlined, inner, pasted, vectorised
from satcausal.fitting.algebra import add, cholesky, dot, multiply, sweep
from satcausal.fitting.equations import Equations, equations_of, weigh
from satcausal.fitting.regressions import pool, uncut_rows
from satcausal.fitting.state import NO_ANCHOR, Anchor, Filled, Model

CONVERGED = 0.02
"""The gain in log likelihood that is not worth another step."""
MOST_STEPS = 25
MOST_NUMBERS = 100
"""Scoring takes the cube of the numbers. With more, as many categories bring, least squares must do, and there
can be no hidden common cause."""
NEGLIGIBLE = 1e-9
STRONGEST_BOW = 0.55
"""The largest correlation of the noises of a cause and its effect. With more, a huge effect and a hidden cause that
nearly cancels it can stand in for the effect's other causes."""
BLOCK, COUNT, LACKING = range(3)
"""A row of `Local.groups` has the block, how many columns it lacks, and from there on those."""
OLD_INVERSE, OLD_PRECISION, NEW_DOUBT, SHIFT = range(4)
"""In `Local.gaps`: C⁻¹, K[m, :], and as last evaluated P⁻¹ and P⁻¹ D[m, :]."""


class Local(NamedTuple):
    """The blocks, seen from the equations' columns. Those that lack and cut nothing there are merged into the first.

    The arrays are few and stacked, since making one takes as long as a small fit does.
    """

    groups: np.ndarray
    rows: np.ndarray
    moments: np.ndarray
    gaps: np.ndarray
    room: np.ndarray  # for square matrices


@inner
def _find_groups(filled: Filled, equations: Equations, groups: np.ndarray) -> tuple[int, int]:
    """Returns how many there are, and the most columns that one lacks."""
    columns, found, widest = equations.columns, 1, 0
    groups[0, BLOCK] = groups[0, COUNT] = 0
    for block in range(len(filled.rows)):
        count, cuts = 0, False
        for i in range(len(columns)):
            groups[found, LACKING + count] = i
            count += not filled.observed[block, columns[i]]
        for i in range(len(equations.noise)):
            cuts |= filled.cut[block, equations.term_of[i]]
        if count or cuts:
            groups[found, BLOCK], groups[found, COUNT], found = block, count, found + 1
            widest = count if count > widest else widest
    return found, widest


@inner
def _gather(filled: Filled, columns: np.ndarray, local: Local) -> None:
    groups, rows, moments, gaps, _ = local
    size, rows[0] = len(columns), 0.0
    for block in range(len(filled.rows)):
        rows[0] += filled.rows[block]
    for i in range(size):
        for j in range(i + 1):
            moments[0, i, j] = filled.total[columns[i], columns[j]]
    for group in range(1, len(rows)):
        block, count, inverse = groups[group, BLOCK], np.int64(groups[group, COUNT]), gaps[group, OLD_INVERSE]
        weight = rows[group] = filled.rows[block]
        rows[0] -= weight
        for i in range(size):
            for j in range(i + 1):
                entry = moments[group, i, j] = moments[group, j, i] = filled.expected[block, columns[i], columns[j]]
                moments[0, i, j] -= weight * entry
        for a in range(count):
            for b in range(a + 1):
                i, j = groups[group, LACKING + a], groups[group, LACKING + b]
                entry = inverse[a, b] = inverse[b, a] = filled.doubt[block, columns[i], columns[j]]
                moments[0, i, j] -= weight * entry
        sweep(inverse, count, count)
    scale = 1 / rows[0] if rows[0] > 0.5 else 0.0
    for i in range(size):
        for j in range(i + 1):
            moments[0, i, j] = moments[0, j, i] = moments[0, i, j] * scale


@inner
def _evaluate(local: Local, cut: np.ndarray, equations: Equations, free: np.ndarray, information: np.ndarray) -> float:
    """The log likelihood. The row of `information` after those of the `free` numbers gets the gradient.

    A row of `free` is an effect (0, equation, column) or a noise entry (1, equation, equation), effects first. With no
    row, these are the old equations, and they are noted as such.
    """
    residuals, room, numbers = equations.residuals, local.room, len(free)
    own, size = residuals.shape
    inverse, information_z, z, noise_x, mean_xz = room[0], room[1], room[2], room[3], room[4]
    doubt_xz, change, moved, gradient, total = room[5], room[6], room[7], information[numbers], 0.0
    effects = 0
    for p in range(numbers):
        gradient[p], effects = 0.0, effects + (not free[p, 0])
        for q in range(p + 1):
            information[p, q] = 0.0
    for group in range(len(local.rows)):
        rows, count, lacking = local.rows[group], np.int64(local.groups[group, COUNT]), local.groups[group, LACKING:]
        if rows < 0.5:
            continue
        gaps, moments = local.gaps[group], local.moments[group]
        old, doubt, shift = gaps[OLD_PRECISION], gaps[NEW_DOUBT], gaps[SHIFT]
        value = -weigh(equations, cut[local.groups[group, BLOCK], : cut.shape[1] if group else 0], inverse, z)
        multiply(noise_x, residuals, moments, own, size, size)
        for i in range(own):
            value -= dot(noise_x[i], z[i], size)
        for a in range(count):
            for j in range(size):
                change[a, j] = -old[a, j] if numbers else 0.0
            for i in range(own):
                if residuals[i, lacking[a]] != 0:
                    add(change[a], residuals[i, lacking[a]], z[i], size)
            for j in range(0 if numbers else size):
                old[a, j], change[a, j] = change[a, j], 0.0
            for b in range(count):
                doubt[a, b] = gaps[OLD_INVERSE, a, b] + change[a, lacking[b]]
        if count:
            value -= sweep(doubt, count, count)
        if count and numbers:
            multiply(shift, doubt, change, count, count, size)
            multiply(moved, shift, moments, count, size, size)
            moments = room[8]
            for i in range(size):
                for j in range(size):
                    moments[i, j] = local.moments[group, i, j]
            for a in range(count):
                value += dot(change[a], moved[a], size)
                i = lacking[a]
                for j in range(size):
                    moments[i, j] -= moved[a, j]
                    moments[j, i] -= moved[a, j]
                for b in range(count):
                    moments[i, lacking[b]] += dot(moved[a], shift[b], size)
            multiply(noise_x, residuals, moments, own, size, size)
        total += rows * value / 2
        if not numbers:
            continue
        multiply(mean_xz, inverse, noise_x, own, own, size)
        for i in range(own):
            for j in range(size):
                doubt_xz[i, j] = 0.0
            for k in range(own):
                information_z[i, k] = inverse[i, k]
            for a in range(count):
                entry = 0.0
                for b in range(count):
                    entry += doubt[a, b] * z[i, lacking[b]]
                doubt_xz[i, lacking[a]] = entry
                for k in range(own):
                    information_z[i, k] -= entry * z[k, lacking[a]]
        for p in range(effects):
            i, j = free[p, 1], free[p, 2]
            gradient[p] += rows * (mean_xz[i, j] + doubt_xz[i, j])
            for q in range(p + 1):
                k, m = free[q, 1], free[q, 2]
                information[p, q] += rows * (moments[j, m] * information_z[i, k] + doubt_xz[k, j] * doubt_xz[i, m])
        for p in range(effects, numbers):
            i, j = free[p, 1], free[p, 2]
            weight = rows / 2 if i == j else rows
            gradient[p] += weight * (dot(mean_xz[i], z[j], size) - information_z[i, j])
            for q in range(effects):
                k, m = free[q, 1], free[q, 2]
                entry = mean_xz[i, m] * information_z[j, k] + mean_xz[j, m] * information_z[i, k]
                information[p, q] += weight * entry
            for q in range(effects, p + 1):
                k, m = free[q, 1], free[q, 2]
                entry = information_z[i, k] * information_z[j, m] + information_z[i, m] * information_z[j, k]
                information[p, q] += weight * entry * (0.5 if k == m else 1.0)
    return total


@inlined
def _pull(anchor: Anchor, equations: Equations, free: np.ndarray, information: np.ndarray) -> float:
    """The anchor's log density. Its derivatives are added to the others."""
    columns, _, residuals, noise = equations
    total = 0.0
    for p in range(len(free) if len(anchor.effects) else 0):
        i, j = free[p, 1], free[p, 2]
        a, b = columns[i], columns[j]
        if free[p, 0]:
            gap, pull = noise[i, j] - anchor.noise[a, b], anchor.noise_pull[a, b]
        else:
            gap, pull = -residuals[i, j] - anchor.effects[a, b], anchor.effects_pull[a, b]
        information[len(free), p] -= pull * gap
        information[p, p] += pull
        total -= pull * gap * gap / 2
    return total


@inner
def _scoring_step(scoring: np.ndarray, damping: float) -> float:
    """Fisher scoring, damped as by Levenberg and Marquardt. Returns the gain that it promises.

    The first matrix has the information and then the gradient, and the second gets its factor and then the step.
    """
    information, factor, size = scoring[0], scoring[1], scoring.shape[2]
    for p in range(size):
        for q in range(p):
            factor[p, q] = information[p, q]
        # One row's worth of information holds still what the data cannot identify.
        factor[p, p] = abs(information[p, p]) * (1 + damping) + 1
    if not cholesky(factor, size):
        return math.nan
    step, promise = factor[size], 0.0
    for p in range(size):
        step[p] = (information[size, p] - dot(factor[p], step, p)) * factor[p, p]
        promise += step[p] * step[p] / 2
    for p in range(size - 1, -1, -1):
        step[p] *= factor[p, p]
        add(step, -step[p], factor[p], p)
    return promise


@inner
def _least_squares(filled: Filled, equations: Equations, afresh: int, free: np.ndarray, room: np.ndarray) -> None:
    """Starting values for the first `afresh` equations, from the filled-in moments."""
    columns, variable_of, residuals, noise = equations
    own, size = residuals.shape
    sums, regression, correlation, products, first, was_cut = room[0], room[1], room[2], room[3], 0, True
    for i in range(afresh):
        is_cut = False
        for block in range(len(filled.rows)):
            is_cut |= filled.cut[block, variable_of[i]]
        if i == 0 or ((is_cut or was_cut) and variable_of[i] != variable_of[i - 1]):
            pool(filled, np.int64(variable_of[i]), columns, sums)
        count, rows, was_cut = 0, uncut_rows(filled, np.int64(variable_of[i])), is_cut
        while not free[first + count, 0] and free[first + count, 1] == i:
            count += 1
        for a in range(count):
            for b in range(count):
                regression[a, b] = sums[free[first + a, 2], free[first + b, 2]]
            regression[a, count] = regression[count, a] = sums[i, free[first + a, 2]]
        regression[count, count] = sums[i, i]
        sweep(regression, count + 1, count)
        for j in range(size):
            residuals[i, j] = 1.0 * (i == j)
        for a in range(count):
            residuals[i, free[first + a, 2]] = -regression[a, count]
        noise[i, i], first = regression[count, count] / rows if rows > 1 else 1.0, first + count
        for k in range(own):
            if k < i or k >= afresh:
                noise[i, k] = noise[k, i] = 0.0
        for p in range(len(free)):
            k = free[p, 1] + free[p, 2] - i
            if free[p, 0] and (free[p, 1] == i or free[p, 2] == i) and (k < i or k >= afresh):
                multiply(products, residuals[k : k + 1], sums, 1, size, size)
                shared, spread = dot(products[0], residuals[i], size), dot(products[0], residuals[k], size)
                correlation[i, k] = correlation[k, i] = shared / math.sqrt(spread * regression[count, count])
    for p in range(len(free)):
        i, k = free[p, 1], free[p, 2]
        if free[p, 0] and k < i and k < afresh:
            noise[i, k] = noise[k, i] = correlation[i, k] * math.sqrt(noise[i, i] * noise[k, k])
    for _ in range(MOST_STEPS):
        for i in range(own):
            for k in range(own):
                regression[i, k] = noise[i, k]
        if cholesky(regression, own):
            return
        for i in range(own):
            for k in range(own):
                noise[i, k] *= 1.0 if i == k else 0.7


@allocating
def _fill_again(filled: Filled, local: Local, columns: np.ndarray, group: int) -> None:
    """Bring one block's filled-in moments up to date with the equations last evaluated."""
    block, count, lacking = (
        local.groups[group, BLOCK],
        np.int64(local.groups[group, COUNT]),
        local.groups[group, LACKING:],
    )
    expected, doubt, total, gaps = filled.expected[block], filled.doubt[block], filled.total, local.gaps[group]
    width, size, rows, shift, change = len(total), len(columns), local.rows[group], gaps[SHIFT], 0.0
    for a in range(count):
        for j in range(size):
            change += abs(shift[a, j])
    if rows < 0.5 or change < NEGLIGIBLE:
        return
    reached, far = np.empty(width, np.uint32), 0
    for column in range(width):
        for a in range(0 if filled.observed[block, column] else count):
            if abs(doubt[columns[lacking[a]], column]) > NEGLIGIBLE:
                reached[far], far = column, far + 1
                break
    # The columns reached follow those that the equations lack, and so move by `follow` times what these do.
    follow, moved, inside = np.empty((2, far, count)), np.empty((count + far, width)), local.room[0]
    for a in range(count):
        for column in range(width):
            moved[far + a, column] = 0.0
        for j in range(size):
            if shift[a, j] != 0:
                add(moved[far + a], shift[a, j], expected[columns[j]], width)
        for b in range(count):
            inside[a, b] = 0.0
            for j in range(size):
                inside[a, b] += moved[far + a, columns[j]] * shift[b, j]
            gaps[NEW_DOUBT, a, b] -= doubt[columns[lacking[a]], columns[lacking[b]]]
        for r in range(far):
            follow[1, r, a] = doubt[columns[lacking[a]], reached[r]]
    multiply(follow[0], follow[1], gaps[OLD_INVERSE], far, count, count)
    multiply(moved, follow[0], moved[far:], far, count, width)
    multiply(follow[1], follow[0], inside, far, count, count)
    for r in range(far):
        for s in range(far):
            moved[r, reached[s]] -= dot(follow[1, r], follow[0, s], count) / 2
    multiply(follow[1], follow[0], gaps[NEW_DOUBT], far, count, count)
    for r in range(far):
        add(expected[reached[r]], -1.0, moved[r], width)
        add(total[reached[r]], -rows, moved[r], width)
        for s in range(far):
            wider = dot(follow[1, r], follow[0, s], count)
            doubt[reached[r], reached[s]] += wider
            total[reached[r], reached[s]] += rows * wider
    for column in range(width):
        for r in range(far):
            expected[column, reached[r]] -= moved[r, column]
            total[column, reached[r]] -= rows * moved[r, column]


@inner
def _list_free(model: Model, equations: Equations, moving: int, free: np.ndarray) -> int:
    """The effects of the first equations, and all the noise."""
    term_of, count = equations.term_of, 0
    for i in range(moving):
        for j in range(len(term_of)):
            if model.arrows[term_of[i], term_of[j]]:
                free[count, 0], free[count, 1], free[count, 2], count = 0, i, j, count + 1
    for i in range(len(equations.noise)):
        for k in range(i + 1):
            if term_of[i] == term_of[k] or model.hidden[term_of[i], term_of[k]]:
                free[count, 0], free[count, 1], free[count, 2], count = 1, i, k, count + 1
    return count


@pasted
def _refit(
    filled: Filled,
    model: Model,
    start: np.ndarray,
    anchor: Anchor,
    variables: np.ndarray,
    enough: float,
    changed: int,
) -> float:
    columns, term_of, residuals, noise = equations = equations_of(model, start, variables)
    (own, size), numbers, afresh = residuals.shape, 0, 0
    for i in range(own if own > len(variables) else 0):
        for j in range(size):
            numbers += residuals[i, j] != 0 or (j < len(term_of) and model.arrows[term_of[i], term_of[j]])
    is_wide = numbers > MOST_NUMBERS
    if is_wide and len(anchor.effects):
        return 0.0
    for a in range(len(variables) if is_wide else 0):
        for b in range(a):
            if model.hidden[variables[a], variables[b]]:
                return -math.inf
    for place in range(changed or len(variables) * is_wide):
        afresh += start[variables[place] + 1] - start[variables[place]]
    free, groups = np.empty((own * (size + own), 3), np.uint32), np.empty((len(filled.rows) + 1, size + 3), np.uint32)
    free = free[: _list_free(model, equations, afresh or own, free)]
    found, widest = _find_groups(filled, equations, groups)
    gaps, room = np.empty((found, 4, widest, size)), np.empty((9 + found, size, size))
    local, count = Local(groups, np.empty(found), room[9:], gaps, room), 1 if is_wide else len(free)
    _gather(filled, columns, local)
    scoring, fitted = np.empty((2, count + 1, count)), free[:count]
    information = scoring[0]
    old = _evaluate(local, filled.cut, equations, free[:0], information) + _pull(anchor, equations, fitted, information)
    if afresh:
        _least_squares(filled, equations, afresh, free, room)
    best, damping, stepped = -math.inf, 0.0, False
    for turn in range(MOST_STEPS):
        gain = _evaluate(local, filled.cut, equations, fitted, information) - old
        gain += _pull(anchor, equations, fitted, information)
        if gain >= best - NEGLIGIBLE:
            best, damping = gain, damping / 4 if stepped else damping
            promise = _scoring_step(scoring, damping)
            while math.isnan(promise) and damping < 1e3:
                damping = 4 * damping + 0.02
                promise = _scoring_step(scoring, damping)
            # Far from the optimum the promise is rough, so only a wide miss ends the fit early.
            if is_wide or not promise > CONVERGED or turn >= MOST_STEPS - 2 or gain + 3 * promise + 2 < enough:
                break
            sign, stepped = 1.0, True
        elif turn and turn < MOST_STEPS - 1:
            sign, stepped, damping = -1.0, False, 4 * damping + 0.1
            best -= CONVERGED
        else:
            return -math.inf
        for p in range(count):
            i, j = free[p, 1], free[p, 2]
            if free[p, 0]:
                noise[i, j] = noise[j, i] = noise[i, j] + sign * scoring[1, count, p]
            else:
                residuals[i, j] -= sign * scoring[1, count, p]
    if not best > enough:
        return best
    for i in range(own if changed else 0):
        for k in range(own):
            is_bow = model.arrows[term_of[i], term_of[k]]
            if is_bow and noise[i, k] ** 2 > STRONGEST_BOW**2 * noise[i, i] * noise[k, k]:
                return -math.inf
    for i in range(own):
        for j in range(size):
            model.effects[columns[i], columns[j]] = (i == j) - residuals[i, j]
        for k in range(own):
            model.noise[columns[i], columns[k]] = noise[i, k]
    for group in range(1, found):
        if groups[group, COUNT]:
            _fill_again(filled, local, columns, group)
    return best


@vectorised
def refit_each(
    filled: Filled,
    model: Model,
    start: np.ndarray,
    anchor: Anchor,
    members: np.ndarray,
    firsts: np.ndarray,
    enough: float,
    changed: int,
) -> float:
    """As `refit`, for one group of the `members` after the other. Returns the largest gain."""
    largest = -math.inf
    for group in range(len(firsts) - 1):
        gain = _refit(filled, model, start, anchor, members[firsts[group] : firsts[group + 1]], enough, changed)
        largest = gain if gain > largest else largest
    return largest


def refit(filled: Filled, model: Model, start: np.ndarray, variables: np.ndarray, enough: float, changed: int) -> float:
    """Fit these variables' equations to the model's graph, and return the gain in log likelihood.

    The model's numbers, and the filled-in moments, change only if the gain is more than `enough`. Otherwise it is a
    rough figure. `variables` must hold all that share a hidden cause with one of them, in the graph or in the numbers.
    The first `changed` of them start from least squares, and if there are any, the others keep their effects.
    """
    return refit_each(filled, model, start, NO_ANCHOR, variables, np.array([0, len(variables)]), enough, changed)
