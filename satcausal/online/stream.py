"""Following a stream whose structure changes."""

import os
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import Testing, pick, plain_values
from satcausal.core.phrases import few_of
from satcausal.core.run import Progress, Run
from satcausal.core.saving import Answer, Format, Inputs
from satcausal.independence.choose import CORRELATION_TESTS, DISCRETE_TESTS, TESTS, restored_test
from satcausal.independence.reporting import assumed_shapes
from satcausal.learners.whole.learning import describe_study
from satcausal.online.chunks import Chunk, chunk_of
from satcausal.online.detectors import WindowDetector
from satcausal.online.methods import METHODS, PLUG_IN, method_named
from satcausal.online.relearning import STUDY, Learner, PlugIn
from satcausal.online.settings import Settings, checked_settings
from satcausal.online.state import State, read_state, state_text
from satcausal.online.tracker import Tracker, is_too_early
from satcausal.records.changes import Change, Event, Timeline, event_json
from satcausal.records.record import Record, Regime, stamp
from satcausal.records.result_file import plain
from satcausal.studies.inputs import inputs_of
from satcausal.studies.knowledge import Knowledge, read_knowledge, refuse_contradictions
from satcausal.tables.cells import clean
from satcausal.tables.study import Study

ASSUMPTION = "Between changes, the rows are independent draws from one linear model with roughly normal errors."
WITH_CATEGORIES = "Between changes, the rows are independent draws from one distribution."
SERIAL_LIMIT = 1.8
"""Sums of rows that vary this much more than those of independent rows earn a note."""
_FOR_SEARCHES = ("test", "max_depth", "knowledge", "time_limit", "jobs")


