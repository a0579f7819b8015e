"""When the compiled kernels take over from NumPy. They change no result, but numba is slow to load."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from satcausal.core.run import Run

PATIENCE_SECONDS = 0.1
"""A process that has spent this long on what the kernels do, in one search or in many, is likely to go on."""
COMPILING_SECONDS = 15
"""With less time left than this, their first compilation could overrun the limit."""

_KERNELS = "satcausal.independence.kernels"
_spent = 0.0


def kernels() -> ModuleType | None:
    """None until they are loaded."""
    return import_module(_KERNELS) if _KERNELS in sys.modules else None  # importing waits for another thread's load


@contextmanager
def earning_kernels() -> Iterator[None]:
    """Around work that they would do more quickly."""
    global _spent
    started = time.thread_time()
    yield
    _spent += time.thread_time() - started


def load_if_earned(run: Run) -> None:
    if _spent >= PATIENCE_SECONDS and run.remaining > COMPILING_SECONDS:
        import_module(_KERNELS)
