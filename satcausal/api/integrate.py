"""Joining several studies."""

from pkgutil import resolve_name
from typing import Any

from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.memory import check_pairs
from satcausal.core.options import honoured, method_options, pick
from satcausal.core.run import Progress, Run
from satcausal.core.saving import check_place
from satcausal.independence.reporting import Retester, assumed
from satcausal.integrators.methods import INTEGRATORS
from satcausal.records.conflicts import is_knowledge
from satcausal.records.methods import METHODS
from satcausal.records.record import Record, stamp
from satcausal.records.result_file import is_saved_result, read_record
from satcausal.studies.design import refuse_selection
from satcausal.studies.inputs import inputs_of, keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.studies.prepared import StudySet
from satcausal.views.sentences import sentence

BYTES_A_PAIR = 40
"""The least that the tests, separations and candidate edges of an ordered pair take together."""


@keeps_inputs
def integrate(
    studies: Any,
    method: str = "combine",
    *,
    knowledge: Any = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Say what holds in every causal graph that fits the studies, what is open, and where they clash.

    Parameters
    ----------
    studies
        A study file, or a list of paths, data frames or `Study` objects. For "ion", also results of FCI.
    method
        "combine", "csat", "sat", "asp", "ion", "iod" or "slpr".
    knowledge
        A `Knowledge`, a dict or a TOML file, added to that of the study file.
    time_limit
        Seconds. What is not settled by then is "undecided", and the result is not `complete`.
    effort
        Multiplies every budget of work. Raise it if the answer ran short.
    progress
        Called with the stage, the steps done and the steps in all.
    **options
        `test`, `alpha`, `max_depth`, `jobs` and the method's own. One that it cannot honour is refused.
    """
    run = Run(time_limit, progress, effort)
    integrator = resolve_name(pick(method, INTEGRATORS))
    if pags := given_pags(studies, method):
        from satcausal.integrators.listing.methods import ion_from_pags

        options = honoured("ion on PAGs", ion_from_pags, options)
        return Result(stamp(ion_from_pags(pags, knowledge, run, **options), run, options | run.limits))
    testing, options = method_options(method, integrator, options)
    if facts := options.get("facts"):
        check_place(facts, inputs_of(studies, knowledge))
    loaded = load_for(method, studies, knowledge)
    check_pairs(len(loaded.variables), BYTES_A_PAIR)
    record = integrator(loaded, run, testing, **options)
    refuse_lost_knowledge(record)
    record.assumptions += assumed(loaded.studies, (study.test for study in record.studies))
    record.retest = Retester(loaded.studies, testing)
    return Result(stamp(record, run, testing.settings | options | run.limits, loaded.notes))


def load_for(method: str, studies: Any, knowledge: Any) -> StudySet:
    loaded = load_studies(studies, knowledge)
    if not METHODS[method].selection:
        refuse_selection(loaded.studies, f"the method {method!r}")
    return loaded


def refuse_lost_knowledge(record: Record) -> None:
    """Some knowledge can hold only by way of a further variable, which shows once the solver tries all paths."""
    for conflict in record.conflicts:
        clash = (*conflict.against, conflict.finding)
        if conflict.against and all(map(is_knowledge, clash)):
            raise InputError(
                f"The knowledge contradicts itself: {' '.join(map(sentence, clash))} A cause that acts through "
                "variables which no study has counts as direct. Remove or correct one of these."
            )


def given_pags(studies: Any, method: str) -> list[Record]:
    """The records, if the studies are results or saved results; empty if they are data."""
    if method != "ion" and not any(isinstance(study, Result) for study in _as_list(studies)):
        return []
    found = [study for study in _as_list(studies) if isinstance(study, Result) or is_saved_result(study)]
    if found and (method != "ion" or len(found) < len(_as_list(studies))):
        raise InputError("Results can be joined only by the method 'ion', and not mixed with data. Give the studies.")
    return [study.record if isinstance(study, Result) else read_record(study) for study in found]


def _as_list(studies: Any) -> list[Any]:
    return list(studies) if isinstance(studies, list | tuple) else [studies]
