"""Whether a fault planted in one study is named, and sound studies are spared."""

from collections import Counter
from dataclasses import replace

import numpy as np

import satcausal as sc
from experiments.publish import publish
from experiments.running import Row, gathered, grid, measured, run_parts
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.effects.differences import differences_in
from satcausal.evidence.gathering import gather_evidence
from satcausal.questions.conflicts.dissent import dissent_by_study
from satcausal.records.conflicts import Cause
from satcausal.records.record import Record
from satcausal.simulation.simulation import Simulation
from satcausal.studies.loading import load_studies

DESIGN = {"variables": 20, "confounders": 2, "studies": 5, "rows": 1000, "unmeasured": 0.15, "experiments": 4}
SEEDS = range(15)
FAULTS = {"swap": "Two columns swapped", "undeclared-intervention": "Undeclared hard intervention", "none": "None"}


def with_fault(fault: str, seed: int) -> tuple[Simulation, Cause | None]:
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


def dissent(fault: str, seed: int) -> Row:
    simulation, cause = with_fault(fault, seed)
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


def planted() -> None:
    columns = {
        "first": "Guilty study first",
        "stands out": "It stands out",
        "exact": "Fault and variables named",
        "wrongly": "A sound study stands out",
    }
    rows, table = measured(dissent, grid(fault=FAULTS, seed=SEEDS)), []
    for fault, title in FAULTS.items():
        shown = [key for key in columns if fault != "none" or key == "wrongly"]
        cells = {columns[key]: f"{gathered(rows, key, fault=fault).mean():.0%}" for key in shown}
        table.append({"Fault": title, "Runs": len(SEEDS)} | cells)
    publish("questions.md", "planted", table)


VARIABLES, ARROWS, STUDIES, ROWS, UNMEASURED = 12, 18, 4, 500, 1
REVERSALS = {
    "column": "A reversed column",
    "effect": "A reversed effect",
    "none": "None",
    "drift": "None, effects drift",
}
DRIFT, REVERSAL_SEEDS = 0.25, range(25)


def with_reversal(fault: str, seed: int) -> tuple[list[sc.Study], str, tuple[str, ...]]:
    """The studies, the guilty one, and the column or the pair. The first variable is a hidden cause of two others."""
    rng, size = np.random.default_rng(seed), VARIABLES + 1
    pairs = np.argwhere(np.triu(np.ones((VARIABLES, VARIABLES)), 1)) + 1
    arrows = pairs[rng.choice(len(pairs), ARROWS, replace=False)]
    effects = np.zeros((size, size))
    effects[arrows[:, 0], arrows[:, 1]] = effects[0, rng.choice(range(1, size), 2, replace=False)] = 1
    effects *= rng.uniform(0.4, 0.9, effects.shape) * rng.choice([-1, 1], effects.shape)
    for v in range(size):  # to standard deviations
        mixing = np.linalg.inv(np.eye(size) - effects)
        effects[v] /= np.linalg.norm(mixing[:, v])
    names = [f"V{number}" for number in rng.permutation(size)]
    guilty, arrow = rng.integers(STUDIES), arrows[0]
    culprits = {"column": [rng.choice(np.unique(arrows))], "effect": list(arrow)}.get(fault, [])
    studies = []
    for study in range(STUDIES):
        own = effects * np.exp(DRIFT * (fault == "drift") * rng.normal(size=effects.shape))
        if (study, fault) == (guilty, "effect"):
            own[tuple(arrow)] *= -1
        values = rng.normal(size=(ROWS, size)) @ np.linalg.inv(np.eye(size) - own)
        if (study, fault) == (guilty, "column"):
            values[:, culprits] *= -1
        spare = [v for v in range(1, size) if study != guilty or v not in culprits]
        lacking = {0, *rng.choice(spare, UNMEASURED, replace=False)}
        studies.append(sc.Study({names[v]: values[:, v] for v in range(size) if v not in lacking}, f"s{study}"))
    return studies, f"s{guilty}" if culprits else "", tuple(sorted(names[v] for v in culprits))


def differences(fault: str, seed: int) -> dict[str, bool]:
    studies, guilty, culprits = with_reversal(fault, seed)
    found = differences_in(sc.integrate(studies, support=False, jobs=1).record)
    flags = [flag for flag in sc.check(studies).flags if flag.kind == "reversed"]
    own = [one for one in found if one.studies == (guilty,) or (not one.outvoted and one.others == (guilty,))]
    exact = any(one.variables == culprits and one.kind != "size" for one in own)
    return {
        "Named by `conflicts`": exact or any({*culprits} <= {*one.or_reversed} for one in own if fault == "column"),
        "As the only reading": exact and not any(one.or_reversed for one in own if one.variables == culprits),
        "A sound study accused": any(one.outvoted and one.studies != (guilty,) for one in found),
        "Named by `check`": any(flag.studies[0] == guilty and {*culprits} <= {*flag.variables} for flag in flags),
        "A sound study flagged": any(guilty not in flag.studies for flag in flags),
    }


def reversals() -> None:
    rows, table = measured(differences, grid(fault=REVERSALS, seed=REVERSAL_SEEDS)), []
    for fault, title in REVERSALS.items():
        named = [key for key in rows[0] if key[0].isupper()]
        shown = [
            key for key in named if "sound" in key or fault == "column" or (fault == "effect" and "check" not in key)
        ]
        cells = {key: f"{gathered(rows, key, fault=fault).mean():.0%}" for key in shown}
        table.append({"Fault": title, "Runs": len(REVERSAL_SEEDS)} | cells)
    publish("questions.md", "reversed", table)


if __name__ == "__main__":
    run_parts(planted, reversals)
