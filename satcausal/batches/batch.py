"""Methods by settings by cases by seeds, run and scored into one table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from satcausal import __version__
from satcausal.api.integrate import integrate
from satcausal.api.learn import learn
from satcausal.api.result import Result
from satcausal.batches.baselines import JOINS
from satcausal.batches.batch_table import BatchTable
from satcausal.batches.grid import Choice, Settings, read_grid
from satcausal.batches.own_methods import OwnMethod
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Progress, Run
from satcausal.core.tasks import Row
from satcausal.integrators.methods import INTEGRATORS
from satcausal.simulation.comparison import SCORES, scores
from satcausal.simulation.simulate import simulate
from satcausal.simulation.truth import read_truth
from satcausal.studies.inputs import inputs_of
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.loading import load_studies
from satcausal.studies.study_file import is_study_file, read_study_file
from satcausal.tables.study import Study

GRACE_FACTOR, GRACE_SECONDS = 1.5, 20
"""A method is asked to stop at the time limit. Its process is ended only this much later."""
SCORING_SECONDS = 10
MEASURES = dict.fromkeys(("complete", "seconds", "tests", "edges", "conflicts", *SCORES))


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
            "origin": [__version__, case.digest, method.digest],
        }
        for case, method, seed in runs
    ]
    hard_limit = GRACE_FACTOR * limit + GRACE_SECONDS
    own = {method.digest: method.own for method in plan.methods if method.own}

    def run(**task: Any) -> Row:
        return run_case(own, **task)

    rows = run_tasks(
        run, tasks, jobs=jobs, time_limit=hard_limit, journal=journal, scheduler=scheduler, progress=progress
    )
    outcomes = ({key: row[key] for key in row if key not in task} for task, row in zip(tasks, rows, strict=True))
    described = [_described(*each) | MEASURES | outcome for each, outcome in zip(runs, outcomes, strict=True)]
    return BatchTable(described, limit, inputs=inputs_of(None, grid, journal) | plan.files)


def run_case(
    own: Mapping[str, OwnMethod], case: Settings, method: Settings, seed: int | None, limit: float, origin: list[str]
) -> Row:
    """One run. `origin` has the release and the digests of the case and the method, which tell runs apart."""
    if "data" in case:
        source = [case["data"]]
        truth = read_truth(case["truth"], case.get("truth_format")) if "truth" in case else None
    else:
        simulation = simulate(**case, seed=seed)
        source, truth = simulation.studies, read_truth(simulation)
    run = Run(limit)
    if function := own.get(origin[-1]):
        studies = _studies(case["data"]) if "data" in case else source
        returned = function.function(studies, **{key: value for key, value in method.items() if key != "method"})
        seconds, result = run.seconds, function.result_of(returned, studies)
    else:
        result = _built_in(source, dict(method), run)
        seconds = run.seconds
    record = result.record
    facts = {
        "complete": record.complete,
        "seconds": round(seconds, 3),
        "tests": record.tests,
        "edges": sum(edge.status == "present" for edge in record.edges),
        "conflicts": len(record.conflicts),
    }
    return facts | (scores(result, truth, Run(SCORING_SECONDS)) if truth else {})


def _studies(path: str) -> list[Study]:
    return [study for study, _ in read_study_file(Path(path), [])[0]] if is_study_file(path) else [Study(path)]


def _built_in(source: list[Any], options: Settings, run: Run) -> Result:
    knowledge = Knowledge(**options.pop("knowledge", {}))
    if options["method"] in INTEGRATORS:
        return integrate(source, knowledge=knowledge or None, time_limit=run.remaining, **options)
    join, studies = JOINS[options.pop("join", "stacked")], load_studies(source, knowledge)
    if len(studies.studies) == 1:
        return learn(source[0], knowledge=knowledge, time_limit=run.remaining, **options)
    return join(studies, run, options)


def _described(case: Choice, method: Choice, seed: int | None) -> Row:
    row: Row = {"case": case.label, "method": method.label, "seed": seed}
    row |= {
        f"case.{key}": os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in case.settings.items()
    }
    return row | {f"method.{'name' if key == 'method' else key}": value for key, value in method.settings.items()}
