"""The PC family. All assume that there are no hidden common causes, and learn a CPDAG."""

import math
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from satcausal.core.errors import InputError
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
    jobs: int = 1,
) -> Learned:
    """The original (Spirtes and Glymour 1991): an edge goes at once, so later pairs of the same level see it gone."""
    check_collider_rule(colliders)
    search = _in_column_order(AdjacencySearch(test, run, max_depth, jobs, knowledge.known))
    return as_cpdag(search, knowledge, by_rule(search, colliders))


def _in_column_order(search: AdjacencySearch) -> AdjacencySearch:
    search.test_marginals()
    size = 1
    while _sweep_in_column_order(search, size):
        size += 1
    return search


def _sweep_in_column_order(search: AdjacencySearch, size: int) -> bool:
    """A variable's turn can only be changed by its earlier neighbours', so all that wait for none advance together."""
    around = [search.neighbours(x) for x in range(search.test.size)]
    turns = TopologicalSorter({x: [y for y in others if y < x] for x, others in enumerate(around)})
    turns.prepare()
    untried: dict[int, Iterator[int]] = {}
    searched = False
    while turns.is_active():
        if search.run.expired:
            return search.sweep(search.neighbour_pools(*search.edges()), size)  # marks what is unfinished
        untried |= {x: iter(search.neighbours(x)) for x in turns.get_ready()}
        searches = []
        for x in list(untried):
            pool, y = search.neighbours(x), next(untried[x], None)
            if y is None or len(pool) <= size:
                del untried[x]
                turns.done(x)
            else:
                searches.append((x, y, [z for z in pool if z != y]))
        if searches:
            searched |= search.sweep([Searches.of(searches)], size)
    return searched


def cpc(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Conservative PC (Ramsey, Zhang and Spirtes, UAI 2006): a triple is judged only if all its separators agree."""
    return pc(test, run, max_depth=max_depth, colliders="conservative", knowledge=knowledge, jobs=jobs)


def mpc(
    test: IndependenceTest,
    run: Run,
    *,
    cutoff: float = 0.5,
    max_depth: Depth = "auto",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """Majority-rule PC (Colombo and Maathuis, JMLR 15, 2014): a collider is in under `cutoff` of the separators."""
    _check_cutoff(cutoff)
    search = _in_column_order(AdjacencySearch(test, run, max_depth, jobs, knowledge.known))
    return as_cpdag(search, knowledge, by_rule(search, "majority", cutoff))


def _check_cutoff(cutoff: float) -> None:
    if not (isinstance(cutoff, float) and 0 < cutoff < 1):
        raise InputError(f"cutoff is {cutoff!r}. Give a share between 0 and 1, such as 0.5.")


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
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known).by_levels()
    return as_cpdag(search, knowledge, by_rule(search, colliders))


def cpc_stable(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """PC-stable's search with the conservative rule."""
    return pc_stable(test, run, max_depth=max_depth, colliders="conservative", knowledge=knowledge, jobs=jobs)


def mpc_stable(
    test: IndependenceTest,
    run: Run,
    *,
    cutoff: float = 0.5,
    max_depth: Depth = "auto",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """PC-stable's search with the majority rule."""
    _check_cutoff(cutoff)
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known).by_levels()
    return as_cpdag(search, knowledge, by_rule(search, "majority", cutoff))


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
