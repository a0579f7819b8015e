"""The curves and products that the data hint at. They become terms that an equation may have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from satcausal.core.gaussian import standardised, whitening
from satcausal.fitting.scales import neighbours

KNOTS = (0.22, 0.5, 0.78)
"""The quantiles at which a curve may bend. The middle one follows a V, and the outer ones a plateau."""
HINT = 12.0
"""By how much a hint's chi-square must pass twice the log of the number of hints looked for."""
ALL_PRODUCTS = 40
"""With no more variables than this, a neighbour is multiplied by every variable, and not only by other neighbours."""
FACTORS = 6
"""How many of a column's nearest neighbours are tried in products."""
MOST_ROWS = 20_000
"""Of all tables together, in which to look for hints."""


@dataclass(frozen=True, eq=False)
class Derived:
    """A curve in one variable, with `knots`, or the product of two. `mix` makes its columns orthonormal."""

    owners: tuple[int, int]
    knots: np.ndarray
    mix: np.ndarray

    def columns(self, values: np.ndarray) -> np.ndarray:
        return (self.mix.T @ _raw(values[:, self.owners[0]], values[:, self.owners[1]], self.knots)).T

    @classmethod
    def fitted(cls, owners: tuple[int, int], stacked: np.ndarray) -> "Derived":
        """Without the part that is a straight line. It may be left with no column."""
        a, b, knots = stacked[:, owners[0]], stacked[:, owners[1]], np.empty(0)
        a, b = a[known := ~np.isnan(a + b)], b[known]
        if owners[0] == owners[1]:
            rising = np.sort(a)
            inner = rising[rising.searchsorted(rising[0], "right") : rising.searchsorted(rising[-1])]
            knots = np.unique(inner[(np.array(KNOTS) * len(inner)).astype(int)]) if len(inner) else rising[:1]
        raw = _raw(a, b, knots)
        sums, straight = raw @ raw.T / max(len(a), 1), 2 if len(knots) else 3
        line = np.linalg.lstsq(sums[:straight, :straight], sums[:straight, straight:], rcond=1e-9)[0]
        mix = np.vstack([-line, np.eye(len(sums) - straight)])
        return cls(owners, knots, mix @ whitening(mix.T @ sums @ mix, 1e-4))


def _raw(a: np.ndarray, b: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A row each for a constant, the straight lines and the rest."""
    return np.array([np.ones_like(a), a, *(np.abs(a - knots[:, None]) if len(knots) else (b, a * b))])


def hinted_terms(tables: Sequence[np.ndarray], ordered: np.ndarray) -> list[Derived]:
    """Each table has all the variables' columns, with NaN for what it lacks. Only `ordered` columns get terms.

    A hint is a correlation with what a column's neighbours leave of it.
    """
    stacked = np.asfortranarray(np.vstack(tables))
    size, top = stacked.shape[1], 0
    noise, nearness = np.zeros(stacked.shape, np.float32, order="F"), np.zeros((size, size))
    for table in tables:
        rows = slice(top, top := top + len(table))
        measured = np.flatnonzero(~np.isnan(stacked[rows]).all(axis=0))
        values = stacked[rows][:, measured]
        standard, slopes = standardised(values), np.zeros((len(measured),) * 2)
        near, shared, inverse = neighbours(standard)
        np.put_along_axis(slopes, near, np.einsum("vij,vj->vi", inverse, shared), 1)
        noise[rows, measured] = standardised(np.where(np.isnan(values), np.nan, standard - standard @ slopes.T))
        nearness[np.ix_(measured, measured)] += np.abs(slopes)
    candidates = np.flatnonzero(ordered & ~np.isnan(stacked).all(axis=0))
    return _hinted_curves(candidates, stacked, noise) + _hinted_products(candidates, stacked, noise, nearness)


def _chi_squares(columns: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of the mean of each product, with a variance that allows for uneven noise."""
    return (columns.T @ others) ** 2 / ((columns * columns).T @ (others * others) + 1)


def _hinted_curves(candidates: np.ndarray, stacked: np.ndarray, noise: np.ndarray) -> list[Derived]:
    curves = [curve for v in candidates.tolist() if (curve := Derived.fitted((v, v), stacked)).mix.size]
    if not curves:
        return []
    columns = np.concatenate([curve.columns(stacked).T for curve in curves], dtype=np.float32)
    columns[np.isnan(columns)] = 0
    hints = _chi_squares(columns.T, noise)
    hints = np.add.reduceat(hints, np.cumsum([0] + [curve.mix.shape[1] for curve in curves[:-1]]))
    hints[np.arange(len(curves)), [curve.owners[0] for curve in curves]] = 0
    clear = hints.max(axis=1) > HINT + len(KNOTS) + 2 * np.log(hints.size)
    return [curve for curve, is_clear in zip(curves, clear, strict=True) if is_clear]


def _hinted_products(
    candidates: np.ndarray, stacked: np.ndarray, noise: np.ndarray, nearness: np.ndarray
) -> list[Derived]:
    standard = np.asfortranarray(standardised(stacked), np.float32)
    strongest: dict[tuple[int, int], float] = {}
    for effect, near in enumerate(nearness):
        others = candidates[candidates != effect]
        others = others[np.argsort(-near[others].round(6), kind="stable")]
        first = others if len(others) <= 2 * FACTORS else others[:FACTORS]
        second = others if len(others) <= ALL_PRODUCTS else first
        hints = np.triu(_chi_squares(standard[:, first] * noise[:, effect, None], standard[:, second]), 1)
        for i, j in np.argwhere(hints > HINT + 2 * np.log(1 + hints.size * len(nearness))).tolist():
            a, b = sorted((int(first[i]), int(second[j])))
            strongest[a, b] = max(strongest.get((a, b), 0), round(float(hints[i, j]), 2))
    chosen = sorted(sorted(strongest, key=strongest.__getitem__, reverse=True)[: max(len(nearness), 2 * FACTORS)])
    return [product for pair in chosen if (product := Derived.fitted(pair, stacked)).mix.size]
