"""One test run in every study that can run it, with each study borrowing from those that agree with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from satcausal.core.run import Run
from satcausal.evidence.searches import Searched
from satcausal.independence.tails import log_normal_two_sided
from satcausal.learners.adjacency.separators import batch_size

Query = tuple[int, int, tuple[int, ...]]
AGREEMENT = 3.3
"""A study whose effect is more standard errors than this from the others' stands alone."""


class Pooled(NamedTuple):
    """A row for each query and a column for each study; `log_p` is NaN where the study cannot run or decide it."""

    log_p: np.ndarray
    rows: np.ndarray
    studies: np.ndarray


class Pool:
    """Variables are positions in `names`. Rows are never stacked: only the studies' z scores are combined."""

    def __init__(self, searched: Sequence[Searched]) -> None:
        self._searched = searched
        self.names = sorted({name for each in searched for name in each.test.names})
        node = {name: position for position, name in enumerate(self.names)}
        self.nodes = [[node[name] for name in each.test.names] for each in searched]
        self._column = np.full((len(searched), len(node)), -1)
        self.cut = np.zeros((len(searched), len(node)), bool)
        for study, each in enumerate(searched):
            self._column[study, self.nodes[study]] = range(each.test.size)
            self.cut[study] = np.isin(self.names, each.study.cut)
        self.measured = self._column >= 0
        self._signed = all(each.test.signed for each in searched)
        held = [(each.study.fixed, each.study.constant) for each in searched]
        self._comparable = [np.flatnonzero([other == key for other in held]) for key in dict.fromkeys(held)]
        self._copies = [
            (study, np.isin(self.names, columns))
            for study, each in enumerate(searched)
            for columns in each.study.copied.values()
        ]

    def test(self, queries: Sequence[Query], run: Run) -> Pooled:
        """If the time runs out, a pair keeps all of its tests or none: a set left untried might have separated it."""
        pooled = Pooled(*np.full((3, len(queries), len(self._searched)), np.nan))
        sizes = np.array([len(given) for _, _, given in queries])
        step = min(batch_size(each.test) for each in self._searched)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            for start in range(0, len(alike), step):
                if run.expired:
                    untried = {queries[i][:2] for i in (*alike[start:], *np.flatnonzero(sizes > size))}
                    pooled.log_p[[query[:2] in untried for query in queries]] = np.nan
                    return pooled
                chosen = alike[start : start + step]
                table = np.array([(queries[i][0], queries[i][1], *queries[i][2]) for i in chosen.tolist()])
                for whole, part in zip(pooled, self._test_table(table), strict=True):
                    whole[chosen] = part
        return pooled

    def _test_table(self, table: np.ndarray) -> Pooled:
        z, log_p, rows = np.full((3, len(table), len(self._searched)), np.nan)
        for study, each in enumerate(self._searched):
            columns = self._column[study][table]
            able = (columns >= 0).all(axis=1)
            batch = each.test.batch(columns[able, 0], columns[able, 1], columns[able, 2:])
            log_p[able, study], rows[able, study] = batch.log_p, batch.rows
            z[able, study] = batch.statistic if self._signed else -special.ndtri_exp(np.minimum(batch.log_p, -1e-3))
        # Cutting an end off from its causes changes the question, and a copied pair is no new answer.
        shared = ~np.isnan(log_p) & ~(self.cut[:, table[:, 0]] | self.cut[:, table[:, 1]]).T
        lends = shared.copy()
        for study, copied in self._copies:
            lends[:, study] &= ~(copied[table[:, 0]] & copied[table[:, 1]])
        pooled = Pooled(log_p, rows, np.ones_like(rows))
        for group in self._comparable:
            score, total, count, agrees = _combine(z[:, group], rows[:, group], lends[:, group])
            combined = log_normal_two_sided(score) if self._signed else special.log_ndtr(-score)
            borrows = agrees & shared[:, group] & (count > 1)
            for own, joint in zip(pooled, (combined, total, count), strict=True):
                own[:, group] = np.where(borrows, joint, own[:, group])
        return pooled


def _combine(z: np.ndarray, rows: np.ndarray, lends: np.ndarray) -> tuple[np.ndarray, ...]:
    """Stouffer's score, the rows and the number of the studies near the weighted median effect; and who is near."""
    with np.errstate(invalid="ignore", divide="ignore"):
        effect = z / np.sqrt(rows)
        weight = np.where(lends, rows, 0)
        order = np.argsort(np.where(lends, effect, np.inf), axis=1, kind="stable")
        share = np.take_along_axis(weight, order, 1).cumsum(axis=1) / weight.sum(axis=1, keepdims=True)
        halves = [np.take_along_axis(order, past.argmax(axis=1)[:, None], 1) for past in (share >= 0.5, share > 0.5)]
        centre = sum(np.take_along_axis(effect, half, 1) for half in halves) / 2
        agrees = np.abs(effect - centre) * np.sqrt(rows) < AGREEMENT
        used = agrees & lends
        total = np.where(used, rows, 0).sum(axis=1, keepdims=True)
        score = np.where(used, z * np.sqrt(rows), 0).sum(axis=1, keepdims=True) / np.sqrt(total)
    return score, total, used.sum(axis=1, keepdims=True), agrees
