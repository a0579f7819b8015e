"""FCI's second search, for pairs that only a set beyond their neighbours separates."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import islice

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.separators import Searches, batch_size
from satcausal.learners.adjacency.skeleton import AdjacencySearch, Skeleton


def prune_by_possible_dsep(skeleton: Skeleton, test: IndependenceTest, run: Run, max_depth: Depth = "auto") -> None:
    """Continue from the skeleton that `find_skeleton` gave."""
    search = AdjacencySearch(test, run, max_depth, skeleton=skeleton)
    search_possible_dsep(search)
    search.settled()


def search_possible_dsep(search: AdjacencySearch) -> None:
    """A separable pair x, y is separated by the ancestors of x or y that collider paths from x reach among them.

    The pools keep only nodes that can be such ancestors. That is narrower than the textbook Possible-D-SEP, and
    just as exact with perfect tests.
    """
    run = search.run
    skeleton = search.settled()
    graph = skeleton.graph
    before = graph.pairs()
    possible_parents = _possible_parents(skeleton, search.test, run)

    @cache
    def above(node: int) -> int:
        return closure(possible_parents, 1 << node)

    neighbours = [bitset(graph.neighbours(node)) for node in range(graph.size)]

    @cache
    def onward(a: int, b: int) -> int:
        """The nodes c for which b may be a collider between a and c."""
        return bitset(c for c in graph.neighbours(b) - {a} if graph.adjacent(a, c) or b not in skeleton.sepset(a, c))

    def pool(x: int, y: int) -> list[int]:
        """Empty if the first search has covered it."""
        nodes = _possible_dsep(neighbours, onward, x, y, above(x), above(y))
        beyond = nodes - graph.neighbours(x)
        return sorted(nodes, key=lambda z: (z in beyond, skeleton.log_p[x, z], search.name_rank[z])) if beyond else []

    firsts, seconds = [], []
    for done, (a, b) in enumerate(before):
        if run.expired:
            skeleton.unfinished.update(before[done:])
            break
        run.report("Finding Possible-D-SEP", done, len(before))
        # Either end's set separates the pair, so an edge stays if the first search has covered one of them.
        if (of_a := pool(a, b)) and (of_b := pool(b, a)):
            first, second = sorted([(a, b, of_a), (b, a, of_b)], key=lambda s: (len(s[2]), search.name_rank[s[0]]))
            firsts.append(first)
            seconds.append(second)
    rounds = Searches.of(firsts), Searches.of(seconds)
    search.thin_fixed(rounds)
    skeleton.distant.update(pair for pair in before if not search.joined[pair])


def _possible_parents(skeleton: Skeleton, test: IndependenceTest, run: Run) -> list[int]:
    """If adding b to a set that separates a and c connects them, b is an ancestor of neither, whatever edges go."""
    graph = skeleton.graph
    parents = [bitset(graph.neighbours(node)) for node in range(graph.size)]
    untried = ((a, b, c) for a, b, c in graph.unshielded_triples() if b not in skeleton.sepset(a, c))
    while not run.expired and (triples := list(islice(untried, batch_size(test)))):
        log_p = test.each([(a, c, (*skeleton.sepset(a, c), b)) for a, b, c in triples]).log_p
        for (a, b, c), value in zip(triples, log_p.tolist(), strict=True):
            if value < test.log_alpha:
                parents[a] &= ~(1 << b)
                parents[c] &= ~(1 << b)
    return parents


def _possible_dsep(
    neighbours: list[int], onward: Callable[[int, int], int], x: int, y: int, above_x: int, above_y: int
) -> set[int]:
    allowed = (above_x | above_y) & ~(1 << x | 1 << y)
    # The first collider is no ancestor of x, so it must be one of y.
    stack = [(x, node) for node in members(neighbours[x] & above_y & allowed)]
    untaken: dict[int, int] = defaultdict(lambda: allowed)
    reached = neighbours[x] & allowed
    while stack:
        a, b = stack.pop()
        if new := onward(a, b) & untaken[b]:
            untaken[b] &= ~new
            reached |= new
            stack += [(b, c) for c in members(new)]
    return set(members(reached))
