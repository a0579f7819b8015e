"""LiNGAM: a CPDAG in which noise that is not Gaussian has directed further edges."""

from collections.abc import Iterator

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph, ordered
from satcausal.graphs.rules import Orientation, Triples
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.boss import by_name, class_of
from satcausal.learners.whole.learned import Learned
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Table

LEAST_ROWS = 30


def lingam(study: PreparedStudy, run: Run, *, knowledge: Background = NOTHING) -> Learned:
    """An edge is directed by its noise only where one direction fits and the other plainly does not."""
    from satcausal.fitting.lingam import fit_lingam  # loads numba

    whole = _continuous(study)
    names, node = whole.names, by_name(whole.names)
    table = whole.take(~np.isnan(whole.values).any(axis=1)).select(sorted(names))
    if table.rows < max(LEAST_ROWS, whole.rows / 2):
        raise InputError(
            f"lingam needs {LEAST_ROWS} rows without gaps, and half of all rows. {study.name} has {table.rows:,} "
            f"of {whole.rows:,}. Use 'boss'."
        )
    best, verdicts = fit_lingam(study, table, knowledge.stated, run)
    directed = [(node[a], node[b]) for (a, b), verdict in verdicts.items() if verdict == "forward"]
    misfits = {ordered(node[a], node[b]) for (a, b), verdict in verdicts.items() if verdict == "neither"}
    # A hidden cause also fakes edges and colliders at its effects, so there only an edge's own noise is trusted.
    tainted = {end for pair in misfits for end in pair}
    doubted = {
        ordered(node[a], node[b])
        for (a, b), verdict in verdicts.items()
        if verdict != "forward" and tainted & {node[a], node[b]}
    }

    def by_noise(graph: MixedGraph, triples: Triples) -> Iterator[Orientation]:
        return (Orientation(a, "-->", b, "noise", (a, b)) for a, b in directed if graph.has(a, "---", b))

    learned = class_of(best, names, run, knowledge, hidden=False, rules=[by_noise], doubted=doubted)
    if table.rows < whole.rows:
        learned.notes.append(f"Only the {table.rows:,} rows without gaps were used.")
    if misfits:
        pairs = few_of(sorted(" with ".join(sorted((names[a], names[b]))) for a, b in misfits))
        learned.notes.append(
            f"The noise depends on the cause for {pairs}, as under a hidden cause or a curve. "
            "Those edges get no direction, and the edges beside them only one that their own noise shows."
        )
    if verdicts and not directed and not misfits:
        learned.notes.append("The noise is too near Gaussian, or the rows too few, to direct any edge by it.")
    return learned


def _continuous(study: PreparedStudy) -> Table:
    if not isinstance(table := study.data, Table) or table.weights is not None:
        raise InputError(f"lingam needs rows without weights, which {study.name} lacks. Use 'boss'.")
    if discrete := [name for name, kind in zip(table.names, table.types, strict=True) if kind != "continuous"]:
        raise InputError(f"lingam needs continuous columns. Drop {few_of(discrete)}, or use 'boss'.")
    return table
