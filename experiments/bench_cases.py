"""The cases of the integration benchmarks."""

import json
from pathlib import Path
from typing import Any

from experiments.publish import bench_module

DEFAULTS = {"variables": 100, "studies": 5, "rows": 1000, "hidden": 0.15, "degree": 2}


def write_case(folder: Path, seed: int, **shape: Any) -> Path:
    bench_module("make_case").write_case(folder, seed=seed, **DEFAULTS | shape)
    return folder / "studies.toml"


def truth_of(studies: Path) -> dict[str, Any]:
    return json.loads(studies.with_name("truth.json").read_text())
