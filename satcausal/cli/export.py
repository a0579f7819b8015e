"""The `export` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import Outputs, check_outputs, deliver, given
from satcausal.core.errors import InputError

Repeated = Annotated[list[str] | None, Parameter(negative="")]


def export(
    source: Path,
    /,
    *,
    output: Outputs = None,
    status: Repeated = None,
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
    min_support
        Keep the edges and marks with at least this support.
    around
        Keep the edges at this variable. Repeatable.
    member
        Take one fitting DAG, with hidden causes as nodes, as DoWhy needs.
    time_limit
        Seconds for finding the member.
    format
        Of the source, if its suffix does not say: dagitty, tetrad, dot, gml or edges. For a matrix: adjacency (the
        row is the cause), amat.cpdag (the column is), amat.pag or causal-learn.
    kind
        Of another tool's graph: dag, cpdag or pag.
    """
    check_outputs(output, satcausal.Result, None, source)
    if member and (status or min_support is not None):
        raise InputError("A member is one whole graph, with no status or support. Leave out the filter, or --member.")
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
    result = result.filter(**given(status=statuses, min_support=min_support, around=around))
    deliver(result, output, result.notes)
