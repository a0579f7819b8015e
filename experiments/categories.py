"""Streams with categorical columns: false alarms, a moved arrow, and the graph beside batch FCI's."""

from itertools import combinations
from typing import Any

import numpy as np

import satcausal as sc
from experiments.publish import publish
from experiments.running import grid, measured, run_parts

WIDTH, STRETCH, STABLE, STREAMS, STABLE_STREAMS = 8, 3_000, 100_000, 20, 5
NAMES = [f"V{number}" for number in range(WIDTH)]
KINDS = {"Half, 3 labels": [3, 0] * 4, "All, 2 labels": [2] * 8, "All, 3 labels": [3] * 8, "Half, 8 labels": [8, 0] * 4}
Arcs = list[tuple[int, int]]


def sample(levels: list[int], arcs: Arcs, rows: int, seed: int, rng: np.random.Generator) -> np.ndarray:
    """Linear and multinomial logistic mechanisms. The `seed` fixes each arc's effects; 0 levels is a number."""
    values, scores = np.zeros((2, rows, WIDTH))
    for node, count in enumerate(levels):
        pull = np.zeros((rows, max(count, 1)))
        for parent in (a for a, b in arcs if b == node):
            own = np.random.default_rng([seed, parent, node])
            effects = own.permutation(np.linspace(-1, 1, count)) if count else own.choice([-0.7, 0.7], 1)
            pull += np.outer(scores[:, parent], effects * own.uniform(0.6, 1))
        if count:
            values[:, node] = codes = (pull + rng.gumbel(size=pull.shape)).argmax(axis=1)
            scores[:, node] = np.random.default_rng([seed, node]).permutation(np.linspace(-1.2, 1.2, count))[codes]
        else:
            values[:, node] = scores[:, node] = pull[:, 0] + rng.normal(size=rows)
    return values


def named(edges: Any) -> set[tuple[int, ...]]:
    return {tuple(sorted((NAMES.index(a), NAMES.index(b)))) for a, _, b in edges}


def measure(levels: list[int]) -> dict[str, Any]:
    categorical = [name for name, count in zip(NAMES, levels, strict=True) if count]
    delays, false_alarms, right, wrong, same = [], 0, 0, 0, 0
    for seed in range(STREAMS):
        rng, pairs = np.random.default_rng(seed), list(combinations(range(WIDTH), 2))
        went, *staying, came = (pairs[place] for place in rng.permutation(len(pairs))[: WIDTH + 1])
        if seed < STABLE_STREAMS:
            stream = sc.OnlineLearner(NAMES, categorical=categorical, schedule="demand")
            stream.update(sample(levels, [went, *staying], STABLE, seed, rng))
            false_alarms += len(stream.changes)
        rows = np.vstack([sample(levels, [*staying, arc], STRETCH, seed, rng) for arc in (went, came)])
        stream = sc.OnlineLearner(NAMES, categorical=categorical, schedule="demand")
        stream.update(rows)
        found, changes = stream.result(), stream.changes
        delays += [change.row - STRETCH for change in changes if change.row > STRETCH][:1]
        for change in changes:
            right += (came in named(change.came)) + (went in named(change.went))
            wrong += len(named(change.came) - {came}) + len(named(change.went) - {went})
        since = rows[changes[-1].row if changes else 0 :]
        batch = sc.learn(sc.Study(since, names=NAMES, types=dict.fromkeys(categorical, "categorical")), "fci")
        same += list(map(str, found.edges)) == list(map(str, batch.edges))
    return {
        "False alarms": f"{false_alarms} in {STABLE_STREAMS * STABLE:,} rows",
        "Changes found": f"{len(delays)} of {STREAMS}",
        "Median delay": f"{np.median(delays):.0f}",
        "Moved edges named": f"{right} of {2 * STREAMS}",
        "Others named": wrong,
        "Graph equals batch FCI's": f"{same} of {STREAMS}",
    }


def moved_arrows() -> None:
    runs = measured(lambda kind: {"cells": measure(KINDS[kind])}, grid(kind=KINDS))
    rows = [{"Categorical columns": run["kind"]} | run["cells"] for run in runs]
    publish("streams.md", "categories", rows)


if __name__ == "__main__":
    run_parts(moved_arrows)
