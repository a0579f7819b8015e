"""The accuracy of G² and of PC-stable on small discrete samples, with and without argumentation."""

import math

import numpy as np

from experiments.publish import publish
from experiments.running import Row, measured, run_parts
from satcausal.core.run import Run
from satcausal.independence.choose import make_test
from satcausal.independence.oracle import Oracle
from satcausal.learners.whole.pc import pc_stable
from satcausal.simulation.metrics import graph_counts, true_cpdag
from satcausal.simulation.random_networks import random_network

QUESTIONS_PER_SIZE = 30
MOST_CONDITIONS = 6
SETTINGS: dict[str, Row] = {"classic": {"alpha": 0.05, "min_rows_per_cell": 0}, "default": {}}

# The network, the version, the settings, the sample sizes and the number of seeds.
CASES = [
    ("8 variables", "approximate", "classic", (40, 240, 1000), 10),
    ("8 variables", "approximate", "default", (240,), 10),
    ("6 variables", "exact", "classic", (40, 240, 1000), 8),
]


def scores(network: str, version: bool | str, settings: str, rows: int, seed: int) -> dict[str, float]:
    model = random_network(int(network.split()[0]), seed, model="discrete", degree=3)
    data = model.sample(rows, seed)
    test = make_test(data, "g2", argue=version, **SETTINGS[settings])
    rng = np.random.default_rng(seed)
    sizes = list(range(min(test.size - 2, MOST_CONDITIONS) + 1)) * QUESTIONS_PER_SIZE
    questions = [(x, y, given) for size in sizes for x, y, *given in [rng.permutation(test.size)[: size + 2].tolist()]]
    separated = Oracle(model.arcs, data.names).each(questions).log_p == 0
    log_p = test.each(questions).log_p
    edges = pc_stable(test, Run(), colliders="standard").record("pc-stable", test, network).edges
    counts = graph_counts(edges, true_cpdag(model.arcs))
    return {
        "tests right, %": 100 * np.where(separated, log_p >= test.log_alpha, log_p < test.log_alpha).mean(),
        "PC adjacencies right, %": 100 - 100 * (counts["missing"] + counts["extra"]) / math.comb(test.size, 2),
        "PC Hamming distance": counts["shd"],
    }


def compared(network: str, version: str, settings: str, rows: int, seeds: int) -> Row:
    case = {"network": network, "version": version, "settings": settings, "rows": rows}
    plain, argued = (
        measured(scores, [case | {"version": argue, "seed": seed} for seed in range(seeds)])
        for argue in (False, version)
    )
    summary = case | {"samples": seeds}
    for measure in ("tests right, %", "PC adjacencies right, %", "PC Hamming distance"):
        before, after = (np.array([row[measure] for row in results]) for results in (plain, argued))
        error = (after - before).std(ddof=1) / math.sqrt(seeds)
        summary[measure] = f"{before.mean():.1f} → {after.mean():.1f} (±{error:.1f})"
    return summary


def gains() -> None:
    table = [compared(*case, rows, seeds) for *case, sizes, seeds in CASES for rows in sizes]
    publish("tests.md", "argumentation", table)


if __name__ == "__main__":
    run_parts(gains)
