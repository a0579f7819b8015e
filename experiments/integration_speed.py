"""The time and memory of the whole `integrate` command: by size, and on hard inputs.

Name parts to run only those: sizes, hard.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from experiments.bench_cases import truth_of, write_case
from experiments.publish import SHARED, publish
from satcausal import load
from satcausal.simulation.comparison import likely_edges
from satcausal.simulation.metrics import integration_counts, ratios

SIZES: dict[str, dict[str, Any]] = {
    "100 variables": {},
    "500 variables": {"variables": 500},
    "1,000 variables": {"variables": 1000},
    "100 variables, degree 6": {"degree": 6},
    "100 variables, 35% left out": {"hidden": 0.35},
    "500 studies of 20 variables": {"variables": 20, "studies": 500},
}
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""A child's peak memory starts from its parent's, so the parent must be small."""


def timed(inputs: Sequence[Path], folder: Path) -> dict[str, Any]:
    command = [sys.executable, "-m", "satcausal", "integrate", *inputs, "-o", folder / "result.json"]
    started = time.perf_counter()
    ended = subprocess.run([sys.executable, "-c", LAUNCHER, *command], capture_output=True, check=True)
    run = {"seconds": time.perf_counter() - started, "megabytes": int(ended.stdout.split()[-1]) // 1024}
    print(inputs[0], run, file=sys.stderr)
    return run | {"record": load(folder / "result.json").record}


def sizes() -> None:
    table = []
    for name, shape in SIZES.items():
        with TemporaryDirectory() as folder:
            studies = write_case(Path(folder), 0, **shape)
            run = timed([studies], Path(folder))
            likely = list(likely_edges(run["record"].edges))
            figures = [f"{value:.3f}" for value in ratios(integration_counts(likely, truth_of(studies))).values()]
        table.append(
            {
                "Case": name,
                "Seconds": f"{run['seconds']:.0f}",
                "MB": run["megabytes"],
                "Complete": "yes" if run["record"].complete else "no",
                "Likely edges": " / ".join(figures[:2]),
                "Likely arrowheads": " / ".join(figures[2:]),
            }
        )
        publish("benchmarks.md", "sizes", table)


def one_shared_column(folder: Path) -> list[Path]:
    table = pd.read_csv(write_case(folder, 0, studies=1, rows=2000).with_name("s0.csv"))
    return save([table.iloc[:1000, :50], table.iloc[1000:, 49:]], folder)


def crime_in_thirds(folder: Path) -> list[Path]:
    """Each third of the rows lacks another sixth of the columns."""
    table, rng = pd.read_csv(SHARED / "data/crime/communities_and_crime.csv"), np.random.default_rng(0)
    rows, columns = np.array_split(rng.permutation(len(table)), 3), np.array_split(rng.permutation(table.columns), 6)
    return save([table.iloc[rows[part]].drop(columns=columns[part]) for part in range(3)], folder)


def save(tables: Sequence[pd.DataFrame], folder: Path) -> list[Path]:
    paths = [folder / f"part{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return paths


HARD: dict[str, Callable[[Path], list[Path]]] = {
    "NHANES, two cycles": lambda _: sorted((SHARED / "data/nhanes").glob("*.csv")),
    "Communities and crime, in three overlapping parts": crime_in_thirds,
    "Two studies that share one column": one_shared_column,
}


def hard() -> None:
    table = []
    for name, make in HARD.items():
        with TemporaryDirectory() as folder:
            run = timed(make(Path(folder)), Path(folder))
        record = run["record"]
        statuses = [edge.status for edge in record.edges]
        table.append(
            {
                "Input": name,
                "Variables": len(record.variables),
                "Seconds": f"{run['seconds']:.0f}",
                "MB": run["megabytes"],
            }
            | {"Likely": len(list(likely_edges(record.edges)))}
            | {status.title(): statuses.count(status) for status in ("present", "undecided")}
            | {"Complete": "yes" if record.complete else "no"}
        )
        publish("benchmarks.md", "hard", table)


def main() -> None:
    for part in (sizes, hard):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
