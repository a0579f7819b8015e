"""Trying a pair's likely separating sets in all studies at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.pooled.pooling import Pool
from satcausal.evidence.searches import Searched
from satcausal.evidence.strengths import odds_of_dependence, z_score
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.records.findings import Finding, Kind

Given = tuple[int, ...]
MOST_NEIGHBOURS = 8
"""Of more neighbours than this, only single ones are tried, and not pairs."""


@dataclass(frozen=True)
class Trials:
    """The tests of one pair: a row for each conditioning set, smallest first, and a column for each study.

    `odds` are those of dependence, and infinite where the study cannot run or decide the test.
    """

    pair: Pair
    sets: list[Given]
    odds: np.ndarray
    z: np.ndarray
    log_p: np.ndarray
    rows: np.ndarray
    studies: np.ndarray

    @property
    def effects(self) -> np.ndarray:
        """The size of the partial correlation that would give each z score."""
        return np.tanh(self.z / np.sqrt(self.rows))


class Panel:
    """Variables are positions in `names`, and studies are positions in `searched`."""

    def __init__(self, searched: Sequence[Searched], testing: Testing, run: Run) -> None:
        self.searched, self._run = searched, run
        self._pool = Pool(searched)
        self.names, self.nodes, self.cut = self._pool.names, self._pool.nodes, self._pool.cut
        self.column = [{node: column for column, node in enumerate(nodes)} for nodes in self.nodes]
        self._depth = min(2, testing.max_depth) if isinstance(testing.max_depth, int) else 2

    def having(self, a: int, b: int) -> list[int]:
        return [study for study, column in enumerate(self.column) if a in column and b in column]

    def strangers(self, nodes: Sequence[int]) -> set[int]:
        """The variables that no study measured together with one of these."""
        together = self._pool.measured[:, nodes].T @ self._pool.measured
        return set(np.flatnonzero(~together.all(axis=0)).tolist())

    def is_cut(self, study: int, nodes: Iterable[int]) -> bool:
        return any(self.cut[study, node] for node in nodes)

    def own_sets(self, a: int, b: int) -> set[Given]:
        """The sets that the studies' own searches ended on, and the empty one."""
        sets: set[Given] = {()}
        for study in self.having(a, b):
            found = self.searched[study].skeleton.sepset(self.column[study][a], self.column[study][b])
            sets.add(tuple(sorted(self.nodes[study][node] for node in found)))
        return sets

    def neighbour_sets(self, graphs: Sequence[MixedGraph], a: int, b: int) -> set[Given]:
        sets: set[Given] = set()
        for around in {frozenset(graphs[study].neighbours(end)) for study in self.having(a, b) for end in (a, b)}:
            for size in range(1, 1 + min(self._depth, 2 if len(around) <= MOST_NEIGHBOURS else 1)):
                sets.update(combinations(sorted(around - {a, b}), size))
        return sets

    def try_sets(self, wanted: Mapping[Pair, set[Given]]) -> dict[Pair, Trials]:
        ordered = {pair: sorted(sets, key=lambda given: (len(given), given)) for pair, sets in wanted.items()}
        pooled = self._pool.test([(a, b, given) for (a, b), sets in ordered.items() for given in sets], self._run)
        z = z_score(pooled.log_p)
        odds = np.nan_to_num(odds_of_dependence(z, pooled.rows, len(self.names)), nan=np.inf)
        trials, start = {}, 0
        for pair, sets in ordered.items():
            part = slice(start, start := start + len(sets))
            trials[pair] = Trials(pair, sets, odds[part], z[part], *(matrix[part] for matrix in pooled))
        return trials

    def finding(
        self, kind: Kind, path: Sequence[int], study: int, trials: Trials, row: int, strength: float
    ) -> Finding:
        names = self.names
        return Finding(
            kind,
            tuple(names[node] for node in path[-3:]),
            self.searched[study].study.name,
            tuple(names[node] for node in trials.sets[row]),
            round(float(strength), 2),
            float(f"{trials.log_p[row, study]:.4g}"),
            int(trials.rows[row, study]),
            int(trials.studies[row, study]),
            (names[path[0]], names[path[-1]]) if len(path) > 3 else (),
        )
