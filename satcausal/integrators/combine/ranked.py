"""From evidence to a record: which findings are kept, and which edges the search needs for that."""

from itertools import combinations

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import CERTAIN, by_rank
from satcausal.records.record import Conflict, GraphKind, Record, measured_together
from satcausal.solver.acceptance import Accepted, accept
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Closures, Kept

ALL_OPEN = 8
"""With no more variables than this, every pair is a candidate from the start."""
MOST_EDGES, EDGES_A_SECOND = 300_000, 40_000
"""With more candidate edges than there is memory or time to encode, the solver is not started."""
PASSES = 3
ONE_WALK = 0.5
"""Its share of the time left."""
RISKY_WALK, CHEAP_WALK = 6, 12
"""The budget is divided by these: for a walk that may get lost, and for one that is cheap enough to repeat."""
MOST_UNMEASURED_PAIRS, FEW_PAIRS = 10, 200
"""For each variable, and besides. Among more pairs never measured together, a search that gets lost does without."""
SHAPE_A_PATH = {"causes", "no-edge", "not-joined"}
Pairs = set[tuple[str, ...]]


def rank_findings(
    method: str, evidence: Evidence, run: Run, graph: GraphKind = "summary"
) -> tuple[Record, Engine | None]:
    """A record with its conflicts but no edges yet, and an engine with the kept findings committed.

    There is no engine if no graph was found to fit. Edges that a separation rules out are left out of the search,
    unless a finding asks for them; those that then turn out to matter are opened, and the ranking is walked again
    if that is cheap or knowledge depends on it.
    """
    record = Record(method, evidence.variables, [], graph, evidence.complete, evidence.tests, studies=evidence.regimes)
    record.findings, record.separations = evidence.findings, evidence.separations
    record.overturned = evidence.overturned
    if evidence.fit:
        record.best = [(evidence.variables[a], marks, evidence.variables[b]) for a, marks, b in evidence.fit.best]
    whole = Kept(record)
    if whole.closures.count() > min(MOST_EDGES, run.remaining * EDGES_A_SECOND):
        return record, None
    opened: Pairs = {finding.variables[:2] for finding in evidence.findings if finding.meaning.names_an_edge}
    if len(record.variables) <= ALL_OPEN:
        opened |= set(combinations(record.variables, 2))
    outcome, work = None, run.allows(effort.RANKING, len(record.variables))
    together = _measured_together(record)
    barely_overlap = (~together).sum() / 2 > MOST_UNMEASURED_PAIRS * len(record.variables) + FEW_PAIRS

    def walk(candidates: MixedGraph, budget: float) -> tuple[Accepted, Engine]:
        engine = whole.blank_engine(candidates)
        findings = [*evidence.findings, *whole.separations_within(candidates)]
        return accept(engine, findings, run.share(ONE_WALK), budget), engine

    for _ in range(PASSES):
        candidates = whole.closures.candidates(opened)
        accepted, engine = walk(candidates, work / RISKY_WALK if barely_overlap else work)
        if not accepted.finished:
            break
        record.example = engine.named_graph()
        wanted = _worth_opening(record, whole.closures, candidates, accepted) - opened
        outcome = accepted, None if wanted else engine
        knowledge_lost = any(finding.strength == CERTAIN for finding in accepted.dropped)
        if not wanted or (engine.work > work / CHEAP_WALK and not knowledge_lost):
            break
        opened |= wanted
    if barely_overlap and (outcome is None or outcome[0].hurried):
        edges = whole.closures.candidates(opened).edges()
        near = MixedGraph(len(record.variables), (edge for edge in edges if together[edge[0], edge[2]]))
        accepted, engine = walk(near, work)
        if accepted.finished and all(finding.strength < CERTAIN for finding in accepted.dropped):
            record.example = engine.named_graph()
            outcome = Accepted(accepted.dropped, accepted.dropped, hurried=bool(accepted.dropped), finished=True), None
    if outcome is None:
        return record, None
    accepted, ready = outcome
    dropped = by_rank(accepted.dropped)
    record.conflicts = [Conflict(finding, proven=finding not in accepted.unproven) for finding in dropped]
    if accepted.hurried:
        record.complete = False
        record.notes.append(
            f"The search ran short, and set {len(accepted.unproven)} findings aside without showing that they "
            f"clash. What they might have settled is undecided. {run.remedy}"
        )
    if ready is None:
        ready = Kept(record).engine()
        if not ready.find_example(run):
            return record, None
    return record, ready


def _measured_together(record: Record) -> np.ndarray:
    """A variable that no study measured, such as a context, counts as measured with all."""
    together = measured_together(record.variables, record.studies) > 0
    never = ~together.diagonal()
    return together | never | never[:, None]


def _worth_opening(record: Record, closures: Closures, candidates: MixedGraph, accepted: Accepted) -> Pairs:
    """Closed pairs that lost a separation they rested on, or whose separations are far weaker than a finding dropped
    beside them."""
    names, node = record.variables, closures.node
    left = Closures.of(names, record.studies, record.separations, accepted.dropped)
    lost = np.isneginf(left.arrows) & np.isfinite(closures.arrows) | np.isneginf(left.confounded) & np.isfinite(
        closures.confounded
    )
    pairs = {(a, b) for a, b in np.argwhere(lost).tolist()}
    strength = np.maximum(closures.arrows, closures.arrows.T)
    # A shortest path that knowledge allows has, at each step, a variable that this knowledge names.
    path_knowledge = (found for found in record.findings if found.strength == CERTAIN and found.kind in SHAPE_A_PATH)
    named = {name for found in path_knowledge for name in found.variables}
    for finding in accepted.dropped:
        inside = {node[name] for name in (*finding.variables, *(named if finding.strength == CERTAIN else ()))}
        near = inside | {other for a in inside for other in candidates.neighbours(a)}
        others = range(len(names)) if finding.strength == CERTAIN else near
        pairs |= {(a, b) for a in inside for b in others if -np.inf < strength[a, b] < finding.strength / 2}
    return {(names[min(pair)], names[max(pair)]) for pair in pairs if len(candidates.between(*pair)) < 3}
