"""Methods by settings by cases by seeds, run and scored into one table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from satcausal import __version__
from satcausal.api.integrate import integrate
from satcausal.api.learn import learn
from satcausal.batches.batch_table import BatchTable
from satcausal.batches.grid import Choice, Settings, read_grid
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Progress, Run
from satcausal.core.tasks import Row
from satcausal.integrators.methods import INTEGRATORS
from satcausal.simulation.metrics import score
from satcausal.simulation.simulate import simulate
from satcausal.simulation.simulation import read_truth
from satcausal.studies.inputs import inputs_of
from satcausal.studies.knowledge import Knowledge

GRACE_FACTOR, GRACE_SECONDS = 1.5, 20
"""A method is asked to stop at the time limit. Its process is ended only this much later."""


def batch(
    grid: str | os.PathLike[str] | Mapping[str, Any],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> BatchTable:
    """Run every method of a grid on every case and seed. A run that fails is a row with its reason.

    Parameters
    ----------
    grid
        A TOML file, or a dict of the same shape.
    jobs
        How many runs at once on this machine; -1 for every core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    journal
        The file of finished runs, from which a later call resumes. For grid.toml it is by default grid.journal;
        a dict has none unless it is given.
    time_limit
        Seconds for each run, in place of the grid's.
    progress
        Called with the stage, the runs done and the runs in all.
    """
    Run(time_limit)  # refuses a bad limit
    plan = read_grid(grid)
    limit = float(plan.time_limit if time_limit is None else time_limit)
    if journal is None and not isinstance(grid, Mapping):
        journal = Path(grid).with_suffix(".journal")
    runs = list(plan.runs())
    tasks = [
        {
            "case": case.inputs,
            "method": method.inputs,
            "seed": seed,
            "limit": limit,
            "origin": [__version__, case.digest],
        }
        for case, method, seed in runs
    ]
    hard_limit = GRACE_FACTOR * limit + GRACE_SECONDS
    rows = run_tasks(
        run_case, tasks, jobs=jobs, time_limit=hard_limit, journal=journal, scheduler=scheduler, progress=progress
    )
    outcomes = ({key: row[key] for key in row if key not in task} for task, row in zip(tasks, rows, strict=True))
    described = [_described(*run) | outcome for run, outcome in zip(runs, outcomes, strict=True)]
    return BatchTable(described, limit, inputs=inputs_of(None, grid, journal) | plan.files)


def run_case(case: Settings, method: Settings, seed: int | None, limit: float, origin: list[str]) -> Row:
    """One run. `origin` is there for the journal alone, which must not answer for another release or other files."""
    joins = method["method"] in INTEGRATORS
    if "data" in case:
        source = [case["data"]] if joins else case["data"]
        truth = read_truth(case["truth"]) if "truth" in case else None
    else:
        simulation = simulate(**case, seed=seed)
        source, truth = simulation.studies if joins else simulation.studies[0], simulation.network.truth
    options: Settings = method | ({"knowledge": Knowledge(**method["knowledge"])} if "knowledge" in method else {})
    record = (
        integrate(source, time_limit=limit, **options) if joins else learn(source, time_limit=limit, **options)
    ).record
    facts = {
        "complete": record.complete,
        "seconds": record.seconds,
        "tests": record.tests,
        "edges": sum(edge.status == "present" for edge in record.edges),
        "conflicts": len(record.conflicts),
    }
    return facts | (score(record, truth) if truth else {})


def _described(case: Choice, method: Choice, seed: int | None) -> Row:
    row: Row = {"case": case.label, "method": method.label, "seed": seed}
    row |= {
        f"case.{key}": os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in case.settings.items()
    }
    return row | {f"method.{'name' if key == 'method' else key}": value for key, value in method.settings.items()}
