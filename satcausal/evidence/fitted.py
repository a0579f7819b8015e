"""Fit graphs to all studies, and let them guide the tests of each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.options import Testing
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.evidence.guided import PLAIN, GuidedSearch, compare_studies
from satcausal.evidence.implied import Implied
from satcausal.evidence.searches import each_study
from satcausal.fitting.joint import Fit, fit_studies
from satcausal.fitting.moments import MOST_ROWS
from satcausal.fitting.search import AGAIN, FITTING
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.independence.base import IndependenceTest
from satcausal.records.record import selection_edges, with_selection
from satcausal.solver.constraints import Setting
from satcausal.studies.findings import regime_of
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table

FIT_SHARE = 0.6
"""Of the time."""
CLEAR_CORRELATION = 0.2
CHANCE_SHARE, FAULTS_OF_A_COLUMN = 0.02, 3
"""In a large graph a few edges cancel out in any one study. Under this share of them, a column must have so many."""
JUDGES = 20
"""How many of the sampled graphs say whether they agree with a finding."""


def fit_and_test(
    studies: StudySet,
    guided: Sequence[PreparedStudy],
    tests: Mapping[str, IndependenceTest],
    testing: Testing,
    run: Run,
    threads: int,
    *,
    confounders: bool,
) -> tuple[Fit, list[GuidedSearch]]:
    """One faulty study can add any edges to the fit, so it is made again without the columns that are to blame.

    The graphs are then no guide to that study, and its search is left out of those returned.
    """

    def attempt(fitted: StudySet, stage: str) -> tuple[Fit, list[GuidedSearch], list[list[Pair]]]:
        fit = fit_studies(fitted, run.share(FIT_SHARE), confounders=confounders, threads=threads, stage=stage)
        posterior, size = fit.posterior, len(studies.variables)
        best = MixedGraph(size, fit.best)
        graph_of = cache(partial(MixedGraph, size))  # equal samples share one graph, and the work on it
        judges = [graph_of(tuple(posterior.graph(sample))) for sample in posterior.spread_out(JUDGES)]

        def search(study: PreparedStudy, turn: Run) -> GuidedSearch:
            test, regime = tests[study.name], with_selection(regime_of(study))
            node = posterior.node | dict.fromkeys(regime.selection, size)
            selecting = [(node[a], marks, node[b]) for a, marks, b in selection_edges([regime])]
            seen, *others = (
                MixedGraph(len(node), [*graph.edges(), *selecting]) if selecting else graph for graph in (best, *judges)
            )
            implied = Implied(seen, fit.order, others, Setting.of(regime, node), [node[name] for name in test.names])
            return GuidedSearch(study, test, implied, posterior, testing, turn)

        searches = each_study(search, guided, run, threads)
        return fit, searches, compare_studies(searches, size, fit.designed)

    fit, searches, lone = attempt(studies, FITTING)
    lone = [
        sorted({*pairs, *more}) for pairs, more in zip(lone, _lone_correlations(guided, studies.variables), strict=True)
    ]
    counts = [len(pairs) for pairs in lone]
    if not counts or max(counts) < max(2, 2 * (sum(counts) - max(counts))):
        return fit, searches
    culprit = guided[place := counts.index(max(counts))]
    faults = Counter(tests[culprit.name].names[column] for pair in lone[place] for column in pair)
    if counts[place] < CHANCE_SHARE * len(fit.best) and max(faults.values()) < FAULTS_OF_A_COLUMN:
        return fit, searches
    blamed = sorted(faults)
    at_odds = f"{culprit.name} is at odds with the other studies on {few_of(blamed)}"
    if run.remaining < 2 * run.seconds:
        note = f"{at_odds}, but there was no time to fit those from the others. {run.remedy}"
        return replace(fit, notes=[*fit.notes, note], complete=False), searches
    (as_fitted,) = (one for one in studies.studies if one.name == culprit.name)
    assert as_fitted.data is not None
    kept = tuple(name for name in culprit.measured if name not in blamed)
    without = replace(as_fitted, measured=kept, data=as_fitted.data.select(kept) if kept else None)
    fit, searches, _ = attempt(
        replace(studies, studies=tuple(without if one is as_fitted else one for one in studies.studies)), AGAIN
    )
    note = f"{at_odds}, so those are fitted from the others."
    return replace(fit, notes=[*fit.notes, note]), [each for each in searches if each.study is not culprit]


def _lone_correlations(studies: Sequence[PreparedStudy], variables: Sequence[str]) -> list[list[Pair]]:
    """For each study, the pairs of columns that are plainly correlated in it alone, or in all but it.

    This needs no graph, so it also shows a fault that the fit has absorbed. Only undisturbed studies can be compared.
    """
    plain = [study for study in studies if study.is_undisturbed and not study.selected_on]
    votes, seen = np.zeros((2, len(variables), len(variables)), np.int16), {}
    for study in plain if len(plain) > 2 else ():
        assert study.data is not None
        values, rows = study.data.values, study.data.rows
        if isinstance(study.data, Table):
            values = (columns := standardised(values[:MOST_ROWS])).T @ columns / len(columns)
            values[study.data.gaps] = values[:, study.data.gaps] = np.nan
        error = 1 / np.sqrt(rows)
        is_nil = (np.abs(values) < 2.5 * error) & (error < CLEAR_CORRELATION / PLAIN)
        place = np.ix_(*[np.searchsorted(variables, study.data.names)] * 2)
        seen[study.name] = place, (is_nil, np.abs(values) > CLEAR_CORRELATION + 2 * error)
        for tally, vote in zip(votes, seen[study.name][1], strict=True):
            tally[place] += vote
    lone: list[list[Pair]] = []
    for study in studies:
        place, (is_nil, is_clear) = seen.get(study.name, (np.ix_([], []), np.zeros((2, 0, 0), bool)))
        nil, clear = (tally[place] for tally in votes)
        outvoted = is_nil & (nil == 1) & (clear > 1) | is_clear & (clear == 1) & (nil > 1)
        lone.append([(a, b) for a, b in np.argwhere(np.triu(outvoted, 1)).tolist()])
    return lone
