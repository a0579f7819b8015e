"""The interface of every test."""

import math
import struct
import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from satcausal.core.options import DEFAULT_ALPHA, check_level

Side = int | Iterable[int]
_COUNTING = threading.Lock()


class Outcome(Enum):
    DEPENDENT = "dependent"
    INDEPENDENT = "independent"
    UNDECIDABLE = "undecidable"


class Batch(NamedTuple):
    """One entry a test. `log_p` is NaN where the test is undecidable, so that it compares as neither outcome.

    `statistic` is a signed z score if the test is `signed`, and otherwise grows with the dependence. `df` are its
    degrees of freedom, if it has any.
    """

    log_p: np.ndarray
    statistic: np.ndarray
    rows: np.ndarray
    df: np.ndarray | None = None

    def stacked(self) -> np.ndarray:
        """The four as the rows of one matrix, with NaN for no `df`."""
        return np.array([*self[:3], np.full(len(self.log_p), np.nan) if self.df is None else self.df], float)


class Verdict(NamedTuple):
    outcome: Outcome
    log_p: float
    statistic: float
    rows: int
    df: int | None = None

    @property
    def independent(self) -> bool:
        return self.outcome is Outcome.INDEPENDENT

    @property
    def dependent(self) -> bool:
        return self.outcome is Outcome.DEPENDENT


class IndependenceTest(ABC):
    """Variables are positions in `names`. `count` is the number of tests computed; cache hits are not counted.

    A subclass sets `name` and writes `_compute`. Given as `test=`, it is called with the data and `alpha`, and with
    `min_rows_per_cell` if it has that parameter.
    """

    name: str
    signed = False
    cost = 1.0
    """Rough microseconds a test in a batch. Searches size their budgets by it, so it is a fixed formula and never
    timed. Above 1, batches are cached."""
    needs_rows = True
    """False if it can also be made from a correlation matrix."""
    accelerated = False
    """Whether a test takes so little time that batches may well go past a separator."""

    def __init__(self, names: Sequence[str], alpha: float = DEFAULT_ALPHA) -> None:
        check_level(alpha)
        self.names = tuple(names)
        self.size = len(self.names)
        self.alpha = alpha
        self.log_alpha = math.log(alpha)
        self.count = 0
        self._cache: dict[Hashable, bytes] = {}
        """Bytes are smaller than tuples, and a batch turns into them and back all at once."""

    @abstractmethod
    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        """Test row i of `xs` against row i of `ys`, given row i of `given`. All three are integer matrices."""

    def __call__(self, x: Side, y: Side, given: Iterable[int] = ()) -> Verdict:
        """One test. Either side may be a set of variables."""
        (xs, ys), rest = sorted((_sorted(x), _sorted(y))), _sorted(given)
        key = struct.pack(f"{2 + len(rest)}i", *xs, *ys, *rest) if len(xs) == len(ys) == 1 else (xs, ys, rest)
        if key not in self._cache:
            self._remember([key], *(np.array([part], np.intp) for part in (xs, ys, rest)))
        log_p, statistic, rows, df = struct.unpack("4d", self._cache[key])
        if math.isnan(log_p):
            return Verdict(Outcome.UNDECIDABLE, log_p, statistic, int(rows))
        outcome = Outcome.INDEPENDENT if log_p >= self.log_alpha else Outcome.DEPENDENT
        return Verdict(outcome, log_p, statistic, int(rows), None if math.isnan(df) else int(df))

    def batch(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Batch:
        """Test x[i] against y[i], given row i of the matrix `given`. Independent means `log_p >= log_alpha`."""
        if not len(x):
            return Batch(*np.empty((4, 0)))
        if self.cost <= 1:  # computing again is quicker than looking up
            self.tally(len(x))
            return self._compute(x[:, None], y[:, None], given)
        table = np.column_stack([np.minimum(x, y), np.maximum(x, y), np.sort(given)])
        keys = _as_bytes(table, np.intc)
        new = dict(zip(keys, range(len(keys)), strict=True))
        for key in list(filter(self._cache.__contains__, new)):
            del new[key]
        if len(new) == len(keys):
            return Batch(*self._remember(keys, table[:, :1], table[:, 1:2], table[:, 2:]))
        if new:
            table = table.take(list(new.values()), 0)
            self._remember(list(new), table[:, :1], table[:, 1:2], table[:, 2:])
        return Batch(*np.frombuffer(b"".join(map(self._cache.__getitem__, keys))).reshape(-1, 4).T.copy())

    def batch_of_sets(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        """As `batch`, where each side is a row of a matrix too."""
        if xs.shape[1] == ys.shape[1] == 1:
            return self.batch(xs[:, 0], ys[:, 0], given)
        verdicts = [self(*query)[1:] for query in zip(xs, ys, given, strict=True)]
        return Batch(*np.array(verdicts, float).reshape(-1, 4).T)

    def each(self, queries: Sequence[tuple[int, int, Sequence[int]]]) -> Batch:
        """A batch of tests whose conditioning sets differ in size."""
        results = np.empty((4, len(queries)))
        for chosen, x, y, given in by_size(queries):
            results[:, chosen] = self.batch(x, y, given).stacked()
        return Batch(*results)

    def tally(self, tests: int) -> None:
        """Add to `count`, from any thread."""
        with _COUNTING:
            self.count += tests

    def _remember(self, keys: Sequence[Hashable], xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> np.ndarray:
        self.tally(len(keys))
        results = self._compute(xs, ys, given).stacked()
        self._cache.update(zip(keys, _as_bytes(results.T, np.float64), strict=True))
        return results


def by_size(queries: Sequence[tuple[int, int, Sequence[int]]]) -> Iterator[tuple[np.ndarray, ...]]:
    """For each size of set: the places of its queries, and their x, y and sets as arrays."""
    x, y, sets = (list(map(itemgetter(part), queries)) for part in range(3))
    ends, sizes = np.array([x, y], np.intp), np.fromiter(map(len, sets), np.intp, len(sets))
    members, starts = np.fromiter(chain.from_iterable(sets), np.intp), sizes.cumsum() - sizes
    for size in np.flatnonzero(np.bincount(sizes)):
        chosen = np.flatnonzero(sizes == size)
        yield chosen, *ends.take(chosen, 1), members[starts[chosen, None] + np.arange(size)]


def _as_bytes(matrix: np.ndarray, dtype: type) -> list[bytes]:
    """Of each row."""
    matrix = np.ascontiguousarray(matrix, dtype)
    rows: list[bytes] = matrix.view(f"V{matrix.itemsize * matrix.shape[1]}").ravel().tolist()
    return rows


def _sorted(side: Side) -> tuple[int, ...]:
    return tuple(sorted(map(int, side))) if isinstance(side, Iterable) else (int(side),)
