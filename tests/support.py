"""Helpers for all tests."""

from itertools import combinations
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
REFERENCE = Path(__file__).parent / "reference"


def shared(path):
    """A file of the outside data, or a skip where that is absent."""
    if not (SHARED / path).exists():
        pytest.skip(f"the outside file shared/{path} is absent")
    return SHARED / path


def random_arcs(rng, size, density):
    """The (parent, child) pairs of a random DAG on 0 to size - 1, whose numbers do not give the order away."""
    order = rng.sample(range(size), size)
    return [(a, b) for a, b in combinations(order, 2) if rng.random() < density]
