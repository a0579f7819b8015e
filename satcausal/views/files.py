"""The table of output formats, by suffix."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from satcausal.core.errors import InputError, unknown
from satcausal.core.escaping import plain_text
from satcausal.core.saving import check_folder, write_whole
from satcausal.records.record import Record
from satcausal.records.result_file import to_json
from satcausal.views import drawing
from satcausal.views.edge_filter import is_filtered
from satcausal.views.formats import dagitty, dot, edge_table, networkx_graph, pcalg, tetrad
from satcausal.views.formats.foreign import optional
from satcausal.views.report.page import report
from satcausal.views.text import summary


class FormatLoss(UserWarning):
    """The file that was written says less than the result, in a way that could mislead."""


class Format(NamedTuple):
    write: Callable[[Record], str | bytes]
    losses: Callable[[Record], list[str]] = lambda record: []
    needs: str = ""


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
    ".html": Format(report),
    **{f".{form}": Format(partial(drawing.picture, form=form), drawing.losses) for form in ("svg", "png", "pdf")},
    ".dot": Format(dot.write, dot.losses),
    ".gv": Format(dot.write, dot.losses),
    ".csv": Format(edge_table.write, edge_table.losses),
    ".amat.csv": Format(pcalg.write, pcalg.losses),
    ".dagitty": Format(dagitty.write, dagitty.losses),
    ".tetrad": Format(tetrad.write, tetrad.losses),
    ".tetrad.txt": Format(tetrad.write, tetrad.losses),
    ".gml": Format(networkx_graph.write, networkx_graph.losses, needs="networkx"),
}


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The longest known suffix, such as ".amat.csv", or else the last one."""
    name = Path(path).name.lower()
    return max(filter(name.endswith, FORMATS), key=len, default=Path(name).suffix)


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse, before a long run, a file that could not be written after it."""
    if (suffix := suffix_of(path)) not in FORMATS:
        raise unknown("suffix", suffix, FORMATS, str(path))
    check_folder(path)
    if Path(path).is_dir():
        raise InputError(f"{path}: this is a folder. Give the name of a file.")
    if FORMATS[suffix].needs:
        optional(FORMATS[suffix].needs)


def write_record(record: Record, path: str | os.PathLike[str]) -> None:
    check_output(path)
    chosen = FORMATS[suffix_of(path)]
    write_whole(path, chosen.write(record))
    if lost := chosen.losses(record):
        warnings.warn(plain_text(f"{path}: {' '.join(lost)}"), FormatLoss, stacklevel=3)
