"""Killing a batch half-way and resuming it, locally or on Dask."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import satcausal as sc
from satcausal.batches.batch_table import BatchTable

GRID = """
seeds = {seeds}

[[case]]
variables = 6
rows = 300
model = ["linear", "discrete"]

[[method]]
method = ["pc-stable", "combine"]
"""

RUNS_PER_SEED = 4

VICTIM = """
import satcausal
satcausal.batch({grid!r}, progress=lambda stage, done, total: print(done, flush=True), **{where!r})
"""


@contextmanager
def cluster() -> Iterator[str]:
    """The address of a scheduler with two worker processes, on loopback and without dashboards."""
    from distributed import LocalCluster

    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
    ) as started:
        yield started.scheduler_address


def write_grid(path: Path, runs: int) -> Path:
    path.write_text(GRID.format(seeds=runs // RUNS_PER_SEED))
    return path


def timeless(table: BatchTable) -> list[dict[str, Any]]:
    return [row | {"seconds": None} for row in table.rows]


def kill_and_resume(grid: Path, unbroken: BatchTable, **where: Any) -> dict[str, int]:
    code = VICTIM.format(grid=str(grid), where=where)
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as victim:
        assert victim.stdout
        reported = next(done for done in map(int, victim.stdout) if 2 * done >= len(unbroken.rows))
        victim.kill()
        reported = max([reported, *map(int, victim.stdout)])
    reports: list[tuple[str, int]] = []
    resumed = sc.batch(grid, progress=lambda stage, done, _: reports.append((stage, done)), **where)
    return {
        "runs": len(resumed.rows),
        "finished at the kill": reported,
        "found in the journal": dict(reports).get("resumed", 0),
        "run on resuming": Counter(stage for stage, _ in reports)["runs"],
        "failed": sum("error" in row for row in resumed.rows),
        "rows that differ": sum(a != b for a, b in zip(timeless(unbroken), timeless(resumed), strict=True)),
    }
