import numpy as np
import pytest

import satcausal as sc
from satcausal.records.conflicts import Change
from satcausal.records.findings import Finding

CHAIN = "examples/chain/studies.toml"
JOINED = Finding("joined", ("Y", "Z"))


def borderline():
    """A and B are clearly dependent, and C and D only just."""
    a, b, c, d = np.random.default_rng(1).normal(size=(4, 500))
    d -= np.polyfit(c, d, 1)[0] * c
    return [{"A": a, "B": a + b, "C": c, "D": d + 0.18 * c}]


def test_a_firm_edge_always_recurs_and_a_borderline_one_does_not():
    claims = sc.stability(borderline(), resamples=30, jobs=1).claims
    present = {one.claim.variables: one.present for one in claims if one.claim.kind == "joined"}
    assert present["A", "B"] == 1 and 0.1 < present["C", "D"] < 0.95
    assert all(one.present + one.possible + one.absent + one.undecided == pytest.approx(1) for one in claims)


def test_the_answer_depends_on_the_seed_and_not_on_the_workers():
    one, two, other = (
        sc.stability(borderline(), resamples=12, **how) for how in ({"jobs": 1}, {"jobs": 2}, {"seed": 5})
    )
    assert one.claims == two.claims != other.claims


def test_the_edge_that_needs_both_studies_goes_with_either():
    report = sc.stability(CHAIN, resamples=0)
    assert [left.study for left in report.left_out] == ["first", "second"]
    assert all(Change(JOINED, "present", "possible") in left.changes for left in report.left_out)


def test_runs_that_the_time_cut_short_are_not_counted():
    report = sc.stability(CHAIN, resamples=3, time_limit=1e-6)
    assert not report.complete and not report.claims
    assert all(left.changes is None for left in report.left_out)


@pytest.mark.parametrize(
    "wrong", [{"resamples": -1}, {"fraction": 1}, {"seed": -1}, {"jobs": 0}, {"resamples": 0, "leave_out": False}]
)
def test_bad_settings_are_refused(wrong):
    with pytest.raises(sc.InputError, match=next(iter(wrong))):
        sc.stability(CHAIN, **wrong)
