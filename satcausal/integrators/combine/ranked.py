"""From evidence to a record: which findings are kept, and which edges the search needs for that."""

from itertools import combinations

import numpy as np

from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import CERTAIN
from satcausal.records.record import Conflict, GraphKind, Record
from satcausal.solver.acceptance import Accepted, accept
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Closures, Kept

ALL_OPEN = 8
"""With no more variables than this, every pair is a candidate from the start."""
MOST_EDGES = 300_000
EDGES_A_SECOND = 40_000
PASSES = 3
MOST_STRANGERS = 10
"""Pairs never measured together, for each variable. Among more the search may get lost, and then does without them."""
NEEDS_AN_EDGE = {"adjacent", "dependent", "causes", "edge", "confounded", "joined"}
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
    whole = Kept(record)
    if whole.closures.count() > min(MOST_EDGES, run.remaining * EDGES_A_SECOND):
        return record, None
    opened: Pairs = {finding.variables[:2] for finding in evidence.findings if finding.kind in NEEDS_AN_EDGE}
    if len(record.variables) <= ALL_OPEN:
        opened |= set(combinations(record.variables, 2))
    outcome, work = None, 90_000 + 60 * len(record.variables)
    together = _measured_together(record)
    barely_overlap = (~together).sum() / 2 > MOST_STRANGERS * len(record.variables) + 200

    def walk(candidates: MixedGraph, budget: float) -> tuple[Accepted, Engine]:
        engine = whole.blank_engine(candidates)
        findings = [*evidence.findings, *whole.separations_within(candidates)]
        return accept(engine, findings, run.share(0.5), budget), engine

    for _ in range(PASSES):
        candidates = whole.closures.candidates(opened)
        accepted, engine = walk(candidates, work / 6 if barely_overlap else work)
        if not accepted.finished:
            break
        record.example = engine.named_graph()
        wanted = _worth_opening(record, whole.closures, candidates, accepted) - opened
        outcome = accepted, None if wanted else engine
        knowledge_lost = any(finding.strength == CERTAIN for finding in accepted.dropped)
        if not wanted or (engine.work > work / 12 and not knowledge_lost):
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
    dropped = sorted(accepted.dropped, key=lambda finding: finding.rank)
    record.conflicts = [Conflict(finding, proven=finding not in accepted.unproven) for finding in dropped]
    if accepted.hurried:
        record.complete = False
        record.notes.append(
            f"The search ran short of time, and set {len(accepted.unproven)} findings aside without showing that they "
            "clash. What they might have settled is undecided."
        )
    if ready is None:
        ready = Kept(record).engine()
        if not ready.solve([], run).fits:
            return record, None
        ready.make_home()
    return record, ready


def _measured_together(record: Record) -> np.ndarray:
    """A variable that no study measured, such as a context, counts as measured with all."""
    measured = np.array([np.isin(record.variables, study.measured) for study in record.studies], bool)
    measured = measured.reshape(-1, len(record.variables))
    measured |= ~measured.any(axis=0)
    return measured.T @ measured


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
