"""The time of ION, IOD and cSAT+ by size and overlap, on two studies with perfect tests."""

import time
from statistics import median

from experiments.publish import publish
from experiments.running import Row, measured, run_parts
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.combine.combine import csat
from satcausal.integrators.listing.methods import iod, ion
from tests.integrators.overlap_cases import two_studies

METHODS = {"ION": ion, "IOD": iod, "cSAT+": csat}
SETTINGS = [
    (4, 0.5, 5),
    (6, 0.67, 5),
    (6, 0.5, 5),
    (8, 0.75, 5),
    (8, 0.5, 5),
    (12, 0.83, 5),
    (12, 0.75, 5),
    (20, 0.9, 5),
]
"""Variables, overlap and cases."""
CPU_LIMIT = 5


class CpuLimited(Run):
    """Runs out by CPU time, so that a busy machine does not change which cases finish."""

    def __init__(self) -> None:
        super().__init__(time_limit=3600)
        self.cpu_start = time.process_time()

    @property
    def expired(self) -> bool:
        return time.process_time() - self.cpu_start > CPU_LIMIT


def timed(method: str, size: int, overlap: float, seed: int) -> Row:
    METHODS[method](two_studies(0, 4, 0.5).studies(), Run(), Testing())  # loads the modules
    studies, run = two_studies(seed, size, overlap).studies(), CpuLimited()
    record = METHODS[method](studies, run, Testing())
    return {"cpu": time.process_time() - run.cpu_start, "complete": record.complete, "pags": len(record.graphs)}


def cell(rows: list[Row]) -> str:
    seconds = [row["cpu"] if row["complete"] else float("inf") for row in rows]
    middle, longest = (
        f"{value:.2f}" if value <= CPU_LIMIT else f">{CPU_LIMIT}" for value in (median(seconds), max(seconds))
    )
    return f"{middle} ({longest})"


def times() -> None:
    table = []
    for size, overlap, cases in SETTINGS:
        tasks = [{"size": size, "overlap": overlap, "seed": seed} for seed in range(cases)]
        rows = {method: measured(timed, [{"method": method} | task for task in tasks]) for method in METHODS}
        most = max(rows["ION"], key=lambda row: row["pags"])
        pags = f"{most['pags']:,}{'' if all(row['complete'] for row in rows['ION']) else ' or more'}"
        head = {"Variables": size, "Overlap": f"{overlap:.0%}", "Cases": cases, "Most PAGs": pags}
        table.append(head | {method: cell(found) for method, found in rows.items()})
    publish("exact.md", "listing", table)


if __name__ == "__main__":
    run_parts(times)
