"""Case-control samples, and invariant causes among studies that differ in unknown ways."""

import satcausal as sc
from experiments.publish import publish, shares
from experiments.running import Row, gathered, grid, measured, run_parts
from satcausal.records.posterior import LIKELY
from tests.integrators.combine.case_control import present, studies
from tests.questions.shifted_cases import one_run

SELECTED_SEEDS, SHIFTED_SEEDS = range(1000, 1010), range(1000, 1060)
CASES: dict[str, Row] = {
    "Linear": {},
    "100 rows": {"rows": 100},
    "30 variables": {"variables": 30},
    "Discrete": {"model": "discrete"},
    "Curved": {"model": "nonlinear", "variables": 5},
    "Three hidden causes": {"confounders": 3},
}


def case_control(survey: bool, declared: bool, seed: int) -> Row:
    result = sc.integrate(studies(seed, survey=survey, declared=declared), support=False, jobs=1)
    probable = result.best is not None and result.probability("gene", "smoking") >= LIKELY
    return {"present": present(result)[1] > 0, "probable": probable}


def selection() -> None:
    rows, table = measured(case_control, grid(survey=(False, True), declared=(False, True), seed=SELECTED_SEEDS)), []
    for title, survey in (("Case-control alone", False), ("With a survey", True)):
        cells = {
            heading: " / ".join(
                str(gathered(rows, key, survey=survey, declared=declared).sum()) for key in ("present", "probable")
            )
            for heading, declared in (("Undeclared", False), ("Declared", True))
        }
        table.append({"Studies": title} | cells)
    publish("questions.md", "selection", table)


def shifted(name: str) -> Row:
    runs = [one_run(seed, **CASES[name]) for seed in SHIFTED_SEEDS]
    recall = sum(len(found & direct) for found, direct, _ in runs) / sum(len(direct) for _, direct, _ in runs)
    cells = {
        "Runs with only direct causes": f"{sum(found <= direct for found, direct, _ in runs)} of {len(runs)}",
        "With only causes": f"{sum(found <= causes for found, _, causes in runs)} of {len(runs)}",
        "Share of direct causes found": shares(recall),
    }
    return {"cells": {"Case": name} | cells}


def invariance() -> None:
    publish("questions.md", "invariance", [row["cells"] for row in measured(shifted, grid(name=CASES))])


if __name__ == "__main__":
    run_parts(selection, invariance)
