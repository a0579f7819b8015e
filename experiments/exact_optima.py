"""The least loss of each weighted benchmark, beside that of the published encoding."""

import csv
from typing import Any

from experiments.publish import SHARED, publish
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Run
from satcausal.integrators.weighted.outcome import minimise
from satcausal.integrators.weighted.problem import Costs, GraphClass, Problem
from satcausal.studies.findings import regime_of, reported_statements
from satcausal.studies.loading import load_studies
from satcausal.tables.study import Study

FOLDER = SHARED / "bench" / "weighted"


def listed_optima() -> list[dict[str, str]]:
    with (FOLDER / "optima.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def least_loss(file: str, graphs: str) -> dict[str, Any]:
    """The search alone, without the statuses."""
    studies = load_studies([Study(statements=FOLDER / file)])
    problem = Problem(studies.variables, list(map(regime_of, studies.studies)), GraphClass(graphs == "cyclic"))
    optimum = minimise(problem, Costs(problem, reported_statements(studies)), Run(600))
    return {"loss": optimum.upper / optimum.costs.scale, "proven": optimum.finished}


def main() -> None:
    listed = listed_optima()
    found = run_tasks(least_loss, [{"file": row["file"], "graphs": row["graphs"]} for row in listed])
    rows = [
        {
            "Case": theirs["file"].removesuffix(".csv"),
            "Graphs": theirs["graphs"],
            "Published encoding": f"{float(theirs['loss']):.3f}" + " (unproven)" * (theirs["proven_optimal"] != "true"),
            "`asp`": f"{ours['loss']:.3f}" + " (unproven)" * (not ours["proven"]),
        }
        for theirs, ours in zip(listed, found, strict=True)
    ]
    publish("exact.md", "exact-optima", rows)


if __name__ == "__main__":
    main()
