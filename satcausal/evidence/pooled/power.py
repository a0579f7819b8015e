"""The separations whose test could not have seen an edge. Such a test is undecidable, and no independence."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from satcausal.evidence.pooled.panel import Given, Panel, Trials
from satcausal.graphs.mixed_graph import Pair
from satcausal.records.separations import square

LEAST_ROWS = 50
"""On fewer rows, a test at the default level misses a correlation of 0.35 more often than not."""
NEAR_COPY = 0.99
"""The share of variance from which one column is a near copy of another."""


class Power:
    def __init__(self, panel: Panel, trials: Mapping[Pair, Trials]) -> None:
        self._panel = panel
        # A pair that was not tried again is separated in every study, so all their rows are behind it.
        self._all_rows = np.zeros((len(panel.names),) * 2, np.float32)
        for each, nodes, cut in zip(panel.searched, panel.nodes, panel.cut, strict=True):
            uncut = ~cut[nodes]
            self._all_rows[square(nodes)] += (
                each.skeleton.rows * np.outer(uncut, uncut) if cut.any() else each.skeleton.rows
            )
        self._unshared: dict[int, dict[Pair, float]] = defaultdict(dict)
        for (a, b), tried in trials.items():
            self._all_rows[a, b] = self._all_rows[b, a] = 0
            shared = tried.effects[0] ** 2
            for study in np.flatnonzero(shared > NEAR_COPY).tolist():
                x, y = panel.column[study][a], panel.column[study][b]
                self._unshared[study] |= dict.fromkeys([(x, y), (y, x)], 1 - shared[study])

    def is_enough(self, study: int, rows: np.ndarray, sets: Mapping[Pair, Given]) -> np.ndarray:
        """For each pair of the study's columns, from the rows and the conditioning set of its test.

        Adjusting for a near copy of an end leaves only a sliver of that end's variance, as if of its rows.
        """
        nodes = self._panel.nodes[study]
        rows = np.maximum(rows, self._all_rows[square(nodes)], dtype=np.float32)
        if unshared := self._unshared.get(study):
            for pair, given in sets.items():
                left = min((unshared.get((end, other), 1) for end in pair for other in given), default=1)
                rows[pair] = rows[pair[::-1]] = rows[pair] * left
        return rows >= LEAST_ROWS
