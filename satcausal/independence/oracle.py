"""Perfect tests, read off a known graph."""

from collections.abc import Iterable, Sequence

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import is_separated
from satcausal.independence.base import Batch, IndependenceTest

CERTAIN_LOG_P = -1000.0
"""Below any alpha, yet finite, so that it can be ranked and saved."""


class Oracle(IndependenceTest):
    """Answers by d-separation.

    Parameters
    ----------
    arcs
        The (parent, child) pairs of the true graph.
    observed
        The variables that can be tested; by default all that are not in `selection`. The rest are hidden.
    selection
        Variables that every test is conditioned on.
    """

    name = "oracle"
    cost = 5.0

    def __init__(
        self, arcs: Iterable[Sequence[str]], observed: Sequence[str] | None = None, selection: Sequence[str] = ()
    ) -> None:
        self.arcs = [(parent, child) for parent, child in arcs]
        self.selection = tuple(selection)
        in_arcs = dict.fromkeys(name for arc in self.arcs for name in arc)
        super().__init__([name for name in in_arcs if name not in selection] if observed is None else observed)
        if len(set(self.names)) < self.size or set(self.names) & set(selection):
            raise InputError("Oracle: a variable is named twice. Name each once, in observed or in selection.")
        for parent, child in self.arcs:
            if parent == child:
                raise InputError(f"Oracle: an arc leads from {parent!r} to itself. Remove it.")
        node = {name: position for position, name in enumerate(dict.fromkeys(self.names) | in_arcs)}
        for name in selection:
            if name not in node:
                raise unknown("variable", name, node, "Oracle, selection")
        self.graph = MixedGraph(len(node), ((node[parent], "-->", node[child]) for parent, child in self.arcs))
        self._selected = bitset(node[name] for name in selection)

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        tests = zip(xs.tolist(), ys.tolist(), given.tolist(), strict=True)
        apart = [is_separated(self.graph, bitset(x), bitset(y), bitset(z) | self._selected) for x, y, z in tests]
        log_p = np.where(apart, 0.0, CERTAIN_LOG_P)
        return Batch(log_p, -log_p, np.zeros(len(xs), int))
