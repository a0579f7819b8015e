"""A cheap guess at the best designs, for the solver to judge.

Counting the claims on which the sampled graphs with one outcome agree would not do: in a small sample each graph has
an outcome of its own, so every study would seem to settle everything. Instead each graph is searched for the small
patterns that settle claims, and designs are grown to take in as many as they can.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors, is_separated, minimal_separator
from satcausal.questions.suggest.designs import Allowed, Design
from satcausal.records.findings import Finding, Kind

Claim = tuple[Kind, int, int]
WORK_A_PATTERN = 0.01


class Pattern(NamedTuple):
    """It shows in a study that measures all of `measured`, randomises all of `cut`, and none of `uncut`."""

    measured: int
    cut: int = 0
    uncut: int = 0


class Screen:
    """`possible` has every edge that the result allows. A gain is a bitset with a bit for each graph and claim."""

    def __init__(
        self,
        graphs: Sequence[MixedGraph],
        claims: Sequence[Finding],
        node: Mapping[str, int],
        possible: MixedGraph,
        allowed: Allowed,
    ) -> None:
        self._allowed, self._possible = allowed, possible
        self._around = [bitset(possible.neighbours(a)) for a in range(possible.size)]
        self._place: dict[Claim, int] = {}
        for place, claim in enumerate(claims):
            a, b = (node[name] for name in claim.variables)
            self._place[claim.kind, a, b] = place
            if claim.kind != "edge":
                self._place[claim.kind, b, a] = place
        self._pairs = sorted({(min(a, b), max(a, b)) for _, a, b in self._place})
        self._gains: dict[Pattern, int] = defaultdict(int)
        for number, graph in enumerate(graphs):
            for pattern, settled in self._patterns(graph):
                gain = bitset(self._place[claim] for claim in settled if claim in self._place)
                if gain and not pattern.measured & ~allowed.measurable:
                    self._gains[pattern] |= gain << number * len(claims)

    def best(self, count: int, run: Run, start: int = 0) -> list[Design]:
        """Designs that measure `start` if there is room, the most promising first."""
        scores: dict[Design, int] = {}
        bases, tried = [0], set()
        for _ in range(self._allowed.max_targets + 1):
            tried |= set(bases)
            found: dict[int, int] = {}
            for targets in bases:
                if run.expired:
                    break
                run.spend(WORK_A_PATTERN * len(self._gains))
                for design, score in self.grown(targets, start, self._allowed.panel_size, count if not targets else 2):
                    scores[design] = score
                    found[targets] = max(score, found.get(targets, 0))
            leaders = sorted(found, key=lambda targets: -found[targets])[:2]
            bases = sorted({base | 1 << one for base in leaders for one in members(self._allowed.manipulable)} - tried)
        return sorted(scores, key=lambda design: (-scores[design], design.cost, design))[:count]

    def grown(self, targets: int, start: int, size: int, tries: int = 1) -> Iterator[tuple[Design, int]]:
        """Panels for these targets, with their scores. Each try leaves out what the earlier ones first went for."""
        if targets.bit_count() > size:
            return
        gains: dict[int, int] = defaultdict(int)
        for (measured, cut, uncut), gain in self._gains.items():
            if not (cut & ~targets or uncut & targets) and (measured | targets).bit_count() <= size:
                gains[measured] |= gain
        start = targets | start if (targets | start).bit_count() <= size else targets
        shunned = 0
        for _ in range(tries):
            wanted = {needed: gain for needed, gain in gains.items() if not needed & shunned}
            first = _best_step(wanted, start, size)
            panel = self._filled(wanted, start | first, size)
            yield Design(panel, targets), _gain(gains, panel).bit_count()
            if not first:
                return
            shunned |= first & -first

    def _filled(self, gains: Mapping[int, int], panel: int, size: int) -> int:
        """When no pattern is left to take in, neighbours fill the panel: the patterns miss much."""
        while step := _best_step(gains, panel, size):
            panel |= step
        while panel.bit_count() < size:
            left = members(self._allowed.measurable & ~panel)
            panel |= 1 << max(left, key=lambda node: (self._around[node] & panel).bit_count())
        return panel

    def _patterns(self, graph: MixedGraph) -> Iterator[tuple[Pattern, list[Claim]]]:
        above = [ancestors(graph, 1 << node) for node in range(graph.size)]
        separators: dict[tuple[int, int], int | None] = {}

        def apart(a: int, b: int) -> int | None:
            if (a, b) not in separators:
                separators[a, b] = _separating_panel(graph, a, b, (above[a] | above[b]) & self._allowed.measurable)
            return separators[a, b]

        for a, b in self._pairs:
            both = 1 << a | 1 << b
            detours = self._around[a] & self._around[b]
            if graph.adjacent(a, b):
                yield Pattern(both | detours, uncut=both), [("joined", a, b)]
            elif panel := apart(a, b):
                yield Pattern(panel, uncut=both), [("joined", a, b), ("confounded", a, b)]
            for x, y in ((a, b), (b, a)):
                descends = above[y] >> x & 1
                yield Pattern(both, 1 << x, 1 << y), [("edge", y, x) if descends else ("edge", x, y)]
                if not graph.adjacent(a, b) and (panel := apart(a, b)):
                    yield Pattern(panel, uncut=1 << y), [("edge", x, y)]
                    if not self._possible.has(x, "<-*", y):
                        yield Pattern(panel, uncut=1 << y), [("joined", x, y)]
                elif graph.has(x, "-->", y):
                    mediators = self._possible.children[x] & self._possible.parents[y]
                    yield Pattern(both | mediators, 1 << x, 1 << y), [("edge", x, y), ("joined", x, y)]
        for a, z, b in graph.unshielded_triples():
            if not (panel := apart(a, b)):
                continue
            if not (above[a] | above[b]) >> z & 1:
                yield Pattern(panel | 1 << z, uncut=1 << z), [("edge", z, a), ("edge", z, b)]
            for x, y in ((a, b), (b, a)):
                if graph.has(x, "*->", z) and graph.has(z, "-->", y):  # an arrowhead at z orients the next edge
                    cut = 1 << x if self._possible.has(z, "-->", x) else 0
                    settled: list[Claim] = [("edge", y, z), ("edge", z, y), ("confounded", z, y)]
                    if not cut or graph.has(x, "-->", z):
                        yield Pattern(panel | 1 << z, cut, 1 << z | 1 << y), settled


def _separating_panel(graph: MixedGraph, a: int, b: int, among: int) -> int | None:
    """The pair with a minimal set that separates it. If any of their ancestors do, all of them together do."""
    both = 1 << a | 1 << b
    if is_separated(graph, 1 << a, 1 << b):
        return both
    if not is_separated(graph, 1 << a, 1 << b, among & ~both):
        return None
    return both | minimal_separator(graph, a, b, among)


def _gain(gains: Mapping[int, int], panel: int) -> int:
    total = 0
    for needed, gain in gains.items():
        if not needed & ~panel:
            total |= gain
    return total


def _best_step(gains: Mapping[int, int], panel: int, size: int) -> int:
    """The variables whose addition gains most for each of them; none if nothing is to be gained."""
    room, by_missing = size - panel.bit_count(), defaultdict[int, int](int)
    for needed, gain in gains.items():
        if (missing := needed & ~panel).bit_count() <= room:
            by_missing[missing] |= gain
    had = by_missing.pop(0, 0)
    best, best_worth = 0, 0.0
    for missing, gain in by_missing.items():
        for node in members(missing):
            gain |= by_missing.get(1 << node, 0)
        if (worth := (gain & ~had).bit_count() / missing.bit_count()) > best_worth:
            best, best_worth = missing, worth
    return best
