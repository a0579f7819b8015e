"""The speed of the online learners, beside Tables I and II of Kocacoban and Cussens. Run it on a quiet machine."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import satcausal as sc
from experiments.online_protocols import SCHEDULES, SIZES, gathered, runs, stream
from experiments.publish import publish
from satcausal.simulation.random_networks import random_network

PAPER_COMPLETE = {"FCI": (7, 23, 171.5, 542.5, 2475), "OFCI": (9.5, 10, 22.5, 51.5, 202)}
PAPER_SMALL = {
    "OFCI": (16.3, 19.6, 26.0, 33.5, 113.9, 171.2, 338.5, 501.4),
    "FOFCI": (14.9, 18.9, 21.9, 28.0, 101.7, 154.9, 307.9, 377.8),
}


def line(task: str, rows: int, start: float) -> dict[str, str]:
    seconds = time.perf_counter() - start
    return {"Task": task, "Rows": f"{rows:,}", "Seconds": f"{seconds:.1f}", "Rows a second": f"{rows / seconds:,.0f}"}


def fed(task: str, rows: np.ndarray, chunk: int, **options: Any) -> dict[str, str]:
    start = time.perf_counter()
    learner = sc.OnlineLearner([f"V{number}" for number in range(rows.shape[1])], **options)
    for first in range(0, len(rows), chunk):
        learner.update(rows[first : first + chunk])
    return line(task, len(rows), start)


def from_file(rows: np.ndarray) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        np.savetxt(path, rows, fmt="%.5f", delimiter=",", header=",".join("abcdefghij"), comments="")
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "satcausal", "stream", path], capture_output=True, check=True)
        return line("10 variables, `satcausal stream` on a CSV file, with its start", len(rows), start)


def throughput() -> None:
    narrow, wide = random_network(10).sample(1_000_000).values, stream("small", 200, 0).rows
    fed("loading the kernels", narrow[:1000], 1000)
    lines = [
        fed("10 variables, chunks of 1,000", narrow, 1000),
        fed("10 variables, one row at a time", narrow[:20_000], 1),
        fed("10 variables, chunks of 1,000, as published", narrow[:100_000], 1000, published=True),
        from_file(narrow[:500_000]),
    ]
    for method in ("ofci", "fofci"):
        task = f"200 variables, three changes, four relearnings, `{method}`"
        lines.append(fed(task, wide, 1000, method=method, schedule=SCHEDULES["small"]))
    publish("streams.md", "speed", lines)


def beside_paper(protocol: str, paper: dict[str, tuple[float, ...]], methods: list[str]) -> None:
    outcomes = runs(protocol, 3, methods)
    rows = [
        {"Variables": size}
        | {f"Paper: {method}": f"{seconds[place]:,g}" for method, seconds in paper.items()}
        | {
            method: f"{gathered(outcomes, 'elapsed', variables=size, method=method)[:, -1].mean():.2f}"
            for method in methods
        }
        for place, size in enumerate(SIZES[protocol])
    ]
    publish("streams.md", f"{protocol}-seconds", rows)


def main() -> None:
    throughput()
    beside_paper("complete", dict(PAPER_COMPLETE), ["FCI", "OFCI as published", "OFCI"])
    beside_paper("small", dict(PAPER_SMALL), ["OFCI", "FOFCI"])


if __name__ == "__main__":
    main()
