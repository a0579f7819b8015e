"""The standard deviation by which each study's effects are standardised.

Studies that share a unit share a ruler. Their own deviations would not do: an experiment changes the spread of all
that lies below its target, and equal effects would then seem to differ.
"""

from collections.abc import Sequence

import numpy as np

from satcausal.effects.slopes import Regressions
from satcausal.fitting.moments import OTHER_UNIT, SAME_UNITS
from satcausal.studies.prepared import PreparedStudy

ENOUGH_COLUMNS = 5
"""With fewer to compare, a study is not taken to have units of its own throughout."""


def rulers_of(
    studies: Sequence[PreparedStudy], regressions: Sequence[Regressions], names: Sequence[str]
) -> list[dict[str, float]]:
    """For each study, by variable."""
    logs = np.log([[own.deviations.get(name, np.nan) for name in names] for own in regressions])
    measured = ~np.isnan(logs) & np.array([own.has_units for own in regressions])[:, None]
    targets = np.array([np.isin(names, list(study.intervention)) for study in studies])
    amounts = np.array([[own.types.get(name) in ("continuous", "ordinal") for name in names] for own in regressions])
    natural = measured & (~targets | ~(measured & ~targets).any(axis=0))
    counts = natural.sum(axis=0)
    middle = np.take_along_axis(
        np.sort(np.where(natural, logs, np.inf), axis=0), np.maximum(counts - 1, 0)[None] // 2, 0
    )
    gaps = np.where(natural & amounts, np.abs(np.nan_to_num(logs) - middle), 0)
    apart = [(row > 0).sum() >= ENOUGH_COLUMNS and np.median(row[row > 0]) > np.log(SAME_UNITS) for row in gaps]
    shared = measured & ~(amounts & (np.array(apart)[:, None] | (gaps > np.log(OTHER_UNIT))))
    rows = (shared & natural) * np.array([float(own.data.rows) for own in regressions])[:, None]
    with np.errstate(invalid="ignore"):
        common = (rows * np.nan_to_num(logs)).sum(axis=0) / rows.sum(axis=0)
    units = np.exp(np.where(shared & ~np.isnan(common), common, logs))
    return [dict(zip(names, row, strict=True)) for row in units.tolist()]
