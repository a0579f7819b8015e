"""BOSS beside PC and FCI on each kind of table, and beside `flopsearch`, where that is installed."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import satcausal as sc
from experiments.publish import publish
from satcausal.fitting.single import RESTARTS
from satcausal.records.record import NamedEdges
from satcausal.simulation.metrics import graph_counts, true_cpdag

FIRST_SEED = 100
RACES = [(20, 4, 200, 20), (50, 8, 1000, 5), (100, 4, 1000, 5), (100, 4, 5000, 3), (500, 4, 1000, 1)]
"""Variables, mean degree, rows and samples."""
KINDS: dict[str, dict[str, Any]] = {
    "Gaussian, mean degree 6": {"degree": 6},
    "a tenth of the cells empty": {"degree": 3},
    "three categories": {"model": "discrete", "levels": 3, "degree": 3},
    "curved effects": {"model": "nonlinear", "degree": 3},
    "five hidden causes": {"degree": 3, "confounders": 5},
}
SAMPLES = 5


def by_boss(table: sc.Table) -> NamedEdges:
    return [(edge.a, edge.marks, edge.b) for edge in sc.learn(sc.columns(table), method="boss").edges]


def by_flop(table: sc.Table, penalty: float) -> NamedEdges:
    found = import_module("flopsearch").flop(np.ascontiguousarray(table.values), penalty, restarts=RESTARTS)
    pairs = np.argwhere((found == 1) | np.triu(found == 2)).tolist()
    return [(table.names[a], "-->" if found[a, b] == 1 else "---", table.names[b]) for a, b in pairs]


def race() -> Iterator[dict[str, str]]:
    runners: dict[str, Callable[[sc.Table], NamedEdges]] = {"`boss`": by_boss}
    runners |= {f"FLOP, penalty {penalty}": partial(by_flop, penalty=penalty) for penalty in (2, 4)}
    by_boss(sc.random_network(5).sample(100))  # loads the kernels
    for variables, degree, rows, samples in RACES:
        measured: dict[str, list[tuple[int, float]]] = {name: [] for name in runners}
        for seed in range(FIRST_SEED, FIRST_SEED + samples):
            network = sc.random_network(variables, seed, degree=degree)
            table, truth = network.sample(rows, seed), true_cpdag(network.arcs)
            for name, runner in runners.items():
                start = time.process_time()
                found = runner(table)
                measured[name].append((graph_counts(found, truth)["shd"], time.process_time() - start))
        cells = {name: "{:.1f} / {:.2f}".format(*np.mean(runs, axis=0)) for name, runs in measured.items()}
        yield {"Variables, degree, rows": f"{variables}, {degree}, {rows:,}", "Samples": str(samples)} | cells


def kinds() -> Iterator[dict[str, str]]:
    for kind, settings in KINDS.items():
        distances: dict[str, list[int]] = {method: [] for method in ("pc-stable", "boss", "fci", "boss-fci")}
        for seed in range(FIRST_SEED, FIRST_SEED + SAMPLES):
            simulation = sc.simulate(variables=20, studies=1, rows=1000, seed=seed, **settings)
            data: Any = simulation.studies[0]
            if "empty" in kind:
                rng, columns = np.random.default_rng(seed), sc.columns(simulation.samples[0].table)
                data = {name: np.where(rng.random(1000) < 0.1, np.nan, values) for name, values in columns.items()}
            for method, found in distances.items():
                found.append(simulation.score(sc.learn(data, method=method))["shd"])
        yield {"Table": kind} | {f"`{method}`": f"{np.mean(found):.1f}" for method, found in distances.items()}


def main() -> None:
    with threadpool_limits(1):
        publish("learners.md", "boss", list(kinds()))
        if find_spec("flopsearch"):
            publish("learners.md", "flop", list(race()))
        else:
            print("The race is skipped: flopsearch is not installed.")


if __name__ == "__main__":
    main()
