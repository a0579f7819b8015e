"""From studies to ranked findings."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from satcausal.core.errors import unknown
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.map_ratio import map_ratio_findings
from satcausal.evidence.pooled.findings import pooled_findings
from satcausal.evidence.searches import Searched, search_studies
from satcausal.independence.ait import overturned_in
from satcausal.records.findings import Finding
from satcausal.records.record import Regime
from satcausal.records.separations import Separations
from satcausal.studies.findings import knowledge_findings, regimes_of, reported_statements
from satcausal.studies.prepared import StudySet

Ranking = Callable[[Sequence[Searched], Testing, Run], tuple[list[Finding], list[Separations]]]
RANKINGS: dict[str, Ranking] = {
    "pooled": pooled_findings,
    "published": map_ratio_findings,
    "published-odds": partial(map_ratio_findings, odds_decide=True),
}


@dataclass
class Evidence:
    """`findings` has the strongest first, and all kinds but "separated". `inseparable` counts, for each sorted pair,
    the studies whose own search found no separating set."""

    variables: tuple[str, ...]
    regimes: list[Regime]
    findings: list[Finding]
    separations: list[Separations]
    inseparable: Counter[tuple[str, str]] = field(default_factory=Counter)
    tests: int = 0
    complete: bool = True
    overturned: list[str] = field(default_factory=list)


def gather_evidence(
    studies: StudySet, run: Run, testing: Testing, ranking: str = "pooled", jobs: int | None = None
) -> Evidence:
    if ranking not in RANKINGS:
        raise unknown("ranking", ranking, RANKINGS)
    searched = search_studies(studies.studies, testing, run.share(0.7), jobs)
    findings, separations = RANKINGS[ranking](searched, testing, run)
    findings += knowledge_findings(studies.knowledge) + reported_statements(studies)
    tests = {each.study.name: each.test for each in searched}
    regimes = regimes_of(studies, tests)
    evidence = Evidence(studies.variables, regimes, sorted(set(findings), key=lambda found: found.rank), separations)
    evidence.complete = not run.expired
    evidence.overturned = overturned_in(tests)
    for each in searched:
        names, skeleton = each.test.names, each.skeleton
        evidence.tests += each.test.count
        for a, b in skeleton.graph.pairs():
            if (a, b) in skeleton.unfinished:
                evidence.complete = False
            else:
                evidence.inseparable[min(names[a], names[b]), max(names[a], names[b])] += 1
    return evidence
