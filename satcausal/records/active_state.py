"""All that an active learner needs to go on after weeks away, and its JSON. It holds no rows of data."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from satcausal.core.errors import InputError
from satcausal.core.saving import write_whole

FORMAT = 1
KIND = "active learner"


@dataclass(frozen=True)
class Experiment:
    """`responded` has each one's log p. A watched variable in neither list was left undecided."""

    variable: str
    responded: dict[str, float]
    unchanged: list[str]
    undecided: list[str]
    rows: int | None = None
    sha256: str = ""


@dataclass(frozen=True)
class Link:
    """An edge that the observations gave. `log_p_per_row` is its strength, by which experiments' power is judged.

    The direction of a `known` edge comes from knowledge, and no experiment overturns it.
    """

    a: str
    marks: Literal["-->", "<--", "---"]
    b: str
    log_p_per_row: float | None = None
    known: bool = False


@dataclass
class ActiveState:
    """`settings` are those of the tests, and `options` the strategy's. Only ODLP has a `target` and `clusters`.

    `ambiguous` holds the triples whose middle the tests could call neither a collider nor a non-collider.
    `variances` are those of the observations, against which an experiment's range of doses is judged.
    """

    method: str
    variables: list[str]
    manipulable: list[str]
    links: list[Link]
    target: str | None = None
    clusters: list[list[str]] = field(default_factory=list)
    ambiguous: list[tuple[str, str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    sha256: str = ""
    notes: list[str] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    variances: dict[str, float] = field(default_factory=dict)


def write_state(state: ActiveState, path: str | os.PathLike[str]) -> None:
    write_whole(path, json.dumps({"kind": KIND, "format": FORMAT} | asdict(state), ensure_ascii=False, indent=1) + "\n")


def read_state(path: str | os.PathLike[str]) -> ActiveState:
    from pydantic import TypeAdapter, ValidationError  # slow to import, and only loading needs it

    remedy = "Give a file that ActiveLearner.save wrote."
    try:
        stored = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as JSON ({error}). {remedy}") from error
    if not isinstance(stored, dict) or stored.get("kind") != KIND or not isinstance(stored.get("format"), int):
        raise InputError(f"{path}: not the state of an active learner. {remedy}")
    if stored["format"] > FORMAT:
        raise InputError(f"{path}: format {stored['format']} is from a later release. Upgrade satcausal.")
    try:
        state = TypeAdapter(ActiveState).validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: damaged at {'.'.join(map(str, first['loc']))} ({first['msg']}). {remedy}") from error
    groups = [
        state.manipulable,
        *state.clusters,
        *map(list, state.ambiguous),
        *([link.a, link.b] for link in state.links),
    ]
    groups += [[done.variable, *done.responded, *done.unchanged] for done in state.experiments]
    groups += [] if state.target is None else [[state.target]]
    if strangers := {name for names in groups for name in names} - set(state.variables):
        raise InputError(f"{path}: damaged, since {min(strangers)!r} is not among its variables. {remedy}")
    return state
