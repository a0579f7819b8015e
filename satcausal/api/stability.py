"""How firm the claims of a result are."""

import time
from functools import partial
from pkgutil import resolve_name
from typing import Any

from satcausal.api.integrate import refuse_lost_knowledge
from satcausal.api.reports import StabilityReport
from satcausal.core.errors import InputError
from satcausal.core.options import method_options, pick, plain_values
from satcausal.core.run import Progress, Run
from satcausal.core.tasks import check_jobs, map_tasks
from satcausal.integrators.methods import INTEGRATORS
from satcausal.questions.stability import differences, recurrences, rerun, statuses_of
from satcausal.records.stability import LeftOut, Stability
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.tables.table import Table

MOST_RESAMPLES = 10_000


@keeps_inputs
def stability(
    studies: Any,
    method: str = "combine",
    *,
    resamples: int = 50,
    fraction: float = 0.632,
    leave_out: bool = True,
    knowledge: Any = None,
    seed: int = 0,
    jobs: int = 1,
    time_limit: float | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> StabilityReport:
    """Integrate the studies again and again: on a random part of the rows, and without each study in turn.

    Parameters
    ----------
    studies, method, knowledge, **options
        As for `integrate`.
    resamples, fraction
        How many resamples to draw, and the share of each study's rows that one has. The default is the share of
        distinct rows in a bootstrap sample.
    leave_out
        Whether to leave each study out too.
    seed, jobs
        The answer depends on the seed, and not on the number of processes.
    time_limit
        Seconds in all. Runs that have not ended by then are not counted.
    """
    _check(resamples, fraction, seed, jobs)
    run = Run(time_limit, progress)
    deadline = None if time_limit is None else time.time() + time_limit
    integrator = resolve_name(pick(method, INTEGRATORS))
    testing, chosen = method_options(method, integrator, options)
    chosen["testing"] = testing
    chosen |= {name: value for name, value in (("support", False), ("jobs", 1)) if name in chosen}
    loaded = load_studies(studies, knowledge)
    rowless = [study.name for study in loaded.studies if not isinstance(study.data, Table)]
    notes = [f"{name} has no rows to resample, so it is the same in every resample." for name in rowless]
    if len(rowless) == len(loaded.studies):
        resamples, notes = 0, ["No study has rows to resample."]
    left = [study.name for study in loaded.studies] if leave_out and len(loaded.studies) > 1 else []
    if not resamples and not left:
        raise InputError(
            "There is nothing to vary. Give resamples and a study with rows, or several studies to leave out."
        )

    record = integrator(loaded, run.share(1, quiet=True), **chosen)
    refuse_lost_knowledge(record)
    whole = statuses_of(record)
    tasks: list[dict[str, Any]] = [{"without": name} for name in left]
    tasks += [{"draw": (seed, number, fraction)} for number in range(resamples)]
    task = partial(rerun, integrator, loaded, chosen, deadline)
    rows = map_tasks(task, tasks, jobs=jobs, progress=progress, stage="Integrating again")

    drawn = [row["statuses"] for row in rows if "draw" in row and "error" not in row]
    if errors := [row["error"] for row in rows if "draw" in row and "error" in row]:
        notes.append(f"{len(errors):,} of {resamples:,} resamples did not end and are not counted ({errors[0]}).")
    left_out = [
        LeftOut(row["without"], None if "error" in row else differences(whole, row["statuses"]), row.get("error", ""))
        for row in rows[: len(left)]
    ]
    complete = record.complete and not any("error" in row for row in rows)
    settings = {"fraction": fraction, "seed": seed, **plain_values(options)}
    claims = recurrences(whole, drawn)
    return StabilityReport(Stability(method, len(drawn), claims, left_out, complete, settings, [*loaded.notes, *notes]))


def _check(resamples: int, fraction: float, seed: int, jobs: int) -> None:
    if not isinstance(resamples, int) or not 0 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"resamples is {resamples!r}. Give a whole number from 0 to {MOST_RESAMPLES:,}.")
    if not isinstance(fraction, int | float) or not 0 < fraction < 1:
        raise InputError(f"fraction is {fraction!r}. Give a share of the rows between 0 and 1, such as 0.8.")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed is {seed!r}. Give a whole number of 0 or more.")
    check_jobs(jobs)
