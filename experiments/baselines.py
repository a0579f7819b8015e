"""What baselines add: the same simulated studies, integrated with and without them."""

from collections import Counter
from dataclasses import replace
from typing import Any

import satcausal as sc
from experiments.publish import markdown
from satcausal.batches.runner import run_tasks
from satcausal.simulation.metrics import ratios

SEEDS = range(100, 120)
"""The thresholds were chosen on seeds below 20."""
COMMON: dict[str, Any] = {"variables": 20, "confounders": 3, "studies": 6, "experiments": 5, "intervention": "soft"}
DESIGNS: dict[str, dict[str, Any]] = {
    "Soft, 1 target each": {},
    "Soft, 2 targets each": {"targets": 2},
    "Soft, 10 variables": {"variables": 10, "confounders": 1},
    "Soft, unknown target": {"unknown_targets": True},
    "Soft, discrete": {"model": "discrete"},
    "Soft, nonlinear": {"model": "nonlinear"},
    "Activity": {"intervention": "activity"},
    "Hard": {"intervention": "hard", "baseline": True},
}


def both_ways(design: str, seed: int) -> dict[str, Any]:
    simulation = sc.simulate(**COMMON | DESIGNS[design], seed=seed)
    alone = [
        replace(study, baseline=None, intervention=None if study.intervention == "unknown" else study.intervention)
        for study in simulation.studies
    ]
    without, result = (sc.integrate(studies, support=False, jobs=1) for studies in (alone, simulation.studies))
    found, true = (
        {(study, name) for study, names in source.get("targets", {}).items() for name in names}
        for source in (result.record.details, simulation.truth)
    )
    targets = {"Named rightly": len(found & true), "Named wrongly": len(found - true), "Missed": len(true - found)}
    return {"without": simulation.score(without), "with": simulation.score(result), "targets": targets}


def main() -> None:
    table, targets = [], Counter[str]()
    for design in DESIGNS:
        rows = run_tasks(both_ways, [{"design": design, "seed": seed} for seed in SEEDS])
        before, after = (ratios(*(row[way] for row in rows)) for way in ("without", "with"))
        changes = {name: f"{before[name]:.3f} → {after[name]:.3f}" for name in sorted(before)}
        table.append(
            {"Interventions": design} | {name.replace("_", " ").capitalize(): changes[name] for name in changes}
        )
        for row in rows:
            targets.update(row["targets"])
    print(markdown(table), markdown([targets]), sep="\n\n")


if __name__ == "__main__":
    main()
