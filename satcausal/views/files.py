"""A result's output formats, by suffix. The API adds the report, which needs the questions too."""

from functools import partial

from satcausal.core.errors import InputError
from satcausal.core.saving import Format
from satcausal.records.record import Record
from satcausal.records.result_file import to_json
from satcausal.views import drawing
from satcausal.views.edge_filter import is_filtered
from satcausal.views.formats import dagitty, dot, edge_table, networkx_graph, pcalg, tested, tetrad
from satcausal.views.text import summary


def _result_file(record: Record) -> str:
    if is_filtered(record):
        raise InputError(
            "A filtered result cannot be saved as .json, where a pair that is left out counts as absent. "
            "Save the whole result, or choose another format."
        )
    return to_json(record)


FORMATS = {
    ".json": Format(_result_file),
    ".txt": Format(lambda record: summary(record, whole=True) + "\n"),
    **{
        f".{form}": Format(partial(drawing.picture, form=form), drawing.losses, check=dot.graphviz)
        for form in ("svg", "png", "pdf")
    },
    ".dot": Format(dot.write, dot.losses),
    ".gv": Format(dot.write, dot.losses),
    ".csv": Format(edge_table.write, edge_table.losses),
    "tests.csv": Format(tested.write, tested.losses),
    ".amat.csv": Format(pcalg.write, pcalg.losses),
    ".dagitty": Format(dagitty.write, dagitty.losses),
    ".tetrad": Format(tetrad.write, tetrad.losses),
    ".tetrad.txt": Format(tetrad.write, tetrad.losses),
    ".gml": Format(networkx_graph.write, networkx_graph.losses),
}
