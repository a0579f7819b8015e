"""How much memory there is, so that what cannot fit is refused before it starts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from satcausal.core.errors import InputError

NEVER_REFUSED = 100_000_000
"""Bytes. Less is not worth asking the system about."""


def check_memory(place: str, needed: float, remedy: str) -> None:
    """`needed` is a lower bound in bytes, so that nothing is refused that could have run."""
    if needed > NEVER_REFUSED and needed > (room := _room()):
        raise InputError(
            f"{place} needs at least {needed / 1e9:,.1f} GB of memory, and this process can have "
            f"{max(room, 0) / 1e9:,.1f} GB more. {remedy}"
        )


def check_pairs(variables: int, bytes_each: int) -> None:
    """For a method that keeps matrices of all pairs, with at least this many bytes for each entry."""
    remedy = "Keep fewer variables, or use `blanket`, which looks at those around one."
    check_memory(f"Working on all pairs of {variables:,} variables", bytes_each * variables**2, remedy)


@contextmanager
def within_memory() -> Iterator[None]:
    """For what no estimate foresaw."""
    try:
        yield
    except MemoryError as error:
        detail = f" ({error})" if str(error) else ""
        raise InputError(f"The memory ran out{detail}. Keep fewer variables or rows, or allow more memory.") from None


def _room() -> int:
    """Under the least of the machine's memory, a container's limit and `ulimit -v`."""
    import psutil

    used = psutil.Process().memory_info()
    rooms = [psutil.virtual_memory().total + psutil.swap_memory().total - used.rss]
    if sys.platform == "linux":
        with suppress(OSError, ValueError):  # no such file, or "max"
            rooms.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) - used.rss)
        if (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            rooms.append(limit - used.vms)
    return int(min(rooms))
