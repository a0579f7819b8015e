"""What the report's script needs, as compact JSON values: a large result has a hundred thousand pairs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from satcausal.core.escaping import plain_text
from satcausal.records.findings import Finding
from satcausal.records.record import FIELDS, Conflict, Edge, Record
from satcausal.views import legend
from satcausal.views.edge_filter import grouped, has_statuses, is_summary, strokes
from satcausal.views.placement import positions
from satcausal.views.sentences import conflict_sentence, sentence

Ends = frozenset[str]


class Item(NamedTuple):
    """`conflict` is set if the finding was dropped."""

    finding: Finding
    conflict: Conflict | None


class PairFindings:
    """What a record holds about the `wanted` pairs."""

    def __init__(self, record: Record, wanted: set[Ends]) -> None:
        self._separations = record.separations
        self._dropped = {_identity(conflict.finding): conflict for conflict in record.conflicts}
        listed = {_identity(finding) for finding in record.findings}
        # A learner's clashes are in `conflicts` alone, and separations are looked up pair by pair.
        unlisted = [conflict.finding for identity, conflict in self._dropped.items() if identity not in listed]
        self._items: dict[Ends, list[Item]] = defaultdict(list)
        for finding in (*record.findings, *unlisted):
            conflict = self._dropped.get(_identity(finding))
            for pair in _pairs(finding):
                if pair in wanted:
                    self._items[pair].append(Item(_narrowed(finding, pair), conflict))

    def about(self, a: str, b: str) -> list[Item]:
        """Those about the pair alone come first, and then the strongest."""
        items = list(self._items.get(frozenset((a, b)), ()))
        known = {_identity(item.finding) for item in items}
        for study in self._separations:
            if (found := study.find(a, b)) and _identity(found) not in known:
                items.append(Item(found, self._dropped.get(_identity(found))))
        return sorted(items, key=lambda item: (len(item.finding.variables), item.finding.rank))


def _identity(finding: Finding) -> Hashable:
    if finding.kind == "separated":
        return finding.study, frozenset(finding.variables)
    return finding.kind, finding.study, finding.variables, finding.given, finding.ends


def _pairs(finding: Finding) -> Iterator[Ends]:
    first, *others = finding.variables
    if finding.meaning.about == "triple":
        first, others = others[0], [first, others[1]]
    return (frozenset((first, other)) for other in others)


def _narrowed(finding: Finding, pair: Ends) -> Finding:
    """A tier bars hundreds of effects in one finding; the reader wants the one at hand."""
    if finding.kind != "does-not-cause":
        return finding
    cause = finding.variables[0]
    return replace(finding, variables=(cause, *(pair - {cause})))


MOST_FOR_ABSENT_PAIRS = 60
"""Variables up to which the evidence on the pairs without an edge is included too."""
_INFINITE = 1e300  # JSON has no infinity


class _Pool:
    """Numbers each distinct value, so that it is stored once."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def __call__(self, value: Any) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


def payload(record: Record) -> dict[str, Any]:
    number = {name: place for place, name in enumerate(record.variables)}
    edges = [(group, edge) for group, members in grouped(record).items() for edge in members]
    pairs = {frozenset((edge.a, edge.b)) for _, edge in edges}
    if with_absent := len(number) <= MOST_FOR_ABSENT_PAIRS:
        pairs |= set(map(frozenset, combinations(number, 2)))
    evidence, findings, shapes = PairFindings(record, pairs), _Pool(), _Pool()
    about = {}
    for a, b in sorted(sorted(number[name] for name in pair) for pair in pairs):
        if items := evidence.about(record.variables[a], record.variables[b]):
            about[f"{a},{b}"] = [findings(_item(item)) for item in items]
    return {
        "summary": is_summary(record),
        "statuses": has_statuses(record),
        "saysAbsent": legend.absent_sentence(record).startswith("Absent"),
        "withAbsent": with_absent,
        "variables": [plain_text(name) for name in number],
        "places": [[round(x), -round(y)] for x, y in positions(record).values()],
        "hidden": [number[name] for name in record.hidden if name in number],
        "claims": _claim_wordings(record),
        "titles": legend.group_titles(record),
        "edges": [[number[edge.a], number[edge.b], shapes(_shape(group, edge, record))] for group, edge in edges],
        "shapes": list(shapes.numbers),
        "about": about,
        "findings": list(findings.numbers),
    }


def support_steps(record: Record) -> list[tuple[float, str]]:
    """At most about twenty thresholds for the filter, from the values that occur."""
    values = sorted({value for edge in record.edges if (value := edge.support.get("status", 0)) > 0})
    chosen = sorted({*values[:: math.ceil(len(values) / 20) or 1], *values[-1:]})
    return [(min(value, _INFINITE), legend.support_text(value, record)) for value in chosen]


def _item(item: Item) -> tuple[str, tuple[str, ...] | None]:
    """The sentence and, for a dropped finding, the sentences that it contradicts."""
    if item.conflict is None:
        return sentence(item.finding), None
    return conflict_sentence(item.conflict, reason=False), tuple(map(sentence, item.conflict.against))


def _shape(group: str, edge: Edge, record: Record) -> tuple[Any, ...]:
    """All of an edge but its ends, in the order in which `script.js` unpacks it."""
    claims = tuple(
        (getattr(edge, claim), None, "")
        if (value := edge.support.get(claim)) is None
        else (getattr(edge, claim), min(value, _INFINITE), legend.support_text(value, record))
        for claim in FIELDS
    )
    return group, edge.marks, tuple(strokes(edge)), legend.wording(edge, record.graph), legend.backing(edge), claims


def _claim_wordings(record: Record) -> list[str]:
    if record.graph == "summary":
        return ["An edge of any kind", "{a} directly causes {b}", "{b} directly causes {a}", "A hidden common cause"]
    return ["An edge of any kind", "{a} --> {b}", "{b} --> {a}", "{a} <-> {b}"]
