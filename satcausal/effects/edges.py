"""The sign and size of each edge of a record."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import and_

import numpy as np

from satcausal.core.run import Run
from satcausal.effects.adjustment import Design, for_association, for_direct_effect, for_hidden_cause
from satcausal.effects.differences import differences_in, warnings_of
from satcausal.effects.panel import Panel, Reading
from satcausal.effects.pooling import Pooled, Slope, pool, sign_of, turn_of, typical_drift
from satcausal.effects.routes import method_of
from satcausal.effects.slopes import Term
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import ancestors
from satcausal.records.effects import Z95, EdgeEffect, StudyEffect
from satcausal.records.record import Edge, Record
from satcausal.studies.papers import is_pooled
from satcausal.studies.prepared import StudySet

MOST_UNLIKELY = 200
"""How many edges outside the best graph get a size, besides one for each variable."""
RIVALS, LEAST_RIVALS = 12, 2
"""So many sampled graphs are asked too. An interval is widened to a size that this many of them give."""
MOST_ROWS_READ = 2e6
"""Over all edges, in tables whose correlations will not do. Past that, few graphs are asked."""
BIAS_DOUBT = 0.25
"""The share by which a bias may differ in the study that it is borrowed for."""
IMPROBABLE = 0.1
FLAT = 0.3
"""A probable edge of a smaller size is searched for a turn. A larger one has its sign over most of the range."""
OVERTIME = 0.1
"""The share of a time limit by which the sizes may pass it, since the solver before them uses all that there is."""


def add_effects(record: Record, studies: StudySet, run: Run) -> None:
    assert record.best is not None and record.posterior is not None
    deadline = (run.limits["time_limit"] or np.inf) * (1 + OVERTIME)
    panel, best = Panel(studies, quick=True), MixedGraph.from_named(record.best, studies.variables)
    posterior, found, rivals = record.posterior, {}, {}
    by_rows = sum(table.rows for table in panel.tables if table.gaps.any() or "categorical" in table.types)
    asked = RIVALS if by_rows * len(record.best) < MOST_ROWS_READ else 2 * LEAST_RIVALS
    samples = [MixedGraph(best.size, posterior.graph(sample)) for sample in posterior.spread_out(asked)]
    for place in _worth_a_size(record, panel, best):
        if run.seconds > deadline:
            record.notes.append("The time ran out before every edge had its size.")
            break
        cause, readings = _readings(panel, best, record.edges[place], borrow=True)
        if readings:
            found[place] = cause, readings
            rivals[place] = _rivals(panel, best, samples, record.edges[place])
    drift = typical_drift(_pooled_slopes(readings) for cause, readings in found.values() if cause)
    for place, (cause, readings) in found.items():
        edge = record.edges[place]
        effect = _effect(panel, edge, cause, readings, rivals[place], drift)
        record.edges[place] = replace(edge, effect=_with_turn(panel, best, edge, effect, readings))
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


def _ends(panel: Panel, graph: MixedGraph, edge: Edge) -> tuple[int, int, float]:
    """The likelier cause that the graph allows, the other end, and the probability of the way back."""
    chance = edge.probability or {}
    ways = [
        (panel.node[edge.a], panel.node[edge.b], chance.get("b_to_a", 1.0)),
        (panel.node[edge.b], panel.node[edge.a], chance.get("a_to_b", 1.0)),
    ]
    return min(ways, key=lambda way: (ancestors(graph, 1 << way[0]) >> way[1] & 1, way[2]))


def _readings(panel: Panel, best: MixedGraph, edge: Edge, *, borrow: bool = False) -> tuple[str | None, list[Reading]]:
    """The cause, if its direct effect can be had, and each study's estimate."""
    a, b, chance_back = _ends(panel, best, edge)
    x, y = Term(panel.names[a]), Term(panel.names[b])
    find = for_hidden_cause if best.between(a, b) == ["<->"] else for_direct_effect
    if found := panel.readings(x, y, partial(find, best, a, b)):
        is_direct = best.has(a, "-->", b) and not panel.is_unsigned(x, y)
        found += _borrowed(panel, best, a, b, found) if is_direct and borrow else ()
        is_trial = method_of(found, panel, x) == "randomised" and not panel.is_unsigned(x, y)
        return x.name if is_direct or is_trial else None, panel.aligned(found, x, y)
    # No study isolates the edge. All then adjust for the same variables, so that they can still be compared.
    ends = 1 << a | 1 << b
    able = [design for design in panel.designs if not ends & ~design.measured and ends & ~design.cut]
    # A study that sets the head of an arrow shows nothing of it.
    able = [design for design in able if not design.cut >> b & 1 or chance_back >= IMPROBABLE]
    able = [design for design in able if not design.changed & ends] or able
    shared = reduce(and_, (design.measured for design in able), -1)

    def adjustment(design: Design) -> int | None:
        return for_association(best, a, b, design._replace(measured=shared)) if design in able else None

    return None, panel.aligned(panel.readings(x, y, adjustment), x, y)


