"""The solver's latest graph, and which constraints it breaks. Only what a change can reach is checked again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Step, Walks, descendants
from satcausal.solver.constraints import Ancestry, Connection, Constraint, Setting


class Lineage:
    """Each node's ancestors under one intervention, worked out when first asked for."""

    def __init__(self, graph: MixedGraph, cut: int) -> None:
        self._graph, self._cut = graph, cut
        self._above = [0] * graph.size

    def forget(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            self._above[node] = 0

    def above(self, nodes: int) -> int:
        found, known, parents = 0, self._above, self._graph.parents
        while nodes:
            node = nodes.bit_length() - 1
            if not known[node]:
                known[node] = closure(parents, 1 << node, self._cut) if parents[node] else 1 << node
            found |= known[node]
            nodes &= ~found
        return found


def inseparable_from(graph: MixedGraph, x: int, setting: Setting, lineage: Lineage) -> int:
    """The measured nodes that an inducing path joins to x."""
    cut, hidden = setting.cut, ~(setting.measured | setting.held)
    above = lineage.above(1 << x | setting.held)
    walks = Walks(graph, 1 << x, hidden, above, cut)
    found = walks.reached & setting.measured
    # Any other path goes on from a collider reached here, which must then be an ancestor of the far end.
    stopped = 0
    for node in members(walks.heads & ~above):
        if graph.children[node] and (graph.spouses[node] | graph.parents[node]) != 1 << x:
            stopped |= 1 << node
    if stopped and (ends := descendants(graph, stopped, cut) & setting.measured & ~found):
        for y in members(ends & Walks(graph, 1 << x, hidden, above | lineage.above(ends), cut).reached):
            found |= Walks(graph, 1 << x, hidden, above | lineage.above(1 << y), cut).reached & 1 << y
    return found


class Monitor:
    """`broken` holds the watched constraints that `graph` breaks, in force or not.

    `on_joined` hears of each pair that becomes inseparable in a setting with no constraint on it yet.
    """

    def __init__(
        self, size: int, settings: Iterable[Setting], on_joined: Callable[[Setting, int, int], object]
    ) -> None:
        self.graph = MixedGraph(size)
        self.broken: dict[int, Constraint] = {}
        self.work = 0
        self.inseparable = {setting: [0] * size for setting in settings}
        self._lineages = {setting.cut: Lineage(self.graph, setting.cut) for setting in self.inseparable}
        self._on_joined = on_joined
        self._by_pair: dict[tuple[Setting, int, int], list[Connection]] = defaultdict(list)
        self._by_node: list[list[Constraint]] = [[] for _ in range(size)]
        self._by_setting: dict[Setting, list[Constraint]] = defaultdict(list)

    def watch(self, constraint: Constraint) -> None:
        setting = constraint.setting
        if isinstance(constraint, Connection) and constraint.blocked >> constraint.x & 1:  # about any set
            x, y = sorted((constraint.x, constraint.y))
            self._by_pair[setting, x, y].append(constraint)
            self._note(constraint, bool(self.inseparable[setting][x] >> y & 1) == constraint.wanted)
            return
        for node in members(constraint.anchors if isinstance(constraint, Connection) else constraint.targets):
            self._by_node[node].append(constraint)
        self._by_setting[setting].append(constraint)
        self._recheck(constraint)

    def about_pair(self, a: int, b: int) -> list[Connection]:
        """The adjacencies and separations of a pair."""
        return [found for at in self.inseparable for found in self._by_pair.get((at, min(a, b), max(a, b)), ())]

    def move(self, toggled: Sequence[Step], reread: Sequence[Setting] = ()) -> None:
        """Toggle edges. `reread` are settings whose held variables have changed.

        Every node of a walk that counts is an ancestor of its anchors, so only anchors below a change can notice it.
        """
        graph, heads = self.graph, bitset(b for _, _, b in toggled)
        below = descendants(graph, heads)
        for edge in toggled:
            graph.toggle(*edge)
        below |= descendants(graph, heads)
        moved = list(members(below))
        for lineage in self._lineages.values():
            lineage.forget(moved)
        stale = {constraint.selector: constraint for node in moved for constraint in self._by_node[node]}
        for setting in self.inseparable:
            if below & setting.held or setting in reread:
                stale |= {constraint.selector: constraint for constraint in self._by_setting[setting]}
                self._rejoin(setting, setting.measured)
            else:
                self._rejoin(setting, below & setting.measured)
        for constraint in stale.values():
            self._recheck(constraint)

    def _rejoin(self, setting: Setting, nodes: int) -> None:
        inseparable = self.inseparable[setting]
        self.work += nodes.bit_count()
        for x in members(nodes):
            was, inseparable[x] = inseparable[x], inseparable_from(self.graph, x, setting, self._lineages[setting.cut])
            for y in members(was ^ inseparable[x]):
                inseparable[y] ^= 1 << x
                joined = not was >> y & 1
                key = (setting, x, y) if x < y else (setting, y, x)
                if key in self._by_pair:
                    for constraint in self._by_pair[key]:
                        self._note(constraint, joined == constraint.wanted)
                elif joined:
                    self._on_joined(*key)

    def _recheck(self, constraint: Constraint) -> None:
        if isinstance(constraint, Ancestry):
            above = self._lineages[constraint.setting.cut].above(constraint.goal)
            self._note(constraint, bool(above >> constraint.x & 1) == constraint.wanted)
        else:
            self._note(constraint, constraint.holds(self.graph))

    def _note(self, constraint: Constraint, holds: bool) -> None:
        if holds:
            self.broken.pop(constraint.selector, None)
        else:
            self.broken[constraint.selector] = constraint
