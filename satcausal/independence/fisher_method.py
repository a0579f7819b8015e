"""One test pooled over several studies by Fisher's method."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.tails import log_chi_square_tail


class Pooled(IndependenceTest):
    """Over the k studies that can decide a test, -2 Σ log p is chi-square with 2k degrees of freedom.

    Rows are never stacked, so the studies may differ in their means and scales. A test that no study can decide is
    undecidable.

    Parameters
    ----------
    tests
        Each study's own test, by the study's name.
    copied
        For a study, and each other study, the columns that repeat the other's values. Where both sides of a test
        hold such a column, only the first of the two studies that decides it counts.
    """

    name = "pooled"

    def __init__(
        self,
        names: Sequence[str],
        tests: Mapping[str, IndependenceTest],
        alpha: float,
        copied: Mapping[str, Mapping[str, Collection[str]]] | None = None,
    ) -> None:
        super().__init__(names, alpha)
        self.cost = sum(test.cost for test in tests.values())
        self._tests = dict(tests)
        self._columns = {study: _positions(self.names, test.names) for study, test in tests.items()}
        self._repeats: dict[frozenset[str], np.ndarray] = {}
        for study, sources in (copied or {}).items():
            for source, columns in sources.items():
                pair = frozenset((study, source))
                self._repeats[pair] = np.isin(self.names, list(columns)) | self._repeats.get(pair, False)

    def studies_behind(self, x: int, y: int, given: Sequence[int] = ()) -> int:
        """How many studies count towards one test."""
        log_p, _ = self._by_study(np.array([[x]]), np.array([[y]]), np.array([given], np.intp))
        return int((~np.isnan(log_p)).sum())

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        log_p, rows = self._by_study(xs, ys, given)
        counted = ~np.isnan(log_p)
        statistic = np.where(counted.any(axis=0), -2 * np.nansum(log_p, axis=0), np.nan)
        pooled = log_chi_square_tail(statistic, 2 * counted.sum(axis=0))
        return Batch(pooled, statistic, (rows * counted).sum(axis=0), 2 * counted.sum(axis=0))

    def _by_study(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log p and rows, with a row for each study. Log p is NaN where the study does not count."""
        log_p, rows = np.full((len(self._tests), len(xs)), np.nan), np.zeros((len(self._tests), len(xs)), int)
        for place, (study, test) in enumerate(self._tests.items()):
            x, y, z = (self._columns[study][part] for part in (xs, ys, given))
            usable = (np.hstack([x, y, z]) >= 0).all(axis=1)
            for earlier, other in enumerate(list(self._tests)[:place]):
                if (repeats := self._repeats.get(frozenset((study, other)))) is not None:
                    usable &= np.isnan(log_p[earlier]) | ~(repeats[xs].any(axis=1) & repeats[ys].any(axis=1))
            log_p[place, usable], _, rows[place, usable], _ = test.batch_of_sets(x[usable], y[usable], z[usable])
        return log_p, rows


def _positions(names: Sequence[str], among: Sequence[str]) -> np.ndarray:
    """-1 for a name that is not there."""
    position = {name: place for place, name in enumerate(among)}
    return np.array([position.get(name, -1) for name in names], np.intp)
