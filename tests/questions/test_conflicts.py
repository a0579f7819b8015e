"""Conflicts against the enumeration of all graphs, and planted faults."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.records.conflicts import Cause
from satcausal.records.record import claims_about
from satcausal.solver.proofs.tracing import fill_in_reasons
from tests.solver import twin


def ranks(findings):
    return {finding.rank for finding in findings}


@pytest.mark.parametrize("seed", range(20))
def test_each_clash_is_minimal_and_its_margin_and_consequences_agree_with_enumeration(seed):
    findings, regimes = twin.random_case(seed, count=18, noise=0.3)
    graphs = twin.graphs_over()
    kept = graphs.greedy(findings, regimes)
    clashes = sc.Result(twin.solve(findings, regimes)).explain_conflicts(repairs=2, time_limit=600).clashes
    assert ranks(clash.finding for clash in clashes) == ranks(findings) - ranks(kept)
    claims = [claim for pair in combinations(twin.NAMES, 2) for claim in claims_about(*pair)]
    now = graphs.fitting(kept, regimes)
    for clash in clashes:

        def fits(others, clash=clash):
            return bool(graphs.fitting([clash.finding, *others], regimes))

        assert clash.minimal and clash.exact_margin and ranks(clash.against) <= ranks(kept)
        assert not fits(clash.against)
        assert all(fits(set(clash.against) - {one}) for one in clash.against)
        assert fits(one for one in kept if one.strength > clash.finding.strength + clash.margin)

        rivals = [replace(one, strength=1e6) if one.rank == clash.finding.rank else one for one in findings]
        kept_then = graphs.greedy(rivals, regimes)
        assert ranks(clash.overturned) == ranks(kept) - ranks(kept_then)
        then = graphs.fitting(kept_then, regimes)
        statuses = {(claim, graphs.status(claim, now), graphs.status(claim, then)) for claim in claims}
        assert {(one.claim, one.now, one.then) for one in clash.changes} == {s for s in statuses if s[1] != s[2]}

        assert clash.repairs and len(set(clash.repairs)) == len(clash.repairs)
        for repair in clash.repairs:
            rest = [one for one in kept if one.rank not in ranks(repair)]
            assert fits(rest) and not any(fits([*rest, one]) for one in repair)


def test_reasons_are_filled_in_for_the_strongest_few():
    findings, regimes = twin.random_case(3, count=30, noise=0.4)
    record = twin.solve(findings, regimes)
    record.conflicts = [replace(conflict, against=()) for conflict in record.conflicts]
    fill_in_reasons(record, Run(), 2)
    assert [bool(conflict.against) for conflict in record.conflicts[:3]] == [True, True, False]
    for conflict in record.conflicts[:2]:
        assert not twin.graphs_over().fitting([conflict.finding, *conflict.against], regimes)


def studies(fault=None, **declared):
    """Four studies of A -> C <- B, C -> D -> E <- F, of which the last may be faulty."""
    made = []
    for number in range(4):
        faulty, noise = fault if number == 3 else None, np.random.default_rng(number).normal(size=(6, 1500))
        a, b, c, d, e, f = noise
        c += 0 if faulty == "cut" else 0.7 * (a + b)
        d += 0.7 * c
        e += 0.7 * (d + f)
        columns = dict(zip("ABEDCF" if faulty == "swap" else "ABCDEF", noise, strict=True))
        made.append(sc.Study(columns, name=f"s{number}", **(declared if number == 3 else {})))
    return made


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", Cause("undeclared-intervention", "s3", ("C",))), ("swap", Cause("swap", "s3", ("C", "E")))],
)
def test_a_planted_fault_is_named(fault, cause):
    report = sc.integrate(studies(fault)).explain_conflicts(time_limit=600)
    assert [row.suspicion for row in report.studies] == [cause, None, None, None]
    assert report.groups[0].cause == cause


@pytest.mark.parametrize(("fault", "declared"), [(None, {}), ("cut", {"intervention": {"C": "hard"}})])
def test_sound_studies_are_not_accused(fault, declared):
    report = sc.integrate(studies(fault, **declared)).explain_conflicts(time_limit=600)
    assert not any(row.suspicion or row.lost or row.gained for row in report.studies)


def test_a_declared_intervention_that_did_not_happen_is_named():
    report = sc.integrate(studies(intervention={"C": "hard"})).explain_conflicts(time_limit=600)
    assert Cause("failed-intervention", "s3", ("C",)) in [group.cause for group in report.groups]


def test_wrong_knowledge_is_named_first():
    result = sc.integrate(studies(), knowledge={"required_edges": [["A", "F"]]})
    group = result.explain_conflicts(time_limit=600).groups[0]
    assert group.cause == Cause("knowledge")
    assert any(one.source == "required_edges" for one in group.clashes[0].against)


def test_knowledge_is_quoted_and_a_finding_of_several_studies_is_shown_once():
    report = sc.integrate(studies(), knowledge={"required_edges": [["A", "F"]]}).explain_conflicts(time_limit=600)
    short, whole = (" ".join(report.text(whole=whole).split()) for whole in (False, True))
    assert 'check "A is a direct cause of F" (knowledge)' in short
    assert short.count("A and F are independent [") == 1 and "Likewise dropped in" in short
    assert whole.count("A and F are independent [") == 4


def test_csat_says_what_clashes_with_what():
    result = sc.integrate(studies("cut"), "csat")
    assert result.conflicts and all(conflict.against for conflict in result.conflicts)
    assert 'It contradicts "A and C stay dependent' in " ".join(str(result).split())
