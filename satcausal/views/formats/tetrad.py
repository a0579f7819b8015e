"""The text format of Tetrad, which causal-learn also reads and prints."""

import re

from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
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

_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([-<o]-[->o]|\.[-.]\.)\s+(\S+)(?:\s.*)?")


def write(record: Record) -> str:
    names, hidden = _names(record), set(record.hidden)
    nodes = ";".join(f"({names[name]})" if name in hidden else names[name] for name in record.variables)
    lines = ["Graph Nodes:", nodes, "", "Graph Edges:"]
    for number, edge in enumerate(map(forward, record.edges), 1):
        status = "" if edge.status == "present" else f" {edge.status}"
        lines.append(f"{number}. {names[edge.a]} {edge.marks} {names[edge.b]}{status}")
    if has_statuses(record):
        lines += ["", "Graph Attributes:", f"{SUMMARY_TAG}: 1"]
    return "\n".join(lines) + "\n"


def losses(record: Record) -> list[str]:
    return single_graph_losses(record) + renaming_losses(_names(record))


def read(text: str) -> ForeignGraph:
    graph, section = ForeignGraph(), ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        refuse_summary(line.startswith(f"{SUMMARY_TAG}:"))
        if line.endswith(":") and " " in line:
            section = line
        elif line and section == "Graph Nodes:":
            for node in filter(None, map(str.strip, re.split("[,;]", line))):
                hidden = node[0] + node[-1] == "()"
                graph.variables.append(node[1:-1] if hidden else node)
                graph.hidden += graph.variables[-1:] if hidden else []
        elif line and section == "Graph Edges:":
            if not (edge := _EDGE.fullmatch(line)):
                raise InputError(f"line {number}: {line!r} is no edge. Write it as in '1. a --> b'.")
            if "." not in edge[2]:  # Tetrad lists, with dots, the edges that a bootstrap voted down
                graph.edges.append((edge[1], edge[2], edge[3]))
    if not graph.variables:
        raise InputError("no 'Graph Nodes:' section. Give a graph that Tetrad saved as text, or name the format.")
    return graph


def _names(record: Record) -> dict[str, str]:
    # Blanks, commas and semicolons separate; brackets mark hidden and selection nodes.
    return renamed(record.variables, lambda name: re.sub(r"[\s,;]|^[(\[]", "_", plain_text(name)))
