"""One study's search for separating sets, guided by the fitted graphs.

A blind search tries thousands of sets, and in dense or real data one of them always looks like a separator. This one
tests the set that the best graph names for each pair. A finding needs both its own test and most of the sampled graphs.
A test that plainly contradicts the graphs is a finding too, of low rank, so that the solver can show the clash.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satcausal.core import effort
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.implied import Implied
from satcausal.evidence.strengths import AGREED, TYPICAL_EFFECT, bayes_factor, dissenting, log_odds
from satcausal.evidence.triples import Path, decided_paths
from satcausal.fitting.bounds import CONFIDENCE
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import Triples
from satcausal.independence.base import IndependenceTest
from satcausal.independence.tails import z_score
from satcausal.learners.adjacency.separators import batch_size
from satcausal.records.findings import Finding, Kind
from satcausal.records.posterior import Posterior
from satcausal.records.separations import Separations
from satcausal.studies.prepared import PreparedStudy

Query = tuple[int, int, tuple[int, ...]]
MOST_GRAPHS = 0.8
"""The share of the sampled graphs that must bear a finding out. A status needs more of them, for the claim itself."""
NAMED_SETS, FURTHER_SETS = 0.7, 0.5
"""Each stage's share of the work left. The triples get the rest."""
PLAIN = 4.5
"""The z score at which a study plainly contradicts the graphs, or the other studies."""
LEAST_DISSENT = 0.1
"""The partial correlation that a contradiction needs as well, since no model fits a very large study exactly."""
LARGEST_MISSED = 0.3
"""A separation that leaves room for a larger partial correlation than this is no finding."""


