"""INCA's testing rules (Tsamardinos, Triantafillou and Lagani, JMLR 13, 2012), in our reconstruction.

If x and w are dependent, and a separates them in one study and b in another, then a and b both lie on the path
between them, and so depend on each other although no study measured the two together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import sparse

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.independence.choose import study_tests
from satcausal.integrators.listing.limits import why_not_observational
from satcausal.learners.adjacency.separators import batch_size
from satcausal.questions.predict.chain_tests import ChainTests, chain_correlation, chain_partials, matched_correlations
from satcausal.records.predictions import CHAIN_TESTS, Forecast, Prediction, Quadruple, Rule
from satcausal.records.record import measured_together
from satcausal.studies.prepared import PreparedStudy, StudySet

DEFAULT_ALPHA = 0.001
"""Stricter than the published 0.05: in a scan of many pairs, a faint dependence is often "separated" by chance."""

MOST_ESTIMATES = 25
"""The predicted correlation is the median over up to this many quadruples of a pair."""


def inca(
    studies: StudySet,
    run: Run,
    *,
    rule: Rule = "full",
    test: str | type = "auto",
    alpha: float = DEFAULT_ALPHA,
    independent_above: float = 0.3,
    min_rows_per_cell: float | None = None,
) -> Forecast:
    """A test shows dependence if p < `alpha`, independence if p > `independent_above`, and otherwise nothing."""
    if rule not in CHAIN_TESTS:
        raise unknown("rule", rule, CHAIN_TESTS)
    usable, notes = _usable(studies)
    testing = Testing(test, alpha, min_rows_per_cell=min_rows_per_cell)
    tests = study_tests(usable, testing)
    if not alpha <= independent_above < 1:
        raise InputError(f"independent_above is {independent_above}. Give a p-value from alpha ({alpha}) to below 1.")
    sides = [ChainTests(study, tests[study.name], rule, independent_above, testing) for study in usable]
    together = measured_together(studies.variables, studies.studies) > 0
    node = {name: position for position, name in enumerate(studies.variables)}
    found: dict[frozenset[str], list[Prediction]] = {}
    for first, second in combinations(sides, 2):
        apart = ~together[np.ix_(*([node[name] for name in side.test.names] for side in (first, second)))]
        for prediction in _scan(first, second, apart, run):
            found.setdefault(frozenset((prediction.a, prediction.b)), []).append(prediction)
    if not any(len(set(first.test.names) & set(second.test.names)) > 1 for first, second in combinations(sides, 2)):
        notes.append("No two studies share two variables, which the rule needs. Use `rename` if the names differ.")
    predictions = sorted(map(_merged, found.values()), key=lambda one: (-(one.quadruples or 0), one.a, one.b))
    count = sum(side.test.count for side in sides)
    return Forecast(rule, predictions, int(np.triu(~together, 1).sum()), not run.expired, count, notes=notes)


def _usable(studies: StudySet) -> tuple[tuple[PreparedStudy, ...], list[str]]:
    def obstacle(study: PreparedStudy) -> str:
        return "holds statements, not data" if study.data is None else why_not_observational(study, studies.variables)

    notes = [
        f"Study {study.name!r} {obstacle(study)}, so it is left out." for study in studies.studies if obstacle(study)
    ]
    usable = tuple(study for study in studies.studies if not obstacle(study))
    if len(usable) < 2:
        remedy = "Add a study, or run integrate and pass its result to predict."
        raise InputError(" ".join(["predict needs two observational studies with data.", *notes, remedy]))
    return usable, notes


def _merged(alternatives: list[Prediction]) -> Prediction:
    """From the two studies with the most quadruples for the pair, but counting those of all."""
    best = max(alternatives, key=lambda one: one.quadruples or 0)
    total = sum(one.quadruples or 0 for one in alternatives)
    return replace(best, quadruples=total)


class _Half:
    """A side, with the variables that it shares with one other, and its own that may be predicted."""

    def __init__(self, side: ChainTests, shared: Sequence[str], own: np.ndarray) -> None:
        self.side, self.shared, self.own = side, side.columns(shared), own

    def correlations(self, shared: np.ndarray, own: np.ndarray | int) -> np.ndarray:
        return self.side.correlations[self.shared[shared], self.own[own]]


def _scan(first: ChainTests, second: ChainTests, apart: np.ndarray, run: Run) -> Iterator[Prediction]:
    shared = sorted(set(first.test.names) & set(second.test.names))
    if len(shared) < 2 or not apart.any():
        return
    one = _Half(first, shared, np.flatnonzero(apart.any(axis=1)))
    two = _Half(second, shared, np.flatnonzero(apart.any(axis=0)))
    x, w = _dependent_pairs(one, two, run)
    in_one, in_two = _mediators(one, two, x, w, run)
    matched = _matching(one, two)
    for a in range(len(one.own)):
        run.report("Joining the studies", a, len(one.own))
        pairs = in_one.indices[in_one.indptr[a] : in_one.indptr[a + 1]]
        fired = in_two[pairs].tocsc()
        counts = np.diff(fired.indptr)
        if not len(bs := np.flatnonzero((counts > 0) & apart[one.own[a], two.own])):
            continue
        # A row for each b, with its first quadruples. A row that has too few repeats its last, which is then masked.
        ranks = np.arange(MOST_ESTIMATES)
        chosen = pairs[fired.indices[fired.indptr[bs, None] + np.minimum(ranks, counts[bs, None] - 1)]]
        xs, ws, b_rows = x[chosen], w[chosen], bs[:, None]
        links = [half.correlations(ends, own) for half, own in ((one, a), (two, b_rows)) for ends in (xs, ws)]
        estimates = chain_correlation(*links)
        partials = np.ma.masked_invalid(chain_partials(*(link[:, 0] for link in links))).tolist()
        medians = np.ma.median(np.ma.masked_where(np.isnan(estimates) | (ranks >= counts[bs, None]), estimates), axis=1)
        witnesses = _quadruples(one, two, xs[:, 0], np.full(len(bs), a), bs, ws[:, 0])
        numbers = medians.tolist(), np.ma.masked_invalid(matched[a, bs]).tolist(), counts[bs].tolist()
        for because, correlation, matching, count, three in zip(witnesses, *numbers, partials, strict=True):
            given = dict(zip([(because.x,), (because.w,), (because.x, because.w)], three, strict=True))
            yield Prediction(because.a, because.b, correlation, matching, count, because, given)


def _dependent_pairs(one: _Half, two: _Half, run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The shared pairs that both studies find dependent, the clearest first."""
    x, w = np.triu_indices(len(one.shared), 1)
    log_p = np.maximum(*(half.side.marginal_log_p(half.shared[x], half.shared[w], run) for half in (one, two)))
    order = np.argsort(log_p, kind="stable")[: np.count_nonzero(log_p < one.side.test.log_alpha)]
    return x[order], w[order]


