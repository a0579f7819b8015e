"""The adjacency search: which pairs no set separates."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, count, filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.core.tasks import check_jobs
from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.independence.base import IndependenceTest, by_size
from satcausal.independence.gaussian import FisherZ
from satcausal.learners.adjacency.separators import Searches, batch_size, nearest_separators, plain_test

Stored = Mapping[Pair, Sequence[int]]
"""Sets that separated their pairs in an earlier run, with the smaller node first."""
Pools = Callable[[np.ndarray, np.ndarray], Sequence[Searches]]
"""From the ends of the edges, the searches to make. A later one is made only if the earlier left its edge."""

AUTO_MICROSECONDS = 25_000
"""What "auto" spends on the sets of one size from one pool, by the test's nominal cost and not by the clock."""
CHEAPEST, FEWEST_SETS = 5, 256
"""Under "auto", no test counts as cheaper than so many microseconds, and every test may try so many sets."""
PAIRS_AT_ONCE = 200_000
"""So that the pairs of thousands of variables are never listed whole."""
ROWS_A_BLOCK = 48
"""Of a matrix of correlations, which then stay in the processor's cache."""
Noted = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""Tests as x, y, the sets and log p."""


class Known(NamedTuple):
    """What knowledge tells a search: the pairs whose edge no test may remove, and each variable's tier or NaN.

    A separating set needs only ancestors of its pair, so it is not sought among the variables that come after both.
    """

    kept: Collection[Pair] = ()
    tiers: np.ndarray | None = None


NOTHING_KNOWN = Known()


@dataclass
class Skeleton:
    """The adjacencies (as ``o-o``), and for each pair the test that separated it or came nearest.

    Pairs have the smaller node first. `given` omits empty sets. `limited` holds pairs for which depth or an
    undecidable test left some set untried, and `unfinished` those whose search ran out of time. `distant`
    holds the pairs whose separating set need not lie among their neighbours, as Possible-D-SEP's do not.
    `unexplained` pairs have no edge and no separating set either, so they say nothing about colliders.
    """

    graph: MixedGraph
    log_p: np.ndarray
    rows: np.ndarray
    given: dict[Pair, tuple[int, ...]] = field(default_factory=dict)
    limited: set[Pair] = field(default_factory=set)
    unfinished: set[Pair] = field(default_factory=set)
    distant: set[Pair] = field(default_factory=set)
    unexplained: set[Pair] = field(default_factory=set)
    tiers: np.ndarray | None = None

    def is_too_late(self, a: int, b: int, given: Sequence[int]) -> bool:
        """Whether the set holds a variable of a later tier than both."""
        return (tiers := self.tiers) is not None and any(tiers[z] > tiers[a] and tiers[z] > tiers[b] for z in given)

    def sepset(self, a: int, b: int) -> tuple[int, ...]:
        return self.given.get((a, b) if a < b else (b, a), ())

    def note(self, a: int, b: int, given: Iterable[int], log_p: float, rows: int) -> None:
        """Make this the pair's test."""
        self.log_p[a, b] = self.log_p[b, a] = log_p
        self.rows[a, b] = self.rows[b, a] = rows
        self.given[ordered(a, b)] = tuple(sorted(given))
        if not self.sepset(a, b):
            del self.given[ordered(a, b)]

    def separating_sets(self) -> dict[Pair, tuple[int, ...]]:
        """Those that are not empty. A later run can start from them."""
        sets = self.given.copy()
        for pair in (*self.graph.pairs(), *self.unexplained):
            sets.pop(pair, None)
        return sets


def largest_set(max_depth: Depth) -> float:
    """The size that no conditioning set may pass. "auto" limits their number instead."""
    return math.inf if max_depth is None or max_depth == "auto" else max_depth


