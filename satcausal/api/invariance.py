"""The causes of one variable, from what stays the same between studies."""

from collections.abc import Sequence
from typing import Any

from satcausal.core.options import check_level
from satcausal.core.run import Progress, Run
from satcausal.questions.invariance import find_invariant_causes
from satcausal.records.local import InvariantCauses
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies


@keeps_inputs
def invariant_causes(
    studies: Any,
    target: str,
    *,
    alpha: float = 0.01,
    candidates: Sequence[str] | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> InvariantCauses:
    """Direct causes of the target, from studies that differ in unknown ways but did not act on the target itself.

    Parameters
    ----------
    studies
        A study file, or a list of paths, data frames or `Study` objects.
    alpha
        The chance of naming anything that is no direct cause.
    candidates
        The variables to try. By default those in every study, or the ten that best predict the target.
    time_limit
        Seconds, after which nothing is claimed.
    """
    check_level(alpha)
    run = Run(time_limit, progress)
    return find_invariant_causes(load_studies(studies, run=run), target, float(alpha), candidates, run)
