"""Whether each pair is adjacent or separated in a study, or too close to call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from satcausal.evidence.pooled.panel import Panel, Trials
from satcausal.evidence.pooled.power import Power
from satcausal.evidence.pooled.routes import Effects, hidden_routes
from satcausal.evidence.strengths import odds_against, separation_strength, z_score
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.records.findings import Finding
from satcausal.records.separations import Separations

MARGIN = 1
"""Log odds nearer to 0 than this are a tie, and neither side is believed."""
ROUTE_SHARE, ROUTE_EFFECT = 0.7, 0.1
"""A study is expected to see this share of a hidden route's product of effects, up to this correlation."""
ROUTE_MARGIN = 3
LIMITED_SHARE = 0.5
"""Of its strength, for an adjacency that some untried set might have undone."""
PAIRS_AT_ONCE = 50_000
"""Few enough to stay in the processor's cache: thousands of variables have millions of pairs."""


def try_doubtful_pairs(panel: Panel) -> dict[Pair, Trials]:
    """The pairs that some study left adjacent or two edges apart. Any other keeps its own study's test."""
    graphs = [
        MixedGraph(len(panel.names), ((nodes[a], "o-o", nodes[b]) for a, b in _finished_pairs(panel, study)))
        for study, nodes in enumerate(panel.nodes)
    ]
    pairs = {pair for graph in graphs for pair in graph.pairs()}
    pairs |= {(a, c) for graph in graphs for a, _, c in graph.unshielded_triples()}
    return panel.try_sets({pair: panel.own_sets(*pair) | panel.neighbour_sets(graphs, *pair) for pair in sorted(pairs)})


def _finished_pairs(panel: Panel, study: int) -> set[Pair]:
    skeleton = panel.searched[study].skeleton
    return set(skeleton.graph.pairs()) - skeleton.unfinished


def likely_effects(panel: Panel, trials: Mapping[Pair, Trials]) -> Effects:
    """The weakest partial correlation of each pair that some study could not separate."""
    effects: list[dict[int, float]] = [{} for _ in panel.names]
    for (a, b), tried in trials.items():
        if able := [study for study in panel.having(a, b) if not panel.is_cut(study, (a, b))]:
            weakest = tried.odds[:, able].min(axis=0)
            study = able[weakest.argmin() if weakest.min() > -MARGIN else weakest.argmax()]
            row = tried.odds[:, study].argmin()
            if -MARGIN < tried.odds[row, study] < np.inf:
                effects[a][b] = effects[b][a] = float(tried.effects[row, study])
    return effects


