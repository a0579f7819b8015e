"""Following a stream whose structure changes."""

import os

from satcausal.api.result import Result
from satcausal.core.saving import check_output, write_whole
from satcausal.online.stream import Stream
from satcausal.views import timeline


class OnlineLearner(Stream):
    """Keeps the causal graph of a stream up to date, and says when it changes.

    It stores no rows, unless some columns are `categorical`.

    Parameters
    ----------
    names
        The variables, in the order of an array's columns.
    method
        "docl" (PC), "ofci" (FCI), "fofci" (FCI from the last separating sets), "rfci", "boss" or "boss-fci".
        Or a function of a covariance
        matrix and a sample size, which returns a `Result` or edges such as ("a", "-->", "b").
    progress
        Called, while a graph is learned, with the stage, the steps done and the steps in all.

    Other Parameters
    ----------------
    categorical
        The variables that hold labels or codes. The stream then keeps its latest rows, also in a saved state, and
        `test` is as for `learn`.
    kept_rows
        With categorical variables: the most rows that a graph rests on (10,000).
    alpha, max_depth, knowledge, time_limit, jobs
        As for `learn`, for each graph. With numbers alone the test is Fisher's z, or as `test` a class that
        needs no rows.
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

    def result(self) -> Result:
        """The graph of the rows since the last change. It fills in that change, and alters nothing that follows."""
        result = Result(self._record())
        result.inputs |= self.inputs | self._loaded_from
        return result

    def save_timeline(self, path: str | os.PathLike[str]) -> None:
        """Plot the effective sample size, the Mahalanobis distance and the pooled p-value: .svg, .png or .pdf."""
        settings = self.state.settings
        traces = timeline.Traces(
            self.timeline, self.changes, len(settings.watched), None if settings.forgetting else settings.alarm_level
        )
        write_whole(path, check_output(path, timeline.FORMATS, self.inputs | self._loaded_from).write(traces))
