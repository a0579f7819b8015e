"""Random DAGs, and their local structure read straight off the arcs."""

import random

import satcausal as sc
from tests.support import random_arcs


def random_case(seed, sizes=(4, 8)):
    rng = random.Random(seed)
    size = rng.randint(*sizes)
    names = [f"V{node}" for node in range(size)]
    arcs = [(names[a], names[b]) for a, b in random_arcs(rng, size, rng.uniform(0.15, 0.6))]
    return rng, names, arcs, sc.Oracle(arcs, observed=names)


def parents(arcs, target):
    return {a for a, b in arcs if b == target}


def children(arcs, target):
    return {b for a, b in arcs if a == target}


def adjacent(arcs, target):
    return parents(arcs, target) | children(arcs, target)


def spouses(arcs, target):
    return {a for a, b in arcs if (target, b) in arcs} - adjacent(arcs, target) - {target}


def ancestors(arcs, target):
    found = [target]
    for name in found:
        found.extend(parents(arcs, name).difference(found))
    return set(found[1:])


def perfect(arcs, names):
    """From a variable to the oracle of the experiment that randomises it."""
    return lambda variable: sc.Oracle([arc for arc in arcs if arc[1] != variable], names)
