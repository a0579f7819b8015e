"""How long `explain` and `conflicts` take on the benchmark case of 100 variables: whole commands, in CPU seconds."""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import satcausal as sc
from experiments.publish import SHARED, publish

EACH = 6
SEEDS = range(3)
SHUFFLED = 3


def timed(folder: Path, command: str, *arguments: str) -> tuple[dict[str, Any], float]:
    answer, before = folder / "answer.json", sum(os.times()[2:4])
    words = [sys.executable, "-m", "satcausal", command, str(folder / "result.json"), *arguments, "-o", str(answer)]
    subprocess.run(words, check=True, capture_output=True)
    return json.loads(answer.read_text(encoding="utf-8")), sum(os.times()[2:4]) - before


def questions(result: sc.Result) -> dict[str, list[tuple[str, str, str]]]:
    present = [edge for edge in result.edges if edge.status == "present"]
    listed = {frozenset((edge.a, edge.b)) for edge in result.edges}
    heads = [(edge.b, edge.a) for edge in present if edge.b_to_a == "absent"]
    heads += [(edge.a, edge.b) for edge in present if edge.a_to_b == "absent"]
    return {
        "A present edge": [(edge.a, edge.b, "edge") for edge in present],
        "An absent edge": [(a, b, "edge") for a, b in combinations(result.variables, 2) if {a, b} not in listed],
        "A possible edge": [(edge.a, edge.b, "edge") for edge in result.edges if edge.status == "possible"],
        "An arrowhead": [(a, b, "direct") for a, b in heads],
        "All marks of an edge": [(edge.a, edge.b, "marks") for edge in present],
        "`causes`, any pair": [(a, b, "causes") for a, b in combinations(result.variables, 2)],
    }


def explain_row(folder: Path, title: str, asked: list[tuple[str, str, str]]) -> dict[str, Any]:
    answers = [timed(folder, "explain", a, b, "--about", about) for a, b, about in asked]
    reasons = [reason for answer, _ in answers for reason in answer["reasons"]]
    seconds = [taken for _, taken in answers]
    proofs = [reason for reason in reasons if reason.get("findings")]
    answered = len(proofs) + sum("with_it" in reason and "without_it" in reason for reason in reasons)
    minimal = sum(reason.get("minimal", True) for reason in proofs)
    return {
        "Claim": title,
        "Answered": f"{answered} of {len(reasons)}",
        "Shown minimal": f"{minimal} of {len(proofs)}" if proofs else "",
        "Median, s": f"{median(seconds):.1f}",
        "Slowest, s": f"{max(seconds):.1f}",
    }


def conflicts_row(folder: Path, seed: int) -> dict[str, Any]:
    answer, seconds = timed(folder, "conflicts")
    clashes = [clash for group in answer.get("groups", ()) for clash in group["clashes"]]
    return {
        "Seed": seed,
        "Dropped findings": len(clashes),
        "Traced": sum(bool(clash.get("against") or clash.get("fits")) for clash in clashes),
        "Shown minimal": sum(bool(clash.get("minimal")) for clash in clashes),
        "Consequences worked out": sum(clash.get("changes") is not None for clash in clashes),
        "Seconds": f"{seconds:.1f}",
    }


def save_case(folder: Path, seed: int) -> sc.Result:
    maker = SHARED / "bench" / "make_case.py"
    subprocess.run([sys.executable, maker, folder, "--variables", "100", "--seed", str(seed)], check=True)
    if seed:  # sound studies seldom clash
        table, rng = pd.read_csv(folder / "s0.csv"), np.random.default_rng(seed)
        table.assign(**{name: rng.permutation(table[name]) for name in table.columns[:SHUFFLED]}).to_csv(
            folder / "s0.csv", index=False
        )
    result = sc.integrate(folder / "studies.toml")
    result.save(folder / "result.json")
    return result


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, str(seed)) for seed in SEEDS]
        first, *_ = [save_case(folder, seed) for folder, seed in zip(folders, SEEDS, strict=True)]
        rng = random.Random(0)
        chosen = {title: rng.sample(asked, min(EACH, len(asked))) for title, asked in questions(first).items()}
        publish("explaining.md", "speed", [explain_row(folders[0], *asked) for asked in chosen.items() if asked[1]])
        publish("conflicts.md", "speed", list(map(conflicts_row, folders, SEEDS)))


if __name__ == "__main__":
    main()
