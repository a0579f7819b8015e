"""How often invariant_causes names only true causes, and how many it finds."""

from typing import Any

from experiments.publish import publish
from tests.questions.shifted_cases import one_run

FIRST_SEED, RUNS = 1000, 60
CASES: dict[str, dict[str, Any]] = {
    "Linear": {},
    "100 rows": {"rows": 100},
    "30 variables": {"variables": 30},
    "Discrete": {"model": "discrete"},
    "Curved": {"model": "nonlinear", "variables": 5},
    "Three hidden causes": {"confounders": 3},
}


def measure(name: str) -> dict[str, str]:
    runs = [one_run(seed, **CASES[name]) for seed in range(FIRST_SEED, FIRST_SEED + RUNS)]
    recall = sum(len(found & direct) for found, direct, _ in runs) / sum(len(direct) for _, direct, _ in runs)
    return {
        "Case": name,
        "Runs with only direct causes": f"{sum(found <= direct for found, direct, _ in runs)} of {RUNS}",
        "With only causes": f"{sum(found <= causes for found, _, causes in runs)} of {RUNS}",
        "Share of direct causes found": f"{recall:.2f}",
    }


def main() -> None:
    publish("interventions.md", "invariance", list(map(measure, CASES)))


if __name__ == "__main__":
    main()
