"""The statuses of one pair agree with each other, whichever proofs were given up."""

from satcausal.core.run import Run
from satcausal.records.findings import Finding
from satcausal.records.record import Record, Regime
from satcausal.solver.backbone import Backbone
from satcausal.solver.kept import Kept
from satcausal.solver.statuses import find_statuses


def test_a_proved_arrow_joins_its_pair_although_that_proof_was_given_up(monkeypatch):
    record = Record("combine", ("a", "b"), [], studies=[Regime("trial", ("a", "b"), cut=("a",))])
    record.findings = [Finding("adjacent", ("a", "b"), "trial")]
    engine, settle = Kept(record).engine(), Backbone.settle
    assert engine.find_example(Run())
    monkeypatch.setattr(
        Backbone,
        "settle",
        lambda self, claims, *rest: settle(self, [c for c in claims if c.kind != "not-joined"], *rest),
    )
    assert find_statuses(engine, Run(), 1000)["a", "b"][:2] == ("present", "present")
