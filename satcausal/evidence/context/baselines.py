"""Adding contexts to the evidence, and taking them out of what the user sees."""

from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass, field, replace

import numpy as np

from satcausal.core.options import Testing
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.evidence.context.comparison import Comparison
from satcausal.evidence.context.set_search import SetSearch
from satcausal.evidence.gathering import Evidence
from satcausal.evidence.strengths import AGREED, as_dissent, dissenting
from satcausal.graphs.bitsets import bitset, members, union
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.independence.shift import ShiftTest
from satcausal.records.findings import BY_DESIGN, CONTEXT_PREFIX
from satcausal.records.record import Context, Record, regimes_with
from satcausal.solver.judge import Judge
from satcausal.studies.contrast import Contrast
from satcausal.studies.prepared import StudySet

ASSUMPTION = "A study and its baseline differ by the intervention alone: same population, units and instruments."


@dataclass
class Baselines:
    """`evidence` has the contexts as variables, and `plain` is what it was before."""

    plain: Evidence
    evidence: Evidence
    contexts: list[Context] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    targets: dict[str, list[str]] = field(default_factory=dict)

    def finish(self, record: Record) -> Record:
        """Move the contexts and the selections out of the record's variables, studies and edges."""
        record.notes += self.notes
        dropped = {conflict.finding.variables for conflict in record.conflicts if conflict.finding.kind == "adjacent"}
        ruled_out = dropped | {(edge.b, edge.a) for edge in record.edges if edge.b_to_a == "absent"}
        named = {context.study: context.name for context in self.contexts}
        if self.targets:
            record.targets = {
                study: [name for name in names if (named.get(study), name) not in ruled_out]
                for study, names in self.targets.items()
            }
        if added := {*record.variables} - {*self.plain.variables}:
            record.variables, record.studies, record.contexts = self.plain.variables, self.plain.regimes, self.contexts
            record.assumptions += [ASSUMPTION] * bool(self.contexts)
            compared = [set(context.regime.measured) for context in self.contexts]
            record.edges = [
                replace(
                    edge, together=(edge.together or 0) - sum(edge.a in both and edge.b in both for both in compared)
                )
                for edge in record.edges
                if {edge.a, edge.b}.isdisjoint(added)
            ]
        return record


def use_baselines(studies: StudySet, plain: Evidence, testing: Testing, run: Run) -> Baselines:
    """Compare each study with its baseline. A comparison that shows nothing adds no context."""
    evidence = replace(plain, findings=list(plain.findings), separations=list(plain.separations))
    made = Baselines(plain, evidence)
    by_name = {study.name: study for study in studies.studies}
    contrasts = [Contrast.of(study, by_name[study.baseline]) for study in studies.studies if study.baseline]
    for done, contrast in enumerate(contrasts):
        run.report("Comparing with baselines", done, len(contrasts))
        if contrast.obstacle:
            made.notes.append(
                f"{contrast.study.name} is not compared with {contrast.baseline.name}: {contrast.obstacle}."
            )
        else:
            _compare(contrast, made, testing, run.share(1 / (len(contrasts) - done)))
    if made.contexts:
        evidence.variables = (*plain.variables, *(context.name for context in made.contexts))
        evidence.regimes = regimes_with(plain.regimes, made.contexts)
        if plain.fit:
            _weigh_against_fit(made)
        evidence.findings.sort(key=lambda finding: finding.rank)
    return made


def _weigh_against_fit(made: Baselines) -> None:
    """Studies differ in ways that nobody declared, so a shift that the best graph does not show only dissents."""
    evidence, fit = made.evidence, made.plain.fit
    assert fit is not None
    judge = Judge(Record("", evidence.variables, [], studies=evidence.regimes))
    best = MixedGraph(len(evidence.variables), fit.best)
    for context in made.contexts:
        for variable in fit.shifts.get(context.study, ()):
            best.add(judge.node[context.name], "-->", variable)
    for design in (one for one in evidence.findings if one.source == BY_DESIGN and one.kind.startswith("acts-")):
        source, *targets = (judge.node[name] for name in design.variables)
        allowed = bitset(targets) if design.kind == "acts-only-on" else union(best.children, bitset(targets))
        for stray in members(best.children[source] & ~allowed):
            best.remove(source, stray)
    titles = {context.regime.name for context in made.contexts if context.study not in evidence.unfitted}
    evidence.findings = [
        as_dissent(one) if one.study in titles and not judge.holds(one, best) else one for one in evidence.findings
    ]
    for study in (study for study in evidence.separations if study.study in titles):
        for one in list(study):
            other = study.position[one.variables[1]]
            strength = one.strength + AGREED if judge.holds(one, best) else dissenting(one.strength)
            study.strength[0, other] = study.strength[other, 0] = strength


def unused_baselines(studies: StudySet, user: str) -> list[str]:
    """The note for a method that takes no evidence from baselines."""
    names = [study.name for study in studies.studies if study.baseline]
    remedy = "The method 'combine' with its default ranking does."
    return [f"{user} does not use baselines, so no shift was tested in {few_of(names)}. {remedy}"] if names else []


def _compare(contrast: Contrast, made: Baselines, testing: Testing, run: Run) -> None:
    study, baseline, evidence = contrast.study, contrast.baseline, made.evidence
    assert study.data is not None and baseline.data is not None
    name = _unused(CONTEXT_PREFIX + study.name, {*evidence.variables, *(other.name for other in made.contexts)})
    regimes = (*evidence.regimes, *(other.regime for other in made.contexts))
    title = _unused(f"{study.name} against {baseline.name}", {regime.name for regime in regimes})
    context = Context(name, study.name, baseline.name, contrast.regime(title, name))
    test = ShiftTest(baseline.data, study.data, contrast.columns, testing.min_rows_per_cell)
    depth = testing.deepest
    comparison = Comparison(contrast, context, SetSearch(test, _neighbours(made.plain, contrast), depth), run)
    if findings := list(comparison.findings()):
        made.contexts.append(context)
        evidence.findings += [*contrast.design_findings(name), *findings]
        evidence.separations.append(comparison.separations())
    evidence.tests += test.count
    evidence.complete &= not run.expired
    unexplained = comparison.unexplained
    if study.unknown_target and not run.expired:
        made.targets[study.name] = unexplained
    if unmoved := comparison.unmoved_targets:
        made.notes.append(f"{title}: no shift shows in the target {few_of(unmoved)}. The intervention may have failed.")
    if contrast.in_sight and (stray := [other for other in unexplained if other not in contrast.direct]):
        made.notes.append(
            f"{title}: the targets do not account for the shift in {few_of(stray)}. Hidden common causes can do that; "
            "if there may be other targets, give unknown_target = true."
        )


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "'"
    return name


def _neighbours(evidence: Evidence, contrast: Contrast) -> list[list[int]]:
    """For each compared column, those that either study left unseparated from it, then those beyond other columns."""
    pair, links = (contrast.study.name, contrast.baseline.name), defaultdict(set)
    for study in evidence.separations:
        if study.study in pair:
            for a, b in np.argwhere(np.isnan(study.strength)).tolist():
                links[study.variables[a]].add(study.variables[b])
    firm = {
        frozenset(found.variables) for found in evidence.findings if found.kind == "adjacent" and found.study in pair
    }
    place = {name: position for position, name in enumerate(contrast.columns)}

    def around(name: str) -> Collection[str]:
        beyond = {other for step in links[name] - place.keys() for other in links[step]}
        near = ((links[name] | beyond) & place.keys()) - {name}
        return sorted(near, key=lambda other: (frozenset((name, other)) not in firm, other))

    return [[place[other] for other in around(name)] for name in place]
