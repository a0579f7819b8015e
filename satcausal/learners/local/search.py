"""The questions that local learners put to a test, under one clock and one depth limit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.learners.adjacency.separators import Given, Search, batch_size, nearest_separators
from satcausal.learners.adjacency.skeleton import is_within_depth, largest_set
from satcausal.tables.table import Correlations, Table


class Members(NamedTuple):
    """A blanket or a set of neighbours. `undecided` variables could be neither admitted nor ruled out.

    `spouses` is None where the method cannot tell them from neighbours.
    """

    variables: Sequence[int]
    undecided: Iterable[int] = ()
    spouses: Iterable[int] | None = None


class Separation(NamedTuple):
    """The largest log p of a search, and the set that separated its pair if one did."""

    log_p: float
    given: Given | None
    unfinished: bool


@dataclass
class LocalSearch:
    """A log p is NaN where the test was undecidable, too deep or too late, so it compares as neither outcome.

    Attributes
    ----------
    data
        What the test reads; None for an oracle.
    excluded
        Variables that are treated as not measured.
    cut_by
        What kept a test from being made: "rows", "depth" or "time". Copies made by `replace` share it.
    """

    test: IndependenceTest
    run: Run
    max_depth: Depth = "auto"
    data: Table | Correlations | None = None
    excluded: frozenset[int] = frozenset()
    cut_by: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.log_alpha = self.test.log_alpha

    def out_of_time(self) -> bool:
        if self.run.expired:
            self.cut_by.add("time")
        return "time" in self.cut_by

    def may_condition_on(self, size: int) -> bool:
        if size > largest_set(self.max_depth):
            self.cut_by.add("depth")
            return False
        return True

    def others(self, *taken: int) -> np.ndarray:
        free = np.ones(self.test.size, bool)
        free[[*taken, *self.excluded]] = False
        return np.flatnonzero(free)

    def blocks(self, targets: Sequence[int]) -> list[Sequence[int]]:
        """Groups of targets whose tests against all other variables fill one batch."""
        step = max(1, batch_size(self.test) // self.test.size)
        return [targets[start : start + step] for start in range(0, len(targets), step)]

    def given_set(self, target: int, candidates: Sequence[int] | np.ndarray, given: Sequence[int] = ()) -> np.ndarray:
        """The log p of each candidate against the target, given one set."""
        return self.given_sets([target], np.array([candidates], np.intp), [given])[0]

    def given_sets(self, targets: Sequence[int], candidates: np.ndarray, sets: Sequence[Sequence[int]]) -> np.ndarray:
        """`given_set` for several targets, each with a row of candidates and a set of the same size."""
        repeated = (np.array(part, np.intp).repeat(candidates.shape[1], axis=0) for part in (targets, sets))
        return self._batches(candidates.ravel(), *repeated).reshape(candidates.shape)

    def given_rest(self, target: int, members: Sequence[int], first: int = 0) -> np.ndarray:
        """The log p of each member from position `first` on, given all the other members."""
        sets = [[*members[:place], *members[place + 1 :]] for place in range(first, len(members))]
        return self._batches(np.array(members[first:], np.intp), np.full(len(sets), target), np.array(sets, np.intp))

    def each(self, queries: Sequence[tuple[int, int, Sequence[int]]]) -> np.ndarray:
        """The log p of each pair given its own set."""
        log_p = np.full(len(queries), np.nan)
        allowed = [place for place, (_, _, given) in enumerate(queries) if self.may_condition_on(len(given))]
        step = batch_size(self.test)
        for start in range(0, len(allowed), step):
            if not self.out_of_time():
                part = allowed[start : start + step]
                log_p[part] = self._noted(self.test.each([queries[place] for place in part]).log_p)
        return log_p

    def separate(
        self, searches: Sequence[Search], sizes: Iterable[int] | None = None, always: Mapping[int, int] | None = None
    ) -> list[Separation]:
        """Try the subsets of each pool, smallest first.

        `always` maps the second variable of each search to one that joins every subset.
        """
        test, extra = (_WithOneMore(self.test, always), 1) if always else (self.test, 0)
        results = [Separation(-np.inf, None, False)] * len(searches)
        live: Sequence[int] = range(len(searches))
        for size in count() if sizes is None else sizes:
            if not (live := [i for i in live if len(searches[i][2]) >= size and results[i].given is None]):
                break
            lengths = {len(searches[i][2]) for i in live}
            within = {
                pool for pool in lengths if is_within_depth(self.test, self.max_depth, pool + extra, size + extra)
            }
            if within != lengths:
                self.cut_by.add("depth")
            if not (tried := [i for i in live if len(searches[i][2]) in within]):
                continue
            found = nearest_separators(test, [searches[i] for i in tried], size, self.run)
            if found.undecidable.any():
                self.cut_by.add("rows")
            if found.unfinished.any():
                self.cut_by.add("time")
            columns = found.log_p.tolist(), found.given.tolist(), found.unfinished.tolist()
            for i, log_p, given, unfinished in zip(tried, *columns, strict=True):
                if log_p >= self.log_alpha:
                    results[i] = Separation(log_p, (*given, always[searches[i][1]]) if always else tuple(given), False)
                elif unfinished or log_p > results[i].log_p:
                    results[i] = Separation(max(log_p, results[i].log_p), None, unfinished)
        return results

    def _batches(self, candidates: np.ndarray, targets: np.ndarray, sets: np.ndarray) -> np.ndarray:
        log_p = np.full(len(candidates), np.nan)
        step = batch_size(self.test)
        for start in range(0, len(candidates), step):
            if self.may_condition_on(sets.shape[1]) and not self.out_of_time():
                part = slice(start, start + step)
                log_p[part] = self._noted(self.test.batch(candidates[part], targets[part], sets[part]).log_p)
        return log_p

    def _noted(self, log_p: np.ndarray) -> np.ndarray:
        if np.isnan(log_p).any():
            self.cut_by.add("rows")
        return log_p


class _WithOneMore(IndependenceTest):
    """A test that adds `always[y]` to the set given."""

    def __init__(self, test: IndependenceTest, always: Mapping[int, int]) -> None:
        super().__init__(test.names, test.alpha)
        self.name, self.cost, self._test = test.name, test.cost, test
        self._always = np.zeros(test.size, np.intp)
        self._always[list(always)] = list(always.values())

    def batch(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Batch:
        return self._test.batch(x, y, np.concatenate([given, self._always[y, None]], axis=1))

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        return self.batch(xs[:, 0], ys[:, 0], given)
