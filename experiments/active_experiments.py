"""How many perfect experiments each active strategy needs, beside random choice."""

import io
import random
from statistics import fmean, stdev
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

import satcausal as sc
from experiments import local_truth as truth
from experiments.publish import DOCS, publish
from satcausal.batches.runner import run_tasks
from satcausal.core.saving import write_whole
from satcausal.learners.active.odlp import CLUSTERINGS
from satcausal.learners.active.strategies import STRATEGIES

GRAPHS, VARIABLES = 100, 12
BASELINES = dict.fromkeys(STRATEGIES, "random") | dict.fromkeys(CLUSTERINGS, "random, one target")
BASELINES["he-geng-batch"] = "random batch"
del BASELINES["random"]


def dag_without_colliders(rng: random.Random) -> tuple[list[str], truth.Arcs]:
    """Connected, so that the observations orient nothing. Each node's parents are a clique."""
    names = rng.sample([f"V{node}" for node in range(VARIABLES)], VARIABLES)
    above: dict[str, list[str]] = {names[0]: []}
    for name in names[1:]:
        anchor = rng.choice(list(above))
        above[name] = [anchor, *(parent for parent in above[anchor] if rng.random() < 0.5)]
    return sorted(names), [(parent, name) for name in names for parent in above[name]]


def random_batch(rng: random.Random, names: list[str], arcs: truth.Arcs) -> int:
    """Variables are drawn, each with an edge not yet covered, until every edge has a manipulated end."""
    size = 0
    for name in rng.sample(names, len(names)):
        size += any(name in arc for arc in arcs)
        arcs = [arc for arc in arcs if name not in arc]
    return size


def random_around(rng: random.Random, arcs: truth.Arcs, target: str) -> int:
    """The target and its neighbours are drawn until each edge at the target has a manipulated end."""
    around = sorted(truth.neighbours(arcs, target))
    return min(rng.sample([target, *around], len(around) + 1).index(target) + 1, len(around))


def one_graph(seed: int) -> dict[str, Any]:
    rng = random.Random(seed)
    names, arcs = dag_without_colliders(rng)
    oracle, target = sc.Oracle(arcs, names), rng.choice(names)
    start = sc.learn(oracle)
    learners = {method: sc.ActiveLearner(start, method) for method in STRATEGIES}
    learners |= {method: sc.ActiveLearner(oracle, method, target=target) for method in CLUSTERINGS}
    for method, learner in learners.items():
        if not learner.run(truth.perfect_experiments(arcs, names)).complete:
            raise RuntimeError(f"{method} left an edge open")
    needed = {method: len(learner.experiments) for method, learner in learners.items()}
    return needed | {
        "random batch": random_batch(rng, names, arcs),
        "random, one target": random_around(rng, arcs, target),
    }


def standard_error(values: list[int]) -> float:
    return stdev(values) / len(values) ** 0.5


def plot(needed: dict[str, list[int]]) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    place = 0.0
    for baseline in dict.fromkeys(BASELINES.values()):
        for name in [*(method for method in BASELINES if BASELINES[method] == baseline), baseline]:
            colour = "#999999" if name == baseline else "#2a6f97"
            axes.barh(place, fmean(needed[name]), xerr=standard_error(needed[name]), color=colour)
            axes.annotate(name, (0, place), (-6, 0), textcoords="offset points", ha="right", va="center")
            place -= 1
        place -= 0.7
    axes.set(yticks=[], xlabel=f"Experiments needed (mean and standard error of {GRAPHS} graphs)")
    axes.spines[["top", "right"]].set_visible(False)
    drawing = io.StringIO()
    with rc_context({"svg.hashsalt": "active", "svg.fonttype": "none"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    write_whole(DOCS / "figures/active.svg", drawing.getvalue())


def main() -> None:
    rows = run_tasks(one_graph, [{"seed": seed} for seed in range(GRAPHS)])
    if failed := [row for row in rows if "error" in row]:
        raise SystemExit(failed[0])
    needed = {name: [row[name] for row in rows] for name in [*BASELINES, *BASELINES.values()]}
    table = []
    for method, baseline in BASELINES.items():
        saved = [row[baseline] - row[method] for row in rows]
        table.append(
            {
                "Method": f"`{method}`",
                "Experiments": f"{fmean(needed[method]):.2f}",
                "At random": f"{fmean(needed[baseline]):.2f}",
                "Saved": f"{fmean(saved):.2f} ± {standard_error(saved):.2f}",
            }
        )
    publish("active.md", "experiments", table)
    plot(needed)


if __name__ == "__main__":
    main()