def _borrowed(panel: Panel, best: MixedGraph, a: int, b: int, isolating: Sequence[Reading]) -> list[Reading]:
    """For each study that cannot isolate the arrow: its slope, less the bias that another gets with the same set."""
    x, y, above = Term(panel.names[a]), Term(panel.names[b]), ancestors(best, 1 << b)
    lenders, found = sorted(isolating, key=lambda one: one.standardised.error), []
    served = {one.study for one in isolating}
    for place, design in enumerate(panel.designs):
        study = panel.studies[place]
        if place in served or (1 << a | 1 << b) & ~design.measured:
            continue
        if design.changed >> b & 1 or design.active >> a & 1 or study.copied or is_pooled(study):
            continue
        for lender in lenders:
            other = panel.designs[lender.study]
            if (design.changed ^ other.changed) & above or design.fixed != other.fixed:
                continue
            given = for_association(best, a, b, design._replace(measured=design.measured & other.measured))
            own, theirs = panel.reading(place, x, y, given), panel.reading(lender.study, x, y, given)
            if own and theirs:
                bias = theirs.standardised.estimate - lender.standardised.estimate
                error = math.hypot(own.standardised.error, theirs.standardised.error, BIAS_DOUBT * bias)
                slope = Slope(own.standardised.estimate - bias, error).times(1 / own.factor)
                found.append(own._replace(slope=slope, borrowed=True))
                break
    return found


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
    slopes = _pooled_slopes(readings)
    is_trial = len(slopes) == 1 and cause in panel.studies[readings[0].study].cut
    pooled, is_unsigned = pool(slopes, 0 if is_trial else drift), bool({edge.a, edge.b} & panel.unordered)
    lows = sorted(one.low for one in rivals if one.estimate < pooled.low)[LEAST_RIVALS - 1 :]
    highs = sorted((one.high for one in rivals if one.estimate > pooled.high), reverse=True)[LEAST_RIVALS - 1 :]
    low, high, sign = (
        min([pooled.low, *lows]),
        max([pooled.high, *highs]),
        sign_of([one.standardised for one in readings], pooled.low, pooled.high),
    )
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


def _with_turn(
    panel: Panel, best: MixedGraph, edge: Edge, effect: EdgeEffect, readings: Sequence[Reading]
) -> EdgeEffect:
    """The sign of the straight line through a U would be one of chance."""
    if effect.sign == "none" or abs(effect.size) >= FLAT or (edge.probability or {}).get("status", 0) < 0.5:
        return effect
    a, b, _ = _ends(panel, best, edge)
    turn = turn_of(panel.halves(readings, Term(panel.names[a]), Term(panel.names[b])))
    return replace(effect, sign=turn) if turn else effect


def _pooled_slopes(readings: Sequence[Reading]) -> list[Slope]:
    return [one.standardised for one in readings if not one.borrowed]


def own_effects(panel: Panel, readings: Sequence[Reading]) -> tuple[StudyEffect, ...]:
    def own(reading: Reading) -> StudyEffect:
        size, error = reading.standardised
        low, high = _rounded(size - Z95 * error), _rounded(size + Z95 * error)
        return StudyEffect(panel.studies[reading.study].name, _rounded(size), low, high, reading.borrowed or None)

    return tuple(map(own, readings))


def _rounded(value: float) -> float:
    return round(value, 4) + 0.0
