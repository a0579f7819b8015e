"""The work done for each row, compiled. Rows are taken strictly in turn, so chunking cannot change one bit."""

import math

import numpy as np
from numba import njit

from satcausal.core.compiling import compiled

inner = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[call-overload]

Moments = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The `mean`, `slopes`, `pivots` and `squares` of an `Estimate`."""
Sums = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The `block`, `usual`, `windows` and `serial` of a `WindowDetector`."""

ROUNDING = 1e-12
"""A variable with less than this share of its variance left is determined by the earlier ones."""
BLOCK = 8
"""The windows are tested after this many rows."""
MEMORIES = (16.0, 48.0, 192.0, 1536.0)
"""In so many rows, each window forgets all but 1/e of what it held."""
LOCATION_CLIP, SPREAD_CLIP = 1.5, 2.5
"""Standard deviations at which a score is cut, so that heavy tails raise no alarm."""
IMPROBABLE = 50
"""A squared normal score that chance reaches once in 10**12 rows."""
LONGEST_ROW = 1.0
"""The most that a row's mean squared score counts. One outlier moves all products at once, and is no drift."""
PRIOR_BLOCKS = 24
"""Locations and products are near 0 by construction. Counting that as so many blocks helps in a young stretch."""
SERIAL_POWER = 1.4
"""Dependent rows lengthen the tails of a sum as well as its variance. Set by simulation."""
SPREAD_SLACK = 0.04
"""A drift in spread this small is no change: with heavy tails the estimated variances wander by as much."""
MOST_FREEDOM = 300
"""A chi-square with more degrees of freedom is so narrow that any departure from normality would pass for a change."""
LEAST_VARIANCE = 1e-3
"""Of a feature, so that the rounding errors of a determined variable do not pass for a drift."""


@compiled
def residuals(row: np.ndarray, size: float, moments: Moments, left: np.ndarray) -> float:
    """Fill `left` with each variable's error when predicted from the earlier ones. Return the squared distance."""
    mean, slopes, pivots, squares = moments
    for j in range(len(row)):
        left[j] = row[j] - mean[j]
    distance = 0.0
    for j in range(len(row)):
        error, later, along = left[j], left[j + 1 :], slopes[j, j + 1 :]
        if squares[j] > 0:
            distance += error * error / (pivots[j] + ROUNDING * squares[j])
        for k in range(len(later)):
            later[k] -= error * along[k]
    return size * distance


@compiled
def absorb(row: np.ndarray, size: float, keep: float, moments: Moments, left: np.ndarray) -> float:
    """Weigh the past by `keep`, add the row by Gentleman's (1973) rotations, and return the new size."""
    mean, slopes, pivots, squares = moments
    grown = keep * size + 1
    weight = keep * size / grown
    for j in range(len(row)):
        left[j] = row[j] - mean[j]
        mean[j] += left[j] / grown
        squares[j] = keep * squares[j] + weight * left[j] * left[j]
        pivots[j] *= keep
    for j in range(len(row)):
        error, later, along = left[j], left[j + 1 :], slopes[j, j + 1 :]
        pivot = pivots[j] + weight * error * error
        if pivot > 0:
            old, new = pivots[j] / pivot, weight * error / pivot
            pivots[j] = pivot
            weight *= old
            for k in range(len(later)):
                value = later[k]
                later[k] = value - error * along[k]
                along[k] = old * along[k] + new * value
    return grown


@inner
def _normal_scores(size: float, moments: Moments, left: np.ndarray, wild_beyond: float) -> int:
    """Turn residuals into scores that are independent standard normals while a Gaussian stream is stable.

    Return the first variable that lies wildly off, or -1.
    """
    _, _, pivots, squares = moments
    leverage, wild = 1 + 1 / size, -1
    for j in range(len(left)):
        if squares[j] > 0:
            freedom = size - 1 - j
            share = left[j] * left[j] / (pivots[j] + ROUNDING * squares[j])
            squared = freedom * math.log1p(share / leverage)  # Wallace's (1959) map from Student's t
            # With few rows t has long tails, so the row must be improbable as well as far.
            if wild < 0 and freedom * share / leverage > wild_beyond**2 and squared > IMPROBABLE:
                wild = j
            left[j] = math.copysign(math.sqrt(squared) * (8 * freedom + 1) / (8 * freedom + 3), left[j])
            leverage += share
    return wild


