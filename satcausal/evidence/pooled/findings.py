"""From the studies' own searches to findings."""

from collections.abc import Sequence

import numpy as np

from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.pooled.pairs import StudyPairs, likely_effects, try_doubtful_pairs
from satcausal.evidence.pooled.panel import Panel
from satcausal.evidence.pooled.power import Power
from satcausal.evidence.pooled.triples import TripleJudge
from satcausal.evidence.searches import Searched
from satcausal.records.findings import Finding
from satcausal.records.separations import Separations


@np.errstate(invalid="ignore", divide="ignore")  # an undecidable test is NaN throughout
def pooled_findings(
    searched: Sequence[Searched], testing: Testing, run: Run
) -> tuple[list[Finding], list[Separations]]:
    if not searched:
        return [], []
    panel = Panel(searched, testing, run)
    trials = try_doubtful_pairs(panel)
    effects, power = likely_effects(panel, trials), Power(panel, trials)
    studies = [StudyPairs(panel, study, trials, effects, power) for study in range(len(searched))]
    judge = TripleJudge(panel, studies, trials, effects)
    judge.weaken_doubtful_separations()
    findings = [found for study, pairs in enumerate(studies) for found in (*pairs.adjacent, *judge.findings(study))]
    separations = [pairs.separations() for pairs in studies]
    weakest_first = sorted((found for pairs in studies for found in pairs.faint), key=lambda f: f.rank, reverse=True)
    for pair, strongest in {found.variables: found for found in weakest_first}.items():
        uncut = (firm for firm, each in zip(separations, searched, strict=True) if set(pair).isdisjoint(each.study.cut))
        if not any(firm.find(*pair) for firm in uncut):
            findings.append(strongest)
    return findings, separations
