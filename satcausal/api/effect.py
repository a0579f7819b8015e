"""By how much one variable changes another."""

import os
from typing import Any, ClassVar

from satcausal.api.integrate import integrate
from satcausal.api.reports import Report
from satcausal.api.result import Result, given_result
from satcausal.core.errors import InputError, unknown
from satcausal.core.run import Progress
from satcausal.records.result_file import plain
from satcausal.records.total_effect import TotalEffect
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.views import forest
from satcausal.views.total_effect import effect_text


class Effect(Report):
    """`identified`, `estimate`, `low`, `high`, `adjustment`, `by_study` and the like are those of `contrasts[0]`.

    There is one contrast, unless a variable has three categories or more. `probability` is that of any effect.
    """

    formats: ClassVar = Report.formats | forest.FORMATS

    def __init__(self, found: TotalEffect) -> None:
        self.record, self.contrasts, self.notes = found, found.contrasts, found.notes
        self.probability, first = found.probability, found.contrasts[0]
        self.identified, self.method, self.adjustment = first.identified, first.method, first.adjustment
        self.estimate, self.low, self.high = first.estimate, first.low, first.high
        self.in_deviations, self.standardised = first.in_deviations, first.standardised
        self.by_study, self.heterogeneity, self.accounts = first.by_study, first.heterogeneity, first.accounts
        self.halves = first.halves

    def text(self, *, whole: bool = False) -> str:
        return effect_text(self.record, whole=whole)

    def _stored(self) -> dict[str, Any]:
        return plain(self.record)


@keeps_inputs
def effect(
    studies: Any,
    cause: str,
    outcome: str,
    *,
    result: Result | str | os.PathLike[str] | None = None,
    knowledge: Any = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
) -> Effect:
    """Estimate the total effect of `cause` on `outcome`, in each study that can give it and pooled.

    Parameters
    ----------
    studies
        A study file, or a list of paths, data frames or `Study` objects.
    result
        What `integrate` made of these studies, or its file. Without it they are integrated first.
    knowledge, time_limit, effort, progress
        As for `integrate`, if that is to be run.
    """
    from satcausal.effects.total import total_effect  # loads numba

    loaded = load_studies(studies, knowledge)
    for name in (cause, outcome):  # before the long part
        if name not in loaded.variables:
            raise unknown("variable", name, loaded.variables)
    if all(study.selected_on or study.data is None for study in loaded.studies):
        raise InputError(
            "No study can give the size of an effect: statements have none, and selection distorts it. "
            "Add a study of rows or correlations without `selected_on`."
        )
    if result is None:
        result = integrate(studies, knowledge=knowledge, time_limit=time_limit, effort=effort, progress=progress)
    elif knowledge is not None or time_limit is not None or effort != 1:
        raise InputError("A result has its graphs already. Leave out knowledge, time_limit and effort, or the result.")
    else:
        complaint = f"result is a {type(result).__name__}. Give what integrate returned, or its .json file."
        result = given_result(result, complaint)
    found = Effect(total_effect(result._whole.record, loaded, cause, outcome))
    found.inputs = result.inputs
    return found
