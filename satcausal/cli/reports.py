"""What `explain`, `conflicts` and `stability` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from satcausal.core.errors import InputError

if TYPE_CHECKING:
    from satcausal.api.reports import Report

ReportFiles = Annotated[
    list[Path] | None,
    Parameter(name=["--output", "-o"], negative="", help="A .txt or .json file for all of the answer. Repeatable."),
]
Whole = Annotated[bool, Parameter(name="--all", negative="", help="Cut no list short.")]


def check_report_files(outputs: Sequence[Path] | None, inputs: Sequence[Path]) -> None:
    from satcausal.api.reports import check_report_output

    for path in outputs or ():
        check_report_output(path)
        if path.resolve() in map(Path.resolve, inputs):
            raise InputError(f"{path}: this is also an input, and would be overwritten. Choose another name.")


def deliver_report(report: "Report", outputs: Sequence[Path] | None, whole: bool) -> None:
    for path in outputs or ():
        report.save(path)
    print(report.text(whole=whole))
