"""The `batch` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Outputs, check_outputs, deliver, note, progress_on_stderr


def batch(
    grid: Path,
    /,
    *,
    output: Outputs = None,
    jobs: int = 1,
    scheduler: str | None = None,
    journal: Path | None = None,
    time_limit: float | None = None,
) -> None:
    """Run a grid of methods, settings and cases. Run it again to resume.

    Parameters
    ----------
    grid
        A TOML file of cases, methods and seeds.
    output
        A file to write: the table as .csv or .json, or a plot as .svg, .png or .pdf. Repeatable.
    jobs
        How many runs at once on this machine; -1 for every core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    journal
        The file of finished runs; for grid.toml, grid.journal.
    time_limit
        Seconds for each run, in place of the grid's.
    """
    check_outputs(output, satcausal.BatchTable, None, grid, journal)
    with progress_on_stderr() as show:

        def progress(stage: str, done: int, total: int) -> None:
            if stage == "resumed":
                note(f"{done:,} of {total:,} runs come from the journal. Delete it to repeat them.")
            else:
                show(stage, done, total)

        table = satcausal.batch(
            grid, jobs=jobs, scheduler=scheduler, journal=journal, time_limit=time_limit, progress=progress
        )
    deliver(table, output)
