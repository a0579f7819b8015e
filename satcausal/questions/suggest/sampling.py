"""A varied sample of the fitting graphs, each a plausible truth: sparse, and with few hidden common causes."""

import random
from collections.abc import Iterator

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, Record
from satcausal.solver.assumptions import grant_most
from satcausal.solver.engine import PATIENCE, Engine
from satcausal.solver.kept import Kept
from satcausal.solver.sampling import Thinner

PAIRS_REDRAWN = 40
CHANCE_OF_AN_EDGE = 0.15
"""For a pair that may or may not be joined. The findings can overrule every draw."""
CHANCE_OF_A_SECOND_EDGE = 0.1
ARROW_TO_HIDDEN_CAUSE = 3


def sample_graphs(record: Record, count: int, question: Finding | None, seed: int, run: Run) -> list[MixedGraph]:
    """A random walk that draws the edges of many open pairs afresh at each step.

    With a question, the graphs answer it yes and no in turn. There are fewer than `count` if the solver gives up.
    """
    kept, rng = Kept(record), random.Random(seed)
    thinner, width, limit = Thinner(kept), PAIRS_REDRAWN, run.spent + run.allows(effort.SAMPLING)
    open_pairs = [edge for edge in record.edges if "possible" in (edge.a_to_b, edge.b_to_a, edge.confounded)]
    graphs: list[MixedGraph] = []
    for step in range(2 * count):
        run.report("Sampling graphs", len(graphs), count)
        if run.expired or run.spent > limit or len(graphs) == count:
            break
        engine = kept.engine()  # afresh, as the clauses of a hard query would slow down all that follow
        if graphs:
            engine.set_phases(graphs[-1].named(engine.variables))
        answer = [] if question is None else [question.denied() if step % 2 else question]
        redrawn = rng.sample(open_pairs, min(width, len(open_pairs)))
        wishes = [literal for pair in redrawn for literal in _wishes(engine, pair, rng)]
        granted = _granted(engine, list(map(engine.literal, answer)), wishes, run.capped(effort.SAMPLING_A_GRAPH))
        width = width // 2 if granted is None else min(PAIRS_REDRAWN, width + 1)
        if granted is not None:
            spare = [edge for edge in engine.graph.edges() if engine.formula.edge(*edge) not in granted]
            graphs.append(thinner.thinned(engine, rng.sample(spare, len(spare)), answer))
    return graphs


def _wishes(engine: Engine, pair: Edge, rng: random.Random) -> Iterator[int]:
    """A literal for each of the pair's open edges."""
    edges = engine.formula.edges_between(engine.node[pair.a], engine.node[pair.b])
    statuses = pair.a_to_b, pair.b_to_a, pair.confounded
    kinds = [kind for kind in range(3) if statuses[kind] == "possible"]
    chance = CHANCE_OF_A_SECOND_EDGE if "present" in statuses else 1 if pair.status == "present" else CHANCE_OF_AN_EDGE
    chosen: set[int] = set()
    while len(chosen) < len(kinds) and rng.random() < chance:
        chosen |= set(rng.choices(kinds, [1 if kind == 2 else ARROW_TO_HIDDEN_CAUSE for kind in kinds]))
        chance = CHANCE_OF_A_SECOND_EDGE
    return (edges[kind] if kind in chosen else -edges[kind] for kind in kinds)


def _granted(engine: Engine, needs: list[int], wishes: list[int], run: Run) -> list[int] | None:
    """Find a graph with the needs, and as many of the wishes as do not stand in the way."""

    def fits(left: list[int]) -> tuple[bool | None, list[int]]:
        answer = engine.solve([*needs, *left], run, patience=0 if left else PATIENCE, resume=left != wishes)
        return answer.fits, answer.core

    return grant_most(fits, wishes, lambda: run.expired)
