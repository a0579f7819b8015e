"""Small linear systems with known effects."""

import numpy as np


def draw(effects, rows=1000, seed=0, randomised=(), hide=()):
    """`effects` has the slope of each (cause, effect), with causes named before their effects."""
    rng, columns = np.random.default_rng(seed), {}
    for name in dict.fromkeys([cause for cause, _ in effects] + [effect for _, effect in effects]):
        causes = [slope * columns[a] for (a, b), slope in effects.items() if b == name and name not in randomised]
        columns[name] = sum(causes) + rng.normal(size=rows)
    return {name: column for name, column in columns.items() if name not in hide}
