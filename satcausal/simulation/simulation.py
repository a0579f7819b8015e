"""Simulated studies with their truth: in memory, and as a folder."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.saving import Inputs, check_place, write_whole
from satcausal.simulation.metrics import score
from satcausal.simulation.network import Network, columns
from satcausal.tables.study import Study
from satcausal.tables.table import Table
from satcausal.views.formats.spreadsheet import guarded, to_csv

TRUTH_FORMAT = 1


@dataclass(frozen=True)
class Sample:
    name: str
    table: Table
    intervention: dict[str, str] = field(default_factory=dict)
    baseline: str | None = None
    undeclared: bool = False
    selected_on: tuple[str, ...] = ()

    @property
    def conditions(self) -> dict[str, Any]:
        """As the keys of a study. Types are given because a network's labels may look like numbers."""
        types = {
            name: kind for name, kind in zip(self.table.names, self.table.types, strict=True) if kind == "categorical"
        }
        intervention = "unknown" if self.undeclared and self.intervention else self.intervention
        conditions = {
            "intervention": intervention,
            "baseline": self.baseline,
            "selected_on": list(self.selected_on),
            "types": types,
        }
        return {key: value for key, value in conditions.items() if value}


@dataclass(frozen=True)
class Simulation:
    """What `simulate` returns.

    A stream is one sample. Its `stretches` hold each network with the number of rows before it took over, and
    `network` is the last of them.
    """

    network: Network
    samples: tuple[Sample, ...]
    stretches: tuple[tuple[int, Network], ...] = ()
    inputs: Inputs = field(default=frozenset(), compare=False, repr=False)

    @property
    def studies(self) -> list[Study]:
        """For `integrate`; `learn` takes one of them."""
        return [Study(columns(sample.table), name=sample.name, **sample.conditions) for sample in self.samples]

    @property
    def truth(self) -> dict[str, Any]:
        """The content of truth.json."""
        truth: dict[str, Any] = {"format": TRUTH_FORMAT, "variables": list(self.network.observed), **self.network.truth}
        if targets := {one.name: list(one.intervention) for one in self.samples if one.undeclared and one.intervention}:
            truth["targets"] = targets
        if self.stretches:
            truth["stretches"] = [{"start": start, **network.truth} for start, network in self.stretches]
        return truth

    def score(self, result: Result) -> dict[str, Any]:
        """Counts, precision and recall of a result on these studies."""
        return score(result.record, self.network.truth)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a table for each study, studies.toml and truth.json. Files that differ are kept unless `overwrite`."""
        folder = Path(folder)
        files = {folder / f"{sample.name}.csv": _csv(sample.table) for sample in self.samples}
        files[folder / "studies.toml"] = "\n".join(["# Simulated data.\n", *map(_entry, self.samples)]).encode()
        files[folder / "truth.json"] = f"{json.dumps(self.truth, ensure_ascii=False)}\n".encode()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            at_risk = [path for path, content in files.items() if path.exists() and path.read_bytes() != content]
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be used ({error.strerror}). Choose another folder.") from error
        for path in at_risk:
            check_place(path, self.inputs)
        if at_risk and not overwrite:
            raise InputError(f"{at_risk[0]}: this file would be replaced. Choose another folder, or ask to overwrite.")
        for path, content in files.items():
            write_whole(path, content)

    def __str__(self) -> str:
        truth = self.network.truth
        lines = [
            f"Variables: {len(self.network.observed)}. Directed edges: {len(truth['directed'])}. "
            f"Confounded pairs: {len(truth['confounded'])}."
        ]
        for sample in self.samples:
            targets = "".join(f", {kind} on {name!r}" for name, kind in sample.intervention.items())
            targets += " (declared as unknown)" if targets and sample.undeclared else ""
            targets += f", selected on {' and '.join(sample.selected_on)}" if sample.selected_on else ""
            baseline = f", baseline {sample.baseline}" if sample.baseline else ""
            lines.append(
                f"{sample.name}: {sample.table.rows:,} rows, {len(sample.table.names)} variables{targets}{baseline}"
            )
        lines += [f"The graph changes after row {start:,}." for start, _ in self.stretches[1:]]
        return "\n".join(lines)

    __repr__ = __str__


def _csv(table: Table) -> bytes:
    cells = [
        map(guarded if name in table.levels else _number, column.tolist()) for name, column in columns(table).items()
    ]
    return to_csv(chain([list(map(guarded, table.names))], zip(*cells, strict=True)))


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.8g}"


def _entry(sample: Sample) -> str:
    rename = {guarded(name): name for name in sample.table.names if guarded(name) != name}
    keys = {"name": sample.name, "data": f"{sample.name}.csv"} | ({"rename": rename} if rename else {})
    return "[[study]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in (keys | sample.conditions).items())


def _toml(value: str | list[str] | Mapping[str, str]) -> str:
    if isinstance(value, str | list):
        return json.dumps(value, ensure_ascii=False)  # a JSON string is a TOML string too
    return "{ " + ", ".join(f"{_toml(key)} = {_toml(part)}" for key, part in value.items()) + " }"
