"""All that a stream needs to go on, and its file: JSON, with each array as a compressed .npy in base64."""

import base64
import io
import os
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.saving import json_by_lines, read_stored
from satcausal.online.categories import Categories
from satcausal.online.chunks import Bookmark
from satcausal.online.detectors import Detector, WindowDetector, start_detector
from satcausal.online.estimate import Estimate
from satcausal.online.relearning import Sets, Stretch
from satcausal.online.schedule import Scheduler
from satcausal.online.settings import Settings
from satcausal.records.changes import POINTS, Change, Skipped, Timeline

KIND, FORMAT = "online learner", 2


@dataclass
class State:
    """Arrays have the variables in the order of their names, so that the order of columns cannot matter.

    Attributes
    ----------
    checkpoints
        The estimate at the last two moments when nothing stirred. The older is taken for the time before an alarm.
    previous
        The last row, kept only for taking differences.
    rows, used, skipped
        How many rows were offered, went into an estimate, and were left out.
    before
        The stretch before the last change.
    sets
        The separating sets of the last scheduled graph, kept only for FOFCI.
    categories
        Only if some columns are categorical.
    """

    settings: Settings
    estimate: Estimate
    detector: Detector
    checkpoints: list[Estimate] = field(default_factory=list)
    scheduler: Scheduler = field(default_factory=Scheduler)
    timeline: Timeline = field(default_factory=Timeline)
    previous: np.ndarray | None = None
    label: str | None = None
    rows: int = 0
    used: int = 0
    skipped: int = 0
    first_skipped: list[Skipped] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    before: Stretch | None = None
    sets: Sets = field(default_factory=list)
    bookmark: Bookmark = field(default_factory=Bookmark)
    categories: Categories | None = None

    @classmethod
    def start(cls, settings: Settings) -> "State":
        categories = Categories.start(settings) if settings.categorical else None
        return cls(settings, Estimate.empty(len(settings.watched)), start_detector(settings), categories=categories)


def state_text(state: State) -> str:
    stored = {"kind": KIND, "format": FORMAT} | asdict(state) | {"settings": state.settings.model_dump()}
    return json_by_lines(stored, default=_packed)


def read_state(path: str | os.PathLike[str]) -> State:
    remedy = "Give a file that OnlineLearner.save or `satcausal stream --state` wrote."
    state = read_stored(path, KIND, FORMAT, State, remedy, _unpacked)
    if not _is_consistent(state):
        raise InputError(f"{path}: damaged, since its parts do not fit its settings. {remedy}")
    return state


def _packed(array: np.ndarray) -> dict[str, str]:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return {"npy": base64.b64encode(zlib.compress(buffer.getvalue(), 1)).decode()}


def _unpacked(entry: dict[str, Any]) -> Any:
    if entry.keys() != {"npy"}:
        return entry
    content = io.BytesIO(zlib.decompress(base64.b64decode(entry["npy"])))
    return np.ascontiguousarray(np.load(content, allow_pickle=False), float)


def _is_consistent(state: State) -> bool:
    """The kernels check no bounds, so every array must have the shape that it starts with."""
    settings, timeline = state.settings, state.timeline
    fresh, shape = State.start(settings), (len(settings.variables),)
    estimates = [state.estimate, *state.checkpoints, *([state.before.estimate] if state.before else [])]
    if isinstance(state.detector, WindowDetector):
        estimates.append(state.detector.later)
    pairs: list[tuple[object, object]] = [(estimate, fresh.estimate) for estimate in estimates]
    pairs += [(state.detector, fresh.detector), (timeline, fresh.timeline)]
    return (
        all(type(own) is type(usual) and list(_shapes(own)) == list(_shapes(usual)) for own, usual in pairs)
        and (state.previous is None or state.previous.shape == shape)
        and (state.categories.fits(settings) if state.categories else not settings.categorical)
        and (not state.categories or not state.before or getattr(state.before.rows, "shape", ())[1:] == shape)
        and 0 <= state.rows == timeline.rows <= POINTS * timeline.width
        and bool(state.changes) == (state.before is not None)
    )


def _shapes(part: object) -> Iterator[tuple[int, ...]]:
    return (value.shape for value in vars(part).values() if isinstance(value, np.ndarray))
