"""With perfect tests, does each learner return what it promises?"""

import random
from itertools import combinations
from typing import Any

import satcausal as sc
from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from satcausal.graphs.mixed_graph import mirrored
from satcausal.learners.whole.methods import LEARNERS
from satcausal.records.record import NamedEdges
from satcausal.simulation.metrics import graph_counts, true_cpdag, true_pag

GRAPHS = 200
PROMISES = {
    "tpda": "the CPDAG of a polytree",
    "tpda-ii": "the DAG, from its order",
    "ic-star": "the PAG's edges and only true marks",
    "fci": "the PAG",
    "mbcs-star": "the PAG",
    "rfci": "all the PAG's edges and only true marks",
}


def keeps_promise(method: str, seed: int) -> dict[str, Any]:
    rng, hidden = random.Random(seed), method in ("ic-star", "fci", "mbcs-star", "rfci")
    observed = [f"v{node}" for node in range(5 + seed % 4)]
    order = rng.sample([*observed, *["h1", "h2"] * hidden], len(observed) + 2 * hidden)
    if method == "tpda":
        arcs = [tuple(rng.sample([order[place], rng.choice(order[:place])], 2)) for place in range(1, len(order))]
    else:
        arcs = [arc for arc in combinations(order, 2) if rng.random() < 0.35]
    result = sc.learn(sc.Oracle(arcs, observed), method, **({"order": order} if method == "tpda-ii" else {}))
    truth = true_pag(arcs, observed) if hidden else true_cpdag(arcs)
    counts = graph_counts(result.edges, [(a, "-->", b) for a, b in arcs] if method == "tpda-ii" else truth)
    if method not in ("ic-star", "rfci"):
        return {"kept": counts["shd"] == 0 and not result.conflicts}
    true_marks, found = marks_by_end(truth), marks_by_end([(edge.a, edge.marks, edge.b) for edge in result.edges])
    sound = all(found.get(end) in ("o", mark) for end, mark in true_marks.items())
    return {"kept": sound and not counts["missing"] and (method == "rfci" or not counts["extra"])}


def marks_by_end(edges: NamedEdges) -> dict[tuple[str, str], str]:
    return {(a, b): mirrored(marks)[2] for a, marks, b in edges} | {(b, a): marks[2] for a, marks, b in edges}


def main() -> None:
    rows = run_tasks(keeps_promise, [{"method": method, "seed": seed} for method in LEARNERS for seed in range(GRAPHS)])
    alike: dict[tuple[str, int], list[str]] = {}
    for method in LEARNERS:
        kept = sum(bool(row.get("kept")) for row in rows if row["method"] == method)
        alike.setdefault((PROMISES.get(method, "the CPDAG"), kept), []).append(f"`{method}`")
    table = [
        {"Learners": ", ".join(methods), "Promise": promise, "Random graphs of 5 to 8 variables": f"{kept} of {GRAPHS}"}
        for (promise, kept), methods in alike.items()
    ]
    publish("learners.md", "oracle", table)


if __name__ == "__main__":
    main()
