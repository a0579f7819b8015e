"""Refit the constants of the joint fit: the log score of its probabilities with each one halved and doubled.

Name constants to try only those. The seeds are not those of the benchmarks. A lower score is better.
"""

import sys
from importlib import import_module
from itertools import combinations
from unittest.mock import patch

import numpy as np

import satcausal as sc
from experiments.publish import markdown
from satcausal.core.run import Run
from satcausal.fitting.joint import fit_studies
from satcausal.records.record import claims_about
from satcausal.simulation.families import FAMILIES
from satcausal.simulation.simulation import Simulation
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
        "AGAINST_THE_NOISE",
    ),
    "joint": ("DOUBT_IF_INEXACT", "DOUBT_IF_WEAK"),
    "chain": ("JUMPING_HEAT",),
    "moments": ("MODEL_ERROR",),
    "drift": ("CLEAR", "LEAST_SIZE"),
    "bends": ("OUTWEIGHS",),
}
LEAST_PROBABILITY = 0.001


def log_score(case: Simulation) -> float:
    """Summed over each pair's edge and its two directions."""
    truth = case.truth
    arrows, joined = set(map(tuple, truth["directed"])), set(map(frozenset, truth["directed"] + truth["confounded"]))
    posterior, score = fit_studies(load_studies(case.studies), Run(), threads=2).posterior, 0.0
    for a, b in combinations(posterior.variables, 2):
        facts = frozenset((a, b)) in joined, (a, b) in arrows, (b, a) in arrows
        for claim, is_true in zip(claims_about(a, b), facts, strict=False):
            score -= np.log(max(posterior.share(claim) if is_true else 1 - posterior.share(claim), LEAST_PROBABILITY))
    return score


def main() -> None:
    families = [name for name, family in FAMILIES.items() if not family.published]
    cases = [sc.simulate(family=name, seed=seed) for name in families for seed in SEEDS]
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
    main()
