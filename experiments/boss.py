"""The learners that score: BOSS beside PC, FCI and FLOP, and LiNGAM."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import satcausal as sc
from experiments.publish import publish
from experiments.rivals import flop
from experiments.running import Row, run_parts
from satcausal.records.record import NamedEdges
from satcausal.simulation.metrics import graph_counts, true_cpdag
from tests.learners.whole.noisy_cases import sample

FIRST_SEED = 100
RACES = [(20, 4, 200, 20), (50, 8, 1000, 3), (100, 4, 1000, 3), (200, 4, 1000, 1)]
"""Variables, mean degree, rows and samples."""
KINDS: dict[str, Row] = {
    "Gaussian, mean degree 6": {"degree": 6},
    "a tenth of the cells empty": {"degree": 3},
    "three categories": {"model": "discrete", "levels": 3, "degree": 3},
    "curved effects": {"model": "nonlinear", "degree": 3},
    "five hidden causes": {"degree": 3, "confounders": 5},
}
SAMPLES = 5
NOISES = [("uniform", 0), ("exponential", 0), ("Laplace", 0), ("Gaussian", 0), ("exponential", 3)]
"""With the number of hidden causes."""
NOISE_SEEDS = range(1000, 1010)


def by_boss(table: sc.Table) -> NamedEdges:
    return [(edge.a, edge.marks, edge.b) for edge in sc.learn(sc.columns(table), method="boss").edges]


def by_flop(table: sc.Table, penalty: float) -> NamedEdges:
    return flop(table.names, table.values, penalty)


def races() -> Iterator[Row]:
    runners: dict[str, Callable[[sc.Table], NamedEdges]] = {"`boss`": by_boss}
    runners |= {f"FLOP, penalty {penalty}": partial(by_flop, penalty=penalty) for penalty in (2, 4)}
    by_boss(sc.random_network(5).sample(100))  # loads the kernels
    for variables, degree, rows, samples in RACES:
        outcomes: dict[str, list[tuple[int, float]]] = {name: [] for name in runners}
        for seed in range(FIRST_SEED, FIRST_SEED + samples):
            network = sc.random_network(variables, seed, degree=degree)
            table, truth = network.sample(rows, seed), true_cpdag(network.arcs)
            for name, runner in runners.items():
                start = time.process_time()
                found = runner(table)
                outcomes[name].append((graph_counts(found, truth)["shd"], time.process_time() - start))
        cells = {name: "{:.1f} / {:.2f}".format(*np.mean(runs, axis=0)) for name, runs in outcomes.items()}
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


def by_noise(kind: str, hidden: int) -> Row:
    count = Counter[str]()
    for seed in NOISE_SEEDS:
        frame, arcs, _ = sample(seed, kind, hidden=hidden)
        count["true"] += len(arcs)
        for method in ("lingam", "boss"):
            edges = sc.learn(frame, method=method).edges
            arrows = {(e.a, e.b) if e.marks == "-->" else (e.b, e.a) for e in edges if e.marks != "---"}
            count.update({f"{method} right": len(arrows & arcs), f"{method} wrong": len(arrows - arcs)})
    cells = {f"`{method}`": f"{count[f'{method} right']} / {count[f'{method} wrong']}" for method in ("lingam", "boss")}
    return {"Noise": kind + f", {hidden} hidden causes" * bool(hidden), "True arrows": count["true"]} | cells


def tables() -> None:
    publish("learners.md", "boss", list(kinds()))


def beside_flop() -> None:
    with threadpool_limits(1):
        publish("learners.md", "flop", list(races()))


def lingam() -> None:
    publish("learners.md", "lingam", [by_noise(*case) for case in NOISES])


if __name__ == "__main__":
    run_parts(tables, beside_flop, lingam)
