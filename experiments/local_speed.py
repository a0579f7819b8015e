"""The time of all alarm's blankets, and the time and memory of one blanket among 20,000 variables."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import satcausal as sc
from experiments.publish import SHARED, publish
from satcausal.api.local import blankets
from satcausal.simulation.network_files import read_network

METHODS = ("iamb", "hiton-mb")
COLUMNS, ROWS, BLANKET = 20_000, 1_000, 9


def least_cpu_seconds(call: Callable[[], Any], repeats: int) -> str:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return f"{min(times):.2f}"


def alarm(method: str) -> dict[str, Any]:
    sample = read_network(SHARED / "data/networks/alarm.bif").sample(10_000, seed=0)
    study = sc.Study(sample.values, names=sample.names)
    return {
        "Method": f"`{method}`",
        "alarm, `blankets` (s)": least_cpu_seconds(lambda: blankets(study, None, method), 7),
        "alarm, 37 calls of `blanket` (s)": least_cpu_seconds(
            lambda: [sc.blanket(study, name, method) for name in sample.names], 2
        ),
    }


def wide(method: str) -> dict[str, Any]:
    """V0 has three parents, and three children with one more parent each. The rest form chains of ten."""
    values = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    values[:, 0] += 0.7 * values[:, 1:4].sum(axis=1)
    values[:, 4:7] += 0.7 * (values[:, :1] + values[:, 7:10])
    values[:, 10] += 0.7 * values[:, 4]
    for step in range(1, 10):
        values[:, 10 + step :: 10] += 0.7 * values[:, 9 + step :: 10]
    study = sc.Study(values, names=[f"V{column}" for column in range(COLUMNS)])
    start = time.process_time()
    found = set(sc.blanket(study, "V0", method).variables)
    true = {f"V{column}" for column in range(1, BLANKET + 1)}
    return {
        "Wide (s)": f"{time.process_time() - start:.1f}",
        "Wide, peak (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "Wide, members": f"{len(found & true)} of {BLANKET}, {len(found - true)} false",
    }


def main() -> None:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:  # so that each peak is its own
        publish("local.md", "speed", [alarm(method) | fresh.apply(wide, [method]) for method in METHODS])


if __name__ == "__main__":
    main()
