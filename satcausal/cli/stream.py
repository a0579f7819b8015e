"""The `stream` command."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import Flag, MaxDepth, Names, Outputs, given, note


def stream(
    data: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    output: Outputs = None,
    timeline: Path | None = None,
    json: Flag = None,
    state: Path | None = None,
    columns: Names = None,
    drop: Names = None,
    categorical: Names = None,
    kept_rows: int | None = None,
    date: str | None = None,
    decimal: Literal[".", ","] | None = None,
    difference: Flag = None,
    log_difference: Flag = None,
    method: str | None = None,
    test: str | None = None,
    alpha: float | None = None,
    max_depth: MaxDepth = None,
    knowledge: Path | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    schedule: str | None = None,
    settle: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    threshold: float | None = None,
    outliers: float | None = None,
    published: Flag = None,
    damping: float | None = None,
    sample_size: str | None = None,
    forgetting: float | None = None,
) -> None:
    """Follow a stream whose structure changes.

    Parameters
    ----------
    data
        A table with a header. Without one, or with -, rows are read from standard input as they come.
    output
        A file for the last graph, whose suffix picks the format, or a .jsonl file for the changes. Repeatable.
    timeline
        A .svg, .png or .pdf file for a plot of the sample size, the distances and the pooled p-value.
    json
        Print each event as a line of JSON.
    state
        A file to go on from, if it exists, and to save to. Rows of the last input that it has taken are passed over.
    columns
        The variables; by default every column of numbers.
    drop
        Columns to leave out.
    categorical
        Columns of labels or codes. The stream then keeps its latest rows, also in the state file.
    kept_rows
        With categorical columns: the most rows that a graph rests on (10,000).
    date
        The column that labels the rows; by default the first that holds dates.
    decimal
        The decimal mark, where numbers such as 1,234 leave it open.
    difference
        Learn from the differences between rows.
    log_difference
        Learn from the differences of their logarithms.
    method
        docl (PC), ofci (FCI, the default), fofci (FCI from the last separating sets), rfci, boss or boss-fci.
    test
        With categorical columns, as for learn. Without, only fisher-z.
    alpha
        The level of the tests (0.01).
    knowledge
        A TOML file with tiers, causes, does_not_cause, required_edges, forbidden_edges or not_adjacent.
    time_limit
        Seconds for each graph.
    jobs
        How many threads share each search (1).
    schedule
        When to relearn: change (the default), probabilistic, demand, a number of rows, or row numbers as in 500,2000.
    settle
        The rows from an alarm to the first new graph (250, or 5 for each variable if that is more).
    rate
        How fast the probabilistic schedule's chance of relearning grows (0.005).
    seed
        Of the probabilistic schedule.
    threshold
        The pooled p-value below which an alarm is raised (1e-5; 0.05 if published). 0 turns alarms off.
    outliers
        Skip a lone row that is off by more standard deviations than this (12). 0 keeps every row.
    published
        Use the detector and the sample size of the papers, with their weaknesses.
    damping
        If published: an alarming row forgets at most one part in this many of the past (3).
    sample_size
        What the tests are given: effective, or all the rows so far.
    forgetting
        In place of a detector, forget this share of the past at every row.
    """
    options = given(
        locals(), "data", "timeline", "json", "state", "columns", "drop", "date", "decimal", "log_difference"
    )
    if log_difference:
        options["difference"] = "log"
    if schedule and "," in schedule:
        options["schedule"] = [row.strip() for row in schedule.split(",") if row.strip()]
    from satcausal.cli.stream_output import StreamOutput
    from satcausal.online.session import Session, Source

    columns = columns and [*columns, *(name for name in categorical or () if name not in columns)]
    source = Source(None if data == Path("-") else data, columns, drop or [], date, decimal)
    out = StreamOutput(output or [], timeline, bool(json))
    out.check(state, source.path, knowledge)
    Session(satcausal.OnlineLearner, source, state, options, out.show, note, out.finish).run()
