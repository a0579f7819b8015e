"""Zhang's ten rules (Artificial Intelligence 172, 2008), which complete a PAG. R5 to R7 need selection bias."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Orientation, Rule, Triples


def _edges(graph: MixedGraph, pattern: str) -> Iterator[tuple[int, int]]:
    return ((a, b) for a in range(graph.size) for b in graph.matching(a, pattern))


def away_from_collider(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R1: a *-> b o-* c with a, c apart gives b --> c; an arrowhead at b would be a collider ruled out."""
    for b, c in _edges(graph, "o-*"):
        for a in graph.matching(b, "<-*"):
            if triples.is_unshielded(graph, a, b, c):
                yield Orientation(b, "-->", c, "R1", (a, b, c))


def away_from_ancestor(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R2: a --> b *-> c or a *-> b --> c gives a *-> c; c cannot be an ancestor of a."""
    for a, c in _edges(graph, "*-o"):
        for b in graph.matching(a, "*->"):
            if graph.has(b, "-->", c) or (graph.has(a, "-->", b) and graph.has(b, "*->", c)):
                yield Orientation(a, "*->", c, "R2", (a, b, c))


def double_triangle(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R3: a *-> b <-* c and a *-o d o-* c with a, c apart give d *-> b; d is an ancestor of a or c, and b is not."""
    for d, b in _edges(graph, "*-o"):
        sides = [side for side in graph.matching(d, "o-*") if graph.has(side, "*->", b)]
        for a, c in combinations(sides, 2):
            if triples.is_unshielded(graph, a, d, c):
                yield Orientation(d, "*->", b, "R3", (a, d, c, b))


def discriminating_paths(graph: MixedGraph, b: int, c: int) -> Iterator[tuple[int, ...]]:
    """Paths d, ..., a, b, c, shortest first, where d and c are apart and each node between d and b is a collider
    and a parent of c."""
    queue: deque[tuple[int, ...]] = deque((a, b, c) for a in graph.matching(b, "*->") if graph.has(a, "-->", c))
    seen = {b, c, *(path[0] for path in queue)}
    while queue:
        path = queue.popleft()
        for d in graph.matching(path[0], "<-*"):
            if d in seen:
                continue
            if not graph.adjacent(d, c):
                yield (d, *path)
            elif graph.has(d, "-->", c) and graph.has(path[0], "*->", d):
                seen.add(d)
                queue.append((d, *path))


def discriminated(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R4: on a discriminating path, b is a collider exactly when it is not needed to separate the ends."""
    for b, c in _edges(graph, "o-*"):
        for path in discriminating_paths(graph, b, c):
            if (collider := triples.on_path(path)) is not None:
                yield Orientation(b, "<->" if collider else "-->", c, "R4", path)
                if collider:
                    yield Orientation(path[-3], "<->", b, "R4", path)
                break


def _uncovered_walks(
    graph: MixedGraph, triples: Triples, a: int, b: int, allowed: Callable[[int, int], bool]
) -> Iterator[tuple[int, ...]]:
    """Walks a, b, ... over allowed edges with every triple unshielded: one for each edge that they can end on.

    The rules' proofs hold for walks as for paths, and walks are found in polynomial time.
    """
    queue: deque[tuple[int, ...]] = deque([(a, b)])
    seen = {(a, b)}
    while queue:
        walk = queue.popleft()
        yield walk
        before, last = walk[-2:]
        for after in sorted(graph.neighbours(last)):
            new = after != a and (last, after) not in seen
            if new and allowed(last, after) and triples.is_unshielded(graph, before, last, after):
                seen.add((last, after))
                queue.append((*walk, after))


def reached_by_first_step(graph: MixedGraph, triples: Triples, a: int) -> dict[int, set[int]]:
    """For each first step from a, the nodes that uncovered, potentially directed paths reach through it."""

    def forward(u: int, v: int) -> bool:
        marks = graph.marks(u, v)
        return marks[0] != "<" and marks[2] != "-"

    firsts = [b for b in sorted(graph.neighbours(a)) if forward(a, b)]
    return {b: {walk[-1] for walk in _uncovered_walks(graph, triples, a, b, forward)} for b in firsts}


def circle_cycle(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R5: an uncovered cycle of o-o edges is undirected; any arrowhead would spread round it into a cycle."""
    for a, b in _edges(graph, "o-o"):
        for c in graph.matching(a, "o-o"):
            if a < b and triples.is_unshielded(graph, b, a, c):
                for walk in _uncovered_walks(graph, triples, a, c, lambda u, v: graph.has(u, "o-o", v)):
                    if walk[-1] == b and triples.is_unshielded(graph, walk[-2], b, a):
                        yield from (Orientation(u, "---", v, "R5", walk) for u, v in pairwise((*walk, a)))
                        break


def beside_undirected(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R6: a --- b o-* c gives a tail at b; no arrowhead meets an undirected edge."""
    for b, c in _edges(graph, "o-*"):
        for a in members(graph.undirected[b]):
            yield Orientation(b, "--*", c, "R6", (a, b, c))


def beside_tail(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R7: a --o b o-* c with a, c apart gives a tail at b, by R1 or by R6, whichever the circle hides."""
    for a, b in _edges(graph, "--o"):
        for c in graph.matching(b, "o-*"):
            if triples.is_unshielded(graph, a, b, c):
                yield Orientation(b, "--*", c, "R7", (a, b, c))


def known_ancestor(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R8: a --> b --> c or a --o b --> c turns a o-> c into a --> c."""
    for a, c in _edges(graph, "o->"):
        for b in members(graph.parents[c]):
            if graph.has(a, "-->", b) or graph.has(a, "--o", b):
                yield Orientation(a, "-->", c, "R8", (a, b, c))


def uncovered_route(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R9: a o-> c is a --> c if an arrowhead at a would, by R1, direct a second route from a to c."""
    for a in range(graph.size):
        if heads := graph.matching(a, "o->"):
            for b, reached in reached_by_first_step(graph, triples, a).items():
                for c in heads:
                    if c in reached and triples.is_unshielded(graph, b, a, c):
                        yield Orientation(a, "-->", c, "R9", (a, b, c))


def two_uncovered_routes(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
    """R10: a o-> c is a --> c if a, being no collider, must direct one of two routes to parents of c."""
    for a, c in _edges(graph, "o->"):
        if graph.parents[c].bit_count() > 1:
            parents = set(members(graph.parents[c]))
            routes = [(b, reached & parents) for b, reached in reached_by_first_step(graph, triples, a).items()]
            for (b, via_b), (d, via_d) in combinations(routes, 2):
                if via_b and via_d and len(via_b | via_d) > 1 and triples.is_unshielded(graph, b, a, d):
                    yield Orientation(a, "-->", c, "R10", (b, a, d, c))


ARROWHEAD_RULES: tuple[Rule, ...] = (away_from_collider, away_from_ancestor, double_triangle, discriminated)
SELECTION_RULES: tuple[Rule, ...] = (circle_cycle, beside_undirected, beside_tail)
TAIL_RULES: tuple[Rule, ...] = (known_ancestor, uncovered_route, two_uncovered_routes)
ZHANG_RULES = ARROWHEAD_RULES + SELECTION_RULES + TAIL_RULES
