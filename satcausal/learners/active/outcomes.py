"""What an experiment could show, and how many DAGs each outcome would leave."""

import math
from collections.abc import Iterator
from itertools import islice

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial import components
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable
from satcausal.graphs.separation import is_acyclic

MOST_OUTCOMES = 256
"""For one variable. A clique of 9 reaches it."""
MOST_EXACT_COUNTS = 500
"""Components that one `DagCounter` takes apart before it turns to an upper bound."""


def chain_components(graph: MixedGraph) -> Iterator[int]:
    """The connected pieces of the undirected part, as bitsets."""
    return components(graph.undirected, bitset(node for node in range(graph.size) if graph.undirected[node]))


def induced(graph: MixedGraph, nodes: int) -> MixedGraph:
    """The edges among these nodes, which keep their numbers."""
    edges = ((a, graph.marks(a, b), b) for a in members(nodes) for b in graph.neighbours(a) if nodes >> b & 1)
    return MixedGraph(nodes.bit_length(), edges)


def open_edges(graph: MixedGraph, nodes: int = -1) -> int:
    return sum(ends.bit_count() for node, ends in enumerate(graph.undirected) if nodes >> node & 1) // 2


def outcomes(component: MixedGraph, variable: int) -> list[MixedGraph]:
    """The component after each result of manipulating the variable: its new parents must form a clique."""
    results = [_with_parents(component, variable, parents) for parents in _parent_sets(component, variable)]
    return [result for result in results if is_acyclic(result)] or results


class DagCounter:
    """Counts the DAGs in the class of one graph or its outcomes, root by root (He, Jia and Yu 2015)."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._taken_apart = 0

    def count(self, graph: MixedGraph) -> int:
        return math.prod(self._count(graph, nodes) for nodes in chain_components(graph))

    def _count(self, graph: MixedGraph, nodes: int) -> int:
        if nodes not in self._counts:
            size, edges = nodes.bit_count(), open_edges(graph, nodes)
            if edges == size - 1:
                self._counts[nodes] = size
            elif edges == math.comb(size, 2) or self._taken_apart >= MOST_EXACT_COUNTS:
                self._counts[nodes] = _acyclic_orientations(graph, nodes)
            else:
                self._taken_apart += 1
                component = induced(graph, nodes)
                self._counts[nodes] = sum(self.count(_with_parents(component, root, 0)) for root in members(nodes))
        return self._counts[nodes]


def _acyclic_orientations(graph: MixedGraph, nodes: int) -> int:
    """Of a chordal graph, with or without colliders; by maximum cardinality search."""
    total, visited = 1, 0
    while left := nodes & ~visited:
        earlier, node = max(((graph.undirected[node] & visited).bit_count(), node) for node in members(left))
        total, visited = total * (earlier + 1), visited | 1 << node
    return total


def _parent_sets(component: MixedGraph, variable: int) -> list[int]:
    """Past the limit, the first few of each size, so that the best and the worst case are both among them."""

    def cliques(size: int, pool: int) -> Iterator[int]:
        if size == 0:
            yield 0
        elif pool.bit_count() >= size:
            for node in members(pool):
                pool ^= 1 << node
                joined = pool & bitset(component.neighbours(node))
                yield from (rest | 1 << node for rest in cliques(size - 1, joined))

    pool = component.undirected[variable]
    by_size = [list(islice(cliques(size, pool), MOST_OUTCOMES)) for size in range(pool.bit_count() + 1)]
    if sum(map(len, by_size)) > MOST_OUTCOMES:
        share = max(1, MOST_OUTCOMES // sum(map(bool, by_size)))
        by_size = [found[:share] for found in by_size]
    return [clique for found in by_size for clique in found]


def _with_parents(component: MixedGraph, variable: int, parents: int) -> MixedGraph:
    result = component.copy()
    for other in members(component.undirected[variable]):
        result.orient(variable, "<--" if parents >> other & 1 else "-->", other)
    apply_until_stable(result, Triples(), MEEK_RULES, partial_dag=True)
    return result
