"""Pictures of a graph, and where its nodes go."""

import os
import sys
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from rich.cells import cell_len

from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted
from satcausal.records.record import Record
from satcausal.views.edge_filter import GROUPS, grouped
from satcausal.views.formats import dot

MOST_LAYERED = 120
"""Edges up to which causes are drawn above their effects, with curved lines. That layout's time grows steeply."""
MOST_DRAWN = 5000
_LONGEST_SIDE_INCHES = 60


def picture(record: Record, form: str) -> bytes:
    """`form` is "svg", "png" or "pdf"."""
    drawn = _drawn(record)
    if len(drawn.edges) <= MOST_LAYERED and len(record.variables) <= MOST_LAYERED:
        graph, layout = _graphviz(dot.write(drawn)), "dot"
    else:
        graph, layout = _graphviz(dot.write(drawn, positions(record), losses(record))), "nop"
        graph.graph_attr.update(splines="false", outputorder="edgesfirst")
    if form != "svg":
        graph.graph_attr["size"] = _LONGEST_SIDE_INCHES if layout == "nop" else _LONGEST_SIDE_INCHES / 2
    if form == "png":
        graph.graph_attr["dpi"] = 72 if layout == "nop" else 144
    return graph.draw(format=form, prog=layout)


def losses(record: Record) -> list[str]:
    left_out = len(record.edges) - MOST_DRAWN
    return [f"The {counted(left_out, 'least certain edge')} would not fit, and are not drawn."] if left_out > 0 else []


def positions(record: Record) -> dict[str, dot.Point]:
    """Places, in points, from springs along the firmest edges. No two nodes overlap."""
    number = {name: place for place, name in enumerate(record.variables)}
    groups = grouped(record)
    springs = [*groups["present"], *groups["possible"], *groups["undecided"]][: 3 * len(number)]
    links = [f"{number[edge.a]} -- {number[edge.b]}" for edge in springs]
    head = f'graph [mode=sgd, maxiter={40 if len(number) < 300 else 10}, pack=true]; node [label="", shape=point]'
    graph = _graphviz("graph {" + ";".join([head, *map(str, number.values()), *links]) + "}")
    # Springs take quadratic time. The wheel's sfdp, which does not, prints an error on every use.
    graph.layout("neato" if len(number) <= 2000 else "twopi")
    wanted = np.array([graph.get_node(place).attr["pos"].split(",") for place in number.values()], float)
    # Room for the name and for the marks around it.
    rooms = np.array([(60 + 9 * cell_len(plain_text(name)), 70) for name in number], float)
    return dict(zip(number, map(tuple, _spread(wanted, rooms).tolist()), strict=True))


def _spread(wanted: np.ndarray, rooms: np.ndarray) -> np.ndarray:
    """Scale the layout to fit the boxes, and move each along a spiral to the first free place.

    The Graphviz of the wheel lacks its quick way to remove overlaps; the other takes a minute at 1,000 nodes.
    """
    area = 3.5 * rooms.prod(axis=1).sum()
    places = (wanted - wanted.mean(axis=0)) * np.sqrt(area / 6) / max(float(np.sqrt(wanted.var(axis=0).sum())), 1)
    for node in range(1, len(places)):
        x, y = places[:node].T
        width, height = (rooms[:node] + rooms[node]).T / 2
        for first in count(0, 32):
            turns = np.arange(first, first + 32)[:, None]
            tries = places[node] + 12 * turns**0.75 * np.hstack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
            taken = ((np.abs(x - tries[:, :1]) < width) & (np.abs(y - tries[:, 1:]) < height)).any(axis=1)
            if not taken.all():
                places[node] = tries[taken.argmin()]
                break
    return places


def _drawn(record: Record) -> Record:
    """The firmest edges, last so that they lie on top."""
    groups = grouped(record)
    order = sorted(GROUPS, key=lambda group: group == "unmeasured")
    edges = [edge for group in order for edge in groups[group]][:MOST_DRAWN]
    return replace(record, edges=edges if len(edges) <= MOST_LAYERED else edges[::-1])


def _graphviz(source: str) -> Any:
    try:
        import pygraphviz  # slow to import, and needs system libraries
    except ImportError as error:
        raise InputError(f"Graphviz cannot be loaded ({error}). Install that library, or save as .dot.") from error
    _load_fonts(pygraphviz)
    return pygraphviz.AGraph(string=source)


@cache
def _load_fonts(pygraphviz: Any) -> None:
    """The wheel's Fontconfig is older than most systems' font settings, and complains on first reading them."""
    if sys.platform != "linux" or sys.__stderr__ is None:
        return
    with open(os.devnull, "wb") as nowhere, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            pygraphviz.AGraph(string="graph { a }").layout("dot")
        finally:
            os.dup2(stderr.fileno(), 2)
