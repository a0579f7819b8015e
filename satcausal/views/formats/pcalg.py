"""The two adjacency matrices of the R package pcalg (see its `amatType`), as labelled CSV.

In `amat.pag` a cell holds the mark at its column's variable; in `amat.cpdag`, at its row's. A matrix of zeros and
ones is valid in both, so the coding is written in the corner cell.
"""

from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.record import Record
from satcausal.views.edge_filter import has_statuses
from satcausal.views.formats.adjacency import CODINGS
from satcausal.views.formats.foreign import SUMMARY_TAG, single_graph_losses
from satcausal.views.formats.spreadsheet import guarded, to_csv


def coding_of(record: Record) -> str:
    fits = record.graph in ("dag", "cpdag") and all(edge.marks in CODINGS["amat.cpdag"].cells for edge in record.edges)
    return "amat.cpdag" if fits else "amat.pag"


def matrix(record: Record) -> list[list[int]]:
    codes, position = CODINGS[coding_of(record)].cells, {name: place for place, name in enumerate(record.variables)}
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
