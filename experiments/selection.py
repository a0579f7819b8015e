"""False edges from a case-control sample, with its selection declared and without."""

from typing import Any

import satcausal as sc
from experiments.publish import publish
from tests.integrators.combine.case_control import present, studies

FIRST_SEED, RUNS = 1000, 20


def measure(**design: Any) -> str:
    results = [sc.integrate(studies(seed, **design), support=False) for seed in range(FIRST_SEED, FIRST_SEED + RUNS)]
    likely = sum(result.best is not None and result.probability("gene", "smoking") >= 0.9 for result in results)
    return f"{sum(present(result)[1] > 0 for result in results)} / {likely}"


def main() -> None:
    rows = [
        {"Studies": name, "Undeclared": measure(declared=False, survey=survey), "Declared": measure(survey=survey)}
        for name, survey in (("Case-control alone", False), ("With a survey", True))
    ]
    publish("integration.md", "selection", rows)


if __name__ == "__main__":
    main()
