"""What a long batch adds to plain tasks: hard time limits, a journal to resume from, and a Dask cluster."""

import hashlib
import os
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from itertools import islice
from typing import Any

from satcausal.batches.isolation import CRASHED, Children
from satcausal.batches.journal import Journal, as_json
from satcausal.core.errors import InputError, optional
from satcausal.core.run import Progress, Run
from satcausal.core.tasks import Row, TaskFunction, check_jobs, outcomes

CONNECT_SECONDS = 30
MAX_SUBMITTED = 2000
"""Enough to keep a large cluster busy, without flooding its scheduler."""
_workers_children = cache(Children)


def run_tasks(
    function: TaskFunction,
    tasks: Sequence[Row],
    *,
    jobs: int = 1,
    time_limit: float | None = None,
    journal: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """Call `function(**task)` for each task.

    Parameters
    ----------
    jobs
        How many tasks run at once on this machine. With one job and no time limit they run in this process.
    time_limit
        Seconds for each task, after which its process is ended.
    journal
        A file of the tasks that have ended; they are not run again. One whose process died is.
    scheduler
        The address of a Dask scheduler, whose workers then run the tasks.

    Returns
    -------
    list of dict
        In the order of the tasks: the task, what the function returned, `seconds`, and `error` if it failed.
    """
    run = Run(time_limit, progress)
    check_jobs(jobs)
    if scheduler and jobs != 1:
        raise InputError(
            "A cluster cannot honour 'jobs'. Leave it out: the cluster's threads set how many run at once."
        )
    with ExitStack() as stack:
        book = None if journal is None else stack.enter_context(closing(Journal(journal)))
        keys = _keys(function, tasks, time_limit) if book else []
        stored = book.read() if book else {}
        ended = {number: stored[key] for number, key in enumerate(keys) if key in stored}
        if ended:
            run.report("resumed", len(ended), len(tasks))
        if waiting := {number: task for number, task in enumerate(tasks) if number not in ended}:
            if scheduler:
                arriving = _cluster_outcomes(function, waiting, scheduler, time_limit)
            else:
                arriving = _local_outcomes(function, waiting, jobs, time_limit)
            for number, outcome in stack.enter_context(closing(arriving)):
                lasting = not str(outcome.get("error")).startswith(CRASHED)
                ended[number] = book.add(keys[number], outcome) if book and lasting else outcome
                run.report("runs", len(ended), len(tasks))
    return [task | ended[number] for number, task in enumerate(tasks)]


def _local_outcomes(
    function: TaskFunction, tasks: Mapping[int, Row], jobs: int, time_limit: float | None
) -> Generator[tuple[int, Row], None, None]:
    if jobs == 1 and time_limit is None:
        yield from outcomes(function, tasks, jobs)
        return
    with closing(Children()) as children:
        call = partial(children.attempt, time_limit=time_limit)
        yield from outcomes(function, tasks, jobs, call, backend="threading")  # the threads only wait for the children


def _keys(function: TaskFunction, tasks: Sequence[Row], time_limit: float | None) -> list[str]:
    """Names that do not depend on position, so that a list may grow between runs."""
    bound = []
    if isinstance(function, partial):
        bound, function = [function.args, function.keywords], function.func
    name = getattr(function, "__qualname__", type(function).__qualname__)
    seen: Counter[str] = Counter()
    keys = []
    for task in tasks:
        digest = hashlib.sha256(as_json([name, bound, time_limit, task], sort_keys=True).encode()).hexdigest()
        seen[digest] += 1
        keys.append(f"{digest}-{seen[digest]}")
    return keys


def _cluster_outcomes(
    function: TaskFunction, tasks: Mapping[int, Row], scheduler: str, time_limit: float | None
) -> Generator[tuple[int, Row], None, None]:
    """By Dask's own futures: joblib's Dask backend waits for ever on a task that fails outside its function."""
    with _connected(scheduler) as client:
        from distributed import as_completed

        waiting, numbers = iter(tasks), {}
        arriving = as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for number in islice(waiting, count):
                future = client.submit(partial(_attempt, function, tasks[number], time_limit), pure=False)
                numbers[future.key] = number
                arriving.add(future)

        submit(MAX_SUBMITTED)
        for future in arriving:
            if future.status == "finished":
                outcome = future.result()
            elif future.status == "error":
                outcome = {"error": f"{CRASHED} on the cluster: {future.exception()!r}", "seconds": 0.0}
            else:
                raise InputError(
                    f"The scheduler at {scheduler} dropped the batch. Check the cluster, and run it again."
                )
            yield numbers.pop(future.key), outcome
            submit(1)


def _attempt(function: TaskFunction, task: Row, time_limit: float | None) -> Row:
    return _workers_children().attempt(function, task, time_limit)


def _connected(scheduler: str) -> Any:
    try:
        client = optional("distributed", "A scheduler").Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from error
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(f"The scheduler at {scheduler} has no workers. Start some with `dask worker`.") from error
    return client
