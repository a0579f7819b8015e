"""Running many independent tasks, where one that fails is a row and not the end."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from numbers import Integral
from typing import Any, TypeVar

from satcausal.core.errors import InputError
from satcausal.core.run import Progress, Run

Task = TypeVar("Task")
Done = TypeVar("Done")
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


def in_threads(
    function: Callable[[Task, Run], Done], tasks: Sequence[Task], run: Run, threads: int, report: Callable[[int], None]
) -> list[Done]:
    """Each task gets its part of the time left, so that a slow one does not starve the rest.

    Only the calling thread reports, with the number of tasks done, and Ctrl-C there stops them all.
    """
    turns: list[Run] = []

    def take_turn(position: int) -> Done:
        turns.append(turn := run.share(min(1, threads / (len(tasks) - position)), quiet=True))
        return function(tasks[position], turn)

    done: list[Done] = []
    with ThreadPoolExecutor(threads) as pool:
        try:
            for future in [pool.submit(take_turn, position) for position in range(len(tasks))]:
                while wait([future], timeout=0.2).not_done:
                    report(len(done))
                done.append(future.result())
                report(len(done))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for stage in (run, *turns):
                stage.stop()
            raise
    return done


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
