"""With perfect tests on random DAGs, does every local and active method return what it promises?"""

from collections.abc import Iterable
from typing import Any

import satcausal as sc
from experiments import local_truth as truth
from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from satcausal.learners.active.odlp import CLUSTERINGS
from satcausal.learners.active.strategies import STRATEGIES
from satcausal.learners.local.methods import BLANKETS, NEIGHBOURS, PAIRS

GRAPHS = 200
PROMISES: dict[str, Iterable[str]] = {
    "The blanket, and its spouses where told apart": BLANKETS,
    "The neighbours": NEIGHBOURS,
    "The target's edges in the CPDAG": ["pcd-by-pcd", "cmb"],
    "Exactly one blanket": ["tie-star"],
    "Each claim is true, with two variables hidden": PAIRS,
    "The direct causes and effects": CLUSTERINGS,
    "The DAG": STRATEGIES,
}


def around_targets(names: list[str], arcs: truth.Arcs) -> dict[str, list[bool]]:
    """The target is V0, whose place in the graph is random."""
    oracle, experiments = sc.Oracle(arcs, names), truth.perfect_experiments(arcs, names)
    right = {}
    for method in BLANKETS:
        found = sc.blanket(oracle, "V0", method)
        told_apart = found.neighbours is None or set(found.neighbours) == truth.neighbours(arcs, "V0")
        right[method] = [told_apart and set(found.variables) == truth.blanket(arcs, "V0")]
    for method in NEIGHBOURS:
        right[method] = [set(sc.neighbours(oracle, "V0", method).variables) == truth.neighbours(arcs, "V0")]
    for method in PROMISES["The target's edges in the CPDAG"]:
        right[method] = [set(map(str, sc.local_structure(oracle, "V0", method).edges)) == truth.cpdag_edges(arcs, "V0")]
    right["tie-star"] = [list(map(set, sc.equivalent_blankets(oracle, "V0").blankets)) == [truth.blanket(arcs, "V0")]]
    start = sc.learn(oracle)
    for method in [*STRATEGIES, *CLUSTERINGS]:
        learner = (
            sc.ActiveLearner(start, method) if method in STRATEGIES else sc.ActiveLearner(oracle, method, target="V0")
        )
        edges = learner.run(experiments).edges
        arrows = {
            (edge.a, edge.b) if edge.marks == "-->" else (edge.b, edge.a) for edge in edges if edge.marks != "---"
        }
        right[method] = [
            arrows == {arc for arc in arcs if method in STRATEGIES or "V0" in arc} and len(arrows) == len(edges)
        ]
    return right


def with_hidden_causes(names: list[str], arcs: truth.Arcs) -> dict[str, list[bool]]:
    observed = names[2:]
    oracle = sc.Oracle(arcs, observed)
    roots = [name for name in observed if truth.ancestors(arcs, name).isdisjoint(observed)]
    right = {}
    for method in PAIRS:
        options = {"exogenous": roots} if method in ("lcd", "ccc", "lcd-strict") else {}
        claims = sc.causal_pairs(oracle, method, **options).claims
        right[method] = [(claim.cause in truth.ancestors(arcs, claim.effect)) != claim.denied for claim in claims]
    return right


def one_graph(seed: int) -> dict[str, Any]:
    names, arcs = truth.random_dag(seed, (4, 7), (0.15, 0.6))
    kind = "others" if truth.children(arcs, "V0") else "childless" if truth.parents(arcs, "V0") else "isolated"
    return (
        {"kind": kind} | around_targets(names, arcs) | with_hidden_causes(*truth.random_dag(seed, (7, 9), (0.2, 0.4)))
    )


def main() -> None:
    rows = run_tasks(one_graph, [{"seed": seed} for seed in range(GRAPHS)])
    if failed := [row for row in rows if "error" in row]:
        raise SystemExit(failed[0])
    table = []
    for promise, methods in PROMISES.items():
        answers = [right for row in rows for method in methods for right in row[method]]
        named = ", ".join(f"`{method}`" for method in methods)
        table.append({"Methods": named, "Promise": promise, "Answers": len(answers), "Wrong": answers.count(False)})
    publish("local.md", "oracle", table)
    kinds = [row["kind"] for row in rows]
    publish(
        "local.md",
        "oracle-targets",
        [{"Graphs": GRAPHS} | {f"Target {kind}": kinds.count(kind) for kind in ("childless", "isolated")}],
    )


if __name__ == "__main__":
    main()
