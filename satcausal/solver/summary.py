"""The summary graph: what every fitting graph has, and what some have."""

from satcausal.core.run import Run
from satcausal.records.record import FourStatuses, claims_about, status_of
from satcausal.solver.backbone import Backbone
from satcausal.solver.engine import Engine

SKIMMING, RULING_OUT = 0.3, 0.6
"""Shares of the time and the work left. Proving edges gets the rest."""
FEW_LEFT, MORE_PATIENCE = 0.15, 4
Statuses = dict[tuple[str, str], FourStatuses]


def find_statuses(engine: Engine, run: Run, work: float) -> Statuses:
    """The statuses of each pair that is not absent, under what is committed, which some graph must fit."""
    formula, names = engine.formula, engine.variables
    open_pairs = [
        pair for pair in formula.candidates.pairs() if not all(map(engine.is_barred, formula.edges_between(*pair)))
    ]
    # Pairs that the known graph joins come first: if the work runs out, they are the ones that matter.
    likely = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if engine.graph.adjacent(*pair)}
    others = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if pair not in likely}
    pairs = likely | others
    everything = [either for claims in pairs.values() for claim in claims for either in (claim, claim.denied())]
    backbone = Backbone(engine, everything)
    can, limit = backbone.can, engine.work + work
    edges = [claim for claims in pairs.values() for claim in claims[1:]]
    backbone.skim(edges[3 * len(likely) :], run.share(SKIMMING), SKIMMING * work)
    # Absences first: each one shortens the proofs that the other edges are needed.
    backbone.settle(edges, run.share(RULING_OUT), RULING_OUT * (limit - engine.work), "Ruling edges out")
    doubts = [
        claims[field].denied() for field in range(4) for claims in pairs.values() if can.get(claims[field]) is not False
    ]
    backbone.settle(doubts, run, limit - engine.work, "Proving edges")
    backbone.settle(edges, run, limit - engine.work, "Ruling edges out")
    # A few stragglers are worth a second budget and longer searches, since they make the answer complete.
    left = [claim for claim in (*edges, *doubts) if claim not in can]
    if 0 < len(left) <= FEW_LEFT * len(edges):
        backbone.patience *= MORE_PATIENCE
        backbone.settle(left, run, work, "Settling the last claims")
    statuses: Statuses = {}
    for (a, b), claims in sorted(pairs.items()):
        if any(can.get(claim) is not False for claim in claims[1:]):
            joined, forward, backward, confounded = (
                status_of(can.get(claim), can.get(claim.denied())) for claim in claims
            )
            statuses[names[a], names[b]] = joined, forward, backward, confounded
    return statuses
