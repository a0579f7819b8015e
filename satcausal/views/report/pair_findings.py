"""The findings about a pair, kept or dropped, in words."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from satcausal.core.phrases import listed
from satcausal.records.findings import Finding
from satcausal.records.record import Conflict, Record
from satcausal.views.sentences import conflict_sentence, narrowed, sentence

Ends = frozenset[str]
Item = tuple[str, tuple[str, ...] | None]
"""The sentence and, for a dropped finding, the sentences that it contradicts."""


class PairFindings:
    def __init__(self, record: Record, conflicts: Sequence[Conflict], wanted: set[Ends]) -> None:
        self._separations = record.separations
        self._dropped = {_identity(conflict.finding): conflict for conflict in conflicts}
        known = {_identity(finding) for finding in record.findings}
        # A learner's clashes are in `conflicts` alone, and separations are looked up pair by pair.
        unlisted = [conflict.finding for identity, conflict in self._dropped.items() if identity not in known]
        self._findings: dict[Ends, list[Finding]] = defaultdict(list)
        for finding in (*record.findings, *unlisted):
            for pair in pairs_of(finding):
                if pair in wanted:
                    self._findings[pair].append(finding)

    def about(self, a: str, b: str) -> list[Item]:
        """Those about the pair alone come first, and then the strongest."""
        pair = frozenset((a, b))
        separations = filter(None, (study.find(a, b) for study in self._separations))
        found = {_identity(one): one for one in (*separations, *self._findings.get(pair, ()))}
        findings = sorted(found.values(), key=lambda one: (len(narrowed(one, pair).variables), one.rank))
        dropped = [conflict for one in findings if (conflict := self._dropped.get(_identity(one)))]
        kept = [narrowed(one, pair) for one in findings if _identity(one) not in self._dropped]
        return [(words, None) for words in said_once(kept)] + [
            (conflict_sentence(conflict, reason=False), other_side(conflict)) for conflict in dropped
        ]


def other_side(conflict: Conflict) -> tuple[str, ...]:
    """What the finding lost to, with what is about the same variables first."""
    own = set(conflict.finding.variables)
    return tuple(
        said_once(sorted(conflict.against, key=lambda one: (-len(own & {*one.variables}), len(one.variables))))
    )


def said_once(findings: Sequence[Finding]) -> list[str]:
    """Each study holds its own copy of a pooled test, which is no replication."""
    copies: dict[Hashable, list[Finding]] = defaultdict(list)
    for one in findings:
        test = one.kind, frozenset(one.variables), frozenset(one.given), one.n, one.pooled
        copies[test if one.pooled > 1 else one].append(one)
    return [
        sentence(replace(first, study=listed([str(one.study) for one in (first, *others)])) if others else first)
        for first, *others in copies.values()
    ]


def pairs_of(finding: Finding) -> Iterator[Ends]:
    first, *others = finding.variables
    if finding.meaning.about == "triple":
        first, others = others[0], [first, others[1]]
    return (frozenset((first, other)) for other in others)


def _identity(finding: Finding) -> Hashable:
    if finding.kind == "separated":
        return finding.study, frozenset(finding.variables)
    return finding.kind, finding.study, finding.variables, finding.given, finding.ends
