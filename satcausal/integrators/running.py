"""Running an integrator by its name: what it may be given, and what every record gets."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from satcausal.core.errors import InputError
from satcausal.core.memory import check_pairs
from satcausal.core.options import honoured, method_options, pick
from satcausal.core.phrases import listed
from satcausal.core.run import Run
from satcausal.core.saving import check_place
from satcausal.independence.reporting import Retester, assumed
from satcausal.integrators.methods import INTEGRATORS, PAG_INTEGRATORS
from satcausal.records.methods import METHODS
from satcausal.records.record import Record, stamp
from satcausal.records.result_file import is_saved_result, read_record
from satcausal.studies.design import refuse_selection
from satcausal.studies.inputs import inputs_of
from satcausal.studies.loading import load_studies
from satcausal.studies.prepared import StudySet

BYTES_A_PAIR = 40
"""The least that the tests, separations and candidate edges of an ordered pair take together."""


def run_integrator(studies: Any, method: str, knowledge: Any, run: Run, options: Mapping[str, Any]) -> Record:
    integrator = resolve_name(pick(method, INTEGRATORS))
    if pags := given_pags(studies, method):
        integrator = resolve_name(PAG_INTEGRATORS[method])
        own = honoured(f"{method} on PAGs", integrator, options)
        return stamp(integrator(pags, knowledge, run, **own), run, own | run.limits)
    testing, own = method_options(method, integrator, options)
    if facts := own.get("facts"):
        check_place(facts, inputs_of(studies, knowledge))
    loaded = load_for(method, studies, knowledge, run)
    check_pairs(len(loaded.variables), BYTES_A_PAIR)
    with threadpool_limits(1):  # on small matrices BLAS's threads only wait, and on a busy machine for very long
        record = integrator(loaded, run, testing, **own)
    record.assumptions += assumed(loaded.studies, (study.test for study in record.studies))
    record.retest = Retester(loaded.studies, testing)
    return stamp(record, run, testing.settings | own | run.limits, loaded.notes)


def load_for(method: str, studies: Any, knowledge: Any, run: Run) -> StudySet:
    loaded = load_studies(studies, knowledge, run=run)
    if not METHODS[method].selection:
        refuse_selection(loaded.studies, f"the method {method!r}")
    return loaded


def given_pags(studies: Any, method: str) -> list[Record]:
    """The records, if the studies are results or saved results; empty if they are data."""
    sources: Sequence[Any] = studies if isinstance(studies, list | tuple) else [studies]
    takes_pags = method in PAG_INTEGRATORS
    held = [
        read_record(source) if takes_pags and is_saved_result(source) else getattr(source, "record", None)
        for source in sources
    ]
    found = [record for record in held if isinstance(record, Record)]
    if found and (not takes_pags or len(found) < len(sources)):
        raise InputError(
            f"Results can be joined only by the method {listed(list(map(repr, PAG_INTEGRATORS)), 'or')}, "
            "and not mixed with data. Give the studies."
        )
    return found
