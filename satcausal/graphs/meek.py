"""Meek's rules (UAI 1995), which complete a partly directed graph. R4 matters only with outside knowledge."""

from collections.abc import Iterator
from itertools import combinations

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Orientation, Rule, Triples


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