@inner
def _add_features(scores: np.ndarray, block: np.ndarray) -> None:
    """The features are bounded, and come in four families: locations, products, spreads, and the mean spread."""
    count, sums, squares = len(scores), block[0], block[1]
    spreads, overall, length = len(sums) - count - 1, 0.0, 0.0
    for j in range(count):
        spread = min(abs(scores[j]), SPREAD_CLIP)
        overall += spread / math.sqrt(count)
        sums[spreads + j] += spread
        squares[spreads + j] += spread * spread
        scores[j] = max(-LOCATION_CLIP, min(scores[j], LOCATION_CLIP))
        length += scores[j] * scores[j]
    sums[-1] += overall
    squares[-1] += overall * overall
    shrink = math.sqrt(min(1.0, LONGEST_ROW * count / length))
    for j in range(count):
        scores[j] *= shrink
        sums[j] += scores[j]
        squares[j] += scores[j] * scores[j]
    start = count
    for j in range(1, count):
        score, into, into_squares = scores[j], sums[start:], squares[start:]
        for k in range(j):
            product = score * scores[k]
            into[k] += product
            into_squares[k] += product * product
        start += j


@inner
def _close_block(blocks: int, count: int, sums: Sums) -> float:
    """Move the block into the windows, and return the log of the pooled p-value."""
    block, usual, windows, serial = sums
    features = usual.shape[1]
    ends = (0, count, features - count - 1, features - 1, features)
    slacks = (0.0, 0.0, SPREAD_SLACK, SPREAD_SLACK * math.sqrt(count))
    for family in range(4):
        behind = blocks + (PRIOR_BLOCKS if family < 2 else 0)
        shrink = math.sqrt(behind / (behind + 1))  # `usual` is an estimate too
        between = within = 0.0
        for f in range(ends[family], ends[family + 1]):
            summed, squares = block[0, f], block[1, f]
            between += (summed - block[2, f]) ** 2 / 2
            within += (squares - summed * summed / BLOCK) * BLOCK / (BLOCK - 1) + BLOCK * LEAST_VARIANCE
            excess = summed - BLOCK * usual[0, f]
            squares = squares - usual[0, f] * (summed + excess) if behind else 0.0
            usual[0, f] += excess / (BLOCK * (behind + 1))
            usual[1, f] += (squares - usual[1, f]) / (blocks + 1 if family < 2 else max(blocks, 1))
            # This blend of the seen and the usual variance gives a sum normal tails, whatever its law (Delyon 2009).
            variance = (squares + 2 * usual[1, f]) / 3 + BLOCK * LEAST_VARIANCE
            block[0, f], block[1, f], block[2, f] = shrink * excess, variance, summed
        # Rows that follow their predecessors make blocks differ more than their rows do. A change moves one block.
        serial[0, family] += between if blocks else within
        serial[1, family] += within
    surprise = 0.0
    for window in range(len(MEMORIES)):
        keep, chi_square = math.exp(-BLOCK / MEMORIES[window]), 0.0
        weight = BLOCK * (1 - keep ** float(blocks)) / (1 - keep)
        for family in range(4):
            inflation, summed, largest = max(1.0, serial[0, family] / serial[1, family]) ** SERIAL_POWER, 0.0, 0.0
            slack = slacks[family] * weight
            for f in range(ends[family], ends[family + 1]):
                excess = windows[window, 0, f] = keep * windows[window, 0, f] + block[0, f]
                squares = windows[window, 1, f] = keep * keep * windows[window, 1, f] + block[1, f]
                squared_z = max(abs(excess) - slack, 0.0) ** 2 / (squares * inflation)
                summed += squared_z
                largest = max(largest, squared_z)
            if family < 2:  # spreads move together in a heavy-tailed stream, so their sum is no chi-square
                chi_square += summed
            surprise = max(surprise, largest / 2 - math.log(float(ends[family + 1] - ends[family])))
        ratio = max(chi_square / ends[2], 1.0)
        # Chernoff's bound, as for the largest z above.
        surprise = max(surprise, min(ends[2], MOST_FREEDOM) * (ratio - 1 - math.log(ratio)) / 2)
    for f in range(features):
        block[0, f] = block[1, f] = 0.0
    return -surprise


@compiled
def watch(
    rows: np.ndarray,
    size: float,
    moments: Moments,
    watched: int,
    log_p: float,
    sums: Sums,
    limits: tuple[float, float, float],
    left: np.ndarray,
    readings: np.ndarray,
) -> tuple[int, float, int, float, int]:
    """Score and absorb rows, up to an alarm or a wild row, which is not absorbed.

    Return the rows taken, the new `size`, `watched` and `log_p`, and the wild variable or -1.
    """
    burn_in, log_threshold, wild_beyond = limits
    count = rows.shape[1]
    wild, taken = -1, 0
    while taken < len(rows) and wild < 0 and log_p >= log_threshold:
        distance = math.nan
        if size >= burn_in:
            distance = residuals(rows[taken], size, moments, left)
            wild = _normal_scores(size, moments, left, wild_beyond)
            if wild < 0:
                _add_features(left, sums[0])
                watched += 1
                if watched % BLOCK == 0:
                    log_p = _close_block(watched // BLOCK - 1, count, sums)
        if wild < 0:
            size = absorb(rows[taken], size, 1.0, moments, left)
        readings[taken, 0], readings[taken, 1], readings[taken, 2] = size, distance, log_p
        taken += 1
    return taken, size, watched, log_p, wild
