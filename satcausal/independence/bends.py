"""Where a straight line does not fit: pairs with a curve or a change of spread, and columns with wild tails."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from satcausal.core.terms import normal_scores
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.tables.table import Table

WILD_TAILS, BY_SMALL_SAMPLE = 12.0, 0.3
"""The kurtosis past which a few rows decide a correlation. In few rows, it is this share of them."""
BY_CHANCE = 0.01
"""How often a linear Gaussian table may show some bend."""
FEWEST_ROWS, MOST_INDICATORS, MOST_CONFIRMED = 30, 8, 3_000
COLUMNS_AT_ONCE, CELLS_AT_ONCE = 128, 2**15
CLOSE = 0.1
"""In a wide table, an S shape is looked for only in pairs with a squared correlation above this."""


class Bends(NamedTuple):
    """`pairs` has a row for each bent pair of columns."""

    pairs: np.ndarray
    wild: np.ndarray

    def __bool__(self) -> bool:
        return bool(len(self.pairs) or len(self.wild))

    @property
    def columns(self) -> list[int]:
        return np.union1d(self.pairs, self.wild).tolist()


class WhereBent(IndependenceTest):
    """A linear test, except that the nonlinear one takes each question that a bend or a wild tail touches."""

    def __init__(self, linear: IndependenceTest, nonlinear: IndependenceTest, bends: Bends) -> None:
        super().__init__(linear.names, linear.alpha)
        self.name = f"{linear.name}+{nonlinear.name}"
        self.cost = max(2.0, linear.cost + nonlinear.cost * (len(bends.columns) / self.size) ** 2)
        self.linear, self._nonlinear = linear, nonlinear
        self._wild = np.isin(np.arange(self.size), bends.wild)
        self._pairs = np.sort(np.append(bends.pairs @ [[self.size, 1], [1, self.size]], self.size**2))

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        sides, everyone = np.hstack([xs, ys]), np.hstack([xs, ys, given])
        pairs = sides[:, :, None] * self.size + everyone[:, None]
        bent = (self._pairs[np.searchsorted(self._pairs, pairs)] == pairs).any(axis=(1, 2))
        bent |= self._wild[everyone].any(axis=1)
        results = np.empty((4, len(xs)))
        for test, chosen in ((self.linear, ~bent), (self._nonlinear, bent)):
            if chosen.any():
                results[:, chosen] = test._compute(xs[chosen], ys[chosen], given[chosen]).stacked()
                if test.signed and sides.shape[1] == 2:
                    results[1, chosen], results[3, chosen] = results[1, chosen] ** 2, 1
        return Batch(*results)


def find_bends(data: Table, ranked: Sequence[int], around: Sequence[int] | None = None) -> Bends:
    """`ranked` are the columns that the linear test takes as normal scores. Pairs must touch `around`, if given.

    A pair is bent if a line misfits in both directions, as it does not where only the noise is skewed.
    """
    if data.rows < FEWEST_ROWS:
        return Bends(np.empty((0, 2), np.intp), np.empty(0, np.intp))
    values, present, owners = _standard_columns(data, ranked)
    amounts = np.array([kind == "continuous" for kind in data.types])[owners]
    squares = values * values
    counts = np.full(len(values), data.rows) if present is None else present.sum(axis=1).clip(1)
    kurtosis = np.einsum("ij,ij->i", squares, squares) / counts
    wild = amounts & (kurtosis > np.minimum(WILD_TAILS, np.maximum(BY_SMALL_SAMPLE * counts, 9)))
    looked_at = np.flatnonzero(~wild & (amounts if around is None else np.isin(owners, around)))
    tests = len(looked_at) * (len(values) - 1) / (2 if around is None else 1)
    limit = special.chdtri(4, BY_CHANCE / max(tests, 1)) * data.design_effect**0.5
    pairs = np.vstack([np.empty((0, 2), np.intp), *_suspects(values, squares, present, looked_at, limit)])
    pairs = pairs[(owners[pairs[:, 0]] != owners[pairs[:, 1]]) & amounts[pairs].any(axis=1) & ~wild[pairs].any(axis=1)]
    pairs = np.unique(np.sort(pairs), axis=0)
    if len(pairs) <= MOST_CONFIRMED:
        pairs = pairs[np.array([_is_bent(values, present, pair, limit) for pair in pairs], bool)]
    return Bends(np.unique(owners[pairs], axis=0), owners[wild])


def _standard_columns(data: Table, ranked: Sequence[int]) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """A row for each column or common category, with variance 1 and 0 in its gaps; where it has values; its column."""
    values, owners = np.empty(data.values.shape[::-1], np.float32), list(range(len(data.names)))
    extra: list[np.ndarray] = []
    low, high = data.extremes
    step, scale = max(64, CELLS_AT_ONCE // len(values)), 1 / np.where(high > low, high - low, 1)
    for start in range(0, data.rows, step):  # into a range that single precision can hold
        values[:, start : start + step] = ((data.values[start : start + step] - low) * scale).T
    for column in ranked:
        known = ~np.isnan(data.values[:, column])
        values[column, known] = normal_scores(data.values[known, column])
    for column in (column for column, kind in enumerate(data.types) if kind == "categorical"):
        own = data.values[:, column]
        levels, counts = np.unique(own[~np.isnan(own)], return_counts=True)
        common = levels[np.argsort(-counts, kind="stable")[:MOST_INDICATORS]]
        if indicators := [np.where(np.isnan(own), np.nan, own == level) for level in common]:
            values[column] = indicators.pop()
            extra, owners = extra + indicators, owners + [column] * len(indicators)
    values = np.vstack([values, np.array(extra, np.float32)]) if extra else values
    present = ~np.isnan(values) if np.isnan(values.sum()) else None
    counts = np.full(len(values), data.rows) if present is None else present.sum(axis=1).clip(1)
    if present is not None:
        values[~present] = 0
    values -= (values.sum(axis=1) / counts)[:, None].astype(np.float32)
    if present is not None:
        values *= present
    values /= np.sqrt(np.einsum("ij,ij->i", values, values) / counts + 1e-30)[:, None].astype(np.float32)
    return values, present, np.array(owners)


def _suspects(
    values: np.ndarray, squares: np.ndarray, present: np.ndarray | None, chosen: np.ndarray, limit: float
) -> Iterator[np.ndarray]:
    """Pairs whose joint moments are not those of a line in either direction: a quick first look at all of them."""
    cubes, rows = squares * values, values.shape[1]
    has = None if present is None else present.astype(np.float32)
    counts = rows if has is None else has.sum(axis=1).clip(1)
    third, fourth = (np.einsum("ij,ij->i", squares, power) / counts for power in (values, squares))
    for start in range(0, len(chosen), COLUMNS_AT_ONCE):
        block = chosen[start : start + COLUMNS_AT_ONCE]
        # A pair of chosen columns was seen when the first of them was.
        rest = slice(start if len(chosen) == len(values) else 0, None)
        count = rows if has is None else (has[block] @ has[rest].T).clip(1)
        own = [power if len(block) == len(values) else power[block] for power in (values, squares, cubes)]
        r, aab, abb, aabb = (own[i] @ power[rest].T / count for power in (values, squares) for i in (0, 1))
        a, b = (third[block, None], fourth[block, None]), (third[rest], fourth[rest])
        i, j = np.nonzero(r * r > CLOSE)
        if len(values) <= COLUMNS_AT_ONCE or 50 * len(i) > r.size:
            aaab, abbb = own[2] @ values[rest].T / count, own[0] @ cubes[rest].T / count
        else:
            aaab, abbb, both = r * a[1], r * b[1], np.broadcast_to(count, r.shape)[i, j]
            aaab[i, j] = np.einsum("ij,ij->i", own[2][i], values[rest][j]) / both
            abbb[i, j] = np.einsum("ij,ij->i", own[0][i], cubes[rest][j]) / both
        least = np.minimum(_misfit(r, aab, abb, aabb, aaab, *a), _misfit(r, abb, aab, aabb, abbb, *b))
        found = np.argwhere((count * least > 0.8 * limit) & (count >= FEWEST_ROWS))
        yield np.column_stack([block[found[:, 0]], found[:, 1] + rest.start])


def _misfit(r: Any, aab: Any, abb: Any, aabb: Any, aaab: Any, aaa: Any, aaaa: Any) -> np.ndarray:
    """The squared correlations of e = b - r a with a² and a³, and of e² with a and a², on a Gaussian scale."""
    left = np.maximum(1 - r * r, 1e-4)
    level = ((aab - r * aaa) ** 2 / 2 + (aaab - r * aaaa) ** 2 / 6) / left
    spread = (abb - r * (2 * aab - r * aaa)) ** 2 / 2 + (aabb - r * (2 * aaab - r * aaaa) - left) ** 2 / 4
    return level + spread / (left * left)


def _is_bent(values: np.ndarray, present: np.ndarray | None, pair: np.ndarray, limit: float) -> bool:
    """The same four with a sandwich variance, which no few rows can sway."""
    both = (values[pair] if present is None else values[pair].compress(present[pair].all(axis=0), axis=1)).astype(float)
    both -= both.mean(axis=1, keepdims=True)
    for a, b in (both, both[::-1]):
        line, square, cube = _orthonormal_powers(a)
        error = b - line * (b @ line)
        size = np.abs(error) - np.sign(error).mean() * error
        total = 0.0
        for misfit, powers in ((error, (square, cube)), (size - size.mean(), (line, square))):
            for products in (misfit * power for power in powers):
                total += products.sum() ** 2 / (max(products @ products, misfit @ misfit / len(a)) + 1e-12)
        if total < limit:
            return False
    return True


def _orthonormal_powers(centred: np.ndarray) -> Iterator[np.ndarray]:
    """The first three, by the three-term recurrence. One that the lower powers determine is zero."""
    rows = len(centred)
    before, before_squares, power = np.ones(rows), float(rows), centred
    for degree in (1, 2, 3):
        squares = power @ power
        if squares <= 1e-12 * rows:
            yield np.zeros(rows)
            continue
        yield power / np.sqrt(squares)
        if degree < 3:
            raised = centred * power
            raised -= raised @ power / squares * power + squares / before_squares * before
            before, before_squares, power = power, squares, raised
