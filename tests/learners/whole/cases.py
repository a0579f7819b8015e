"""Seeded problems for the learners' tests."""

import random

import numpy as np
import pandas as pd

import satcausal as sc
from satcausal.graphs.equivalence import to_cpdag, to_mag, to_pag
from satcausal.graphs.mixed_graph import MixedGraph, mirrored
from satcausal.learners.whole.methods import LEARNERS
from tests.support import random_arcs

WITH_HIDDEN = ["ic-star", "fci", "rfci", "mbcs-star"]
WITHOUT_HIDDEN = [method for method in LEARNERS if method not in WITH_HIDDEN]


class Case:
    """A random DAG whose first `size` nodes are observed, named v0, v1, ..."""

    def __init__(self, seed, size=6, hidden=0, density=0.4, arcs=None):
        self.rng, self.names = random.Random(seed), [f"v{node}" for node in range(size)]
        self.arcs = random_arcs(self.rng, size + hidden, density) if arcs is None else arcs
        self.dag = MixedGraph(size + hidden, [(a, "-->", b) for a, b in self.arcs])
        self.mag = to_mag(self.dag, range(size))
        self.truth = to_pag(self.mag) if hidden else to_cpdag(self.dag)

    def oracle(self):
        return sc.Oracle([(f"v{a}", f"v{b}") for a, b in self.arcs], observed=self.names)

    def frame(self, rows=500):
        rng, effects = np.random.default_rng(self.rng.randrange(2**32)), np.zeros((self.dag.size,) * 2)
        for arc in self.arcs:
            effects[arc] = rng.uniform(0.4, 0.9) * rng.choice([-1, 1])
        values = rng.normal(size=(rows, self.dag.size)) @ np.linalg.inv(np.eye(self.dag.size) - effects)
        return pd.DataFrame(values[:, : len(self.names)], columns=self.names)


def graph_of(result):
    """The edges that are present, over the numbers in the names."""
    edges = [(int(edge.a[1:]), edge.marks, int(edge.b[1:])) for edge in result.edges if edge.status == "present"]
    return MixedGraph(len(result.variables), edges)


def shown(result, status="present"):
    """The edges as text, with the names in alphabetical order."""
    edges = (edge for edge in result.edges if edge.status == status)
    return {str(edge) if edge.a < edge.b else f"{edge.b} {mirrored(edge.marks)} {edge.a}" for edge in edges}


def is_sound(graph, truth, open_marks=("o",)):
    """Whether each mark that is set is the true one."""
    pairs = ((marks, truth.marks(a, b)) for a, marks, b in graph.edges() if marks not in open_marks)
    return all(ours[end] in (*open_marks, true[end]) for ours, true in pairs for end in (0, 2))


def oracle(text, **options):
    """From arcs written as "A>B B>C"."""
    return sc.Oracle([arc.split(">") for arc in text.split()], **options)
