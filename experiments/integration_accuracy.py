"""How often `combine` is right, beside simpler ways, and how its precision rises with support."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matplotlib.figure import Figure

import satcausal as sc
from experiments.bench_cases import truth_of, write_case
from experiments.publish import DOCS, publish
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Run
from satcausal.independence.choose import make_test
from satcausal.learners.adjacency.colliders import classify_triples
from satcausal.learners.adjacency.skeleton import find_skeleton
from satcausal.records.record import Edge
from satcausal.simulation.metrics import integration_counts, ratios
from satcausal.studies.loading import load_studies

CASES: dict[str, tuple[int, dict[str, Any]]] = {
    "100 variables": (10, {}),
    "20 variables, 35% left out": (40, {"variables": 20, "hidden": 0.35}),
    "50 variables, degree 3": (10, {"variables": 50, "degree": 3}),
    "50 variables, 200 rows": (10, {"variables": 50, "rows": 200}),
    "50 variables, 50 to 5,000 rows": (10, {"variables": 50, "confounders": 5, "rows": [5000, 1000, 300, 100, 50]}),
    "alarm": (10, {"network": "alarm.bif"}),
    "ecoli70": (10, {"network": "ecoli70.json"}),
}
PUBLISHED_SECONDS = 30
STEPS = (0, 2, 5, 10, 20)
Marked = list[tuple[str, str, str]]


def vote(studies: Path) -> Marked:
    """The edges of every study that measured the pair undisturbed, with any study's conservative colliders on them."""
    asked: Counter[tuple[str, ...]] = Counter()
    found: Counter[tuple[str, ...]] = Counter()
    colliders = []
    for study in load_studies(studies, None).studies:
        test = make_test(study.data)
        skeleton, names = find_skeleton(test, Run(), 3), test.names
        for a, b in combinations(range(test.size), 2):
            if not {names[a], names[b]} & set(study.cut):
                pair = tuple(sorted((names[a], names[b])))
                asked[pair] += 1
                found[pair] += skeleton.graph.adjacent(a, b)
        for a, b, c in classify_triples(skeleton, test, Run(), "conservative", 3).colliders:
            colliders.append([(names[a], names[b]), (names[c], names[b])])
    agreed = {pair for pair in asked if found[pair] == asked[pair]}
    heads = {leg for legs in colliders if all(tuple(sorted(leg)) in agreed for leg in legs) for leg in legs}
    return [(a, f"{'<' if (b, a) in heads else 'o'}-{'>' if (a, b) in heads else 'o'}", b) for a, b in agreed]


def best_single_study(studies: Path) -> dict[str, int]:
    """FCI on the study whose edges have the best F1. Only the truth can say which that is."""
    graphs = [sc.learn(make_test(study.data), "fci").edges for study in load_studies(studies, None).studies]
    counts = [integration_counts(edges, truth_of(studies)) for edges in graphs]
    return max(counts, key=lambda count: count["right_edges"] / (count["claimed_edges"] + count["true_edges"]))


def claims_by_support(edges: list[Edge], truth: dict[str, Any]) -> list[tuple[str, float, bool]]:
    claims = []
    for edge in (edge for edge in edges if edge.status == "present"):
        for part, marks, field in (
            ("edges", "o-o", "status"),
            ("arrowheads", "o->", "b_to_a"),
            ("arrowheads", "<-o", "a_to_b"),
        ):
            if part == "edges" or getattr(edge, field) == "absent":
                is_right = integration_counts([(edge.a, marks, edge.b)], truth)[f"right_{part}"]
                claims.append((part, edge.support[field], bool(is_right)))
    return claims


def run_case(case: str, seed: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        studies = write_case(Path(folder), seed, **CASES[case][1])
        truth = truth_of(studies)
        default = sc.integrate(studies, jobs=1)
        published = sc.integrate(studies, ranking="published", support=False, jobs=1, time_limit=PUBLISHED_SECONDS)
        counts = {
            "**satcausal**": integration_counts(default.edges, truth) | {"complete": default.record.complete},
            "COmbINE as published": integration_counts(published.edges, truth)
            | {"complete": published.record.complete},
            "Vote": integration_counts(vote(studies), truth),
            "Best single study": best_single_study(studies),
        }
        return {"counts": counts, "claims": claims_by_support(default.edges, truth)}


def accuracy_table(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    table = []
    for case, (seeds, _) in CASES.items():
        for place, method in enumerate(runs[0]["counts"]):
            counts = [run["counts"][method] for run in runs if run["case"] == case]
            figures = ["-" if value is None else f"{value:.3f}" for value in ratios(*counts).values()]
            table.append(
                {
                    "Case (seeds)": "" if place else f"{case} ({seeds})",
                    "Method": method,
                    "Edges": " / ".join(figures[:2]),
                    "Arrowheads": " / ".join(figures[2:]),
                    "Complete": sum(count["complete"] for count in counts) if "complete" in counts[0] else "",
                }
            )
    return table


def plot_support(claims: list[tuple[str, float, bool]]) -> None:
    figure = Figure(figsize=(6.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for part, offset in (("edges", 7), ("arrowheads", -13)):
        groups = {step: [right for kind, at, right in claims if (kind, at) == (part, step)] for step in STEPS}
        points = [(place, sum(group) / len(group), len(group)) for place, group in enumerate(groups.values()) if group]
        (line,) = axes.plot([point[0] for point in points], [point[1] for point in points], "o-", label=part)
        for place, share, count in points:
            axes.annotate(
                f"{count:,}",
                (place, share),
                (0, offset),
                textcoords="offset points",
                ha="center",
                size=8,
                color=line.get_color(),
            )
    axes.set(xticks=range(len(STEPS)), xticklabels=STEPS, xlabel="Support", ylabel="Share of claims that are true")
    axes.margins(y=0.15)
    axes.legend(loc="lower right")
    figure.savefig(DOCS / "figures/support.svg", metadata={"Date": None})


def main() -> None:
    tasks = [{"case": case, "seed": seed} for case, (seeds, _) in CASES.items() for seed in range(seeds)]
    runs = run_tasks(run_case, tasks, jobs=-1)
    if failed := [run for run in runs if "error" in run]:
        raise SystemExit(failed)
    publish("benchmarks.md", "accuracy", accuracy_table(runs))
    plot_support([claim for run in runs for claim in run["claims"]])


if __name__ == "__main__":
    main()
