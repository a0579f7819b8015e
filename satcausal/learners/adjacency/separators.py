"""The search for separating sets among given candidates, for many pairs at once."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from satcausal.core.gaussian import SINGULAR
from satcausal.core.run import Run
from satcausal.independence.acceleration import earning_kernels, kernels, load_if_earned
from satcausal.independence.base import IndependenceTest
from satcausal.independence.gaussian import FisherZ

Given = tuple[int, ...]
Search = tuple[int, int, Sequence[int]]
"""A pair, and the pool that its conditioning sets are drawn from."""

COMPILED_BATCH = 2**20
"""Tests between two looks at the clock: a few hundredths of a second."""
BATCH_MICROSECONDS = 1000
"""What a step costs however few its tests, and so may spend on tests past a separator."""
PROMPT_MICROSECONDS = 50_000
"""A batch is this short, so that the clock and Ctrl-C are heeded."""
FEWEST_A_BATCH, MOST_A_BATCH = 8, 20_000
"""Fewer tests would not pay for a batch, and more would not stay in the processor's cache."""
THREAD_MICROSECONDS = 20_000
"""Less work than this does not pay for starting threads."""
COSTLY = 100
"""Microseconds a test, above which a test past a separator costs more than another step."""
NO_END = 2**62
"""Stands for any number of subsets that 64 bits cannot hold."""


@dataclass(frozen=True)
class Searches:
    """Many searches as arrays. A row of `table` is x, y, and the start, length and hole of a pool in `nodes`.

    The pool skips the place of its hole, so that all the searches of x can share one list of its neighbours.
    """

    table: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, searches: Sequence[Search]) -> "Searches":
        x, y, length = np.array([(x, y, len(pool)) for x, y, pool in searches], np.intp).reshape(-1, 3).T
        nodes = np.fromiter(chain.from_iterable(pool for _, _, pool in searches), np.intp)
        return cls(np.column_stack([x, y, length.cumsum() - length, length, length]), nodes)

    @property
    def x(self) -> np.ndarray:
        return self.table[:, 0]

    @property
    def y(self) -> np.ndarray:
        return self.table[:, 1]

    @property
    def lengths(self) -> np.ndarray:
        return self.table[:, 3]

    def pool(self, search: int) -> list[int]:
        _, _, start, length, hole = self.table[search].tolist()
        return [*self.nodes[start : start + hole].tolist(), *self.nodes[start + hole + 1 : start + length + 1].tolist()]

    def without_later(self, tiers: np.ndarray) -> "Searches":
        """Each pool loses the variables of a later tier than both of its pair. A tier of NaN is unknown."""
        table, parts, offset = self.table.copy(), [self.nodes], len(self.nodes)
        latest = np.maximum(tiers[self.x], tiers[self.y])
        for tier in np.unique(latest[~np.isnan(latest)]):
            rows, stays = latest == tier, ~(tiers[self.nodes] > tier)
            before = np.pad(stays, 1).cumsum()
            start, length, hole = self.table[rows, 2:].T
            ahead = before[start + hole] - before[start]
            behind = before[start + length + 1] - before[start + hole + 1]
            # A hole within a pool holds one of the pair, and so it stays.
            table[rows, 2:] = np.column_stack([offset + before[start], ahead + behind, ahead])
            parts.append(self.nodes[stays])
            offset += len(parts[-1])
        return Searches(table, np.concatenate(parts))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, chosen: np.ndarray) -> "Searches":
        """`chosen` is a mask. Like `take`, `compress` picks rows several times quicker than an index does."""
        return Searches(self.table.compress(chosen, 0), self.nodes)


class Nearest(NamedTuple):
    """For each search: the first set that separated the pair, or else the one that came nearest.

    `log_p` is -inf where no test was decidable. `undecidable` marks the searches that met such a test, and
    `unfinished` those that the time limit cut short.
    """

    log_p: np.ndarray
    given: np.ndarray
    rows: np.ndarray
    undecidable: np.ndarray
    unfinished: np.ndarray

    @property
    def too_sparse(self) -> np.ndarray:
        """The searches whose sets were all undecidable. So are larger sets, which only thin the table more."""
        return self.undecidable & np.isneginf(self.log_p) & ~self.unfinished


