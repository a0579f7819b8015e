"""Findings as COmbINE was published (Triantafillou and Tsamardinos, JMLR 16, 2015): each study's own FCI run,
ranked by the odds that a mixture fitted to all pairs' largest p-values gives."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.searches import Searched
from satcausal.evidence.triples import decided_paths
from satcausal.learners.adjacency.colliders import classify_triples
from satcausal.records.findings import Finding, Kind
from satcausal.records.separations import Separations

MOST_FITTED = 500_000
"""Of more p-values, evenly spaced quantiles give the same shape."""


def fit_mixture(log_p: np.ndarray) -> tuple[float, float]:
    """The share of independent pairs (Storey's bootstrap), and the shape a of the others' Beta(a, 1) p-values."""
    from scipy.optimize import minimize_scalar  # slow to import, and only this ranking needs it

    if not len(log_p):
        return 0.5, 0.1
    log_p = np.sort(log_p)
    spread = log_p[len(log_p) // MOST_FITTED // 2 :: 1 + len(log_p) // MOST_FITTED]
    thresholds = np.arange(1, 96) / 100
    bins = np.diff([0, *np.searchsorted(np.exp(log_p), thresholds, "right"), len(log_p)])

    def shares(counts: np.ndarray) -> np.ndarray:
        return (len(log_p) - counts.cumsum(axis=-1)[..., :-1]) / (len(log_p) * (1 - thresholds))

    resampled = shares(np.random.default_rng(0).multinomial(len(log_p), bins / len(log_p), size=100))
    best = ((resampled - shares(bins).min()) ** 2).mean(axis=0).argmin()
    share = float(np.clip(shares(bins)[best], 0.01, 0.99))

    def misfit(shape: float) -> float:
        return -np.logaddexp(np.log(share), np.log((1 - share) * shape) + (shape - 1) * spread).sum()

    return share, float(minimize_scalar(misfit, bounds=(1e-6, 1 - 1e-6), method="bounded").x)


def log_odds_of_dependence(log_p: np.ndarray, share: float, shape: float) -> np.ndarray:
    return np.log((1 - share) * shape / share) + (shape - 1) * log_p


def map_ratio_findings(
    searched: Sequence[Searched], testing: Testing, run: Run, *, odds_decide: bool = False
) -> tuple[list[Finding], list[Separations]]:
    """FCI says which pairs are adjacent, as in the authors' code; with `odds_decide` the odds do, as in the paper."""
    tested = [each.skeleton.log_p[np.triu_indices(each.test.size, 1)] for each in searched]
    pooled = np.concatenate([np.empty(0), *tested])
    mixture = fit_mixture(pooled[np.isfinite(pooled)])
    findings, separations = [], []
    for each in searched:
        skeleton, names = each.skeleton, each.test.names
        odds = log_odds_of_dependence(skeleton.log_p.astype(float), *mixture)
        adjacent = np.zeros(odds.shape, bool)
        for a, b in skeleton.graph.pairs():
            adjacent[a, b] = adjacent[b, a] = True
        if odds_decide:
            adjacent = odds > 0
        known = np.isfinite(odds)
        for a, b in skeleton.unfinished:
            known[a, b] = known[b, a] = not skeleton.graph.adjacent(a, b)
        strength = np.where(adjacent, odds, -odds)
        if not run.expired:
            findings += _triple_findings(each, strength, known, testing, run)
        for a, b in np.argwhere(np.triu(adjacent & known, 1)).tolist():
            findings.append(_finding(each, "adjacent", (a, b), float(strength[a, b])))
        apart = np.where(known & ~adjacent, strength, np.nan)
        sets = {pair: given for pair, given in skeleton.given.items() if not adjacent[pair]}
        separations.append(Separations(each.study.name, names, apart, skeleton.log_p, skeleton.rows, np.array(1), sets))
    return findings, separations


def _triple_findings(
    each: Searched, strength: np.ndarray, known: np.ndarray, testing: Testing, run: Run
) -> list[Finding]:
    """A triple takes the strength of its ends. It asserts its own edges too, so they rise to that strength."""
    triples = classify_triples(each.skeleton, each.test, run, "conservative", testing.max_depth)
    findings = []
    for path, collider in decided_paths(each.skeleton.graph, triples):
        if all(known[pair] for pair in pairwise(path)):
            score = float(np.float16(strength[path[0], path[-1]]))
            findings.append(_finding(each, "collider" if collider else "non-collider", path, score))
            for a, b in pairwise(path):
                strength[a, b] = strength[b, a] = max(strength[a, b], score)
    return findings


def _finding(each: Searched, kind: Kind, path: Sequence[int], strength: float) -> Finding:
    names, skeleton, (a, b) = each.test.names, each.skeleton, sorted((path[0], path[-1]))
    return Finding(
        kind,
        tuple(names[node] for node in path[-3:]),
        each.study.name,
        tuple(names[node] for node in skeleton.sepset(a, b)),
        strength,
        float(skeleton.log_p[a, b]),
        int(skeleton.rows[a, b]),
        ends=(names[path[0]], names[path[-1]]) if len(path) > 3 else (),
        limited=kind == "adjacent" and (a, b) in skeleton.limited,
    )
