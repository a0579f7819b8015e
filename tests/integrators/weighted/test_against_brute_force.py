"""`sat` and `asp` beside a list of all graphs."""

import math
from dataclasses import replace

import numpy as np
import pytest

from satcausal.core.run import Run
from satcausal.questions.explain.queries import queries_for
from satcausal.records.findings import Finding
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy, Statement
from tests.integrators.weighted.brute import all_graphs
from tests.integrators.weighted.cases import CLASSES, lightest, random_studies, solve, statuses

both = pytest.mark.parametrize("method", ["sat", "asp"])


def only(studies, findings):
    """The studies with just these statements."""
    named = {(one.study, *one.variables, one.given) for one in findings}
    return [
        replace(study, statements=tuple(one for one in study.statements if (study.name, *one[:3]) in named))
        for study in studies
    ]


@both
@pytest.mark.parametrize("names", ["abc", "abcd"])
@pytest.mark.parametrize(("seed", "graphs"), list(enumerate(CLASSES.values())), ids=list(CLASSES))
def test_true_statements_give_what_all_fitting_graphs_share(method, names, seed, graphs):
    studies, everything = random_studies(seed, names, graphs), all_graphs(names)
    result = solve(method, names, studies, **graphs)
    assert result.complete and not result.conflicts
    assert statuses(result) == everything.statuses(everything.losses(studies, **graphs) == 0)


@pytest.mark.parametrize(
    ("kind", "seed", "strategy", "second_try"),
    [
        ("cyclic", 7, "plain", False),
        # The bound falls short on these, so that the search has to close a gap, or without the second try to branch.
        ("acyclic", 35, "branch-and-cut", True),
        ("sigma", 34, "branch-and-cut", True),
        ("acyclic", 35, "branch-and-cut", False),
        ("dag", 36, "branch-and-cut", False),
        ("cyclic", 42, "branch-and-cut", False),
        ("sigma", 34, "branch-and-cut", False),
    ],
)
def test_asp_summarises_the_graphs_of_least_loss(kind, seed, strategy, second_try, monkeypatch):
    if not second_try:
        monkeypatch.setattr("satcausal.integrators.weighted.branching.SECOND_TRY", -1)
    graphs, everything = CLASSES[kind], all_graphs("abcd")
    studies = random_studies(seed, "abcd", graphs, errors=0.45)
    losses = everything.losses(studies, **graphs)
    result = solve("asp", "abcd", studies, strategy=strategy, **graphs)
    assert result.complete and result.loss == losses.min() > 0
    assert sum(conflict.finding.strength for conflict in result.conflicts) == result.loss
    assert statuses(result) == everything.statuses(lightest(losses))


def test_sat_keeps_each_statement_that_fits_with_the_stronger():
    everything, studies = all_graphs("abcd"), random_studies(3, "abcd", {}, errors=0.3)[:2]
    result = solve("sat", "abcd", studies)
    fitting, dropped = everything.allowed(), []
    for finding in sorted(result.record.findings, key=lambda finding: finding.rank):
        if (narrower := fitting & (everything.losses(only(studies, [finding])) == 0)).any():
            fitting = narrower
        else:
            dropped.append(finding)
    assert [conflict.finding for conflict in result.conflicts] == dropped != []
    assert statuses(result) == everything.statuses(fitting)
    clash = [result.conflicts[0].finding, *result.conflicts[0].against]
    assert everything.losses(only(studies, clash)).min() > 0
    assert all(everything.losses(only(studies, set(clash) - {one})).min() == 0 for one in clash)


@both
def test_only_linear_feedback_separates_the_causes_of_a_loop(method):
    """a -> c <=> d <- b: given c and d, d-separation parts a and b, and sigma-separation does not."""
    everything = all_graphs("abcd")
    truth = everything.number([("a", "-->", "c"), ("c", "-->", "d"), ("d", "-->", "c"), ("b", "-->", "d")])
    asked = [("a", "b", given) for given in ((), ("c",), ("d",), ("c", "d"))]
    statements = tuple(Statement(*one, not everything.connected(*one)[truth], 1.0) for one in asked)
    studies = [PreparedStudy("loop", tuple("abcd"), None, statements)]
    linear = solve(method, "abcd", studies, cycles=True)
    assert not linear.conflicts and linear.causes("c", "d") == linear.causes("d", "c") == "present"
    assert len(solve(method, "abcd", studies, cycles=True, sigma=True).conflicts) == 1


@both
def test_knowledge_narrows_the_graphs(method):
    everything = all_graphs("abcd")
    studies = [PreparedStudy("s", ("a", "d"), None, (Statement("a", "d", ("b",), True, 1.0),))]
    knowledge = Knowledge([["a"], ["b", "c"]], [["a", "d"]], [["c", "d"]], [["b", "c"]], [["a", "c"]], [["d", "c"]])
    has = everything.has
    known = has("causes", "a", "d") & has("edge", "b", "c") & ~has("edge", "a", "c") & ~has("joined", "c", "d")
    known &= ~(has("causes", "b", "a") | has("causes", "c", "a") | has("causes", "c", "d"))
    result = solve(method, "abcd", studies, knowledge)
    assert statuses(result) == everything.statuses(known & (everything.losses(studies) == 0))
    reason = queries_for(result.record).explain(Finding("edge", ("b", "c")), Run())
    assert (reason.support, [finding.source for finding in reason.findings]) == (math.inf, ["required_edges"])


@both
def test_explanations_and_listed_graphs(method):
    everything = all_graphs("abc")
    said = [("a", "b", (), True, 2.0), ("a", "c", (), False, 3.0), ("b", "c", (), False, 1.5)]
    said += [("a", "b", ("c",), True, 0.25)] * (method == "asp")
    studies = [PreparedStudy("s", tuple("abc"), None, tuple(Statement(*one) for one in said))]
    losses, result = everything.losses(studies), solve(method, "abc", studies)
    best, queries = lightest(losses), queries_for(result.record)
    assert sorted(map(everything.number, result.graphs(600))) == np.flatnonzero(best).tolist()
    examples = {status: claim for claim, status in statuses(result).items()}
    assert len(examples) == 3
    for status, (kind, a, b) in examples.items():
        reason, has = queries.explain(Finding(kind, (a, b)), Run()), everything.has(kind, a, b)
        assert reason.status == status
        if status == "possible":
            assert (best & has)[everything.number(reason.with_it)]
            assert (best & ~has)[everything.number(reason.without_it)]
        else:
            denying = has if status == "absent" else ~has
            assert everything.losses(only(studies, reason.findings))[denying].min() > 0
            assert reason.support == (losses[denying].min() - losses.min() if method == "asp" else None)
