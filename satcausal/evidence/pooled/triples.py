"""Colliders and non-colliders, where one reading clearly leads and the separation behind it can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from satcausal.evidence.pooled.pairs import StudyPairs
from satcausal.evidence.pooled.panel import Given, Panel, Trials
from satcausal.evidence.pooled.routes import Effects
from satcausal.evidence.pooled.trust import LEAST_TRUST, NON_COLLIDER_BONUS, SeparationTrust, weigh_colliders
from satcausal.evidence.strengths import triple_strength
from satcausal.evidence.triples import Path, decided_paths
from satcausal.graphs.mixed_graph import Pair, ordered
from satcausal.graphs.rules import Triple, Triples
from satcausal.records.findings import Finding, Kind

LEAST_LEAD = 2
HALF_STRENGTH = 2
"""A triple with this much trust keeps half of its strength."""


class Reading(NamedTuple):
    """`lead` is by how much it beats the other reading, in the `trials` of the ends."""

    collider: bool
    lead: float
    trust: float
    trials: Trials


class TripleJudge:
    def __init__(
        self, panel: Panel, studies: Sequence[StudyPairs], pair_trials: Mapping[Pair, Trials], effects: Effects
    ) -> None:
        self._panel, self._studies, self._pair_trials = panel, studies, pair_trials
        self._trust = SeparationTrust(pair_trials, effects)
        middles: dict[Pair, set[int]] = defaultdict(set, {ends: set() for pairs in studies for ends in pairs.bridged})
        for pairs in studies:
            for a, b, c in pairs.graph.unshielded_triples():
                middles[a, c].add(b)
        trials = panel.try_sets({ends: self._sets(ends, nodes) for ends, nodes in middles.items()})
        self._readings = [
            {(a, b, c): self._read(study, (a, b, c), trials[a, c]) for a, b, c in pairs.graph.unshielded_triples()}
            for study, pairs in enumerate(studies)
        ]
        self._bridges = [
            (pairs, ends, self._trust(trials[ends], study), self._hidden_colliders(study, *ends, effects))
            for study, pairs in enumerate(studies)
            for ends in pairs.bridged
        ]
        claims = [(triple, trust) for _, _, trust, triples in self._bridges for triple in triples if trust > -np.inf]
        for readings in self._readings:
            claims += [(triple, reading.trust) for triple, reading in readings.items() if reading and reading.collider]
        self._gains = weigh_colliders(dict(sorted(claims)))  # each with the best trust that a study gives it

    def weaken_doubtful_separations(self) -> None:
        for pairs, ends, trust, triples in self._bridges:
            if trust + min((self._gains.get(triple, 0) for triple in triples), default=0) < LEAST_TRUST:
                pairs.weaken(*ends)

    def findings(self, study: int) -> list[Finding]:
        believed: dict[Path, Finding] = {}

        def judge(path: Sequence[int], reading: Reading | None, gain: float = 0) -> bool | None:
            if reading is None or not self._studies[study].is_separated(path[0], path[-1]):
                return None
            collider, lead, trust, trials = reading
            trust += gain if collider else NON_COLLIDER_BONUS
            if trust < LEAST_TRUST:
                return None
            kind: Kind = "collider" if collider else "non-collider"
            row = int(trials.odds[:, study].argmin())
            strength = triple_strength(lead, trials.rows[row, study]) * special.expit(trust - HALF_STRENGTH)
            believed[tuple(path)] = self._panel.finding(kind, path, study, trials, row, strength)
            return collider

        def judge_discriminating(path: Sequence[int]) -> bool | None:
            ends = ordered(path[0], path[-1])
            return judge(
                path, self._read(study, path, self._panel.try_sets({ends: self._sets(ends, path[-2:-1])})[ends])
            )

        readings = self._readings[study].items()
        verdicts = {triple: judge(triple, reading, self._gains.get(triple, 0)) for triple, reading in readings}
        colliders = {triple for triple, verdict in verdicts.items() if verdict}
        ambiguous = {triple for triple, verdict in verdicts.items() if verdict is None}
        paths = decided_paths(self._studies[study].graph, Triples(colliders, ambiguous, judge_discriminating))
        return [believed[path] for path, _ in paths]

    def _read(self, study: int, path: Sequence[int], trials: Trials) -> Reading | None:
        """Of the path's last inner node. None if an edge or the gap is in doubt, or if neither reading leads."""
        pairs, middle, odds = self._studies[study], path[-2], trials.odds[:, study]
        if not pairs.is_separated(*trials.pair) or any(ordered(*edge) in pairs.ties for edge in pairwise(path)):
            return None
        holding = np.array([middle in given for given in trials.sets])
        with_it, without_it = (np.where(side, odds, np.inf).min() for side in (holding, ~holding))
        lead = abs(with_it - without_it)
        if not LEAST_LEAD <= lead < np.inf or min(with_it, without_it) >= 0:
            return None
        collider = bool(without_it < with_it)
        return Reading(collider, float(lead), self._trust(trials, study, holding != collider, middle), trials)

    def _hidden_colliders(self, study: int, a: int, c: int, effects: Effects) -> list[Triple]:
        """A separation claims a collider at each unmeasured neighbour of both ends."""
        between = (effects[a].keys() & effects[c].keys()) - self._panel.column[study].keys()
        return [] if self._panel.is_cut(study, (a, c)) else [(a, b, c) for b in sorted(between)]

    def _sets(self, ends: Pair, middles: Iterable[int]) -> set[Given]:
        """The best sets so far, each with and without a middle, and the small sets of neighbours."""
        best = self._panel.own_sets(*ends)
        if tried := self._pair_trials.get(ends):
            best |= {tried.sets[row] for row in tried.odds.argmin(axis=0)}
        toggled = {tuple(sorted(set(given) ^ {middle})) for middle in middles for given in best}
        return best | toggled | self._panel.neighbour_sets([pairs.graph for pairs in self._studies], *ends)
