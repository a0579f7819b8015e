"""How firm the claims of a result are."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

from satcausal.api.integrate import refuse_lost_knowledge
from satcausal.api.reports import StabilityReport
from satcausal.core.options import method_options, pick, plain_values
from satcausal.core.run import Progress, Run
from satcausal.integrators.methods import INTEGRATORS
from satcausal.integrators.running import load_for
from satcausal.questions.stability import Resampling, measure_stability
from satcausal.studies.inputs import keeps_inputs


@keeps_inputs
def stability(
    studies: Any,
    method: str = "combine",
    *,
    resamples: int = 50,
    fraction: float = 0.632,
    leave_out: bool = True,
    knowledge: Any = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
    **options: Any,
) -> StabilityReport:
    """Integrate the studies again and again: on a random part of the rows, and without each study in turn.

    Parameters
    ----------
    studies, method, knowledge, effort, **options
        As for `integrate`.
    resamples, fraction
        How many resamples to draw, and the share of each study's rows that one has. The default is the share of
        distinct rows in a bootstrap sample.
    leave_out
        Whether to leave each study out too.
    seed, jobs
        The answer depends on the seed, and not on the number of processes: by default one a core, up to four.
    time_limit
        Seconds in all. Runs that have not ended by then are not counted.
    """
    plan = Resampling(resamples, fraction, leave_out, seed, jobs)
    run = Run(time_limit, progress, effort)
    integrator = resolve_name(pick(method, INTEGRATORS))
    testing, own = method_options(method, integrator, options)
    own |= {name: value for name, value in (("support", False), ("sizes", False), ("jobs", 1)) if name in own}
    integrate = partial(integrator, testing=testing, **own)
    found = measure_stability(integrate, load_for(method, studies, knowledge, run), plan, run, refuse_lost_knowledge)
    found.settings.update(plain_values(options))
    return StabilityReport(found)
