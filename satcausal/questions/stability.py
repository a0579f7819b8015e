"""Running an integrator again, on part of the rows and without each study."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.options import whole_number
from satcausal.core.run import Run
from satcausal.core.tasks import check_jobs, map_tasks
from satcausal.graphs.mixed_graph import ordered
from satcausal.records.conflicts import Change
from satcausal.records.record import Record, Status, claims_about
from satcausal.records.stability import LeftOut, Recurrence, Stability
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table

Integrator = Callable[[StudySet, Run], Record]
MOST_RESAMPLES = 10_000
A_RESAMPLE = 0.15
"""Its share of the fit's restarts and sweeps."""
USUAL_PROCESSES = 4
"""At most, unless more are asked for: each holds its own copy of the data and the fit."""
Statuses = dict[tuple[str, str], tuple[Status, ...]]
_ABSENT: tuple[Status, ...] = ("absent", "absent", "absent", "absent")


@dataclass
class Resampling:
    resamples: int
    fraction: float
    leave_out: bool
    seed: int
    jobs: int | None

    def __post_init__(self) -> None:
        self.resamples = whole_number("resamples", self.resamples, 0, MOST_RESAMPLES)
        if not isinstance(self.fraction, int | float) or not 0 < self.fraction < 1:
            raise InputError(f"fraction is {self.fraction!r}. Give a share of the rows between 0 and 1, such as 0.8.")
        self.seed = whole_number("seed", self.seed)
        self.processes = min(USUAL_PROCESSES, check_jobs(-1)) if self.jobs is None else check_jobs(self.jobs)


def measure_stability(
    integrate: Integrator, studies: StudySet, plan: Resampling, run: Run, check: Callable[[Record], None]
) -> Stability:
    """`check` may refuse the record of the whole data before anything is run again."""
    deadline, resamples = time.time() + run.remaining if run.is_timed else None, plan.resamples
    rowless = [study.name for study in studies.studies if not isinstance(study.data, Table)]
    notes = [f"{name} has no rows to resample, so it is the same in every resample." for name in rowless]
    if len(rowless) == len(studies.studies):
        resamples, notes = 0, ["No study has rows to resample."]
    left = [study.name for study in studies.studies] if plan.leave_out and len(studies.studies) > 1 else []
    if not resamples and not left:
        raise InputError(
            "There is nothing to vary. Give resamples and a study with rows, or several studies to leave out."
        )

    record = integrate(studies, run.share())
    check(record)
    whole = statuses_of(record)
    tasks: list[dict[str, Any]] = [{"without": name} for name in left]
    tasks += [{"draw": (plan.seed, number, plan.fraction)} for number in range(resamples)]
    task = partial(_rerun, integrate, studies, deadline, run.effort)
    run.report(stage := "Integrating again", 0, len(tasks))
    rows = map_tasks(task, tasks, jobs=plan.processes, progress=run.report, stage=stage)

    drawn = [row["statuses"] for row in rows if "draw" in row and "error" not in row]
    if errors := [row["error"] for row in rows if "draw" in row and "error" in row]:
        notes.append(f"{len(errors):,} of {resamples:,} resamples did not end and are not counted ({errors[0]}).")
    left_out = [
        LeftOut(row["without"], None if "error" in row else differences(whole, row["statuses"]), row.get("error", ""))
        for row in rows[: len(left)]
    ]
    complete = record.complete and not any("error" in row for row in rows)
    settings = {"fraction": plan.fraction, "seed": plan.seed}
    claims = recurrences(whole, drawn)
    return Stability(record.method, len(drawn), claims, left_out, complete, settings, [*studies.notes, *notes])


def _rerun(
    integrate: Integrator,
    studies: StudySet,
    deadline: float | None,
    effort: float,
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
    run = Run(None if deadline is None else max(1e-3, deadline - time.time()), effort=effort)
    run.thoroughness *= A_RESAMPLE if draw else 1
    record = integrate(replace(studies, studies=tuple(parts)), run)
    if deadline is not None and not record.complete:
        raise InputError("the time ran out")
    return {"statuses": statuses_of(record)}


def statuses_of(record: Record) -> Statuses:
    """By pair, with the names in order."""
    pairs = ((edge, ordered(edge.a, edge.b)) for edge in record.edges)
    return {pair: tuple(map(edge.status_of, claims_about(*pair))) for edge, pair in pairs}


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
    return replace(study, data=table.take(rows))


def _apart_from(study: PreparedStudy, without: str | None) -> PreparedStudy:
    copied = {other: columns for other, columns in study.copied.items() if other != without}
    return replace(study, baseline=None if study.baseline == without else study.baseline, copied=copied)