class Stream(Answer):
    """The state of an online learner, and its steps. `OnlineLearner` describes the parameters."""

    formats: ClassVar = {"": Format(state_text)}  # JSON, under any name

    def __init__(
        self, names: Iterable[str], method: str | PlugIn = "ofci", *, progress: Progress | None = None, **options: Any
    ) -> None:
        if not callable(method):
            pick(method, METHODS)
        settings = stream_settings(names, PLUG_IN if callable(method) else method, options)
        self._open(State.start(settings), method if callable(method) else None, options.get("test", "auto"), progress)
        self.inputs = inputs_of(None, options.get("knowledge"))

    def _open(self, state: State, plug_in: PlugIn | None, test: str | type, progress: Progress | None) -> None:
        self.state, self._loaded_from = state, Inputs()
        self._tracker = Tracker(state, Learner(state.settings, Testing(test, state.settings.alpha), plug_in, progress))
        self._asked: Change | None = None

    def update(self, rows: Any, labels: Any = None) -> list[Event]:
        """Take in one row or many, and return what happened: each `Change`, `Relearned` graph and `Skipped` row.

        Parameters
        ----------
        rows
            A list or an array, matched by position; or a dict or a data frame, matched by name.
        labels
            A date or other label for each row, or the column that holds them. By default, a column named "date" or
            an index of dates.
        """
        if not isinstance(rows, Chunk):
            rows = chunk_of(rows, self.names, labels, self.state.settings.categorical)
        return self._tracker.feed(rows)

    def _record(self) -> Record:
        state, settings, run = self.state, self.state.settings, Run()
        if not state.used:
            why = f" (row {first[0].row:,}: {first[0].reason})" if (first := state.first_skipped) else ""
            raise InputError(
                f"The stream has no usable rows yet{why}. Give it some first, and name any labels as categorical."
            )
        now = self._tracker.current()
        if state.changes:
            self._asked = self._tracker.last_change(now)
        record, size = now.record, now.stretch.sample_size
        regime = Regime(STUDY, record.variables, rows=size, test=now.test.name if now.test else None)
        untested = tuple(name for name in self.names if name not in record.variables)
        if not settings.capabilities.is_plug_in:
            describe_study(record, regime, Knowledge(**settings.knowledge), untested)
            record.assumptions += (
                [*assumed_shapes([regime.test]), WITH_CATEGORIES] if state.categories else [ASSUMPTION]
            )
        record.complete &= not is_too_early(state)
        record.stream = {"rows": state.rows, "changes": plain(list(map(event_json, self.changes)))}
        shown = settings.model_dump(exclude={"variables", "method"}, exclude_none=True)
        shown |= {"test": regime.test or settings.test, "alpha": self._tracker.learner.testing.level}
        return stamp(record, run, shown, stream_notes(state))

    @property
    def changes(self) -> list[Change]:
        """An entry for each alarm. Its edges are filled in at the next relearning, and revised at later ones."""
        changes, asked = list(self.state.changes), self._asked
        if asked and asked.row == changes[-1].row and (asked.relearned or 0) >= (changes[-1].relearned or 0):
            changes[-1] = asked
        return changes

    @property
    def names(self) -> tuple[str, ...]:
        return self.state.settings.variables

    @property
    def rows(self) -> int:
        """How many were offered, skipped ones included."""
        return self.state.rows

    @property
    def skipped(self) -> int:
        return self.state.skipped

    @property
    def sample_size(self) -> float:
        """The effective number of rows behind `mean` and `covariance`."""
        return self.state.estimate.size

    @property
    def mean(self) -> np.ndarray:
        """NaN for a categorical variable."""
        return np.where(self._is_number, self.state.estimate.mean[self.state.settings.ranks], np.nan)

    @property
    def covariance(self) -> np.ndarray:
        """Weighted, with the sum of the weights as its divisor. NaN for a categorical variable."""
        ranks, numbers = self.state.settings.ranks, self._is_number
        return np.where(np.outer(numbers, numbers), self.state.estimate.covariance()[np.ix_(ranks, ranks)], np.nan)

    @property
    def _is_number(self) -> list[bool]:
        return [name not in self.state.settings.categorical for name in self.names]

    @property
    def timeline(self) -> Timeline:
        return self.state.timeline

    def as_study(self, name: str | None = None) -> Study:
        """The current estimate, for `integrate`, which also takes the learner itself."""
        if self.sample_size < len(self.names) + 4:
            raise InputError(
                f"The stream's estimate rests on {int(self.sample_size)} rows, which is too few for a study. "
                f"Give it {len(self.names) + 4} or more since the last change."
            )
        if table := self._tracker.kept(self.state.estimate):
            return Study(table, name=name)
        data = self._tracker.learner.correlations(self.state.estimate, int(self.sample_size))
        return Study(name=name, correlations=data.values, names=data.names, n=data.rows)

    @property
    def _saved(self) -> State:
        return self.state

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        method: PlugIn | None = None,
        *,
        test: type | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Go on from a saved state. A plug-in or a test class of your own cannot be saved, so give it again."""
        state = read_state(path)
        saved = state.settings.capabilities
        if saved.is_plug_in and not callable(method):
            raise InputError(
                f"{path}: this stream ran with a plug-in. Load it in Python, with that function as method."
            )
        if not saved.is_plug_in and method is not None:
            raise InputError(f"{path}: this stream runs {state.settings.method!r}. Leave out method.")
        learner = cls.__new__(cls)
        learner._open(state, method, restored_test(state.settings.test, test, str(path)), progress)
        learner._loaded_from = inputs_of(None, path)
        return learner

    def __repr__(self) -> str:
        return (
            f"<OnlineLearner ({self.state.settings.method}) of {len(self.names):,} variables: {self.rows:,} rows, "
            f"{self.skipped:,} skipped, {len(self.state.changes):,} changes>"
        )


def stream_settings(names: Iterable[str], method: str, options: dict[str, Any]) -> Settings:
    if isinstance(names, str | os.PathLike) or not isinstance(names, Iterable):
        raise InputError(f"names is {names!r}. Give a list of the variables' names, and pass the rows to update.")
    variables, chosen = tuple(map(clean, names)), method_named(method)
    for name in _FOR_SEARCHES:
        if chosen.is_plug_in and name in options:
            raise InputError(f"A plug-in cannot honour {name!r}. Leave it out, or set it inside the function.")
        if not chosen.tests and name in options and name not in ("knowledge", "time_limit"):
            raise InputError(f"The method {method!r} makes no tests, so it cannot honour {name!r}. Leave it out.")
    knowledge = read_knowledge(options.get("knowledge"), variables)
    refuse_contradictions(knowledge)
    testing, _ = Testing.split(options)
    settings = checked_settings(
        plain_values(options)
        | {"test": testing.settings["test"], "variables": variables, "method": method, "knowledge": knowledge.stated()}
    )
    _check_test(testing.test, settings)
    return settings


def _check_test(test: str | type, settings: Settings) -> None:
    """Now, rather than when the first graph is due."""
    if not settings.categorical:
        if test not in ("auto", "fisher-z") and getattr(test, "needs_rows", True):
            raise InputError(
                f"test is {settings.test!r}, but a stream of numbers keeps no rows. Give 'fisher-z', or leave it out."
            )
    elif isinstance(test, str) and test != "auto":
        if test not in TESTS:
            raise unknown("test", test, ["auto", *TESTS])
        has_numbers = len(settings.categorical) < len(settings.variables)
        if TESTS[test].name in CORRELATION_TESTS or (has_numbers and test in DISCRETE_TESTS):
            raise InputError(f"The test {test!r} does not suit all of these columns. Give 'mixed', or leave it out.")


def stream_notes(state: State) -> tuple[str, ...]:
    settings, estimate, notes = state.settings, state.estimate, []
    size = int(min(estimate.size, settings.most_kept) if state.categories else estimate.size)
    if state.changes:
        weak = " Weak edges may be missing until more have come." if estimate.size < settings.settling else ""
        notes.append(
            f"The stream last changed near row {state.changes[-1].row:,}, "
            f"and the graph rests on about {size:,} rows.{weak}"
        )
    if size < int(estimate.size):
        notes.append(f"The graph uses the latest {settings.most_kept:,} rows. Raise kept_rows to find weaker edges.")
    if is_too_early(state):
        notes.append("There are too few rows to tell a missing edge from a weak one, so the graph is not complete.")
    if settings.tests_with_row_count and state.used > 1.1 * estimate.size:  # more than a tenth too many
        notes.append(f"The tests were told of all {state.used:,} rows, as published, so expect false edges.")
    if state.skipped:
        first = state.first_skipped[0]
        notes.append(f"Rows skipped: {state.skipped:,} of {state.rows:,}. First at row {first.row:,}: {first.reason}.")
    if determined := [name for name, is_so in zip(settings.watched, estimate.determined(), strict=True) if is_so]:
        notes.append(f"Other variables determine {few_of(determined)}, so not all of them can be tested. Drop one.")
    if isinstance(state.detector, WindowDetector) and state.detector.serial_dependence > SERIAL_LIMIT:
        remedy = "Thin the stream" if settings.difference else "Take differences, or thin the stream"
        notes.append(f"Rows resemble the rows before them, which makes false edges likelier. {remedy}.")
    return tuple(notes)
