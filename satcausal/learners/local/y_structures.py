"""Causal claims from Y structures: W1 -> X <- W2 and X -> Z. No hidden cause can mimic the last arc."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.special import logsumexp

from satcausal.core.errors import InputError
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph, ordered
from satcausal.graphs.separation import descendants, is_acyclic
from satcausal.learners.adjacency.separators import Given
from satcausal.learners.local.candidates import max_min
from satcausal.learners.local.grow_shrink import iamb
from satcausal.learners.local.neighbourhoods import Neighbourhoods
from satcausal.learners.local.patterns import DEFAULT_INDEPENDENCE_ALPHA, Claim, colliding_pairs, independence_bound
from satcausal.learners.local.scores import Score, ScoreTest
from satcausal.learners.local.search import LocalSearch

Y_PARENTS = (0, 0, 0b0011, 0b0100)
"""The parents of W1, W2, X and Z, as bitsets."""


def y_structures(search: LocalSearch, *, independence_alpha: float = DEFAULT_INDEPENDENCE_ALPHA) -> Iterator[Claim]:
    """By tests: W1 and W2 collide at X, and X separates each of them from Z, on which each depends."""
    log_apart = independence_bound(search, independence_alpha)
    for x, around in _blankets(search):
        for pair in colliding_pairs(search, x, around, log_apart):
            ends = np.array([z for z in around if z not in pair], np.intp)
            for w in pair:
                ends = ends[search.given_set(w, ends) < search.log_alpha]
                ends = ends[search.given_set(w, ends, [x]) >= log_apart]
            yield from (Claim(x, z, pair) for z in ends.tolist())


def blcd(search: LocalSearch, *, threshold: float = 0.5) -> Iterator[Claim]:
    """By the Y structure's share of the likelihood of all 543 DAGs on its variables (Mani and Cooper 2004)."""
    if not 0 < threshold < 1:
        raise InputError(f"threshold is {threshold}. Give a probability between 0 and 1, such as 0.5.")
    if not isinstance(search.test, ScoreTest):  # with perfect tests the share is 1 or 0
        yield from y_structures(search)
        return
    for x, around in _blankets(search):
        for pair, z in product(combinations(around, 2), around):
            if search.out_of_time():
                return
            if z not in pair and (posterior := y_posterior(search.test.score, (*pair, x, z))) > threshold:
                yield Claim(x, z, pair, posterior)


def cd_b(search: LocalSearch) -> Iterator[Claim]:
    """The Y arcs of a DAG built from greedy Bayesian blankets (Mani, Aliferis and Statnikov 2010)."""
    blankets = dict(_blankets(search))
    pairs = sorted({ordered(x, y) for x, around in blankets.items() for y in around})
    graph = MixedGraph(search.test.size, ((x, "---", y) for x, y in pairs))
    searches = [(x, y, [z for z in blankets[x] if z != y]) for pair in pairs for x, y in (pair, pair[::-1])]
    for (x, y, _), result in zip(searches, search.separate(searches), strict=True):
        if result.given is not None:  # spouses
            graph.remove(x, y)
    return _y_arcs(search, graph)


def cd_h(search: LocalSearch, scored: LocalSearch) -> Iterator[Claim]:
    """CD-B, with each variable's neighbours from MMPC."""
    found = Neighbourhoods(search, max_min).neighbours(range(search.test.size))
    edges = ((x, "---", y) for x, around in enumerate(found) for y in around.variables)
    return _y_arcs(scored, MixedGraph(search.test.size, edges))


def with_score(search: LocalSearch) -> LocalSearch:
    """The same search with the Bayesian test. An oracle stands for any score on endless data."""
    return search if search.data is None else replace(search, test=ScoreTest(search.data))


def y_posterior(score: Score, variables: Sequence[int]) -> float:
    """For W1, W2, X and Z in this order, with equal priors on the DAGs."""
    local = np.zeros((4, 16))
    for child, parents in product(range(4), range(16)):
        if not parents >> child & 1:
            local[child, parents] = score(variables[child], frozenset(variables[node] for node in members(parents)))
    return float(np.exp(local[range(4), Y_PARENTS].sum() - logsumexp(local[range(4), four_node_dags()].sum(axis=1))))


@cache
def four_node_dags() -> np.ndarray:
    """A row for each DAG, with each node's parents as a bitset."""
    pairs = list(combinations(range(4), 2))
    graphs = (
        MixedGraph(4, ((a, marks, b) for (a, b), marks in zip(pairs, choice, strict=True) if marks))
        for choice in product(("", "-->", "<--"), repeat=len(pairs))
    )
    return np.array([graph.parents for graph in graphs if is_acyclic(graph)])


def _blankets(search: LocalSearch) -> Iterator[tuple[int, list[int]]]:
    quiet = replace(search, run=search.run.share(1, quiet=True))
    for x in range(search.test.size):
        search.run.report("Blankets", x, search.test.size)
        yield x, [] if search.out_of_time() else sorted(iamb(quiet, x).variables)


def _y_arcs(search: LocalSearch, skeleton: MixedGraph) -> Iterator[Claim]:
    """Split each variable's neighbours into parents and children, and assemble the arcs, best first, with no cycle."""

    @cache
    def separator(a: int, b: int) -> Given | None:
        pools = [(a, b, sorted(skeleton.neighbours(end))) for end in (a, b)]
        return min((found.given for found in search.separate(pools) if found.given is not None), key=len, default=None)

    arcs: list[tuple[float, int, int]] = []
    patterns = []
    for a, x, b in skeleton.unshielded_triples():
        given = separator(a, b)
        if given is None or x in given or not (log_p := search.each([(a, b, (*given, x))])[0]) < search.log_alpha:
            continue
        arcs += [(log_p, a, x), (log_p, b, x)]
        for z in sorted(skeleton.neighbours(x) - {a, b}):
            if (weakest := _screened_off(search, skeleton, separator, (a, b), x, z)) is not None:
                arcs.append((max(log_p, weakest), x, z))
                patterns.append((a, b, x, z))
    dag = MixedGraph(skeleton.size)
    for _, parent, child in sorted(arcs):
        if not descendants(dag, 1 << child) >> parent & 1:
            dag.add(parent, "-->", child)
    for a, b, x, z in patterns:
        if dag.has(a, "-->", x) and dag.has(b, "-->", x) and dag.has(x, "-->", z):
            yield Claim(x, z, (a, b))


def _screened_off(
    search: LocalSearch,
    skeleton: MixedGraph,
    separator: Callable[[int, int], Given | None],
    parents: tuple[int, int],
    x: int,
    z: int,
) -> float | None:
    """If x is needed to separate z from both parents: the larger log p of the two tests without x."""
    queries = []
    for parent in parents:
        given = None if skeleton.adjacent(parent, z) else separator(*ordered(parent, z))
        if given is None or x not in given:
            return None
        queries.append((parent, z, [other for other in given if other != x]))
    weakest = float(search.each(queries).max())
    return weakest if weakest < search.log_alpha else None
