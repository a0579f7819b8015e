"""Running the parts of a script, the cases of a table, and finding the public data."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from experiments import DATA_VARIABLE
from satcausal import run_tasks
from satcausal.core.tasks import Row


class NoData(Exception):
    """A file of the public data is not at hand."""


def public(pattern: str) -> Path:
    if not (folder := os.environ.get(DATA_VARIABLE)):
        raise NoData(f"it needs {pattern}. Give --data FOLDER; docs/results/index.md names the source.")
    if not (found := sorted(Path(folder).glob(pattern))):
        raise NoData(f"{folder} has no {pattern}. docs/results/index.md names the source.")
    return found[0]


@contextmanager
def skipped_without_data(what: str) -> Iterator[None]:
    try:
        yield
    except NoData as reason:
        print(f"Skipped {what}: {reason}", flush=True)


def run_parts(*parts: Callable[[], None]) -> None:
    """Those named on the command line, or all. One that fails does not stop the others."""
    by_name, failed = {part.__name__: part for part in parts}, []
    if strange := [name for name in sys.argv[1:] if name not in by_name]:
        sys.exit(f"There is no part {strange[0]!r}. Choose from {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        started = time.perf_counter()
        try:
            with skipped_without_data(name):
                by_name[name]()
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"({name}: {time.perf_counter() - started:.0f} s)", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def grid(**axes: Any) -> list[Row]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def measured(function: Callable[..., Mapping[str, Any]], tasks: list[Row]) -> list[Row]:
    """Each task with its outcome. They share all cores, so only CPU time means anything in them."""
    rows = run_tasks(function, tasks, jobs=-1)
    if failed := [row for row in rows if "error" in row]:
        raise RuntimeError(f"{len(failed)} runs failed, the first being {failed[0]}")
    return rows


def where(rows: list[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


def gathered(rows: list[Row], key: str, **wanted: object) -> np.ndarray:
    return np.array([row[key] for row in where(rows, **wanted)])
