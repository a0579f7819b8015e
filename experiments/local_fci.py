"""Does local-fci find FCI's marks at its target, and with how many tests?"""

from statistics import fmean, median

import satcausal as sc
from experiments.publish import publish
from satcausal.graphs.mixed_graph import mirrored
from satcausal.simulation.metrics import true_pag

FIRST_SEED = 1000
CASES = [(10, 3, 3, 200, None), (25, 2, 8, 20, None), (100, 3, 10, 2, None), (100, 3, 10, 5, 2000)]
"""Variables, mean degree, hidden causes, graphs, and rows or None for the oracle."""
TARGETS = 5


def marks_at(edges: list[tuple[str, str, str]], target: str) -> dict[str, str]:
    return {b: m for a, m, b in edges if a == target} | {a: mirrored(m) for a, m, b in edges if b == target}


def measure(variables: int, degree: int, hidden: int, graphs: int, rows: int | None) -> dict[str, str]:
    same, wrong, tests, whole_tests = [], [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + graphs):
        network = sc.random_network(variables, seed, degree=degree, confounders=hidden)
        table, truth = network.sample(rows or 1, seed), true_pag(network.arcs, network.observed)

        def data(network: sc.Network = network, table: sc.Table = table) -> object:
            return table if rows else sc.Oracle(network.arcs, network.observed)  # a new one has no tests cached

        whole = sc.learn(data(), "fci")
        whole_tests.append(whole.record.tests)
        for target in network.observed[:TARGETS]:
            found = sc.local_structure(data(), target, "local-fci")
            both = found.marks or {}, marks_at([(edge.a, edge.marks, edge.b) for edge in whole.edges], target)
            true = marks_at(truth, target)
            same.append(both[0] == both[1])
            wrong.append([sum(marks.get(name) != true.get(name) for name in marks | true) for marks in both])
            tests.append(found.tests)
    return {
        "Graphs": f"{graphs} of {variables} variables and {hidden} hidden causes",
        "Data": f"{rows:,} rows" if rows else "oracle",
        "Targets with FCI's marks": f"{sum(same):,} of {len(same):,}",
        "Wrong edges a target, local / FCI": " / ".join(f"{fmean(each):.2f}" for each in zip(*wrong, strict=True)),
        "Tests, median / most": f"{median(tests):,.0f} / {max(tests):,}",
        "FCI's tests, median": f"{median(whole_tests):,.0f}",
    }


def main() -> None:
    publish("local.md", "local-fci", [measure(*case) for case in CASES])


if __name__ == "__main__":
    main()
