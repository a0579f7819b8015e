"""How many perfect experiments each active strategy needs, beside random choice."""

import random

from scipy import stats

import satcausal as sc
from experiments.publish import publish, shares
from experiments.running import Row, gathered, grid, measured, run_parts
from satcausal.learners.active.odlp import CLUSTERINGS
from satcausal.learners.active.strategies import STRATEGIES
from tests.learners.local import truth

GRAPHS, VARIABLES = 100, 12
BASELINES = dict.fromkeys(STRATEGIES, "random") | dict.fromkeys(CLUSTERINGS, "random, one target")
BASELINES["he-geng-batch"] = "random batch"
del BASELINES["random"]

Arcs = list[tuple[str, str]]


def dag_without_colliders(rng: random.Random) -> tuple[list[str], Arcs]:
    """Connected, so that the observations orient nothing. Each node's parents are a clique."""
    names = rng.sample([f"V{node}" for node in range(VARIABLES)], VARIABLES)
    above: dict[str, list[str]] = {names[0]: []}
    for name in names[1:]:
        anchor = rng.choice(list(above))
        above[name] = [anchor, *(parent for parent in above[anchor] if rng.random() < 0.5)]
    return sorted(names), [(parent, name) for name in names for parent in above[name]]


def random_batch(rng: random.Random, names: list[str], arcs: Arcs) -> int:
    """Variables are drawn, each with an edge not yet covered, until every edge has a manipulated end."""
    size = 0
    for name in rng.sample(names, len(names)):
        size += any(name in arc for arc in arcs)
        arcs = [arc for arc in arcs if name not in arc]
    return size


def random_around(rng: random.Random, arcs: Arcs, target: str) -> int:
    """The target and its neighbours are drawn until each edge at the target has a manipulated end."""
    around = sorted(truth.adjacent(arcs, target))
    return min(rng.sample([target, *around], len(around) + 1).index(target) + 1, len(around))


def one_graph(seed: int) -> Row:
    rng = random.Random(seed)
    names, arcs = dag_without_colliders(rng)
    oracle, target = sc.Oracle(arcs, names), rng.choice(names)
    start = sc.learn(oracle)
    learners = {method: sc.ActiveLearner(start, method) for method in STRATEGIES}
    learners |= {method: sc.ActiveLearner(oracle, method, target=target) for method in CLUSTERINGS}
    for method, learner in learners.items():
        if not learner.run(truth.perfect(arcs, names)).complete:
            raise RuntimeError(f"{method} left an edge open")
    needed = {method: len(learner.experiments) for method, learner in learners.items()}
    return needed | {
        "random batch": random_batch(rng, names, arcs),
        "random, one target": random_around(rng, arcs, target),
    }


def experiments() -> None:
    rows, table = measured(one_graph, grid(seed=range(GRAPHS))), []
    for method, baseline in BASELINES.items():
        needed, at_random = gathered(rows, method), gathered(rows, baseline)
        saved = f"{(at_random - needed).mean():.2f} ± {stats.sem(at_random - needed):.2f}"
        cells = {"Experiments": shares(needed.mean()), "At random": shares(at_random.mean()), "Saved": saved}
        table.append({"Method": f"`{method}`"} | cells)
    publish("questions.md", "experiments", table)


if __name__ == "__main__":
    run_parts(experiments)
