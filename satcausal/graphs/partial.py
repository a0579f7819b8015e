"""Partly oriented graphs: which directed paths they leave possible, and the whole graphs that they stand for.

`hidden` says that the graph is a PAG, where circles are open; otherwise undirected edges are.
"""

from collections.abc import Iterator, Sequence

from satcausal.graphs.bitsets import bitset, closure, members, shortest_path
from satcausal.graphs.mixed_graph import MixedGraph


def possible_children(graph: MixedGraph, hidden: bool) -> list[int]:
    """For each node, the bitset of those to which its edge could be an arrow."""
    if not hidden:
        return [children | undirected for children, undirected in zip(graph.children, graph.undirected, strict=True)]
    return [
        bitset(b for b in graph.neighbours(a) if not graph.has(a, "<-*", b) and not graph.has(a, "*--", b))
        for a in range(graph.size)
    ]


def without_step(steps: Sequence[int], a: int, b: int) -> list[int]:
    return [*steps[:a], steps[a] & ~(1 << b), *steps[a + 1 :]]


def shortest_route(steps: Sequence[int], a: int, b: int) -> list[int]:
    """The nodes of a shortest route from a to b; empty if there is none."""
    return [a] if a == b else shortest_path(steps, a, 1 << b)


def components(neighbours: Sequence[int], nodes: int) -> Iterator[int]:
    """The connected pieces that an undirected graph falls into when only these nodes are left."""
    while nodes:
        piece = closure(neighbours, nodes & -nodes, barred=~nodes)
        nodes &= ~piece
        yield piece


def causal_order(graph: MixedGraph, priority: Sequence[int]) -> list[int]:
    """An order that follows the arrows, and adds no collider where the undirected edges allow (Dor and Tarsi 1992).

    The graph must have no directed cycle. Among equals, the node of lower `priority` comes first.
    """
    around = [bitset(graph.neighbours(node)) for node in range(graph.size)]
    waiting, left = sorted(range(graph.size), key=lambda node: -priority[node]), (1 << graph.size) - 1

    def adds_no_collider(node: int) -> bool:
        return not any(around[node] & left & ~around[b] & ~(1 << b) for b in members(graph.undirected[node] & left))

    order = []
    while waiting:
        sinks = (node for node in waiting if not graph.children[node] & left)
        first = next(sinks)
        last = first if adds_no_collider(first) else next(filter(adds_no_collider, sinks), first)
        waiting.remove(last)
        left ^= 1 << last
        order.append(last)
    return order[::-1]


def shows_selection(pag: MixedGraph) -> bool:
    return any(marks in ("---", "--o", "o--") for _, marks, _ in pag.edges())


def is_visible(pag: MixedGraph, a: int, b: int) -> bool:
    """Whether a --> b can have no hidden common cause beside it (Zhang, JMLR 9, 2008)."""
    colliders = closure(pag.spouses, 1 << a, barred=~pag.parents[b])
    return any(c != b and not pag.adjacent(c, b) for node in members(colliders) for c in pag.matching(node, "<-*"))
