"""What findings force by plain steps, much as FCI's rules do. A search would find each, but many times more slowly.

The steps are sound and not complete: what they leave is left to the search.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.separation import Step, Walks, ancestors
from satcausal.records.findings import Kind
from satcausal.solver.constraints import Ancestry, Constraint, Setting
from satcausal.solver.lineage import Lineage

NODES_A_STEP = 20
WORTH_NARROWING = 60
"""Where walks reach more nodes than this, the ancestors that their ends may have are too many to stop them."""
MOST_MET = 20
"""Walks that meet more measured nodes at once have passed a rarely measured one, and are left to the search."""
Fact = tuple[Kind, int, int]
AreSeparated = Callable[[Setting, int, int], bool]


class Deduction:
    """`upper` has every edge that a fitting graph may have. The constraints, and the separations named, all hold."""

    def __init__(
        self, upper: MixedGraph, constraints: Iterable[Constraint], known: Iterable[Fact], are_separated: AreSeparated
    ) -> None:
        self._upper, self._are_separated, size = upper.copy(), are_separated, upper.size
        self.steps = upper.size
        """How many were taken, each about as long as a walk."""
        self._adjacent: dict[Setting, list[int]] = defaultdict(lambda: [0] * size)
        self._not_above: dict[int, list[int]] = defaultdict(lambda: [0] * size)  # by cut
        self._causes: dict[int, MixedGraph] = defaultdict(lambda: MixedGraph(size))  # by cut: an arrow for an ancestry
        self._either: set[tuple[int, int, int]] = set()  # cut, node, and nodes of which it is an ancestor of one
        self._joined: set[Pair] = set()
        self._arrows: set[Pair] = set()
        self._lineage = Lineage(self._causes[0])
        self._facts: list[Fact] = []
        for constraint in constraints:
            self._read(constraint)
        for kind, a, b in known:
            self._joined.add(ordered(a, b))
            if kind == "edge":
                self._require_arrow(a, b)
        self._facts.clear()

    def facts(self) -> Iterator[Fact]:
        """Claims about edges that hold in every fitting graph."""
        while True:
            self._follow_ancestry()
            self._bar_edges()
            self._require_edges()
            if not self._facts:
                return
            yield from self._facts
            self._facts = []

    def _read(self, constraint: Constraint) -> None:
        setting = constraint.setting
        if constraint.wanted:
            self._either.update((setting.cut, x, goal) for x, goal in constraint.ancestries() if not goal >> x & 1)
            if not isinstance(constraint, Ancestry) and constraint.is_about_any_set:
                self._adjacent[setting][constraint.x] |= 1 << constraint.y
                self._adjacent[setting][constraint.y] |= 1 << constraint.x
        elif isinstance(constraint, Ancestry):
            for target in members(constraint.narrowest_goal):
                self._not_above[setting.cut][target] |= 1 << constraint.x

    def _never_above(self, node: int, cut: int) -> int:
        """The others that are known to be no ancestors of the node."""
        if cut >> node & 1:
            return ~(1 << node)
        return (self._not_above[cut][node] | self._not_above[0][node] | self._lineage.below(1 << node)) & ~(1 << node)

    def _may_be_above(self, node: int, cut: int) -> int:
        found = closure(self._upper.parents, 1 << node, cut, self._never_above(node, cut))
        self.steps += 1 + found.bit_count() // NODES_A_STEP
        return found

    def _follow_ancestry(self) -> None:
        """A node that is an ancestor of one of several, and of none but one, is an ancestor of that one."""
        while True:
            self._lineage = Lineage(self._causes[0])
            self.steps += len(self._either) // 4
            settled = {}
            for either in self._either:
                cut, x, goal = either
                left = [target for target in members(goal) if not self._never_above(target, cut) >> x & 1]
                if len(left) == 1:
                    settled[either] = left[0]
            if not settled:
                return
            self._either -= settled.keys()
            for (cut, x, _), target in settled.items():
                for graph in (self._causes[cut], self._causes[0]):
                    graph.add(x, "-->", target)

    def _has_arrowhead_apart(self, setting: Setting, a: int, b: int) -> bool:
        """Whether a variable that is separated from b has an inducing path into a.

        If a is an ancestor of b, no inducing path from b then ends in an arrowhead at a, since the two would join up:
        the edge is visible (Zhang 2008, lemma 9).
        """
        others = self._adjacent[setting][a] & ~self._adjacent[setting][b] & ~(1 << b)
        self.steps += 1
        return any(
            self._never_above(x, setting.cut) >> a & 1 and self._are_separated(setting, x, b) for x in members(others)
        )

    def _bar_edges(self) -> None:
        upper = self._upper
        for cut in {0, *self._not_above}:
            for b in members((1 << upper.size) - 1 & ~cut):
                for a in members(upper.parents[b] & self._never_above(b, cut)):
                    self._bar((a, "-->", b))
        for setting, adjacent in self._adjacent.items():
            if setting.fixed or setting.constant:
                continue
            for a in (a for a, around in enumerate(adjacent) if around):
                for b in members(upper.spouses[a] & setting.measured & self._causes[setting.cut].children[a]):
                    if self._has_arrowhead_apart(setting, a, b):
                        self._bar((a, "<->", b))

    def _bar(self, edge: Step) -> None:
        self._upper.toggle(*edge)
        self._facts.append(("no-edge" if edge[1] == "-->" else "not-confounded", edge[0], edge[2]))

    def _require_edges(self) -> None:
        upper, shown = self._upper, defaultdict(list)
        for setting, adjacent in self._adjacent.items():
            for a, around in enumerate(adjacent):
                for b in members(around & -(2 << a)):
                    if (a, b) not in self._joined and upper.adjacent(a, b):
                        shown[a, b].append(setting)
        for (a, b), settings in shown.items():
            direct = [(a, marks, b) for marks in upper.between(a, b)]
            for edge in direct:
                upper.toggle(*edge)
            is_needed = not all(self._has_detour(setting, a, b) for setting in settings)
            for edge in direct:
                upper.toggle(*edge)
            if is_needed:
                self._joined.add((a, b))
                self._facts.append(("joined", a, b))
        for pair in self._joined:
            for a, b in (pair, pair[::-1]):
                if upper.between(a, b) == ["-->"] and (a, b) not in self._arrows:
                    self._require_arrow(a, b)

    def _has_detour(self, setting: Setting, a: int, b: int) -> bool:
        """Whether `upper` has an inducing path. One end is an ancestor of the other, or it has arrowheads at both."""
        cut, hidden = setting.cut, ~(setting.measured | setting.fixed)
        if held := setting.fixed | setting.constant:
            above = self._may_be_above(a, cut) | self._may_be_above(b, cut) | ancestors(self._upper, held, cut)
            return bool(self._walks(a, b, above & hidden, above, cut).reached >> b & 1)
        for low, high in ((a, b), (b, a)):
            if not self._never_above(low, cut) >> high & 1 and self._has_detour_down(setting, high, low):
                return True
        causes = self._causes[cut]
        if causes.has(a, "-->", b) or causes.has(b, "-->", a) or cut & (1 << a | 1 << b):
            return False

        def leads_there(among: int) -> int:
            return self._walks(a, b, among & hidden, among, cut, by_heads=True).reached

        widely = leads_there(~(self._never_above(a, cut) & self._never_above(b, cut)))
        if not widely >> b & 1 or widely.bit_count() > WORTH_NARROWING:
            return bool(widely >> b & 1)
        return bool(leads_there(self._may_be_above(a, cut) | self._may_be_above(b, cut)) >> b & 1)

    def _has_detour_down(self, setting: Setting, high: int, low: int) -> bool:
        """If `high` is an ancestor of `low`, so is each node on the way, and no measured one is separated from it."""
        cut, measured = setting.cut, setting.measured
        no_head = self._has_arrowhead_apart(setting, high, low) << high
        among, opened, checked, is_narrow = ~self._never_above(low, cut), 0, 0, False
        while True:
            hidden = among & ~measured
            walks = self._walks(high, low, hidden, hidden | opened & among, cut | no_head)
            if walks.reached >> low & 1:
                if is_narrow or walks.reached.bit_count() > WORTH_NARROWING:
                    return True
                among, is_narrow = self._may_be_above(low, cut), True
                continue
            met = walks.heads & measured & among & ~checked
            if met.bit_count() > MOST_MET:
                return True
            if not (new := bitset(node for node in members(met) if not self._are_separated(setting, node, low))):
                return False
            opened, checked = opened | new, checked | met

    def _walks(self, a: int, b: int, passable: int, colliders: int, cut: int, *, by_heads: bool = False) -> Walks:
        walks = Walks(self._upper, 1 << a, passable, colliders, cut, 1 << b, by_heads=by_heads)
        self.steps += 1 + walks.reached.bit_count() // NODES_A_STEP
        return walks

    def _require_arrow(self, a: int, b: int) -> None:
        """It is there in every study that does not cut it, so each may now know more."""
        self._arrows.add((a, b))
        self._facts.append(("edge", a, b))
        for cut in {0, *self._causes, *(setting.cut for setting in self._adjacent)}:
            if not cut >> b & 1:
                self._causes[cut].add(a, "-->", b)
