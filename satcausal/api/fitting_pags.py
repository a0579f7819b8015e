"""The PAGs that fit several studies, one at a time."""

from typing import Any

from satcausal.api.integrate import given_pags
from satcausal.core.options import honoured, method_options, pick
from satcausal.core.run import Progress, Run
from satcausal.integrators.listing import methods
from satcausal.integrators.listing.listing import Listing
from satcausal.studies.loading import load_studies


def fitting_pags(
    studies: Any,
    method: str = "ion",
    *,
    knowledge: Any = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
    **options: Any,
) -> Listing:
    """An iterator over the PAGs that `integrate` would list with "ion" or "iod". It searches only as it is read.

    It takes what `integrate` takes. A time limit runs from this call. When the iterator
    ends, its `complete` says whether that was all, and its `stopped_by` what cut it short.
    """
    run = Run(time_limit, progress, effort)
    integrator = pick(method, {"ion": methods.ion, "iod": methods.iod})
    if pags := given_pags(studies, method):
        options = honoured("ion on PAGs", methods.ion_from_pags, options)
        return methods.list_from_pags(pags, knowledge, run, **options)
    testing, options = method_options(method, integrator, options)
    loaded = load_studies(studies, knowledge)
    return methods.list_pags(method, loaded, testing, run, **options)