class StudyPairs:
    """One study's pairs. `graph` has the adjacent pairs and the `ties`.

    `bridged` pairs are separated although unmeasured variables seem to link them. Where the test is too weak to say
    anything about that route, it only rules out an edge, and is listed in `faint`.
    """

    def __init__(self, panel: Panel, study: int, trials: Mapping[Pair, Trials], effects: Effects, power: Power) -> None:
        self._panel, self._study, self._column = panel, study, panel.column[study]
        skeleton, nodes = panel.searched[study].skeleton, panel.nodes[study]
        self.graph = MixedGraph(len(panel.names))
        self.ties = {ordered(nodes[i], nodes[j]) for i, j in skeleton.unfinished}
        self.adjacent: list[Finding] = []
        self.faint: list[Finding] = []
        self.bridged: list[Pair] = []
        self._log_p, self._rows, self._given = skeleton.log_p.copy(), skeleton.rows.copy(), dict(skeleton.given)
        self._pooled = np.ones(self._rows.shape, np.uint16)
        self._apart = ~np.eye(len(nodes), dtype=bool)
        for i, j in skeleton.graph.pairs():
            self._apart[i, j] = self._apart[j, i] = False
        for (a, b), tried in trials.items():
            if a in self._column and b in self._column:
                self._judge(a, b, tried)
        self._apart &= power.is_enough(study, self._rows, self._given)
        self._strength = np.full(self._apart.shape, np.nan)
        for top in range(0, len(nodes), step := PAIRS_AT_ONCE // len(nodes) + 1):
            band = np.s_[top : top + step, top:]
            self._strength[band] = np.where(self._apart[band], self._direct(band), np.nan)
            self._strength.T[band] = self._strength[band].copy()
        for a in nodes:
            for b, effect in hidden_routes(effects, a, self._column).items():
                if a > b or not self._apart[place := self._place(a, b)]:
                    continue
                expected = effect * ROUTE_SHARE
                is_apart = self._has_route_apart(a, b, effects)
                odds = odds_against(
                    min(ROUTE_EFFECT, expected) if is_apart else expected,
                    z_score(self._log_p[place]),
                    self._rows[place],
                )
                self._strength[place] = self._strength[place[::-1]] = min(odds, self._direct(place))
                if self._strength[place] < ROUTE_MARGIN:
                    self.weaken(a, b)
                elif is_apart:
                    self.bridged.append((a, b))

    def is_separated(self, a: int, b: int) -> bool:
        return not np.isnan(self._strength[self._place(a, b)])

    def weaken(self, a: int, b: int) -> None:
        """Let the pair's separation rule out an edge, and nothing else."""
        place, searched = self._place(a, b), self._panel.searched[self._study]
        self._strength[place] = self._strength[place[::-1]] = np.nan
        if not self._panel.is_cut(self._study, (a, b)):
            self.faint.append(
                Finding(
                    "not-joined",
                    (self._panel.names[a], self._panel.names[b]),
                    searched.study.name,
                    tuple(searched.test.names[column] for column in self._given.get(place, ())),
                    round(float(self._direct(place)), 2),
                    float(f"{self._log_p[place]:.4g}"),
                    int(self._rows[place]),
                    int(self._pooled[place]),
                )
            )

    def separations(self) -> Separations:
        searched = self._panel.searched[self._study]
        given = {place: found for place, found in self._given.items() if found and not np.isnan(self._strength[place])}
        matrices = self._strength, self._log_p, self._rows, self._pooled
        return Separations(searched.study.name, searched.test.names, *matrices, given)

    def _direct(self, place: Any) -> Any:
        """The strength of a separation, or of a block of them, against a direct edge."""
        return separation_strength(z_score(self._log_p[place]), self._rows[place], len(self._panel.names))

    def _place(self, a: int, b: int) -> Pair:
        return ordered(self._column[a], self._column[b])

    def _has_route_apart(self, a: int, b: int, effects: Effects) -> bool:
        """Whether a hidden route is known to avoid the separating set.

        A variable never measured with a given one between the ends may lie on the very route that this one blocks.
        """
        given = {self._panel.nodes[self._study][column] for column in self._given.get(self._place(a, b), ())}
        strangers = self._panel.strangers(sorted(given.intersection(*map(self.graph.neighbours, (a, b)))))
        return not strangers or b in hidden_routes(effects, a, self._column, strangers)

    def _judge(self, a: int, b: int, tried: Trials) -> None:
        study, place = self._study, self._place(a, b)
        row = int(tried.odds[:, study].argmin())
        odds = tried.odds[row, study]
        self._apart[place] = self._apart[place[::-1]] = odds <= -MARGIN
        if odds <= -MARGIN:
            for matrix, values in ((self._log_p, tried.log_p), (self._rows, tried.rows), (self._pooled, tried.studies)):
                matrix[place] = matrix[place[::-1]] = values[row, study]
            self._given[place] = tuple(self._column[node] for node in tried.sets[row])
            return
        self.graph.add(a, "o-o", b)
        if MARGIN <= odds < np.inf and (a, b) not in self.ties:
            limited = place in self._panel.searched[study].skeleton.limited
            found = self._panel.finding("adjacent", (a, b), study, tried, row, odds * (LIMITED_SHARE if limited else 1))
            self.adjacent.append(replace(found, limited=limited))
        else:
            self.ties.add((a, b))
