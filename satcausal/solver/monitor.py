"""The solver's latest graph, and which constraints it breaks. Only what a change can reach is checked again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.graphs.separation import Step, Walks, ancestors, descendants
from satcausal.solver.constraints import Ancestry, Connection, Constraint, Setting
from satcausal.solver.lineage import Lineage, inseparable

LINEAGES_A_WALK = 5


class Monitor:
    """`broken` holds the watched constraints that `graph` breaks, in force or not.

    `on_joined` hears of each pair that becomes inseparable in a setting with no constraint on it yet.
    """

    def __init__(
        self, size: int, settings: Iterable[Setting], on_joined: Callable[[Setting, int, int], object]
    ) -> None:
        self.graph = MixedGraph(size)
        self.broken: dict[int, Constraint] = {}
        self.work = 0.0
        self.inseparable = {setting: [0] * size for setting in settings}
        self._lineages = {setting.cut: Lineage(self.graph, setting.cut) for setting in self.inseparable}
        for lineage in self._lineages.values():
            lineage.renew(range(size), ())
        self._on_joined = on_joined
        self._by_pair: dict[tuple[Setting, int, int], list[Connection]] = defaultdict(list)
        self._by_anchor: list[list[Connection]] = [[] for _ in range(size)]
        self._ancestries: dict[tuple[int, int, int], dict[int, Constraint]] = defaultdict(dict)  # cut, x, target
        self._watched_above = {cut: [0] * size for cut in self._lineages}
        self._by_setting: dict[Setting, list[Constraint]] = defaultdict(list)

    def watch(self, constraint: Constraint) -> None:
        setting = constraint.setting
        if isinstance(constraint, Connection) and constraint.is_about_any_set:
            x, y = sorted((constraint.x, constraint.y))
            self._by_pair[setting, x, y].append(constraint)
            self._note(constraint, bool(self.inseparable[setting][x] >> y & 1) == constraint.wanted)
            return
        if isinstance(constraint, Connection):
            for node in members(constraint.anchors):
                self._by_anchor[node].append(constraint)
        else:
            for node in members(constraint.targets):
                self._ancestries[setting.cut, constraint.x, node][constraint.selector] = constraint
                self._watched_above[setting.cut][node] |= 1 << constraint.x
        self._by_setting[setting].append(constraint)
        self._recheck(constraint)

    def move(self, toggled: Sequence[Step], reread: Sequence[Setting] = ()) -> None:
        """Toggle edges. `reread` are settings whose held variables have changed.

        Every node of a walk that counts is an ancestor of its anchors, so only anchors below a change can notice it.
        Of those, the ends of an inducing path do only if their ancestors change, or if a walk links them to the change.
        """
        graph = self.graph
        for edge in toggled:
            graph.toggle(*edge)
        # A path that has gone is still there from its last changed edge on, and up to its first.
        below = descendants(graph, bitset(b for _, _, b in toggled))
        ends = bitset(end for a, _, b in toggled for end in (a, b))
        renewed = self._renew_lineages([(a, b) for a, marks, b in toggled if marks == "-->"])
        stale: dict[int, Constraint] = {
            connection.selector: connection for node in members(below) for connection in self._by_anchor[node]
        }
        for cut, changed in renewed.items():
            watched, ancestries = self._watched_above[cut], self._ancestries
            for node, gained_or_lost in changed.items():
                for x in members(gained_or_lost & watched[node]):
                    stale |= ancestries[cut, x, node]
        moved = {cut: bitset(changed) | ends for cut, changed in renewed.items()}
        for setting in self.inseparable:
            if below & setting.held or setting in reread:
                stale |= {constraint.selector: constraint for constraint in self._by_setting[setting]}
                self._rejoin(setting, setting.measured)
            elif nodes := below & setting.measured:
                if nodes & ~(sure := moved[setting.cut]):
                    hidden = ~(setting.measured | setting.held)
                    nodes &= sure | Walks(graph, ends, hidden, -1, setting.cut).reached
                self._rejoin(setting, nodes)
        for constraint in stale.values():
            self._recheck(constraint)

    def _renew_lineages(self, arrows: Sequence[Pair]) -> dict[int, dict[int, int]]:
        """For each cut, how these toggled arrows have changed each node's ancestors."""
        below = list(members(descendants(self.graph, bitset(b for _, b in arrows))))
        above = list(members(ancestors(self.graph, bitset(a for a, _ in arrows))))
        self.work += len(below) * len(self._lineages) / LINEAGES_A_WALK
        return {cut: lineage.renew(below, above) for cut, lineage in self._lineages.items()}

    def _rejoin(self, setting: Setting, nodes: int) -> None:
        known, lineage = self.inseparable[setting], self._lineages[setting.cut]
        self.work += 1 + nodes.bit_count()
        for x, found in inseparable(self.graph, nodes, setting, lineage).items():
            if lost := known[x] & ~(found | nodes):
                found |= lost & lineage.below(1 << x)
            was, known[x] = known[x], found
            for y in members(was ^ found):
                known[y] ^= 1 << x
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