def is_within_depth(test: IndependenceTest, max_depth: Depth, pool: int, size: int) -> bool:
    if max_depth == "auto":  # past half the pool the sets get fewer again, but no better
        return math.comb(pool, min(size, pool // 2)) <= max(
            AUTO_MICROSECONDS / max(test.cost, CHEAPEST), pool, FEWEST_SETS
        )
    return size <= largest_set(max_depth)


def subsets_within_depth(
    test: IndependenceTest, max_depth: Depth, pool: Sequence[int], beside: int = 0
) -> Iterator[tuple[int, ...]]:
    """Smallest first. `beside` is the number of variables that will be given with each."""
    for size in range(len(pool) + 1):
        if not is_within_depth(test, max_depth, len(pool) + beside, size + beside):
            return
        yield from combinations(pool, size)


def find_skeleton(
    test: IndependenceTest, run: Run, max_depth: Depth = "auto", known: Known = NOTHING_KNOWN
) -> Skeleton:
    return AdjacencySearch(test, run, max_depth, known=known).by_levels().settled()


class AdjacencySearch:
    """Starts from the complete graph, or from a skeleton, and removes the edges that a set separates.

    `joined` is the adjacency matrix so far; `settled` brings the skeleton's graph up to date with it. A `kept`
    pair is searched like any other, but its edge stays. A set separates if its log p reaches `log_level`.
    """

    def __init__(
        self,
        test: IndependenceTest,
        run: Run,
        max_depth: Depth = "auto",
        jobs: int = 1,
        known: Known = NOTHING_KNOWN,
        skeleton: Skeleton | None = None,
    ) -> None:
        self.test, self.run, self.max_depth, self.jobs = test, run, max_depth, check_jobs(jobs)
        self.kept = known.kept
        self.log_level = test.log_alpha
        shape = test.size, test.size
        if skeleton is None:
            skeleton = Skeleton(MixedGraph(test.size), np.full(shape, -np.inf, np.float32), np.zeros(shape, np.uint32))
            skeleton.tiers = known.tiers
            self.joined = ~np.eye(test.size, dtype=bool)
        else:
            self.joined = np.zeros(shape, bool)
            a, b = ends_of(skeleton.graph.pairs())
            self.joined[a, b] = self.joined[b, a] = True
        self.skeleton = skeleton
        self.overruled: set[Pair] = set()
        """The kept pairs that a set separated."""
        self.too_deep: dict[Pair, int] = {}
        """The smallest size of set that the depth kept from each pair."""
        self._too_sparse: dict[Pair, tuple[int, int]] = {}
        """For x and y, a size and a pool (as a bitset) all of whose sets of that size were undecidable."""
        self.narrowed = False
        self._by_name = np.argsort(test.names)
        self.name_rank = np.argsort(self._by_name)

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each edge, the smaller first."""
        a, b = np.divmod(np.flatnonzero(self.joined), self.test.size)
        return a[a < b], b[a < b]

    def neighbours(self, node: int) -> list[int]:
        return np.flatnonzero(self.joined[node]).tolist()

    def settled(self) -> Skeleton:
        self.skeleton.graph = graph_of(self.joined)
        self.skeleton.limited.update(self.too_deep)
        return self.skeleton

    def by_levels(self, stored: Stored | None = None) -> "AdjacencySearch":
        """The search of PC-stable (Colombo and Maathuis 2014). Each `stored` set is tested once, before all else."""
        self.test_marginals(stored)
        self.thin(self.neighbour_pools)
        return self

    def test_marginals(self, stored: Stored | None = None) -> None:
        test, skeleton, size = self.test, self.skeleton, self.test.size
        if stored:
            self.try_sets([(a, b, given) for (a, b), given in stored.items() if given])
            skeleton.distant.update(pair for pair, given in stored.items() if given and not self.joined[pair])
        elif (plain := plain_test(test, 0)) and self._test_in_blocks(plain):
            return
        nothing, step = np.empty((batch_size(test), 0), np.intp), batch_size(test)
        for top in range(0, size, band := PAIRS_AT_ONCE // max(size, 1) + 1):
            low, high = np.divmod(np.flatnonzero(np.triu(self.joined[top : top + band], top + 1)), size)
            for start in range(0, len(low), step):
                x, y = low[start : start + step] + top, high[start : start + step]
                self.run.report("Testing pairs", int(x[0]), size)
                # Listing millions of pairs as undecided would take longer than a cheap test of them all.
                if self.run.expired and test.cost > 1:
                    skeleton.unfinished.update(_pairs(x, y))
                else:
                    log_p, _, rows, _ = test.batch(x, y, nothing[: len(x)])
                    self.note(x, y, log_p, nothing[: len(x)], rows, np.isnan(log_p))

    def _test_in_blocks(self, test: FisherZ) -> bool:
        """A first look at all pairs needs no lists of them. False if this is not the first, or some are undecidable."""
        skeleton, size = self.skeleton, test.size
        if np.count_nonzero(self.joined) < size * (size - 1) or np.isnan(test.correlations.sum()):
            return False
        for top in range(0, size, ROWS_A_BLOCK):
            self.run.report("Testing pairs", top, size)
            rows, stop = slice(top, top + ROWS_A_BLOCK), top + ROWS_A_BLOCK
            log_p = test.from_correlations(test.correlations[rows, :stop], 0).log_p
            corner = log_p[:, top:]
            corner[...] = np.where(np.tri(len(corner), dtype=bool), corner, corner.T)
            for matrix, values in ((skeleton.log_p, log_p.astype(np.float32)), (self.joined, log_p < self.log_level)):
                matrix[rows, :stop], matrix[:stop, rows] = values, values.T
        skeleton.rows[...] = test.rows
        for matrix, blank in ((skeleton.log_p, -np.inf), (skeleton.rows, 0), (self.joined, False)):
            np.fill_diagonal(matrix, blank)
        self._restore_kept()
        test.tally(math.comb(size, 2))
        return True

    def try_sets(self, queries: Sequence[tuple[int, int, Sequence[int]]]) -> None:
        """Test each pair given its own set. No pair may come twice."""
        for _, *columns in by_size(queries):
            # A test's work grows with the square of its set.
            step = max(batch_size(self.test) // (1 + columns[2].shape[1] ** 2 // 16), 1)
            for start in range(0, len(columns[0]), step):
                x, y, sets = (column[start : start + step] for column in columns)
                if self.run.expired:
                    self.skeleton.unfinished.update(_pairs(x, y))
                else:
                    log_p, _, rows, _ = self.test.batch(x, y, sets)
                    self.note(x, y, log_p, sets, rows, np.isnan(log_p))

    def thin(self, pools: Pools, among: np.ndarray | None = None) -> None:
        """Remove the edges (those `among`, if given) that a subset of a pool separates, smallest sets first.

        `pools` is asked once for each size, before any edge of that size goes, so the order of columns cannot matter.
        """
        a, b = self.edges()
        if among is not None:
            a, b = a[among[a, b]], b[among[a, b]]
        self._thin(pools, a, b, 1)
        skipped = (
            [pair for pair in _pairs(a, b) if pair in self.too_deep and self.joined[pair]] if self.too_deep else []
        )
        if skipped and self.max_depth == "auto":  # pools that were too large may have shrunk since
            a, b = ends_of(skipped)
            self._thin(pools, a, b, min(self.too_deep.pop(pair) for pair in skipped))

    def thin_fixed(self, rounds: Sequence[Searches]) -> None:
        """The same, for pools that stay as they are while edges go."""
        size = 1
        while self.sweep(rounds, size):
            size += 1

    def narrow_to_neighbours(self) -> None:
        """Where "auto" could not afford all subsets of a wide pool, PC's search takes over, and `narrowed` says so."""
        if self.max_depth == "auto" and self.too_deep:
            among = np.zeros_like(self.joined)
            among[ends_of(self.too_deep)] = True
            self.too_deep.clear()
            self.narrowed = True
            self.thin(self.neighbour_pools, among)

    def give_up_if_expired(self) -> None:
        """For a stage whose loss leaves every edge in doubt."""
        if self.run.expired:
            self.skeleton.unfinished.update(_pairs(*self.edges()))

    def _thin(self, pools: Pools, a: np.ndarray, b: np.ndarray, smallest: int) -> None:
        nearest: list[Noted] = []
        for size in count(smallest):
            stays = self.joined.take(a * self.test.size + b)
            a, b = a[stays], b[stays]
            if not self.sweep(pools(a, b), size, nearest):
                break
        for x, y, sets, log_p in nearest:
            stands = self.joined[x, y] & (self.skeleton.log_p[x, y] == log_p.astype(np.float32))
            self._note_sets(x[stands], y[stands], sets[stands])

    def sweep(self, rounds: Sequence[Searches], size: int, later: list[Noted] | None = None) -> bool:
        """Try the sets of one size, and say whether larger ones may be left to try."""
        expired, searched = self.run.expired, False
        for searches in rounds:
            if self.skeleton.tiers is not None:
                searches = searches.without_later(self.skeleton.tiers)
            searches = searches[(searches.lengths >= size) & self.joined.take(searches.x * self.test.size + searches.y)]
            if self.overruled:
                searches = searches[np.array([p not in self.overruled for p in _pairs(searches.x, searches.y)], bool)]
            if self._too_sparse:
                searches = searches[~self._hopeless(searches, size)]
            lengths = np.flatnonzero(np.bincount(searches.lengths)).tolist()
            if deep := [pool for pool in lengths if not is_within_depth(self.test, self.max_depth, pool, size)]:
                skipped = np.isin(searches.lengths, deep)
                pairs = _pairs(searches.x[skipped], searches.y[skipped])
                self.too_deep |= dict.fromkeys(filterfalse(self.too_deep.__contains__, pairs), size)
                searches = searches[~skipped]
            if len(searches):
                found = nearest_separators(self.test, searches, size, self.run, self.jobs, self.log_level)
                self.note(searches.x, searches.y, found.log_p, found.given, found.rows, found.undecidable, later)
                cut_short = found.unfinished & (found.log_p < self.log_level)
                self.skeleton.unfinished.update(_pairs(searches.x[cut_short], searches.y[cut_short]))
                for place in np.flatnonzero(found.too_sparse):
                    x, y = searches.table[place, :2].tolist()
                    self._too_sparse[x, y] = size, bitset(searches.pool(int(place)))
                searched = True
        return searched and not expired

    def _hopeless(self, searches: Searches, size: int) -> np.ndarray:
        """The searches that could only extend sets which were all undecidable."""
        hopeless = np.zeros(len(searches), bool)
        for place, ends in enumerate(zip(searches.x.tolist(), searches.y.tolist(), strict=True)):
            if ends in self._too_sparse:
                smallest, pool = self._too_sparse[ends]
                hopeless[place] = size >= smallest and not bitset(searches.pool(int(place))) & ~pool
        return hopeless

    def neighbour_pools(self, a: np.ndarray, b: np.ndarray) -> list[Searches]:
        return self.pools_from(self.joined, a, b)

    def pools_from(self, candidates: np.ndarray, a: np.ndarray, b: np.ndarray) -> list[Searches]:
        """Searches from the end with fewer candidates, then from the other. Each end must be the other's candidate.

        The most strongly dependent candidates come first. That finds separators sooner, and with ties broken by
        name it picks the same one in any order of columns.
        """
        size = self.test.size
        flat = np.flatnonzero(candidates)
        owner = flat // size  # several times quicker than divmod
        nodes = flat - owner * size
        # One key sorts several times quicker than three. The bits of a positive float rise with it.
        strength = np.abs(self.skeleton.log_p.take(flat), dtype=np.float32).view(np.int32)
        keys = np.sort((owner * 2**31 - strength) * size + self.name_rank.take(nodes))
        starts = np.searchsorted(owner, np.arange(size + 1))
        degree, nodes = np.diff(starts), self._by_name.take(keys - keys // size * size)
        holes = np.empty(size * size, np.min_scalar_type(size))  # memory is taken only where it is written
        holes[owner * size + nodes] = np.arange(len(nodes)) - starts.take(owner)

        def searches(x: np.ndarray, y: np.ndarray) -> Searches:
            return Searches(np.column_stack([x, y, starts[x], degree[x] - 1, holes.take(x * size + y)]), nodes)

        turn = degree * size + self.name_rank
        first = np.where(turn.take(a) < turn.take(b), a, b)
        second = a + b - first
        return [searches(first, second), searches(second, first)]

    def remove(self, x: np.ndarray, y: np.ndarray) -> None:
        """Remove these edges, on the strength of the tests noted for them."""
        _write_both_ways(x, y, (self.joined, np.zeros(len(x), bool)))
        self._restore_kept()

    def _restore_kept(self) -> None:
        for a, b in self.kept:
            if not self.joined[a, b]:
                self.joined[a, b] = self.joined[b, a] = True
                self.overruled.add((a, b))

    def note(
        self,
        x: np.ndarray,
        y: np.ndarray,
        log_p: np.ndarray,
        sets: np.ndarray,
        rows: np.ndarray,
        failed: np.ndarray,
        later: list[Noted] | None = None,
    ) -> None:
        """Take in one test for each pair. `failed` marks the pairs that met an undecidable one.

        Most sets that only came near are outdone in the end, so those may be left for `later`.
        """
        skeleton, apart = self.skeleton, log_p >= self.log_level
        self.remove(x[apart], y[apart])
        if (failed := failed & ~apart).any():
            skeleton.limited.update(_pairs(x[failed], y[failed]))
        if not (nearer := apart | (log_p > skeleton.log_p.take(x * self.test.size + y))).all():
            x, y, log_p, sets, rows, apart = (part.compress(nearer, 0) for part in (x, y, log_p, sets, rows, apart))
        _write_both_ways(x, y, (skeleton.log_p, log_p), (skeleton.rows, rows))
        if later is not None:
            later.append((x, y, sets, log_p))
            x, y, sets = (part.compress(apart, 0) for part in (x, y, sets))
        self._note_sets(x, y, sets)

    def _note_sets(self, x: np.ndarray, y: np.ndarray, sets: np.ndarray) -> None:
        given = self.skeleton.given
        if sets.shape[1]:
            sets = np.sort(sets) if sets.shape[1] > 1 else sets
            given.update(zip(_pairs(x, y), zip(*sets.T.tolist(), strict=True), strict=True))
        elif given:
            for pair in given.keys() & set(_pairs(x, y)):
                del given[pair]


def graph_of(joined: np.ndarray) -> MixedGraph:
    """The ``o-o`` edges of an adjacency matrix."""
    flat, size = np.flatnonzero(joined), len(joined)
    nodes, starts = (flat % size).tolist(), np.searchsorted(flat, np.arange(size + 1) * size).tolist()
    return MixedGraph.joining(nodes[start:stop] for start, stop in pairwise(starts))


def _write_both_ways(x: np.ndarray, y: np.ndarray, *entries: tuple[np.ndarray, np.ndarray]) -> None:
    """Flat positions are several times quicker than pairs of indices."""
    size = len(entries[0][0])
    forward, backward = x * size + y, y * size + x
    for matrix, values in entries:
        flat = matrix.reshape(-1)
        flat[forward] = flat[backward] = values.astype(matrix.dtype)


def ends_of(pairs: Iterable[Pair]) -> tuple[np.ndarray, np.ndarray]:
    both = np.fromiter(chain.from_iterable(pairs), np.intp)
    return both[::2], both[1::2]


def _pairs(x: np.ndarray, y: np.ndarray) -> Iterator[Pair]:
    return zip(np.minimum(x, y).tolist(), np.maximum(x, y).tolist(), strict=True)
