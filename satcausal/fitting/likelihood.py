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

from satcausal.core.compiling import compiled, inner
from satcausal.fitting.regressions import add_columns, cholesky, pooled, sweep, uncut_rows
from satcausal.fitting.state import Anchor, Filled, Model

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


class Local(NamedTuple):
    """The blocks, seen from the equations' columns. Those that lack and cut nothing there are merged into the first."""

    block: np.ndarray
    rows: np.ndarray
    moments: np.ndarray
    lacking: np.ndarray  # the unmeasured columns, and then -1
    uncut: np.ndarray  # by equation
    old_inverse: np.ndarray  # C⁻¹
    old_precision: np.ndarray  # K[m, :]
    new_doubt: np.ndarray  # P⁻¹, as last evaluated
    shift: np.ndarray  # P⁻¹ D[m, :], as last evaluated


@inner
def _count(lacking: np.ndarray, group: int) -> int:
    count = 0
    while lacking[group, count] >= 0:
        count += 1
    return count


@inner
def _gather(filled: Filled, columns: np.ndarray, size: int, variable_of: np.ndarray) -> Local:
    blocks, own = len(filled.rows), len(variable_of)
    block, groups, widest = np.zeros(blocks + 1, np.int64), 1, 1
    for source in range(blocks):
        lacks, cuts = 0, False
        for i in range(size):
            lacks += not filled.observed[source, columns[i]]
        for i in range(own):
            cuts |= filled.cut[source, variable_of[i]]
        if lacks or cuts:
            block[groups], groups, widest = source, groups + 1, max(widest, lacks)
    rows, moments = np.zeros(groups), np.empty((groups, size, size))
    lacking, uncut = np.empty((groups, widest + 1), np.int64), np.empty((groups, own), np.bool_)
    inverse = np.empty((groups, widest, widest))
    for source in range(blocks):
        rows[0] += filled.rows[source]
    for i in range(size):
        for j in range(size):
            moments[0, i, j] = filled.total[columns[i], columns[j]]
    for group in range(groups):
        source, count = block[group], 0
        for i in range(own):
            uncut[group, i] = group == 0 or not filled.cut[source, variable_of[i]]
        if group:
            weight = rows[group] = filled.rows[source]
            rows[0] -= weight
            for i in range(size):
                for j in range(size):
                    moments[group, i, j] = filled.expected[source, columns[i], columns[j]]
                    moments[0, i, j] -= weight * moments[group, i, j]
                if not filled.observed[source, columns[i]]:
                    lacking[group, count], count = i, count + 1
            for a in range(count):
                for b in range(count):
                    i, j = lacking[group, a], lacking[group, b]
                    inverse[group, a, b] = filled.doubt[source, columns[i], columns[j]]
                    moments[0, i, j] -= weight * inverse[group, a, b]
            sweep(inverse[group], count, count)
        lacking[group, count] = -1
    for i in range(size):
        for j in range(size):
            moments[0, i, j] = moments[0, i, j] / rows[0] if rows[0] > 0.5 else 0.0
    old, shift = np.zeros((groups, widest, size)), np.empty((groups, widest, size))
    return Local(block, rows, moments, lacking, uncut, inverse, old, np.empty((groups, widest, widest)), shift)


