"""Knowledge as findings that always win."""

from collections.abc import Iterator

from satcausal.records.findings import Finding, Kind
from satcausal.studies.knowledge import Knowledge

_KINDS: dict[str, Kind] = {
    "causes": "causes",
    "does_not_cause": "does-not-cause",
    "required_edges": "edge",
    "forbidden_edges": "no-edge",
    "not_adjacent": "not-joined",
}


def knowledge_findings(knowledge: Knowledge) -> list[Finding]:
    return sorted(set(_stated(knowledge)), key=lambda finding: (finding.rank, finding.source))


def _stated(knowledge: Knowledge) -> Iterator[Finding]:
    for source, kind in _KINDS.items():
        for a, b in getattr(knowledge, source):
            yield Finding(kind, (b, a) if kind == "not-joined" and b < a else (a, b), source=source)
    earlier: list[str] = []
    for tier in knowledge.tiers:
        if earlier:
            yield from (Finding("does-not-cause", (name, *sorted(earlier)), source="tiers") for name in tier)
        earlier += tier
