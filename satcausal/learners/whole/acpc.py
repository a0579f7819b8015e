"""Adjacency-conservative PC (Lemeire, Meganck, Cartella and Liu, IJAR 53, 2012). The steps are our reconstruction."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain, compress, islice

import numpy as np

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.graphs.mixed_graph import Pair, ordered
from satcausal.graphs.partial import possible_children
from satcausal.graphs.separation import ancestors
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.colliders import Query
from satcausal.learners.adjacency.separators import batch_size, nearest_separators
from satcausal.learners.adjacency.skeleton import AdjacencySearch, is_within_depth, largest_set
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_cpdag, by_rule

AUTO_MICROSECONDS = 5_000_000
"""Beyond this nominal cost, "auto" looks for a pseudo-independence only with the pair's neighbours."""


def acpc(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Conservative PC that also notices two ways in which a separation can mislead, and keeps those edges as possible.

    With equivalent edges, x and z carry the same information about y, so each hides the other's edge. With a
    pseudo-independence, a third variable joins a separated pair although it cannot be their common effect.
    """
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known).by_levels()
    equivalent = sorted(set(_equivalent_edges(search)))
    doubtful = {ordered(end, y) for x, z, y in equivalent for end in (x, z)}
    learned = as_cpdag(search, knowledge, by_rule(search, "conservative"), doubtful)
    if pseudo := _pseudo_independent(search, learned):
        learned = as_cpdag(search, knowledge, by_rule(search, "conservative"), doubtful | pseudo.keys())
    learned.cut_short |= run.expired
    named = test.names
    learned.derivation.equivalent_edges = [[named[x], named[z], named[y]] for x, z, y in equivalent]
    learned.derivation.pseudo_independent = [[named[x], named[y], named[z]] for (x, y), z in sorted(pseudo.items())]
    return learned


def _equivalent_edges(search: AdjacencySearch) -> Iterator[tuple[int, int, int]]:
    """Each x, z, y with x < z such that y has an edge to x or to z, and the tests cannot say which."""
    test, skeleton = search.test, search.settled()
    graph = skeleton.graph
    suspects = [
        (x, z, y, tuple(node for node in given if node != z))
        for pair, given in skeleton.separating_sets().items()
        for x, y in (pair, pair[::-1])
        for z in given
        if graph.adjacent(x, z)
    ]
    # Given an exact copy, the test is undecidable, and so neither edge has gone.
    for pair in skeleton.limited:
        for x, y in (pair, pair[::-1]) if graph.adjacent(*pair) else ():
            suspects += [(x, z, y, ()) for z in graph.neighbours(x) & graph.neighbours(y)]
    for start in range(0, len(suspects), step := batch_size(test)):
        if search.run.expired:
            return
        chunk = suspects[start : start + step]
        for hidden in (True, False):
            queries = [(u, y, (*rest, v) if hidden else rest) for x, z, y, rest in chunk for u, v in ((x, z), (z, x))]
            dependent = test.each(queries).log_p.reshape(-1, 2) < test.log_alpha
            chunk = [found for found, both in zip(chunk, dependent != hidden, strict=True) if both.all()]
        yield from ((min(x, z), max(x, z), y) for x, z, y, _ in chunk if not _otherwise_separated(search, x, z, y))


def _otherwise_separated(search: AdjacencySearch, x: int, z: int, y: int) -> bool:
    """Whether x or z is also separated from y without the other, as when both act through a third variable."""
    test, size = search.test, 0
    pools = {end: [node for node in search.neighbours(end) if node not in (x, y, z)] for end in (x, y, z)}
    searches = [(end, y, pools[side]) for end in (x, z) for side in (end, y)]
    while not search.run.expired:
        searches = [
            (a, b, pool)
            for a, b, pool in searches
            if len(pool) >= size and is_within_depth(test, search.max_depth, len(pool), size)
        ]
        if not searches:
            break
        found = nearest_separators(test, searches, size, search.run)
        if (found.log_p >= test.log_alpha).any():
            return True
        searches, size = list(compress(searches, ~found.too_sparse)), size + 1
    return False


def _pseudo_independent(search: AdjacencySearch, learned: Learned) -> dict[Pair, int]:
    """Separated pairs, each with a variable that joins them where no faithful graph could have it do so."""
    test, skeleton, graph = search.test, learned.skeleton, learned.graph
    everywhere = search.max_depth != "auto" or test.size**3 / 2 * max(test.cost, 2) <= AUTO_MICROSECONDS
    steps = possible_children(graph, hidden=False)
    for a, b in learned.unsettled:
        steps[a], steps[b] = steps[a] | 1 << b, steps[b] | 1 << a
    middles = bitset(b for _, b, _ in learned.triples.colliders | learned.triples.ambiguous)
    middles |= bitset(chain(*learned.unsettled))
    below = cache(lambda sources: closure(steps, sources))

    def queries() -> Iterator[Query]:
        for x in range(test.size):
            search.run.report("Checking separations", x, test.size)
            # A wide table has too many separated pairs, so only those two steps apart are checked.
            near = range(test.size) if everywhere else {y for z in graph.neighbours(x) for y in graph.neighbours(z)}
            for y in (y for y in near if x < y and not search.joined[x, y] and (x, y) not in learned.unsettled):
                given = skeleton.sepset(x, y)
                if len(given) < largest_set(search.max_depth):
                    thirds = range(test.size) if everywhere else graph.neighbours(x) | graph.neighbours(y)
                    yield from ((x, y, (*given, z)) for z in thirds if z not in (x, y, *given))

    # So many tests are made that only a dependence beyond all of their chances counts.
    log_level = test.log_alpha - 3 * math.log(max(test.size, 1))
    found: dict[Pair, int] = {}
    waiting = queries()
    while not search.run.expired and (chunk := list(islice(waiting, batch_size(test)))):
        for place in np.flatnonzero(test.each(chunk).log_p < log_level).tolist():
            x, y, (*given, z) = chunk[place]
            if (x, y) not in found and not search.run.expired:
                colliders = middles & ~ancestors(graph, bitset((x, y, *given)))
                unrelated = test(x, z, given).independent and test(y, z, given).independent
                if unrelated or not any(below(1 << middle) >> z & 1 for middle in members(colliders)):
                    found[x, y] = z
    return found
