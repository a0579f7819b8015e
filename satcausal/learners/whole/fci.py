"""FCI and RFCI, which allow hidden common causes and selection bias, and learn a PAG.

`stored` is a warm start for a caller that relearns: pass `skeleton.separating_sets()` of the last run.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import Pair, ordered
from satcausal.graphs.rules import Triples
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.colliders import ColliderRule, Query, check_collider_rule
from satcausal.learners.adjacency.possible_dsep import search_possible_dsep
from satcausal.learners.adjacency.separators import Given, Searches, batch_size
from satcausal.learners.adjacency.skeleton import AdjacencySearch, Skeleton, Stored
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_pag, by_rule


def fci(
    test: IndependenceTest,
    run: Run,
    stored: Stored | None = None,
    *,
    max_depth: Depth = "auto",
    colliders: ColliderRule = "standard",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """Sound and complete with perfect tests (Spirtes, Meek and Richardson 1995; Zhang 2008)."""
    check_collider_rule(colliders)
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known).by_levels(stored)
    search_possible_dsep(search)
    return as_pag(search, knowledge, by_rule(search, colliders))


def rfci(
    test: IndependenceTest,
    run: Run,
    stored: Stored | None = None,
    *,
    max_depth: Depth = "auto",
    colliders: ColliderRule = "standard",
    knowledge: Background = NOTHING,
    jobs: int = 1,
) -> Learned:
    """In place of Possible-D-SEP, test the edges that a mark would rest on (Colombo et al., Ann. Stat. 40, 2012).

    With perfect tests every mark is right, but an edge that FCI removes may stay.
    """
    check_collider_rule(colliders)
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals(stored)
    for pair in search.skeleton.distant.copy():
        _separate_minimally(search, pair, search.skeleton.sepset(*pair))
    search.thin(search.neighbour_pools)

    def classify(skeleton: Skeleton) -> Triples:
        triples = by_rule(search, colliders)(skeleton)

        def on_path(path: Sequence[int]) -> bool | None:
            verdict = triples.on_path(path)
            return verdict if verdict is not None and _path_holds(search, path) else None

        return replace(triples, on_path=on_path)

    checked: set[Query] = set()
    while True:
        while _check_triples(search, checked):
            pass
        edges = search.joined.sum()
        learned = as_pag(search, knowledge, classify)
        if search.joined.sum() == edges:
            return learned


def _check_triples(search: AdjacencySearch, checked: set[Query]) -> bool:
    """Test both edges of each unshielded triple given the ends' separating set, and say whether any went."""
    test, skeleton = search.test, search.settled()

    def queries() -> Iterable[Query]:
        for a, b, c in skeleton.graph.unshielded_triples():
            if given := tuple(node for node in skeleton.sepset(a, c) if node != b):
                for query in {(*ordered(a, b), given), (*ordered(b, c), given)} - checked:
                    checked.add(query)
                    yield query

    waiting, separated = iter(queries()), []
    while not search.run.expired and (chunk := list(islice(waiting, batch_size(test)))):
        results = zip(test.each(chunk).log_p.tolist(), chunk, strict=True)
        separated += [result for result in results if result[0] >= test.log_alpha]
    for _, (a, b, given) in sorted(separated, reverse=True):
        if search.joined[a, b]:
            _separate_minimally(search, (a, b), given)
    if search.run.expired:
        skeleton.unfinished.update(skeleton.graph.pairs())
    return bool(separated) and not search.run.expired


def _path_holds(search: AdjacencySearch, path: Sequence[int]) -> bool:
    """Whether each edge of a discriminating path survives all subsets of the ends' separating set."""
    given = search.skeleton.sepset(path[0], path[-1])
    pairs = [ordered(a, b) for a, b in pairwise(path)]
    search.thin_fixed([Searches.of([(*pair, [node for node in given if node not in pair]) for pair in pairs])])
    gone = [pair for pair in pairs if not search.joined[pair]]
    search.skeleton.distant.update(gone)
    return not gone and not search.run.expired


def _separate_minimally(search: AdjacencySearch, pair: Pair, given: Given) -> None:
    """Remove the edge, with a part of this separating set from which nothing more can be dropped."""
    test = search.test
    while given:
        smaller = [tuple(node for node in given if node != dropped) for dropped in given]
        log_p = test.each([(*pair, subset) for subset in smaller]).log_p.tolist()
        if not (holding := [found for found in zip(log_p, smaller, strict=True) if found[0] >= test.log_alpha]):
            break
        given = max(holding)[1]
    search.try_sets([(*pair, given)])
    search.skeleton.distant.add(pair)