class GuidedSearch:
    """Variables are the study's columns. It makes its tests at once, and `findings` judges them."""

    def __init__(
        self,
        study: PreparedStudy,
        test: IndependenceTest,
        implied: Implied,
        posterior: Posterior,
        testing: Testing,
        run: Run,
    ) -> None:
        self.study, self.test, self._implied, self._run, self._depth = study, test, implied, run, testing.deepest
        self.nodes = [posterior.node[name] for name in test.names]
        self.direct = implied.direct
        self._column = {node: column for column, node in enumerate(self.nodes)}
        self.log_p, self.rows = np.full((test.size, test.size), np.nan), np.zeros((test.size, test.size))
        self._given: dict[Pair, tuple[int, ...]] = {}
        self._limited: set[Pair] = set()
        self._work_left = run.allows(effort.GUIDED_TESTS, test.size)
        self.untested = 0
        """How many tests the budget left out."""
        self._test_pairs()
        self._agreed = implied.agreeing >= MOST_GRAPHS * implied.samples
        self._search_further()
        self.z = z_score(self.log_p)
        with np.errstate(divide="ignore", invalid="ignore"):
            self.effects = self.z / np.sqrt(self.rows)
            missed = np.fmin(
                (self.z + CONFIDENCE) / np.sqrt(self.rows), posterior.largest[np.ix_(self.nodes, self.nodes)]
            )
        self._independent = (self.log_p >= test.log_alpha) & (missed <= LARGEST_MISSED)
        self.separated = self._agreed & ~implied.joined & self._independent
        self.adjacent = self._agreed & implied.joined & (self.log_p < test.log_alpha)
        self._evidence = bayes_factor(self.z, self.rows)
        self.strength = log_odds(implied.agreeing, implied.samples) + np.maximum(
            np.where(implied.joined, self._evidence, -self._evidence), 0
        )
        plain = (self.z > PLAIN) & (self.effects > LEAST_DISSENT) & self._agreed & ~implied.joined
        for pair in self._limited:
            plain[pair] = plain[pair[::-1]] = False
        self.adjacent |= plain
        self.strength[plain] = dissenting(self._evidence[plain])
        self._triples = self._read_triples()

    def dissent_from(self, effects: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Separate the joined pairs that plainly lack these effects, seen elsewhere on so many rows. Returns them."""
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = (effects - self.effects) / np.sqrt(1 / rows + 1 / self.rows)
        lacking = (
            (self._implied.joined | np.isinf(rows))
            & ~self.separated
            & self._independent
            & (gap > PLAIN)
            & (effects > 2 * LEAST_DISSENT)
        )
        self.separated |= lacking
        self.strength[lacking] = dissenting(gap[lacking] ** 2 / 2)
        return lacking

    def findings(self) -> list[Finding]:
        adjacent = [
            replace(self._finding("adjacent", (a, b), self.strength[a, b]), limited=(a, b) in self._limited)
            for a, b in np.argwhere(np.triu(self.adjacent, 1)).tolist()
        ]
        return [*adjacent, *self._triples, *self._contrasts()]

    def separations(self) -> Separations:
        given = {pair: found for pair, found in self._given.items() if found and self.separated[pair]}
        strength = np.where(self.separated, self.strength, np.nan)
        return Separations(
            self.study.name, self.test.names, strength, np.nan_to_num(self.log_p), self.rows, np.array(1), given
        )

    def _test_pairs(self) -> None:
        implied, nodes, step = self._implied, self.nodes, batch_size(self.test)
        x, y = np.nonzero(np.triu(~implied.related, 1))
        for start in range(0, len(x), step):
            if not self._run.expired:
                ends = x[start : start + step], y[start : start + step]
                self._note(ends, *self.test.batch(*ends, np.empty((len(ends[0]), 0), np.intp))[::2])
        queries: list[Query] = []
        for a, b in np.argwhere(np.triu(implied.related, 1)).tolist():
            given = tuple(sorted(self._column[node] for node in members(implied.separator(nodes[a], nodes[b]))))
            if self._depth is not None and len(given) > self._depth:
                self._limited.add((a, b))
            self._given[a, b] = given = given[: self._depth]
            queries.append((a, b, given))
        if queries:
            self._note(tuple(np.array([query[:2] for query in queries]).T), *self._ask(queries, NAMED_SETS))

    def _search_further(self) -> None:
        """Where the named set fails to separate, try each neighbour of the pair: alone, added, or taken away."""
        implied = self._implied
        failed = self._agreed & ~implied.joined & (self.log_p < self.test.log_alpha)
        queries = [
            (a, b, given)
            for a, b in np.argwhere(np.triu(failed, 1)).tolist()
            for other in np.flatnonzero(implied.joined[a] | implied.joined[b]).tolist()
            if implied.is_before(self.nodes[other], self.nodes[a], self.nodes[b])
            for given in sorted({(other,), tuple(sorted({*self._given.get((a, b), ())} ^ {other}))})
        ]
        queries = [query for query in queries if self._depth is None or len(query[2]) <= self._depth]
        for (a, b, given), log_p, rows in zip(queries, *self._ask(queries, FURTHER_SETS), strict=True):
            if log_p > self.log_p[a, b]:
                self._note((a, b), log_p, rows)
                self._given[a, b] = given

    def _ask(self, queries: Sequence[Query], share: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """log p and the rows. A test that the time, or this share of the work left, cuts off is undecidable.

        The pairs that the best graph joins come first, and the small sets before the large.
        """
        log_p, rows, step = np.full(len(queries), np.nan), np.zeros(len(queries)), batch_size(self.test)
        sizes = np.array([len(given) for _, _, given in queries])
        order = np.lexsort((sizes, np.array([not self.direct[a, b] for a, b, _ in queries])))
        work = np.cumsum(self.test.cost * (1 + sizes[order] / 2) ** 2) * effort.WORK_A_SECOND / 1e6
        order = order[(work <= share * self._work_left) | (not sizes.any())]
        self._work_left -= work[len(order) - 1] if len(order) else 0
        self.untested += len(queries) - len(order)
        for start in range(0, len(order), step):
            if not self._run.expired:
                part = order[start : start + step]
                log_p[part], rows[part] = self.test.each([queries[place] for place in part.tolist()])[::2]
        return log_p, rows

    def _note(self, ends: tuple[int | np.ndarray, ...], log_p: np.ndarray, rows: np.ndarray) -> None:
        self.log_p[ends] = self.log_p[ends[::-1]] = log_p
        self.rows[ends] = self.rows[ends[::-1]] = rows

    def _read_triples(self) -> list[Finding]:
        """A reading needs the graphs' agreement, and the ends must be dependent once the middle changes sides."""
        implied, nodes, believed = self._implied, self.nodes, {}
        # A pair in doubt may be an edge, so it shields a triple and ends no path.
        skeleton = MixedGraph.joining(np.flatnonzero(row).tolist() for row in ~self.separated & implied.joined)

        def judge(paths: Sequence[Path]) -> list[bool | None]:
            readings = {}
            for path in paths:
                ends, middle = ordered(path[0], path[-1]), path[-2]
                if self.separated[ends] and self.adjacent[path[:-1], path[1:]].all():
                    collider, agreeing = implied.is_collider(
                        *(nodes[column] for column in (path[-3], middle, path[-1]))
                    )
                    given = {*self._given.get(ends, ())}
                    if agreeing >= MOST_GRAPHS * implied.samples and collider != (middle in given):
                        readings[path] = collider, agreeing, (*ends, tuple(sorted(given ^ {middle})))
            log_p, rows = self._ask([query for _, _, query in readings.values()])
            evidence = np.maximum(bayes_factor(z_score(log_p), rows), 0)
            for (path, (collider, agreeing, query)), clear, odds in zip(
                readings.items(), log_p < self.test.log_alpha, evidence, strict=True
            ):
                if clear:
                    strength = min(self.strength[query[:2]], log_odds(agreeing, implied.samples) + odds)
                    believed[path] = self._finding("collider" if collider else "non-collider", path, strength)
            return [believed[path].kind == "collider" if path in believed else None for path in paths]

        unshielded = list(skeleton.unshielded_triples())
        verdicts = dict(zip(unshielded, judge(unshielded), strict=True))
        colliders = {triple for triple, verdict in verdicts.items() if verdict}
        ambiguous = {triple for triple, verdict in verdicts.items() if verdict is None}
        paths = decided_paths(skeleton, Triples(colliders, ambiguous, lambda path: judge([tuple(path)])[0]))
        return [believed[path] for path, _ in paths]

    def _contrasts(self) -> list[Finding]:
        """What a hard target moves in its experiment, where the graphs do not say so already by an edge."""
        names, cut, found = self.test.names, set(self.study.cut), []
        queries: list[Query] = [
            (target, other, ())
            for target in map(names.index, sorted(cut.intersection(names)))
            for other in range(len(names))
            if names[other] not in cut and not self.adjacent[target, other]
        ]
        log_p, rows = self._ask(queries)
        for (target, other, _), one, count, z in zip(queries, log_p, rows, z_score(log_p), strict=True):
            if z > PLAIN and z / np.sqrt(count) > LEAST_DISSENT:
                pair, strength = ordered(names[target], names[other]), round(float(bayes_factor(z, count)), 2)
                found.append(Finding("dependent", pair, self.study.name, (), strength, float(f"{one:.4g}"), int(count)))
        return found

    def _finding(self, kind: Kind, path: Sequence[int], strength: float) -> Finding:
        names, ends = self.test.names, ordered(path[0], path[-1])
        return Finding(
            kind,
            tuple(names[column] for column in path[-3:]),
            self.study.name,
            tuple(names[column] for column in self._given.get(ends, ())),
            round(float(strength), 2),
            float(f"{self.log_p[ends]:.4g}"),
            int(self.rows[ends]),
            ends=(names[path[0]], names[path[-1]]) if len(path) > 3 else (),
        )


def compare_studies(searches: Sequence[GuidedSearch], size: int, designed: Sequence[Pair]) -> list[list[Pair]]:
    """Let a study dissent from an edge of the best graph that it plainly lacks, although another study has it.

    Where most studies lack the edge, it is the others that dissent. A `designed` edge that no study shows is expected
    to be of a typical size. Returns, for each study, the pairs of columns on which most others outvote it.
    """
    effect, rows = np.zeros((2, size, size))
    places = [np.ix_(search.nodes, search.nodes) for search in searches]
    for search, place in zip(searches, places, strict=True):
        larger = search.adjacent & search.direct & (search.z > effect[place] * np.sqrt(rows[place]))
        effect[place], rows[place] = (
            np.where(larger, search.effects, effect[place]),
            np.where(larger, search.rows, rows[place]),
        )
    for a, b in designed:
        if not rows[a, b]:
            effect[[a, b], [b, a]], rows[[a, b], [b, a]] = TYPICAL_EFFECT, np.inf
    lead = np.zeros(effect.shape, int)
    lacking = [search.dissent_from(effect[place], rows[place]) for search, place in zip(searches, places, strict=True)]
    for search, place, lacks in zip(searches, places, lacking, strict=True):
        lead[place] += lacks.astype(int) - search.adjacent
    lone = []
    for search, place, lacks in zip(searches, places, lacking, strict=True):
        outvoted = (lead[place] > 0) & search.adjacent
        search.strength[outvoted] = dissenting(search.strength[outvoted])
        search.strength[(lead[place] > 0) & lacks] += AGREED
        lone.append([(a, b) for a, b in np.argwhere(np.triu(outvoted | lacks & (lead[place] < 0))).tolist()])
    return lone
