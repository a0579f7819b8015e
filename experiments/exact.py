"""The accuracy of `asp` and `sat` at 6 variables, and their time by size."""

import os
from itertools import combinations

import numpy as np

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, gathered, grid, measured, run_parts
from satcausal.api.result import Result
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import is_separated
from satcausal.records.record import NamedEdges
from satcausal.simulation.truth import read_truth

SIZES = [("asp", 6, 3, 3), ("asp", 7, 3, 2), ("asp", 8, 1, 4), ("sat", 6, 3, 3), ("sat", 8, 1, 2)]
"""The method, variables, studies and seeds."""
TIME_LIMIT = 15


SEEDS = 20
METHODS: dict[str, tuple[str, Row]] = {
    "`asp`, log weights": ("asp", {}),
    "`asp`, constant weights": ("asp", {"weights": "constant"}),
    "`asp`, hard dependencies": ("asp", {"weights": "hard-dependencies"}),
    "`sat`": ("sat", {}),
    "`combine`": ("combine", {"support": False, "jobs": 1}),
    "PC-stable": ("pc-stable", {}),
    "FCI": ("fci", {}),
}
_WITHOUT_CIRCLES = {"o->": "-->", "<-o": "<--", "o-o": "-->", "---": "-->", "--o": "-->", "o--": "<--"}


def separations(names: list[str], edges: NamedEdges) -> np.ndarray:
    graph = MixedGraph.from_named(edges, names)
    pairs = [(1 << x, 1 << y) for x, y in combinations(range(len(names)), 2)]
    sets = range(1 << len(names))
    return np.array([is_separated(graph, x, y, given) for x, y in pairs for given in sets if not given & (x | y)])


def one_graph(result: Result) -> NamedEdges:
    """A graph that the result stands for. Where a learner's marks admit none, its open ends are simply filled in."""
    if example := result.record.details.get("example"):
        return [tuple(edge) for edge in example]
    as_marked = [(edge.a, _WITHOUT_CIRCLES.get(edge.marks, edge.marks), edge.b) for edge in result.edges]
    return next(iter(result.graphs(1)), as_marked)


def recovered(label: str, seed: int) -> Row:
    case = sc.simulate(variables=6, confounders=2, studies=1, rows=500, unmeasured=0, seed=seed)
    method, options = METHODS[label]
    if method in ("pc-stable", "fci"):
        result = sc.learn(case.studies[0], method=method)
    else:
        result = sc.integrate(case.studies, method, **options)
    names = sorted(result.variables)
    true, found = separations(names, read_truth(case).edges), separations(names, one_graph(result))
    counts = {"apart": true, "linked": ~true, "apart_found": true & found, "linked_found": ~true & ~found}
    return {name: int(chosen.sum()) for name, chosen in counts.items()} | {"complete": result.complete}


def weights() -> None:
    rows = []
    for label in METHODS:
        runs = measured(recovered, [{"label": label, "seed": seed} for seed in range(SEEDS)])
        total = {name: sum(run[name] for run in runs) for name in ("apart", "linked", "apart_found", "linked_found")}
        right = np.array([run["apart_found"] + run["linked_found"] for run in runs]) / 240
        rows.append(
            {
                "Method": label,
                "Separations": f"{total['apart_found'] / total['apart']:.3f}",
                "Connections": f"{total['linked_found'] / total['linked']:.3f}",
                "Both (standard error)": f"{right.mean():.3f} ({right.std(ddof=1) / SEEDS**0.5:.3f})",
                "Complete": f"{sum(run['complete'] for run in runs)} of {SEEDS}",
            }
        )
    publish("exact.md", "weights", rows)


def timed(method: str, variables: int, studies: int, seed: int) -> Row:
    """The CPU time includes that of clingo's processes."""
    design = {"variables": variables, "studies": studies, "experiments": studies - 1, "unmeasured": 0}
    case, before = sc.simulate(**design, rows=500, confounders=2, seed=seed), sum(os.times()[:4])
    result = sc.integrate(case.studies, method, time_limit=TIME_LIMIT)
    return {"complete": result.complete, "tests": result.record.tests, "cpu": sum(os.times()[:4]) - before}


def sizes() -> None:
    table = []
    for method, variables, studies, seeds in SIZES:
        runs = measured(timed, grid(method=[method], variables=[variables], studies=[studies], seed=range(seeds)))
        table.append(
            {
                "Method": f"`{method}`",
                "Variables": variables,
                "Studies": studies,
                "Complete": f"{gathered(runs, 'complete').sum()} of {seeds}",
                "Tests, median": round(np.median(gathered(runs, "tests"))),
                "Seconds, median": f"{np.median(gathered(runs, 'cpu')):.1f}",
                "Slowest": f"{gathered(runs, 'cpu').max():.1f}",
            }
        )
    publish("exact.md", "sizes", table)


if __name__ == "__main__":
    run_parts(weights, sizes)
