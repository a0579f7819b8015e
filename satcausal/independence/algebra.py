"""Compiled sums and factors for regressions on rows. A design has a row for each term and a column for each case."""

import math

import numpy as np

from satcausal.core.compiling import vectorised
from satcausal.core.gaussian import REDUNDANT

AT_ONCE = 512
"""Loops run over so many cases at a time, which the processor keeps in its cache."""


@vectorised
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@vectorised
def add_products(sums: np.ndarray, a: np.ndarray, b: np.ndarray, start: int, stop: int, lower: bool) -> None:
    """sums += a b' over these cases, perhaps only up to the diagonal. Two rows by four share their loads."""
    last_a, last_b, zero = len(a) - 1, len(b) - 1, a.dtype.type(0)
    for i in range(0, len(a), 2):
        k = min(i + 1, last_a)
        for j in range(0, k + 1 if lower else len(b), 4):
            j1, j2, j3 = min(j + 1, last_b), min(j + 2, last_b), min(j + 3, last_b)
            p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = zero
            for at in range(np.uintp(start), np.uintp(stop)):
                p, q, b0, b1, b2, b3 = a[i, at], a[k, at], b[j, at], b[j1, at], b[j2, at], b[j3, at]
                p0, p1, p2, p3 = p0 + p * b0, p1 + p * b1, p2 + p * b2, p3 + p * b3
                q0, q1, q2, q3 = q0 + q * b0, q1 + q * b1, q2 + q * b2, q3 + q * b3
            for step in range(min(4, len(b) - j)):
                sums[i, j + step] += (p0, p1, p2, p3)[step]
                sums[k, j + step] += (q0, q1, q2, q3)[step] if k > i else zero


@vectorised
def add_terms(out: np.ndarray, slopes: np.ndarray, design: np.ndarray, start: int, stop: int) -> None:
    """out += slopes design over these cases, four terms at a time."""
    last = len(design) - 1
    for t in range(0, len(design), 4):
        u, v, w = min(t + 1, last), min(t + 2, last), min(t + 3, last)
        on_t, on_u, on_v, on_w = slopes[t], slopes[u] * (u > t), slopes[v] * (v > u), slopes[w] * (w > v)
        for at in range(np.uintp(start), np.uintp(stop)):
            out[at] += on_t * design[t, at] + on_u * design[u, at] + on_v * design[v, at] + on_w * design[w, at]


@vectorised
def factorise(matrix: np.ndarray, least: float) -> None:
    """Cholesky's lower factor, in place. A term with `least` or less left gets a column of zeros."""
    for j in range(len(matrix)):
        left = matrix[j, j] - dot(matrix[j, :j], matrix[j, :j])
        matrix[j, j] = pivot = math.sqrt(left) if left > least else 0.0
        for i in range(j + 1, len(matrix)):
            matrix[i, j] = (matrix[i, j] - dot(matrix[i, :j], matrix[j, :j])) / pivot if pivot else 0.0


@vectorised
def solve(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    found = right.copy()
    for i in range(len(found)):
        found[i] = (found[i] - dot(factor[i, :i], found[:i])) / factor[i, i] if factor[i, i] else 0.0
    for i in range(len(found) - 1, -1, -1):
        found[i] = found[i] / factor[i, i] if factor[i, i] else 0.0
        for j in range(i):
            found[j] -= factor[i, j] * found[i]
    return found


@vectorised
def completeness(missing: np.ndarray, variables: np.ndarray) -> np.ndarray:
    """1 for each row that has all the variables, and 0 for the others."""
    complete = np.ones(missing.shape[1], np.uint8)
    for variable in variables:
        own = missing[variable].view(np.uint8)
        for i in range(len(complete)):
            complete[i] &= own[i] ^ 1
    return complete


@vectorised
def marked_rows(marks: np.ndarray, mark: int) -> np.ndarray:
    rows, count = np.empty(len(marks), np.uint32), np.uintp(0)
    for i in range(len(marks)):
        rows[count] = i
        count += np.uintp(marks[i] == mark)
    return rows[:count]


@vectorised
def products_of_terms(design: np.ndarray) -> np.ndarray:
    """Up to the diagonal."""
    products = np.zeros((len(design), len(design)))
    for start in range(0, design.shape[1], AT_ONCE):
        add_products(products, design, design, start, min(start + AT_ONCE, design.shape[1]), True)
    return products


@vectorised
def scaled_factor(products: np.ndarray) -> np.ndarray:
    """In place, with each term scaled to length 1. A redundant term gets a column of zeros."""
    for i in range(len(products) - 1, -1, -1):
        for j in range(i + 1):
            products[i, j] /= math.sqrt(products[i, i] * products[j, j]) + 1e-300
    factorise(products, REDUNDANT)
    return products
