"""Learners that find each Markov blanket, and then tell neighbours from spouses: GSBN, TC, TC_bw and MBCS*."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import Pair
from satcausal.graphs.rules import Triples
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.colliders import separating_among
from satcausal.learners.adjacency.possible_dsep import search_possible_dsep
from satcausal.learners.adjacency.separators import Given
from satcausal.learners.adjacency.skeleton import AdjacencySearch, Skeleton, subsets_within_depth
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.moral import grown_blankets, moralise, total_blankets, total_level
from satcausal.learners.whole.orientation import Classify, as_cpdag, as_pag, by_rule


def gsbn(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Grow-shrink (Margaritis and Thrun, NIPS 1999). A collider keeps its ends dependent whatever else is given."""
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    moral, _ = moralise(search, grown_blankets(search))
    _search_smaller_blanket(search, moral, moral)

    def classify(skeleton: Skeleton) -> Triples:
        triples = by_rule(search)(skeleton)
        middles: dict[Pair, list[int]] = defaultdict(list)
        for a, b, c in sorted(triples.colliders):  # a middle node in the ends' separating set has failed already
            middles[a, c].append(b)

        def with_a_middle(a: int, c: int) -> Iterator[Given]:
            smaller = min((a, c), key=lambda end: (moral[end].sum(), search.name_rank[end]))
            for b in middles[a, c]:
                pool = [node for node in np.flatnonzero(moral[smaller]).tolist() if node not in (a, b, c)]
                yield from ((b, *given) for given in subsets_within_depth(test, max_depth, pool, beside=1))

        for (a, c), sets in separating_among(test, run, middles, with_a_middle):
            failed = {(a, b, c) for b in middles[a, c] if sets is None or any(given[0] == b for given in sets)}
            triples.doubt(failed)
        return triples

    return as_cpdag(search, knowledge, classify)


def tc(test: IndependenceTest, run: Run, *, knowledge: Background = NOTHING, jobs: int = 1) -> Learned:
    """Total conditioning (Pellet and Elisseeff, JMLR 9, 2008): one matrix inverse gives all blankets."""
    return _from_regressions(AdjacencySearch(test, run, jobs=jobs, known=knowledge.known), knowledge, backward=False)


def tc_bw(test: IndependenceTest, run: Run, *, knowledge: Background = NOTHING, jobs: int = 1) -> Learned:
    """Total conditioning with backward selection, which keeps more power where rows are few."""
    return _from_regressions(AdjacencySearch(test, run, jobs=jobs, known=knowledge.known), knowledge, backward=True)


def mbcs_star(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Learn a PAG (Pellet and Elisseeff, NIPS 2008). Hidden causes or not, either blanket holds a separator."""
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    moral, doubtful = moralise(search, grown_blankets(search))
    _search_smaller_blanket(search, moral, _in_triangles(search, moral) | doubtful)
    if search.narrowed:
        search_possible_dsep(search)
    return as_pag(search, knowledge, _by_spouse_links(search, moral))


def _from_regressions(search: AdjacencySearch, knowledge: Background, backward: bool) -> Learned:
    blankets = total_blankets(search.test, search.run, backward)
    search.test_marginals()
    moral, doubtful = moralise(search, blankets, log_level=total_level(search.test))
    _search_smaller_blanket(search, moral, _in_triangles(search, moral) | doubtful)
    return as_cpdag(search, knowledge, _by_spouse_links(search, moral))


def _in_triangles(search: AdjacencySearch, moral: np.ndarray) -> np.ndarray:
    """Only such an edge can be a link between spouses."""
    found = np.zeros_like(moral)
    for node in range(search.test.size):
        found[node] = moral[node] & moral[moral[node]].any(axis=0)
    return found


def _search_smaller_blanket(search: AdjacencySearch, moral: np.ndarray, among: np.ndarray) -> None:
    a, b = search.edges()
    search.thin_fixed(search.pools_from(moral, a[among[a, b]], b[among[a, b]])[:1])
    search.narrow_to_neighbours()


def _by_spouse_links(search: AdjacencySearch, moral: np.ndarray) -> Classify:
    """The ends of a collider are in each other's blanket. Where blanket and separating set disagree, neither wins."""

    def classify(skeleton: Skeleton) -> Triples:
        triples = by_rule(search)(skeleton)
        triples.doubt({(a, b, c) for a, b, c in triples.colliders if not moral[a, c]})
        return triples

    return classify
