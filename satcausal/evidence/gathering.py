"""From studies to ranked findings."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from satcausal.core.errors import unknown
from satcausal.core.options import Testing
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.core.tasks import check_jobs
from satcausal.evidence.map_ratio import map_ratio_findings
from satcausal.evidence.searches import search_studies
from satcausal.evidence.selection import as_unselected, selection_findings
from satcausal.evidence.strengths import as_dissent, dissenting
from satcausal.independence.ait import overturned_in
from satcausal.independence.choose import study_tests
from satcausal.records.findings import Finding, by_rank
from satcausal.records.record import Regime, selections_of, with_selection
from satcausal.records.separations import Separations
from satcausal.studies.findings import knowledge_findings, regimes_of, reported_statements
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Correlations

if TYPE_CHECKING:
    from satcausal.fitting.joint import Fit

RANKINGS = ("pooled", "published", "published-odds")
SEARCHING = 0.7
"""An unguided search's share of the time. Its triples get the rest."""
FITTED_IN_A_SECOND = 600
"""The variables of one study whose matrices take a second, in the steps of the fit that cannot be cut short."""
EXACT_ROWS = 1e4
"""A matrix with this many rows, times 4 for each variable, is as good as the population: among all its tests, none is
likely to be an accident."""


@dataclass
class Evidence:
    """`findings` has the strongest first, and all kinds but "separated". `inseparable` counts, for each sorted pair,
    the studies that found it adjacent. `unfitted` names the studies whose findings the `fit` has no say in."""

    variables: tuple[str, ...]
    regimes: list[Regime]
    findings: list[Finding]
    separations: list[Separations]
    inseparable: Counter[tuple[str, str]] = field(default_factory=Counter)
    tests: int = 0
    complete: bool = True
    overturned: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fit: "Fit | None" = None
    unfitted: frozenset[str] = frozenset()

    def with_selections(self) -> "Evidence":
        if not (added := selections_of(self.regimes)):
            return self
        variables, regimes = (*self.variables, *added), list(map(with_selection, self.regimes))
        findings = by_rank([*self.findings, *selection_findings(regimes, variables)])
        return replace(self, variables=variables, regimes=regimes, findings=findings)


def gather_evidence(
    studies: StudySet,
    run: Run,
    testing: Testing,
    ranking: str = "pooled",
    jobs: int | None = None,
    *,
    confounders: bool = True,
) -> Evidence:
    """`jobs` is None for one thread a core."""
    if ranking not in RANKINGS:
        raise unknown("ranking", ranking, RANKINGS)
    threads, tests = check_jobs(-1 if jobs is None else jobs), study_tests(studies.studies, testing)
    evidence = Evidence(studies.variables, regimes_of(studies, tests), [], [])
    with_data = [study for study in studies.studies if study.name in tests]
    unselected = as_unselected(studies)
    usable = {study.name for study in unselected.studies if study.data is not None}
    is_fitted = ranking == "pooled" and bool(usable)
    if unusable := sorted(tests.keys() - usable) if ranking == "pooled" else []:
        evidence.notes.append(
            f"The selection of {few_of(unusable)} cannot be undone from the other studies, so those rows give "
            "findings but add nothing to the probabilities."
        )
    if is_fitted and run.remaining < len(with_data) * (len(studies.variables) / FITTED_IN_A_SECOND) ** 3:
        is_fitted = evidence.complete = False
        evidence.notes.append(
            "The time limit leaves no room to fit a graph, so there are no probabilities, and an edge counts as absent "
            "on the word of a single test. Raise time_limit."
        )
    guided = [study for study in with_data if is_fitted and study.name in usable and not _is_exact(study)]
    evidence.unfitted = frozenset(study.name for study in studies.studies) - {study.name for study in guided}
    if is_fitted:
        from satcausal.evidence.fitted import fit_and_test  # loads numba

        evidence.fit, searches = fit_and_test(unselected, guided, tests, testing, run, threads, confounders=confounders)
        evidence.notes += evidence.fit.notes
        if untested := sum(each.untested for each in searches):
            evidence.complete = False
            evidence.notes.append(
                f"{untested:,} tests with large sets were left out, so their pairs stay open. {run.remedy}"
            )
        evidence.findings += [finding for each in searches for finding in each.findings()]
        evidence.separations += [each.separations() for each in searches]
    for selected in (study for study in with_data if study.name in unusable and not _is_exact(study)):
        from satcausal.evidence.fitted import fit_and_test

        # A graph of the selected rows is no causal one, but it tells which of their dependences are real.
        alone = StudySet((as_sampled := replace(selected, selected_on=()),), studies.variables)
        fit, (search,) = fit_and_test(
            alone, [as_sampled], tests, testing, run.share(SEARCHING), threads, confounders=True
        )
        evidence.findings += search.findings()
        evidence.separations.append(search.separations())
        evidence.complete &= fit.complete and not search.untested
    done = {study.study for study in evidence.separations}
    if blind := [study for study in with_data if study.name not in done]:
        searched = search_studies(blind, tests, studies.knowledge, testing, run.share(SEARCHING), threads)
        findings, separations = map_ratio_findings(searched, testing, run, odds_decide=ranking == "published-odds")
        findings = [one if one.study in evidence.unfitted else as_dissent(one) for one in findings]
        for study in separations:
            if study.study not in evidence.unfitted:
                study.strength[:] = dissenting(study.strength.clip(0))
        evidence.findings += findings
        evidence.separations += separations
        evidence.complete &= not any(
            each.skeleton.unfinished.intersection(each.skeleton.graph.pairs()) for each in searched
        )
    evidence.inseparable.update(
        (a, b) for a, b, *_ in (one.variables for one in evidence.findings if one.kind == "adjacent")
    )
    evidence.findings += knowledge_findings(studies.knowledge, studies.variables) + reported_statements(studies)
    if not confounders:
        evidence.findings += [Finding("unconfounded", (name,), source="no_confounders") for name in studies.variables]
    evidence.findings = by_rank(set(evidence.findings))
    evidence.separations.sort(key=lambda study: study.study)
    evidence.complete &= not run.expired and (evidence.fit is None or evidence.fit.complete)
    evidence.overturned = overturned_in(tests)
    evidence.tests = sum(test.count for test in tests.values())
    return evidence


def _is_exact(study: PreparedStudy) -> bool:
    return isinstance(study.data, Correlations) and study.data.rows / 4 ** len(study.measured) >= EXACT_ROWS
