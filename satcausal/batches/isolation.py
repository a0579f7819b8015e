"""Running a task in a child process, so that a hang or a crash costs only that task.

A solver may hold the interpreter for hours, and only the end of its process stops it. The children are plain
subprocesses because a Dask worker is a daemon, which `multiprocessing` allows none.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import cloudpickle

from satcausal.core.tasks import Row, TaskFunction, attempt

CRASHED = "The process of this run died"
TIMED_OUT = "Stopped at the time limit"
_WATCHDOG_STATUS = 1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Children:
    """Child processes, each used again until it dies. Several threads may call `attempt` at once."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._living: set[subprocess.Popen[bytes]] = set()

    def attempt(self, function: TaskFunction, task: Row, time_limit: float | None) -> Row:
        request = cloudpickle.dumps((time_limit, cloudpickle.dumps((function, task))))
        try:
            child = self._idle.pop()
        except IndexError:
            child = self._start()
        assert child.stdin and child.stdout
        started = time.perf_counter()
        try:
            child.stdin.write(request)
            child.stdin.flush()
            outcome = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            seconds, status = time.perf_counter() - started, child.wait()
            self._end(child)
            if time_limit is not None and seconds >= time_limit and status == _WATCHDOG_STATUS:
                return {"error": f"{TIMED_OUT} of {time_limit:g} s.", "seconds": time_limit}
            return {"error": f"{CRASHED} with status {status}, perhaps for lack of memory.", "seconds": seconds}
        self._idle.append(child)
        return outcome

    def close(self) -> None:
        for child in list(self._living):
            self._end(child)

    def _start(self) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # a group of its own, so that its own children can be ended with it
        )
        self._living.add(child)
        return child

    def _end(self, child: subprocess.Popen[bytes]) -> None:
        self._living.discard(child)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
        for pipe in filter(None, (child.stdin, child.stdout)):
            with suppress(OSError):
                pipe.close()


def _serve() -> None:
    """Answer requests until the parent goes away."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a task prints must not land among the answers
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=answers.close)  # else a task's own child would hide this one's death
    with open(os.devnull, "w") as nowhere, suppress(EOFError, BrokenPipeError):
        while True:
            time_limit, work = pickle.load(requests)
            function, task = pickle.loads(work)
            if time_limit is not None:
                # This watchdog needs no interpreter lock, and works even after the parent was killed.
                faulthandler.dump_traceback_later(min(time_limit, threading.TIMEOUT_MAX / 2), file=nowhere, exit=True)
            outcome = attempt(function, task)
            faulthandler.cancel_dump_traceback_later()
            answers.write(cloudpickle.dumps(outcome))
            answers.flush()


if __name__ == "__main__":
    _serve()
