"""FCI with the mixed test and default settings on each NHANES cycle."""

import time
from typing import Any

from experiments.publish import SHARED, publish
from satcausal.batches.runner import run_tasks
from satcausal.core.run import Run
from satcausal.independence.choose import make_test
from satcausal.learners.whole.fci import fci
from satcausal.studies.loading import load_study


def learn_cycle(cycle: str) -> dict[str, Any]:
    (study,) = load_study(SHARED / f"data/nhanes/nhanes_{cycle.replace('-', '_')}.csv").studies
    assert study.data is not None
    started = time.process_time()
    test = make_test(study.data, "mixed")
    fci(test, Run())
    spent = time.process_time() - started
    return {
        "rows": study.data.rows,
        "columns tested": test.size,
        "test": test.name,
        "tests": test.count,
        "CPU seconds": round(spent),
        "µs a test": round(spent / test.count * 1e6),
    }


def main() -> None:
    rows = run_tasks(learn_cycle, [{"cycle": "2009-10"}, {"cycle": "2011-12"}])
    publish("tests.md", "speed", [{name: value for name, value in row.items() if name != "seconds"} for row in rows])


if __name__ == "__main__":
    main()
