"""The MAGs that one PAG stands for."""

from collections.abc import Iterator
from itertools import combinations

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.graphs.equivalence import true_triples
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.graphs.partial_mag import PartialMag, take_step
from satcausal.graphs.separation import descendants, is_maximal

KINDS_UNDER = {"o-o": EDGE_KINDS, "o->": ("-->", "<->"), "<-o": ("<--", "<->")} | {kind: (kind,) for kind in EDGE_KINDS}
"""For each edge of a complete PAG without selection bias, the edges that its MAGs have."""


def one_mag(pag: MixedGraph) -> MixedGraph | None:
    """A MAG of a complete PAG, or None if the graph is the PAG of no MAG without selection bias.

    Circles facing an arrowhead become tails, and the o-o edges are directed in the order of a maximum cardinality
    search, which adds no collider (Zhang, Artificial Intelligence 172, 2008, theorem 2).
    """
    edges = pag.edges()
    if any(marks not in KINDS_UNDER for _, marks, _ in edges):
        return None
    mag = MixedGraph(pag.size, ((a, KINDS_UNDER[marks][0], b) for a, marks, b in edges if marks != "o-o"))
    circles = {node: bitset(pag.matching(node, "o-o")) for node in range(pag.size)}
    placed = 0
    while circles:
        node = max(circles, key=lambda node: (circles[node] & placed).bit_count())
        for parent in members(circles.pop(node) & placed):
            mag.add(parent, "-->", node)
        placed |= 1 << node
    same_colliders = true_triples(mag).colliders == true_triples(pag).colliders
    return mag if same_colliders and _is_ancestral(mag) and is_maximal(mag) else None


def any_mag(pag: MixedGraph, run: Run) -> MixedGraph | None:
    """As `one_mag`, but also for a PAG with marks that knowledge added, which may need a search."""
    if any(marks not in KINDS_UNDER for _, marks, _ in pag.edges()):
        return None
    return one_mag(pag) or next(mags_of(confined_to(PartialMag(pag.size), pag), run), None)


def confined_to(draft: PartialMag, pag: MixedGraph) -> PartialMag:
    """A copy of the draft that allows only the PAG's adjacencies, marks and non-colliders."""
    draft = draft.copy()
    for a, b in combinations(range(pag.size), 2):
        draft.decide((a, b), pag.adjacent(a, b))
    for a, marks, b in pag.edges():
        for kind in set(EDGE_KINDS).difference(KINDS_UNDER[marks]):
            draft.forbid(a, kind, b)
    for triple in set(pag.unshielded_triples()) - true_triples(pag).colliders:
        draft.decide(triple, False)
    return draft


def mags_of(confined: PartialMag, run: Run) -> Iterator[MixedGraph]:
    """Every MAG that a draft with settled adjacencies allows."""
    stack = [confined.copy()]
    while stack:
        take_step(run, confined.size)
        draft = stack.pop()
        if not draft.settle():
            continue
        options = draft.options
        if pair := next((pair for pair in options.pairs() if len(options.between(*pair)) > 1), None):
            for kind in reversed(options.between(*pair)):
                stack.append(draft.copy())
                stack[-1].require(pair[0], kind, pair[1])
        elif is_maximal(options):
            yield options


def refined(pag: MixedGraph, start: PartialMag, run: Run) -> tuple[MixedGraph, MixedGraph] | None:
    """The PAG of just those MAGs that `start` allows, and every edge that one of them has. None if there are none."""
    confined = confined_to(start, pag)
    if not confined.settle():
        return None
    seen = MixedGraph(pag.size)
    for a, kind, b in confined.options.edges():
        if not seen.has(a, kind, b):
            trial = confined.copy()
            trial.require(a, kind, b)
            if mag := next(mags_of(trial, run), None):
                for edge in mag.edges():
                    seen.add(*edge)
    if seen.pairs() != pag.pairs():
        return None
    return MixedGraph(pag.size, ((a, _shared_marks(seen.between(a, b)), b) for a, b in pag.pairs())), seen


def possible_edges(pag: MixedGraph) -> MixedGraph:
    """Every edge that some MAG of a complete PAG has."""
    return MixedGraph(pag.size, ((a, kind, b) for a, marks, b in pag.edges() for kind in KINDS_UNDER[marks]))


def possible_effects(pag: MixedGraph) -> list[int]:
    """For each node, itself and all that a possibly directed path reaches. It is an ancestor of no others."""
    onward = [bitset(pag.neighbours(node)) & ~bitset(pag.matching(node, "<-*")) for node in range(pag.size)]
    return [closure(onward, 1 << node) for node in range(pag.size)]


def _shared_marks(kinds: list[str]) -> str:
    left, right = ({kind[end] for kind in kinds} for end in (0, 2))
    return f"{left.pop() if len(left) == 1 else 'o'}-{right.pop() if len(right) == 1 else 'o'}"


def _is_ancestral(graph: MixedGraph) -> bool:
    return not any(
        descendants(graph, children) & (1 << node | graph.spouses[node]) for node, children in enumerate(graph.children)
    )
