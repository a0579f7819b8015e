"""The pairs never measured together that every fitting graph of a result makes dependent."""

from bisect import bisect_left
from contextlib import suppress

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.equivalent_mags import any_mag
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.graphs.partial_mag import Stopped, take_step
from satcausal.graphs.separation import Walks
from satcausal.records.findings import Finding
from satcausal.records.predictions import Forecast, Prediction
from satcausal.records.record import Record, measured_together
from satcausal.solver.assumptions import backbone
from satcausal.solver.kept import Kept


def always_dependent(record: Record, run: Run) -> Forecast:
    """Dependent means connected given nothing, in the system with no intervention."""
    names = record.variables
    together = measured_together(names, record.studies)
    measured = together.diagonal() > 0
    apart = (together == 0) & measured & measured[:, None]
    pairs = {(a, b) for a, b in np.argwhere(np.triu(apart)).tolist()}
    if record.capabilities.basis == "ranked-findings":
        proven, unsettled = _ask_the_solver(record, pairs, run)
    elif record.capabilities.basis == "pag-list":
        proven, unsettled = _read_the_list(record, pairs, run)
    else:
        raise InputError(
            f"predict takes a result of combine, csat, ion or iod, and this one is of {record.method!r}. "
            "Run integrate with one of those, or give the studies themselves."
        )
    notes = []
    if unsettled:
        notes.append(f"Not settled for {len(unsettled):,} of the pairs, which may be dependent in every graph too.")
    if not record.complete:
        notes.append("The result itself is incomplete.")
    predictions = [Prediction(names[a], names[b]) for a, b in sorted(proven)]
    return Forecast("every-graph", predictions, len(pairs), not unsettled, notes=notes)


def _connected(graph: MixedGraph, pairs: set[Pair]) -> set[Pair]:
    reached = {a: Walks(graph, 1 << a, passable=-1, colliders=0).reached for a in {a for a, _ in pairs}}
    return {(a, b) for a, b in pairs if reached[a] >> b & 1}


def _ask_the_solver(record: Record, pairs: set[Pair], run: Run) -> tuple[set[Pair], set[Pair]]:
    """Each graph that leaves one pair independent is a counterexample for many others too."""
    if record.is_refuted:
        raise _nothing_fits(record)
    if not record.has_conclusions:  # the run stopped before it had settled which findings to keep
        return set(), pairs
    engine = Kept(record).engine()
    if not (fits := engine.find_example(run)):
        if fits is False:
            raise _nothing_fits(record)
        return set(), pairs
    queue = sorted(_connected(engine.graph, pairs))

    def can_be_independent(pair: Pair) -> bool | None:
        run.report("Looking for graphs that leave a pair independent", bisect_left(queue, pair), len(queue))
        independent = Finding("independent", tuple(record.variables[node] for node in pair))
        return engine.solve([engine.literal(independent)], run).fits

    def independent(waiting: list[Pair]) -> set[Pair]:
        return set(waiting) - _connected(engine.graph, set(waiting))

    can = backbone(can_be_independent, independent, queue, lambda: run.expired)
    return {pair for pair in queue if can.get(pair) is False}, {pair for pair in queue if can.get(pair) is None}


def _read_the_list(record: Record, pairs: set[Pair], run: Run) -> tuple[set[Pair], set[Pair]]:
    if record.none_fits:
        raise _nothing_fits(record)
    with suppress(Stopped):
        for edges in record.graphs:
            take_step(run, len(record.variables))
            if mag := any_mag(
                MixedGraph.from_named(edges, record.variables), run
            ):  # a PAG's MAGs have the same connections
                pairs = _connected(mag, pairs)
        if record.complete:
            return pairs, set()
    return set(), pairs


def _nothing_fits(record: Record) -> InputError:
    return InputError(f"No graph fits this result of {record.method!r}, so it predicts nothing. Run 'combine' instead.")