def plain_test(test: IndependenceTest, size: int) -> FisherZ | None:
    """The test, if given sets of this size it depends on nothing but the partial correlation."""
    return test if isinstance(test, FisherZ) and test.accelerated and size < test.rows - 3 else None


def batch_size(test: IndependenceTest) -> int:
    return int(min(max(PROMPT_MICROSECONDS / test.cost, FEWEST_A_BATCH), MOST_A_BATCH))


def nearest_separators(
    test: IndependenceTest,
    searches: Sequence[Search] | Searches,
    size: int,
    run: Run,
    jobs: int = 1,
    log_level: float | None = None,
) -> Nearest:
    """Try the subsets of each pool that have this size: all those of its first members before any with a later one.

    A set separates if its log p reaches `log_level`, which is the test's own level unless given.
    """
    searches = searches if isinstance(searches, Searches) else Searches.of(searches)
    scan = _Scan(test, searches, size, run, test.log_alpha if log_level is None else log_level)
    if jobs == 1 or scan.totals.sum(dtype=float) * test.cost < THREAD_MICROSECONDS:
        scan.finish(np.arange(len(searches)), report=True)
        return scan.found
    # Shares of like size, and more of them than workers, so that none is left alone with the long searches.
    by_length = np.argsort(-scan.totals, kind="stable")
    with ThreadPoolExecutor(jobs) as workers:
        try:
            shares = [workers.submit(scan.finish, by_length[turn :: 4 * jobs]) for turn in range(4 * jobs)]
            for share in shares:
                while wait([share], timeout=0.2).not_done:  # short waits let progress and Ctrl-C through
                    scan.report()
                share.result()
        except BaseException:
            run.stop()
            raise
    return scan.found


