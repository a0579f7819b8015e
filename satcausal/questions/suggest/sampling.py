"""A varied sample of the fitting graphs, each a plausible truth: sparse, and with few hidden common causes."""

import random
from collections.abc import Iterator

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.questions.suggest.budget import Budget, effort
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, Record
from satcausal.solver.engine import PATIENCE, Engine
from satcausal.solver.kept import Kept
from satcausal.solver.sampling import Thinner

PAIRS_REDRAWN = 40
CHANCE_OF_AN_EDGE = 0.15
"""For a pair that may or may not be joined. The findings can overrule every draw."""
CHANCE_OF_A_SECOND_EDGE = 0.1
ARROW_TO_HIDDEN_CAUSE = 3
WORK, WORK_ON_ONE_GRAPH = 4000, 300


def sample_graphs(record: Record, count: int, question: Finding | None, seed: int, run: Run) -> list[MixedGraph]:
    """A random walk that draws the edges of many open pairs afresh at each step.

    With a question, the graphs answer it yes and no in turn. There are fewer than `count` if the solver gives up.
    """
    kept, rng = Kept(record), random.Random(seed)
    thinner, width, spent = Thinner(kept), PAIRS_REDRAWN, 0.0
    open_pairs = [edge for edge in record.edges if "possible" in (edge.a_to_b, edge.b_to_a, edge.confounded)]
    graphs: list[MixedGraph] = []
    for step in range(2 * count):
        run.report("Sampling graphs", len(graphs), count)
        if run.expired or spent > WORK or len(graphs) == count:
            break
        engine = kept.engine()  # afresh, as the clauses of a hard query would slow down all that follow
        if graphs:
            engine.start_from(thinner.judge.named(graphs[-1]))
        answer = [] if question is None else [question.denied() if step % 2 else question]
        redrawn = rng.sample(open_pairs, min(width, len(open_pairs)))
        wishes = [literal for pair in redrawn for literal in _wishes(engine, pair, rng)]
        start = effort(engine)
        granted = _grant_most(engine, [engine.literal(claim) for claim in answer], wishes, run)
        spent += effort(engine) - start
        width = min(PAIRS_REDRAWN, width + 1) if granted else width // 2
        if granted:
            spare = [edge for edge in engine.graph.edges() if engine.formula.edge(*edge) not in wishes]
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


def _grant_most(engine: Engine, needs: list[int], wishes: list[int], run: Run) -> bool:
    """Find a graph with the needs, and take out of `wishes` those that stood in the way."""
    budget = Budget(run, engine, WORK_ON_ONE_GRAPH)
    while not budget.expired:
        answer = engine.solve([*needs, *wishes], budget, patience=0 if wishes else PATIENCE)
        if answer.fits or not wishes:
            return bool(answer.fits)
        if blamed := [wish for wish in wishes if wish in answer.core]:
            wishes.remove(blamed[-1])
        else:
            wishes.clear()
    return False
