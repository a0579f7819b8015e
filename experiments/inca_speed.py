"""The time of INCA's scan on two studies of 1,000 variables each."""

import time
from typing import Any

import numpy as np

from experiments.publish import publish
from satcausal import Study, predict
from satcausal.batches.runner import run_tasks
from satcausal.simulation.random_networks import random_network

SIZE, ROWS = 1000, 1000


def scan(system: str, shared: int) -> dict[str, Any]:
    rng, total = np.random.default_rng(0), 2 * SIZE - shared
    if system == "sparse network":
        values = random_network(total, 0, degree=3).sample(2 * ROWS, 0).values
    else:
        values = rng.normal(size=(2 * ROWS, 1)) + rng.normal(size=(2 * ROWS, total)) * rng.uniform(0.3, 2, total)
    names = [f"V{number}" for number in range(total)]
    first = Study(values[:ROWS, :SIZE], name="first", names=names[:SIZE])
    second = Study(values[ROWS:, -SIZE:], name="second", names=names[-SIZE:])
    started = time.process_time()
    found = predict([first, second], time_limit=600)
    assert found.complete
    seconds = time.process_time() - started
    return {"Tests": f"{found.record.tests:,}", "Predictions": f"{len(found):,}", "CPU seconds": f"{seconds:.1f}"}


def main() -> None:
    tasks = [
        {"system": "sparse network", "shared": 500},
        {"system": "sparse network", "shared": 900},
        {"system": "one factor behind all", "shared": 667},
    ]
    rows = [{key[0].upper() + key[1:]: row[key] for key in row if key != "seconds"} for row in run_tasks(scan, tasks)]
    publish("predict.md", "speed", rows)


if __name__ == "__main__":
    main()
