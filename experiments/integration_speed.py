"""The time and memory of the whole `integrate` command: by size, by studies and rows, and on hard inputs.

Name parts to run only those: sizes, growth, hard.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.bench_cases import truth_of, write_case
from experiments.publish import DOCS, SHARED, publish
from satcausal import load
from satcausal.simulation.metrics import integration_counts, ratios

SEEDS = range(5)
SIZES: dict[str, dict[str, Any]] = {
    "100": {},
    "500": {"variables": 500},
    "1,000": {"variables": 1000},
    "100, with 35% left out": {"hidden": 0.35},
}
GROWTH = {"studies": ({}, (5, 10, 20, 50)), "rows": ({"variables": 20}, (1_000, 10_000, 100_000, 1_000_000))}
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


def bench(seed: int, shape: dict[str, Any]) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        studies = write_case(Path(folder), seed, **shape)
        run = timed([studies], Path(folder))
        record = run.pop("record")
        return run | {"complete": record.complete} | integration_counts(record.edges, truth_of(studies))


def sizes() -> None:
    table = []
    for name, shape in SIZES.items():
        runs = [bench(seed, shape) for seed in SEEDS]
        figures = [f"{value:.3f}" for value in ratios(*runs).values()]
        table.append(
            {
                "Variables": name,
                "Median (s)": f"{median(run['seconds'] for run in runs):.1f}",
                "Slowest (s)": f"{max(run['seconds'] for run in runs):.1f}",
                "Peak (MB)": max(run["megabytes"] for run in runs),
                "Complete": f"{sum(run['complete'] for run in runs)} of {len(runs)}",
                "Edges": " / ".join(figures[:2]),
                "Arrowheads": " / ".join(figures[2:]),
            }
        )
        publish("benchmarks.md", "sizes", table)


def growth() -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    for axes, (axis, (shape, values)) in zip(figure.subplots(1, 2), GROWTH.items(), strict=True):
        seconds = [bench(0, shape | {axis: value})["seconds"] for value in values]
        publish(
            "benchmarks.md",
            axis,
            [{axis.title(): "Seconds"} | {f"{v:,}": f"{s:.1f}" for v, s in zip(values, seconds, strict=True)}],
        )
        axes.loglog(values, seconds, "o-", label="measured")
        axes.loglog(values, np.multiply(values, seconds[-1] / values[-1]), ":", color="grey", label="proportional")
        axes.set(xlabel=axis.title(), ylabel="Seconds")
        axes.set_xticks(values, [f"{value:,}" for value in values])
        axes.set_xticks([], minor=True)
        axes.legend()
    figure.savefig(DOCS / "figures/growth.svg", metadata={"Date": None})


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
    "Sachs, `overlapping.toml`": lambda _: [SHARED / "data/sachs/overlapping.toml"],
    "Sachs, `studies.toml`": lambda _: [SHARED / "data/sachs/studies.toml"],
    "Heart disease, four hospitals": lambda _: sorted((SHARED / "data/heart").glob("*.csv")),
    "NHANES, two cycles": lambda _: sorted((SHARED / "data/nhanes").glob("*.csv")),
    "Communities and crime, in three overlapping parts": crime_in_thirds,
    "Two studies that share one column": one_shared_column,
    "Degree 6": lambda folder: [write_case(folder, 0, degree=6)],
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
            | {status.title(): statuses.count(status) for status in ("present", "possible", "undecided")}
            | {"Complete": "yes" if record.complete else "no"}
        )
        publish("benchmarks.md", "hard", table)


def main() -> None:
    for part in (sizes, growth, hard):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
