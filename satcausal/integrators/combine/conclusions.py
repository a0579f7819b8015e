"""The edges of a record: the statuses and the support that its kept findings give."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from satcausal.core import effort
from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.records.findings import Finding
from satcausal.records.record import FIELDS, Edge, FourStatuses, Record, Status, claims_about, measured_together
from satcausal.solver.backbone import Statuses, find_statuses
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.support import find_support

BEFORE_SUPPORT = 0.85
"""The share of the time left for the statuses."""


def summarise(record: Record, evidence: Evidence, engine: Engine | None, run: Run, *, support: bool = True) -> Record:
    """Fill in the edges. Without an engine, every pair that no kept separation rules out is undecided."""
    size = len(record.variables)
    kept = Kept(record)
    work = run.allows(effort.STATUSES if record.complete else effort.STATUSES_IF_INCOMPLETE, size)
    statuses = _undecided(kept) if engine is None else find_statuses(engine, run.share(BEFORE_SUPPORT), work)
    if not record.complete:
        statuses = _doubting(statuses, [conflict.finding for conflict in record.conflicts if not conflict.proven])
    forced = {
        (pair, field): claim if status == "present" else claim.denied()
        for pair, four in statuses.items()
        if support and engine is not None
        for field, claim, status in zip(FIELDS, claims_about(*pair), four, strict=True)
        if status in ("present", "absent")
    }
    strengths = find_support(kept, list(forced.values()), run, run.allows(effort.SUPPORT, size)) if forced else {}
    if forced and run.expired:
        record.notes.append("The time ran out before all support was weighed, so it may be shown too low.")
    together, node = measured_together(record.variables, record.studies), kept.closures.node
    for (a, b), four in statuses.items():
        record.edges.append(
            Edge.summarising(
                a,
                b,
                four,
                together=int(together[node[a], node[b]]),
                inseparable=evidence.inseparable[min(a, b), max(a, b)],
                support={field: strengths[forced[(a, b), field]] for field in FIELDS if ((a, b), field) in forced},
            )
        )
    record.complete &= engine is not None and not any("undecided" in four for four in statuses.values())
    return record


def _doubting(statuses: Statuses, set_aside: Sequence[Finding]) -> Statuses:
    """Beside a finding that was set aside, "possible" may only mean that the search gave up."""
    near = {name for finding in set_aside for name in finding.variables}
    doubt: dict[Status, Status] = {"possible": "undecided"}
    return {
        pair: four if near.isdisjoint(pair) else cast(FourStatuses, tuple(doubt.get(one, one) for one in four))
        for pair, four in statuses.items()
    }


def _undecided(kept: Kept) -> Statuses:
    names, open_arrows = kept.record.variables, np.isneginf(kept.closures.arrows)
    for finding in kept.findings:
        if finding.meaning.names_an_edge:  # it might yet win against the separation
            open_arrows[tuple(kept.closures.node[name] for name in finding.variables[:2])] = True
    pairs = np.argwhere(np.triu(open_arrows | open_arrows.T | np.isneginf(kept.closures.confounded), 1))
    return {(names[a], names[b]): ("undecided", "undecided", "undecided", "undecided") for a, b in pairs.tolist()}
