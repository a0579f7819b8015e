"""Remake the tables of this folder. The people are simulated, and the effects are invented."""

from pathlib import Path

import numpy as np

from satcausal import Additive, Network

HEALTH = Network(
    {
        "age": Additive(intercept=55, noise=9),
        "calories": Additive(intercept=2300, noise=300),
        "salt": Additive(intercept=8.5, noise=1.8),
        "exercise": Additive(intercept=5, noise=1.5),
        "weight": Additive(("exercise", "calories"), (-4, 0.018), intercept=58, noise=6),
        "blood_pressure": Additive(("weight", "salt", "age"), (0.6, 2.8, 0.6), intercept=26, noise=7),
        "artery_wall": Additive(("blood_pressure",), (0.006,), intercept=-0.05, noise=0.08),
    }
)
DECIMALS = {"salt": 1, "exercise": 1, "weight": 1, "artery_wall": 2}
STUDIES = [
    ("survey", 1200, ["age", "exercise", "calories", "salt", "weight", "blood_pressure"]),
    ("clinic", 800, ["age", "salt", "weight", "blood_pressure", "artery_wall"]),
    ("trial", 400, ["age", "exercise", "weight", "blood_pressure"]),
    ("drug_trial", 600, ["age", "salt", "weight", "blood_pressure", "artery_wall"]),  # for the tutorial only
]
EXPERIMENTS = {
    "trial": HEALTH.intervened({"exercise": "hard"}),
    "drug_trial": Network({**HEALTH.mechanisms, "blood_pressure": Additive(intercept=125, noise=12)}),
}


def main(folder: Path = Path(__file__).parent) -> None:
    rng = np.random.default_rng(0)
    for name, rows, measured in STUDIES:
        table = EXPERIMENTS.get(name, HEALTH).sample(rows, rng).select(measured)
        formats = [f"%.{DECIMALS.get(column, 0)}f" for column in measured]
        np.savetxt(folder / f"{name}.csv", table.values, formats, ",", header=",".join(measured), comments="")


if __name__ == "__main__":
    main()
