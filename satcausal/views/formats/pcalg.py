"""The two adjacency matrices of the R package pcalg (see its `amatType`), as labelled CSV.

In `amat.pag` a cell holds the mark at its column's variable; in `amat.cpdag`, at its row's. A matrix of zeros and
ones is valid in both, so the coding is written in the corner cell, and never guessed.
"""

from itertools import combinations

from satcausal.core.errors import InputError
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.record import Record
from satcausal.views.edge_filter import has_statuses
from satcausal.views.formats.foreign import SUMMARY_TAG, ForeignGraph, refuse_summary, single_graph_losses
from satcausal.views.formats.spreadsheet import guarded, to_csv, unguarded

# For each edge from a to b: the cells [a, b] and [b, a].
CODINGS = {
    "amat.cpdag": {"-->": (0, 1), "<--": (1, 0), "---": (1, 1)},
    "amat.pag": {
        f"{at_a}-{at_b}": (code_b, code_a)
        for code_a, at_a in enumerate("o<-", 1)
        for code_b, at_b in enumerate("o>-", 1)
    },
}


def coding_of(record: Record) -> str:
    fits = record.graph in ("dag", "cpdag") and all(edge.marks in CODINGS["amat.cpdag"] for edge in record.edges)
    return "amat.cpdag" if fits else "amat.pag"


def matrix(record: Record) -> list[list[int]]:
    codes, position = CODINGS[coding_of(record)], {name: place for place, name in enumerate(record.variables)}
    cells = [[0] * len(position) for _ in position]
    for edge in record.edges:
        a, b = position[edge.a], position[edge.b]
        cells[a][b], cells[b][a] = codes[edge.marks][0], codes[mirrored(edge.marks)][0]
    return cells


def write(record: Record) -> bytes:
    names = [guarded(name) for name in record.variables]
    corner = coding_of(record) + (f" {SUMMARY_TAG}" if has_statuses(record) else "")
    return to_csv([[corner, *names], *([name, *cells] for name, cells in zip(names, matrix(record), strict=True))])


def losses(record: Record) -> list[str]:
    hidden = ["The matrix does not say which variables are hidden."] if record.hidden else []
    return single_graph_losses(record) + hidden


def read(rows: list[list[str]], coding: str | None = None) -> ForeignGraph:
    """The first row holds the names. The column of names that R's `write.csv` adds may be there or not."""
    header, body = list(rows[0]), rows[1:]
    corner = header.pop(0) if len(header) == len(body) + 1 else ""
    refuse_summary(SUMMARY_TAG in corner)
    if corner in CODINGS and coding not in (None, corner):
        raise InputError(f"its corner cell says {corner}, not {coding}. Leave out the format.")
    if (coding := coding or corner) not in CODINGS:
        raise InputError(
            "pcalg has two codings, which put the mark at opposite ends. Give the format: amat.pag or amat.cpdag."
        )
    names, size = [unguarded(name) for name in header], len(header)
    if len(body) != size or len(set(names)) != size:
        raise InputError(
            f"{len(set(names))} different names head {len(body)} rows. Give a square matrix with a row of names."
        )
    for place, (name, row) in enumerate(zip(header, body, strict=True), 1):
        if len(row) < size or row[:-size] not in ([], [name], [str(place)]):
            raise InputError(f"row {place} should hold the {size} codes of {name!r}. Order the rows as the columns.")
    cells = [[cell.removesuffix(".0") for cell in row[-size:]] for row in body]
    marks = {(str(there), str(back)): edge for edge, (there, back) in CODINGS[coding].items()}
    graph = ForeignGraph(names, kind="pag" if coding == "amat.pag" else "cpdag")
    for a, b in [*((a, a) for a in range(size)), *combinations(range(size), 2)]:
        if (codes := (cells[a][b], cells[b][a])) != ("0", "0"):
            if codes not in marks:
                raise InputError(
                    f"{names[a]!r} and {names[b]!r} have the codes {codes}, no edge in {coding}. Check the coding."
                )
            graph.edges.append((names[a], marks[codes], names[b]))
    return graph
