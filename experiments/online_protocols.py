"""The streams of Kocacoban and Cussens (2019, arXiv 1904.13247), and one run of a method on one of them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

import satcausal as sc
from satcausal.batches.runner import run_tasks
from satcausal.records.changes import Relearned
from satcausal.records.record import NamedEdges
from satcausal.simulation.mechanisms import Additive
from satcausal.simulation.metrics import graph_counts, true_pag
from satcausal.simulation.network import Network
from satcausal.simulation.random_networks import random_network, rewired

STRETCH, ALPHA = 10_000, 0.05
SIZES = {"complete": (8, 10, 13, 15, 18), "small": (25, 30, 35, 40, 100, 125, 175, 200)}
_HUNDREDS = "5 10 35 50 75 90 100 110 130 150 175 180 190 200 205 230 250 275 280 290 300 305 330 350 375 380 390 400"
SCHEDULES = {"complete": [100 * int(row) for row in _HUNDREDS.split()], "small": [10_000, 20_000, 30_000, 40_000]}
METHODS: dict[str, dict[str, Any]] = {
    "FCI": {"threshold": 0},  # with no alarm and no row skipped, OFCI is FCI on all rows so far
    "OFCI as published": {"published": True},
    "FOFCI as published": {"method": "fofci", "published": True},
    "OFCI": {},
    "FOFCI": {"method": "fofci"},
    "Fixed rate": {"forgetting": 0.001},
}


class Stream(NamedTuple):
    names: tuple[str, ...]
    rows: np.ndarray
    truths: list[NamedEdges]


def network(variables: int, rng: np.random.Generator) -> Network:
    """Two hidden causes, and coefficients from 0.1 to 1. The paper does not state their range."""
    drawn = random_network(variables, rng, confounders=2)
    mechanisms = {
        name: Additive(part.parents, tuple(rng.uniform(0.1, 1, len(part.parents))))
        for name, part in drawn.mechanisms.items()
    }
    return replace(drawn, mechanisms=mechanisms)


@lru_cache(maxsize=1)
def stream(protocol: str, variables: int, seed: int) -> Stream:
    """Four stretches. A small change removes or adds one arc for each ten variables."""
    rng = np.random.default_rng([variables, seed])
    networks = [network(variables, rng)]
    for _ in range(3):
        networks.append(rewired(networks[-1], variables // 10, rng) if protocol == "small" else network(variables, rng))
    rows = np.vstack([each.sample(STRETCH, rng).values for each in networks])
    return Stream(networks[0].observed, rows, [true_pag(each.arcs, each.observed) for each in networks])


def follow(protocol: str, variables: int, seed: int, method: str) -> dict[str, Any]:
    """For each relearning: the missing plus extra edges, and the tests. For each stretch: the seconds up to its end."""
    names, rows, truths = stream(protocol, variables, seed)
    learner = sc.OnlineLearner(names, alpha=ALPHA, schedule=SCHEDULES[protocol], **METHODS[method])
    graphs, counts, seconds = [], [], []
    for stretch, truth in zip(np.split(rows, 4), truths, strict=True):
        start = time.perf_counter()
        events = learner.update(stretch)
        seconds.append(time.perf_counter() - start)
        graphs += (new := [event for event in events if isinstance(event, Relearned)])
        counts += [graph_counts(graph.edges, truth) for graph in new]
    return {
        "errors": [count["missing"] + count["extra"] for count in counts],
        "tests": [graph.tests for graph in graphs],
        "incomplete": sum(not graph.complete for graph in graphs),
        "elapsed": list(accumulate(seconds)),
    }


def runs(protocol: str, streams: int, methods: Iterable[str]) -> list[dict[str, Any]]:
    """From 100 variables on there is one stream, since the published methods take up to a minute for it."""
    tasks = [
        {"protocol": protocol, "variables": variables, "seed": seed, "method": method}
        for variables in SIZES[protocol]
        for seed in range(streams if variables < 100 else 1)
        for method in methods
    ]
    return checked(run_tasks(follow, tasks))


def checked(outcomes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if failed := [outcome for outcome in outcomes if outcome.get("error")]:
        raise SystemExit(f"{len(failed)} runs failed, the first being {failed[0]}")
    return outcomes


def gathered(outcomes: Sequence[Mapping[str, Any]], key: str, **wanted: object) -> np.ndarray:
    """A row for each run with the `wanted` settings."""
    return np.array([outcome[key] for outcome in outcomes if wanted.items() <= outcome.items()])
