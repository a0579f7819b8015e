"""The commands that take studies, other than `integrate`."""

from pathlib import Path

import satcausal
from satcausal.cli.common import (
    Effort,
    MaxDepth,
    Names,
    Outputs,
    ReportFiles,
    RowsPerCell,
    Test,
    Whole,
    check_outputs,
    deliver,
    given,
    progress_on_stderr,
)
from satcausal.core.escaping import plain_text


def invariant(
    *studies: Path,
    target: str,
    output: ReportFiles = None,
    alpha: float = 0.01,
    candidates: Names = None,
    time_limit: float | None = None,
) -> None:
    """Find direct causes of one variable, from studies that differ in unknown ways but did not act on it.

    Parameters
    ----------
    studies
        A study file, or several tables.
    target
        The name of a column.
    alpha
        The chance of naming anything that is no direct cause.
    candidates
        The variables to try. By default those in every study, or the ten that best predict the target.
    time_limit
        Seconds, after which nothing is claimed.
    """
    options = given(locals(), "studies")
    from satcausal.records.local import InvariantCauses

    check_outputs(output, InvariantCauses, list(studies))
    with progress_on_stderr() as progress:
        found = satcausal.invariant_causes(list(studies), progress=progress, **options)
    deliver(found, output, found.notes)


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
    jobs: int | None = None,
    test: Test = None,
    alpha: float | None = None,
    max_depth: MaxDepth = None,
    min_rows_per_cell: RowsPerCell = None,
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
        How many processes to use: by default one a core, up to four; -1 for every core. The answer is the same.
    time_limit
        Seconds in all. Runs that have not ended by then are not counted.
    """
    options = given(locals(), "studies", "whole")
    from satcausal.api.reports import Report

    check_outputs(output, Report, studies, knowledge)
    with progress_on_stderr() as progress:
        report = satcausal.stability(list(studies), progress=progress, **options)
    deliver(report, output, report.notes, report.text(whole=whole))


def check(*studies: Path, output: Outputs = None, knowledge: Path | None = None) -> None:
    """Look the studies over before a run. It writes .txt or .json.

    Parameters
    ----------
    studies
        A study file, or several tables.
    knowledge
        A TOML file of knowledge to check with them.
    """
    from satcausal.api.check import Check

    check_outputs(output, Check, studies, knowledge)
    deliver(satcausal.check(list(studies), knowledge=knowledge), output)


def predict(
    *studies: Path,
    output: Outputs = None,
    rule: str | None = None,
    test: Test = None,
    alpha: float | None = None,
    independent_above: float | None = None,
    min_rows_per_cell: RowsPerCell = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Predict dependences between variables never measured together.

    Parameters
    ----------
    studies
        A study file or several tables, for INCA's rule; or a saved result, for what holds in every fitting graph.
    rule
        full (the default), or minimal, which predicts more, on less evidence.
    alpha
        A p-value below this shows dependence (0.001).
    independent_above
        A p-value above this shows independence (0.3).
    time_limit
        Seconds, after which the list is partial and marked so.
    """
    options = given(locals(), "studies")
    from satcausal.api.predict import Predictions

    check_outputs(output, Predictions, studies)
    with progress_on_stderr() as progress:
        predictions = satcausal.predict(list(studies), progress=progress, **options)
    deliver(predictions, output, predictions.notes)


def summarise(data: Path, /, *, output: Outputs = None, study: str | None = None) -> None:
    """Write a summary (.json) that a site can share in place of its rows. It is no privacy guarantee.

    Parameters
    ----------
    data
        A table, or a study file, which can also transform and drop columns and name interventions.
    study
        Which study of the file.
    """
    from satcausal.api.summarise import Summary

    check_outputs(output, Summary, data)
    summary = satcausal.summarise(data, study=study)
    content = summary.content
    done = plain_text(f"Summarised {content.name}: {len(content.variables):,} variables, {content.rows:,} rows.")
    deliver(summary, output, summary.notes, done if output else content.text().removesuffix("\n"))
