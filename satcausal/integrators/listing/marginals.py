"""What each study says about its own variables, as findings."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.graphs.bitsets import members
from satcausal.graphs.equivalence import to_pag
from satcausal.graphs.equivalent_mags import any_mag, one_mag
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial_mag import Stopped
from satcausal.graphs.rules import Triples
from satcausal.graphs.separation import is_separated, minimal_separator
from satcausal.independence.ait import overturned_in
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import study_tests
from satcausal.independence.fisher_method import Pooled
from satcausal.integrators.listing.limits import refuse_experiment
from satcausal.learners.adjacency.possible_dsep import prune_by_possible_dsep
from satcausal.learners.adjacency.skeleton import find_skeleton
from satcausal.learners.whole.fci import fci
from satcausal.learners.whole.learned import Learned
from satcausal.records.findings import Finding, Kind
from satcausal.records.record import Edge, FourStatuses, Record, Regime, measured_together
from satcausal.records.separations import Separations
from satcausal.studies.findings import knowledge_findings, regimes_of, reported_statements
from satcausal.studies.knowledge import Knowledge, read_knowledge, refuse_contradictions
from satcausal.studies.prepared import StudySet


@dataclass
class Marginals:
    """The input of a search.

    `finished` is false if time ran out during the tests. `impossible` names the studies that no MAG fits even alone.
    """

    variables: tuple[str, ...]
    findings: list[Finding]
    studies: list[Regime] = field(default_factory=list)
    separations: list[Separations] = field(default_factory=list)
    tests: int = 0
    finished: bool = True
    impossible: list[str] = field(default_factory=list)
    overturned: list[str] = field(default_factory=list)

    @classmethod
    def beginning_with(cls, variables: Sequence[str], knowledge: Knowledge) -> "Marginals":
        return cls(tuple(variables), knowledge_findings(knowledge, variables))

    def add_tests(self, learned: Record, study: str, run: Run | None = None) -> None:
        """A pair that no test could decide yields no adjacency, nor does any pair once the search's `run` is out."""
        self.finished &= not (run and run.expired)
        self.separations += [replace(found, study=study) for found in learned.separations]
        limited = set(map(frozenset, learned.derivation.limited))
        for edge in learned.edges if self.finished else ():
            is_limited = frozenset((edge.a, edge.b)) in limited
            if edge.status == "present" and (edge.log_p is not None or not is_limited):
                test = edge.given or (), -(edge.log_p or 0.0), edge.log_p
                self.findings.append(Finding("adjacent", (edge.a, edge.b), study, *test, limited=is_limited))

    def add_pag(self, pag: MixedGraph, mag: MixedGraph | None, names: Sequence[str], study: str) -> None:
        """Findings which, with the adjacencies, hold of just the graphs whose marginal is one of the PAG's MAGs.

        `mag` is any of those, or None if there is none.
        """
        shared = to_pag(mag) if mag else None
        if not mag or not shared or any(not pag.has(a, marks.replace("o", "*"), b) for a, marks, b in shared.edges()):
            self.impossible.append(study)
            return
        self._add_separators(mag, names, study)
        for a, b in (pair for x, y in pag.pairs() for pair in ((x, y), (y, x))):
            if shared.has(a, "o-*", b) and not pag.has(a, "o-*", b):  # a mark that knowledge gave
                kind: Kind = "causes" if pag.has(a, "--*", b) else "does-not-cause"
                self.findings.append(Finding(kind, (names[a], names[b]), study, strength=0.0))

    def notes(self) -> list[str]:
        if limited := sum(finding.limited for finding in self.findings):
            return [
                f"For {limited:,} of the adjacencies, max_depth or too few rows left some conditioning sets untried."
            ]
        return []

    def _add_separators(self, mag: MixedGraph, names: Sequence[str], study: str) -> None:
        """Keep the sets that the tests found where the PAG bears them out, and read the others off the PAG."""
        tested = next((found for found in self.separations if found.study == study), None)
        for a, b in combinations(range(mag.size), 2):
            found = tested.find(names[a], names[b]) if tested else None
            if found and is_separated(mag, 1 << a, 1 << b, sum(1 << names.index(name) for name in found.given)):
                continue
            if tested and found:
                ends = [tested.position[name] for name in found.variables]
                tested.strength[ends, ends[::-1]] = math.nan
            if not mag.adjacent(a, b):
                given = tuple(names[node] for node in members(minimal_separator(mag, a, b)))
                self.findings.append(Finding("independent", (names[a], names[b]), study, given, strength=0.0))


def from_own_pags(studies: StudySet, testing: Testing, run: Run) -> Marginals:
    def add(found: Marginals, pag: MixedGraph, names: Sequence[str], study: str) -> None:
        found.add_pag(pag, one_mag(pag), names, study)

    return by_fci(studies, testing, run, add)


