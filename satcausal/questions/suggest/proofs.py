"""Proofs that the allowed studies fall short. Each gives up when its work runs out, and then shows nothing."""

from collections.abc import Iterator, Sequence

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.suggest.designs import Design
from satcausal.questions.suggest.outcomes import Findings
from satcausal.questions.suggest.supposing import Supposer
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges


def outcomes_that_may_settle(
    supposer: Supposer, designs: Sequence[Design], claims: Sequence[Finding], limit: float
) -> Iterator[tuple[Design, MixedGraph] | None]:
    """The outcomes, each given by a graph, that are not shown to leave graphs on both sides of every claim.

    None stands for outcomes that were not tried. So if nothing is yielded, no design can settle anything.
    """
    for design in designs:
        for found in supposer.every_outcome(design, limit):
            if found is None:
                yield None
                return
            findings, graph = found
            other_ways = (claim.denied() if supposer.judge.holds(claim, graph) else claim for claim in claims)
            if not all(supposer.work <= limit and supposer.rival({design: findings}, graph, one) for one in other_ways):
                yield design, graph


def find_twins(
    supposer: Supposer, designs: Sequence[Design], graphs: Sequence[MixedGraph], question: Finding, work: float
) -> tuple[NamedEdges, NamedEdges] | None:
    """A graph that answers yes and one that answers no, which none of the designs tells apart."""
    limit, judge = supposer.work + work, supposer.judge
    for graph in graphs:
        yes = judge.holds(question, graph)
        other_way = question.denied() if yes else question
        outcomes = {design: supposer.outcome(graph, design) for design in designs}
        imposed: dict[Design, Findings] = {}  # only the designs that told an earlier rival apart
        while supposer.work < limit and (engine := supposer.rival(imposed, graph, other_way)):
            telling = next((one for one in designs if supposer.outcome(engine.graph, one) != outcomes[one]), None)
            if telling is None:
                own, rival = supposer.named(graph), supposer.named(engine.graph)
                return (own, rival) if yes else (rival, own)
            imposed[telling] = outcomes[telling]
        if supposer.work >= limit:
            break
    return None
