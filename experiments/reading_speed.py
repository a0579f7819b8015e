"""How long studies take to load, and how much memory, each case in a process of its own."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from experiments.publish import publish
from satcausal.studies.loading import load_studies, load_study

# The form, then the studies, rows and columns.
CASES = [
    ("array", 1, 2_000, 1_000),
    ("array", 1, 500, 20_000),
    ("CSV", 5, 1_000, 100),
    ("CSV", 5, 1_000, 850),
    ("CSV", 1, 100_000, 10),
    ("CSV", 1, 1_000_000, 10),
    ("CSV with labels and gaps", 1, 100_000, 10),
    ("CSV with labels and gaps", 1, 1_000_000, 10),
]


def write(path: Path, form: str, values: np.ndarray) -> None:
    row = ",".join(["%.6g"] * values.shape[1])
    lines = [row % tuple(numbers) for numbers in values.tolist()]
    if form != "CSV":
        first = ("low", "high", "NA")
        lines = [f"{first[count % 3]},{line.partition(',')[2]}" for count, line in enumerate(lines)]
    path.write_text("\n".join([",".join(f"V{column}" for column in range(values.shape[1])), *lines]))


def measure(paths: list[Path]) -> tuple[float, int]:
    array = np.load(paths[0]) if paths[0].suffix == ".npy" else None
    start = time.process_time()
    _ = load_studies(paths) if array is None else load_study(array)
    seconds = time.process_time() - start
    # Unlike getrusage, this leaves out the parent's memory.
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return seconds, int(peak.split()[1]) // 1024


def main() -> None:
    rng, table = np.random.default_rng(0), []
    for form, studies, rows, columns in CASES:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"s{study}.{'npy' if form == 'array' else 'csv'}") for study in range(studies)]
            for path in paths:
                values = rng.normal(size=(rows, columns))
                np.save(path, values) if form == "array" else write(path, form, values)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                seconds, megabytes = process.submit(measure, paths).result()
        shape = {"Form": form, "Studies": studies, "Rows": f"{rows:,}", "Columns": f"{columns:,}"}
        table.append(shape | {"CPU seconds": f"{seconds:.2f}", "Peak MB": megabytes})
    publish("tables.md", "reading-speed", table)


if __name__ == "__main__":
    main()