def _mediators(
    one: _Half, two: _Half, x: np.ndarray, w: np.ndarray, run: Run
) -> tuple[sparse.csc_array, sparse.csr_array]:
    """For each study, a matrix by pair and own variable of where its half of the rule holds."""
    halves = one, two
    links = [half.side.links(half.shared, half.own, run) for half in halves]
    blocks = [[sparse.csr_array((0, len(half.own)), dtype=bool)] for half in halves]
    step = max(1, min(batch_size(half.side.test) // len(half.own) for half in halves))
    for start in range(0, len(x), step):
        run.report("Scanning the shared pairs", start, len(x))
        if run.expired:
            break
        live = np.ones((1, 1), bool)
        for half, linked, found in zip(halves, links, blocks, strict=True):
            xs, ws = half.shared[x[start : start + step]], half.shared[w[start : start + step]]
            holds = half.side.mediators(xs, ws, half.own, linked[xs] & linked[ws] & live, run)
            found.append(sparse.csr_array(holds))
            live = np.asarray(holds.any(axis=1, keepdims=True))
    return sparse.vstack(blocks[0], "csr").tocsc(), sparse.vstack(blocks[1], "csr")


def _matching(one: _Half, two: _Half) -> np.ndarray:
    first, second = one.side.correlations, two.side.correlations
    among = (first[np.ix_(one.shared, one.shared)] + second[np.ix_(two.shared, two.shared)]) / 2
    return matched_correlations(first[np.ix_(one.own, one.shared)], among, second[np.ix_(two.shared, two.own)])


def _quadruples(
    one: _Half, two: _Half, x: np.ndarray, a: np.ndarray, b: np.ndarray, w: np.ndarray
) -> Iterator[Quadruple]:
    first, second = one.side, two.side
    chains = [(half.shared[x], half.own[own], half.shared[w]) for half, own in ((one, a), (two, b))]
    (log_p_a, rows_a), (log_p_b, rows_b) = first.all_tests(chains[0]), second.all_tests(chains[1])
    for i, (end, own_a, other_end, own_b) in enumerate(np.column_stack([*chains[0], chains[1][1]]).tolist()):
        names = first.test.names[end], first.test.names[own_a], second.test.names[own_b], first.test.names[other_end]
        yield Quadruple(*names, (first.name, second.name), first.rule, (log_p_a[i], log_p_b[i]), (rows_a[i], rows_b[i]))
