"""The one graph type: DAGs, CPDAGs, MAGs, PAGs and causal graphs with hidden common causes.

An edge is written as three characters, as in ``o->``: the mark at the first node, ``-``, and the mark at the
second. In a pattern, ``*`` stands for any mark.
"""

from collections.abc import Iterable, Iterator, KeysView, Sequence
from itertools import filterfalse, product
from typing import TypeVar

EDGE_KINDS = ("-->", "<--", "<->")
"""The edges that a causal graph or a MAG can have."""
_KINDS = [f"{left}-{right}" for left, right in product("-<o", "->o")]
_BIT = {marks: 1 << place for place, marks in enumerate(_KINDS)}
_MARKS = {bit: marks for marks, bit in _BIT.items()}
_PATTERNS = {
    f"{left}-{right}": sum(bit for marks, bit in _BIT.items() if left in ("*", marks[0]) and right in ("*", marks[2]))
    for left, right in product("-<o*", "->o*")
}
_MIRRORED = {marks: marks[::-1].translate(str.maketrans("<>", "><")) for marks in _PATTERNS}


def mirrored(marks: str) -> str:
    """The same edge, or pattern, read from its other end."""
    return _MIRRORED[marks]


Pair = tuple[int, int]
Node = TypeVar("Node", int, str)


def ordered(a: Node, b: Node) -> tuple[Node, Node]:
    return (a, b) if a < b else (b, a)


class MixedGraph:
    """Nodes are 0 to size - 1. A pair may carry several edges, such as both ``-->`` and ``<->``.

    `parents`, `children`, `spouses` (``<->``) and `undirected` (``---``) hold one bitset a node; do not write to them.
    """

    def __init__(self, size: int, edges: Iterable[tuple[int, str, int]] = ()) -> None:
        self.size = size
        self._kinds: list[dict[int, int]] = [{} for _ in range(size)]
        self.parents = [0] * size
        self.children = [0] * size
        self.spouses = [0] * size
        self.undirected = [0] * size
        for a, marks, b in edges:
            self.add(a, marks, b)

    @classmethod
    def joining(cls, neighbours: Iterable[Iterable[int]]) -> "MixedGraph":
        """The graph of ``o-o`` edges in which each node has these neighbours. They must be mutual."""
        kinds = [dict.fromkeys(around, _BIT["o-o"]) for around in neighbours]
        graph = cls(len(kinds))
        graph._kinds = kinds
        return graph

    def add(self, a: int, marks: str, b: int) -> None:
        """Add an edge beside any that the pair has."""
        if not self.has(a, marks, b):
            self.toggle(a, marks, b)

    def remove(self, a: int, b: int) -> None:
        """Remove every edge between the pair."""
        for marks in self.between(a, b):
            self.toggle(a, marks, b)

    def orient(self, a: int, pattern: str, b: int) -> None:
        """Rewrite the marks of the pair's only edge; ``*`` keeps a mark."""
        old = self.marks(a, b)
        left, right = old[0] if pattern[0] == "*" else pattern[0], old[2] if pattern[2] == "*" else pattern[2]
        self.toggle(a, old, b)
        self.toggle(a, f"{left}-{right}", b)

    def toggle(self, a: int, marks: str, b: int) -> None:
        """Add this edge if it is missing, and remove it if it is there."""
        for here, seen, there in ((a, marks, b), (b, _MIRRORED[marks], a)):
            if kinds := self._kinds[here].get(there, 0) ^ _BIT[seen]:
                self._kinds[here][there] = kinds
            else:
                del self._kinds[here][there]
            if seen == "-->":
                self.children[here] ^= 1 << there
            elif seen == "<--":
                self.parents[here] ^= 1 << there
            elif seen == "<->":
                self.spouses[here] ^= 1 << there
            elif seen == "---":
                self.undirected[here] ^= 1 << there

    def has(self, a: int, pattern: str, b: int) -> bool:
        return bool(self._kinds[a].get(b, 0) & _PATTERNS[pattern])

    def adjacent(self, a: int, b: int) -> bool:
        return b in self._kinds[a]

    def marks(self, a: int, b: int) -> str:
        """The pair's only edge, read from a to b."""
        return _MARKS[self._kinds[a][b]]

    def between(self, a: int, b: int) -> list[str]:
        """Every edge of the pair, read from a to b."""
        kinds = self._kinds[a].get(b, 0)
        return [_MARKS[kinds]] if kinds in _MARKS else [marks for marks, bit in _BIT.items() if kinds & bit]

    def neighbours(self, a: int) -> KeysView[int]:
        """A live view of the adjacent nodes, in no fixed order."""
        return self._kinds[a].keys()

    def matching(self, a: int, pattern: str) -> list[int]:
        """Each b, in rising order, for which the graph has `a pattern b`."""
        wanted = _PATTERNS[pattern]
        return sorted(b for b, kinds in self._kinds[a].items() if kinds & wanted)

    def pairs(self) -> list[tuple[int, int]]:
        """The adjacent pairs, sorted, with the smaller node first."""
        return [(a, b) for a in range(self.size) for b in sorted(self._kinds[a]) if a < b]

    def edges(self) -> list[tuple[int, str, int]]:
        return [(a, marks, b) for a, b in self.pairs() for marks in self.between(a, b)]

    def forward_edges(self) -> list[tuple[int, str, int]]:
        """As `edges`, with each arrow read from its tail."""
        return [(b, "-->", a) if marks == "<--" else (a, marks, b) for a, marks, b in self.edges()]

    def unshielded_triples(self) -> Iterator[tuple[int, int, int]]:
        """Each a, b, c with a < c, where b is adjacent to both and they are not to each other."""
        for b in range(self.size):
            around = sorted(self._kinds[b])
            for place, a in enumerate(around, 1):
                for c in filterfalse(self._kinds[a].__contains__, around[place:]):
                    yield a, b, c

    @classmethod
    def from_named(cls, edges: Iterable[Sequence[str]], names: Sequence[str]) -> "MixedGraph":
        node = {name: position for position, name in enumerate(names)}
        return cls(len(node), ((node[a], marks, node[b]) for a, marks, b in edges))

    def named(self, names: Sequence[str]) -> list[tuple[str, str, str]]:
        return [(names[a], marks, names[b]) for a, marks, b in self.edges()]

    def copy(self) -> "MixedGraph":
        twin = MixedGraph(0)
        twin.size, twin._kinds = self.size, [kinds.copy() for kinds in self._kinds]
        twin.parents, twin.children = self.parents.copy(), self.children.copy()
        twin.spouses, twin.undirected = self.spouses.copy(), self.undirected.copy()
        return twin

    def with_marks(self, marks: str) -> "MixedGraph":
        """The same adjacencies, each as one edge with these marks."""
        if marks == "o-o":
            return MixedGraph.joining(self._kinds)
        graph = MixedGraph(self.size)
        for a, b in self.pairs():
            graph.toggle(a, marks, b)
        return graph

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixedGraph) and self._kinds == other._kinds

    def __repr__(self) -> str:
        return f"MixedGraph({self.size}, {self.edges()})"
