"""Whether the table of disagreement names the study in which a fault was planted, and spares sound ones."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

import satcausal as sc
from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.gathering import gather_evidence
from satcausal.questions.conflicts.dissent import dissent_by_study
from satcausal.records.conflicts import Cause
from satcausal.records.record import Record
from satcausal.simulation.simulation import Simulation
from satcausal.studies.loading import load_studies

DESIGN = {"variables": 20, "confounders": 2, "studies": 5, "rows": 1000, "unmeasured": 0.15, "experiments": 4}
SEEDS = range(20)
FAULTS = {"swap": "Two columns swapped", "undeclared-intervention": "Undeclared hard intervention", "none": "None"}


def planted(fault: str, seed: int) -> tuple[Simulation, Cause | None]:
    """The studies, and the fault in one of them: at two of its four best connected variables, or at any one that has
    two parents or more."""
    simulation, rng = sc.simulate(**DESIGN, seed=seed), np.random.default_rng(seed)
    if fault == "none":
        return simulation, None
    samples, arcs = list(simulation.samples), simulation.network.truth["directed"]
    place = int(rng.integers(len(samples)))
    sample = samples[place]
    names = rng.permutation([name for name in sample.table.names if name not in sample.intervention]).tolist()
    if fault == "swap":
        degree = Counter(name for arc in arcs for name in arc)
        a, b = sorted(rng.choice(sorted(names, key=lambda name: -degree[name])[:4], 2, replace=False).tolist())
        table = replace(sample.table, names=tuple({a: b, b: a}.get(name, name) for name in sample.table.names))
        cause = Cause("swap", sample.name, (a, b))
    else:
        parents = Counter(child for _, child in arcs)
        target = next(name for name in names if parents[name] >= 2)
        drawn = simulation.network.sample(sample.table.rows, rng, sample.intervention | {target: "hard"})
        table, cause = drawn.select(sample.table.names), Cause("undeclared-intervention", sample.name, (target,))
    samples[place] = replace(sample, table=table)
    return replace(simulation, samples=tuple(samples)), cause


def trial(fault: str, seed: int) -> dict[str, Any]:
    simulation, cause = planted(fault, seed)
    # The scores and suspicions of the table rest on the findings alone, so the solver is spared.
    found = gather_evidence(load_studies(simulation.studies, None), Run(), Testing(), jobs=1)
    record = Record("combine", found.variables, [], studies=found.regimes)
    table = dissent_by_study(replace(record, findings=found.findings, separations=found.separations))
    guilty = cause.study if cause else None
    return {
        "first": table[0].study == guilty and table[0].score > table[1].score,
        "stands out": any(row.suspicion for row in table if row.study == guilty),
        "exact": any(row.suspicion == cause for row in table),
        "wrongly": any(row.suspicion for row in table if row.study != guilty),
    }


def main() -> None:
    columns = {
        "first": "Guilty study first",
        "stands out": "It stands out",
        "exact": "Fault and variables named",
        "wrongly": "A sound study stands out",
    }
    table = []
    for fault, title in FAULTS.items():
        rows = run_tasks(trial, [{"fault": fault, "seed": seed} for seed in SEEDS])
        if errors := [row for row in rows if "error" in row]:
            raise SystemExit(f"A run failed: {errors[0]}")
        shares = {
            heading: f"{sum(row[key] for row in rows) / len(rows):.0%}" if fault != "none" or key == "wrongly" else ""
            for key, heading in columns.items()
        }
        table.append({"Fault": title, "Runs": len(rows)} | shares)
    publish("conflicts.md", "planted", table)


if __name__ == "__main__":
    main()
