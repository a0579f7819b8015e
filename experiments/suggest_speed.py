"""The time of one call of `suggest` at 50 variables."""

import time
from typing import Any

import satcausal as sc
from experiments.publish import markdown
from satcausal.batches.runner import run_tasks
from tests.questions.suggest.cases import first_studies, integrated

VARIABLES, UNMEASURED = 50, 0.2
ROWS = None, 1000, 1000


def one_case(seed: int, rows: int | None) -> dict[str, Any]:
    result = integrated(first_studies(VARIABLES, UNMEASURED, seed, rows)[1])
    pair = next((edge.a, edge.b) for edge in result.edges if result.causes(edge.a, edge.b) == "possible")
    calls: dict[str, dict[str, Any]] = {
        "Defaults": {},
        "`panel_size=10`": {"panel_size": 10},
        "A question": {"question": pair},
    }
    row: dict[str, Any] = {"Rows": "exact" if rows is None else f"{rows:,}"}
    for name, options in calls.items():
        start = time.process_time()
        found = sc.suggest(result, **options)
        seconds = time.process_time() - start
        if not found.complete:
            raise RuntimeError(f"{name}: the time ran out")
        row.setdefault("Open claims", found.record.open_claims)
        row[name] = f"{seconds:.1f} s, {f'{len(found[0].counts)} graphs' if found else found.verdict}"
    return {"row": row}


def main() -> None:
    rows = run_tasks(one_case, [{"seed": seed, "rows": rows} for seed, rows in enumerate(ROWS)])
    if failed := [row for row in rows if "error" in row]:
        raise SystemExit(failed[0])
    print(markdown([row["row"] for row in rows]))


if __name__ == "__main__":
    main()
