"""The table of a batch: a row for each run, its summary, and its files."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median
from typing import Any

from pydantic import BaseModel, ValidationError

from satcausal import __version__
from satcausal.batches.journal import as_json
from satcausal.core.errors import InputError, unknown
from satcausal.core.escaping import plain_text
from satcausal.core.saving import check_folder, write_whole
from satcausal.core.tasks import Row
from satcausal.simulation.metrics import ratios
from satcausal.views.formats.spreadsheet import guarded, to_csv
from satcausal.views.text import aligned

FORMAT = 1
PLOTS = (".svg", ".png", ".pdf")
_HEADINGS = {
    "edge_precision": "edge P",
    "edge_recall": "edge R",
    "arrowhead_precision": "head P",
    "arrowhead_recall": "head R",
}


@dataclass(frozen=True)
class BatchTable:
    """`rows` has a dict for each run, which lacks the columns that do not apply to it."""

    rows: list[Row]
    time_limit: float
    version: str = __version__

    @property
    def columns(self) -> list[str]:
        """Labels, then settings, then what was measured."""
        places = {"case": 0, "method": 0, "seed": 0, "case.": 1, "method.": 2, "error": 4}
        names = dict.fromkeys(name for row in self.rows for name in row) | {"error": None}
        return sorted(names, key=lambda name: places.get("".join(name.partition(".")[:2]), 3))

    def groups(self) -> dict[tuple[str, str], list[Row]]:
        """The runs of each case and method."""
        groups = defaultdict(list)
        for row in self.rows:
            groups[row["case"], row["method"]].append(row)
        return dict(groups)

    def summary(self) -> list[Row]:
        """A row for each case and method. Over the runs that did not fail: pooled ratios, mean SHD, median seconds."""
        summary = []
        for (case, method), rows in self.groups().items():
            ended = [row for row in rows if "error" not in row]
            distances = [row["shd"] for row in ended if "shd" in row]
            summary.append(
                {"case": case, "method": method, "runs": len(rows), "failed": len(rows) - len(ended)}
                | {"partial": sum(not row["complete"] for row in ended)}
                | {"against": ", ".join(sorted({row["against"] for row in ended if "against" in row})) or None}
                | ratios(*(row for row in ended if "against" in row))
                | {"shd": fmean(distances) if distances else None}
                | {"seconds": median(row["seconds"] for row in ended) if ended else None}
            )
        return summary

    def save(self, path: str | os.PathLike[str]) -> None:
        """The suffix picks the format: .json (which `load` opens), .csv, or a plot as .svg, .png or .pdf."""
        check_output(path)
        suffix = Path(path).suffix.lower()
        if suffix in PLOTS:
            from satcausal.batches.batch_plot import picture  # needs matplotlib

            write_whole(path, picture(self.groups(), suffix[1:]))
        elif suffix == ".csv":
            columns = self.columns
            write_whole(path, to_csv([columns, *([_cell(row.get(name)) for name in columns] for row in self.rows)]))
        else:
            head = as_json({"format": FORMAT, "kind": "batch", "version": self.version, "time_limit": self.time_limit})
            write_whole(path, head[:-1] + ',\n "rows": [\n  ' + ",\n  ".join(map(as_json, self.rows)) + "]}\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BatchTable":
        remedy = "Give a .json file that a batch saved."
        try:
            stored = json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', error)}). {remedy}") from error
        if not isinstance(stored, dict) or stored.get("kind") != "batch" or not isinstance(stored.get("format"), int):
            raise InputError(f"{path}: not the table of a batch. {remedy}")
        if stored["format"] > FORMAT:
            raise InputError(f"{path}: format {stored['format']} is from a later release. Upgrade satcausal.")
        try:
            _StoredTable.model_validate(stored)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{path}: the table is damaged at {place}. {remedy}") from error
        return cls(stored["rows"], stored["time_limit"], stored["version"])

    def __str__(self) -> str:
        summary = self.summary()
        idle = {"failed": 0, "partial": 0}
        shown = [name for name in summary[0] if name != "case" and any(row[name] != idle.get(name) for row in summary)]
        cells = ([_shown(row[name]) for name in shown] for row in summary)
        heading, *lines = aligned([[_HEADINGS.get(name, name) for name in shown], *cells])
        by_case = defaultdict(list)
        for row, line in zip(summary, lines, strict=True):
            by_case[row["case"]].append(line)
        blocks = ["\n".join([plain_text(case), heading, *lines]) for case, lines in by_case.items()]
        if _HEADINGS.keys() & shown:
            blocks.append(
                "P is precision and R recall, of edges and arrowheads, pooled over the runs that did not fail."
            )
        if failed := [row for row in self.rows if "error" in row]:
            first = f"{failed[0]['method']} on {failed[0]['case']}: {failed[0]['error']}"
            blocks.append(f"{len(failed):,} of {len(self.rows):,} runs failed. The first was {plain_text(first)}")
        return "\n\n".join(blocks)

    __repr__ = __str__


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse, before a long batch, a file that could not be written after it."""
    if (suffix := Path(path).suffix.lower()) not in (".json", ".csv", *PLOTS):
        raise unknown("suffix", suffix, (".json", ".csv", *PLOTS), str(path))
    check_folder(path)
    if suffix in PLOTS and not find_spec("matplotlib"):
        raise InputError(f"{path}: a plot needs matplotlib. Install satcausal[plots].")
    if Path(path).exists() and not (Path(path).is_file() and (suffix in PLOTS or _is_table(path))):
        raise InputError(f"{path}: this exists, and is not from a batch. Choose another name.")


def _is_table(path: str | os.PathLike[str]) -> bool:
    """Data, networks and truths have the same suffixes as a table, and must not be replaced by one."""
    with Path(path).open("rb") as file:
        start = file.read(100)
    return not start or b"case,method,seed," in start or b'"kind": "batch"' in start


class _StoredRow(BaseModel):
    case: str
    method: str
    seconds: float


class _StoredTable(BaseModel):
    version: str
    time_limit: float
    rows: list[_StoredRow]


def _cell(value: Any) -> Any:
    return guarded(value) if isinstance(value, str) else as_json(value) if isinstance(value, list | dict) else value


def _shown(value: Any) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else plain_text(str(value))
