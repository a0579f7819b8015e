"""What a record keeps of the studies before any test: their regimes, their statements, and the knowledge."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from satcausal.graphs.mixed_graph import ordered
from satcausal.records.findings import Finding, Kind
from satcausal.records.record import Regime
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table

_KINDS: dict[str, Kind] = {
    "causes": "causes",
    "does_not_cause": "does-not-cause",
    "required_edges": "edge",
    "forbidden_edges": "no-edge",
    "not_adjacent": "not-joined",
}


def knowledge_findings(knowledge: Knowledge, variables: Sequence[str]) -> list[Finding]:
    """They always win."""
    return sorted(set(_stated(knowledge, variables)), key=lambda finding: (finding.rank, finding.source))


def _stated(knowledge: Knowledge, variables: Sequence[str]) -> Iterator[Finding]:
    for source, kind in _KINDS.items():
        for a, b in getattr(knowledge, source):
            yield Finding(kind, ordered(a, b) if kind == "not-joined" else (a, b), source=source)
    earlier: list[str] = []
    for tier in knowledge.tiers:
        if earlier:
            yield from (Finding("does-not-cause", (name, *sorted(earlier)), source="tiers") for name in tier)
        earlier += tier
    for name in variables:
        if others := sorted({*knowledge.exogenous} - {name}):
            yield Finding("does-not-cause", (name, *others), source="exogenous")
        if name not in knowledge.exogenous:
            yield from (Finding("not-confounded", ordered(name, other), source="exogenous") for other in others)


def regime_of(study: PreparedStudy, test: str | None = None) -> Regime:
    rows = None if study.data is None else study.data.rows
    conditions = study.measured, study.cut, study.fixed, study.constant, study.intervention
    return Regime(
        study.name,
        *conditions,
        rows=rows,
        test=test,
        sha256=study.sha256,
        recorded=_recorded(study) or None,
        selected_on=study.selected_on,
    )


def _recorded(study: PreparedStudy) -> dict[str, int]:
    if not isinstance(table := study.data, Table):
        return {}
    return {table.names[at]: int(np.isfinite(table.values[:, at]).sum()) for at in np.flatnonzero(table.gaps).tolist()}


def reported_statements(studies: StudySet, max_depth: int | None = None) -> list[Finding]:
    return [
        Finding("independent" if independent else "dependent", ordered(x, y), study.name, given, weight)
        for study in studies.studies
        for x, y, given, independent, weight in study.statements
        if max_depth is None or len(given) <= max_depth
    ]


def regimes_of(studies: StudySet, tests: Mapping[str, Any]) -> list[Regime]:
    """`tests` has the test of each study with data."""
    return [regime_of(study, tests[study.name].name if study.name in tests else None) for study in studies.studies]
