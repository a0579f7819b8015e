"""Learners that split the variables into overlapping pieces, and look for separating sets only within a piece.

If C separates A from B, a pair within A and C that any set separates is separated by a set within A and C, or,
if both are in C, perhaps within B and C. A piece need not have a DAG of its own, so all its subsets are tried.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.chordal import Elimination, eliminations
from satcausal.graphs.mixed_graph import Pair
from satcausal.graphs.partial import components
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.separators import Search, Searches
from satcausal.learners.adjacency.skeleton import AdjacencySearch
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.moral import can_regress, given_the_rest, grown_blankets, moralise, total_level
from satcausal.learners.whole.orientation import as_cpdag

ROWS_PER_PREDICTOR = 4
"""With fewer, a test given all other variables has too little power, and blankets are grown instead."""


def decomposition(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Split the moral graph at separators that are complete in it (Geng, Wang and Zhao, JMVA 96, 2005)."""
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    around = _independence_graph(search, list(range(test.size)))
    pieces: dict[int, int] = defaultdict(int)
    for node, separator, _, parent in _eliminations(search, around):
        pieces[node] |= separator | 1 << node
        if parent is not None and any(separator & ~around[other] & ~(1 << other) for other in members(separator)):
            pieces[parent] |= pieces.pop(node)
    return _search_pieces(search, pieces.values(), knowledge)


def dsep_tree(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Use the cliques of a triangulated moral graph (Xie, Geng and Zhao, Artificial Intelligence 170, 2006)."""
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    around = _independence_graph(search, list(range(test.size)))
    return _search_pieces(
        search, [step.separator | 1 << step.node for step in _eliminations(search, around)], knowledge
    )


def recursive(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Split at one separator, and learn the independence graph of each side afresh (Xie and Geng, JMLR 9, 2008).

    Leaving out a common effect can part its causes, so the pieces can be smaller than any of the moral graph.
    """
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    waiting, pieces = [(1 << test.size) - 1], []
    while waiting and not run.expired:
        nodes = waiting.pop()
        within = list(members(nodes))
        if len(within) < 3:  # the marginal test has settled a lone pair
            continue
        around = _independence_graph(search, within)
        if splits := [step for step in _eliminations(search, around) if step.branch | step.separator != nodes]:
            shared = min(splits, key=partial(_larger_side, nodes)).separator
            neighbours = [around.get(node, 0) for node in range(test.size)]
            waiting += [side | shared for side in components(neighbours, nodes & ~shared)]
        else:
            pieces.append(nodes)
    return _search_pieces(search, pieces, knowledge)


def _larger_side(nodes: int, step: Elimination) -> int:
    if not step.separator:
        return 0
    return max((step.branch | step.separator).bit_count(), (nodes & ~step.branch).bit_count())


def _independence_graph(search: AdjacencySearch, nodes: list[int]) -> dict[int, int]:
    """For each of these nodes, the bitset of those that its blanket among them does not part it from."""
    moral, _ = moralise(search, _blankets(search, nodes), nodes)
    return {node: bitset(np.compress(row, nodes)) for node, row in zip(nodes, moral, strict=True)}


def _blankets(search: AdjacencySearch, nodes: list[int]) -> np.ndarray:
    test = search.test
    if search.max_depth in (None, "auto") and can_regress(test, ROWS_PER_PREDICTOR * len(nodes)):
        return given_the_rest(test, np.array(nodes), np.arange(len(nodes))) < total_level(test)
    return grown_blankets(search, nodes)


def _eliminations(search: AdjacencySearch, around: dict[int, int]) -> Iterable[Elimination]:
    return () if search.run.expired else eliminations(around, search.name_rank.tolist())


def _search_pieces(search: AdjacencySearch, pieces: Iterable[int], knowledge: Background) -> Learned:
    """An edge stays only if no piece that holds it separates it."""
    largest: list[int] = []
    for piece in sorted(set(pieces), key=int.bit_count, reverse=True):
        if all(piece & ~other for other in largest):
            largest.append(piece)
    searches: dict[Pair, list[Search]] = defaultdict(list)
    for piece in reversed(largest):
        nodes = sorted(members(piece), key=search.name_rank.__getitem__)
        for i, j in np.argwhere(np.triu(search.joined[np.ix_(nodes, nodes)])).tolist():
            searches[nodes[i], nodes[j]].append((nodes[i], nodes[j], nodes[:i] + nodes[i + 1 : j] + nodes[j + 1 :]))
    turns = max(map(len, searches.values()), default=0)
    search.thin_fixed(
        [Searches.of([own[turn] for own in searches.values() if turn < len(own)]) for turn in range(turns)]
    )
    search.narrow_to_neighbours()
    search.give_up_if_expired()
    learned = as_cpdag(search, knowledge)
    learned.derivation.pieces = [[search.test.names[node] for node in members(piece)] for piece in largest]
    return learned
