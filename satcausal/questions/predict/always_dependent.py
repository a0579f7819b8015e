"""The pairs never measured together that every fitting graph of a result makes dependent."""

from contextlib import suppress

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Walks
from satcausal.integrators.listing.equivalent_mags import any_mag
from satcausal.integrators.listing.limits import OutOfTime, check_clock
from satcausal.integrators.listing.marginals import numbered
from satcausal.integrators.listing.pairs import measured_together
from satcausal.records.findings import Finding
from satcausal.records.predictions import Forecast, Prediction
from satcausal.records.record import Record
from satcausal.solver.kept import Kept

Pair = tuple[int, int]


def always_dependent(record: Record, run: Run) -> Forecast:
    """Dependent means connected given nothing, in the system with no intervention."""
    names = record.variables
    measured = np.isin(names, [name for study in record.studies for name in study.measured])
    apart = ~measured_together(names, [study.measured for study in record.studies]) & measured & measured[:, None]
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
    if not (fits := engine.solve([], run).fits):
        if fits is False:
            raise _nothing_fits(record)
        return set(), pairs
    engine.make_home()
    left, proven = _connected(engine.graph, pairs), set()
    for done, (a, b) in enumerate(queue := sorted(left)):
        run.report("Looking for graphs that leave a pair independent", done, len(queue))
        if (a, b) not in left or run.expired:
            continue
        engine.go_home()
        independent = Finding("independent", (record.variables[a], record.variables[b]))
        fits = engine.solve([engine.literal(independent)], run).fits
        if fits:
            left = _connected(engine.graph, left)
        elif fits is False:
            proven.add((a, b))
    return proven, left - proven


def _read_the_list(record: Record, pairs: set[Pair], run: Run) -> tuple[set[Pair], set[Pair]]:
    if record.none_fits:
        raise _nothing_fits(record)
    with suppress(OutOfTime):
        for edges in record.graphs:
            check_clock(run)
            if mag := any_mag(numbered(edges, record.variables), run):  # a PAG's MAGs have the same connections
                pairs = _connected(mag, pairs)
        if record.complete:
            return pairs, set()
    return set(), pairs


def _nothing_fits(record: Record) -> InputError:
    return InputError(f"No graph fits this result of {record.method!r}, so it predicts nothing. Run 'combine' instead.")
