"""The text format of Tetrad, which causal-learn also reads and prints."""

import re

from satcausal.core.errors import InputError, unknown
from satcausal.core.escaping import plain_text
from satcausal.core.phrases import few_of
from satcausal.records.record import Record
from satcausal.views.edge_filter import forward, has_statuses
from satcausal.views.formats.foreign import (
    SUMMARY_TAG,
    ForeignGraph,
    refuse_summary,
    renamed,
    renaming_losses,
    single_graph_losses,
)

_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([-<o]-[->o]|\.[-.]\.)\s+(.+)")
_HIDDEN_TAG = "satcausal_hidden"
"""Tetrad puts a hidden node in brackets, which causal-learn cannot read. Both pass over an attribute."""


def write(record: Record) -> str:
    names = _names(record)
    lines = ["Graph Nodes:", ";".join(names.values()), "", "Graph Edges:"]
    for number, edge in enumerate(map(forward, record.edges), 1):
        status = "" if edge.status == "present" else f" {edge.status}"
        lines.append(f"{number}. {names[edge.a]} {edge.marks} {names[edge.b]}{status}")
    attributes = [f"{SUMMARY_TAG}: 1"] if has_statuses(record) else []
    if hidden := [names[name] for name in record.hidden if name in names]:
        attributes.append(f"{_HIDDEN_TAG}: {';'.join(hidden)}")
    return "\n".join([*lines, *(["", "Graph Attributes:", *attributes] if attributes else [])]) + "\n"


def losses(record: Record) -> list[str]:
    hidden = (
        [f"Tetrad and causal-learn will take the hidden {few_of(record.hidden)} for measured."] if record.hidden else []
    )
    return single_graph_losses(record) + hidden + renaming_losses(_names(record))


def read(text: str) -> ForeignGraph:
    graph, section, known = ForeignGraph(), "", set[str]()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        refuse_summary(line.startswith(f"{SUMMARY_TAG}:"))
        if line.startswith(f"{_HIDDEN_TAG}:"):
            graph.hidden += line.partition(":")[2].strip().split(";")
        elif line.endswith(":") and " " in line and not _EDGE.fullmatch(line):
            section = " ".join(line.lower().split())
        elif line and section == "graph nodes:":
            for node in filter(None, map(str.strip, line.split(";" if ";" in line else ","))):
                special = {"()": graph.hidden, "[]": graph.selected}.get(node[0] + node[-1])
                graph.variables.append(node if special is None else node[1:-1])
                if special is not None:
                    special.append(node[1:-1])
            known.update(graph.variables)
        elif line and section == "graph edges:":
            a, marks, b = _edge(line, known, number)
            if "." not in marks:  # Tetrad lists, with dots, the edges that a bootstrap voted down
                graph.edges.append((a, marks, b))
    if not graph.variables:
        raise InputError("no 'Graph Nodes:' section. Give a graph that Tetrad saved as text, or name the format.")
    return graph


def _edge(line: str, known: set[str], number: int) -> tuple[str, str, str]:
    """causal-learn allows spaces in names, and remarks may follow the second: it is the longest that is a node."""
    if not (edge := _EDGE.fullmatch(line)):
        raise InputError(f"line {number}: {line!r} is no edge. Write it as in '1. a --> b'.")
    starts = [edge[3][: word.end()] for word in re.finditer(r"\S+", edge[3])]
    second = next((start for start in reversed(starts) if start in known), edge[3])
    for name in (edge[1], second):
        if name not in known:
            raise unknown("node", name, known, f"line {number}")
    return edge[1], edge[2], second


def _names(record: Record) -> dict[str, str]:
    # Blanks, commas and semicolons separate; brackets mark hidden and selection nodes.
    return renamed(record.variables, lambda name: re.sub(r"[\s,;]|^[(\[]", "_", plain_text(name)))
