"""Refit the constants of the joint fit: the log score of its probabilities with each one halved and doubled.

Name constants to try only those. The seeds are not those of the benchmarks. A lower score is better.
"""

import json
import sys
from importlib import import_module
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from experiments.publish import bench_module, markdown
from satcausal.core.run import Run
from satcausal.fitting.joint import fit_studies
from satcausal.records.record import claims_about
from satcausal.studies.loading import load_studies

SEEDS = range(100, 102)
CONSTANTS = {
    "prior": (
        "WEAK_SHARE",
        "HIDDEN_SHARE",
        "BELIEF",
        "LEAST_WEAK_SHARE",
        "MOST_ODDS",
        "FURTHER_SPREAD",
        "LEAST_BEND",
        "BY_WAY_OF_OTHERS",
    ),
    "joint": ("JUMPING_HEAT", "DOUBT_IF_INEXACT", "DOUBT_IF_WEAK"),
    "moments": ("MODEL_ERROR",),
    "drift": ("CLEAR", "LEAST_SIZE"),
    "bends": ("OUTWEIGHS",),
}
LEAST_PROBABILITY = 0.001


def log_score(case: Path) -> float:
    """Summed over each pair's edge and its two directions."""
    truth = json.loads((case / "truth.json").read_text())
    arrows, joined = set(map(tuple, truth["directed"])), set(map(frozenset, truth["directed"] + truth["confounded"]))
    posterior, score = fit_studies(load_studies(case / "studies.toml", None), Run(), threads=2).posterior, 0.0
    for a, b in combinations(posterior.variables, 2):
        facts = frozenset((a, b)) in joined, (a, b) in arrows, (b, a) in arrows
        for claim, is_true in zip(claims_about(a, b), facts, strict=False):
            score -= np.log(max(posterior.share(claim) if is_true else 1 - posterior.share(claim), LEAST_PROBABILITY))
    return score


def main(folder: Path) -> None:
    families = bench_module("families")
    cases = [folder / f"{name}_{seed}" for name in families.FAMILIES for seed in SEEDS]
    for case in cases:
        name, seed = case.name.rsplit("_", 1)
        families.write_family(case, families.FAMILIES[name], int(seed))
    now, table = sum(map(log_score, cases)), []
    for module_name, names in CONSTANTS.items():
        module = import_module(f"satcausal.fitting.{module_name}")
        for name in (name for name in names if name in sys.argv[1:] or not sys.argv[1:]):
            scores = {(value := getattr(module, name)): now}
            for tried in (value / 2, value * 2):
                with patch.object(module, name, tried):
                    scores[tried] = sum(map(log_score, cases))
            figures = {
                title: round(score)
                for title, score in zip(("Score", "Halved", "Doubled"), scores.values(), strict=True)
            }
            table.append({"Constant": name, "Value": value} | figures | {"Best": min(scores, key=scores.__getitem__)})
    print(markdown(table))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
