"""The direct causes and effects of one target: its edges in the CPDAG, from as little of the graph as will do."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable, unshielded_colliders
from satcausal.learners.local.candidates import hiton, max_min
from satcausal.learners.local.neighbourhoods import Neighbourhoods
from satcausal.learners.local.search import LocalSearch


class LocalGraph(NamedTuple):
    """`marks` are read from the target to each neighbour. `disputed` neighbours were claimed as both kinds.

    With `hidden` common causes allowed, the marks are a PAG's.
    """

    marks: dict[int, str]
    undecided: set[int]
    disputed: list[int]
    explored: int
    hidden: bool = False


def pcd_by_pcd(search: LocalSearch, target: int) -> LocalGraph:
    """Search outwards, reading colliders off the separating sets (Yin and others, JMLR W&CP 3, 2008)."""
    around = Neighbourhoods(search, max_min)
    is_collider = cache(partial(_by_separator, around))
    return _spread(around, target, lambda a, b, c, centres: is_collider(a, b, c))


def cmb(search: LocalSearch, target: int) -> LocalGraph:
    """Test how each centre changes the dependence between two of its neighbours (Gao and Ji, NIPS 2015).

    Its two tests can both fail where the pair has another common child. Their separating set then decides.
    """
    around = Neighbourhoods(search, hiton)

    @cache
    def blanket(variable: int) -> set[int]:
        return set(around.blankets([variable])[0].variables)

    def given_and_not(a: int, b: int, c: int, given: set[int]) -> bool | None:
        without, with_it = search.each([(a, c, sorted(given)), (a, c, sorted(given | {b}))])
        if without >= search.log_alpha > with_it:
            return True
        return False if with_it >= search.log_alpha > without else None

    @cache
    def is_collider(a: int, b: int, c: int) -> bool | None:
        verdict = given_and_not(a, b, c, set())
        if verdict is None:
            verdict = given_and_not(a, b, c, blanket(a) - {b, c})
        return _by_separator(around, a, b, c) if verdict is None else verdict

    return _spread(around, target, lambda a, b, c, centres: is_collider(a, b, c) if b in centres else None)


def _by_separator(around: Neighbourhoods, a: int, b: int, c: int) -> bool | None:
    """A weak dependence often vanishes without b, so a collider must also show by making the pair dependent."""
    given = around.separator(a, c)
    if given is None or b in given:
        return None if given is None else False
    return True if around.search.each([(a, c, (*given, b))])[0] < around.search.log_alpha else None


def _spread(
    around: Neighbourhoods, target: int, classify: Callable[[int, int, int, list[int]], bool | None]
) -> LocalGraph:
    """Make centres of the variables that undirected edges join to the target, nearest first, until none is left."""
    search, centres = around.search, [target]

    def is_collider(a: int, b: int, c: int) -> bool | None:
        return classify(nodes[a], nodes[b], nodes[c], centres)

    while True:
        search.run.report("Searching outwards", len(centres), 0)
        around.settle(centres)
        # Only searched variables are nodes, so a missing edge is a tested non-adjacency and never a gap.
        nodes = list(dict.fromkeys([target, *around.searched]))
        graph = _skeleton(around, nodes)
        triples = Triples().judge(graph, is_collider)
        clashes = apply_until_stable(graph, triples, (unshielded_colliders, *MEEK_RULES), partial_dag=True)
        following = next((nodes[place] for place in _joined_undirected(graph) if nodes[place] not in centres), None)
        if following is None or search.out_of_time():
            marks = {nodes[place]: graph.marks(0, place) for place in graph.neighbours(0)}
            disputed = {nodes[clash.b] for clash in clashes if clash.a == 0 and graph.has(0, "---", clash.b)}
            return LocalGraph(marks, around.searched[target].undecided, sorted(disputed), len(around.searched))
        centres.append(following)


def _skeleton(around: Neighbourhoods, nodes: list[int]) -> MixedGraph:
    place = {node: position for position, node in enumerate(nodes)}
    return MixedGraph(
        len(nodes),
        (
            (place[node], "---", place[member])
            for node in nodes
            for member in around.searched[node].members
            if member in place and around.separator(node, member) is None
        ),
    )


def _joined_undirected(graph: MixedGraph) -> list[int]:
    """The nodes that undirected paths from node 0 reach, nearest first."""
    reached = [0]
    for node in reached:
        reached.extend(other for other in graph.matching(node, "---") if other not in reached)
    return reached
