"""`asp` on ranked findings."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.run import Run
from satcausal.integrators.weighted.clusters import Clusters
from satcausal.integrators.weighted.dropping import SCALE, Dropping, weight
from satcausal.integrators.weighted.outcome import unproven_note
from satcausal.questions.explain.queries import queries_for
from satcausal.records.findings import Finding
from satcausal.records.record import Record
from satcausal.studies.findings import regime_of, reported_statements
from satcausal.studies.prepared import StudySet
from tests.integrators.weighted.brute import all_graphs
from tests.integrators.weighted.cases import lightest, random_studies, solve, statuses
from tests.solver import twin


@pytest.mark.parametrize(("seed", "graphs"), [(4, {}), (5, {"no_confounders": True})])
def test_the_least_weight_is_dropped(seed, graphs):
    """Statements pass through as findings, so all graphs can be listed."""
    everything, studies = all_graphs("abcd"), random_studies(seed, "abcd", graphs, errors=0.2)[:2]
    losses = everything.losses(studies, **graphs)
    result = solve("asp", "abcd", studies, evidence="findings", **graphs)
    assert result.complete and 0 < result.loss == losses.min() <= result.record.details["greedy_loss"]
    expected = everything.statuses(lightest(losses))
    assert {claim: status for claim, status in expected.items() if claim[0] != "causes"} == statuses(
        result, causes=False
    )
    assert all(result.causes(a, b) == status for (kind, a, b), status in expected.items() if kind == "causes")


@pytest.mark.parametrize("seed", range(12))
def test_every_lightest_set_is_found_among_findings_of_all_kinds(seed):
    """With separations, whose weights rule edges out of the search."""
    graphs, (findings, regimes) = twin.graphs_over(), twin.random_case(seed, count=12)
    greedy = twin.solve(findings, regimes)
    search = Dropping(replace(greedy, conflicts=[]))
    search.offer(frozenset(search.findings.index(conflict.finding) for conflict in greedy.conflicts))
    search.search(Run(), most_ties=100)
    places = range(len(search.findings))
    light = (
        frozenset(dropped)
        for size in range(len(places) + 1)
        for dropped in combinations(places, size)
        if sum(weight(search.findings[place]) for place in dropped) <= search.upper
    )
    fitting = {one for one in light if graphs.fitting([search.findings[at] for at in places if at not in one], regimes)}
    assert search.finished and search.lower == search.upper and set(search.best) == fitting


@pytest.mark.parametrize("seed", range(4))
def test_clusters_resolved_apart_give_the_lightest_sets_that_meet_all_clashes(seed):
    rng = random.Random(seed)
    weights = {place: rng.randint(1, 3) for place in range(12)}
    clashes = [frozenset(rng.sample(range(start, start + 4), 2)) for start in (0, 0, 0, 4, 4, 8, 8)]
    clusters = Clusters(weights)
    for clash in clashes:
        clusters.add(clash)
    subsets = (frozenset(one) for size in range(8) for one in combinations(weights, size))
    costs = {one: sum(map(weights.get, one)) for one in subsets if all(one & clash for clash in clashes)}
    least = min(costs.values())
    assert set(clusters.lightest(100, Run())) == {one for one, cost in costs.items() if cost == least}


def test_two_light_findings_outweigh_the_one_that_greed_keeps():
    said = {"one": ("dependent", 3), "two": ("independent", 2), "three": ("independent", 2)}
    studies = [sc.Study(statements=[("a", "b", [], *finding)], name=name) for name, finding in said.items()]
    result = sc.integrate(studies, "asp", evidence="findings")
    assert (result.loss, result.record.details["greedy_loss"], result.edges) == (3, 4, [])


def test_findings_from_data():
    a, b, c, d = np.random.default_rng(1).normal(size=(4, 2000))
    result = sc.integrate([{"a": a, "b": b, "c": a + b + c, "d": a + b + c + d}], "asp", evidence="findings")
    assert result.loss == 0 and list(map(str, result.edges)) == ["a o-> c", "b o-> c", "c --> d"]


def test_the_search_that_gives_support_finds_the_least_loss_of_a_denial():
    everything, studies = all_graphs("abcd"), random_studies(4, "abcd", {}, errors=0.2)[:2]
    record = Record("asp", tuple("abcd"), [], studies=list(map(regime_of, studies)))
    record.findings = reported_statements(StudySet(tuple(studies), record.variables))
    search = Dropping(record, [Finding("edge", ("a", "d"))])
    search.search(Run(), most_ties=0)
    assert search.lower == search.upper == SCALE * everything.losses(studies)[everything.has("edge", "a", "d")].min()


def test_explanations_range_over_tied_optima():
    said = {"one": ("a", "b", [], "dependent", 2), "two": ("a", "b", [], "independent", 2)}
    studies = [sc.Study(statements=[statement], name=name) for name, statement in said.items()]
    studies.append(sc.Study(statements=[("a", "c", [], "independent", 1.5)], name="three"))
    queries = queries_for(sc.integrate(studies, "asp", evidence="findings").record)
    tied, forced = (queries.explain(Finding("joined", ("a", other)), Run()) for other in "bc")
    assert (tied.status, forced.status, forced.support) == ("possible", "absent", 1.5)


def test_a_stopped_run_lists_only_a_small_graph_in_its_note():
    def note(edges):
        example = [("a", "-->", f"b{number}") for number in range(edges)]
        return unproven_note(Record("asp", (), [], loss=1.0, example=example), 0, all_tested=True)

    assert "a --> b2" in note(3) and "-->" not in note(80) and '"example"' in note(80)
