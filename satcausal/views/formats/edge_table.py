"""One row an edge, as CSV or for a data frame."""

import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from satcausal.core.errors import InputError
from satcausal.records.effects import EdgeEffect
from satcausal.records.record import FIELDS, Edge, Record
from satcausal.views.edge_filter import as_read, grouped, is_summary
from satcausal.views.formats.adjacency import CHOICES
from satcausal.views.formats.foreign import ForeignGraph, refuse_summary
from satcausal.views.formats.spreadsheet import guarded, to_csv, unguarded
from satcausal.views.legend import cautions, meaning
from satcausal.views.probable import UNLIKELY, believed

_ENDS = [("a", "b"), ("from", "to"), ("source", "target"), ("parent", "child"), ("cause", "effect")]
_USERS_TEXT = ("a", "b", "given", "meaning", "higher")
_SIZES = ("sign", "size", "size_low", "size_high", "heterogeneity", "higher")


def columns(record: Record) -> list[str]:
    """They depend on the method alone, so that tables of several runs can be stacked."""
    if is_summary(record):
        fitted = (
            [*_for_each_claim("probability"), *_SIZES, "largest_effect", "proved_marks"] if record.posterior else []
        )
        return ["a", "marks", "b", *fitted, *FIELDS, *_for_each_claim("support"), "together", "inseparable", "meaning"]
    return ["a", "marks", "b", "status", "log_p", "given", "meaning"]


def _for_each_claim(measure: str) -> list[str]:
    return [measure, *(f"{measure}_{claim}" for claim in FIELDS[1:])]


def rows(record: Record) -> list[dict[str, Any]]:
    """With probabilities, the most probable come first."""
    edges = chain(*grouped(record).values()) if record.posterior else record.edges
    return [row(edge, record) for edge in edges]


def row(edge: Edge, record: Record) -> dict[str, Any]:
    edge = as_read(edge)
    values = vars(edge) | {f"support_{claim}": edge.support.get(claim) for claim in FIELDS}
    values |= {
        "support": edge.support.get("status"),
        "given": "|".join(edge.given or ()),
        "marks": believed(edge).marks,
        "meaning": meaning(believed(edge), record.graph),
    }
    if record.posterior and edge.probability:
        values |= zip(_for_each_claim("probability"), map(edge.probability.get, FIELDS), strict=True)
        bound = record.posterior.largest_effect(edge.a, edge.b)
        values["largest_effect"] = bound if math.isfinite(bound) and edge.probability["status"] < UNLIKELY else None
        values["proved_marks"] = edge.marks
    values |= zip(_SIZES, _sizes(edge.effect), strict=True)
    return {name: values[name] for name in columns(record)}


def _sizes(effect: EdgeEffect | None) -> tuple[Any, ...]:
    if effect is None:
        return None, None, None, None, None, ""
    higher = "|".join(f"{name}={label}" for name, label in (effect.higher or {}).items())
    return effect.sign, effect.size, effect.low, effect.high, effect.heterogeneity, higher


def write(record: Record) -> bytes:
    cells = ([guarded(value) if name in _USERS_TEXT else value for name, value in one.items()] for one in rows(record))
    return to_csv([columns(record), *cells])


def losses(record: Record) -> list[str]:
    return cautions(record)


def read(rows: list[list[str]]) -> ForeignGraph:
    """Rows above the header are skipped. Without a `marks` column, each row is an arrow."""
    start, header, ends = _header(rows)
    refuse_summary("a_to_b" in header)
    graph = ForeignGraph()
    for number, cells in enumerate(rows[start + 1 :], 1):
        fields = dict(zip(header, map(unguarded, cells), strict=False))
        refuse_summary(fields.get("status") in ("possible", "undecided"))
        a, marks, b = fields.get(ends[0], ""), fields.get("marks", "-->"), fields.get(ends[1], "")
        if not (a and b and re.fullmatch("[-<o]-[->o]", marks)):
            raise InputError(
                f"edge {number}: {f'{a} {marks} {b}'!r} is no edge. Give two names, and marks such as --> or o-o."
            )
        graph.edges.append((a, marks, b))
    if "marks" not in header:
        graph.join_opposite_arrows()
    return graph


def from_list(edges: Sequence[Any]) -> ForeignGraph:
    """Each is (a, marks, b), or (cause, effect)."""
    if not all(isinstance(edge, list | tuple) and len(edge) in (2, 3) for edge in edges):
        raise InputError("each must be (a, marks, b) or (cause, effect).")
    if all(len(edge) == 2 for edge in edges):
        return read([["from", "to"], *([guarded(str(name)) for name in edge] for edge in edges)])
    triples = (edge if len(edge) == 3 else (edge[0], "-->", edge[1]) for edge in edges)
    return read([["a", "marks", "b"], *([guarded(str(a)), str(marks), guarded(str(b))] for a, marks, b in triples)])


def _header(rows: list[list[str]]) -> tuple[int, list[str], tuple[str, str]]:
    for place, cells in enumerate(rows):
        header = [name.lower() for name in cells]
        for ends in _ENDS:
            if set(ends) <= set(header) and ("marks" in header or ends != ("a", "b")):
                return place, header, ends
    raise InputError(
        f"an edge table needs the columns a, marks and b, or from and to. For a matrix, give the format: {CHOICES}."
    )
