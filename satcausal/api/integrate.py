"""Joining several studies."""

from typing import Any

from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.run import Progress, Run
from satcausal.integrators.running import run_integrator
from satcausal.records.conflicts import is_knowledge
from satcausal.records.record import Record
from satcausal.studies.inputs import keeps_inputs
from satcausal.views.sentences import sentence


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
    record = run_integrator(studies, method, knowledge, Run(time_limit, progress, effort), options)
    refuse_lost_knowledge(record)
    return Result(record)


def refuse_lost_knowledge(record: Record) -> None:
    """Some knowledge can hold only by way of a further variable, which shows once the solver tries all paths."""
    for conflict in record.conflicts:
        clash = (*conflict.against, conflict.finding)
        if conflict.against and all(map(is_knowledge, clash)):
            raise InputError(
                f"The knowledge contradicts itself: {' '.join(map(sentence, clash))} A cause that acts through "
                "variables which no study has counts as direct. Remove or correct one of these."
            )
