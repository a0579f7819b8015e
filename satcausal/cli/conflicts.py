"""The `conflicts` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Effort, ReportFiles, Whole, check_outputs, deliver, progress_on_stderr


def conflicts(
    result: Path,
    /,
    *,
    repairs: int = 0,
    whole: Whole = False,
    output: ReportFiles = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Say where the studies clash, and why.

    Parameters
    ----------
    result
        A .json file that integrate or learn saved.
    repairs
        How many other ways of settling each clash to list.
    time_limit
        Seconds. What is not worked out by then is marked so.
    """
    from satcausal.api.reports import Report

    check_outputs(output, Report, result)
    with progress_on_stderr() as progress:
        report = satcausal.load(result).explain_conflicts(
            repairs=repairs, time_limit=time_limit, effort=effort, progress=progress
        )
    deliver(report, output, text=report.text(whole=whole))
