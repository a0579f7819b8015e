"""PC and FCI beside the peer, on 5,000 variables, with two workers, and from a cold start.

Run it on a quiet machine, with andrey-core installed.
"""

import re
import resource
import subprocess
import sys
import time
import timeit
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import satcausal as sc
from experiments.publish import DOCS, SHARED, publish
from satcausal.simulation.random_networks import random_network


def race() -> None:
    printed = subprocess.run([sys.executable, SHARED / "bench/race.py"], capture_output=True, text=True, check=True)
    lines = re.findall(r"^(.+?) +andrey +(\S+) s +satcausal +(\S+) s +(\S+)x", printed.stdout, re.MULTILINE)
    rows = [dict(zip(("Problem", "Peer (s)", "satcausal (s)", "Times faster"), line, strict=True)) for line in lines]
    overall = np.exp(np.mean([np.log(float(line[3])) for line in lines]))
    publish("learners.md", "race", [*rows, {"Problem": "Geometric mean", "Times faster": f"{overall:.1f}"}])


def timed(problem: str, data: object, jobs: int, **options: None) -> dict[str, object]:
    wall, cpu = time.perf_counter(), time.process_time()
    record = sc.learn(data, test="fisher-z", jobs=jobs, **options).record
    return {
        "PC-stable on": problem,
        "Workers": jobs,
        "Tests": f"{record.tests:,}",
        "Seconds": f"{time.perf_counter() - wall:.1f}",
        "CPU seconds": f"{time.process_time() - cpu:.1f}",
        "Peak memory so far (GB)": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f}",
    }


def scale() -> None:
    noise = np.random.default_rng(0).normal(size=(20_000, 21))
    dense = noise[:, 1:] + noise[:, :1]  # nothing separates any pair, so every subset is tried
    with threadpool_limits(1):
        sc.learn(dense, test="fisher-z", max_depth=7)  # loads the kernels
        rows = [
            timed("20 variables with one hidden cause, no depth limit", dense, jobs, max_depth=None) for jobs in (1, 2)
        ]
        rows.append(
            timed("5,000 variables of mean degree 3, 2,000 rows", random_network(5000, degree=3).sample(2000), 1)
        )
    publish("learners.md", "scale", rows)


def start() -> None:
    rows = []
    for arguments in ("--help", "learn examples/health/survey.csv"):
        command = partial(subprocess.run, ["satcausal", *arguments.split()], cwd=DOCS.parent, capture_output=True)
        seconds = min(timeit.repeat(partial(command, check=True), number=1, repeat=3))
        rows.append({"Command": f"`satcausal {arguments}`", "Seconds, best of 3": f"{seconds:.2f}"})
    publish("learners.md", "start", rows)


def main() -> None:
    start()
    race()
    scale()


if __name__ == "__main__":
    main()
