"""One target's edges in the PAG, from as little of the graph as will do.

Each variable that matters gets its blanket, and its neighbours are sought within that, as in MMB-by-MMB (Xie and
others, ICML 2024). Hidden causes do not spoil a blanket, and it holds a separating set for every member that has one.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.zhang import ZHANG_RULES
from satcausal.learners.adjacency.separators import Given
from satcausal.learners.local.grow_shrink import iamb
from satcausal.learners.local.search import LocalSearch
from satcausal.learners.local.structure import LocalGraph


def local_fci(search: LocalSearch, target: int) -> LocalGraph:
    """Search outwards until the target's edges have no circle, or nothing is left that could settle one."""
    explored = _Explored(search)
    following: int | None = target
    while following is not None:
        search.run.report("Searching outwards", len(explored.blankets), 0)
        explored.add(following)
        nodes, graph, disputed = explored.pag()
        waiting = explored.bearing_on_target(nodes, graph)
        following = None if search.out_of_time() else next((n for n in waiting if n not in explored.blankets), None)
    marks = {nodes[place]: graph.marks(0, place) for place in graph.neighbours(0)}
    return LocalGraph(marks, explored.undecided[target], disputed, len(explored.blankets), hidden=True)


class _Explored:
    """The first of a pair to be explored decides whether it is joined."""

    def __init__(self, search: LocalSearch) -> None:
        self._search, self._names = search, search.test.names
        self.blankets: dict[int, Given] = {}
        self.undecided: dict[int, set[int]] = {}
        self._joined: set[Pair] = set()
        self._separators: dict[Pair, Given] = {}
        self._log_p = cache(lambda a, b, given: search.each([(a, b, given)])[0])

    def add(self, variable: int) -> None:
        search = self._search
        members, undecided, _ = iamb(search, variable)
        members = sorted(members, key=self._names.__getitem__)
        # The most dependent first, which finds separators sooner.
        members = [members[place] for place in np.argsort(search.given_set(variable, members), kind="stable")]
        self.blankets[variable], self.undecided[variable] = tuple(members), set(undecided)
        fresh = [member for member in members if not self._decided_by(member, variable)]
        left = [member for member in members if member in fresh or ordered(variable, member) in self._joined]
        for size in count():  # subsets of the neighbours are few, and separate nearly all that can be separated
            if not self._thin(variable, {member: left for member in fresh if member in left}, left, size):
                break
        # Only ancestors are ever needed, and they depend on one of the pair.
        pools = {
            member: [m for m in members if m in left or self.is_related(m, variable) or self.is_related(m, member)]
            for member in fresh
            if member in left
        }
        self._thin(variable, {member: pool for member, pool in pools.items() if len(pool) > len(left)}, left)
        self._joined.update(ordered(variable, member) for member in left if member not in self.undecided[variable])

    def _thin(self, variable: int, pools: dict[int, list[int]], left: list[int], size: int | None = None) -> bool:
        """Drop from `left` what a subset of its pool separates, and say whether larger subsets are left to try."""
        searches = [(member, variable, [m for m in pool if m != member]) for member, pool in pools.items()]
        found = self._search.separate(searches, None if size is None else [size])
        for member, (_, given, unfinished) in zip(pools, found, strict=True):
            if given is not None:
                self._separators[ordered(variable, member)] = given
                left.remove(member)
            elif unfinished:
                self.undecided[variable].add(member)
        return size is not None and size + 1 < len(left)

    def pag(self) -> tuple[list[int], MixedGraph, list[int]]:
        """The variables met, with the target first; their graph; and the target's neighbours whose marks clashed."""
        met = sorted({node for pair in self._joined for node in pair}, key=self._names.__getitem__)
        nodes = list(dict.fromkeys([next(iter(self.blankets)), *met]))
        place = {node: position for position, node in enumerate(nodes)}
        graph = MixedGraph(len(nodes), ((place[a], "o-o", place[b]) for a, b in self._joined))

        def on_path(path: Sequence[int]) -> bool | None:
            a, b, c = nodes[path[0]], nodes[path[-2]], nodes[path[-1]]
            return self._is_collider(*ordered(a, c), b)

        triples = Triples(on_path=on_path).judge(graph, lambda *triple: on_path(triple))
        clashes = apply_until_stable(graph, triples, (unshielded_colliders, *ZHANG_RULES))
        return nodes, graph, sorted({nodes[clash.b] for clash in clashes if clash.a == 0})

    def bearing_on_target(self, nodes: list[int], graph: MixedGraph) -> Iterator[int]:
        return (nodes[place] for place in _bearing_on_first(graph, lambda a, b: self.is_related(nodes[a], nodes[b])))

    def is_related(self, a: int, b: int) -> bool:
        return not self._separates(*ordered(a, b), ())

    def _decided_by(self, first: int, other: int) -> bool:
        return first in self.blankets and other not in self.undecided[first]

    def _separator(self, a: int, b: int) -> Given | None:
        """None until one of the two is explored."""
        if ordered(a, b) in self._separators:
            return self._separators[ordered(a, b)]
        ends = [(end, other) for end, other in ((a, b), (b, a)) if self._decided_by(end, other)]
        sets = (self.blankets[end] for end, other in ends if other not in self.blankets[end])
        return min(sets, key=lambda given: (len(given), [self._names[node] for node in given]), default=None)

    def _separates(self, a: int, b: int, given: Given) -> bool:
        return bool(self._log_p(a, b, given) >= self._search.log_alpha)

    def _is_collider(self, a: int, c: int, middle: int) -> bool | None:
        """A weak dependence passes for either, so it must also show once the middle is put in or taken out."""
        if (given := self._separator(a, c)) is None:  # two tests often spare exploring either end
            given = next((guess for guess in ((), (middle,)) if self._separates(a, c, guess)), None)
        if given is None or not self._log_p(a, c, tuple(sorted({*given} ^ {middle}))) < self._search.log_alpha:
            return None
        return middle not in given


def _bearing_on_first(graph: MixedGraph, is_related: Callable[[int, int], bool]) -> Iterator[int]:
    """The nodes whose neighbours could settle a circle on an edge of node 0, nearest first.

    Marks spread along ``o-o`` edges and round triangles, which makes a node `unsettled`. Otherwise a circle can
    only become a tail, by a second path from its node to the edge's other end.
    """
    ends = [other for other in sorted(graph.neighbours(0)) if "o" in graph.marks(0, other)]
    unsettled = [0, *ends] if ends else []
    for node in unsettled:
        circled = graph.matching(node, "o-*")
        yield from (node, *circled)
        further = [other for other in circled if not graph.has(node, "o->", other)] + graph.matching(node, "--o")
        for other in circled:
            if shared := sorted(graph.neighbours(node) & graph.neighbours(other)):
                further += [other, *shared]
        unsettled += [other for other in dict.fromkeys(further) if other not in unsettled]
    above, sources = list(unsettled), [node for node in unsettled if graph.matching(node, "o-*")]
    for node in above:
        for other in sorted(graph.neighbours(node)):
            is_above = other not in above and not graph.has(node, "*->", other)
            if is_above and any(is_related(other, source) for source in sources):
                above.append(other)
                yield other
