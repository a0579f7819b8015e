"""Small linear systems with known effects."""

import numpy as np

import satcausal as sc


def draw(effects, rows=1000, seed=0, randomised=(), hide=()):
    """`effects` has the slope of each (cause, effect), with causes named before their effects."""
    rng, columns = np.random.default_rng(seed), {}
    for name in dict.fromkeys([cause for cause, _ in effects] + [effect for _, effect in effects]):
        causes = [slope * columns[a] for (a, b), slope in effects.items() if b == name and name not in randomised]
        columns[name] = sum(causes) + rng.normal(size=rows)
    return {name: column for name, column in columns.items() if name not in hide}


SYSTEM = {("a", "c"): 0.7, ("b", "c"): 0.7, ("b", "e"): 0.6, ("c", "d"): 0.6, ("d", "e"): -0.7, ("d", "f"): 0.8}


def planted(count=4, reverse=(), **changed):
    """The last study has the fault."""
    odd = draw(SYSTEM | {tuple(pair): slope for pair, slope in changed.items()}, seed=9)
    tables = [*(draw(SYSTEM, seed=seed) for seed in range(count - 1)), odd | {name: -odd[name] for name in reverse}]
    return [sc.Study(table, f"s{number}") for number, table in enumerate(tables)]
