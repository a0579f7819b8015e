"""The learners that test: on published networks, under each rule for colliders, and the false discovery rate."""

import time
from itertools import product
from pathlib import Path
from typing import Any, get_args

from scipy import stats

import satcausal as sc
from experiments.publish import publish, shares
from experiments.running import Row, gathered, grid, measured, public, run_parts, where
from satcausal.learners.adjacency.colliders import ColliderRule
from satcausal.learners.whole.methods import LEARNERS
from satcausal.simulation.metrics import graph_counts, score

NETWORKS = ("child.bif", "alarm.bif", "ecoli70.json", "magic-niab.json")
FURTHER_NETWORKS = ("insurance.bif", "magic-irri.json")
ROWS, SEEDS, COLLIDER_SEEDS, FDR_SEEDS = 2000, range(1), range(10, 15), range(100)


def on_network(file: Path, seed: int, method: str = "pc-stable", **options: Any) -> Row:
    network = sc.read_network(file)
    sample = network.sample(ROWS, seed)
    if method == "tpda-ii":
        options["order"] = network.causal_order()
    sc.learn(sample, method, **options)  # loads the kernels
    started = time.process_time()
    record = sc.learn(sample, method, **options).record
    spent = {"tests": record.tests, "cpu": time.process_time() - started}
    if method == "tpda-ii":
        return spent | graph_counts(record.edges, [(a, "-->", b) for a, b in network.arcs])
    return spent | score(record, network.truth)


def whole_graphs() -> None:
    files = [public(f"networks/{name}") for name in NETWORKS]
    tasks = grid(method=LEARNERS, file=files, seed=SEEDS)
    rows = measured(on_network, [task for task in tasks if task["file"].suffix != ".bif" or task["method"][:2] != "tc"])

    def cell(runs: list[Row]) -> str:
        if not runs:
            return "not for discrete data"
        return "{:.0f} / {:,.0f} / {:.2f}".format(*(gathered(runs, key).mean() for key in ("shd", "tests", "cpu")))

    titles = {file: f"{file.stem} ({len(sc.read_network(file).arcs)} arrows)" for file in files}
    table = [
        {"Method": f"`{method}`"} | {titles[file]: cell(where(rows, method=method, file=file)) for file in files}
        for method in LEARNERS
    ]
    publish("learners.md", "learners", table)


def colliders() -> None:
    files, rules = [public(f"networks/{name}") for name in NETWORKS + FURTHER_NETWORKS], get_args(ColliderRule)
    rows = measured(on_network, grid(file=files, colliders=rules, seed=COLLIDER_SEEDS))

    def cell(runs: list[Row]) -> str:
        return f"{gathered(runs, 'shd').mean():.1f} / {shares(sc.ratios(*runs)['arrowhead_precision'])}"

    table = [
        {"Network": file.stem} | {rule: cell(where(rows, file=file, colliders=rule)) for rule in rules}
        for file in files
    ]
    publish("learners.md", "colliders", table)


def false_edges(method: str, rows: int, alpha: float, seed: int) -> Row:
    network = sc.random_network(50, seed)
    scores = score(sc.learn(network.sample(rows, seed), method, test="fisher-z", alpha=alpha).record, network.truth)
    return {"false": scores["extra"] / max(scores["claimed_edges"], 1), "recall": scores["edge_recall"]}


def false_discovery() -> None:
    table = []
    for rows, alpha in product((100, 500), (0.05, 0.2)):
        line: Row = {"Rows": rows, "alpha": alpha}
        for method in ("pc-fdr", "pc-stable"):
            runs = measured(false_edges, grid(method=[method], rows=[rows], alpha=[alpha], seed=FDR_SEEDS))
            false = gathered(runs, "false")
            line[f"`{method}`: rate"] = f"{false.mean():.3f} ± {stats.sem(false):.3f}"
            line[f"`{method}`: recall"] = shares(gathered(runs, "recall").mean())
        table.append(line)
    publish("learners.md", "fdr", table)


if __name__ == "__main__":
    run_parts(whole_graphs, colliders, false_discovery)
