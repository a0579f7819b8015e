"""The one loop that applies orientation rules until none fires, and Meek's rules (UAI 1995)."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph, Pair, mirrored
from satcausal.graphs.separation import arrows_on_cycles

Triple = tuple[int, int, int]


class Orientation(NamedTuple):
    """The conclusion `a pattern b`, with the rule and the nodes that gave it."""

    a: int
    pattern: str
    b: int
    rule: str
    because: tuple[int, ...] = ()


@dataclass
class Triples:
    """What the tests say about colliders. Unshielded triples in neither set are non-colliders.

    A triple has its smaller end first. `on_path` tells whether the last but one node of a discriminating path is
    a collider on it, or None if the tests cannot say.
    """

    colliders: set[Triple] = field(default_factory=set)
    ambiguous: set[Triple] = field(default_factory=set)
    on_path: Callable[[Sequence[int]], bool | None] = lambda path: None

    def judge(self, graph: MixedGraph, is_collider: Callable[[int, int, int], bool | None]) -> "Triples":
        """Take in each unshielded triple of the graph. A verdict of None makes it ambiguous."""
        for a, b, c in graph.unshielded_triples():
            if (verdict := is_collider(a, b, c)) is not False:
                (self.colliders if verdict else self.ambiguous).add((a, b, c))
        return self

    def doubt(self, triples: set[Triple]) -> None:
        self.colliders -= triples
        self.ambiguous |= triples

    def is_unshielded(self, graph: MixedGraph, a: int, b: int, c: int) -> bool:
        """Whether a and c are known to be apart, with b's role between them not in doubt."""
        return a != c and not graph.adjacent(a, c) and (min(a, c), b, max(a, c)) not in self.ambiguous

    def is_non_collider(self, graph: MixedGraph, a: int, b: int, c: int) -> bool:
        return self.is_unshielded(graph, a, b, c) and (min(a, c), b, max(a, c)) not in self.colliders


Rule = Callable[[MixedGraph, Triples], Iterable[Orientation]]
Objections = Callable[[MixedGraph, MixedGraph, set[Pair]], set[Pair]]
"""From the graph before and after a step, and the pairs that it changed, those whose change must be undone."""


def unshielded_colliders(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """a *-* b *-* c gives a *-> b <-* c when no set with b separates a and c."""
    for a, b, c in sorted(triples.colliders):
        yield Orientation(a, "*->", b, "collider", (a, b, c))
        yield Orientation(c, "*->", b, "collider", (a, b, c))


def apply_until_stable(
    graph: MixedGraph,
    triples: Triples,
    rules: Sequence[Rule],
    *,
    partial_dag: bool = False,
    applied: list[Orientation] | None = None,
    objections: Objections | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> list[Orientation]:
    """Orient the graph in place, and return the conclusions that clashed and were not applied.

    All matches of a rule are applied together, so the node order does not matter. Only circles are rewritten; in a
    `partial_dag`, only undirected edges, and never so as to close a directed cycle. `applied` collects the
    conclusions that set a mark. Conclusions are listed with the smaller node first.
    """
    refused: list[Orientation] = []
    disputed: set[Pair] = set()
    apply = _direct if partial_dag else _fill_circles
    position = 0
    while position < len(rules) and not stop():
        by_pair: dict[Pair, dict[str, Orientation]] = defaultdict(dict)
        for a, pattern, b, rule, because in rules[position](graph, triples):
            if a > b:
                a, pattern, b = b, mirrored(pattern), a
            if (a, b) not in disputed and not graph.has(a, pattern, b) and pattern not in by_pair[a, b]:
                by_pair[a, b][pattern] = Orientation(a, pattern, b, rule, because)
        before = graph.copy() if objections and by_pair else graph
        clashing = apply(graph, by_pair) if by_pair else set()
        while objections and by_pair and (undone := objections(before, graph, by_pair.keys() - clashing)):
            for a, b in undone:
                graph.orient(a, before.marks(a, b), b)
            clashing |= undone
        disputed |= clashing
        refused += [found for pair in sorted(clashing) for found in by_pair[pair].values()]
        if applied is not None:
            applied += [found for pair, some in by_pair.items() if pair not in clashing for found in some.values()]
        if position == 0 and rules[0] is unshielded_colliders:
            rules = rules[1:]  # what it concludes does not depend on the marks
        else:
            position = 0 if len(clashing) < len(by_pair) else position + 1
    return refused


def _fill_circles(graph: MixedGraph, by_pair: Mapping[Pair, Collection[str]]) -> set[Pair]:
    clashing = set()
    for (a, b), conclusions in by_pair.items():
        patterns = [graph.marks(a, b), *conclusions]
        left, right = ({pattern[end] for pattern in patterns} - {"*", "o"} or {"o"} for end in (0, 2))
        if len(left) == len(right) == 1:
            graph.orient(a, f"{left.pop()}-{right.pop()}", b)
        else:
            clashing.add((a, b))
    return clashing


def _direct(graph: MixedGraph, by_pair: Mapping[Pair, Collection[str]]) -> set[Pair]:
    arrows = set()
    for (a, b), conclusions in by_pair.items():
        forward = {pattern[2] == ">" for pattern in conclusions}
        if len(forward) == 1 and graph.has(a, "---", b):
            tail, head = (a, b) if forward.pop() else (b, a)
            graph.orient(tail, "-->", head)
            arrows.add((tail, head))
    on_cycles = arrows & arrows_on_cycles(graph) if arrows else arrows
    for a, b in on_cycles:
        graph.orient(a, "---", b)
    return by_pair.keys() - {(min(arrow), max(arrow)) for arrow in arrows - on_cycles}


def _undirected(graph: MixedGraph) -> Iterator[tuple[int, int]]:
    return ((a, b) for a, others in enumerate(graph.undirected) if others for b in members(others))


def no_new_collider(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R1: c --> a --- b with c, b apart gives a --> b; the reverse would be a collider that the tests ruled out."""
    for a, b in _undirected(graph):
        for c in members(graph.parents[a]):
            if triples.is_non_collider(graph, c, a, b):
                yield Orientation(a, "-->", b, "Meek 1", (c, a, b))
                break


def no_cycle(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R2: a --> c --> b gives a --> b; the reverse would close a cycle."""
    for a, b in _undirected(graph):
        for c in members(graph.children[a] & graph.parents[b]):
            yield Orientation(a, "-->", b, "Meek 2", (a, c, b))


def two_routes(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R3: a --- c --> b and a --- d --> b with c, d apart give a --> b; else a would be their collider."""
    for a, b in _undirected(graph):
        for c, d in combinations(members(graph.undirected[a] & graph.parents[b]), 2):
            if triples.is_non_collider(graph, c, a, d):
                yield Orientation(a, "-->", b, "Meek 3", (c, a, d, b))
                break


def long_route(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R4: a --- c --> d --> b with c, b apart and a, d adjacent gives a --> b; else a would be their collider."""
    for a, b in _undirected(graph):
        for d in members(graph.parents[b]):
            for c in members(graph.parents[d] & graph.undirected[a]):
                if graph.adjacent(a, d) and triples.is_non_collider(graph, c, a, b):
                    yield Orientation(a, "-->", b, "Meek 4", (a, c, d, b))


MEEK_RULES: tuple[Rule, ...] = (no_new_collider, no_cycle, two_routes, long_route)
"""They complete a partly directed graph. The last matters only with outside knowledge."""
