"""Kill a batch half-way, resume it, and compare its table with an unbroken one: locally and on Dask."""

import tempfile
from pathlib import Path

import satcausal as sc
from experiments.publish import publish
from tests.batches.resuming import cluster, kill_and_resume, write_grid


def main(runs: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        whole, local, remote = (write_grid(Path(folder, f"{name}.toml"), runs) for name in ("whole", "local", "dask"))
        unbroken = sc.batch(whole)
        rows = [{"where": "local, 2 jobs"} | kill_and_resume(local, unbroken, jobs=2)]
        with cluster() as address:
            rows.append({"where": "Dask, 2 workers"} | kill_and_resume(remote, unbroken, scheduler=address))
    publish("batches.md", "resume", rows)


if __name__ == "__main__":
    main()
