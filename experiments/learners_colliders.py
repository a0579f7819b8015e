"""PC-stable's arrows under each rule for colliders."""

from statistics import mean
from typing import Any, get_args

import satcausal as sc
from experiments.publish import SHARED, publish
from satcausal.batches.runner import run_tasks
from satcausal.learners.adjacency.colliders import ColliderRule
from satcausal.simulation.metrics import ratios, score
from satcausal.simulation.network_files import read_network

NETWORKS = ("child.bif", "alarm.bif", "insurance.bif", "ecoli70.json", "magic-niab.json", "magic-irri.json")
ROWS, SEEDS = 2000, range(10, 15)


def measure(file: str, rule: ColliderRule, seed: int) -> dict[str, Any]:
    network = read_network(SHARED / "data/networks" / file)
    return score(sc.learn(network.sample(ROWS, seed), colliders=rule).record, network.truth)


def cell(file: str, rule: ColliderRule) -> str:
    rows = run_tasks(measure, [{"file": file, "rule": rule, "seed": seed} for seed in SEEDS])
    return f"{mean(row['shd'] for row in rows):.1f} / {ratios(*rows)['arrowhead_precision']:.2f}"


def main() -> None:
    table = [
        {"Network": file.split(".")[0]} | {rule: cell(file, rule) for rule in get_args(ColliderRule)}
        for file in NETWORKS
    ]
    publish("learners.md", "colliders", table)


if __name__ == "__main__":
    main()
