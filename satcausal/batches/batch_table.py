"""The table of a batch: a row for each run, its summary, and its files."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any, ClassVar

from satcausal import __version__
from satcausal.batches.journal import as_json
from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.saving import Answer, Format, Inputs, read_stored
from satcausal.core.tasks import Row
from satcausal.simulation.comparison import pooled
from satcausal.views.figures import rendered
from satcausal.views.formats.spreadsheet import guarded, to_csv
from satcausal.views.text import aligned

FORMAT = 1
PLOTS = (".svg", ".png", ".pdf")
_HEADINGS = {
    "edge_precision": "edge P",
    "edge_recall": "edge R",
    "arrowhead_precision": "head P",
    "arrowhead_recall": "head R",
    "edges_called_absent": "denied",
}
_EVERY_ROW: dict[str, Any] = {"case": str, "method": str, "seconds": int | float}


def _plot(table: "BatchTable", form: str) -> bytes:
    from satcausal.batches.batch_plot import draw  # needs matplotlib

    return rendered(draw, table.groups(), form)


@dataclass(frozen=True)
class BatchTable(Answer):
    """`rows` has a dict for each run. A measure that does not apply is None; only a run that failed has an "error"."""

    rows: list[Row]
    time_limit: float
    version: str = __version__
    inputs: Inputs = field(default=frozenset(), compare=False)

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
            distances = [row["shd"] for row in ended if row.get("shd") is not None]
            summary.append(
                {"case": case, "method": method, "runs": len(rows), "failed": len(rows) - len(ended)}
                | {"partial": sum(not row["complete"] for row in ended)}
                | {"against": ", ".join(sorted({row["against"] for row in ended if row.get("against")})) or None}
                | pooled(*ended)
                | {"shd": fmean(distances) if distances else None}
                | {"seconds": median(row["seconds"] for row in ended) if ended else None}
            )
        return summary

    def _json(self) -> str:
        head = as_json({"format": FORMAT, "kind": "batch", "version": self.version, "time_limit": self.time_limit})
        return head[:-1] + ',\n "rows": [\n  ' + ",\n  ".join(map(as_json, self.rows)) + "]}\n"

    def _csv(self) -> str | bytes:
        columns = self.columns
        return to_csv([columns, *([_cell(row.get(name)) for name in columns] for row in self.rows)])

    formats: ClassVar = {".json": Format(_json), ".csv": Format(_csv)} | {
        suffix: Format(partial(_plot, form=suffix[1:]), needs="matplotlib") for suffix in PLOTS
    }

    @classmethod
    def check_output(cls, path: str | os.PathLike[str], inputs: Inputs) -> Format:
        chosen = super().check_output(path, inputs)
        if Path(path).exists() and Path(path).suffix.lower() not in PLOTS and not _is_table(path):
            raise InputError(f"{path}: this exists, and is not from a batch. Choose another name.")
        return chosen

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BatchTable":
        """Open a table that was saved as .json."""
        table = read_stored(path, "batch", FORMAT, cls, remedy := "Give a .json file that a batch saved.")
        for number, row in enumerate(table.rows):
            if damaged := [name for name, kind in _EVERY_ROW.items() if not isinstance(row.get(name), kind)]:
                raise InputError(f"{path}: damaged at rows.{number}.{damaged[0]}. {remedy}")
        return table

    def __str__(self) -> str:
        summary = self.summary()
        idle = {"failed": 0, "partial": 0}
        hidden = {"case", *pooled()} - _HEADINGS.keys()
        shown = [
            name for name in summary[0] if name not in hidden and any(row[name] != idle.get(name) for row in summary)
        ]
        cells = ([_shown(row[name]) for name in shown] for row in summary)
        heading, *lines = aligned([[_HEADINGS.get(name, name) for name in shown], *cells])
        by_case = defaultdict(list)
        for row, line in zip(summary, lines, strict=True):
            by_case[row["case"]].append(line)
        blocks = ["\n".join([plain_text(case), heading, *lines]) for case, lines in by_case.items()]
        if _HEADINGS.keys() & shown:
            blocks.append(
                "P is precision and R recall, of edges and arrowheads, pooled over the runs that did not fail."
                + '\n"denied" is the share of the true edges that were called absent.'
                * ("edges_called_absent" in shown)
            )
        if failed := [row for row in self.rows if "error" in row]:
            first = f"{failed[0]['method']} on {failed[0]['case']}: {failed[0]['error']}"
            blocks.append(f"{len(failed):,} of {len(self.rows):,} runs failed. The first was {plain_text(first)}")
        return "\n\n".join(blocks)

    __repr__ = __str__


def _is_table(path: str | os.PathLike[str]) -> bool:
    """Data, networks and truths have the same suffixes as a table, and must not be replaced by one."""
    with Path(path).open("rb") as file:
        start = file.read(100)
    return not start or b"case,method,seed," in start or b'"kind": "batch"' in start


def _cell(value: Any) -> Any:
    return guarded(value) if isinstance(value, str) else as_json(value) if isinstance(value, list | dict) else value


def _shown(value: Any) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else plain_text(str(value))
