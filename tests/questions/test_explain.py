"""Explanations against the enumeration of all graphs."""

import random
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.questions.explain.queries import refuting
from satcausal.records.explanation import Grounds, Reason
from satcausal.records.findings import Finding
from satcausal.records.record import Record, Regime, all_findings
from satcausal.records.separations import Separations
from satcausal.solver.kept import Kept
from satcausal.solver.proofs import focus, proofs, prover
from satcausal.views.grounds import forward_edges, ground_blocks
from tests.effects.cases import draw
from tests.integrators.overlap_cases import population
from tests.solver import twin

ASKED = [(about, pair) for about in ("edge", "confounded") for pair in combinations(twin.NAMES, 2)]
ASKED += [(about, pair) for about in ("direct", "causes") for pair in permutations(twin.NAMES, 2)]


def reasons(seed, count=7):
    findings, regimes = twin.random_case(seed, count=16)
    result = sc.Result(twin.solve(findings, regimes))
    kept = twin.graphs_over().greedy(findings, regimes)
    for about, pair in random.Random(seed).sample(ASKED, count):
        yield result.explain(*pair, about).reasons[0], kept, regimes


@pytest.mark.parametrize("seed", range(25))
def test_an_explanation_forces_its_claim_and_no_proper_subset_does(seed):
    graphs = twin.graphs_over()
    for reason, kept, regimes in reasons(seed):
        fitting = graphs.fitting(kept, regimes)
        assert reason.status == graphs.status(reason.claim, fitting)
        if reason.status == "possible":
            assert graphs.one(reason.with_it) & fitting & graphs.where(reason.claim)
            assert graphs.one(reason.without_it) & fitting & ~graphs.where(reason.claim)
            continue

        def forces(findings, reason=reason, regimes=regimes):
            return graphs.status(reason.claim, graphs.fitting(findings, regimes)) == reason.status

        assert reason.minimal and reason.exact_support
        assert {one.rank for one in reason.findings} <= {one.rank for one in kept}
        assert forces(reason.findings)
        assert not any(forces(set(reason.findings) - {one}) for one in reason.findings)
        assert forces([one for one in kept if one.strength >= reason.support])
        assert not forces([one for one in kept if one.strength > reason.support])
        for step in reason.argument.deductions if reason.argument else ():
            denials = [claim.denied() for claim in step.one_of]
            assert not graphs.fitting([reason.argument.supposed, *step.because, *denials], regimes)
        if (argument := reason.argument) and argument.path:
            premises, example = (
                {argument.supposed, *reason.findings} - {argument.contradicted},
                graphs.one(argument.example),
            )
            assert (
                example
                & graphs.fitting(premises, regimes)
                & ~graphs.fitting([*premises, argument.contradicted], regimes)
            )
            assert {*forward_edges(argument.path)} <= {*forward_edges(argument.example)}


@pytest.mark.parametrize("seed", range(25))
def test_with_edges_left_closed_the_list_still_forces_the_claim_over_all_graphs(seed, monkeypatch):
    monkeypatch.setattr(proofs, "ALL_OPEN", 0)
    monkeypatch.setattr(proofs, "MOST_OPEN", 0)
    monkeypatch.setattr(prover, "OPENED_EDGES", 0)
    graphs = twin.graphs_over()
    for reason, kept, regimes in reasons(seed):
        if reason.status != "possible":
            assert graphs.status(reason.claim, graphs.fitting(reason.findings, regimes)) == reason.status
            strong = [one for one in kept if one.strength >= reason.support]
            assert graphs.status(reason.claim, graphs.fitting(strong, regimes)) == reason.status


@pytest.mark.parametrize("seed", range(25, 40))
def test_the_lemmas_about_hubs_and_the_graphs_made_by_analogy_keep_the_list_a_minimal_core(seed, monkeypatch):
    monkeypatch.setattr(proofs, "ALL_OPEN", 0)
    monkeypatch.setattr(prover, "OPENED_EDGES", 0)
    monkeypatch.setattr(focus, "LEAST_AT_A_HUB", 1)
    graphs = twin.graphs_over()
    for reason, _, regimes in reasons(seed):
        if reason.status != "possible":
            denial, findings = refuting(reason.claim, reason.status), set(reason.findings)
            assert reason.minimal and not graphs.fitting([denial, *findings], regimes)
            assert all(graphs.fitting([denial, *findings - {one}], regimes) for one in findings)


