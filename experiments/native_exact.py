"""With perfect tests: ION, IOD and cSAT+ against a census of all MAGs, and SLPR against the truth."""

from collections import Counter
from itertools import count, islice
from typing import Any

from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.integrators.combine.combine import csat
from satcausal.integrators.listing.methods import iod, ion, slpr
from satcausal.records.record import Record
from tests.integrators import mag_census
from tests.integrators.overlap_cases import small_case

CASES = 100
MOST_OPEN_PAIRS = 9
"""The census tries four codes for each pair that no study separates."""


def statuses(record: Record) -> dict[tuple[str, str], tuple[Any, ...]]:
    return {(edge.a, edge.b): (edge.status, edge.a_to_b, edge.b_to_a, edge.confounded) for edge in record.edges}


def against_census(size: int, seed: int) -> dict[str, int]:
    case = small_case(seed, size)
    classes = mag_census.fitting_classes(case)
    mags = [mag for members in classes for mag in members]
    pags, summary = Counter(map(mag_census.shared_marks, classes)), mag_census.summary(mags)
    row = {"PAGs": len(classes), "MAGs": len(mags)}
    for name, method in (("ION", ion), ("IOD", iod)):
        record = method(case.studies(), Run(), Testing())
        row[f"{name} exact"] = Counter(map(frozenset, record.graphs)) == pags and statuses(record) == summary
    return row | {"cSAT+ exact": statuses(csat(case.studies(), Run(), Testing())) == summary}


def against_truth(size: int, seed: int) -> dict[str, int]:
    case = small_case(seed, size, confounded=False)
    arrows = {}
    for (a, b), (_, a_to_b, b_to_a, _) in statuses(slpr(case.studies(), Run(), Testing())).items():
        arrows |= {(a, b): a_to_b, (b, a): b_to_a}
    claimed = {arc for arc, status in arrows.items() if status == "present"}
    return {
        "True edges": len(case.arcs),
        "Lost or reversed": sum(arrows.get(arc, "absent") == "absent" for arc in case.arcs),
        "Arrows called present": len(claimed),
        "Of those, false": len(claimed - set(case.arcs)),
    }


def totals(function: Any, size: int, seeds: list[int]) -> dict[str, Any]:
    rows = run_tasks(function, [{"size": size, "seed": seed} for seed in seeds])
    for row in rows:
        if "error" in row or any(value is False for value in row.values()):
            print("Failed:", row)
    columns = [column for column in rows[0] if column not in ("size", "seed", "seconds", "error")]
    return {"Variables": size, "Cases": len(rows)} | {name: f"{sum(row[name] for row in rows):,}" for name in columns}


def countable_seeds(size: int) -> list[int]:
    seeds = (seed for seed in count() if len(mag_census.open_pairs(small_case(seed, size))) <= MOST_OPEN_PAIRS)
    return list(islice(seeds, CASES))


def main() -> None:
    publish("native.md", "exact", [totals(against_census, size, countable_seeds(size)) for size in (4, 5, 6)])
    publish("native.md", "slpr", [totals(against_truth, size, list(range(CASES))) for size in (4, 5, 6, 12)])


if __name__ == "__main__":
    main()
