"""The few variables of a large problem that a core is about."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept

LEAST_AT_A_HUB, SHARE_AT_A_HUB = 10, 0.2
"""A hub has this many of a core's separations, and one for this share of the variables."""
LEAST_PATIENCE = 100
THOROUGH = 40
"""From this patience on, a hard target of every study may lie on a path."""


class InPlay(NamedTuple):
    """`hubs` are the variables whose ways out a core closes. `names` has them, their neighbours, and the variables of
    all findings but separations. Any other variable is a bystander."""

    names: frozenset[str]
    hubs: tuple[str, ...]

    @classmethod
    def of(cls, kept: Kept, findings: Collection[Finding]) -> "InPlay":
        variables, arrows = kept.record.variables, kept.closures.arrows
        counts = Counter(name for one in findings if one.kind == "separated" for name in one.variables)
        least = max(LEAST_AT_A_HUB, SHARE_AT_A_HUB * len(variables))
        hubs = tuple(sorted(name for name, count in counts.items() if count >= least))
        names = {name for one in findings if one.kind != "separated" for name in (*one.variables, *one.given)}
        for hub in map(kept.closures.node.__getitem__, hubs):
            names |= {variables[node] for node in np.flatnonzero(np.isneginf(np.fmin(arrows[hub], arrows[:, hub])))}
        return cls(frozenset(names.union(hubs)), hubs)


class Focus:
    """Among all the edges of a large problem the engine gets lost, so graphs are first sought on a few variables."""

    def __init__(self, kept: Kept) -> None:
        self._record, self._node = kept.record, kept.closures.node
        seen = Counter(name for study in kept.record.studies for name in study.measured if name not in study.cut)
        self._most_seen = sorted(kept.record.variables, key=lambda name: -seen[name])
        self._engines: dict[frozenset[str], Engine] = {}

    def fitting(
        self, findings: Sequence[Finding], names: frozenset[str], near: NamedEdges, run: Run, patience: int
    ) -> Engine | None:
        """An engine whose graph fits the findings, with edges among the named variables and a few others alone."""
        record = self._record
        if len(names) > len(record.variables) / 2:
            return None
        names |= self._bystanders(findings, names, every_cut=patience >= THOROUGH)
        if names not in self._engines:
            pairs = combinations(sorted(self._node[name] for name in names), 2)
            edges = MixedGraph(len(self._node), ((a, marks, b) for a, b in pairs for marks in EDGE_KINDS))
            self._engines[names] = Engine(
                record.variables, record.studies, edges, ancestral=record.graph == "mag-summary"
            )
        engine = self._engines[names]
        engine.set_phases(near)
        # A separation holds by itself if one of its ends has no edges.
        inside = [one for one in findings if one.kind != "separated" or names.issuperset(one.variables)]
        fits = engine.solve(map(engine.literal, inside), run, patience=max(LEAST_PATIENCE, patience)).fits
        return engine if fits else None

    def _bystanders(self, findings: Sequence[Finding], names: frozenset[str], every_cut: bool) -> set[str]:
        """One that blocks a path wherever it can, and ones by which a path can count in some studies and not others."""
        others = [name for name in self._most_seen if name not in names]
        chosen = others[:1]
        for study in self._record.studies:
            own = [one for one in findings if one.study == study.name and one.kind != "separated"]
            if any(one.kind == "adjacent" for one in own):
                chosen += [name for name in others if name not in study.measured][:1]
            if every_cut or not all(one.meaning.affirms for one in own):
                chosen += [name for name in others if name in study.cut][:1]
        return set(chosen)
