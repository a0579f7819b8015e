"""PC and FCI beside andrey-core, on the same tables in one run. Run it on a quiet machine."""

import timeit
from collections.abc import Iterator

import andrey
import numba
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, public, run_parts, skipped_without_data

ROWS, REPEATS = 2000, 3
GAUSSIAN = [("pc-stable", 500, 0), ("pc-stable", 1000, 0), ("fci", 100, 10)]
"""The method, the variables, and the hidden common causes."""


def timed(title: str, values: np.ndarray, method: str, test: str = "fisher-z") -> Row:
    peer, peers_test = andrey.fci if method == "fci" else andrey.pc, {"fisher-z": "fisherz", "g2": "gsq"}[test]
    sparse_rule = {"min_rows_per_cell": 0} if test == "g2" else {}  # the peer has none
    theirs, ours = (
        min(timeit.repeat(call, number=1, repeat=REPEATS))
        for call in (
            lambda: peer(values, alpha=0.01, indep_test=peers_test),
            lambda: sc.learn(values, method, test=test, alpha=0.01, max_depth=None, jobs=1, **sparse_rule),
        )
    )
    times = {"Peer (s)": f"{theirs:.3f}", "satcausal (s)": f"{ours:.3f}", "Times faster": f"{theirs / ours:.1f}"}
    return {"Problem": f"`{method}`, {title}"} | times


def problems() -> Iterator[Row]:
    for method, variables, hidden in GAUSSIAN:
        network = sc.random_network(variables, degree=3, confounders=hidden)
        yield timed(f"{variables:,} variables", np.ascontiguousarray(network.sample(ROWS).values), method)
    with skipped_without_data("crime"):
        yield timed("crime", pd.read_csv(public("crime/communities_and_crime.csv")).dropna().to_numpy(), "pc-stable")
    with skipped_without_data("alarm"):
        sample = sc.read_network(public("networks/alarm.bif")).sample(ROWS)
        yield timed("alarm, G²", sample.values.astype(int), "pc-stable", "g2")


def race() -> None:
    numba.set_num_threads(1)
    with threadpool_limits(1):
        publish("speed.md", "race", list(problems()))


if __name__ == "__main__":
    run_parts(race)
