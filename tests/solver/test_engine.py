from itertools import combinations, permutations
from typing import get_args

import pytest

from satcausal.core.run import Run
from satcausal.integrators.combine import conclusions, ranked
from satcausal.questions.explain.ranked import RankedQueries
from satcausal.records.findings import KINDS, Finding, Kind
from satcausal.records.record import FIELDS, Record, Regime, claims_about
from satcausal.solver.kept import Kept
from satcausal.solver.support import STEPS
from satcausal.views.sentences import statement
from tests.solver import twin
from tests.solver.twin import random_case, solve


def statuses(record):
    return {(edge.a, edge.b): tuple(getattr(edge, field) for field in FIELDS) for edge in record.edges}


def listed_statuses(graphs, fitting):
    pairs = combinations(graphs.names, 2)
    every = {pair: tuple(graphs.status(claim, fitting) for claim in claims_about(*pair)) for pair in pairs}
    return {pair: four for pair, four in every.items() if four[0] != "absent"}


def kept_of(findings, record):
    dropped = {conflict.finding.rank for conflict in record.conflicts}
    return [finding for finding in findings if finding.rank not in dropped]


def test_the_twin_lists_every_acyclic_graph():
    assert twin.graphs_over().count == 543 * 2**6


@pytest.mark.parametrize("seed", range(60))
def test_conflicts_statuses_and_causes_equal_brute_force(seed):
    graphs, (findings, regimes) = twin.graphs_over(), random_case(seed)
    record = solve(findings, regimes)
    kept = graphs.greedy(findings, regimes)
    fitting = graphs.fitting(kept, regimes)
    assert record.complete
    assert set(kept_of(findings, record)) == set(kept)
    assert statuses(record) == listed_statuses(graphs, fitting)
    queries = RankedQueries(record)
    for pair in permutations(twin.NAMES, 2):
        assert queries.causes(*pair, Run()) == graphs.status(Finding("causes", pair), fitting)


@pytest.mark.parametrize("seed", range(60, 90))
def test_with_separated_pairs_left_out_the_statuses_still_hold_for_all_that_was_kept(seed, monkeypatch):
    monkeypatch.setattr(ranked, "ALL_OPEN", 0)
    graphs, (findings, regimes) = twin.graphs_over(), random_case(seed)
    record = solve(findings, regimes)
    fitting = graphs.fitting(kept_of(findings, record), regimes)
    assert fitting
    assert statuses(record) == listed_statuses(graphs, fitting)


@pytest.mark.parametrize("seed", range(90, 120))
def test_support_is_the_highest_step_whose_findings_force_the_claim(seed):
    graphs, (findings, regimes) = twin.graphs_over(), random_case(seed)
    record = solve(findings, regimes)
    kept = kept_of(findings, record)
    at_step = {step: graphs.fitting([found for found in kept if found.strength >= step], regimes) for step in STEPS}
    for edge in record.edges:
        for field, claim in zip(FIELDS, claims_about(edge.a, edge.b), strict=True):
            if getattr(edge, field) != "possible":
                expected = next((step for step in STEPS if graphs.status(claim, at_step[step]) != "possible"), 0)
                assert edge.support[field] == expected, (edge, field)


def test_an_adjacency_is_explained_by_a_hidden_path_of_any_length():
    names = tuple(f"V{place:02}" for place in range(12))
    regimes = [Regime("all", names), Regime("ends", (names[0], names[-1]))]
    findings = [
        Finding("adjacent" if j == i + 1 else "separated", (names[i], names[j]), "all", strength=20)
        for i, j in combinations(range(12), 2)
    ]
    findings += [Finding("adjacent", (names[0], names[-1]), "ends", strength=5), Finding("edge", names[:2])]
    record = solve(findings, regimes, names)
    assert not record.conflicts
    assert RankedQueries(record).causes(names[0], names[-1], Run()) == "present"


def test_a_time_out_is_undecided_and_never_absent():
    findings, regimes = random_case(0)
    evidence, run = twin.as_evidence(findings, regimes), Run()
    record, engine = ranked.rank_findings("combine", evidence, run)
    run.stop()
    partial, whole = statuses(conclusions.summarise(record, evidence, engine, run)), statuses(solve(findings, regimes))
    assert not record.complete
    for pair, four in whole.items():
        assert all(early in (late, "undecided") for early, late in zip(partial[pair], four, strict=True))


@pytest.mark.parametrize("seed", range(120, 140))
def test_a_search_that_gets_lost_does_without_unmeasured_pairs_and_claims_only_what_follows(seed, monkeypatch):
    walks = iter([lambda *_: ranked.Accepted(), ranked.accept])
    monkeypatch.setattr(ranked, "MOST_UNMEASURED_PAIRS", -100)
    monkeypatch.setattr(ranked, "accept", lambda *arguments: next(walks)(*arguments))
    graphs, (findings, regimes) = twin.graphs_over(), random_case(seed)
    record = solve(findings, regimes)
    assert not any(conflict.proven for conflict in record.conflicts)
    assert not (record.conflicts and record.complete)
    found = statuses(record)
    for pair, four in listed_statuses(graphs, graphs.fitting(kept_of(findings, record), regimes)).items():
        assert all(ours in (true, "undecided") for ours, true in zip(found[pair], four, strict=True))


def test_a_query_leaves_the_engine_as_it_found_it():
    engine, run = Kept(Record("combine", twin.NAMES, [])).engine(), Run()
    a, b, c, d = twin.NAMES
    engine.set_phases([(a, "-->", b)])
    for claim in (Finding("edge", (b, a)), Finding("causes", (c, d)), Finding("confounded", (a, d))):
        assert engine.solve([engine.literal(claim)], run).fits and engine.named_graph() != [(a, "-->", b)]
        assert engine.solve([], run).fits and engine.named_graph() == [(a, "-->", b)]


def test_the_table_of_kinds_is_whole_and_each_denial_is_the_complement():
    assert set(KINDS) == set(get_args(Kind))
    graphs, (a, b, c, _) = twin.graphs_over(), twin.NAMES
    regimes = [Regime("study", twin.NAMES)]
    for kind, meaning in KINDS.items():
        finding = Finding(kind, (a, b, c) if meaning.about == "triple" else (a, b), "study")
        assert a in statement(finding)
        if meaning.opposite:
            yes, no = (graphs.fitting([one], regimes) for one in (finding, finding.denied()))
            assert not yes & no and (yes | no).bit_count() == graphs.count
            empty = [Finding("not-joined", pair) for pair in combinations(twin.NAMES, 2)]
            assert bool(graphs.fitting([finding, *empty], regimes)) != meaning.affirms


def test_a_search_that_gets_lost_with_nothing_assumed_falls_back_on_the_saved_graph(monkeypatch):
    engine = Kept(solve(*random_case(0))).engine()
    assert engine.find_example(Run())
    saved, search = engine.named_graph(), engine.formula.solver.solve
    monkeypatch.setattr(
        engine.formula.solver, "solve", lambda assumed, *rest: search(assumed, *rest) if assumed else None
    )
    assert engine.solve([], Run()).fits
    assert engine.named_graph() == saved