def by_fci(
    studies: StudySet, testing: Testing, run: Run, add: Callable[[Marginals, MixedGraph, Sequence[str], str], None]
) -> Marginals:
    """FCI on each study alone. `add` takes in what a PAG says, given its variables and its study."""
    tests = study_tests(studies.studies, testing)
    found = without_tests(studies, tests)
    for name, test in tests.items():
        learned = fci(test, run, max_depth=testing.max_depth)
        found.add_tests(record := learned.record("fci", test, name), name, run)
        if found.finished and record.complete:  # with an undecided edge there is no PAG, and the tests stand alone
            add(found, learned.graph, test.names, name)
        found.tests += test.count
    found.overturned = overturned_in(tests)
    return found


def from_pooled_tests(studies: StudySet, testing: Testing, run: Run) -> Marginals:
    """FCI's two adjacency searches on each study's variables, with each test pooled over all that can run it."""
    tests = study_tests(studies.studies, testing)
    found = without_tests(studies, tests)
    # Of two studies that share copied columns, the one named first counts: let that be the larger.
    by_size = sorted(found.studies, key=lambda study: -(study.rows or 0))
    tests = {study.name: tests[study.name] for study in by_size if study.name in tests}
    copied = {study.name: study.copied for study in studies.studies}
    for name in sorted(tests):
        pooled = Pooled(tests[name].names, tests, testing.level, copied)
        skeleton = find_skeleton(pooled, run, testing.max_depth)
        prune_by_possible_dsep(skeleton, pooled, run, testing.max_depth)
        learned = Learned(skeleton.graph, "pag", skeleton, Triples()).record("iod", pooled, name)
        for a, b in np.argwhere(~np.isnan(learned.separations[0].strength)).tolist():
            learned.separations[0].pooled[a, b] = pooled.studies_behind(a, b, skeleton.sepset(a, b))
        before = len(found.findings)
        found.add_tests(learned, name, run)
        for place, finding in enumerate(found.findings[before:], before):
            x, y, *given = map(pooled.names.index, (*finding.variables, *finding.given))
            found.findings[place] = replace(finding, pooled=pooled.studies_behind(x, y, given))
        found.tests += pooled.count
    found.overturned = overturned_in(tests)
    return found


def from_saved_pags(records: Sequence[Record], knowledge: Knowledge | None, run: Run) -> Marginals:
    variables = sorted({name for record in records for name in record.variables})
    refuse_contradictions(known := read_knowledge(knowledge, variables))
    found = Marginals.beginning_with(variables, known)
    for number, record in enumerate(records, 1):
        _check_is_pag(record, f"Result {number} of the input")
        regime = record.studies[0] if record.studies else Regime("PAG", record.variables)
        refuse_experiment(regime, "ion", variables)
        name = regime.name
        while any(name == study.name for study in found.studies):
            name += f" ({number})"
        found.studies.append(replace(regime, name=name, measured=record.variables))
        found.add_tests(record, name)
        pag = MixedGraph.from_named([(edge.a, edge.marks, edge.b) for edge in record.edges], record.variables)
        try:
            found.add_pag(pag, any_mag(pag, run), record.variables, name)
        except Stopped:
            found.finished = False
    return found


def without_tests(studies: StudySet, tests: dict[str, IndependenceTest]) -> Marginals:
    """The knowledge, the regimes and the reported statements."""
    found = Marginals.beginning_with(studies.variables, studies.knowledge)
    found.studies = regimes_of(studies, tests)
    found.findings += reported_statements(studies)
    return found


def _check_is_pag(record: Record, place: str) -> None:
    if record.graph != "pag":
        fault = f"is a {record.graph} from {record.method!r}, not a PAG"
    elif not record.capabilities.all_marks:
        fault = f"is from {record.method!r}, whose graph is not a complete PAG"
    elif not record.complete:
        fault = "was cut short, or has undecided edges"
    elif record.derivation.ambiguous or record.filter:
        fault = "has ambiguous triples" if record.derivation.ambiguous else "is filtered"
    else:
        return
    raise InputError(f"{place} {fault}. Give the data, or a whole result of learn with 'fci' and standard colliders.")


class PairCounts:
    def __init__(self, found: Marginals) -> None:
        self._names, self._together = found.variables, measured_together(found.variables, found.studies)
        self._inseparable = Counter(frozenset(one.variables) for one in found.findings if one.kind == "adjacent")

    def edge(self, a: int, b: int, statuses: FourStatuses) -> Edge:
        """With the numbers of studies that measured the pair, and that found it inseparable."""
        x, y = self._names[a], self._names[b]
        return Edge.summarising(
            x, y, statuses, together=int(self._together[a, b]), inseparable=self._inseparable[frozenset((x, y))]
        )
