"""Which variables to adjust for, in a graph with hidden causes and under the conditions of one study.

Sets are bitsets. Each set returned is the valid one that lies nearest to the outcome, which leaves the least noise
(Henckel, Perković and Maathuis, 2022; Runge, 2021). None means that no set of the measured variables is valid.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.graphs.separation import Walks, ancestors, descendants, is_separated
from satcausal.studies.prepared import PreparedStudy


class Design(NamedTuple):
    """`changed` are the targets whose own mechanism differs, hard ones among them, and `active` those whose effects do.

    A `constant` variable was either held fixed or not recorded, and a set must be valid both ways.
    """

    measured: int
    cut: int = 0
    changed: int = 0
    active: int = 0
    fixed: int = 0
    constant: int = 0

    @classmethod
    def of(cls, study: PreparedStudy, node: Mapping[str, int]) -> "Design":
        def among(names: Iterable[str]) -> int:
            return bitset(node[name] for name in names if name in node)

        active = among(name for name, kind in study.intervention.items() if kind == "activity")
        changed = among(study.intervention) & ~active
        return cls(among(study.measured), among(study.cut), changed, active, among(study.fixed), among(study.constant))


def on_causal_paths(graph: MixedGraph, x: int, y: int) -> int:
    """The variables after x on directed paths to y, and so y itself if there is one."""
    return descendants(graph, 1 << x) & ancestors(graph, 1 << y) & ~(1 << x)


def for_total_effect(graph: MixedGraph, x: int, y: int, design: Design) -> int | None:
    """By the adjustment criterion (van der Zander, Liśkiewicz and Textor, 2014). No target may alter the paths."""
    paths = on_causal_paths(graph, x, y)
    if design.changed & (paths | 1 << y) or design.active & (paths | 1 << x) & ~(1 << y):
        return None
    with _without(graph, x, "-->", graph.children[x] & paths):
        return _separator(graph, x, y, descendants(graph, paths, design.cut), design)


def for_direct_effect(graph: MixedGraph, x: int, y: int, design: Design) -> int | None:
    """Of the arrow from x to y, by the single-door criterion (Pearl, 2009), which holds for straight lines."""
    if design.changed >> y & 1 or design.active >> x & 1:
        return None
    with _without(graph, x, "-->", graph.children[x] & 1 << y):
        return _separator(graph, x, y, descendants(graph, 1 << y, design.cut), design)


def for_hidden_cause(graph: MixedGraph, x: int, y: int, design: Design) -> int | None:
    """What leaves the pair no other link than the hidden cause that they share."""
    if design.changed & (1 << x | 1 << y):
        return None
    with _without(graph, x, "<->", graph.spouses[x] & 1 << y):
        return _separator(graph, x, y, 0, design)


def for_association(graph: MixedGraph, x: int, y: int, design: Design) -> int:
    """What blocks every route between the pair that their ancestors can block."""
    return _unblocked(graph, x, y, 0, design)[1]


def hidden_obstacle(graph: MixedGraph, x: int, y: int) -> Pair | None:
    """The ends of a hidden cause that leaves no valid set for the total effect, even in a study of all variables."""
    paths = on_causal_paths(graph, x, y)
    with _without(graph, x, "-->", graph.children[x] & paths):
        walks, _ = _unblocked(graph, x, y, descendants(graph, paths), Design((1 << graph.size) - 1))
        steps = walks.shortest(x) if walks.reached >> x & 1 else []
    return next(((b, a) for a, marks, b in reversed(steps) if marks == "<->"), None)


def _unblocked(graph: MixedGraph, x: int, y: int, barred: int, design: Design) -> tuple[Walks, int]:
    """The walks from y that are open when all the pair's measured ancestors are given, and those at which they stop."""
    ends = 1 << x | 1 << y
    above = ancestors(graph, ends | design.fixed, design.cut)
    allowed = above & design.measured & ~(barred | ends)
    walks = Walks(graph, 1 << y, ~(allowed | design.fixed | ends), above, design.cut)
    return walks, walks.reached & allowed


def _separator(graph: MixedGraph, x: int, y: int, barred: int, design: Design) -> int | None:
    if (1 << x | 1 << y) & ~design.measured or barred & (design.fixed | design.constant):
        return None
    walks, given = _unblocked(graph, x, y, barred, design)
    if walks.reached >> x & 1:
        return None
    if design.constant and not is_separated(graph, 1 << y, 1 << x, given | design.fixed | design.constant, design.cut):
        return None
    return given


@contextmanager
def _without(graph: MixedGraph, x: int, marks: str, others: int) -> Iterator[None]:
    """For a while: a copy of a large graph costs more than the search in it."""
    for other in members(others):
        graph.toggle(x, marks, other)
    try:
        yield
    finally:
        for other in members(others):
            graph.toggle(x, marks, other)
