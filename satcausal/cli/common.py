"""What the commands share: options, progress and output."""

import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from satcausal.cli.inputs import refuse_overwriting
from satcausal.core.run import Progress

if TYPE_CHECKING:
    from satcausal.api.result import Result

Outputs = Annotated[
    list[Path] | None,
    Parameter(name=["--output", "-o"], negative="", help="A file to write; its suffix picks the format. Repeatable."),
]
Flag = Annotated[bool | None, Parameter(negative="")]
QUIET_SECONDS = 2.0


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that each method keeps its own defaults and refuses what it lacks."""
    chosen = {name: value for name, value in options.items() if value is not None}
    if isinstance(depth := chosen.get("max_depth"), str):
        chosen["max_depth"] = int(depth) if depth.isdecimal() else None if depth.lower() == "none" else depth
    return chosen


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """Silent for a short run. Then one line that is rewritten on a terminal, or a line now and then in a log."""
    live = sys.stderr.isatty()
    due = time.monotonic() + QUIET_SECONDS

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.1 if live else 5)
            line = f"{stage}: {done:,} of {total:,}" if total else stage
            print(f"\r\x1b[K{line}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def check_outputs(outputs: Sequence[Path] | None, inputs: Sequence[Path] = ()) -> None:
    from satcausal.views.files import check_output

    for path in outputs or ():
        check_output(path)
    refuse_overwriting(outputs or (), inputs)


def deliver(result: "Result", outputs: Sequence[Path] | None) -> None:
    from satcausal.core.escaping import plain_text

    with warnings.catch_warnings(record=True) as lost:  # a format says what it cannot hold
        for path in outputs or ():
            result.save(path)
    for note in (*result.record.notes, *(str(warning.message) for warning in lost)):
        print(f"Note: {plain_text(note)}", file=sys.stderr)
    print(result)
