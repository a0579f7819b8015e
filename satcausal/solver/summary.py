"""The summary graph: what every fitting graph has, and what some have."""

from satcausal.core.run import Run
from satcausal.records.findings import Finding
from satcausal.records.record import Status
from satcausal.solver.backbone import Backbone
from satcausal.solver.engine import Engine

FIELDS = ("status", "a_to_b", "b_to_a", "confounded")
FEW_LEFT = 0.15
FourStatuses = tuple[Status, Status, Status, Status]
Statuses = dict[tuple[str, str], FourStatuses]


def claims_about(a: str, b: str) -> tuple[Finding, ...]:
    """The claims behind an edge's four `FIELDS`."""
    return Finding("joined", (a, b)), Finding("edge", (a, b)), Finding("edge", (b, a)), Finding("confounded", (a, b))


def status_of(can_hold: bool | None, can_fail: bool | None) -> Status:
    """None stands for a query that was not settled."""
    if can_hold is False or can_fail is False:
        return "absent" if can_hold is False else "present"
    return "possible" if can_hold and can_fail else "undecided"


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
    backbone.skim(edges[3 * len(likely) :], run.share(0.3), 0.3 * work)
    # Absences first: each one shortens the proofs that the other edges are needed.
    backbone.settle(edges, run.share(0.6), 0.6 * (limit - engine.work), "Ruling edges out")
    doubts = [
        claims[field].denied() for field in range(4) for claims in pairs.values() if can.get(claims[field]) is not False
    ]
    backbone.settle(doubts, run, limit - engine.work, "Proving edges")
    backbone.settle(edges, run, limit - engine.work, "Ruling edges out")
    # A few stragglers are worth a second budget and longer searches, since they make the answer complete.
    left = [claim for claim in (*edges, *doubts) if claim not in can]
    if 0 < len(left) <= FEW_LEFT * len(edges):
        backbone.patience *= 4
        backbone.settle(left, run, work, "Settling the last claims")
    statuses: Statuses = {}
    for (a, b), claims in sorted(pairs.items()):
        if any(can.get(claim) is not False for claim in claims[1:]):
            joined, forward, backward, confounded = (
                status_of(can.get(claim), can.get(claim.denied())) for claim in claims
            )
            statuses[names[a], names[b]] = joined, forward, backward, confounded
    return statuses
