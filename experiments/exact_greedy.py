"""How much more weight of findings `combine` drops than it has to."""

from typing import Any

import satcausal
from experiments.publish import markdown
from satcausal.batches.runner import run_tasks

CASES = [(variables, seed) for variables, seeds in ((20, 5), (30, 3), (50, 2)) for seed in range(seeds)]
TIME_LIMIT = 30


def compared(variables: int, seed: int) -> dict[str, Any]:
    case = satcausal.simulate(variables=variables, confounders=2, experiments=1, seed=seed)
    record = satcausal.integrate(case.studies, "asp", evidence="findings", time_limit=TIME_LIMIT).record
    lower, loss = record.details["lower_bound"], record.loss
    row = {
        "Variables": variables,
        "Seed": seed,
        "Dropped by `combine`": f"{record.details['greedy_loss']:.1f}",
        "Least possible": f"{loss:.1f}" if record.details["optimal"] else f"between {lower:.1f} and {loss:.1f}",
        "Complete": "yes" if record.complete else "no",
    }
    return {"row": row}


def main() -> None:
    runs = run_tasks(compared, [{"variables": variables, "seed": seed} for variables, seed in CASES])
    print(markdown([run["row"] for run in runs]))


if __name__ == "__main__":
    main()