class _Scan:
    """Subsets are ranked in colexicographic order, where those of a short pool are the first of a longer one's."""

    def __init__(self, test: IndependenceTest, searches: Searches, size: int, run: Run, log_level: float) -> None:
        self.test, self.searches, self.size, self.run = test, searches, size, run
        self.plain = plain_test(test, size) if size else None
        self.level = -self.plain.squared_correlation_at(log_level, size) if self.plain else log_level
        """Until its search ends, a plain test keeps minus its squared correlation in place of log p."""
        count, occurring = len(searches), np.bincount(searches.lengths).tolist()
        totals = [occurs and min(math.comb(length, size), NO_END) for length, occurs in enumerate(occurring)]
        self.totals = np.array(totals, np.int64)[searches.lengths]
        self.ended = np.zeros(count, bool)
        self.found = Nearest(
            np.full(count, -np.inf), np.zeros((count, size), np.intp), np.zeros(count, int), *np.zeros((2, count), bool)
        )

    def report(self) -> None:
        self.run.report(f"Testing sets of {self.size}", int(np.count_nonzero(self.ended)), len(self.ended))

    def finish(self, live: np.ndarray, report: bool = False) -> None:
        """Run these searches to their end. Early steps are short, since most pairs that part do so early."""
        test, found, rank = self.test, self.found, 0
        live = share = live[self.totals[live] > 0]
        while len(live):
            load_if_earned(self.run)
            if self.plain and kernels():
                # A kernel stops at the separator by itself, so long steps waste nothing.
                attempt, most, ahead = self._try_compiled, COMPILED_BATCH, 256 + 8 * rank
            else:
                attempt, most, ahead = self._try_batch, batch_size(test), self._stride(rank)
            ahead = min(ahead, most)
            counts = np.minimum(self.totals[live] - rank, ahead)
            ends = counts.cumsum()
            cuts = np.searchsorted(ends, np.arange(most, ends[-1], most), side="right").tolist()
            for start, stop in pairwise([0, *cuts, len(live)]):
                if self.run.expired:
                    found.unfinished[live[start:]] = True
                    break
                with earning_kernels() if self.plain else nullcontext():
                    attempt(live[start:stop], counts[start:stop], rank, ahead)
                if report:
                    self.report()
            rank += ahead
            going = (found.log_p[live] < self.level) & ~found.unfinished[live] & (self.totals[live] > rank)
            self.ended[live[~going]] = True
            live = live[going]
        if self.plain:
            share = share[found.log_p[share] > -np.inf]
            found.log_p[share] = self.plain.from_correlations(np.sqrt(-found.log_p[share]), self.size).log_p
            found.rows[share] = self.plain.rows

    def _stride(self, rank: int) -> int:
        """How many subsets to try next. It weighs the cost of a batch against that of tests past a separator."""
        if not self.test.accelerated:
            return 1 + (rank if self.test.cost < COSTLY else rank // 4)
        return min(int(BATCH_MICROSECONDS / max(self.test.cost, 2) / len(self.searches)), 64) + 2 + 2 * rank

    def _try_batch(self, live: np.ndarray, counts: np.ndarray, rank: int, ahead: int) -> None:
        test, found = self.test, self.found
        starts = counts.cumsum() - counts
        x, y, start, _, hole = self.searches.table.take(live, 0).T
        x, y, start, hole, step = (column.repeat(counts) for column in (x, y, start, hole, starts))
        step = np.arange(len(step)) - step
        given = self._members(start, hole, _subsets(self.size, rank, ahead).take(step, 1))
        if self.plain:
            nearness, rows = -np.square(self.plain.partial_correlations(x, y, given)), None
            test.tally(len(x))
        else:
            nearness, _, rows, _ = test.batch(x, y, given)
        clipped = np.minimum(nearness, self.level)  # so that the first separator wins
        if has_undecidable := (undecidable := np.isnan(clipped)).any():
            clipped[undecidable] = -np.inf
        peak = np.maximum.reduceat(clipped, starts)
        best = np.minimum.reduceat(step + ahead * (clipped != peak.repeat(counts)), starts)
        needed = np.where(peak >= self.level, best + 1, counts)
        if has_undecidable:
            found.undecidable[live] |= np.minimum.reduceat(np.where(undecidable, step, ahead), starts) < needed
        best += starts
        self._keep(live, nearness, given, rows, best)
        if test.cost <= 1:  # the count is that of a search that stops at once, however it was batched
            test.tally(int(needed.sum()) - len(x))

    def _try_compiled(self, live: np.ndarray, counts: np.ndarray, rank: int, ahead: int) -> None:
        test, compiled, table = self.plain, kernels(), self.searches.table[live]
        assert test and compiled
        best = np.empty((len(live), self.size), np.intp)
        tried, undecidable = np.empty(len(live), np.intp), np.zeros(len(live), bool)
        limits = ahead, -self.level, SINGULAR
        first = _subsets(self.size, rank, 1)[:, 0].copy()
        compiled.weakest_partial_correlations(
            test.correlations, table, self.searches.nodes, first, *limits, best, tried, undecidable
        )
        self.found.undecidable[live] |= undecidable
        given = self._members(table[:, 2], table[:, 4], best.T)
        nearness = -np.square(test.partial_correlations(table[:, 0], table[:, 1], given))
        self._keep(live, nearness, given, None, np.arange(len(live)))
        test.tally(int(tried.sum()))

    def _members(self, start: np.ndarray, hole: np.ndarray, subsets: np.ndarray) -> np.ndarray:
        """From a column of places in its pool for each test, a row of variables."""
        return self.searches.nodes.take(subsets + start + (subsets >= hole)).T

    def _keep(
        self, live: np.ndarray, nearness: np.ndarray, given: np.ndarray, rows: np.ndarray | None, best: np.ndarray
    ) -> None:
        """Each search's `best` test, if that came nearer than its earlier ones."""
        found = self.found
        better = np.flatnonzero(nearness[best] > found.log_p[live])
        live, best = live[better], best[better]
        found.log_p[live] = nearness[best]
        for place in range(self.size):
            found.given[:, place][live] = given[:, place][best]
        if rows is not None:
            found.rows[live] = rows[best]


@lru_cache(maxsize=64)
def _subsets(size: int, first: int, count: int) -> np.ndarray:
    """The subsets of 0, 1, 2, ... with these colexicographic ranks, one a column."""
    ranks = np.arange(first, first + count)
    subsets = np.empty((count, size), np.intp)
    for place in range(size, 1, -1):
        binomials, highest = [0], ranks.max()
        while binomials[-1] <= highest:
            binomials.append(math.comb(len(binomials), place))
        subsets[:, place - 1] = np.searchsorted(binomials, ranks, side="right") - 1
        ranks = ranks - np.array(binomials)[subsets[:, place - 1]]
    subsets[:, :1] = ranks[:, None]
    return subsets.T.copy()
