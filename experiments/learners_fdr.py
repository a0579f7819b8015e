"""Does PC-fdr hold its false discovery rate?"""

import math
from itertools import product
from statistics import mean, stdev
from typing import Any

import satcausal as sc
from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from satcausal.simulation.metrics import score
from satcausal.simulation.random_networks import random_network

NETWORKS = 100
SETTINGS = list(product((100, 500), (0.05, 0.2)))


def measure(method: str, rows: int, alpha: float, seed: int) -> dict[str, Any]:
    network = random_network(50, seed)
    scores = score(sc.learn(network.sample(rows, seed), method, test="fisher-z", alpha=alpha).record, network.truth)
    return {"false": scores["extra"] / max(scores["claimed_edges"], 1), "recall": scores["edge_recall"]}


def main() -> None:
    table = []
    for rows, alpha in SETTINGS:
        line: dict[str, Any] = {"Rows": rows, "alpha": alpha}
        for method in ("pc-fdr", "pc-stable"):
            tasks = [{"method": method, "rows": rows, "alpha": alpha, "seed": seed} for seed in range(NETWORKS)]
            results = run_tasks(measure, tasks)
            false = [result["false"] for result in results]
            line[f"`{method}`: rate"] = f"{mean(false):.3f} ± {stdev(false) / math.sqrt(NETWORKS):.3f}"
            line[f"`{method}`: recall"] = f"{mean(result['recall'] for result in results):.2f}"
        table.append(line)
    publish("learners.md", "fdr", table)


if __name__ == "__main__":
    main()
