"""The status of every claim about an edge, from the backbone."""

from collections.abc import Callable, Iterable, Sequence

from satcausal.core.run import Run
from satcausal.records.findings import Finding
from satcausal.records.record import FourStatuses, claims_about, status_of
from satcausal.solver.backbone import Backbone
from satcausal.solver.engine import Engine, none

SKIMMING, RULING_OUT = 0.3, 0.6
"""Shares of the time and the work left. Proving edges gets the rest."""
FEW_LEFT, MORE_PATIENCE = 0.15, 4
Statuses = dict[tuple[str, str], FourStatuses]


def find_statuses(engine: Engine, run: Run, work: float, is_granted: Callable[[Finding], bool] = none) -> Statuses:
    """The statuses of each pair that is not absent, under what is committed, which some graph must fit.

    A claim that `is_granted` is taken to be able to hold, and no graph is sought for it.
    """
    engine.deduce()
    names, open_pairs = engine.variables, engine.formula.candidates.pairs()
    # Pairs that the known graph joins come first: if the work runs out, they are the ones that matter.
    likely = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if engine.graph.adjacent(*pair)}
    others = {pair: claims_about(names[pair[0]], names[pair[1]]) for pair in open_pairs if pair not in likely}
    pairs = likely | others
    everything = [either for claims in pairs.values() for claim in claims for either in (claim, claim.denied())]
    backbone = Backbone(engine, everything)
    can, limit = backbone.can, engine.work + work
    can.update(dict.fromkeys(filter(is_granted, everything), True))
    backbone.refute_plainly(everything, run)
    edges = [claim for claims in pairs.values() for claim in claims[1:]]
    losses = [claim.denied() for claim in edges[: 3 * len(likely)]]
    backbone.skim([*losses, *edges], run.share(SKIMMING), SKIMMING * work)
    # Absences first: each one shortens the proofs that the other edges are needed.
    backbone.settle(edges, run.share(RULING_OUT), RULING_OUT * (limit - engine.work), "Ruling edges out")
    doubts = [
        claims[field].denied() for field in range(4) for claims in pairs.values() if can.get(claims[field]) is not False
    ]
    backbone.settle(doubts, run, limit - engine.work, "Proving edges")
    backbone.settle(edges, run, limit - engine.work, "Ruling edges out")
    _join_by_kind(can, pairs.values())
    # A few stragglers are worth a second budget and longer searches, since they make the answer complete.
    left = [claim for claim in (*edges, *doubts) if claim not in can]
    if 0 < len(left) <= FEW_LEFT * len(edges):
        backbone.patience *= MORE_PATIENCE
        backbone.settle(left, run, work, "Settling the last claims")
        _join_by_kind(can, pairs.values())
    statuses: Statuses = {}
    for (a, b), claims in sorted(pairs.items()):
        if any(can.get(claim) is not False for claim in claims[1:]):
            joined, forward, backward, confounded = (
                status_of(can.get(claim), can.get(claim.denied())) for claim in claims
            )
            statuses[names[a], names[b]] = joined, forward, backward, confounded
    return statuses


def _join_by_kind(can: dict[Finding, bool], pairs: Iterable[Sequence[Finding]]) -> None:
    """A pair is joined if one kind of edge was proved, even where its own proof was given up."""
    for joined, *kinds in pairs:
        if any(can.get(kind.denied()) is False for kind in kinds):
            can.setdefault(joined.denied(), False)
