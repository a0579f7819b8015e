"""The edges of a record: the statuses and the support that its kept findings give."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.integrators.combine.ranked import NEEDS_AN_EDGE
from satcausal.records.findings import Finding
from satcausal.records.record import Edge, Record, Status
from satcausal.solver.engine import Engine
from satcausal.solver.kept import Kept
from satcausal.solver.summary import FIELDS, FourStatuses, Statuses, claims_about, find_statuses
from satcausal.solver.support import find_support


def summarise(record: Record, evidence: Evidence, engine: Engine | None, run: Run, *, support: bool = True) -> Record:
    """Fill in the edges. Without an engine, every pair that no kept separation rules out is undecided."""
    size = len(record.variables)
    kept = Kept(record)
    work = (150_000 if record.complete else 60_000) + 150 * size  # more is worth it where it can complete the answer
    statuses = _undecided(kept) if engine is None else find_statuses(engine, run.share(0.85), work)
    if not record.complete:
        statuses = _doubting(statuses, [conflict.finding for conflict in record.conflicts if not conflict.proven])
    forced = {
        (pair, field): claim if status == "present" else claim.denied()
        for pair, four in statuses.items()
        if support and engine is not None
        for field, claim, status in zip(FIELDS, claims_about(*pair), four, strict=True)
        if status in ("present", "absent")
    }
    strengths: dict[Finding, float] = find_support(kept, list(forced.values()), run, 1500 + 30 * size) if forced else {}
    if forced and run.expired:
        record.notes.append("The time ran out before all support was weighed, so it may be shown too low.")
    measured_in = dict.fromkeys(record.variables, 0)
    for position, regime in enumerate(record.studies):
        for name in regime.measured:
            measured_in[name] |= 1 << position
    for (a, b), four in statuses.items():
        record.edges.append(
            Edge.summarising(
                a,
                b,
                four,
                together=(measured_in[a] & measured_in[b]).bit_count(),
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
        if finding.kind in NEEDS_AN_EDGE:  # it might yet win against the separation
            open_arrows[tuple(kept.closures.node[name] for name in finding.variables[:2])] = True
    pairs = np.argwhere(np.triu(open_arrows | open_arrows.T | np.isneginf(kept.closures.confounded), 1))
    return {(names[a], names[b]): ("undecided", "undecided", "undecided", "undecided") for a, b in pairs.tolist()}
