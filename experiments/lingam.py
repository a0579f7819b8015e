"""lingam on its home ground, on Gaussian data and under hidden causes, beside the `lingam` package if installed."""

from collections import Counter
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pandas as pd

import satcausal as sc
from experiments.publish import publish
from tests.learners.whole.noisy_cases import Arcs, sample

FIRST_SEED, SAMPLES = 1000, 10
CASES = [("uniform", 0), ("exponential", 0), ("Laplace", 0), ("Gaussian", 0), ("exponential", 3)]


def by_package(frame: pd.DataFrame) -> Arcs:
    effects = import_module("lingam").DirectLiNGAM().fit(frame).adjacency_matrix_
    return {(frame.columns[a], frame.columns[b]) for b, a in np.argwhere(effects)}


def measure(kind: str, hidden: int) -> dict[str, str]:
    count = Counter[str]()
    for seed in range(FIRST_SEED, FIRST_SEED + SAMPLES):
        frame, arcs, _ = sample(seed, kind, hidden=hidden)
        result = sc.learn(frame, method="lingam")
        ours = {(e.a, e.b) if e.marks == "-->" else (e.b, e.a) for e in result.edges if e.marks != "---"}
        rules = result.record.derivation.rules
        by_noise = {(cause, effect) for _, _, _, rule, cause, effect, *_ in rules if rule == "noise"}
        theirs = by_package(frame)
        count.update(true=len(arcs), shared=len(ours & theirs))
        for name, found in (("ours", ours), ("noise", by_noise), ("theirs", theirs)):
            count.update({f"{name} right": len(found & arcs), f"{name} wrong": len(found - arcs)})
    cells = {"Ours, right / wrong": "ours", "Of those by noise": "noise", "The package's": "theirs"}
    return (
        {"Noise": kind + f", {hidden} hidden causes" * bool(hidden), "True arrows": str(count["true"])}
        | {title: f"{count[f'{name} right']} / {count[f'{name} wrong']}" for title, name in cells.items()}
        | {"In both": str(count["shared"])}
    )


def main() -> None:
    if find_spec("lingam"):
        publish("learners.md", "lingam", [measure(*case) for case in CASES])
    else:
        print("Skipped: the lingam package is not installed.")


if __name__ == "__main__":
    main()
