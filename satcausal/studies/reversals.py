"""Columns that one study seems to code the other way round: their correlations have the other sign there."""

from collections.abc import Iterator, Sequence

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.core.phrases import counted, few_of, listed
from satcausal.studies.papers import is_pooled, papers_of
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Table

CLEAR_Z, LEAST_CORRELATION = 4.0, 0.1
"""A correlation has a sign if it is past both."""
MOSTLY = 9
"""A column is reversed if this many times as many of its correlations flip as keep their sign."""
MOST_ROWS, MOST_CELLS = 5000, 200_000_000
"""Of a table that are looked at; and of all studies' matrices, past which none is."""


def reversed_columns(studies: Sequence[PreparedStudy]) -> Iterator[tuple[tuple[str, ...], tuple[str, ...], str]]:
    """The variables, the studies and a sentence. Where a lone pair flips, either of its columns may be the one."""
    studies = [study for study in studies if study.data is not None and not is_pooled(study)] + papers_of(studies)
    names = sorted({name for study in studies for name in study.measured})
    if len(studies) < 2 or len(studies) * len(names) ** 2 > MOST_CELLS:
        return
    signs = np.array([_signs(study, names) for study in studies])
    for _ in range(len(names)):
        total, best = signs.sum(axis=0, dtype=np.int16), None
        for place, own in enumerate(signs):
            # Above 0 the others agree; at -1 it is one against one, and below that the study is outvoted.
            agreement = own * (total - own)
            flipped, kept = (agreement < 0).sum(axis=1), (agreement > 0).sum(axis=1)
            leads = np.where(flipped >= np.maximum(MOSTLY * kept, 1), -np.minimum(agreement, 0).sum(axis=1), 0)
            if leads.max() > (best[0] if best else 0):
                best = leads.max(), place, leads, agreement
        if best is None:
            return
        lead, place, leads, agreement = best
        column = int(leads.argmax())
        partners = np.flatnonzero(agreement[column] < 0)
        twins = [other for other in partners.tolist() if len(partners) == 1 and leads[other] == lead]
        against = (signs[:, column, partners] * signs[place, column, partners]).sum(axis=1) < 0
        others, variables = [studies[at].name for at in np.flatnonzero(against)], [names[v] for v in (column, *twins)]
        signs[place, column] *= -1
        signs[place, :, column] *= -1
        yield (
            tuple(variables),
            (studies[place].name, *(others if lead == len(partners) else ())),
            f"{listed(variables, 'or')} in {studies[place].name} against {few_of(others)} "
            f"({counted(len(partners), 'correlation')} with the other sign)",
        )


def _signs(study: PreparedStudy, names: Sequence[str]) -> np.ndarray:
    """1 or -1 for each clear correlation, and else 0."""
    data, node = study.data, {name: position for position, name in enumerate(names)}
    assert data is not None
    if isinstance(data, Table):
        values = data.values[:: 1 + data.rows // MOST_ROWS]
        is_ordered = [kind != "categorical" for kind in data.types]
        standard, present = standardised(values).clip(-4, 4) * is_ordered, (~np.isnan(values)).astype(float)
        rows = np.maximum(present.T @ present, 1)
        correlations, rows = standard.T @ standard / rows, np.minimum(rows, data.effective_rows)
    else:
        correlations, rows = np.nan_to_num(data.values), np.array(float(data.rows))
    is_clear = np.abs(correlations) > np.maximum(CLEAR_Z / np.sqrt(rows), LEAST_CORRELATION)
    signs, places = np.zeros((len(names),) * 2, np.int8), [node[name] for name in data.names]
    signs[np.ix_(places, places)] = np.sign(correlations) * is_clear
    np.fill_diagonal(signs, 0)
    return signs
