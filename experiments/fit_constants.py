"""Refit the constants of the joint fit: the log score of its probabilities with each one halved and doubled.

The seeds are not those of the benchmarks. A lower score is better.
"""

import argparse
from collections.abc import Sequence
from importlib import import_module
from itertools import combinations
from unittest.mock import patch

import numpy as np

import satcausal as sc
from experiments.publish import markdown
from satcausal.core.run import Run
from satcausal.fitting.joint import fit_studies
from satcausal.records.record import FIELDS, claims_about
from satcausal.simulation.comparison import FORECAST
from satcausal.simulation.families import FAMILIES
from satcausal.simulation.simulation import Simulation
from satcausal.simulation.truth import read_truth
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
    truth = read_truth(case)
    posterior, score = fit_studies(load_studies(case.studies), Run(), threads=2).posterior, 0.0
    for a, b in combinations(posterior.variables, 2):
        claims, is_true = dict(zip(FIELDS, claims_about(a, b), strict=True)), truth.claims_about(a, b)
        for field in FORECAST:
            share = posterior.share(claims[field])
            score -= np.log(max(share if is_true[field] else 1 - share, LEAST_PROBABILITY))
    return score


def main(arguments: Sequence[str] | None = None) -> None:
    known = [name for names in CONSTANTS.values() for name in names]
    families = [name for name, family in FAMILIES.items() if not family.published]
    parser = argparse.ArgumentParser("python -m experiments.fit_constants", description=__doc__)
    parser.add_argument("--constants", nargs="+", choices=known, default=known, help="by default all")
    parser.add_argument("--families", nargs="+", choices=families, default=families, help="by default all")
    parser.add_argument("--variables", type=int, help="by default each family's own number")
    options = parser.parse_args(arguments)
    cases = [
        sc.simulate(family=name, variables=options.variables, seed=seed) for name in options.families for seed in SEEDS
    ]
    now, table = sum(map(log_score, cases)), []
    for module_name, names in CONSTANTS.items():
        module = import_module(f"satcausal.fitting.{module_name}")
        for name in (name for name in names if name in options.constants):
            scores = {(value := getattr(module, name)): now}
            for tried in (value / 2, value * 2):
                with patch.object(module, name, tried):
                    scores[tried] = sum(map(log_score, cases))
            figures = {
                title: round(score, 1)
                for title, score in zip(("Score", "Halved", "Doubled"), scores.values(), strict=True)
            }
            table.append({"Constant": name, "Value": value} | figures | {"Best": min(scores, key=scores.__getitem__)})
    print(markdown(table))


if __name__ == "__main__":
    main()
