"""Contexts take part in proofs, but are no variables of the result and no knowledge of the user's."""

from itertools import combinations

import numpy as np
import pytest

import satcausal as sc
from satcausal.records.conflicts import Cause


def studies(shifted):
    """A -> B beside a lone C. The drug is declared to change what A does."""

    def sample(seed, shifted=()):
        a, b, c = np.random.default_rng(seed).normal(size=(3, 2000))
        return {"A": a, "B": b + 0.7 * a + ("B" in shifted), "C": c + 0.3 * ("C" in shifted)}

    drug = sc.Study(sample(1, shifted), name="drug", intervention={"A": "activity"}, baseline="control")
    return [sc.Study(sample(0), name="control"), drug]


@pytest.fixture(scope="module")
def stray():
    return sc.integrate(studies("BC"))


def test_a_stray_shift_is_blamed_on_the_declared_target(stray):
    report = stray.explain_conflicts(time_limit=600)
    assert [group.cause for group in report.groups] == [Cause("off-target", "drug", ("A",))]
    assert "knowledge" not in str(report).lower()
    assert sum(row.dropped for row in report.studies) == len(stray.conflicts)


def test_a_shift_that_loses_is_still_not_denied(stray):
    (clash,) = stray.explain_conflicts(time_limit=600).clashes
    assert stray.causes("A", "C") == "possible" and not clash.changes


def test_every_claim_can_be_put_into_words(stray):
    for pair in combinations(stray.variables, 2):
        for about in ("edge", "marks", "causes"):
            explanation = stray.explain(*pair, about)
            assert explanation.status != "undecided" and explanation.status in str(explanation)


def test_member_graphs_leave_contexts_out():
    result = sc.integrate(studies("B"))
    assert sorted(map(sorted, result.graphs())) == [[("A", "-->", "B")], [("A", "-->", "B"), ("A", "<->", "B")]]
    assert result.member().variables == ("A", "B", "C")


def test_a_baseline_can_be_left_out():
    report = sc.stability(studies("B"), resamples=0)
    assert all(any(one.now == "present" for one in left.changes) for left in report.left_out)
