"""Questions about a claim that the findings settle, but the fit does not."""

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.integrators.combine.conclusions import Doubts
from satcausal.records.posterior import Posterior
from satcausal.records.record import Record


def exactly(correlations, rows):
    names = list("abc")
    return sc.Study(name="paper", correlations=pd.DataFrame(correlations, names, names), n=rows)


def chain(rows):
    return sc.integrate([exactly(np.array([[1, 0.6, 0.36], [0.6, 1, 0.6], [0.36, 0.6, 1]]), rows)])


@pytest.fixture(scope="module")
def small():
    """A test separates a from c, but too few rows bound the effect."""
    return sc.integrate([exactly(np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]]), 50)])


def test_a_withheld_claim_says_why(small):
    why = small.explain("a", "c")
    (reason,) = why.reasons
    assert (why.status, reason.withheld) == ("possible", "absent") and why.probability < 0.1
    assert [finding.kind for finding in why.findings] == ["separated"]
    text = " ".join(str(why).split())
    assert "would rule it out, but the fit withholds that" in text and "some of the graphs" not in text
    assert f"up to {reason.largest_effect}" in text


def test_an_absent_edge_gives_the_effect_that_is_ruled_out():
    why = chain(5000).explain("a", "c")
    assert why.status == "absent" and 1.6 / 5000**0.5 < why.reasons[0].largest_effect < 0.1
    assert "The data rule out a direct link with a partial correlation above" in str(why)


def test_examples_are_sampled_graphs():
    result = chain(5000)
    posterior, (reason,) = result.record.posterior, result.explain("a", "b", "direct").reasons
    sampled = [[("abc"[a], m, "abc"[b]) for a, m, b in posterior.graph(one)] for one in range(len(posterior.has))]
    assert reason.with_it in sampled and ("a", "-->", "b") in reason.with_it
    assert reason.without_it in sampled and ("a", "-->", "b") not in reason.without_it


def test_no_study_is_credited_with_a_doubtful_claim(small):
    advice = sc.suggest(small)
    doubtful = {frozenset(claim.variables) for claim in advice.record.doubtful}
    assert frozenset("ac") in doubtful
    settled = {frozenset(claim.variables) for one in advice for outcome in one.outcomes for claim in outcome.settles}
    assert frozenset("ac") not in settled and "more rows" in " ".join(str(advice).split())


def test_a_doubtful_question_gets_a_study_that_measures_it(small):
    advice = sc.suggest(small, question=("a", "c"), claim="joined")
    assert advice.verdict == "ranked" and all({"a", "c"} <= set(one.measure) for one in advice)
    assert "No study is needed" not in str(advice)


def test_a_result_with_only_doubtful_claims_needs_more_rows():
    advice = sc.suggest(sc.integrate([exactly(np.eye(3), 50)]))
    assert advice.verdict == "more-rows" and "No study is needed" not in str(advice)


def test_a_pair_is_not_absent_if_its_improbable_edges_add_up():
    graphs = [[(0, "-->", 1)]] * 4 + [[(1, "-->", 0)]] * 3 + [[]] * 93
    posterior = Posterior(("a", "b"), *Posterior.tabulate(graphs), np.full((2, 2), 0.05), 0.1)
    doubts = Doubts(Record("combine", ("a", "b"), [], best=[], posterior=posterior))
    assert doubts.applied_to({}) == {("a", "b"): ("possible",) * 4}


def test_had_it_won_keeps_to_the_statuses_and_the_probabilities():
    separated = sc.Study(name="critic", statements=[("a", "b", ["c"], "independent", 1)])
    result = sc.integrate([exactly(np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]]), 500), separated])
    (clash,) = result.explain_conflicts().clashes
    assert result.probability("a", "b") > 0.95
    assert [(one.claim.kind, one.now, one.then) for one in clash.changes] == [("joined", "present", "possible")]


def test_in_a_dense_graph_the_plain_experiment_answers_whether_one_causes_another():
    names = [f"v{number:02}" for number in range(14)]
    study = sc.Study(name="paper", correlations=0.5 + 0.5 * np.eye(14), names=names, n=20_000)
    (best,) = sc.suggest(sc.integrate([study], ranking="published", max_depth=1), question=("v00", "v01"), top=1)
    assert (best.intervene, best.measure, best.expected) == (("v00",), ("v00", "v01"), 1)
