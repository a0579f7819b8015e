"""All that an active learner needs to go on after weeks away, and its JSON. It holds no rows of data."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from satcausal.core.errors import InputError
from satcausal.core.saving import read_stored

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


def state_json(state: ActiveState) -> str:
    return json.dumps({"kind": KIND, "format": FORMAT} | asdict(state), ensure_ascii=False, indent=1) + "\n"


def read_state(path: str | os.PathLike[str]) -> ActiveState:
    remedy = "Give a file that ActiveLearner.save wrote."
    state = read_stored(path, KIND, FORMAT, ActiveState, remedy)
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
