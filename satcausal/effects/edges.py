"""The sign and size of each edge of a record."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import and_

import numpy as np

from satcausal.core.run import Run
from satcausal.effects.adjustment import Design, for_association, for_direct_effect, for_hidden_cause
from satcausal.effects.differences import differences_in, warnings_of
from satcausal.effects.panel import Panel, Reading
from satcausal.effects.pooling import Pooled, Slope, are_opposed, pool, typical_drift
from satcausal.effects.slopes import Term
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors
from satcausal.records.effects import Z95, EdgeEffect, Sign, StudyEffect
from satcausal.records.record import Edge, Record
from satcausal.studies.prepared import StudySet

MOST_UNLIKELY = 200
"""How many edges outside the best graph get a size, besides one for each variable."""
RIVALS, LEAST_RIVALS = 12, 2
"""So many sampled graphs are asked too. An interval is widened to a size that this many of them give."""
OVERTIME = 0.1
"""The share of a time limit by which the sizes may pass it, since the solver before them uses all that there is."""


def add_effects(record: Record, studies: StudySet, run: Run) -> None:
    assert record.best is not None and record.posterior is not None
    deadline = (run.limits["time_limit"] or np.inf) * (1 + OVERTIME)
    panel, best = Panel(studies, quick=True), MixedGraph.from_named(record.best, studies.variables)
    posterior, found, rivals = record.posterior, {}, {}
    samples = [MixedGraph(best.size, posterior.graph(sample)) for sample in posterior.spread_out(RIVALS)]
    for place in _worth_a_size(record, panel, best):
        if run.seconds > deadline:
            record.notes.append("The time ran out before every edge had its size.")
            break
        cause, readings = _readings(panel, best, record.edges[place])
        if readings:
            found[place] = cause, readings
            rivals[place] = _rivals(panel, best, samples, record.edges[place])
    drift = typical_drift([one.standardised for one in readings] for cause, readings in found.values() if cause)
    for place, (cause, readings) in found.items():
        edge = record.edges[place]
        record.edges[place] = replace(edge, effect=_effect(panel, edge, cause, readings, rivals[place], drift))
    record.notes += warnings_of(differences_in(record))


def _worth_a_size(record: Record, panel: Panel, best: MixedGraph) -> list[int]:
    """The best graph's edges, then those that are the most probable or may be the largest, as cancelling ones are."""
    posterior = record.posterior
    assert posterior is not None

    def promise(place: int) -> float:
        edge = record.edges[place]
        if best.adjacent(panel.node[edge.a], panel.node[edge.b]):
            return np.inf
        largest = posterior.largest_effect(edge.a, edge.b)
        return (edge.probability or {}).get("status", 0) + (largest if largest < np.inf else 0)

    places = sorted((place for place, edge in enumerate(record.edges) if edge.together), key=promise, reverse=True)
    return places[: len(best.pairs()) + len(panel.names) + MOST_UNLIKELY]


def _readings(panel: Panel, best: MixedGraph, edge: Edge) -> tuple[str | None, list[Reading]]:
    """The cause, if its direct effect can be had, and each study's estimate."""
    a, b = panel.node[edge.a], panel.node[edge.b]
    a, b = sorted((a, b), key=lambda node: ancestors(best, 1 << node).bit_count())  # so that b is no cause of a
    x, y = Term(panel.names[a]), Term(panel.names[b])
    find = for_hidden_cause if best.between(a, b) == ["<->"] else for_direct_effect
    if found := panel.readings(x, y, partial(find, best, a, b)):
        is_direct = best.has(a, "-->", b) and not panel.is_unsigned(x, y)
        return x.name if is_direct else None, panel.aligned(found, x, y)
    # No study isolates the edge. All then adjust for the same variables, so that they can still be compared.
    ends = 1 << a | 1 << b
    able = [design for design in panel.designs if not ends & ~design.measured and ends & ~design.cut]
    able = [design for design in able if not design.changed & ends] or able
    shared = reduce(and_, (design.measured for design in able), -1)

    def adjustment(design: Design) -> int | None:
        return for_association(best, a, b, design._replace(measured=shared)) if design in able else None

    return None, panel.aligned(panel.readings(x, y, adjustment), x, y)


def _rivals(panel: Panel, best: MixedGraph, samples: Sequence[MixedGraph], edge: Edge) -> list[Pooled]:
    """The edge's size by each sampled graph that has it too, but with other arrowheads at its ends."""
    a, b = panel.node[edge.a], panel.node[edge.b]

    def heads(graph: MixedGraph) -> tuple[int, ...]:
        return graph.parents[a], graph.parents[b], graph.spouses[a], graph.spouses[b]

    unlike = [
        graph for graph in samples if best.adjacent(a, b) and graph.adjacent(a, b) and heads(graph) != heads(best)
    ]
    if len(unlike) < LEAST_RIVALS:
        return []
    read = {key: _readings(panel, graph, edge)[1] for key, graph in {heads(graph): graph for graph in unlike}.items()}
    return [pool([one.standardised for one in read[heads(graph)]]) for graph in unlike if read[heads(graph)]]


def _effect(
    panel: Panel, edge: Edge, cause: str | None, readings: Sequence[Reading], rivals: Sequence[Pooled], drift: float
) -> EdgeEffect:
    slopes = [one.standardised for one in readings]
    is_trial = len(readings) == 1 and cause in panel.studies[readings[0].study].cut
    pooled, is_unsigned = pool(slopes, 0 if is_trial else drift), bool({edge.a, edge.b} & panel.unordered)
    lows = sorted(one.low for one in rivals if one.estimate < pooled.low)[LEAST_RIVALS - 1 :]
    highs = sorted((one.high for one in rivals if one.estimate > pooled.high), reverse=True)[LEAST_RIVALS - 1 :]
    low, high, sign = min([pooled.low, *lows]), max([pooled.high, *highs]), sign_of(slopes, pooled.low, pooled.high)
    if (sign == "positive" and lows and low < 0) or (sign == "negative" and highs and high > 0):
        sign = "unclear"
    higher = {name: panel.levels[name][1] for name in (edge.a, edge.b) if len(panel.levels.get(name, ())) == 2}
    return EdgeEffect(
        "none" if is_unsigned else sign,
        _rounded(pooled.estimate),
        _rounded(max(low, 0) if is_unsigned else low),
        _rounded(high),
        own_effects(panel, readings),
        cause,
        None if pooled.heterogeneity is None else round(pooled.heterogeneity, 2),
        None if pooled.log_p is None else round(pooled.log_p, 2),
        higher or None,
    )


def own_effects(panel: Panel, readings: Sequence[Reading]) -> tuple[StudyEffect, ...]:
    return tuple(
        StudyEffect(panel.studies[one.study].name, *(_rounded(size + side * Z95 * error) for side in (0, -1, 1)))
        for one in readings
        for size, error in [one.standardised]
    )


def sign_of(slopes: Sequence[Slope], low: float, high: float) -> Sign:
    """Studies that each have a clear sign, and the same, may still differ too much in size for a narrow interval."""
    by_z = sorted(slopes, key=lambda slope: slope.estimate / slope.error)
    lowest, highest = by_z[0], by_z[-1]
    if are_opposed(lowest, highest):
        return "mixed"
    if low > 0 or lowest.estimate > Z95 * lowest.error:
        return "positive"
    return "negative" if high < 0 or highest.estimate < -Z95 * highest.error else "unclear"


def _rounded(value: float) -> float:
    return round(value, 4) + 0.0
