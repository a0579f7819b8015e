"""Small streams with a known course."""

import numpy as np

NAMES = ["d", "b", "a", "c"]


def two_stretches(rows=1200, seed=0):
    """d -> b -> a throughout; a -> c gives way to d -> c."""
    d, b, a, c = np.random.default_rng(seed).normal(size=(4, 2 * rows))
    b += 0.8 * d
    a += 0.8 * b
    c += np.where(np.arange(2 * rows) < rows, a, d)
    return np.column_stack([d, b, a, c])


def pairs(edges):
    return {"".join(sorted((edge[0], edge[2]))) for edge in edges}


def marks(result):
    return [(edge.a, edge.marks, edge.b) for edge in result.edges]


def with_categories(rows=1200, seed=0):
    """site -> x -> flag and site -> y -> grade throughout; flag -> z gives way to site -> z."""
    rng, count = np.random.default_rng(seed), 2 * rows
    site, (x, y, z) = rng.integers(3, size=count), rng.normal(size=(3, count))
    x += np.array([0, 1.5, -1])[site]
    y += np.array([1, 0, 1.5])[site]
    flag = x + rng.logistic(size=count) > 0
    grade = np.argmax(np.outer(y, [0, 1, -1]) + rng.gumbel(size=(count, 3)), axis=1)
    z += np.where(np.arange(count) < rows, 1.5 * flag, np.array([0, -1, 1])[site])
    return {
        "site": np.array(["north", "east", "west"])[site],
        "x": x.round(4),
        "flag": np.where(flag, "yes", "no"),
        "y": y.round(4),
        "grade": np.array(["average", "good", "poor"])[grade],
        "z": z.round(4),
    }
