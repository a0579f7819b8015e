"""Another tool's graph as a result, to draw, convert or query."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from satcausal.api.result import Result
from satcausal.core.errors import InputError, unknown
from satcausal.studies.inputs import keeps_inputs
from satcausal.tables.cells import clean
from satcausal.tables.text import Delimited, decode, read_bytes
from satcausal.views.formats import edge_table, networkx_graph
from satcausal.views.formats.foreign import ForeignGraph
from satcausal.views.formats.importing import TABLE_READERS, TEXT_READERS, format_of, imported

Made = TypeVar("Made")


@keeps_inputs
def import_graph(source: Any, format: str | None = None, *, kind: str | None = None) -> Result:
    """Read one DAG, CPDAG or PAG.

    Parameters
    ----------
    source
        A file, a networkx graph, or a list of (a, marks, b) or of (cause, effect).
    format
        "dagitty", "tetrad", "dot", "gml", or "edges"; by default, from the suffix. For a matrix: "adjacency" (the
        row is the cause), "amat.cpdag" (the column is), "amat.pag" or "causal-learn".
    kind
        "dag", "cpdag" or "pag". By default, what the file says, or else the first of these that has all its marks.
        In a DAG, each a <-> b becomes a hidden node.
    """
    if kind not in (None, "dag", "cpdag", "pag"):
        raise unknown("kind", str(kind), ["dag", "cpdag", "pag"])
    notes: list[str] = []
    return read_graph(source, format, notes, lambda graph: Result(imported(graph, kind, notes)))


def read_graph(source: Any, format: str | None, notes: list[str], make: Callable[[ForeignGraph], Made]) -> Made:
    """What `make` makes of the graph. An error names the source."""
    if isinstance(source, str | os.PathLike):
        place, read = str(source), _reader(Path(source), format, notes)
    elif hasattr(source, "is_directed") and format is None:
        place, read = "The graph", partial(networkx_graph.from_networkx, source)
    elif isinstance(source, list | tuple) and format is None:
        place, read = "The edges", partial(edge_table.from_list, source)
    else:
        raise InputError("Give the path of a file; or, without a format, a networkx graph or a list of edges.")
    try:
        return make(read())
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _reader(path: Path, format: str | None, notes: list[str]) -> Callable[[], ForeignGraph]:
    name, text = format_of(path, format), decode(read_bytes(path), str(path), notes)
    if name in TEXT_READERS:
        return partial(TEXT_READERS[name], normalize("NFC", text))
    table = Delimited(text.encode(), str(path))
    if not (rows := [list(map(clean, cells)) for _, cells in table.rows()]):
        raise InputError(f"{path}: the file is empty. Give a table with a row of names.")
    return partial(TABLE_READERS[name], rows)
