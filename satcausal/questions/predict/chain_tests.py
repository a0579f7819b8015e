"""One study's half of an INCA rule for many chains x - own variable - w at once, and the correlations implied."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.effort import WORK_A_SECOND
from satcausal.core.gaussian import SINGULAR, whitening
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.choose import open_test
from satcausal.learners.adjacency.separators import batch_size
from satcausal.records.predictions import CHAIN_TESTS
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table


class ChainTests:
    """Variables are columns of the study's data.

    With missing values, a chain's tests must also pass on the rows that are complete for all three variables.
    Otherwise x and w could seem separated only because fewer rows, or other kinds of case, were left.
    """

    def __init__(
        self,
        study: PreparedStudy,
        test: IndependenceTest,
        rule: str,
        independent_above: float,
        testing: Testing,
    ) -> None:
        assert study.data is not None
        self.name, self.test, self.rule = study.name, test, rule
        self.correlations = correlations(study.data)
        self._log_independent = math.log(independent_above)
        self._testing = replace(testing, test=test.name) if testing.test == "auto" else testing
        self._data = study.data
        self._has_gaps = np.isnan(study.data.values).any(axis=0)

    def columns(self, names: Sequence[str]) -> np.ndarray:
        column = {name: position for position, name in enumerate(self.test.names)}
        return np.array([column[name] for name in names], np.intp)

    def marginal_log_p(self, x: np.ndarray, y: np.ndarray, run: Run) -> np.ndarray:
        """NaN for the tests that there was no time for."""
        log_p, step = np.full(len(x), np.nan), batch_size(self.test)
        for part in (slice(start, start + step) for start in range(0, len(x), step)):
            if not run.expired:
                self._spend(run, len(x[part]))
                log_p[part] = self._run((0, 1), (x[part], y[part])).log_p
        return log_p

    def links(self, shared: np.ndarray, own: np.ndarray, run: Run) -> np.ndarray:
        """By column, and place in `own`: whether the rule's marginal test of the two, if it has one, passes."""
        links = np.ones((self.test.size, len(own)), bool)
        if self.rule == "full":
            log_p = self.marginal_log_p(shared.repeat(len(own)), np.tile(own, len(shared)), run)
            links[shared] = log_p.reshape(len(shared), len(own)) < self.test.log_alpha
        return links

    def mediators(self, x: np.ndarray, w: np.ndarray, own: np.ndarray, candidates: np.ndarray, run: Run) -> np.ndarray:
        """Those of the candidates, by pair and place in `own`, that pass the rest of the rule's tests."""
        pair, place = np.nonzero(candidates)
        tests = CHAIN_TESTS[self.rule]
        for places in sorted(tests, key=len, reverse=True):
            if len(places) == 3 or self._has_gaps.any():
                if run.expired:
                    return np.zeros_like(candidates)
                self._spend(run, len(pair))
                log_p = self._on_chain(places, (x[pair], own[place], w[pair])).log_p
                passed = log_p > self._log_independent if places == tests[0] else log_p < self.test.log_alpha
                pair, place = pair[passed], place[passed]
        found = np.zeros_like(candidates)
        found[pair, place] = True
        return found

    def all_tests(self, chain: Sequence[np.ndarray]) -> tuple[list[list[float]], list[list[int]]]:
        """Log p and rows of the rule's tests, for each chain of x, own variable and w."""
        counted = self.test.count
        results = np.array([self._on_chain(places, chain)[:3] for places in CHAIN_TESTS[self.rule]])
        log_p, _, rows = results.transpose(1, 2, 0)
        self.test.count = counted  # these were all run before
        return log_p.tolist(), rows.astype(int).tolist()

    def _spend(self, run: Run, tests: int) -> None:
        run.spend(tests * self.test.cost / 1e6 * WORK_A_SECOND)  # a cost is in microseconds

    def _on_chain(self, places: Sequence[int], chain: Sequence[np.ndarray]) -> Batch:
        """One of the rule's tests, on the rows that are complete for each chain."""
        results = self._run(places, chain).stacked()
        if isinstance(self._data, Table) and len(places) == 2:
            (third,) = (part for place, part in enumerate(chain) if place not in places)
            for number in np.flatnonzero(self._has_gaps[third]):
                pair = self._data.select([self.test.names[chain[place][number]] for place in places])
                pair = pair.take(~np.isnan(self._data.values[:, third[number]]))
                alone = open_test(pair, self._testing)
                results[:3, number] = alone(0, 1)[1:4]
        return Batch(*results)

    def _run(self, places: Sequence[int], chain: Sequence[np.ndarray]) -> Batch:
        given = chain[places[2]][:, None] if len(places) == 3 else np.empty((len(chain[0]), 0), np.intp)
        return self.test.batch(chain[places[0]], chain[places[1]], given)


