"""Running tasks on a Dask cluster.

This uses Dask's own futures: joblib's Dask backend waits for ever on a task that fails outside its function.
"""

from collections.abc import Generator, Mapping
from functools import cache, partial
from itertools import islice
from typing import Any

from satcausal.batches.isolation import CRASHED, Children
from satcausal.core.errors import InputError, optional
from satcausal.core.tasks import Row, TaskFunction

CONNECT_SECONDS = 30
MAX_SUBMITTED = 2000
_workers_children = cache(Children)


def cluster_outcomes(
    function: TaskFunction, tasks: Mapping[int, Row], scheduler: str, time_limit: float | None
) -> Generator[tuple[int, Row], None, None]:
    """Each task's number and outcome as it ends."""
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
