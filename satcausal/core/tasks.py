"""Running many independent tasks, where one that fails is a row and not the end."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from numbers import Integral
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.run import Progress

Row = dict[str, Any]
TaskFunction = Callable[..., Mapping[str, Any]]


def attempt(function: TaskFunction, task: Row) -> Row:
    """The outcome of `function(**task)`: what it returned or else `error`, and `seconds` unless it gave its own."""
    started = time.perf_counter()
    try:
        outcome = dict(function(**task))
    except Exception as error:
        outcome = {"error": str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"}
    outcome.setdefault("seconds", time.perf_counter() - started)
    return outcome


def check_jobs(jobs: int) -> int:
    """The number of workers that this asks for."""
    if not isinstance(jobs, int | Integral) or not (jobs > 0 or jobs == -1):
        raise InputError(f"jobs is {jobs!r}. Give a whole number above 0, or -1 for every core.")
    if jobs > 0:
        return int(jobs)
    from joblib import cpu_count  # slow to import; it follows CPU affinity and a container's quota

    return int(cpu_count())


def outcomes(
    function: TaskFunction,
    tasks: Mapping[int, Row],
    jobs: int,
    call: Callable[[TaskFunction, Row], Row] = attempt,
    backend: str = "loky",
) -> Generator[tuple[int, Row], None, None]:
    """Each task's number and outcome as it ends."""
    from joblib import Parallel, delayed  # slow to import

    check_jobs(jobs)
    # One task to a dispatch, so that none that has ended waits for another.
    parallel = Parallel(jobs, backend, return_as="generator_unordered", batch_size=1)
    yield from parallel(delayed(_numbered)(number, call, function, task) for number, task in tasks.items())


def map_tasks(
    function: TaskFunction,
    tasks: Sequence[Row],
    *,
    jobs: int = 1,
    progress: Progress | None = None,
    stage: str = "runs",
) -> list[Row]:
    """A row for each task, in their order: the task and its outcome."""
    rows = list(tasks)
    for done, (number, outcome) in enumerate(outcomes(function, dict(enumerate(tasks)), jobs), 1):
        rows[number] = tasks[number] | outcome
        if progress:
            progress(stage, done, len(tasks))
    return rows


def _numbered(
    number: int, call: Callable[[TaskFunction, Row], Row], function: TaskFunction, task: Row
) -> tuple[int, Row]:
    return number, call(function, task)
