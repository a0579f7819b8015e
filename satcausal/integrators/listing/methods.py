"""The integrators `ion`, `iod` and `slpr`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from satcausal.core import effort
from satcausal.core.errors import InputError
from satcausal.core.options import Testing, honoured, method_options, pick, whole_number
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.integrators.listing import marginals
from satcausal.integrators.listing.completion import iod_search
from satcausal.integrators.listing.hitting_sets import ion_search
from satcausal.integrators.listing.limits import (
    DEFAULT_LIMIT,
    MOST_SLPR_VARIABLES,
    check_size,
    refuse_experiment,
)
from satcausal.integrators.listing.listing import Listing, Search
from satcausal.integrators.listing.marginals import Marginals, PairCounts
from satcausal.integrators.running import given_pags
from satcausal.integrators.slpr import Deductions, ancestry_findings
from satcausal.records.record import Record, all_findings
from satcausal.studies.knowledge import Knowledge
from satcausal.studies.loading import load_studies
from satcausal.studies.prepared import StudySet

LISTERS: dict[str, tuple[Callable[[StudySet, Testing, Run], Marginals], Search]] = {
    "ion": (marginals.from_own_pags, ion_search),
    "iod": (marginals.from_pooled_tests, iod_search),
}

SLPR_ASSUMPTIONS = [
    "One acyclic system lies behind all the studies, with no selection bias, and every common cause of two variables "
    "was measured in some study.",
    "SLPR's rules are sound but not complete: 'possible' means that they neither rule the claim out nor prove it.",
]


def ion(studies: StudySet, run: Run, testing: Testing, *, limit: int = DEFAULT_LIMIT) -> Record:
    """Every PAG over all the variables that fits each study's own PAG (Tillman, Danks and Glymour, NIPS 2008)."""
    return list_pags("ion", studies, testing, run, limit).record()


def iod(studies: StudySet, run: Run, testing: Testing, *, limit: int = DEFAULT_LIMIT) -> Record:
    """Every PAG that fits the tests, which are pooled over the studies (Tillman and Spirtes, AISTATS 2011)."""
    return list_pags("iod", studies, testing, run, limit).record()


def ion_from_pags(
    records: Sequence[Record], knowledge: Knowledge | None, run: Run, *, limit: int = DEFAULT_LIMIT
) -> Record:
    """ION on PAGs that FCI learned earlier."""
    return list_from_pags(records, knowledge, run, limit).record()


def open_listing(studies: Any, method: str, knowledge: Any, run: Run, options: Mapping[str, Any]) -> Listing:
    """What the integrator of this name would list, not yet searched."""
    integrator = pick(method, {"ion": ion, "iod": iod})
    if pags := given_pags(studies, method):
        return list_from_pags(pags, knowledge, run, **honoured("ion on PAGs", ion_from_pags, options))
    testing, own = method_options(method, integrator, options)
    return list_pags(method, load_studies(studies, knowledge), testing, run, **own)


def list_pags(method: str, studies: StudySet, testing: Testing, run: Run, limit: int = DEFAULT_LIMIT) -> Listing:
    limit = whole_number("limit", limit, 1)
    check_size(method, len(studies.variables))
    for study in studies.studies:
        refuse_experiment(study, method, studies.variables)
    gather, search = LISTERS[method]
    run = run.bounded(effort.LISTING)
    return Listing(method, gather(studies, testing, run), search, run, limit)


def list_from_pags(
    records: Sequence[Record], knowledge: Knowledge | None, run: Run, limit: int = DEFAULT_LIMIT
) -> Listing:
    limit = whole_number("limit", limit, 1)
    check_size("ion", len({name for record in records for name in record.variables}))
    run = run.bounded(effort.LISTING)
    return Listing("ion", marginals.from_saved_pags(records, knowledge, run), ion_search, run, limit)


def slpr(studies: StudySet, run: Run, testing: Testing) -> Record:
    """The direct causes that each study's PAG leaves, where all common causes are among the variables (Danks 2002)."""
    check_size("slpr", len(studies.variables), MOST_SLPR_VARIABLES)
    for study in studies.studies:
        refuse_experiment(study, "slpr", studies.variables)
        if study.data is None:
            raise InputError(f"Study {study.name!r} holds statements, and 'slpr' needs data. Use the method 'combine'.")
    found = marginals.by_fci(studies, testing, run, _add_ancestry)
    names, counts = found.variables, PairCounts(found)
    deduced = Deductions(names, found.studies, list(all_findings(found)), run)
    complete = found.finished and deduced.finished
    notes = [] if complete else ["The time ran out before the rules were finished. Raise time_limit."]
    return Record(
        "slpr",
        names,
        [
            counts.edge(a, b, deduced.statuses(a, b))
            for a, b in np.argwhere(np.triu(deduced.allowed | deduced.allowed.T)).tolist()
        ],
        complete=complete,
        tests=found.tests,
        conflicts=deduced.conflicts,
        studies=found.studies,
        notes=notes + found.notes(),
        overturned=found.overturned,
        assumptions=SLPR_ASSUMPTIONS.copy(),
        findings=found.findings,
        separations=found.separations,
    )


def _add_ancestry(found: Marginals, pag: MixedGraph, names: Sequence[str], study: str) -> None:
    found.findings += ancestry_findings(pag, names, study)
