"""How often `combine` is right on ten families of simulated studies and six real cases, and its calibration.

Name parts to run only those: families, real.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from experiments.publish import DOCS, bench_module, publish

SEEDS = {"low-overlap": 20}
REAL = [
    ("nhanes", 0),
    ("heart", 0),
    ("lalonde", 0),
    ("lalonde", 1),
    ("lalonde", 2),
    ("sachs", 0),
    ("tunnel", 0),
    ("papers", 0),
]
BINS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)


def pair(values: list[float]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)


def families(folder: Path) -> None:
    judge, claims, denials, forecasts = bench_module("judge"), [], [], []
    for family in judge.FAMILIES:
        seeds = range(SEEDS.get(family, 5))
        scores = judge.judge(family, seeds, folder)
        print(family, json.dumps(scores), flush=True)
        kinds = [f"{kind} {claim}" for kind in ("likely", "present") for claim in ("edges", "arrowheads")]
        claims.append({"Family": family} | {kind.capitalize(): pair(scores[kind]) for kind in kinds})
        denials.append(
            {
                "Family": family,
                "Edges denied: true / missing": pair(
                    [scores[f"{kind} edges called absent"] for kind in ("true", "missing")]
                ),
                "Causes denied: true / false": pair(
                    [scores[f"{kind} called absent"] for kind in ("true causes", "non-causes")]
                ),
                "Calibration gap": f"{scores['calibration gap']:.3f}",
                "Complete": f"{scores['complete'] * len(seeds):.0f} of {len(seeds)}",
                "Median (s)": f"{scores['median seconds']:.1f}",
            }
        )
        for seed in seeds:
            files = (folder / f"{family}_{seed}" / name for name in ("result.json", "truth.json"))
            forecasts += judge.forecasts(*(json.loads(file.read_text()) for file in files))
    publish("benchmarks.md", "claims", claims)
    publish("benchmarks.md", "denials", denials)
    plot_reliability(*np.array(forecasts).T)


def plot_reliability(chances: np.ndarray, came_true: np.ndarray) -> None:
    figure = Figure(figsize=(4.5, 4.2), layout="constrained")
    axes, bins = figure.subplots(), np.digitize(chances, BINS)
    points = [
        (chances[bins == one].mean(), came_true[bins == one].mean(), (bins == one).sum()) for one in np.unique(bins)
    ]
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot([point[0] for point in points], [point[1] for point in points], "o-")
    for place, (chance, share, count) in enumerate(points):
        axes.annotate(
            f"{count:,}", (chance, share), (6, -10) if place % 2 else (-4, 7), textcoords="offset points", size=8
        )
    axes.set(xlabel="Probability given", ylabel="Share of those claims that are true")
    figure.savefig(DOCS / "figures/reliability.svg", metadata={"Date": None})


def real(folder: Path) -> None:
    bench, table = bench_module("real"), []
    for name, cut in REAL:
        scores: dict[str, Any] = bench.judge_real(name, folder / f"{name}{cut}", cut)
        print(name, cut, json.dumps(scores), flush=True)
        row = {"Case": f"{name}, cut {cut}" if name == "lalonde" else name, "Seconds": scores["seconds"]}
        row |= {"Known effects denied": len(scores["denied"]), "Listed pairs not likely": len(scores["not likely"])}
        for claim in ("edges", "arrowheads"):
            if counts := scores.get(f"likely {claim}, right and claimed"):
                row[f"Likely {claim} right"] = "{} of {}".format(*counts)
        table.append(row)
    publish("benchmarks.md", "real", table)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for part in (families, real):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
