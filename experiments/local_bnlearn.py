"""Agreement with bnlearn's stored answers, and where they differ, which is nearer to the generating network."""

import json
from functools import partial
from typing import Any

import numpy as np

import satcausal as sc
from experiments import local_truth as truth
from experiments.publish import SHARED, publish
from satcausal.api.local import blankets
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Run
from satcausal.independence.base import Batch
from satcausal.independence.discrete import GSquare
from satcausal.independence.gaussian import FisherZ
from satcausal.learners.local.grow_shrink import grow
from satcausal.learners.local.methods import BLANKETS, NEIGHBOURS
from satcausal.learners.local.search import LocalSearch, Members
from satcausal.simulation.network_files import read_network
from satcausal.studies.loading import load_study
from satcausal.tables.table import Table

NETWORKS = {"ecoli70_500": "ecoli70.json", "alarm_2000": "alarm.bif"}
TESTS = {"zf": "fisher-z", "mi-adf": "g2"}
METHODS = {"gs": "gsmb", "si.hiton.pc": "hiton-pc"}
LOG_LEAST_FLOAT = np.log(np.finfo(float).smallest_subnormal)


class BnlearnGSquare(GSquare):
    """bnlearn's mi-adf: independent if there are fewer than 5 rows for each possible cell; p underflows to 0."""

    def __init__(self, data: Table, alpha: float) -> None:
        super().__init__(data, alpha, min_rows_per_cell=0)

    def _compute(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> Batch:
        batch = super()._compute(xs, ys, given)
        sparse = batch.rows < 5 * self._counter.levels[np.hstack([xs, ys, given])].prod(axis=1, dtype=float)
        return batch._replace(log_p=np.where(sparse, 0, np.maximum(batch.log_p, LOG_LEAST_FLOAT)))


def gs_by_column(search: LocalSearch, targets: range) -> list[Members]:
    """Grow-shrink in bnlearn's order: by column, starting over after each admission and each removal."""
    found = []
    for target in targets:
        members, _ = grow(search, target, [], lambda _, dependent: [min(dependent)])
        while len(spare := np.flatnonzero(search.given_rest(target, members) >= search.log_alpha)):
            del members[spare[0]]
        found.append(Members(members))
    return found


def with_bnlearn_rules(table: Table, test: str, alpha: float, method: str) -> dict[str, set[str]]:
    search = LocalSearch((BnlearnGSquare if test == "mi-adf" else FisherZ)(table, alpha), Run(), data=table)
    learner = (
        partial(NEIGHBOURS[method], symmetry=False)
        if method in NEIGHBOURS
        else {**BLANKETS, "gsmb": gs_by_column}[method]
    )
    found = learner(search, range(len(table.names)))
    return {name: {table.names[at] for at in one.variables} for name, one in zip(table.names, found, strict=True)}


def compare(sample: str, position: int) -> dict[str, Any]:
    run = json.loads((SHARED / f"reference/local/{sample}.json").read_text())["runs"][position]
    method = METHODS.get(run["method"], run["method"].replace(".", "-"))
    theirs = {name: set(members) for name, members in run["per_target"].items()}
    true_set = truth.blanket if run["kind"] == "markov_blanket" else truth.neighbours
    arcs = read_network(SHARED / "data/networks" / NETWORKS[sample]).arcs
    path = SHARED / f"reference/samples/{sample}.csv.gz"

    def answers(data: Any, **options: Any) -> dict[str, set[str]]:
        if true_set is truth.blanket:
            return {name: set(found.variables) for name, found in blankets(data, None, method, **options).items()}
        # bnlearn's search of one target makes no symmetry correction.
        return {name: set(sc.neighbours(data, name, method, symmetry=False, **options).variables) for name in theirs}

    def agreement(found: dict[str, set[str]]) -> str:
        return f"{sum(found[name] == theirs[name] for name in theirs)} of {len(theirs)}"

    ours = answers(path, test=TESTS[run["test"]], alpha=run["alpha"])
    table = load_study(path).studies[0].data
    assert isinstance(table, Table)
    return {
        "Sample": sample,
        "Method": f"`{method}`",
        "Same set": agreement(ours),
        "With bnlearn's rules": agreement(with_bnlearn_rules(table, run["test"], run["alpha"], method)),
        "Errors, ours": sum(len(ours[name] ^ true_set(arcs, name)) for name in theirs),
        "Errors, bnlearn": sum(len(theirs[name] ^ true_set(arcs, name)) for name in theirs),
    }


def main() -> None:
    tasks = [
        {"sample": sample, "position": position}
        for sample in NETWORKS
        for position, run in enumerate(json.loads((SHARED / f"reference/local/{sample}.json").read_text())["runs"])
        if run["test"] in TESTS
    ]
    rows = run_tasks(compare, tasks)
    publish(
        "local.md", "bnlearn", [{key: row[key] for key in row if key[0].isupper() or key == "error"} for row in rows]
    )


if __name__ == "__main__":
    main()
