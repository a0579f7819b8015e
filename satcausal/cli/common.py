"""What the commands share: options, progress and output."""

import math
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.run import Progress
from satcausal.core.saving import Answer, Inputs

Outputs = Annotated[
    list[Path] | None,
    Parameter(name=["--output", "-o"], negative="", help="A file to write; its suffix picks the format. Repeatable."),
]
Effort = Annotated[float, Parameter(help="Multiplies every budget of work. Raise it if the answer ran short.")]
Flag = Annotated[bool | None, Parameter(negative="")]
Test = Annotated[
    str | None,
    Parameter(help="fisher-z, rank, g2, chi2, mutual-information or mixed; by default chosen from the column types."),
]
MaxDepth = Annotated[str | None, Parameter(help="The largest conditioning set: a number, auto (the default) or none.")]
RowsPerCell = Annotated[float | None, Parameter(help="A sparser table is undecidable (5); 0 turns the rule off.")]
Argue = Annotated[bool | None, Parameter(negative="", help="Let tests correct each other by argumentation (AIT).")]
Names = Annotated[list[str] | None, Parameter(negative="", consume_multiple=True)]
ReportFiles = Annotated[
    list[Path] | None,
    Parameter(name=["--output", "-o"], negative="", help="A .txt or .json file for all of the answer. Repeatable."),
]

Whole = Annotated[bool, Parameter(name="--all", negative="", help="Cut no list short.")]

QUIET_SECONDS = 2.0
"""A shorter run shows no progress."""
REDRAW_SECONDS, LOG_SECONDS = 0.1, 5.0
"""Between two bars on a terminal, and in a log, where each one stays."""


def given(arguments: dict[str, Any], *own: str) -> dict[str, Any]:
    """Of a command's arguments, the options that the user set, less those that are the command's `own`.

    So each method keeps its own defaults, and refuses what it lacks.
    """
    chosen = {name: value for name, value in arguments.items() if value is not None and name not in ("output", *own)}
    if isinstance(depth := chosen.get("max_depth"), str):
        chosen["max_depth"] = int(depth) if depth.isdecimal() else None if depth.lower() == "none" else depth
    return chosen


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    due = time.monotonic() + QUIET_SECONDS

    @cache
    def bar() -> Any:
        from rich import console, progress  # slow to import, and a short run needs none

        columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
        made = progress.Progress(
            *columns,
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        made.add_task("")
        return stack.enter_context(made) if made.console.is_terminal else made

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            live, line = bar().console.is_terminal, plain_text(f"{stage}: {done:,} of {total:,}" if total else stage)
            due = time.monotonic() + (REDRAW_SECONDS if live else LOG_SECONDS)
            if live:
                bar().update(0, description=line, completed=done, total=total or math.inf, refresh=True)
            else:
                bar().console.out(line, highlight=False)

    with ExitStack() as stack:
        yield show


def check_outputs(outputs: Sequence[Path] | None, kind: type[Answer], source: Any, *others: Any) -> None:
    """Refuse, before the work, a file that this kind of answer could not be saved to. The rest is what is read."""
    from satcausal.studies.inputs import inputs_of

    for path in outputs or ():
        kind.check_output(path, inputs_of(source, *others) if path.exists() else Inputs())


def note(text: str) -> None:
    print(f"Note: {plain_text(text)}", file=sys.stderr)


def deliver(answer: Answer, outputs: Sequence[Path] | None, notes: Sequence[str] = (), text: str | None = None) -> None:
    """A file that fails does not stop the others, nor the printed answer."""
    failures, saved = [], []
    with warnings.catch_warnings(record=True) as lost:  # a format says what it cannot hold
        for path in sorted(outputs or (), key=lambda path: path.suffix.lower() != ".json"):  # it holds the most
            try:
                answer.save(path)
                saved.append(path.suffix.lower())
            except InputError as error:
                failures.append(str(error))
    for said in (*notes, *(str(warning.message) for warning in lost)):
        note(said)
    if failures and ".json" not in saved:
        failures += _rescued(answer)
    print(answer if text is None else text)
    if failures:
        raise InputError(" ".join(failures))


def _rescued(answer: Answer) -> list[str]:
    try:
        path = Path(tempfile.mkdtemp(prefix="satcausal-"), "answer.json")
    except OSError:
        return []
    try:
        answer.save(path)
    except InputError:
        path.parent.rmdir()
        return []
    return [f"The answer was saved as {path} instead."]
