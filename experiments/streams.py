"""The protocols and the price indexes of Kocacoban and Cussens (2019, arXiv 1904.13247)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import satcausal as sc
from experiments.publish import FIGURES, publish, publish_figure
from experiments.running import Row, gathered, grid, measured, public, run_parts
from satcausal.records.changes import Relearned
from satcausal.records.record import NamedEdges
from satcausal.simulation.mechanisms import Additive
from satcausal.simulation.metrics import graph_counts, true_pag
from satcausal.simulation.network import Network
from satcausal.simulation.random_networks import random_network, rewired

STRETCH, ALPHA = 10_000, 0.05
SIZES, SEEDS, DRAWN = [("complete", 8), ("complete", 15), ("small", 25), ("small", 40)], range(4), 15
_HUNDREDS = "5 10 35 50 75 90 100 110 130 150 175 180 190 200 205 230 250 275 280 290 300 305 330 350 375 380 390 400"
SCHEDULES = {"complete": [100 * int(row) for row in _HUNDREDS.split()], "small": [10_000, 20_000, 30_000, 40_000]}
SERIES = ["apparel", "food", "housing", "medical_care", "other_goods_services", "transportation"]
REPORTED = "about 1969-70, 1987, the early 1990s, 1997, 2007-08"
RUNS: dict[str, Row] = {
    "As published": {"published": True, "difference": True},
    "Default": {"difference": True},
    "Default, log differences": {"difference": "log"},
}
METHODS: dict[str, Row] = {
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


def stream(protocol: str, variables: int, seed: int) -> Stream:
    """Four stretches. A small change removes or adds one arc for each ten variables."""
    rng = np.random.default_rng([variables, seed])
    networks = [network(variables, rng)]
    for _ in range(3):
        networks.append(rewired(networks[-1], variables // 10, rng) if protocol == "small" else network(variables, rng))
    rows = np.vstack([each.sample(STRETCH, rng).values for each in networks])
    return Stream(networks[0].observed, rows, [true_pag(each.arcs, each.observed) for each in networks])


def follow(protocol: str, variables: int, seed: int, method: str) -> Row:
    """For each relearning: the missing plus extra edges, and the tests."""
    names, rows, truths = stream(protocol, variables, seed)
    learner = sc.OnlineLearner(names, alpha=ALPHA, schedule=SCHEDULES[protocol], **METHODS[method])
    graphs, counts = [], []
    for stretch, truth in zip(np.split(rows, 4), truths, strict=True):
        events = learner.update(stretch)
        graphs += (new := [event for event in events if isinstance(event, Relearned)])
        counts += [graph_counts(graph.edges, truth) for graph in new]
    return {
        "errors": [count["missing"] + count["extra"] for count in counts],
        "tests": [graph.tests for graph in graphs],
    }


def protocols() -> None:
    table = []
    for protocol, variables in SIZES:
        runs = measured(follow, grid(protocol=[protocol], variables=[variables], seed=SEEDS, method=METHODS))
        row, changed = {"Change": protocol, "Variables": variables}, np.array(SCHEDULES[protocol]) > STRETCH
        for method in METHODS:
            errors, tests = (gathered(runs, key, method=method)[:, changed].mean() for key in ("errors", "tests"))
            row[method] = f"{errors:.1f} / {tests:,.0f}"
        table.append(row)
        if variables == DRAWN:
            draw(runs)
    publish("streams.md", "protocols", table)


def draw(runs: list[Row]) -> None:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panel = figure.subplots()
    for method in ("FCI", "OFCI as published", "Fixed rate", "OFCI"):
        errors = gathered(runs, "errors", method=method).mean(axis=0)
        panel.plot(SCHEDULES["complete"], errors, marker=".", linewidth=1, label=method)
    for change in range(STRETCH, 4 * STRETCH, STRETCH):
        panel.axvline(change, color="0.7", linestyle="--", linewidth=0.8)
    panel.set(xlabel="row", ylabel="missing plus extra edges", ylim=(0, None))
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.legend(frameon=False)
    publish_figure("stream_errors.svg", figure)


def prices() -> None:
    months = pd.read_csv(public("cpi/cpi_monthly.csv"))
    rows: list[dict[str, object]] = [{"Run": "The paper", "Alarms": REPORTED}]
    for title, options in RUNS.items():
        learner = sc.OnlineLearner(SERIES, "ofci", alpha=0.05, **options)
        learner.update(months)
        record = learner.result().record
        rows.append(
            {
                "Run": title,
                "Alarms": ", ".join(str(change.label)[:7] for change in learner.changes) or "none",
                "Last graph: effective rows": int(learner.sample_size),
                "Edges": len(record.edges),
                "Tests": record.tests,
            }
        )
        if "published" in options:
            learner.save_timeline(FIGURES / "stream_prices.svg")
    publish("streams.md", "prices", rows)


if __name__ == "__main__":
    run_parts(protocols, prices)
