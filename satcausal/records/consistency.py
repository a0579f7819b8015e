"""Whether the parts of a saved result agree. One that was edited by hand would give false answers."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

from satcausal.records.findings import Finding
from satcausal.records.record import Edge, Record

_VARIABLES_NAMED = {"collider": 3, "non-collider": 3, "exogenous": 1, "unconfounded": 1}
_AT_LEAST = {"causes": 2, "does-not-cause": 2, "acts-only-on": 1, "acts-through": 1}


def checksums(record: Record) -> dict[str, int]:
    """Of the claims and the evidence, for edits that leave the parts in agreement. Order and spelling do not count."""
    node = {name: place for place, name in enumerate(record.with_contexts().variables)}

    def said(finding: Finding) -> tuple[object, ...]:
        return finding.kind, *map(node.get, finding.variables), "|", *map(node.get, finding.given)

    parts: dict[str, Sequence[object]] = {
        "edges": [
            (node.get(e.a), e.marks, node.get(e.b), e.status, e.a_to_b, e.b_to_a, e.confounded) for e in record.edges
        ],
        "findings": list(map(said, record.findings)),
        "conflicts": [said(conflict.finding) for conflict in record.conflicts],
    }
    return {key: zlib.crc32("".join(sorted(map(str, entries))).encode()) for key, entries in parts.items()}


def inconsistencies(record: Record) -> Iterator[str]:
    """Each starts with its place in the file."""
    whole = record.with_contexts()
    variables, studies = set(whole.variables), {study.name for study in whole.studies}
    for name, count in Counter(record.variables).items():
        if count > 1:
            yield f"variables: {name!r} is there twice"
    for place, names in _names_used(record):
        for name in sorted(set(names) - variables):
            yield f"{place}: {name!r} is not among its variables"
    yield from _of_edges(record)
    for place, finding in _findings(record):
        count, kind = len(finding.variables), finding.kind
        if count < _AT_LEAST[kind] if kind in _AT_LEAST else count != _VARIABLES_NAMED.get(kind, 2):
            yield f"{place}: {count} is the wrong number of variables for the kind {kind!r}"
        if finding.study is not None and finding.study not in studies:
            yield f"{place}: {finding.study!r} is not among its studies"
    for row, found in enumerate(record.separations):
        if found.study not in studies:
            yield f"separations.{row}: {found.study!r} is not among its studies"
        if not all(0 <= node < len(found.variables) for pair, given in found.given.items() for node in (*pair, *given)):
            yield f"separations.{row}: `given` points past its variables"
    if record.has_conclusions and record.complete:
        yield from _against_example(record)


def _findings(record: Record) -> Iterator[tuple[str, Finding]]:
    yield from ((f"findings.{place}", finding) for place, finding in enumerate(record.findings))
    for place, conflict in enumerate(record.conflicts):
        yield from ((f"conflicts.{place}", finding) for finding in (conflict.finding, *conflict.against))


def _names_used(record: Record) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield from ((f"edges.{place}", (edge.a, edge.b)) for place, edge in enumerate(record.edges))
    yield from ((place, (*found.variables, *found.given, *found.ends)) for place, found in _findings(record))
    yield from ((f"separations.{place}", found.variables) for place, found in enumerate(record.separations))
    yield from ((f"studies.{place}", study.measured) for place, study in enumerate(record.studies))
    yield from (("details.example", (a, b)) for a, _, b in record.example or ())
    yield from ((f"graphs.{place}", (a, b)) for place, graph in enumerate(record.graphs) for a, _, b in graph)


def _of_edges(record: Record) -> Iterator[str]:
    pairs = set()
    for place, edge in enumerate(record.edges):
        where = f"edges.{place} ({edge.a}, {edge.b})"
        if not re.fullmatch("[-<o]-[->o]", edge.marks):
            yield f"{where}: {edge.marks!r} are no marks"
        if edge.a == edge.b or (frozenset((edge.a, edge.b)) in pairs and record.graph != "dag"):
            yield f"{where}: each pair of two variables has one entry"
        pairs.add(frozenset((edge.a, edge.b)))
        if edge.a_to_b and edge.b_to_a and edge.confounded:
            statuses = edge.status, edge.a_to_b, edge.b_to_a, edge.confounded
            if edge.marks != Edge.summarising(edge.a, edge.b, statuses).marks:
                yield f"{where}: the marks {edge.marks} do not follow from its statuses"
            if edge.status != "present" and "present" in statuses:
                yield f"{where}: one kind of edge is present, but its status is {edge.status}"


def _against_example(record: Record) -> Iterator[str]:
    """The one fitting graph that is saved has all that is present, and nothing that is absent."""
    fields = {"-->": ("a_to_b", "b_to_a"), "<--": ("b_to_a", "a_to_b"), "<->": ("confounded", "confounded")}
    shown, listed = set(record.variables), {frozenset((edge.a, edge.b)) for edge in record.edges}
    held = set()
    for a, marks, b in record.example or ():
        if {a, b} <= shown and frozenset((a, b)) not in listed:
            yield f"edges: {a!r} and {b!r} have no entry, though the fitting graph under details.example joins them"
        forward, backward = fields.get(marks, ("status", "status"))
        held |= {(a, b, "status"), (b, a, "status"), (a, b, forward), (b, a, backward)}
    for place, edge in enumerate(record.edges):
        for field in ("status", "a_to_b", "b_to_a", "confounded"):
            if (status := getattr(edge, field)) == ("absent" if (edge.a, edge.b, field) in held else "present"):
                yield f"edges.{place} ({edge.a}, {edge.b}): `{field}` is {status}, but not so in details.example"
