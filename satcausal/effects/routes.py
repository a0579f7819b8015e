"""How one graph lets the studies estimate a total effect."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from satcausal.effects.adjustment import Design, for_direct_effect, for_total_effect, hidden_obstacle, on_causal_paths
from satcausal.effects.panel import Panel, Reading
from satcausal.effects.pooling import Pooled
from satcausal.effects.slopes import Term
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors, directed_path
from satcausal.records.total_effect import Method


class Arrow(NamedTuple):
    cause: str
    outcome: str
    readings: tuple[Reading, ...]


class Route(NamedTuple):
    """`steps` counts the arrows of the shortest causal path, 0 if there is none.

    Without an estimate, `obstacle` is an account's `variables`, and `needed` its `adjustment`.
    """

    method: Method
    steps: int = 0
    readings: tuple[Reading, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    obstacle: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    backwards: bool = False

    @property
    def has_path(self) -> bool:
        """A trial's estimate stands whatever the graph."""
        return self.steps > 0 or self.method == "randomised"

    @property
    def has_estimate(self) -> bool:
        return bool(self.readings or self.arrows)


def route_in(graph: MixedGraph, panel: Panel, x: Term, y: Term) -> Route:
    """Adjustment in each study that allows it; failing that, the arrows one by one, from whichever studies give each.

    Without a causal path there is still an estimate, where one can be had: the graph may have missed a weak effect.
    """
    a, b = panel.node[x.name], panel.node[y.name]
    steps = max(len(directed_path(graph, a, 1 << b)) - 1, 0)
    is_reversed = ancestors(graph, 1 << a) >> b & 1

    def adjustment(design: Design) -> int | None:
        is_trial = design.cut >> a & 1
        given = None if is_reversed and not is_trial else for_total_effect(graph, a, b, design)
        # A plain trial is left unadjusted, so that no fault of the graph can bias it.
        return 0 if is_trial and given and not design.fixed | design.constant else given

    readings = panel.readings(x, y, adjustment)
    if readings:
        return Route(method_of(readings, panel, x), steps, tuple(readings))
    if not steps:
        return Route("no-path", backwards=bool(is_reversed))
    paths, arrows = on_causal_paths(graph, a, b), []
    terms = {node: Term(panel.names[node]) for node in members(paths)} | {a: x, b: y}
    for tail in sorted(members(paths | 1 << a), key=lambda node: ancestors(graph, 1 << node).bit_count()):
        for head in members(graph.children[tail] & paths):
            ends = terms[tail].name, terms[head].name
            found = panel.readings(terms[tail], terms[head], partial(for_direct_effect, graph, tail, head))
            if not found or panel.is_unsigned(terms[tail], terms[head]):
                return _blocked(graph, panel, a, b, ends)._replace(steps=steps)
            arrows.append(Arrow(*ends, tuple(found)))
    return Route("chain", steps, arrows=tuple(arrows))


def _blocked(graph: MixedGraph, panel: Panel, a: int, b: int, arrow: tuple[str, str]) -> Route:
    if hidden := hidden_obstacle(graph, a, b):
        return Route("confounded", obstacle=tuple(panel.names[node] for node in hidden))
    needed = for_total_effect(graph, a, b, Design((1 << graph.size) - 1)) or 0
    return Route("unmeasured", obstacle=arrow, needed=tuple(panel.names[node] for node in members(needed)))


def method_of(readings: Sequence[Reading], panel: Panel, x: Term) -> Method:
    return "randomised" if all(x.name in panel.studies[one.study].cut for one in readings) else "adjustment"


def chained(arrows: Sequence[Arrow], pooled: Sequence[Pooled], cause: str, outcome: str) -> tuple[float, float, float]:
    """The sum over all paths of the products of their arrows, and its interval.

    Each arrow's own interval is carried through to first order, and the arrows count as independent.
    """
    place = {name: index for index, name in enumerate({name: 0 for one in arrows for name in one[:2]})}
    tails, heads = [place[one.cause] for one in arrows], [place[one.outcome] for one in arrows]
    direct = np.zeros((len(place),) * 2)
    direct[tails, heads] = [one.estimate for one in pooled]
    total = np.linalg.inv(np.eye(len(place)) - direct)
    gradient = total[place[cause], tails] * total[heads, place[outcome]]
    moves = gradient[:, None] * np.array([(one.low - one.estimate, one.high - one.estimate) for one in pooled])
    estimate = float(total[place[cause], place[outcome]])
    return estimate, estimate - math.hypot(*moves.min(axis=1)), estimate + math.hypot(*moves.max(axis=1))
