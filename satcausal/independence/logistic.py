"""The likelihood ratio of two nested multinomial logistic regressions, compiled."""

import math

import numpy as np

from satcausal.core.compiling import compiled, vectorised
from satcausal.core.gaussian import RIDGE
from satcausal.independence.algebra import (
    AT_ONCE,
    add_products,
    add_terms,
    dot,
    factorise,
    products_of_terms,
    scaled_factor,
    solve,
)

SEPARATED = -2.0
"""With a log likelihood above this, the conditions all but determine the response, and leave nothing to test."""
OVERWHELMING = 1000
"""A logistic fit stops once it has gained this much log likelihood, so a log p below -1000 is an upper bound."""
CONVERGED, CLOSE_ENOUGH = 1e-3, 2e-3
"""A fit ends when Newton's next step promises less than the first, or than this share of what the tested variable has
gained. That step is counted, so the error is far less."""
SLOW = 0.2
"""The information is most of the work, so it is kept until a step leaves more than this share of the promise."""
MOST_STEPS = 50
"""Newton's method needs a handful; a fit that takes this many has failed."""
MARGIN = 16
"""Unused entries, which keep the rows of a block apart in the processor's cache."""
PRODUCTS_AT_ONCE = 16
"""So many rows of a block fit into the nearest cache."""


Blocks = tuple[np.ndarray, np.ndarray, int]
"""A design in blocks of cases, each without the terms that are 0 throughout it: the values by block, place and case;
the term at each place, rising, and filled up with the number of terms; and the number of cases.

With the cases sorted by their categories, most indicators drop out of most blocks.
"""


