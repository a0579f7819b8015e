"""The PC family. All assume that there are no hidden common causes, and learn a CPDAG."""

import math
from itertools import count

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.colliders import ColliderRule, check_collider_rule
from satcausal.learners.adjacency.separators import Searches
from satcausal.learners.adjacency.skeleton import AdjacencySearch
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_cpdag, by_rule


def pc(
    test: IndependenceTest,
    run: Run,
    *,
    max_depth: Depth = "auto",
    colliders: ColliderRule = "standard",
    knowledge: Background = NOTHING,
) -> Learned:
    """The original (Spirtes and Glymour 1991): an edge goes at once, so later pairs of the same level see it gone."""
    check_collider_rule(colliders)
    search = AdjacencySearch(test, run, max_depth, known=knowledge.known)
    search.test_marginals()
    size = 1
    while _sweep_in_column_order(search, size):
        size += 1
    return as_cpdag(search, knowledge, by_rule(search, colliders))


def _sweep_in_column_order(search: AdjacencySearch, size: int) -> bool:
    searched = False
    for x in range(search.test.size):
        for y in search.neighbours(x):
            if search.run.expired:
                return search.sweep(search.neighbour_pools(*search.edges()), size)  # marks what is unfinished
            if len(pool := [z for z in search.neighbours(x) if z != y]) >= size:
                searched |= search.sweep([Searches.of([(x, y, pool)])], size)
    return searched


def cpc(test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING) -> Learned:
    """Conservative PC (Ramsey, Zhang and Spirtes, UAI 2006): a triple is judged only if all its separators agree."""
    return pc(test, run, max_depth=max_depth, colliders="conservative", knowledge=knowledge)


def mpc(test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING) -> Learned:
    """Majority-rule PC (Colombo and Maathuis, JMLR 15, 2014): a triple is judged by most of its separators."""
    return pc(test, run, max_depth=max_depth, colliders="majority", knowledge=knowledge)


def pc_stable(
    test: IndependenceTest,
    run: Run,
    *,
    max_depth: Depth = "auto",
    colliders: ColliderRule = "checked",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """Neighbours are frozen for each level (Colombo and Maathuis 2014), so `jobs` can share it (Le et al. 2015)."""
    check_collider_rule(colliders)
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    search.thin(search.neighbour_pools)
    return as_cpdag(search, knowledge, by_rule(search, colliders))


def cpc_stable(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """PC-stable's search with the conservative rule."""
    return pc_stable(test, run, max_depth=max_depth, colliders="conservative", knowledge=knowledge, jobs=jobs)


def mpc_stable(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """PC-stable's search with the majority rule."""
    return pc_stable(test, run, max_depth=max_depth, colliders="majority", knowledge=knowledge, jobs=jobs)


def pc_fdr(
    test: IndependenceTest,
    run: Run,
    *,
    any_dependence: bool = False,
    max_depth: Depth = "auto",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """Hold the expected share of false edges to alpha (Li and Wang, JMLR 10, 2009).

    Each pair's largest p-value goes to the Benjamini-Hochberg procedure, here after each level. With
    `any_dependence`, Benjamini and Yekutieli's bound is used, which holds however the p-values depend on each other.
    """
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    pairs = max(math.comb(test.size, 2), 1)
    harmonic = float(np.reciprocal(np.arange(1.0, pairs + 1)).sum()) if any_dependence else 1
    log_step = math.log(test.alpha / pairs / harmonic)

    def control() -> None:
        # The bound only falls, so a pair that has gone can never again be among the discoveries.
        a, b = search.edges()
        log_p = search.skeleton.log_p[a, b]
        tested = np.sort(log_p[np.isfinite(log_p)])
        passing = np.flatnonzero(tested <= log_step + np.log(np.arange(1, len(tested) + 1)))
        if not run.expired:
            search.log_level = log_step + math.log(passing[-1] + 1 if len(passing) else 1)
            search.remove(a[log_p > search.log_level], b[log_p > search.log_level])

    search.test_marginals()
    control()
    for size in count(1):
        deeper = search.sweep(search.neighbour_pools(*search.edges()), size)
        control()
        if not deeper:
            break
    learned = as_cpdag(search, knowledge)
    learned.derivation.p_threshold = math.exp(search.log_level)
    return learned
