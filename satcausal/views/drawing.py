"""Pictures of a graph, drawn by Graphviz."""

import subprocess
import sys
from dataclasses import replace

from satcausal.core.errors import InputError
from satcausal.core.phrases import counted
from satcausal.records.record import Record
from satcausal.views.edge_filter import grouped
from satcausal.views.formats import dot
from satcausal.views.placement import positions
from satcausal.views.rows import tiers_of

MOST_LAYERED = 120
"""Edges up to which causes are drawn above their effects, with curved lines. That layout's time grows steeply."""
MOST_DRAWN = 5000
_LONGEST_SIDE_INCHES = 60
# In a process of its own, because Graphviz and its font library print warnings, and keep state between calls.
_DRAW = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
graph.graph_attr.update(setting.split("=") for setting in sys.argv[3:])
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog=sys.argv[2]))
"""


def picture(record: Record, form: str) -> bytes:
    """`form` is "svg", "png" or "pdf"."""
    dot.graphviz()
    drawn = _drawn(record)
    is_small = max(len(dot.drawable(drawn)), len(record.variables)) <= MOST_LAYERED
    if is_small and not tiers_of(record):
        source, layout, settings = dot.source(drawn), "dot", []
    else:
        source, layout = dot.source(drawn, positions(record), losses(record)), "nop"
        settings = [f"splines={is_small}", "outputorder=edgesfirst"]
    if form != "svg":
        settings.append(f"size={_LONGEST_SIDE_INCHES / 2 if is_small else _LONGEST_SIDE_INCHES}")
    if form == "png":
        settings.append(f"dpi={144 if is_small else 72}")
    command = [sys.executable, "-P", "-c", _DRAW, form, layout, *settings]
    done = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise InputError(f"Graphviz could not draw the graph ({reason}). Filter it, or save it as .html.")
    return done.stdout


def losses(record: Record) -> list[str]:
    left_out = len(dot.drawable(record)) - MOST_DRAWN
    return [f"The {counted(left_out, 'least certain edge')} would not fit, and are not drawn."] if left_out > 0 else []


def _drawn(record: Record) -> Record:
    """The firmest edges, last so that they lie on top."""
    groups = grouped(record)
    unexcluded = groups.pop("unexcluded")
    order = sorted(groups, key=lambda group: group == "unmeasured")
    edges = [edge for group in order for edge in groups[group]][:MOST_DRAWN]
    return replace(record, edges=(edges if len(edges) <= MOST_LAYERED else edges[::-1]) + unexcluded)
