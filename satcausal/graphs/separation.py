"""Ancestry, m-separation and inducing paths, all from one search for open walks.

Sets of nodes are bitsets. `cut` holds the targets of a hard intervention: edges with an arrowhead at one of them
count as absent. Edges with a circle are ignored. Directed cycles are allowed (d-separation).
"""

from satcausal.graphs.bitsets import bitset, closure, members, shortest_path
from satcausal.graphs.mixed_graph import MixedGraph

Step = tuple[int, str, int]


def ancestors(graph: MixedGraph, nodes: int, cut: int = 0) -> int:
    """The nodes themselves and all that have a directed path into one."""
    return closure(graph.parents, nodes, dead_ends=cut)


def descendants(graph: MixedGraph, nodes: int, cut: int = 0) -> int:
    """The nodes themselves and all that a directed path from one reaches."""
    return closure(graph.children, nodes, barred=cut)


def is_acyclic(graph: MixedGraph) -> bool:
    return not _below_cycles(graph)


def arrows_on_cycles(graph: MixedGraph) -> set[tuple[int, int]]:
    arrows, left = set(), _below_cycles(graph)
    while left:
        node = left & -left
        strong = closure(graph.children, node, barred=~closure(graph.parents, node, barred=~left))
        arrows |= {(a, b) for a in members(strong) for b in members(graph.children[a] & strong)}
        left &= ~strong
    return arrows


def _below_cycles(graph: MixedGraph) -> int:
    """What is left when nodes without parents are removed again and again."""
    parents = [nodes.bit_count() for nodes in graph.parents]
    free = [node for node, count in enumerate(parents) if not count]
    for node in free:
        for child in members(graph.children[node]):
            parents[child] -= 1
            if not parents[child]:
                free.append(child)
    return bitset(node for node, count in enumerate(parents) if count)


class Walks:
    """The walks from `sources` whose inner non-colliders are all in `passable` and colliders all in `colliders`.

    `heads` and `tails` hold the nodes at which such a walk arrives with an arrowhead and with a tail. The search ends
    early once it has reached a node of `until`. With `by_heads`, a walk needs an arrowhead at each of those ends.
    """

    def __init__(
        self,
        graph: MixedGraph,
        sources: int,
        passable: int,
        colliders: int,
        cut: int = 0,
        until: int = 0,
        *,
        by_heads: bool = False,
    ) -> None:
        self._graph, self._cut = graph, cut
        # Per length: who may leave by a tail, who by an arrowhead, and who was first reached by which mark.
        self._layers: list[tuple[int, int, int, int]] = []
        heads = tails = 0
        by_tail, by_head = 0 if by_heads else sources, sources & ~cut
        no_head, no_tail = cut | sources, until | sources if by_heads else sources
        children, spouses, parents, undirected = graph.children, graph.spouses, graph.parents, graph.undirected
        while by_tail or by_head:
            new_heads = new_tails = 0
            left = by_tail  # `union` is spelt out, since most of the solver's time is spent here
            while left:
                left ^= 1 << (node := left.bit_length() - 1)
                new_heads |= children[node]
                new_tails |= undirected[node]
            left = by_head
            while left:
                left ^= 1 << (node := left.bit_length() - 1)
                new_heads |= spouses[node]
                new_tails |= parents[node]
            new_heads, new_tails = new_heads & ~(heads | no_head), new_tails & ~(tails | no_tail)
            self._layers.append((by_tail, by_head, new_heads, new_tails))
            heads |= new_heads
            tails |= new_tails
            if until and (new_heads | new_tails) & until:
                break
            by_tail = (new_heads | new_tails) & passable
            by_head = (new_heads & colliders | new_tails & passable) & ~cut
        self._passable = passable
        self.heads, self.tails, self.reached = heads, tails, heads | tails

    def shortest(self, target: int) -> list[Step]:
        """One shortest walk to a node that was reached, as edges read away from the source."""
        graph = self._graph
        length = next(i for i, layer in enumerate(self._layers) if (layer[2] | layer[3]) >> target & 1)
        node, at_head = target, bool(self._layers[length][2] >> target & 1)
        steps = []
        for position in range(length, -1, -1):
            by_tail, by_head, _, _ = self._layers[position]
            if at_head:
                options = (("-->", graph.parents[node] & by_tail), ("<->", graph.spouses[node] & by_head))
            else:
                options = (("<--", graph.children[node] & by_head), ("---", graph.undirected[node] & by_tail))
            marks, before = next((marks, next(members(nodes))) for marks, nodes in options if nodes)
            steps.append((before, marks, node))
            node = before
            # Arriving by a tail permits either way out, so prefer it.
            at_head = not (self._layers[position - 1][3] & self._passable) >> node & 1
        return steps[::-1]


def directed_path(graph: MixedGraph, source: int, targets: int, cut: int = 0) -> list[int]:
    """The nodes of a shortest directed path of one edge or more to any target; empty if there is none."""
    return shortest_path(graph.children, source, targets, cut)


def is_separated(graph: MixedGraph, xs: int, ys: int, given: int = 0, cut: int = 0) -> bool:
    """Whether `given` m-separates the two sets."""
    return not Walks(graph, xs, ~given, given, cut, ys).reached & ys


def minimal_separator(graph: MixedGraph, x: int, y: int, among: int = -1) -> int:
    """A part of `among` that separates the two, if any does, and from which nothing can be left out."""
    ends = 1 << x | 1 << y
    given = ancestors(graph, ends) & among & ~ends
    for node in members(given):
        if is_separated(graph, 1 << x, 1 << y, given & ~(1 << node)):
            given &= ~(1 << node)
    return given


def has_inducing_path(graph: MixedGraph, x: int, y: int, hidden: int = 0, fixed: int = 0, cut: int = 0) -> bool:
    """Whether no set of observed nodes separates x and y, when the `fixed` nodes are always conditioned on."""
    colliders = ancestors(graph, 1 << x | 1 << y | fixed, cut)
    return bool(Walks(graph, 1 << x, hidden, colliders, cut, 1 << y).reached >> y & 1)


def is_maximal(graph: MixedGraph) -> bool:
    """In an ancestral graph, an inducing path between two nodes that are apart runs through a spouse of each."""
    below = {a: descendants(graph, spouses) for a, spouses in enumerate(graph.spouses) if spouses}
    suspects = ((a, b) for a in below for b in members(below[a]) if a < b and below.get(b, 0) >> a & 1)
    return not any(not graph.adjacent(a, b) and has_inducing_path(graph, a, b) for a, b in suspects)