@inner
def _evaluate(
    local: Local,
    residuals: np.ndarray,
    noise: np.ndarray,
    free: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> float:
    """The log likelihood, where row i of `residuals` turns the columns into equation i's noise.

    A row of `free` is an effect (0, equation, column) or a noise entry (1, equation, equation), effects first. With no
    row, these are the old equations, and they are noted as such.
    """
    own, size = residuals.shape
    inverse, information_z, spread_z = np.empty((own, own)), np.empty((own, own)), np.empty((own, own))
    z, mean_xz, doubt_xz = np.empty((own, size)), np.empty((own, size)), np.empty((own, size))
    change, moved, moments = np.empty((size, size)), np.empty((size, size)), np.empty((size, size))
    for p in range(len(free)):
        gradient[p] = 0.0
        for q in range(p + 1):
            information[p, q] = 0.0
    lacking, uncut, old = local.lacking, local.uncut, local.old_precision
    doubt, shift, total = local.new_doubt, local.shift, 0.0
    for group in range(len(local.rows)):
        rows, count = local.rows[group], _count(lacking, group)
        if rows < 0.5:
            continue
        for i in range(own):
            for j in range(own):
                inverse[i, j] = noise[i, j] if uncut[group, i] and uncut[group, j] else 1.0 * (i == j)
        value = -sweep(inverse, own, own)
        for i in range(own):
            if not uncut[group, i]:
                inverse[i, i] = 0.0
            for j in range(size):
                z[i, j] = 0.0
                for k in range(own):
                    z[i, j] += inverse[i, k] * residuals[k, j]
        for i in range(size):
            for j in range(size):
                moments[i, j] = local.moments[group, i, j]
        for a in range(count):
            for j in range(size):
                entry = 0.0
                for i in range(own):
                    entry += residuals[i, lacking[group, a]] * z[i, j]
                if not len(free):
                    old[group, a, j] = entry
                change[a, j] = entry - old[group, a, j]
            for b in range(count):
                doubt[group, a, b] = local.old_inverse[group, a, b] + change[a, lacking[group, b]]
        if count:
            value -= sweep(doubt[group], count, count)
        for i in range(own):
            for j in range(size):
                if residuals[i, j] != 0:
                    for k in range(size):
                        value -= residuals[i, j] * moments[j, k] * z[i, k]
        if not len(free):
            total += rows * value / 2
            continue
        for a in range(count):
            for j in range(size):
                entry = 0.0
                for b in range(count):
                    entry += doubt[group, a, b] * change[b, j]
                shift[group, a, j] = entry
            for j in range(size):
                entry = 0.0
                for k in range(size):
                    entry += shift[group, a, k] * moments[j, k]
                moved[a, j] = entry
                value += change[a, j] * entry
        total += rows * value / 2
        for a in range(count):
            i = lacking[group, a]
            for j in range(size):
                moments[i, j] -= moved[a, j]
                moments[j, i] -= moved[a, j]
            for b in range(count):
                for k in range(size):
                    moments[i, lacking[group, b]] += moved[a, k] * shift[group, b, k]
        for i in range(own):
            for j in range(size):
                entry = 0.0
                for k in range(size):
                    entry += moments[j, k] * z[i, k]
                mean_xz[i, j], doubt_xz[i, j] = entry, 0.0
            for a in range(count):
                for b in range(count):
                    doubt_xz[i, lacking[group, a]] += doubt[group, a, b] * z[i, lacking[group, b]]
            for k in range(own):
                seen = unseen = 0.0
                for j in range(size):
                    seen += mean_xz[i, j] * z[k, j]
                    unseen += doubt_xz[i, j] * z[k, j]
                information_z[i, k], spread_z[i, k] = inverse[i, k] - unseen, seen + unseen
        for p in range(len(free)):
            i, j = free[p, 1], free[p, 2]
            if not free[p, 0]:
                gradient[p] += rows * (mean_xz[i, j] + doubt_xz[i, j])
                for q in range(p + 1):
                    k, m = free[q, 1], free[q, 2]
                    information[p, q] += rows * (moments[j, m] * information_z[i, k] + doubt_xz[k, j] * doubt_xz[i, m])
                continue
            weight = rows / 2 if i == j else rows
            gradient[p] += weight * (spread_z[i, j] - inverse[i, j])
            for q in range(p + 1):
                k, m = free[q, 1], free[q, 2]
                if not free[q, 0]:
                    entry = mean_xz[i, m] * information_z[j, k] + mean_xz[j, m] * information_z[i, k]
                else:
                    entry = information_z[i, k] * information_z[j, m] + information_z[i, m] * information_z[j, k]
                    entry /= 1 + (k == m)
                information[p, q] += weight * entry
    return total


@inner
def _pull(
    anchor: Anchor,
    columns: np.ndarray,
    residuals: np.ndarray,
    noise: np.ndarray,
    free: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> float:
    """The anchor's log density. Its derivatives are added to the others."""
    total = 0.0
    for p in range(len(free) if len(anchor.effects) else 0):
        i, j = free[p, 1], free[p, 2]
        a, b = columns[i], columns[j]
        if free[p, 0]:
            gap, pull = noise[i, j] - anchor.noise[a, b], anchor.noise_pull[a, b]
        else:
            gap, pull = -residuals[i, j] - anchor.effects[a, b], anchor.effects_pull[a, b]
        gradient[p] -= pull * gap
        information[p, p] += pull
        total -= pull * gap * gap / 2
    return total


@inner
def _scoring_step(gradient: np.ndarray, information: np.ndarray, damping: float, step: np.ndarray) -> float:
    """Fisher scoring, damped as by Levenberg and Marquardt. Returns the gain that it promises."""
    size = len(gradient)
    factor = np.empty((size, size))
    for p in range(size):
        for q in range(p):
            factor[p, q] = information[p, q]
        # One row's worth of information holds still what the data cannot identify.
        factor[p, p] = abs(information[p, p]) * (1 + damping) + 1
    if math.isnan(cholesky(factor, size)):
        return math.nan
    promise = 0.0
    for p in range(size):
        rest = gradient[p]
        for q in range(p):
            rest -= factor[p, q] * step[q]
        step[p] = rest / factor[p, p]
        promise += step[p] * step[p] / 2
    for p in range(size - 1, -1, -1):
        for q in range(p + 1, size):
            step[p] -= factor[q, p] * step[q]
        step[p] /= factor[p, p]
    return promise


@inner
def _least_squares(
    filled: Filled,
    columns: np.ndarray,
    variable_of: np.ndarray,
    afresh: int,
    free: np.ndarray,
    residuals: np.ndarray,
    noise: np.ndarray,
) -> None:
    """Starting values for the first `afresh` equations, from the filled-in moments."""
    own, size = residuals.shape
    named, regression, correlation = np.empty(size, np.int64), np.empty((size, size)), np.zeros((own, own))
    sums = regression
    for i in range(afresh):
        if i == 0 or variable_of[i] != variable_of[i - 1]:
            sums = pooled(filled, variable_of[i], columns, size)
        count, rows = 0, uncut_rows(filled, variable_of[i])
        for p in range(len(free)):
            if not free[p, 0] and free[p, 1] == i:
                named[count], count = free[p, 2], count + 1
        named[count] = i
        for a in range(count + 1):
            for b in range(count + 1):
                regression[a, b] = sums[named[a], named[b]]
        sweep(regression, count + 1, count)
        for j in range(size):
            residuals[i, j] = 1.0 * (i == j)
        for a in range(count):
            residuals[i, named[a]] = -regression[a, count]
        noise[i, i] = regression[count, count] / rows if rows > 1 else 1.0
        for k in range(own):
            if k < i or k >= afresh:
                shared = spread = 0.0
                for a in range(size):
                    for b in range(size if residuals[k, a] != 0 else 0):
                        shared += residuals[k, a] * sums[a, b] * residuals[i, b]
                        spread += residuals[k, a] * sums[a, b] * residuals[k, b]
                correlation[i, k] = correlation[k, i] = shared / math.sqrt(spread * regression[count, count])
                noise[i, k] = noise[k, i] = 0.0
    for p in range(len(free)):
        i, k = free[p, 1], free[p, 2]
        if free[p, 0] and k < min(i, afresh):
            noise[i, k] = noise[k, i] = correlation[i, k] * math.sqrt(noise[i, i] * noise[k, k])
    for _ in range(MOST_STEPS):
        for i in range(own):
            for k in range(own):
                regression[i, k] = noise[i, k]
        if not math.isnan(cholesky(regression, own)):
            return
        for i in range(own):
            for k in range(own):
                noise[i, k] *= 1.0 if i == k else 0.7


@inner
def _fill_again(filled: Filled, local: Local, columns: np.ndarray, size: int) -> None:
    """Bring the filled-in moments up to date with the equations last evaluated."""
    width = len(filled.total)
    reached = np.empty(width, np.int64)
    expected, doubt, total, lacking = filled.expected, filled.doubt, filled.total, local.lacking
    for group in range(1, len(local.rows)):
        block, rows, count, change = local.block[group], local.rows[group], _count(lacking, group), 0.0
        narrowing = np.empty((count, count))
        for a in range(count):
            for j in range(size):
                change += abs(local.shift[group, a, j])
            for b in range(count):
                old = doubt[block, columns[lacking[group, a]], columns[lacking[group, b]]]
                narrowing[a, b] = local.new_doubt[group, a, b] - old
        if change < NEGLIGIBLE:
            continue
        far = 0
        for column in range(width):
            for a in range(count):
                if abs(doubt[block, columns[lacking[group, a]], column]) > NEGLIGIBLE:
                    reached[far], far = column, far + 1
                    break
        follow, shift, moved = np.zeros((far, count)), np.zeros((far, size)), np.zeros((far, width))
        for r in range(far):
            for a in range(count):
                for b in range(count):
                    follow[r, a] += (
                        doubt[block, columns[lacking[group, b]], reached[r]] * local.old_inverse[group, b, a]
                    )
                for j in range(size):
                    shift[r, j] += follow[r, a] * local.shift[group, a, j]
            target = moved[r]
            for j in range(size):
                source, factor = expected[block, columns[j]], shift[r, j]
                for column in range(width):
                    target[column] += factor * source[column]
        for r in range(far):
            i = reached[r]
            for column in range(width):
                entry = moved[r, column]
                expected[block, i, column] -= entry
                expected[block, column, i] -= entry
                total[i, column] -= rows * entry
                total[column, i] -= rows * entry
            for s in range(far):
                both = wider = 0.0
                for j in range(size):
                    both += moved[r, columns[j]] * shift[s, j]
                for a in range(count):
                    for b in range(count):
                        wider += follow[r, a] * narrowing[a, b] * follow[s, b]
                expected[block, i, reached[s]] += both
                doubt[block, i, reached[s]] += wider
                total[i, reached[s]] += rows * (both + wider)


@compiled
def refit(
    filled: Filled,
    model: Model,
    start: np.ndarray,
    anchor: Anchor,
    variables: np.ndarray,
    enough: float,
    changed: int,
) -> float:
    """Fit these variables' equations to the model's graph, and return the gain in log likelihood.

    The model's numbers, and the filled-in moments, change only if the gain is more than `enough`. Otherwise it is a
    rough figure. `variables` must hold all that share a hidden cause with one of them, in the graph or in the numbers.
    The first `changed` of them start from least squares, and if there are any, the others keep their effects.
    """
    width = len(filled.total)
    columns, place, own = np.empty(width, np.int64), np.empty(width, np.int64), 0
    for variable in variables:
        own = add_columns(start, variable, columns, own)
    for column in range(width):
        place[column] = -1
    variable_of, size, count = np.empty(own, np.int64), own, own * own
    for i in range(own):
        place[columns[i]] = i
    for variable in variables:
        for column in range(start[variable], start[variable + 1]):
            variable_of[place[column]] = variable
        for term in range(len(start) - 1):
            if model.arrows[variable, term] or model.effects[start[variable], start[term]] != 0:
                for column in range(start[term], start[term + 1]):
                    count += start[variable + 1] - start[variable]
                    if place[column] < 0:
                        columns[size], place[column], size = column, size, size + 1
    is_wide = count - own * own + own > MOST_NUMBERS and own > len(variables)
    if is_wide and len(anchor.effects):
        return 0.0
    for a in variables[: len(variables) * is_wide]:
        for b in variables:
            if model.hidden[a, b]:
                return -math.inf
    free, count, afresh = np.empty((count, 3), np.int64), 0, 0
    for variable in variables[: changed or len(variables) * is_wide]:
        afresh += start[variable + 1] - start[variable]
    for i in range(afresh or own):
        for term in range(len(start) - 1):
            if model.arrows[variable_of[i], term]:
                for column in range(start[term], start[term + 1]):
                    free[count, 0], free[count, 1], free[count, 2], count = 0, i, place[column], count + 1
    residuals, noise = np.empty((own, size)), np.empty((own, own))
    for i in range(own):
        for j in range(size):
            residuals[i, j] = (i == j) - model.effects[columns[i], columns[j]]
        for k in range(own):
            noise[i, k] = model.noise[columns[i], columns[k]]
            if k <= i and (variable_of[i] == variable_of[k] or model.hidden[variable_of[i], variable_of[k]]):
                free[count, 0], free[count, 1], free[count, 2], count = 1, i, k, count + 1
    free = free[:count]
    local = _gather(filled, columns, size, variable_of)
    count = 1 if is_wide else count
    gradient, information, step = np.zeros(count), np.zeros((count, count)), np.empty(count)
    old = _evaluate(local, residuals, noise, free[:0], gradient, information)
    old += _pull(anchor, columns, residuals, noise, free, gradient, information)
    if afresh:
        _least_squares(filled, columns, variable_of, afresh, free, residuals, noise)
    best, damping, stepped = -math.inf, 0.0, False
    for turn in range(MOST_STEPS):
        gain = _evaluate(local, residuals, noise, free[:count], gradient, information) - old
        gain += _pull(anchor, columns, residuals, noise, free, gradient, information)
        if gain >= best - NEGLIGIBLE:
            best, damping = gain, damping / 4 if stepped else damping
            promise = _scoring_step(gradient, information, damping, step)
            while math.isnan(promise) and damping < 1e3:
                damping = 4 * damping + 0.02
                promise = _scoring_step(gradient, information, damping, step)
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
                noise[i, j] = noise[j, i] = noise[i, j] + sign * step[p]
            else:
                residuals[i, j] -= sign * step[p]
    if not best > enough:
        return best
    for i in range(own if changed else 0):
        for k in range(own):
            is_bow = model.arrows[variable_of[i], variable_of[k]]
            if is_bow and noise[i, k] ** 2 > STRONGEST_BOW**2 * noise[i, i] * noise[k, k]:
                return -math.inf
    for i in range(own):
        for j in range(size):
            model.effects[columns[i], columns[j]] = (i == j) - residuals[i, j]
        for k in range(own):
            model.noise[columns[i], columns[k]] = noise[i, k]
    _fill_again(filled, local, columns, size)
    return best
