"""Support: the strength of the weakest finding needed to force a claim."""

from collections.abc import Sequence

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.records.findings import CERTAIN, Finding
from satcausal.solver.backbone import Backbone
from satcausal.solver.kept import Kept

STEPS = (20.0, 10.0, 5.0, 2.0)
SMALL = 600
"""A step is tried if it leaves no more candidate edges than this, or than three times those of the summary."""
BY_KNOWLEDGE = 0.25
"""The share of the work for what knowledge alone forces."""
A_HIGH_STEP = 0.25
"""Its share of the work left. Most claims are proved at the lowest."""
LEAST_GRAPHS = 40
"""A search that could check fewer graphs than this would add next to nothing to the deductions."""
LEAST_PATIENCE, SMALL_PATIENCE = 6, 400


def find_support(kept: Kept, forced: Sequence[Finding], run: Run, work: float) -> dict[Finding, float]:
    """For each claim, the highest step at which the kept findings of at least that strength are shown to force it.

    This is a lower bound: a proof that is not found soon is sought again at the next step down, and 0 is always true.
    """
    closures = kept.closures
    least = next((step for step in STEPS if kept.weakest >= step), 0.0)  # all that was kept is as strong as this
    support = {claim: max(least, _stated_support(kept, claim)) for claim in forced}
    support |= _by_knowledge(kept, forced, run, BY_KNOWLEDGE * work)
    steps = [step for step in STEPS if step > least and closures.count(step) <= max(SMALL, 3 * closures.count())]
    if not steps or run.expired:
        return support
    candidates = closures.candidates(at_least=steps[0])
    engine = kept.blank_engine(candidates)
    findings = [*kept.findings, *kept.strongest_within(candidates)]
    for step in steps:

        def is_strong(finding: Finding, step: float = step) -> bool:
            return finding.strength >= step and kept.has(finding)

        engine.commit(map(engine.literal, filter(is_strong, findings)), is_strong)
        doubts = [claim.denied() for claim in forced if support[claim] < step]
        backbone = Backbone(engine, doubts, _patience(kept))
        backbone.refute_plainly(doubts, run)
        share = (work - engine.work) * (1 if step == STEPS[-1] else A_HIGH_STEP)
        if share > LEAST_GRAPHS * engine.work_a_graph:
            backbone.settle(doubts, run, share, "Weighing support")
        support |= {doubt.denied(): step for doubt, fits in backbone.can.items() if not fits}
    return support


def _patience(kept: Kept) -> int:
    """Showing that a claim is not forced can take long, and only raises the bound, so large problems try less."""
    return max(LEAST_PATIENCE, SMALL_PATIENCE // len(kept.record.variables))


def _stated_support(kept: Kept, claim: Finding) -> float:
    """The step of a separation that rules the edge out by itself."""
    closures = kept.closures
    if claim.kind not in ("no-edge", "not-confounded"):
        return 0.0
    pair = tuple(closures.node[name] for name in claim.variables)
    strength = (closures.arrows if claim.kind == "no-edge" else closures.confounded)[pair]
    return next((step for step in STEPS if strength >= step), 0.0)


def _by_knowledge(kept: Kept, forced: Sequence[Finding], run: Run, work: float) -> dict[Finding, float]:
    """The claims that knowledge alone forces.

    Only a claim of ancestry can need an edge that nobody named, so without one the other edges may be left out.
    """
    knowledge = [finding for finding in kept.findings if finding.strength == CERTAIN]
    if not knowledge:
        return {}
    node = kept.closures.node
    pairs = {finding.variables[:2] for finding in (*forced, *knowledge) if len(finding.variables) > 1}
    pairs |= {
        (end, other) for found in knowledge if found.kind == "causes" for end in found.variables for other in node
    }
    edges = [(node[a], marks, node[b]) for a, b in pairs if a != b for marks in EDGE_KINDS]
    engine = kept.blank_engine(MixedGraph(len(node), edges))
    engine.commit(map(engine.literal, knowledge))
    doubts = [claim.denied() for claim in forced]
    backbone = Backbone(engine, doubts, _patience(kept))
    backbone.settle(doubts, run, work, "Weighing support")
    return {doubt.denied(): CERTAIN for doubt, fits in backbone.can.items() if not fits}
