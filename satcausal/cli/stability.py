"""The `stability` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Effort, ReportFiles, Whole, check_outputs, deliver, given, progress_on_stderr


def stability(
    *studies: Path,
    output: ReportFiles = None,
    whole: Whole = False,
    method: str = "combine",
    knowledge: Path | None = None,
    resamples: int = 50,
    fraction: float = 0.632,
    leave_out: bool = True,
    seed: int = 0,
    jobs: int = 1,
    test: str | None = None,
    alpha: float | None = None,
    max_depth: str | None = None,
    min_rows_per_cell: float | None = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """See which claims survive resampling and leaving a study out.

    Parameters
    ----------
    studies
        A study file, or several tables.
    method
        Any method of integrate, with its test, alpha, depth and rows per cell.
    knowledge
        A TOML file with a knowledge table, added to that of the study file.
    resamples
        How many times to draw rows.
    fraction
        The share of each study's rows that is drawn, without replacement.
    leave_out
        Also run without each study in turn.
    seed
        Fixes the draws.
    jobs
        How many processes to use; -1 for every core. The answer is the same.
    time_limit
        Seconds in all. Runs that have not ended by then are not counted.
    """
    from satcausal.api.reports import Report

    check_outputs(output, Report, studies, knowledge)
    options = given(test=test, alpha=alpha, max_depth=max_depth, min_rows_per_cell=min_rows_per_cell)
    plan = given(knowledge=knowledge, resamples=resamples, fraction=fraction, leave_out=leave_out, seed=seed, jobs=jobs)
    with progress_on_stderr() as progress:
        report = satcausal.stability(
            list(studies), method, time_limit=time_limit, effort=effort, progress=progress, **plan, **options
        )
    deliver(report, output, report.notes, report.text(whole=whole))
