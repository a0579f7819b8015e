"""Choosing what to manipulate. A strategy takes the graph, and the allowed variables that have an open edge."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.learners.active.outcomes import DagCounter, chain_components, induced, open_edges, outcomes

Costs = Mapping[int, float] | None
Merit = Callable[[MixedGraph, list[MixedGraph]], tuple[float, ...]]
"""From a chain component and its outcomes under one experiment, what to maximise and then what breaks ties."""


class Choice(NamedTuple):
    variable: int
    reason: str


def alcbn_maximin(graph: MixedGraph, allowed: Sequence[int], *, costs: Costs = None) -> Choice:
    """Most edges oriented in the worst case (Meganck, Leray and Manderick 2006)."""
    return _best(graph, allowed, lambda before, after: (min(gains := _gains(before, after)), fmean(gains)), costs)


def alcbn_maximax(graph: MixedGraph, allowed: Sequence[int], *, costs: Costs = None) -> Choice:
    """Most edges oriented in the best case."""
    return _best(graph, allowed, lambda before, after: (max(gains := _gains(before, after)), fmean(gains)), costs)


def alcbn_laplace(graph: MixedGraph, allowed: Sequence[int], *, costs: Costs = None) -> Choice:
    """Most edges oriented on average over the outcomes."""
    return _best(graph, allowed, lambda before, after: (fmean(gains := _gains(before, after)), min(gains)), costs)


def alcbn_minimax(graph: MixedGraph, allowed: Sequence[int], *, costs: Costs = None) -> Choice:
    """Fewest edges in the largest piece left open, in the worst case. Counting all open edges would be maximin."""

    def merit(before: MixedGraph, after: list[MixedGraph]) -> tuple[float, float]:
        left = [max((open_edges(one, piece) for piece in chain_components(one)), default=0) for one in after]
        return open_edges(before) - max(left), open_edges(before) - fmean(left)

    return _best(graph, allowed, merit, costs)


def he_geng_maximin(graph: MixedGraph, allowed: Sequence[int]) -> Choice:
    """Smallest share of the DAGs left in the worst case (He and Geng, JMLR 9, 2008)."""
    counter = DagCounter()
    return _best(graph, allowed, lambda _, after: (-max(shares := _shares(counter, after)), _entropy(shares)))


def he_geng_entropy(graph: MixedGraph, allowed: Sequence[int]) -> Choice:
    """Largest entropy of the outcome, with all DAGs equally likely."""
    counter = DagCounter()
    return _best(graph, allowed, lambda _, after: (_entropy(shares := _shares(counter, after)), -max(shares)))


def he_geng_batch(graph: MixedGraph, allowed: Sequence[int]) -> Choice:
    return batch_design(graph, allowed)[0]


def at_random(graph: MixedGraph, allowed: Sequence[int], *, seed: int = 0) -> Choice:
    """The baseline. One seeded order serves the whole run, so that a reloaded learner chooses the same."""
    order = random.Random(seed).sample(range(graph.size), graph.size)
    return Choice(min(allowed, key=order.index), "It was drawn at random from the variables with an open edge.")


def batch_design(graph: MixedGraph, allowed: Sequence[int]) -> list[Choice]:
    """The fewest experiments that identify every DAG of the class: a minimum vertex cover of the open edges.

    Taking the neighbours of a simplicial node is optimal, and a chordal graph always has one.
    """
    around = {node: set(members(ends)) for node, ends in enumerate(graph.undirected) if ends}
    cover: set[int] = set()
    taken = {node for node in allowed if not around[node] <= set(allowed)}
    around = {node: around[node] & set(allowed) for node in allowed}
    while True:
        cover |= taken
        around = {node: ends - taken for node, ends in around.items() if node not in taken and ends - taken}
        if not around:
            reason = f"It is one of {len(cover)} that can be run side by side, whatever their outcomes."
            return [Choice(node, reason) for node in sorted(cover)]
        simplicial = (ends for ends in around.values() if all(ends - {end} <= around[end] for end in ends))
        taken = next(simplicial, set()) or {max(around, key=lambda node: len(around[node]))}


def _best(graph: MixedGraph, allowed: Sequence[int], merit: Merit, costs: Costs = None) -> Choice:
    options = []
    for nodes in chain_components(graph):
        component = induced(graph, nodes)
        for variable in (variable for variable in allowed if nodes >> variable & 1):
            after = outcomes(component, variable)
            cost = (costs or {}).get(variable, 1.0)
            values = [round(value / cost, 12) for value in merit(component, after)]  # so that rounding breaks no tie
            options.append((values, -variable, _gains(component, after)))
    _, negated, gains = max(options)
    span = f"{min(gains)}" if min(gains) == max(gains) else f"{min(gains)} to {max(gains)}"
    return Choice(-negated, f"It would orient {span} of the open edges, of which there are {open_edges(graph)}.")


def _gains(before: MixedGraph, after: list[MixedGraph]) -> list[int]:
    return [open_edges(before) - open_edges(one) for one in after]


def _shares(counter: DagCounter, after: list[MixedGraph]) -> list[float]:
    counts = [counter.count(one) for one in after]
    return [count / sum(counts) for count in counts]


def _entropy(shares: list[float]) -> float:
    return -sum(share * math.log(share) for share in shares if share)


STRATEGIES: dict[str, Callable[..., Choice]] = {
    "alcbn-maximin": alcbn_maximin,
    "alcbn-minimax": alcbn_minimax,
    "alcbn-maximax": alcbn_maximax,
    "alcbn-laplace": alcbn_laplace,
    "he-geng-maximin": he_geng_maximin,
    "he-geng-entropy": he_geng_entropy,
    "he-geng-batch": he_geng_batch,
    "random": at_random,
}
PLANNED_AHEAD = {he_geng_batch}
"""These choose all their experiments before the first outcome."""
