"""Whether a reversed column or a reversed effect in one of four studies is named, and sound studies are spared."""

from collections import Counter
from typing import Any

import numpy as np

import satcausal as sc
from experiments.publish import publish
from satcausal.effects.differences import differences_in

VARIABLES, ARROWS, STUDIES, ROWS, UNMEASURED = 12, 18, 4, 500, 1
SEEDS = range(50)
FAULTS = {"column": "A reversed column", "effect": "A reversed effect", "none": "None", "drift": "None, effects drift"}
DRIFT = 0.25


def planted(fault: str, seed: int) -> tuple[list[sc.Study], str, tuple[str, ...]]:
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


def trial(fault: str, seed: int) -> dict[str, bool]:
    studies, guilty, culprits = planted(fault, seed)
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


def main(seeds: range = SEEDS) -> None:
    table = []
    for fault, title in FAULTS.items():
        counts: Counter[str] = Counter()
        for seed in seeds:
            counts.update(trial(fault, seed))
        shown = (
            key for key in counts if "sound" in key or fault == "column" or (fault == "effect" and "check" not in key)
        )
        row: dict[str, Any] = {key: f"{counts[key] / len(seeds):.0%}" for key in shown}
        table.append({"Fault": title, "Runs": len(seeds)} | row)
    publish("conflicts.md", "reversed", table)


if __name__ == "__main__":
    main()
