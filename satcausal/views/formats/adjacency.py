"""Graphs as square matrices. The same numbers mean opposite arrows in different tools, so a coding is never guessed."""

import re
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from satcausal.core.errors import InputError
from satcausal.records.record import GraphKind
from satcausal.views.formats.foreign import SUMMARY_TAG, ForeignGraph, refuse_summary
from satcausal.views.formats.spreadsheet import unguarded


class Coding(NamedTuple):
    """`cells` has, for each edge from a to b, the entries [a, b] and [b, a]."""

    cells: dict[str, tuple[int, int]]
    reading: str
    kind: GraphKind | None = None


def _by_marks(tail: int, arrowhead: int, circle: int) -> dict[str, tuple[int, int]]:
    """The code of the mark at a, and of that at b."""
    left, right = {"-": tail, "<": arrowhead, "o": circle}, {"-": tail, ">": arrowhead, "o": circle}
    return {f"{at_a}-{at_b}": (left[at_a], right[at_b]) for at_a in left for at_b in right}


CODINGS = {
    "adjacency": Coding(
        {"-->": (1, 0), "<--": (0, 1), "---": (1, 1)}, "the row is the cause, as in bnlearn and igraph"
    ),
    "amat.cpdag": Coding(
        {"-->": (0, 1), "<--": (1, 0), "---": (1, 1)}, "the column is the cause, as in pcalg", "cpdag"
    ),
    "amat.pag": Coding(
        {marks: (at_b, at_a) for marks, (at_a, at_b) in _by_marks(3, 2, 1).items()},
        "pcalg's 1, 2 or 3 is a circle, arrowhead or tail at the column",
        "pag",
    ),
    "causal-learn": Coding(_by_marks(-1, 1, 2), "-1, 1 or 2 is a tail, arrowhead or circle at the row"),
}
CHOICES = "; ".join(f"{name} ({coding.reading})" for name, coding in CODINGS.items())
_NUMBER = re.compile(r"-?\d+([.,]\d*)?([eE][-+]?\d+)?")


def read(rows: list[list[str]], coding: str | None = None) -> ForeignGraph:
    """A row of names may head it, and then each row may start with its name. Without, they are X1, X2, ..."""
    widest = max(map(_filled, rows))
    rows = [row for row in rows if widest < 3 or _filled(row) > 1]  # not titles and remarks
    while not any(row[0] for row in rows):
        rows = [row[1:] for row in rows]
    while not any(row[-1] for row in rows):
        rows = [row[:-1] for row in rows]
    if len(rows) == len(rows[0]) and all(_code(cell) is not None and cell for cell in rows[0]):
        rows = [[f"X{column + 1}" for column in range(len(rows))], *rows]
    header, body = list(rows[0]), rows[1:]
    corner = header.pop(0).lower() if len(header) == len(body) + 1 else ""
    refuse_summary(SUMMARY_TAG in corner)
    names, cells = [unguarded(name) for name in header], _square(header, body)
    if corner in CODINGS and coding not in (None, corner):
        raise InputError(f"its corner cell says {corner}, not {coding}. Leave out the format.")
    if (coding := coding or corner) not in CODINGS:
        raise InputError(f"a matrix can be read in opposite ways. Give the format: {CHOICES}.")
    marks = {codes: edge for edge, codes in CODINGS[coding].cells.items()}
    graph = ForeignGraph(names, kind=CODINGS[coding].kind)
    for a, b in combinations_with_replacement(range(len(names)), 2):
        if (codes := (_code(cells[a][b]), _code(cells[b][a]))) != (0, 0):
            if codes not in marks:
                raise InputError(
                    f"{names[a]!r} and {names[b]!r} have the codes {cells[a][b]!r} and {cells[b][a]!r}, "
                    f"no edge in {coding}. Check the format: {CHOICES}."
                )
            graph.edges.append((names[a], marks[codes], names[b]))
    if corner not in CODINGS:
        graph.assumptions.append(f"In the matrix, {CODINGS[coding].reading}.")
        example = next(
            (f" So {' '.join(edge)}." for edge in graph.edges if edge[1][0] + edge[1][2] not in ("--", "oo")), ""
        )
        graph.notes.append(f"The matrix was read as {coding}: {CODINGS[coding].reading}.{example}")
    return graph


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _code(cell: str) -> Any:
    """None for text."""
    if _NUMBER.fullmatch(cell := cell.replace("−", "-")):
        return float(cell.replace(",", "."))
    return {"true": 1, "false": 0}.get(cell.lower())


def _square(header: list[str], body: list[list[str]]) -> list[list[str]]:
    size = len(header)
    if len(body) != size or len(set(header)) != size:
        raise InputError(
            f"{len(set(header))} different names head {len(body)} rows. Give a square matrix with a row of names."
        )
    by_name = {row[0]: row for row in body if len(row) > size}
    if by_name.keys() == set(header):
        body = [by_name[name] for name in header]
    for place, (name, row) in enumerate(zip(header, body, strict=True), 1):
        if len(row) < size or "".join(row[:-size]).casefold() not in ("", name.casefold(), str(place), str(place - 1)):
            raise InputError(f"row {place} should hold the {size} codes of {name!r}. Name the rows as the columns.")
    return [row[-size:] for row in body]
