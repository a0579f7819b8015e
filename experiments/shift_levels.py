"""How often the shift test rejects at 0.01, where the mechanism is the same in both studies and where it is not."""

from experiments.publish import publish
from satcausal.batches.runner import run_tasks
from tests.independence.shifts import MECHANISMS, rejections


def main() -> None:
    columns = {"Level, 100 rows": (100, 0.0), "Level, 1,000 rows": (1000, 0.0), "Power, 1,000 rows": (1000, 0.5)}
    table = []
    for mechanism in MECHANISMS:
        tasks = [{"mechanism": mechanism, "rows": rows, "change": change} for rows, change in columns.values()]
        rates = (f"{row['rate']:.3f}" for row in run_tasks(rejections, tasks))
        table.append({"Response": mechanism} | dict(zip(columns, rates, strict=True)))
    publish("interventions.md", "levels", table)


if __name__ == "__main__":
    main()
