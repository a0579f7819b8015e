"""Deduced claims are true of the graph that the findings came from, and the monitor follows any change of graph."""

import random
from itertools import combinations

import pytest

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import has_inducing_path
from satcausal.records.findings import Finding
from satcausal.records.record import Record, Regime, claims_about
from satcausal.solver.constraints import Ancestry, Connection, Setting
from satcausal.solver.judge import Judge
from satcausal.solver.kept import Kept
from satcausal.solver.monitor import Monitor
from tests.solver import twin


def random_study_of(rng, names):
    measured = tuple(name for name in names if rng.random() < 0.7)
    fixed = tuple(name for name in names if name not in measured and rng.random() < 0.1)
    return measured, tuple(name for name in names if rng.random() < 0.08), fixed


def oracle_case(seed):
    """A graph, and a record with most of what is true of it in three studies."""
    rng = random.Random(seed)
    names = tuple("ABCDEFGHIJ"[: rng.randint(5, 10)])
    odds = {"-->": rng.uniform(2, 4) / len(names), "<->": rng.uniform(0, 1.5) / len(names)}
    order = combinations(rng.sample(range(len(names)), len(names)), 2)
    graph = MixedGraph(len(names), [(a, marks, b) for a, b in order for marks in odds if rng.random() < odds[marks]])
    regimes = [Regime(f"s{number}", *random_study_of(rng, names)) for number in range(3)]
    judge, findings = Judge(Record("combine", names, [], studies=regimes)), []
    for regime in regimes:
        claims = [Finding("adjacent", pair, regime.name, strength=9) for pair in combinations(regime.measured, 2)]
        joined = {frozenset(claim.variables) for claim in claims if judge.holds(claim, graph)}
        for a, c in combinations(regime.measured, 2):
            middles = (b for b in regime.measured if {frozenset((a, b)), frozenset((b, c))} <= joined)
            claims += [Finding("non-collider", (a, b, c), regime.name, strength=9) for b in middles]
        known = rng.uniform(0.6, 1)
        for claim in (claim for claim in claims if rng.random() < known):
            kind = claim.kind if judge.holds(claim, graph) else claim.meaning.opposite
            findings.append(Finding(kind, claim.variables, claim.study, strength=9))
    evidence = twin.as_evidence(findings, regimes, names)
    record = Record("combine", names, [], studies=regimes)
    record.findings, record.separations = evidence.findings, evidence.separations
    return graph, judge, record


def deduced(record):
    engine = Kept(record).engine()
    engine.deduce()
    claims = (claim for pair in combinations(record.variables, 2) for claim in claims_about(*pair))
    return [either for claim in claims for either in (claim, claim.denied()) if engine.is_committed(either)]


def test_every_deduced_claim_holds_in_the_true_graph():
    kinds = set()
    for seed in range(500):
        graph, judge, record = oracle_case(seed)
        claims = deduced(record)
        assert [claim for claim in claims if not judge.holds(claim, graph)] == [], seed
        kinds |= {claim.kind for claim in claims}
    assert kinds == {"joined", "edge", "no-edge", "not-confounded"}


@pytest.mark.parametrize("seed", range(40))
def test_every_deduced_claim_holds_in_all_graphs_that_fit(seed):
    graphs, (findings, regimes) = twin.graphs_over(), twin.random_case(seed, count=40)
    kept = graphs.greedy(findings, regimes)
    fitting, evidence = graphs.fitting(kept, regimes), twin.as_evidence(kept, regimes)
    record = Record("combine", twin.NAMES, [], studies=regimes)
    record.findings, record.separations = evidence.findings, evidence.separations
    assert [claim for claim in deduced(record) if graphs.status(claim, fitting) != "present"] == []


def test_the_arrow_out_of_a_collider_is_deduced():
    names, pairs = ("A", "B", "C", "D"), [("A", "C"), ("B", "C"), ("C", "D")]
    findings = [
        Finding("adjacent" if pair in pairs else "separated", pair, "all", strength=9)
        for pair in combinations(names, 2)
    ]
    findings += [Finding("collider", ("A", "C", "B"), "all"), Finding("non-collider", ("A", "C", "D"), "all")]
    evidence = twin.as_evidence(findings, [Regime("all", names)])
    record = Record("combine", names, [], studies=evidence.regimes)
    record.findings, record.separations = evidence.findings, evidence.separations
    assert {Finding("edge", ("C", "D")), Finding("not-confounded", ("C", "D"))} <= set(deduced(record))


@pytest.mark.parametrize("seed", range(40))
def test_the_monitor_equals_a_fresh_look_after_any_toggles_even_with_cycles(seed):
    rng, size = random.Random(seed), 9
    settings = []
    for _ in range(3):
        measured, cut, fixed = map(bitset, random_study_of(rng, range(size)))
        settings.append(Setting(None, measured, cut, fixed, held=fixed))
    monitor, watched = Monitor(size, settings, lambda *_: None), []
    for selector in range(30):
        (x, y, z), setting = rng.sample(range(size), 3), rng.choice(settings)
        watched.append(
            Ancestry(selector, setting, True, x, 1 << y | 1 << z, or_held=True)
            if selector % 2
            else Connection(selector, setting, True, x, y, 1 << z, bitset((x, y, z)))
        )
        monitor.watch(watched[-1])
    graph = monitor.graph
    for _ in range(60):
        gone = [(b, "-->", a) if marks == "<--" else (a, marks, b) for a, marks, b in graph.edges()]
        pairs = {tuple(rng.sample(range(size), 2)) for _ in range(rng.randint(0, 2))}
        new = {(a, "-->", b) if rng.random() < 0.7 else (min(a, b), "<->", max(a, b)) for a, b in pairs}
        monitor.move(sorted(new | {edge for edge in gone if rng.random() < 0.07}))
        assert set(monitor.broken) == {one.selector for one in watched if not one.holds(graph)}
        for at in settings:
            for x, y in combinations(members(at.measured), 2):
                expected = has_inducing_path(graph, x, y, ~(at.measured | at.fixed), at.fixed, at.cut)
                assert monitor.inseparable[at][x] >> y & 1 == monitor.inseparable[at][y] >> x & 1 == expected
