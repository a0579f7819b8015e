"""How often an effect is identified and its interval holds the truth, and the effect of LaLonde's training."""

import json
import runpy
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import satcausal as sc
from experiments.publish import SHARED, publish
from satcausal.effects.total import total_effect
from satcausal.studies.loading import load_studies
from satcausal.views.sizes import interval_text

FAMILIES, SEEDS, PAIRS = ("plain", "confounded", "drift"), range(3), 40


def judged(folder: Path, seed: int, *, standardised: bool) -> Iterator[tuple[str, bool | None, float]]:
    """For each pair drawn: its kind, whether the interval holds the truth (None if there is none), and its width."""
    record, studies = sc.integrate(folder / "studies.toml", support=False).record, load_studies(folder / "studies.toml")
    truth, names = json.loads((folder / "truth.json").read_text()), studies.variables
    direct = np.zeros((len(names),) * 2)
    for (a, b), size in zip(truth["directed"], truth["effects"], strict=True):
        direct[names.index(a), names.index(b)] = size
    total = np.linalg.inv(np.eye(len(names)) - direct) - np.eye(len(names))
    for kind, pairs in {"Arrows": direct != 0, "Longer paths": (np.abs(total) > 1e-9) & (direct == 0)}.items():
        for a, b in np.random.default_rng(seed).permutation(np.argwhere(pairs))[:PAIRS]:
            (found,) = total_effect(record, studies, names[a], names[b]).contrasts
            shown = found.standardised if standardised or found.in_deviations else found
            yield (
                (kind, shown.low <= total[a, b] <= shown.high, shown.high - shown.low)
                if found.identified
                else (kind, None, 0)
            )


def coverage(scratch: Path) -> None:
    bench, table = runpy.run_path(str(SHARED / "bench/families.py")), []
    for family in FAMILIES:
        found = defaultdict(list)
        for seed in SEEDS:
            bench["write_family"](folder := scratch / f"{family}{seed}", bench["FAMILIES"][family], seed)
            for kind, *verdict in judged(folder, seed, standardised=family == "drift"):
                found[kind].append(verdict)
        for kind, verdicts in found.items():
            holds, widths = np.array([verdict for verdict in verdicts if verdict[0] is not None], float).T
            table.append(
                {
                    "Family": f"`{family}`",
                    "Pairs": f"{kind} ({len(verdicts)})",
                    "Identified": f"{len(holds) / len(verdicts):.2f}",
                    "Interval holds the truth": f"{holds.mean():.3f}",
                    "Median width": f"{np.median(widths):.2f}",
                }
            )
    publish("effects.md", "coverage", table)


def lalonde(scratch: Path) -> None:
    sys.path.append(str(SHARED / "bench"))  # its scripts import each other
    write, table = runpy.run_path(str(SHARED / "bench/real.py"))["write_real"], []
    for cut, declared in enumerate(("`fixed`", "Not at all", "`drop`")):
        write("lalonde", scratch / "lalonde", cut)
        found = sc.effect(scratch / "lalonde/studies.toml", "treat", "re78")
        table.append({"Declared": declared, "Dollars": interval_text(found.estimate, found.low, found.high)})
    publish("effects.md", "lalonde", table)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        coverage(Path(name))
        lalonde(Path(name))
