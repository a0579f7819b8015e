"""The commands that take a saved result."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import (
    Effort,
    Names,
    Outputs,
    ReportFiles,
    Whole,
    check_outputs,
    deliver,
    given,
    progress_on_stderr,
)
from satcausal.core.errors import InputError

Repeated = Annotated[list[str] | None, Parameter(negative="")]


def export(
    source: Path,
    /,
    *,
    output: Outputs = None,
    status: Repeated = None,
    min_probability: float | None = None,
    min_support: float | None = None,
    around: Repeated = None,
    member: Annotated[bool, Parameter(negative="")] = False,
    time_limit: float | None = None,
    format: str | None = None,
    kind: str | None = None,
) -> None:
    """Write a saved result, or another tool's graph, in other formats.

    The suffixes are .html, .svg, .png, .pdf, .txt, .csv, .json, .dot, .dagitty, .tetrad.txt, .amat.csv (pcalg) and
    .gml (networkx, DoWhy). With no output, the summary is printed.

    Parameters
    ----------
    source
        A result (.json), or a graph in one of the last five formats or as an edge table.
    status
        Keep the edges that are present, possible or undecided. Repeatable.
    min_probability
        Keep the edges that are at least this probable, such as 0.9.
    min_support
        Keep the edges and marks with at least this support.
    around
        Keep the edges at this variable. Repeatable.
    member
        Take the best graph, or else one that fits, as a DAG with hidden causes as nodes, as DoWhy needs.
    time_limit
        Seconds for finding the member.
    format
        Of the source, if its suffix does not say: dagitty, tetrad, dot, gml or edges. For a matrix: adjacency (the
        row is the cause), amat.cpdag (the column is), amat.pag or causal-learn.
    kind
        Of another tool's graph: dag, cpdag or pag.
    """
    check_outputs(output, satcausal.Result, None, source)
    if member and (status or min_support is not None or min_probability is not None):
        raise InputError(
            "A member is one whole graph, with no status, probability or support. Leave out the filter, or --member."
        )
    if time_limit is not None and not member:
        raise InputError("--time-limit applies to --member alone. Leave it out.")
    if format is None and source.suffix.lower() == ".json":
        if kind is not None:
            raise InputError(f"{source}: a saved result says its own kind. Leave out --kind.")
        result = satcausal.load(source)
    else:
        result = satcausal.import_graph(source, format, kind=kind)
    if member:
        result = result.member(time_limit=time_limit)
    statuses = status and [word.strip() for words in status for word in words.split(",")]
    result = result.filter(status=statuses, min_probability=min_probability, min_support=min_support, around=around)
    deliver(result, output, result.notes)


def explain(
    result: Path,
    a: str,
    b: str,
    /,
    *,
    about: str = "edge",
    whole: Whole = False,
    output: ReportFiles = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Say why a claim of a saved result holds.

    Parameters
    ----------
    result
        A .json file that integrate or learn saved.
    a
        One variable: for a directed claim, the cause.
    b
        The other.
    about
        edge (of any kind), direct (A --> B), confounded (A <-> B), marks (both directions and confounding) or
        causes (directly or not).
    time_limit
        Seconds. More time can give a shorter list of findings.
    """
    from satcausal.api.reports import Report

    check_outputs(output, Report, result)
    report = satcausal.load(result).explain(a, b, about, time_limit=time_limit, effort=effort)
    deliver(report, output, text=report.text(whole=whole))


def conflicts(
    result: Path,
    /,
    *,
    repairs: int = 0,
    whole: Whole = False,
    output: ReportFiles = None,
    time_limit: float | None = None,
    effort: Effort = 1,
) -> None:
    """Say where the studies clash, and why.

    Parameters
    ----------
    result
        A .json file that integrate or learn saved.
    repairs
        How many other ways of settling each clash to list.
    time_limit
        Seconds. What is not worked out by then is marked so.
    """
    from satcausal.api.reports import Report

    check_outputs(output, Report, result)
    with progress_on_stderr() as progress:
        report = satcausal.load(result).explain_conflicts(
            repairs=repairs, time_limit=time_limit, effort=effort, progress=progress
        )
    deliver(report, output, text=report.text(whole=whole))


def suggest(
    result: Path,
    /,
    *,
    question: Annotated[tuple[str, str] | None, Parameter(negative="")] = None,
    claim: str | None = None,
    panel_size: int | None = None,
    measurable: Names = None,
    manipulable: Names = None,
    max_targets: int | None = None,
    top: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    effort: Effort = 1,
    output: Outputs = None,
) -> None:
    """Rank the studies that could be run next.

    Parameters
    ----------
    result
        A result that integrate saved as JSON.
    question
        Two variables, A and B: rank by whether a study settles if A causes B.
    claim
        What the question is about: causes (the default), edge, confounded or joined.
    panel_size
        The most variables that one study can measure; by default as many as the largest so far.
    measurable
        The variables that can be measured; by default all.
    manipulable
        The variables that can be randomised; by default all that can be measured.
    max_targets
        How many variables one study can randomise (1). With 0, studies only observe.
    top
        How many studies to list (3).
    seed
        Of the sample of graphs (0).
    time_limit
        Seconds, after which the ranking rests on fewer graphs and is marked so.
    """
    options = given(locals(), "result")
    from satcausal.api.suggest import Suggestions

    check_outputs(output, Suggestions, result)
    with progress_on_stderr() as progress:
        suggestions = satcausal.suggest(result, progress=progress, **options)
    deliver(suggestions, output, suggestions.record.notes)