@vectorised
def _in_blocks(design: np.ndarray) -> Blocks:
    terms, cases = design.shape
    values = np.empty(((cases - 1) // AT_ONCE + 1, terms, AT_ONCE + MARGIN))
    which = np.full((len(values), terms + 1), terms)
    for block in range(len(values)):
        used = 0
        for t in range(terms):
            source, out, filled = design[t, block * AT_ONCE : (block + 1) * AT_ONCE], values[block, used], 0
            for i in range(len(source)):
                out[i] = source[i]
                filled += source[i] != 0
            if filled:
                which[block, used] = t
                used += 1
    return values, which, cases


@vectorised
def _used(which: np.ndarray, terms: int) -> int:
    """How many of a block's places belong to a model of the first `terms`."""
    used = 0
    while which[used] < terms:
        used += 1
    return used


@vectorised
def _likelihood(
    design: Blocks, coefficients: np.ndarray, observed: np.ndarray, shares: np.ndarray, gradient: np.ndarray
) -> float:
    """Also fills in the `shares` of the classes but the first, by block, class and case, and the `gradient`."""
    values, which, all_cases = design
    classes = shares.shape[1]
    terms, total = len(coefficients) // classes, dot(coefficients, observed)
    slopes, expected = np.empty(terms), np.empty((classes, terms))
    top, whole = np.empty(AT_ONCE), np.empty(AT_ONCE)
    for i in range(len(gradient)):
        gradient[i] = observed[i]
    for block in range(len(values)):
        cases, used = min(AT_ONCE, all_cases - block * AT_ONCE), _used(which[block], terms)
        for i in range(cases):
            top[i] = 0
        for c in range(classes):
            odds = shares[block, c]
            for place in range(used):
                slopes[place], expected[c, place] = coefficients[c * terms + which[block, place]], 0
            for i in range(cases):
                odds[i] = coefficients[c * terms]
            add_terms(odds, slopes[1:], values[block, 1:used], 0, cases)
            for i in range(cases):
                top[i] = odds[i] if odds[i] > top[i] else top[i]
        if classes == 1:  # of the two powers, one is 1
            odds = shares[block, 0]
            for i in range(cases):
                lesser = _exp(-abs(odds[i]))
                odds[i], whole[i] = 1.0 if odds[i] > 0 else lesser, 1 + lesser
                total -= top[i]
        else:
            for i in range(cases):
                whole[i] = _exp(-top[i])
                total -= top[i]
            for c in range(classes):
                odds = shares[block, c]
                for i in range(cases):
                    odds[i] = _exp(odds[i] - top[i])
                    whole[i] += odds[i]
        for first in range(0, cases, 64):  # one logarithm for many cases, whose product cannot overflow
            product, part = 1.0, whole[first : min(first + 64, cases)]
            for i in range(len(part)):
                product *= part[i]
            total -= math.log(product)
        for i in range(cases):
            whole[i] = 1 / whole[i]
        for c in range(classes):
            odds = shares[block, c]
            for i in range(cases):
                odds[i] *= whole[i]
        add_products(expected, shares[block], values[block, :used], 0, cases, False)
        for c in range(classes):
            for place in range(used):
                gradient[c * terms + which[block, place]] -= expected[c, place]
    return total


@vectorised
def _exp(x: float) -> float:
    """For x <= 0, to ten digits where it matters. Unlike the library's, it can be done for several cases at once."""
    x = (x if x > -40.0 else -40.0) / 64
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(6):
        y *= y
    return y


@vectorised
def _add_weighted(
    sums: np.ndarray, values: np.ndarray, which: np.ndarray, terms: int, weights: np.ndarray, cases: int
) -> None:
    """The weighted products of the terms of one block. `weights` become their roots."""
    rooted, part = np.empty(values.shape, np.float32), np.zeros((len(values), len(values)))
    for i in range(cases):
        weights[i] = np.sqrt(weights[i])
    for s in range(len(values)):
        for i in range(cases):
            rooted[s, i] = values[s, i] * weights[i]
    add_products(part, rooted, rooted, 0, cases, True)
    for s in range(len(values)):
        for t in range(s + 1):
            sums[which[s] * terms + which[t], 0] += part[s, t]


@vectorised
def _information(design: Blocks, terms: int, shares: np.ndarray) -> np.ndarray:
    """Its factor. Sums over a few cases are in single precision, since they only steer the steps."""
    values, which, all_cases = design
    classes = shares.shape[1]
    pairs = classes * (classes + 1) // 2
    single = np.empty((classes + pairs + PRODUCTS_AT_ONCE, AT_ONCE + MARGIN), np.float32)
    own, weights, products = single[:classes], single[classes : classes + pairs], single[classes + pairs :]
    sums, part = np.zeros((terms * terms, pairs)), np.zeros((PRODUCTS_AT_ONCE, pairs))
    waiting = np.empty(PRODUCTS_AT_ONCE, np.intp)
    for block in range(len(values)):
        cases, used, count = min(AT_ONCE, all_cases - block * AT_ONCE), _used(which[block], terms), 0
        for c in range(classes):
            for i in range(cases):
                own[c, i] = shares[block, c, i]
            for d in range(c + 1):
                out, same, least = weights[c * (c + 1) // 2 + d], np.float32(c == d), np.float32(1e-15)
                for i in range(cases):
                    out[i] = own[c, i] * (same - own[d, i]) + least  # tinier numbers are slow
        if classes == 1:  # with one weight, no product of two terms would be used twice
            _add_weighted(sums, values[block, :used], which[block], terms, weights[0], cases)
            continue
        for s in range(used):
            for t in range(s + 1):
                out, a, b, filled = products[count], values[block, s], values[block, t], 0
                for i in range(cases):
                    out[i] = a[i] * b[i]
                    filled += out[i] != 0
                waiting[count] = which[block, s] * terms + which[block, t]
                count += filled > 0
                if count == PRODUCTS_AT_ONCE or t == used - 1:
                    add_products(part, products[:count], weights, 0, cases, False)
                    for k in range(count):
                        for pair in range(pairs):
                            sums[waiting[k], pair] += part[k, pair]
                            part[k, pair] = 0
                    count = 0
    information = np.empty((classes * terms, classes * terms))
    for c in range(classes):
        for s in range(terms):
            row = information[c * terms + s]
            for d in range(c + 1):
                for t in range(terms):
                    row[d * terms + t] = sums[max(s, t) * terms + min(s, t), c * (c + 1) // 2 + d]
            row[c * terms + s] += 3e-7 * row[c * terms + s] + RIDGE * all_cases
    factorise(information, 0.0)
    return information


@vectorised
def _next_step(factor: np.ndarray, gradient: np.ndarray, moves: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Newton's step, corrected as in L-BFGS for how the gradient turned in the moves since `factor` was made."""
    left, parts = gradient.copy(), np.empty(len(moves))
    for k in range(len(moves) - 1, -1, -1):
        parts[k] = dot(moves[k], left) / dot(moves[k], turns[k])
        for i in range(len(left)):
            left[i] -= parts[k] * turns[k, i]
    step = solve(factor, left)
    for k in range(len(moves)):
        more = parts[k] - dot(turns[k], step) / dot(moves[k], turns[k])
        for i in range(len(step)):
            step[i] += more * moves[k, i]
    return step


@compiled
def _fit_logistic(
    design: Blocks,
    observed: np.ndarray,
    coefficients: np.ndarray,
    shares: np.ndarray,
    factor: np.ndarray,
    enough: float,
    origin: float,
) -> float:
    """The log likelihood by Newton's method, or NaN if that fails. `coefficients` are improved in place.

    Where terms rule a class out the coefficients diverge, but the likelihood still converges to its supremum.
    That is slow, so the fit stops early if the log likelihood passes `enough`. Gains are counted from `origin`.
    `factor` is that of the information at the start, or empty.
    """
    gradient, history, known = np.empty(len(coefficients)), np.empty((2, MOST_STEPS, len(coefficients))), 0
    now, terms = _likelihood(design, coefficients, observed, shares, gradient), len(coefficients) // shares.shape[1]
    factor = factor if len(factor) else _information(design, terms, shares)
    step = solve(factor, gradient)
    for _ in range(MOST_STEPS):
        promise = dot(gradient, step) / 2
        if promise < max(CONVERGED, CLOSE_ENOUGH * (now - origin)):
            return now + promise
        before, earlier, length, reached = now, gradient.copy(), 1.0, 0.0
        for _ in range(MOST_STEPS):
            for i in range(len(step)):
                coefficients[i] += (length - reached) * step[i]
            now, reached = _likelihood(design, coefficients, observed, shares, gradient), length
            if now >= before:
                break
            length /= 2
        if not now >= before or now > enough:
            return now if now >= before else math.nan
        for i in range(len(step)):
            history[0, known, i], history[1, known, i] = reached * step[i], earlier[i] - gradient[i]
        known += 1
        step = _next_step(factor, gradient, history[0, :known], history[1, :known])
        if not 0 <= dot(gradient, step) / 2 <= SLOW * promise:
            factor, known = _information(design, terms, shares), 0
            step = solve(factor, gradient)
    return math.nan


@vectorised
def _first_factor(of_terms: np.ndarray, lengths: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Where every case has the same shares, the information is a Kronecker product, and so is its factor."""
    terms, of_classes = len(lengths), np.empty((len(margins), len(margins)))
    for c in range(len(margins)):
        for d in range(c + 1):
            of_classes[c, d] = margins[c] * ((c == d) - margins[d])
    factorise(of_classes, 0.0)
    factor = np.zeros((len(margins) * terms, len(margins) * terms))
    for i in range(len(factor)):
        for j in range(i + 1):
            if j % terms <= i % terms:
                factor[i, j] = of_classes[i // terms, j // terms] * of_terms[i % terms, j % terms] * lengths[i % terms]
    return factor


@vectorised
def _mark(member: np.ndarray, response: np.ndarray, code: int) -> float:
    """1 for the cases of one class, which are counted."""
    count = 0.0
    for i in range(len(member)):
        member[i] = response[i] == code
        count += member[i]
    return count


@compiled
def logistic_ratio(
    design: np.ndarray, conditions: int, response: np.ndarray, classes: int, per_cell: float
) -> tuple[float, int]:
    counts, cases, member = np.zeros(classes), len(response), np.empty(len(response))
    for code in range(classes):
        counts[code] = _mark(member, response, code)
    factor, terms, base = scaled_factor(products_of_terms(design)), 0, 0
    for t in range(len(design)):
        if factor[t, t]:
            for i in range(cases if terms < t else 0):
                design[terms, i] = design[t, i]
            for i in range(len(design)):
                factor[terms, i] = factor[t, i]
            for i in range(len(design)):
                factor[i, terms] = factor[i, t]
            terms, base = terms + 1, base + (t < conditions)
    commonest = counts.argmax()
    others = [code for code in range(len(counts)) if counts[code] and code != commonest]
    df = (terms - base) * len(others)
    if not df or cases - counts[commonest] < per_cell * len(others) * terms:
        return math.nan, 0
    blocks = _in_blocks(design[:terms])
    shares = np.empty((len(blocks[0]), len(others), AT_ONCE + MARGIN))
    observed, coefficients = np.empty(len(others) * terms), np.zeros(len(others) * terms)
    observed_without, without = np.empty(len(others) * base), np.zeros(len(others) * base)
    for c, code in enumerate(others):
        _mark(member, response, code)
        without[c * base] = math.log(counts[code] / counts[commonest])
        for t in range(terms):
            observed[c * terms + t] = dot(member, design[t])
        for t in range(base):
            observed_without[c * base + t] = observed[c * terms + t]
    lengths = np.array([math.sqrt(dot(design[t], design[t])) for t in range(base)])
    first = _first_factor(factor, lengths, np.array([counts[code] / cases for code in others]))
    lower = _fit_logistic(blocks, observed_without, without, shares, first, SEPARATED, 0.0)
    if not lower <= SEPARATED:
        return math.nan, 0
    for c in range(len(others)):
        for t in range(base):
            coefficients[c * terms + t] = without[c * base + t]
    upper = _fit_logistic(blocks, observed, coefficients, shares, first[:0], lower + df + OVERWHELMING, lower + 2 * df)
    return 2 * (upper - lower), df
