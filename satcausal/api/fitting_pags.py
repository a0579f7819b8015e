"""The PAGs that fit several studies, one at a time."""

from typing import Any

from satcausal.core.run import Progress, Run
from satcausal.integrators.listing.listing import Listing
from satcausal.integrators.listing.methods import open_listing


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
    return open_listing(studies, method, knowledge, Run(time_limit, progress, effort), options)
