"""A batch's grid: read, checked as far as can be before any run, and spread into cases and methods."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from satcausal.api.learn import learn
from satcausal.batches.baselines import JOINS
from satcausal.batches.own_methods import OwnMethod
from satcausal.core.errors import InputError, unknown
from satcausal.core.options import TESTING, keywords
from satcausal.core.saving import Inputs
from satcausal.integrators.methods import INTEGRATORS
from satcausal.learners.whole.methods import FITTERS, LEARNERS
from satcausal.simulation.settings import Design, design_of, validated
from satcausal.simulation.simulate import simulate
from satcausal.simulation.truth import read_truth
from satcausal.studies.inputs import inputs_of
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.loading import load_studies
from satcausal.studies.study_file import parse_toml, read_lines

MAX_RUNS = 200_000
"""Every run's task and row are held in memory."""
_FILES = ("network", "data", "truth")
_CASE_KEYS = {*_FILES, "truth_format", *Design.model_fields} - {"seed", "changes", "changed_edges"}
Settings = dict[str, Any]


class _GridFile(BaseModel, extra="forbid", allow_inf_nan=False):
    seeds: PositiveInt | Annotated[list[NonNegativeInt], Field(min_length=1)] = 1
    time_limit: float = Field(600, gt=0, le=1e8)
    case: list[Settings] = Field(min_length=1)
    method: list[Settings] = Field(min_length=1)


@dataclass(frozen=True)
class Choice:
    """One case or one method. `settings` are as written; `inputs` has whole paths, and `digest` covers their files."""

    label: str
    settings: Settings
    inputs: Settings
    digest: str = ""
    own: OwnMethod | None = None


@dataclass(frozen=True)
class Grid:
    cases: list[Choice]
    methods: list[Choice]
    seeds: list[int]
    time_limit: float

    @property
    def files(self) -> Inputs:
        scripts = [method.own.path for method in self.methods if method.own]
        return inputs_of([case.inputs[key] for case in self.cases for key in _FILES if key in case.inputs], *scripts)

    def runs(self) -> Iterator[tuple[Choice, Choice, int | None]]:
        """Data that are given have no seed, and are run once."""
        for case, method in product(self.cases, self.methods):
            yield from ((case, method, seed) for seed in ([None] if "data" in case.settings else self.seeds))


def read_grid(source: str | os.PathLike[str] | Mapping[str, Any]) -> Grid:
    """From a TOML file, whose paths are relative to it, or from a dict of the same shape."""
    if isinstance(source, Mapping):
        place, folder, content = "the grid", Path(), source
    else:
        place, folder, content = (
            str(source),
            Path(source).parent,
            parse_toml(read_lines(Path(source), []), Path(source)),
        )
    grid = validated(_GridFile, content, place)
    seeds = range(grid.seeds) if isinstance(grid.seeds, int) else list(dict.fromkeys(grid.seeds))
    runs = len(seeds) * sum(map(_combinations, grid.case)) * sum(map(_combinations, grid.method))
    if runs > MAX_RUNS:
        raise InputError(f"{place}: that makes {runs:,} runs, over the limit of {MAX_RUNS:,}. Split the grid.")
    chosen: dict[str, list[Choice]] = {"case": [], "method": []}
    for kind, choices in chosen.items():
        for number, entry in enumerate(getattr(grid, kind), 1):
            try:
                for label, settings in _spread(entry):
                    choices.append((_case if kind == "case" else _method)(label, settings, folder))
            except InputError as error:
                raise InputError(f"{place}, {kind} {number}: {error}") from error
        label, uses = Counter(choice.label for choice in choices).most_common(1)[0]
        if uses > 1:
            raise InputError(f"{place}: the {kind} {label!r} appears {uses} times. Keep one, or name them apart.")
    return Grid(chosen["case"], chosen["method"], list(seeds), grid.time_limit)


def _combinations(entry: Settings) -> int:
    return math.prod(len(value) for value in entry.values() if isinstance(value, list))


