"""How often invariant_causes names only true causes, and how many it finds."""

from typing import Any

import networkx as nx
import numpy as np

import satcausal as sc
from experiments.publish import publish

FIRST_SEED, RUNS = 1000, 60
CASES: dict[str, dict[str, Any]] = {
    "Linear": {},
    "100 rows": {"rows": 100},
    "30 variables": {"variables": 30},
    "Discrete": {"model": "discrete"},
    "Curved": {"model": "nonlinear", "variables": 5},
    "Three hidden causes": {"confounders": 3},
}


def one_run(seed: int, variables: int = 7, rows: int = 500, **shape: Any) -> tuple[set[str], set[str], set[str]]:
    """What is found, the direct causes and all causes. Three of four studies each shift a third of the others."""
    rng, network = np.random.default_rng(seed), sc.random_network(variables, seed, degree=3, **shape)
    graph = nx.DiGraph(network.truth["directed"])
    target = str(rng.choice([name for name in graph if graph.in_degree(name)]))
    others = [name for name in network.observed if name != target]
    shifts = [dict.fromkeys(rng.choice(others, variables // 3, replace=False).tolist(), "soft") for _ in range(3)]
    found = sc.invariant_causes([network.sample(rows, rng, shift) for shift in ({}, *shifts)], target)
    return set(found.variables), set(graph.predecessors(target)), nx.ancestors(graph, target)


def measure(name: str) -> dict[str, str]:
    runs = [one_run(seed, **CASES[name]) for seed in range(FIRST_SEED, FIRST_SEED + RUNS)]
    recall = sum(len(found & direct) for found, direct, _ in runs) / sum(len(direct) for _, direct, _ in runs)
    return {
        "Case": name,
        "Runs with only direct causes": f"{sum(found <= direct for found, direct, _ in runs)} of {RUNS}",
        "With only causes": f"{sum(found <= causes for found, _, causes in runs)} of {RUNS}",
        "Share of direct causes found": f"{recall:.2f}",
    }


def main() -> None:
    publish("interventions.md", "invariance", list(map(measure, CASES)))


if __name__ == "__main__":
    main()
