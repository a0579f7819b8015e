"""Recursive autonomy identification (Yehezkel and Lerner, JMLR 10, 2009)."""

from collections.abc import Iterator

from satcausal.core.options import Depth
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members, union
from satcausal.graphs.mixed_graph import MixedGraph, ordered
from satcausal.graphs.partial import components
from satcausal.graphs.rules import MEEK_RULES, Orientation, Triples, apply_until_stable
from satcausal.independence.base import IndependenceTest
from satcausal.learners.adjacency.separators import Searches
from satcausal.learners.adjacency.skeleton import AdjacencySearch, is_within_depth
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_cpdag


def rai(
    test: IndependenceTest, run: Run, *, max_depth: Depth = "auto", knowledge: Background = NOTHING, jobs: int = 1
) -> Learned:
    """Orient while thinning, condition only on possible parents, and treat causes before their effects.

    Arrows drawn on an unfinished skeleton can be wrong and hide a separating set. So at the end they are cleared,
    and PC's search checks the edges that are left.
    """
    search = AdjacencySearch(test, run, max_depth, jobs, knowledge.known)
    search.test_marginals()
    if not run.expired:
        _Recursion(search).visit((1 << test.size) - 1, 0)
    search.too_deep.clear()
    search.thin(search.neighbour_pools)
    return as_cpdag(search, knowledge)


class _Recursion:
    def __init__(self, search: AdjacencySearch) -> None:
        self.search, self.graph = search, search.settled().graph.with_marks("---")

    def visit(self, nodes: int, size: int) -> None:
        """Their parents outside `nodes` are their exogenous causes, which have been dealt with."""
        search, graph = self.search, self.graph
        pools = (self._possible_parents(node).bit_count() - 1 for node in members(nodes))
        if not any(pool >= size and is_within_depth(search.test, search.max_depth, pool, size) for pool in pools):
            return
        for sources in (~nodes, nodes):
            if search.run.expired:
                return
            if self._thin(sources, nodes, size) if size else sources == nodes:
                self._orient(nodes)
        chains = components(graph.undirected, nodes)
        effects = sum(chain for chain in chains if not union(graph.children, chain) & nodes & ~chain) or nodes
        around = [0] * graph.size
        for node in members(nodes & ~effects):
            around[node] = bitset(graph.neighbours(node))
        for causes in components(around, nodes & ~effects):
            self.visit(causes, size + 1)
        self.visit(effects, size + 1)

    def _possible_parents(self, node: int) -> int:
        return self.graph.parents[node] | self.graph.undirected[node]

    def _thin(self, sources: int, nodes: int, size: int) -> bool:
        """Test the edges from the sources into the nodes, and say whether any went."""
        searches = []
        for y in members(nodes):
            pool = sorted(members(self._possible_parents(y)), key=lambda node: self.search.skeleton.log_p[y, node])
            searches += [(x, y, pool[:i] + pool[i + 1 :]) for i, x in enumerate(pool) if sources >> x & 1]
        rounds = [Searches.of([found for found in searches if (found[0] < found[1]) == up]) for up in (True, False)]
        self.search.sweep(rounds, size)
        gone = {ordered(x, y) for x, y, _ in searches if not self.search.joined[x, y]}
        for pair in gone:
            self.graph.remove(*pair)
        return bool(gone)

    def _orient(self, nodes: int) -> None:
        """Colliders and Meek's rules, on a copy of just the part of the graph that can matter."""
        graph, sepset = self.graph, self.search.skeleton.sepset
        part = list(members(nodes | union(graph.parents, nodes) | union(graph.undirected, nodes)))
        place = {node: i for i, node in enumerate(part)}
        edges = [(a, b) for a in part for b in graph.neighbours(a) if a < b and b in place]
        local = MixedGraph(len(part), ((place[a], graph.marks(a, b), place[b]) for a, b in edges))

        def colliders(_: MixedGraph, triples: Triples) -> Iterator[Orientation]:
            # An early skeleton is dense, so this stops at the first triple for each edge.
            for b in members(nodes):
                rivals = list(members(self._possible_parents(b)))
                for a in members(graph.undirected[b]):
                    if any(c != a and not graph.adjacent(a, c) and b not in sepset(a, c) for c in rivals):
                        yield Orientation(place[a], "-->", place[b], "collider")

        applied: list[Orientation] = []
        run = self.search.run
        apply_until_stable(
            local, Triples(), (colliders, *MEEK_RULES), partial_dag=True, applied=applied, stop=lambda: run.expired
        )
        for found in applied:
            graph.orient(part[found.a], local.marks(found.a, found.b), part[found.b])