@pytest.mark.parametrize("seed", range(10))
def test_every_lemma_holds_of_every_graph(seed):
    """Any graph that the lemmas ruled out would make some fitting findings clash."""
    graphs, (findings, regimes), rng = twin.graphs_over(), twin.random_case(seed, count=16), random.Random(seed)
    record = twin.solve(findings, regimes)
    findings, taught = list(all_findings(record)), prover.Prover(Kept(record), all_open=True)
    taught.lemmas.about_ancestry(findings, focus.InPlay(frozenset(twin.NAMES[:3]), tuple(twin.NAMES[:2])))
    for hub in twin.NAMES:
        taught.lemmas.about_detours(findings, hub, twin.NAMES)
    for _ in range(40):
        some = rng.sample(findings, rng.randint(1, min(6, len(findings))))
        some += [Finding(rng.choice(["edge", "confounded"]), tuple(rng.sample(twin.NAMES, 2))) for _ in range(3)]
        assert taught.among([], some, Run()).fits == bool(graphs.fitting(some, regimes))


def test_a_cycle_is_refuted_without_listing_the_separations_of_bystanders():
    names = [f"V{number:02}" for number in range(40)]
    apart = np.where(np.eye(40), np.nan, 5.0)
    apart[[0, 1, 1, 2], [1, 0, 2, 1]] = np.nan
    chain = Finding("non-collider", tuple(names[:3]), "trial", strength=9)
    record = Record("combine", tuple(names), [], studies=[Regime("trial", tuple(names), cut=(names[2],))])
    record.findings, record.separations = [chain], [Separations("trial", tuple(names), apart, 0, 100, 1)]
    claim = Finding("edge", tuple(names[:2]))  # V01 causes no hard target, so it must cause V00
    proof = proofs.Proofs(Kept(record), [claim]).against(claim, Run(), Run)
    assert proof.findings == (chain,) and proof.minimal


def test_among_many_variables_the_list_is_minimal_over_all_graphs():
    """Too many graphs to list, so a fresh engine with every edge open checks the list and each part of it."""
    names = [f"V{number:02}" for number in range(16)]
    arcs = [*zip(names[::2], names[1::2], strict=True), ("V01", "V02")]
    whole = population(dict.fromkeys(arcs, 0.7))
    result = sc.integrate([sc.Study(correlations=pd.DataFrame(whole.values, names, names), n=5000, name="all")])
    (reason,) = result.explain("V00", "V01", time_limit=600).reasons
    assert reason.status == "present" and reason.minimal and len(reason.findings) > len(names) - 2

    def fits(findings):
        checker = prover.Prover(Kept(result.record), all_open=True)
        return checker.among([reason.claim.denied()], findings, Run()).fits

    assert fits(reason.findings) is False
    assert all(fits([one for one in reason.findings if one != left]) for left in reason.findings)


def test_the_chain_is_explained_step_by_step():
    explanation = sc.integrate("examples/chain/studies.toml").explain("Y", "Z")
    (reason,) = explanation.reasons
    assert reason.status == "present" and reason.minimal
    assert {finding.study for finding in reason.findings} == {"first", "second"}
    assert reason.argument.supposed == Finding("not-joined", ("Y", "Z"))
    assert sum(step.one_of[0].kind == "joined" for step in reason.argument.deductions) == 2
    assert "could not adjust" in " ".join(str(explanation).split())


def test_an_open_claim_gets_its_grounds_with_each_finding_once_and_the_nearest_rival():
    system = {("a", "b"): 0.8, ("b", "c"): 0.8, ("c", "d"): 0.8}
    result = sc.integrate([sc.Study(draw(system, seed=seed), f"s{seed}") for seed in range(3)])
    explanation = result.explain("a", "c", "causes")
    (reason,), text = explanation.reasons, " ".join(str(explanation).split())
    assert reason.status == "possible" and reason.grounds.path == ("a", "b", "c")
    assert 0 < reason.grounds.path_probability <= reason.probability
    assert sum(one.variables == ("a", "b") for one in reason.grounds.for_it) == 3
    assert text.count("a and b stay dependent") == 1 and "and likewise in" in text
    posterior = result.record.posterior
    holds = posterior.holds(reason.claim)
    nearest = min((one != posterior.has[~holds]).sum(axis=1).min() for one in posterior.has[holds])
    assert len({*reason.with_it} ^ {*reason.without_it}) == nearest


def test_studies_that_differ_on_an_open_link_speak_by_their_sizes():
    studies = [sc.Study(draw({("a", "b"): size}, seed=seed), f"s{seed}") for seed, size in enumerate((0.3, -0.3))]
    result = sc.integrate(studies)
    edge = result.record.edge_between("a", "b")
    assert edge.effect.sign == "mixed"
    reason = Reason(sc.Finding("joined", ("a", "b")), "possible", grounds=Grounds())
    pro, con = (" ".join(" ".join(block).split()) for block in ground_blocks(result.record, reason, whole=False))
    assert "in 2 of 2 studies" in pro and "s0 (+0." in pro and "s1 (-0." in pro and "leaves room for none" in con
