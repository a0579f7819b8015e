"""The `explain` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Effort, ReportFiles, Whole, check_outputs, deliver


def explain(
    result: Path,
    a: str,
    b: str,
    /,
    *,
    about: str = "edge",
    whole: Whole = False,
    output: ReportFiles = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Say why a claim of a saved result holds.

    Parameters
    ----------
    result
        A .json file that integrate or learn saved.
    a
        One variable: for a directed claim, the cause.
    b
        The other.
    about
        edge (of any kind), direct (A --> B), confounded (A <-> B), marks (both directions and confounding) or
        causes (directly or not).
    time_limit
        Seconds. More time can give a shorter list of findings.
    """
    from satcausal.api.reports import Report

    check_outputs(output, Report, result)
    report = satcausal.load(result).explain(a, b, about, time_limit=time_limit, effort=effort)
    deliver(report, output, text=report.text(whole=whole))
