"""Following a stream whose structure changes."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from satcausal.api.learn import _describe as describe
from satcausal.api.options import stamp
from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.options import pick
from satcausal.core.run import Progress, Run
from satcausal.learners.single_study import SingleStudy
from satcausal.online.chunks import Chunk, chunk_of
from satcausal.online.notes import ASSUMPTION, is_too_early, stream_notes
from satcausal.online.relearning import METHODS, STUDY, Learner, PlugIn
from satcausal.online.settings import PLUG_IN, Settings, checked_settings
from satcausal.online.state import State, read_state, write_state
from satcausal.online.tracker import Tracker
from satcausal.records.changes import Change, Event, Timeline, event_json
from satcausal.records.record import Regime
from satcausal.records.result_file import plain
from satcausal.studies.knowledge import Knowledge, read_knowledge
from satcausal.studies.knowledge_checks import refuse_contradictions
from satcausal.tables.cells import clean
from satcausal.tables.study import Study
from satcausal.views.timeline import write_timeline

_FOR_SEARCHES = ("test", "max_depth", "knowledge", "time_limit", "jobs")


class OnlineLearner:
    """Keeps the causal graph of a stream up to date, and says when it changes. It stores no rows.

    Parameters
    ----------
    names
        The variables, in the order of an array's columns.
    method
        "docl" (PC), "ofci" (FCI), "fofci" (FCI from the last separating sets) or "rfci". Or a function of a covariance
        matrix and a sample size, which returns a `Result` or edges such as ("a", "-->", "b").
    progress
        Called, while a graph is learned, with the stage, the steps done and the steps in all.

    Other Parameters
    ----------------
    alpha, max_depth, knowledge, time_limit, jobs
        As for `learn`, for each graph. The test is Fisher's z.
    schedule
        When to relearn: "change" (the default), "probabilistic", "demand", a number of rows, or a list of row numbers.
    settle
        For "change": the rows from an alarm to the first new graph (250, or 5 for each variable if that is more).
    rate, seed
        For "probabilistic": how fast the chance of relearning grows (0.005), and the seed of its draws.
    difference
        Learn from the differences between rows: True or "plain", or "log" for those of their logarithms.
    threshold
        The pooled p-value below which an alarm is raised (1e-5; 0.05 if `published`). 0 turns alarms off.
    outliers
        A lone row that is off by more standard deviations than this (12) is skipped. 0 keeps every row.
    published
        Use the detector and the sample size of the papers, with their weaknesses.
    damping
        If `published`: an alarming row forgets at most one part in this many of the past (3).
    sample_size
        What the tests are given: "effective", or all the "rows" so far.
    forgetting
        In place of a detector, forget this share of the past at every row.
    """

    def __init__(
        self, names: Iterable[str], method: str | PlugIn = "ofci", *, progress: Progress | None = None, **options: Any
    ) -> None:
        settings = stream_settings(names, PLUG_IN if callable(method) else method, options)
        if not callable(method):
            pick(method, METHODS)
        self._open(State.start(settings), method if callable(method) else None, progress)

    def _open(self, state: State, plug_in: PlugIn | None, progress: Progress | None) -> None:
        self.state = state
        self._tracker = Tracker(state, Learner(state.settings, plug_in, progress))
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
        return self._tracker.feed(rows if isinstance(rows, Chunk) else chunk_of(rows, self.names, labels))

    def result(self) -> Result:
        """The graph of the rows since the last change. It fills in that change, and alters nothing that follows."""
        state, settings, run = self.state, self.state.settings, Run()
        if not state.used:
            why = f" (row {first[0].row:,}: {first[0].reason})" if (first := state.first_skipped) else ""
            raise InputError(f"The stream has no usable rows yet{why}. Give it some first.")
        now = self._tracker.current()
        if state.changes:
            self._asked = self._tracker.last_change(now)
        record, size = now.record, now.stretch.sample_size
        test = self._tracker.learner.test(state.estimate, size)
        regime = Regime(STUDY, record.variables, rows=size, test=test.name)
        untested = tuple(name for name in self.names if name not in record.variables)
        if settings.method != PLUG_IN:
            describe(record, SingleStudy(test, regime, Knowledge(**settings.knowledge), set_aside=untested))
            record.assumptions.append(ASSUMPTION)
        record.complete &= not is_too_early(state)
        record.stream = {"rows": state.rows, "changes": plain(list(map(event_json, self.changes)))}
        shown = settings.model_dump(exclude={"variables", "method"}, exclude_none=True)
        return Result(stamp(record, run, shown | {"test": test.name, "alpha": test.alpha}, stream_notes(state)))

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
        return self.state.estimate.mean[self.state.settings.ranks]

    @property
    def covariance(self) -> np.ndarray:
        """Weighted, with the sum of the weights as its divisor."""
        ranks = self.state.settings.ranks
        return self.state.estimate.covariance()[np.ix_(ranks, ranks)]

    @property
    def timeline(self) -> Timeline:
        return self.state.timeline

    def save_timeline(self, path: str | os.PathLike[str]) -> None:
        """Plot the effective sample size, the Mahalanobis distance and the pooled p-value: .svg, .png or .pdf."""
        settings = self.state.settings
        threshold = None if settings.forgetting else settings.alarm_level
        write_timeline(self.timeline, self.changes, len(self.names), threshold, path)

    def as_study(self, name: str | None = None) -> Study:
        """The current estimate, for `integrate`, which also takes the learner itself."""
        if self.sample_size < len(self.names) + 4:
            raise InputError(
                f"The stream's estimate rests on {int(self.sample_size)} rows, which is too few for a study. "
                f"Give it {len(self.names) + 4} or more since the last change."
            )
        data = self._tracker.learner.correlations(self.state.estimate, int(self.sample_size))
        return Study(name=name, correlations=data.values, names=data.names, n=data.rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state as JSON. A kill leaves either the old file or the new one."""
        write_state(self.state, path)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], method: PlugIn | None = None, *, progress: Progress | None = None
    ) -> "OnlineLearner":
        """Go on from a saved state. A plug-in cannot be saved, so give it again as `method`."""
        state = read_state(path)
        saved = state.settings.method
        if saved == PLUG_IN and not callable(method):
            raise InputError(
                f"{path}: this stream ran with a plug-in. Load it in Python, with that function as method."
            )
        if saved != PLUG_IN:
            pick(saved, METHODS)
            if method is not None:
                raise InputError(f"{path}: this stream runs {saved!r}. Leave out method.")
        learner = cls.__new__(cls)
        learner._open(state, method, progress)
        return learner

    def __repr__(self) -> str:
        return (
            f"<OnlineLearner ({self.state.settings.method}) of {len(self.names):,} variables: {self.rows:,} rows, "
            f"{self.skipped:,} skipped, {len(self.state.changes):,} changes>"
        )


def stream_settings(names: Iterable[str], method: str, options: dict[str, Any]) -> Settings:
    if isinstance(names, str | os.PathLike) or not isinstance(names, Iterable):
        raise InputError(f"names is {names!r}. Give a list of the variables' names, and pass the rows to update.")
    variables = tuple(map(clean, names))
    for name in _FOR_SEARCHES:
        if method == PLUG_IN and name in options:
            raise InputError(f"A plug-in cannot honour {name!r}. Leave it out, or set it inside the function.")
    knowledge = read_knowledge(options.get("knowledge"), variables)
    refuse_contradictions(knowledge)
    stated = {kind: groups for kind, groups in vars(knowledge).items() if groups}
    return checked_settings(options | {"variables": variables, "method": method, "knowledge": stated})
