"""Running an integrator again, on part of the rows and without each study."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.records.conflicts import Change
from satcausal.records.record import Record, Status
from satcausal.records.stability import Recurrence
from satcausal.solver.summary import FIELDS, claims_about
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table

Integrator = Callable[..., Record]
Statuses = dict[tuple[str, str], tuple[Status, ...]]
_ABSENT: tuple[Status, ...] = ("absent", "absent", "absent", "absent")


def rerun(
    integrator: Integrator,
    studies: StudySet,
    options: Mapping[str, Any],
    deadline: float | None,
    *,
    draw: tuple[int, int, float] | None = None,
    without: str | None = None,
) -> dict[str, Statuses]:
    """One task. `draw` is the seed, the number of the resample and the fraction; `deadline` is by `time.time`."""
    if deadline is not None and time.time() >= deadline:
        raise InputError("the time ran out")
    parts = [_apart_from(study, without) for study in studies.studies if study.name != without]
    if draw:
        seed, number, fraction = draw
        rngs = np.random.default_rng([seed, number]).spawn(len(parts))
        parts = [_subsampled(study, fraction, rng) for study, rng in zip(parts, rngs, strict=True)]
    run = Run(None if deadline is None else max(1e-3, deadline - time.time()))
    record = integrator(replace(studies, studies=tuple(parts)), run, **options)
    if deadline is not None and not record.complete:
        raise InputError("the time ran out")
    return {"statuses": statuses_of(record)}


def statuses_of(record: Record) -> Statuses:
    statuses: Statuses = {}
    for edge in record.edges:
        four: list[Status] = [getattr(edge, field) or "undecided" for field in FIELDS]
        joined, forward, backward, confounded = four
        pair, arrows = (
            ((edge.a, edge.b), (forward, backward)) if edge.a < edge.b else ((edge.b, edge.a), (backward, forward))
        )
        statuses[pair] = joined, *arrows, confounded
    return statuses


def recurrences(whole: Statuses, resamples: Sequence[Statuses]) -> list[Recurrence]:
    pairs = {*whole, *(pair for statuses in resamples for pair, four in statuses.items() if four[0] == "present")}
    found = []
    for pair in sorted(pairs) if resamples else ():
        for place, claim in enumerate(claims_about(*pair)):
            counts = Counter(statuses.get(pair, _ABSENT)[place] for statuses in resamples)
            shares = (counts[status] / len(resamples) for status in ("present", "possible", "absent", "undecided"))
            found.append(Recurrence(claim, whole.get(pair, _ABSENT)[place], *shares))
    return found


def differences(whole: Statuses, other: Statuses) -> tuple[Change, ...]:
    return tuple(
        Change(claim, now, then)
        for pair in sorted({*whole, *other})
        for claim, now, then in zip(
            claims_about(*pair), whole.get(pair, _ABSENT), other.get(pair, _ABSENT), strict=True
        )
        if now != then
    )


def _subsampled(study: PreparedStudy, fraction: float, rng: np.random.Generator) -> PreparedStudy:
    """Without replacement: a repeated row would pass for dependence."""
    if not isinstance(table := study.data, Table):
        return study
    rows = np.sort(rng.choice(table.rows, max(1, round(fraction * table.rows)), replace=False))
    return replace(study, data=replace(table, values=table.values[rows]))


def _apart_from(study: PreparedStudy, without: str | None) -> PreparedStudy:
    copied = {other: columns for other, columns in study.copied.items() if other != without}
    return replace(study, baseline=None if study.baseline == without else study.baseline, copied=copied)