def _spread(entry: Settings) -> Iterator[tuple[str, Settings]]:
    """Every combination of the values that are lists, with a label that tells it from the others."""
    name = entry.get("name")
    axes = {key: value if isinstance(value, list) else [value] for key, value in entry.items() if key != "name"}
    if empty := [key for key, values in axes.items() if not values]:
        raise InputError(f"{empty[0]} is an empty list. Give a value, or leave it out.")
    shown = sorted((key for key in axes if name is None or len(axes[key]) > 1), key=lambda key: key != "method")
    for values in product(*axes.values()):
        settings = dict(zip(axes, values, strict=True))
        parts = [
            _word(settings[key]) if key in ("method", "join", "network", "data") else f"{key}={settings[key]}"
            for key in shown
        ]
        yield " ".join(parts if name is None else [str(name), *parts]) or "default", settings


def _word(value: Any) -> str:
    return getattr(value, "__name__", type(value).__name__) if callable(value) else str(value)


def _case(label: str, settings: Settings, folder: Path) -> Choice:
    for key, value in settings.items():
        if key == "seed":
            raise InputError("a case has no seed. Set seeds at the top of the grid.")
        if key not in _CASE_KEYS:
            raise unknown("setting", key, _CASE_KEYS)
        if key in _FILES and not isinstance(value, str | os.PathLike):
            raise InputError(f"{key} is {value!r}. Give the path of a file.")
    paths = {key: (folder / settings[key]).absolute() for key in _FILES if key in settings}
    inputs: Settings = settings | {key: str(path) for key, path in paths.items()}
    digest = hashlib.sha256()
    if "data" in settings:
        if idle := sorted(settings.keys() - {"data", *(("truth", "truth_format") if "truth" in settings else ())}):
            raise InputError(f"{idle[0]} has no effect on data that are given. Leave it out.")
        loaded = load_studies([paths["data"]])
        digest.update("".join(study.sha256 for study in loaded.studies).encode())
        if "truth" in paths:
            read_truth(paths["truth"], settings.get("truth_format")).check_names(loaded.variables, inputs["truth"])
    elif settings.keys() & {"truth", "truth_format"}:
        raise InputError("a simulated case has a truth of its own. Leave truth out, or give data.")
    else:
        design = design_of({key: value for key, value in settings.items() if key != "network"})
        trial: Settings = inputs | {"rows": [1] * len(design.sizes)}
        simulate(**trial)  # to refuse now what would fail each time
    for path in paths.values():
        digest.update(path.read_bytes())
    return Choice(label, settings, inputs, digest.hexdigest())


def _method(label: str, settings: Settings, folder: Path) -> Choice:
    table = {**LEARNERS, **FITTERS, **INTEGRATORS}
    if "method" not in settings:
        raise InputError('method is missing. Add it, as in method = "combine".')
    if own := OwnMethod.named(settings["method"], folder):
        own.check(options := {key: value for key, value in settings.items() if key != "method"})
        written = {"method": _word(settings["method"])} | options
        return Choice(label, written, written, own.digest(), own)
    if (name := str(settings["method"])) not in table:
        raise unknown("method", name, table)
    function: Any = resolve_name(found) if isinstance(found := table[name], str) else found
    offered = (
        {*TESTING, "knowledge", *keywords(function)}
        if name in INTEGRATORS
        else {*keywords(learn), *keywords(function), "join", "threshold"}
    )
    offered -= {"progress"}
    for key in settings.keys() - {"method"}:
        if key == "time_limit":
            raise InputError("time_limit is the same for all methods. Set it at the top of the grid.")
        if key not in offered:
            raise unknown("option", key, offered, name)
    if str(settings.get("join", "stacked")) not in JOINS:
        raise unknown("join", str(settings["join"]), JOINS)
    knowledge, kinds = settings.get("knowledge", {}), [part.name for part in fields(Knowledge)]
    if not isinstance(knowledge, dict):
        raise InputError('knowledge must be a table, as in knowledge = { causes = [["a", "b"]] }.')
    for key in knowledge.keys() - set(kinds):
        raise unknown("kind of knowledge", key, kinds)
    # TOML has no word for None.
    return Choice(label, settings, settings | ({"max_depth": None} if settings.get("max_depth") == "none" else {}))
