"""Which study disagrees with the others.

Dropped findings say little about that: a faulty study's strong findings win, and hidden causes absorb the rest. So
the studies are compared directly, on the pairs that one separates and another does not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from satcausal.graphs.mixed_graph import ordered
from satcausal.independence.tails import z_score
from satcausal.records.conflicts import Cause, StudyDissent
from satcausal.records.findings import Finding
from satcausal.records.record import NamedPair, Record, Regime

GAP = 4.0
"""Two studies dispute a pair if their effects are this many standard errors apart."""
GAIN_WEIGHT = 0.8
"""More faults destroy a dependence than make one, so in a tie the study that lacks it is the likelier culprit."""


class Dependence(NamedTuple):
    """A study's effect for a pair, which no adjustment removes, or with `via`, none that leaves that out."""

    study: str
    effect: float
    rows: int
    via: tuple[str, ...] = ()


def dissent_by_study(record: Record) -> list[StudyDissent]:
    """A row for each study, the one that disagrees most first. No solver is needed."""
    lost: dict[str, tuple[NamedPair, ...]] = defaultdict(tuple)
    gained, tied = lost.copy(), lost.copy()
    score: dict[str, float] = defaultdict(float)
    for pair, joining, parting in _disputes(record):
        for side, against, outvoted in ((joining, parting, gained), (parting, joining, lost)):
            for study in side if len(side) <= len(against) else ():
                score[study] += len(against) / (len(side) + len(against)) * (1 if side is parting else GAIN_WEIGHT)
                (outvoted if len(side) < len(against) else tied)[study] += (pair,)
    owner = owners(record)
    dropped = Counter(owner.get(conflict.finding.study) for conflict in record.conflicts)
    rows = [
        StudyDissent(name, lost[name], gained[name], tied[name], round(score[name], 2), dropped[name])
        for name in (regime.name for regime in record.studies)
    ]
    rows.sort(key=lambda row: (-row.score, -row.dropped, row.study))
    return [replace(row, suspicion=_suspicion(row, rows)) for row in rows]


def owners(record: Record) -> dict[str | None, str]:
    """The study that answers for each regime's findings: a comparison with a baseline counts for the treated one."""
    own: dict[str | None, str] = {regime.name: regime.name for regime in record.studies}
    return own | {context.regime.name: context.study for context in record.contexts}


def _disputes(record: Record) -> Iterator[tuple[NamedPair, set[str], set[str]]]:
    """Each disputed pair, with the studies that find it dependent and those that separate it."""
    regimes = {regime.name: regime for regime in record.studies}
    dependences = _dependences(record)
    links = _links(dependences)
    unjoined: dict[NamedPair, list[Finding]] = defaultdict(list)
    for finding in record.findings:
        if finding.kind == "not-joined" and finding.study is not None:
            unjoined[ordered(*finding.variables)].append(finding)
    for pair, joining in sorted(dependences.items()):
        parting = [*filter(None, (study.find(*pair) for study in record.separations)), *unjoined[pair]]
        disputed = [
            (yes.study, str(no.study))
            for yes, no in product(joining, parting)
            if _gap(yes, no) >= GAP and _is_owed(no, regimes[str(no.study)], yes, regimes[yes.study], links)
        ]
        if disputed:
            yield pair, {yes for yes, _ in disputed}, {no for _, no in disputed}


def _dependences(record: Record) -> dict[NamedPair, list[Dependence]]:
    """Of the adjacent pairs, and of the ends of each non-collider, whose effect is that of its two links together."""
    direct = {
        (one.study, ordered(*one.variables)): Dependence(one.study, _effect(one.log_p, one.n), one.n)
        for one in record.findings
        if one.kind == "adjacent" and one.study and one.log_p is not None and one.n
    }
    found = defaultdict(list)
    for (_, pair), dependence in direct.items():
        found[pair].append(dependence)
    for (x, z, y), study in ((one.variables, one.study) for one in record.findings if one.kind == "non-collider"):
        if study and (left := direct.get((study, ordered(x, z)))) and (right := direct.get((study, ordered(z, y)))):
            effect = math.tanh(left.effect) * math.tanh(right.effect)
            found[ordered(x, y)].append(Dependence(study, effect, min(left.rows, right.rows), (z,)))
    return found


def _links(dependences: Mapping[NamedPair, Sequence[Dependence]]) -> dict[str, set[str]]:
    links = defaultdict(set)
    for (a, b), found in dependences.items():
        if not all(dependence.via for dependence in found):
            links[a].add(b)
            links[b].add(a)
    return links


def _is_owed(separation: Finding, own: Regime, found: Dependence, other: Regime, links: dict[str, set[str]]) -> bool:
    """Whether the study of the separation should have seen the other's dependence, as far as their designs tell."""
    if (own.fixed, own.constant) != (other.fixed, other.constant) or not set(separation.given) <= set(other.measured):
        return False
    if not set(found.via).isdisjoint(own.measured):
        return False
    # A cut may be what parts the pair: at an end, or on a route that the other study could not adjust for.
    for target in set(own.cut) - set(other.cut):
        if target in (*separation.variables, *found.via):
            return False
        if target not in other.measured:
            near = links[target].union(*(links[name] for name in links[target].difference(other.measured)))
            if len(near.intersection((*separation.variables, *found.via))) > 1:
                return False
    return True


def _gap(found: Dependence, separation: Finding) -> float:
    if separation.log_p is None or not separation.n:
        return 0.0
    return (found.effect - _effect(separation.log_p, separation.n)) / math.sqrt(1 / found.rows + 1 / separation.n)


def _effect(log_p: float, rows: int) -> float:
    """The size of the Fisher z of a correlation with this p-value."""
    return float(z_score(np.array(log_p))) / math.sqrt(rows)


def _suspicion(row: StudyDissent, rows: Sequence[StudyDissent]) -> Cause | None:
    """A study stands out if it is outvoted on two pairs or more and twice as often as the typical other, or if it alone
    has lost one. A single pair gained is too often a route that the other studies could adjust for."""
    others = sorted(len(other.lost) + len(other.gained) for other in rows if other is not row)
    own = len(row.lost) + len(row.gained)
    if own < max(2, 2 * others[len(others) // 2]) and (any(others) or not row.lost):
        return None
    if swapped := _swapped(row):
        return Cause("swap", row.study, swapped)
    common = Counter(name for pair in (*row.lost, *row.tied) for name in pair).most_common(2)
    if common and common[0][1] > max(common[1][1], len(row.gained)):
        return Cause("undeclared-intervention", row.study, (common[0][0],))
    return Cause("study", row.study)


def _swapped(row: StudyDissent) -> tuple[str, ...]:
    """Two variables that are in most of the study's disputes, and whose exchange turns a link gained into one lost."""
    pairs = (*row.lost, *row.gained)
    exchanges = {
        ordered(*ends) for lost, gained in product(row.lost, row.gained) if len(ends := {*lost} ^ {*gained}) == 2
    }
    covered = {ends: sum(not set(pair).isdisjoint(ends) for pair in pairs) for ends in sorted(exchanges)}
    best = max(covered, key=covered.__getitem__, default=None)
    return best if best and covered[best] >= max(3, 0.75 * len(pairs)) else ()
