"""Following a stream: each row goes to the detector and the estimate, and the graph is learned again when due."""

import math
from dataclasses import dataclass

import numpy as np

from satcausal.online.categories import as_points
from satcausal.online.chunks import Chunk
from satcausal.online.detectors import SPARE_ROWS, PublishedDetector, WindowDetector, start_detector
from satcausal.online.estimate import Estimate
from satcausal.online.relearning import Learner, Relearning
from satcausal.online.settings import AXES
from satcausal.online.state import State
from satcausal.records.changes import Change, Event, Relearned, Skipped
from satcausal.tables.table import Table

STEP = 128
"""Checkpoints are taken at multiples of this row number, whatever the chunks. It divides the timeline's points."""
LARGEST = 1e100
"""Products of anything larger could overflow."""
SKIPS_KEPT = 5
"""The state keeps the reasons of so many skipped rows, and only counts the rest."""


@dataclass
class Tracker:
    state: State
    learner: Learner

    def __post_init__(self) -> None:
        given = self.state.settings.variables
        self.names = sorted(given)
        self._columns = np.array([given.index(name) for name in self.names])
        self._watched = self.state.settings.watched
        self._categorical = [self.names.index(name) for name in self.state.settings.categorical]

    def feed(self, chunk: Chunk) -> list[Event]:
        events: list[Event] = []
        state, start = self.state, 0
        while start < len(chunk):
            stop = min(len(chunk), start + STEP - state.rows % STEP)
            self._feed_step(chunk, start, stop, events)
            start = stop
            if state.rows % STEP == 0 and state.detector.quiet:
                state.checkpoints = [*state.checkpoints[-1:], state.estimate.copy()]
        return events

    def current(self) -> Relearning:
        """The graph of the estimate as it stands. Asking changes nothing."""
        return self._learn(self.state.estimate)

    def last_change(self, now: Relearning) -> Change:
        state = self.state
        assert state.before is not None
        return self.learner.compared(state.changes[-1], state.before, now.stretch, state.rows)

    def sample_size(self, estimate: Estimate) -> int:
        return self.state.used if self.state.settings.tests_with_row_count else math.floor(estimate.size)

    def kept(self, estimate: Estimate) -> Table | None:
        """The rows behind the estimate or one of its checkpoints, if the stream keeps any."""
        state, size = self.state, math.floor(self.state.estimate.size)
        if state.categories is None:
            return None
        return state.categories.latest(size, state.settings, size - math.floor(estimate.size))

    def _feed_step(self, chunk: Chunk, start: int, stop: int, events: list[Event]) -> None:
        state, settings = self.state, self.state.settings
        raw = np.ascontiguousarray(chunk.values[start:stop].take(self._columns, axis=1), float)
        levels, rows = self._prepared(raw)
        values = self._with_categories(rows, chunk.part(start, stop)) if state.categories else rows
        unusable = [*np.flatnonzero(~(np.abs(values).max(axis=1) <= LARGEST)).tolist(), len(values)]
        readings, done = np.full((len(values), 3), np.nan), 0
        try:
            while done < len(values):
                due = state.scheduler.rows_until_due(state.rows, settings)
                alarm, fault, spoiled = False, None, None
                if done == unusable[0]:
                    taken, fault = (
                        1,
                        chunk.faults.get(start + done) or self._fault(raw[done], rows[done], chunk, start + done),
                    )
                    del unusable[0]
                else:
                    end = min(unusable[0], done + (due or STEP))
                    taken, alarm, wild, spoiled = state.detector.advance(
                        state.estimate, values[done:end], readings[done:end], settings
                    )
                    state.used += (used := taken - (wild is not None))
                    if state.categories:
                        state.categories.keep(rows[done : done + used])
                    if wild is not None:
                        readings[done + taken - 1] = np.nan
                        fault = f"{self._watched[wild]!r} is over {settings.wild_beyond:g} standard deviations off"
                done += taken
                state.rows += taken
                state.label = chunk.labels[start + done - 1] if chunk.labels else None
                line = chunk.lines[start + done - 1] if chunk.lines else None
                if fault:
                    events.append(self._skip(fault, line))
                if spoiled is not None:
                    events.append(self._drop_opening(self._watched[spoiled], line))
                self._attend(alarm, taken == due, events)
        finally:  # a plug-in may fail, and the state must then stand at the row that called it
            state.timeline.add(readings[:done], chunk.labels and chunk.labels[start : start + done])
            if settings.difference and done:
                state.previous = levels[done - 1].copy()

    def _prepared(self, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and what is learned from. A difference across a gap would span two steps, so it is NaN."""
        difference, previous = self.state.settings.difference, self.state.previous
        if not difference:
            return raw, raw
        with np.errstate(all="ignore"):
            levels = np.log(raw) if difference == "log" else raw
            first = np.full(raw.shape[1], np.nan) if previous is None else previous
            return levels, levels - np.vstack([first, levels[:-1]])

    def _with_categories(self, rows: np.ndarray, chunk: Chunk) -> np.ndarray:
        """Write the codes of the labels into `rows`, and return those as the detector sees them."""
        state, (step, first) = self.state, divmod(self.state.rows, STEP)
        assert state.categories is not None
        for column in self._categorical:
            rows[:, column] = state.categories.codes(self.names[column], chunk.categories[self.names[column]])
        # By the number of the row, so that chunks cannot matter.
        noise = np.random.default_rng([state.settings.seed, step, AXES]).normal(
            size=(first + len(rows), len(self._categorical), AXES)
        )
        return as_points(rows, self._categorical, noise[first:])

    def _fault(self, raw: np.ndarray, coded: np.ndarray, chunk: Chunk, place: int) -> str | None:
        """None for a sound row that only lacks a sound one before it."""
        for name, value, code in zip(self.names, raw.tolist(), coded.tolist(), strict=True):
            if self.state.categories and name in chunk.categories:
                if math.isnan(code):
                    return self.state.categories.fault(name, chunk.categories[name][place])
                continue
            if math.isnan(value):
                return f"{name!r} is missing"
            if abs(value) > LARGEST:
                return f"{name!r} is {value:g}, which is no measurement"
            if value <= 0 and self.state.settings.difference == "log":
                return f"{name!r} is {value:g}, which has no logarithm"
        return None

    def _drop_opening(self, name: str, line: int | None) -> Skipped:
        state = self.state
        assert isinstance(state.detector, WindowDetector)
        count = round(state.estimate.size - state.detector.later.size)
        state.estimate, state.detector = state.detector.later, start_detector(state.settings)
        state.used, state.checkpoints = state.used - count, []
        return self._skip(f"{name!r} was far off in the {count} rows that opened this stretch", line, count)

    def _skip(self, reason: str, line: int | None, count: int = 1) -> Skipped:
        state = self.state
        skipped = Skipped(state.rows, state.label, reason, line, count)
        state.skipped += count
        if len(state.first_skipped) < SKIPS_KEPT:
            state.first_skipped.append(skipped)
        return skipped

    def _attend(self, alarm: bool, may_be_due: bool, events: list[Event]) -> None:
        state, detector = self.state, self.state.detector
        if isinstance(detector, PublishedDetector) and detector.calm is not None:
            state.scheduler.calm_since = max(state.scheduler.calm_since, state.rows - detector.calm)
        if alarm:
            self._raise_alarm(events)
        if may_be_due and state.scheduler.is_due(state.rows, detector.log_p, state.settings):
            self._relearn(events)

    def _raise_alarm(self, events: list[Event]) -> None:
        state = self.state
        # The rows just before an alarm already belong to the new stretch.
        clean = next((old for old in state.checkpoints if 4 * old.size >= state.estimate.size), state.estimate)
        ended = self._learn(clean)
        if state.changes:
            self._revise(ended, events)
        state.before = ended.stretch
        state.changes.append(Change(state.rows, state.label))
        events.append(state.changes[-1])
        state.scheduler.calm_since, state.checkpoints = state.rows, []
        if isinstance(state.detector, WindowDetector):
            state.estimate, state.detector = Estimate.empty(len(self._watched)), start_detector(state.settings)

    def _relearn(self, events: list[Event]) -> None:
        state, now = self.state, self.current()
        record, stretch, _ = now
        complete = record.complete and not is_too_early(state)
        events.append(Relearned(state.rows, state.label, stretch.edges, stretch.sample_size, record.tests, complete))
        if state.settings.capabilities.reuses_sets:
            state.sets = stretch.sets
        if state.changes:
            self._revise(now, events)

    def _revise(self, now: Relearning, events: list[Event]) -> None:
        """The last change is announced again only if the edges that came or went are others now."""
        old, new = self.state.changes[-1], self.last_change(now)
        self.state.changes[-1] = new
        if is_news(old, new):
            events.append(new)

    def _learn(self, estimate: Estimate) -> Relearning:
        return self.learner.learn(estimate, self.sample_size(estimate), self.state.sets, self.kept(estimate))


def is_news(old: Change, new: Change) -> bool:
    return old.relearned is None or (old.came, old.went) != (new.came, new.went)


def is_too_early(state: State) -> bool:
    """With so few rows, a missing edge says nothing."""
    return state.estimate.size < len(state.settings.variables) + SPARE_ROWS
