"""The local methods on samples of two published networks, and local-fci beside FCI."""

from statistics import fmean, median
from typing import Any

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, grid, measured, public, run_parts
from satcausal.graphs.mixed_graph import mirrored
from satcausal.learners.local.methods import BLANKETS, NEIGHBOURS, PAIRS, STRUCTURES
from satcausal.simulation.metrics import Pairs, true_cpdag, true_pag
from satcausal.simulation.network_files import read_network
from tests.learners.local import truth

METHODS = (*BLANKETS, "tie-star", *NEIGHBOURS, "pcd-by-pcd", "cmb", *PAIRS)
NEED_EXOGENOUS = ("lcd", "ccc", "lcd-strict")
FIRST_SEED, TARGETS = 1000, 5
GRAPHS = [(10, 3, 3, 50, None), (25, 2, 8, 10, None), (100, 3, 10, 5, 2000)]
"""Variables, mean degree, hidden causes, graphs, and rows or None for the oracle."""


SAMPLES = {"alarm": ("alarm.bif", 5000), "ecoli70": ("ecoli70.json", 1000)}


def case(network: str) -> tuple[Row, Pairs]:
    file, rows = SAMPLES[network]
    model = read_network(public(f"networks/{file}"))
    sample = model.sample(rows, seed=0)
    return dict(zip(sample.names, sample.values.T, strict=True)), model.arcs


def cpdag_edges(arcs: Pairs, target: str) -> set[str]:
    """As `LocalStructure.edges` writes them."""
    open_pairs = [{a, b} for a, marks, b in true_cpdag(arcs) if marks == "---"]
    return {
        f"{target} --- {b if a == target else a}" if {a, b} in open_pairs else f"{a} --> {b}"
        for a, b in arcs
        if target in (a, b)
    }


def one_target(data: Any, arcs: Pairs, target: str, method: str) -> tuple[set[str], set[str], int]:
    if method in STRUCTURES:
        found = sc.local_structure(data, target, method)
        return set(map(str, found.edges)), cpdag_edges(arcs, target), found.tests
    if method in NEIGHBOURS:
        found = sc.neighbours(data, target, method)
        return set(found.variables), truth.adjacent(arcs, target), found.tests
    found = sc.blanket(data, target, method) if method in BLANKETS else sc.equivalent_blankets(data, target)
    return set(found.variables), truth.adjacent(arcs, target) | truth.spouses(arcs, target), found.tests


def measure(method: str, network: str) -> Row:
    data, arcs = case(network)
    if method in PAIRS:
        roots = [name for name in data if not truth.parents(arcs, name)]
        found = sc.causal_pairs(data, method, **({"exogenous": roots} if method in NEED_EXOGENOUS else {}))
        right = sum((claim.cause in truth.ancestors(arcs, claim.effect)) != claim.denied for claim in found.claims)
        return {"accuracy": f"{right} of {len(found.claims)} true", "tests": found.tests}
    answers = [one_target(data, arcs, target, method) for target in list(data)[::3]]
    right = sum(len(found & true) for found, true, _ in answers)
    claimed, true, tests = (sum(sizes) for sizes in zip(*((len(a), len(b), n) for a, b, n in answers), strict=True))
    return {"accuracy": f"{right / claimed:.2f} / {right / true:.2f}", "tests": round(tests / len(answers))}


def methods() -> None:
    for network in SAMPLES:
        case(network)  # to skip before any run
    table = {name: {"Method": f"`{name}`"} for name in METHODS}
    for row in measured(measure, grid(method=METHODS, network=SAMPLES)):
        table[row["method"]] |= {row["network"]: row["accuracy"], f"Tests, {row['network']}": f"{row['tests']:,}"}
    publish("learners.md", "local", list(table.values()))


def marks_at(edges: list[tuple[str, str, str]], target: str) -> dict[str, str]:
    return {b: m for a, m, b in edges if a == target} | {a: mirrored(m) for a, m, b in edges if b == target}


def beside_fci(variables: int, degree: int, hidden: int, graphs: int, rows: int | None) -> dict[str, str]:
    same, wrong, tests, whole_tests = [], [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + graphs):
        network = sc.random_network(variables, seed, degree=degree, confounders=hidden)
        table, pag = network.sample(rows or 1, seed), true_pag(network.arcs, network.observed)

        def data(network: sc.Network = network, table: sc.Table = table) -> object:
            return table if rows else sc.Oracle(network.arcs, network.observed)  # a new one has no tests cached

        whole = sc.learn(data(), "fci")
        whole_tests.append(whole.record.tests)
        for target in network.observed[:TARGETS]:
            found = sc.local_structure(data(), target, "local-fci")
            both = found.marks or {}, marks_at([(edge.a, edge.marks, edge.b) for edge in whole.edges], target)
            true = marks_at(pag, target)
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


def local_fci() -> None:
    publish("learners.md", "local-fci", [beside_fci(*graphs) for graphs in GRAPHS])


if __name__ == "__main__":
    run_parts(methods, local_fci)
