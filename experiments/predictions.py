"""INCA on real tables: predict from two thirds that hide different columns, and test on the last third."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np

from experiments.publish import publish
from experiments.running import Row, measured, public, run_parts, skipped_without_data
from satcausal import Study, predict
from satcausal.independence.gaussian import FisherZ
from satcausal.questions.predict.chain_tests import correlations
from satcausal.simulation.random_networks import random_network
from satcausal.studies.loading import load_study
from satcausal.tables.table import Table

TABLES = {
    "crime": ("crime/communities_and_crime.csv", ()),
    "NHANES 2011-12": ("nhanes/nhanes_2011_12.csv", ("ID", "WTINT2YR", "WTMEC2YR", "SDMVPSU", "SDMVSTRA")),
}
SIMULATED = "simulated, sparse"
DESIGNS = (("crime", 1 / 3, 4), ("crime", 0.1, 4), ("NHANES 2011-12", 1 / 3, 30), (SIMULATED, 1 / 3, 10))
"""A table, the share of its columns that both studies have, and the number of splits."""
SETTINGS = (("full", 0.001), ("minimal", 0.001), ("full", 0.05))
LEVEL = 0.05


def numeric_columns(table: str) -> Table:
    """Those with a correlation to predict, and a value in at least a third of the rows."""
    path, design = TABLES[table]
    data = load_study(Study(public(path), drop=design)).studies[0].data
    assert isinstance(data, Table)
    filled = (~np.isnan(data.values)).mean(axis=0)
    columns = zip(data.names, data.types, filled, strict=True)
    return data.select([name for name, kind, share in columns if kind != "categorical" and share >= 1 / 3])


def one_split(data: Table, shared_share: float, rule: str, alpha: float, seed: int) -> Row:
    rng = np.random.default_rng(seed)
    *seen, unseen = np.array_split(rng.permutation(data.values), 3)
    shared, rest = np.split(rng.permutation(len(data.names)), [round(shared_share * len(data.names))])
    own = np.array_split(rest, 2)
    studies = [
        Study({data.names[column]: rows[:, column] for column in (*shared, *columns)}, name=name)
        for name, rows, columns in zip("AB", seen, own, strict=True)
    ]
    third = Table(data.names, unseen, data.types)
    test, observed = FisherZ(third, LEVEL), correlations(third)
    pairs = list(product(own[0].tolist(), own[1].tolist()))
    log_p = test.each([(a, b, ()) for a, b in pairs]).log_p
    testable = {pair: value < test.log_alpha for pair, value in zip(pairs, log_p, strict=True) if not np.isnan(value)}
    predictions = predict(studies, rule=rule, alpha=alpha)
    assert predictions.complete
    by_pair = {(data.names.index(one.a), data.names.index(one.b)): one for one in predictions}
    return {
        "all": list(testable.values()),
        "confirmed": [testable[pair] for pair in by_pair if pair in testable],
        "strengths": [
            (one.correlation, one.matching, observed[pair])
            for pair, one in by_pair.items()
            if pair in testable and one.correlation is not None and one.matching is not None
        ],
    }


def mean(values: Any) -> str:
    return f"{np.mean(values):.3f}" if len(values) else "-"


def held_out() -> None:
    tables = {SIMULATED: random_network(100, 0, degree=2).sample(6000, 0)}
    for name in TABLES:
        with skipped_without_data(name):
            tables[name] = numeric_columns(name)
    tasks = [
        {"table": table, "shared_share": share, "rule": rule, "alpha": alpha, "seed": seed}
        for table, share, splits in DESIGNS
        if table in tables
        for rule, alpha in SETTINGS
        for seed in range(splits)
    ]
    pooled: dict[tuple[str, float, str, float], dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for row in measured(lambda table, **rest: one_split(tables[table], **rest), tasks):
        for part in ("all", "confirmed", "strengths"):
            pooled[row["table"], row["shared_share"], row["rule"], row["alpha"]][part] += row[part]
    rows = []
    for (table, share, rule, alpha), found in pooled.items():
        chain, matching, observed = np.array(found["strengths"]).reshape(-1, 3).T
        size = len(tables[table].names)
        rows.append(
            {
                "Table": table,
                "Shared columns": f"{round(share * size)} of {size}",
                "Rule, alpha": f"{rule}, {alpha}",
                "Predictions": f"{len(found['confirmed']):,}",
                "Confirmed": mean(found["confirmed"]),
                "Random pairs": mean(found["all"]),
                "With a correlation": f"{len(observed):,}",
                "Error, FTR-S": mean(np.abs(chain - observed)),
                "Error, matching": mean(np.abs(matching - observed)),
            }
        )
    publish("questions.md", "predictions", rows)


if __name__ == "__main__":
    run_parts(held_out)