FEWEST_ROWS = 4


def correlations(data: Table | Correlations) -> np.ndarray:
    """Pearson's, each on the rows complete for its pair. NaN for a categorical column, whose codes have no order."""
    if isinstance(data, Correlations):
        return data.values
    present = ~np.isnan(data.values) & (np.array(data.types) != "categorical")
    values = np.where(present, data.values - np.nanmean(data.values, axis=0), 0)
    root = 1 if data.weights is None else np.sqrt(data.weights)[:, None]
    weights = present * root * 1.0
    squares, values = values * values * root, values * root
    rows, sums = weights.T @ weights, values.T @ weights
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares.T @ weights - sums**2 / rows
        result = (values.T @ values - sums * sums.T / rows) / np.sqrt(spread * spread.T)
    return np.where((rows >= FEWEST_ROWS) & np.isfinite(result), result, np.nan)


def chain_correlation(xa: np.ndarray, aw: np.ndarray, xb: np.ndarray, bw: np.ndarray) -> np.ndarray:
    """FTR-S: correlations multiply along x - a - b - w, or along x - b - a - w.

    In the population the two orders give reciprocals, and so just one gives a correlation. NaN where that fails.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        a_first, b_first = (xb / xa + aw / bw) / 2, (xa / xb + bw / aw) / 2
        same_sign = xa * aw * xb * bw > 0
    smaller = np.where(np.abs(a_first) < np.abs(b_first), a_first, b_first)
    return np.where(same_sign & (np.abs(smaller) <= 1), smaller, np.nan)


def chain_partials(xa: np.ndarray, aw: np.ndarray, xb: np.ndarray, bw: np.ndarray) -> np.ndarray:
    """The partial correlations of a and b given x, given w and given both, as three columns."""

    def without(uv: np.ndarray, uz: np.ndarray, vz: np.ndarray) -> np.ndarray:
        return (uv - uz * vz) / np.sqrt((1 - uz**2) * (1 - vz**2))

    ab, xw = chain_correlation(xa, aw, xb, bw), (xa * aw + xb * bw) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        given_x = without(ab, xa, xb)
        both = without(given_x, without(aw, xa, xw), without(bw, xb, xw))
        partials = np.column_stack([given_x, without(ab, aw, bw), both])
    return np.where(np.abs(partials) <= 1, partials, np.nan)


def matched_correlations(a_shared: np.ndarray, among_shared: np.ndarray, shared_b: np.ndarray) -> np.ndarray:
    """R_aC R_CC⁻¹ R_Cb for each a and b: their correlation if the shared variables C separate them.

    Shared variables with an unknown correlation among them are left out, those with the most first.
    """
    used = np.ones(len(among_shared), bool)
    while (gaps := np.isnan(among_shared[:, used]).sum(axis=1) * used).any():
        used[gaps.argmax()] = False
    if not used.any():
        return np.full((len(a_shared), shared_b.shape[1]), np.nan)
    # Correlations from different rows need not make a valid matrix; drop the directions in which they do not.
    among = among_shared[np.ix_(used, used)]
    mixes = whitening(among, max(SINGULAR, -2 * np.linalg.eigvalsh(among)[0]))
    return np.clip((a_shared[:, used] @ mixes) @ (mixes.T @ shared_b[used]), -1, 1)
