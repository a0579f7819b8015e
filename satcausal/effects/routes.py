"""How one graph lets the studies estimate a total effect."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from satcausal.effects.adjustment import Design, for_direct_effect, for_total_effect, on_causal_paths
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
    """`steps` counts the arrows of the shortest causal path, 0 if there is none. `obstacle` is as in `Account`."""

    method: Method
    steps: int = 0
    readings: tuple[Reading, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    obstacle: tuple[str, ...] = ()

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
    readings = panel.readings(
        x, y, lambda design: None if is_reversed and not design.cut >> a & 1 else for_total_effect(graph, a, b, design)
    )
    if readings:
        return Route(method_of(readings, panel, x), steps, tuple(readings))
    if not steps:
        return Route("no-path")
    paths, arrows = on_causal_paths(graph, a, b), []
    terms = {node: Term(panel.names[node]) for node in members(paths)} | {a: x, b: y}
    for tail in members(paths | 1 << a):
        for head in members(graph.children[tail] & paths):
            ends = terms[tail].name, terms[head].name
            found = panel.readings(terms[tail], terms[head], partial(for_direct_effect, graph, tail, head))
            if not found or panel.is_unsigned(terms[tail], terms[head]):
                return Route(_obstacle(graph, panel, tail, head), steps, obstacle=ends)
            arrows.append(Arrow(*ends, tuple(found)))
    return Route("chain", steps, arrows=tuple(arrows))


def method_of(readings: Sequence[Reading], panel: Panel, x: Term) -> Method:
    return "randomised" if all(x.name in panel.studies[one.study].cut for one in readings) else "adjustment"


def _obstacle(graph: MixedGraph, panel: Panel, tail: int, head: int) -> Method:
    """Whether one study of all the variables would do no better."""
    everything = Design(measured=(1 << graph.size) - 1)
    return "confounded" if for_direct_effect(graph, tail, head, everything) is None else "unmeasured"


def chained(arrows: Sequence[Arrow], pooled: Sequence[Pooled], cause: str, outcome: str) -> tuple[float, float, float]:
    """The sum over all paths of the products of their arrows, and its interval.

    Each arrow's own interval is carried through to first order, and the arrows count as independent.
    """
    place = {name: index for index, name in enumerate({name: 0 for one in arrows for name in one[:2]})}
    tails, heads = ([place[one[end]] for one in arrows] for end in (0, 1))
    direct = np.zeros((len(place),) * 2)
    direct[tails, heads] = [one.estimate for one in pooled]
    total = np.linalg.inv(np.eye(len(place)) - direct)
    gradient = total[place[cause], tails] * total[heads, place[outcome]]
    moves = gradient[:, None] * np.array([(one.low - one.estimate, one.high - one.estimate) for one in pooled])
    estimate = float(total[place[cause], place[outcome]])
    return estimate, estimate - math.hypot(*moves.min(axis=1)), estimate + math.hypot(*moves.max(axis=1))
