"""Many papers' correlations become one matrix, with the number of rows that it is worth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.gaussian import to_correlations
from satcausal.core.phrases import counted, few_of
from satcausal.core.random_effects import between_studies
from satcausal.core.similar_names import similar_names_notes
from satcausal.studies.prepared import PreparedStudy
from satcausal.studies.unprepared import Columns, Draft
from satcausal.tables.long_correlations import Reported, read_long_table
from satcausal.tables.matrices import ROUNDING, complete_parts
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import Study
from satcausal.tables.table import Correlations

LEAST_EIGENVALUE, PAST_MENDING = 0.01, -0.1
"""A pooled matrix that no data could give is moved to the first, unless it is below the second."""
WORTH_A_LAYER = 1.5
"""The factor by which leaving variables out must raise the rows, for the rest to count as a further study."""
PAIRS_WEIGHED, MANY_PAPERS = 30, 5
ROWS_PER_COLUMN = 10
"""A further layer must add so many."""


class PooledMatrix:
    """Each correlation is pooled on Fisher's scale with random effects, over the papers that report it."""

    def __init__(self, reported: Reported) -> None:
        self.names, size = reported.names, len(reported.names)
        scores, self._variances = np.arctanh(reported.correlations), 1 / (reported.rows - 3)
        counts, self._between = (~np.isnan(scores)).sum(axis=0), np.zeros((size, size))
        for a, b in np.argwhere(counts > 1).tolist():
            has = ~np.isnan(scores[:, a, b])
            self._between[a, b] = between_studies(scores[has, a, b], self._variances[has, a, b])[0]
        # One paper cannot show how papers differ, so it is taken to be as far off as is usual here.
        self._between[counts == 1] = np.median(self._between[counts > 1]) if (counts > 1).any() else 0
        weights = np.nan_to_num(1 / (self._variances + self._between))
        with np.errstate(divide="ignore", invalid="ignore"):
            self._errors, self._shares = 1 / weights.sum(axis=0), np.nan_to_num(weights / weights.sum(axis=0))
        means, self._counts = (self._shares * np.nan_to_num(scores)).sum(axis=0), counts
        self._scatter = self._shares * np.nan_to_num(scores - means) / np.sqrt(np.maximum(1 - self._shares, 1e-9))
        self.values = np.where(counts, np.tanh(means), np.nan)
        np.fill_diagonal(self.values, 1)
        np.fill_diagonal(self._errors, 0)

    def rows(self, columns: Sequence[int], values: np.ndarray) -> int:
        """The size of one sample whose partial correlations would have as much error, on average and to first order.

        A paper's correlations move together, by sampling and by its population. The second shows in how the papers
        scatter, or where few report a pair, counts as independent. The error is never less than that of sampling.
        """
        square, slope = np.ix_(columns, columns), 1 - values**2
        shares, few, precision = self._shares[:, *square], self._counts[square] < MANY_PAPERS, np.linalg.inv(values)
        sampling = shares * np.sqrt(np.nan_to_num(self._variances[:, *square]))
        scatter, between = self._scatter[:, *square] * slope * ~few, self._between[square] * (shares**2).sum(axis=0)
        units, variances = precision / np.sqrt(precision.diagonal())[:, None], []
        pairs = sorted(np.argwhere(np.triu(slope, 1)).tolist(), key=lambda pair: self._errors[square][*pair])
        for a, b in pairs[:: -(1 + len(pairs) // PAIRS_WEIGHED)]:
            u, v = units[a], units[b]
            partial = -u[b] / v[b]
            gradient = np.outer(u, v) + np.outer(v, u) + partial * (np.outer(u, u) + np.outer(v, v))
            seen = np.square((gradient * scatter).sum(axis=(1, 2)) / 2).sum()
            unseen = (
                _sampling_variance(gradient * sampling * few, values)
                + (between * few * (gradient * slope) ** 2).sum() / 2
            )
            variances.append(
                max(seen + unseen, _sampling_variance(gradient * sampling, values)) / (1 - partial**2) ** 2
            )
        return max(round(1 / np.mean(variances)) + 3, 4)

    def least_known(self, columns: Sequence[int]) -> int:
        return columns[int(self._errors[np.ix_(columns, columns)].sum(axis=0).argmax())]


def _sampling_variance(weights: np.ndarray, values: np.ndarray) -> float:
    """Of a sum over papers and pairs of weighted correlations, each from one normal row (Olkin and Siotani, 1976)."""
    moved = weights @ values
    moved -= np.einsum("kaa->ka", moved)[:, :, None] * values
    return float(np.einsum("kab,kba->", moved, moved)) / 2


def read_papers(sheet: Sheet, study: Study, place: str) -> list[Draft]:
    """The pooled matrix, and further studies for the variables that more papers report.

    If no paper reports some pair, each largest part that lacks none is a study.
    """
    reported = read_long_table(sheet)
    columns = Columns(reported.names, study, place, place)
    kept = [column for column, name in enumerate(columns.names) if name not in columns.dropped]
    correlations, rows = (part[:, kept][:, :, kept] for part in (reported.correlations, reported.rows))
    reported = Reported(reported.papers, [columns.names[column] for column in kept], correlations, rows)
    pooled, papers = PooledMatrix(reported), tuple(_each_paper(reported))
    parts = list(complete_parts(pooled.names, pooled.values, place))
    if not parts:
        raise InputError(f"{place}: no correlation is left. Keep two variables that some paper reports together.")
    notes = [*sheet.notes, *_cautions(reported, papers, place)]
    drafts = []
    for count, part in enumerate(parts, 1):
        values = _possible([pooled.names[v] for v in part], pooled.values[np.ix_(part, part)], place, notes)
        for inner, size in _layers(pooled, part, values) if len(parts) == 1 else [(part, pooled.rows(part, values))]:
            whole = Correlations(tuple(pooled.names[v] for v in part), values, size, papers=papers)
            lacking = [pooled.names[v] for v in part if v not in inner]
            title = f" (part {count})" if len(parts) > 1 else f" (without {few_of(lacking)})" if lacking else ""
            data = whole.select([pooled.names[v] for v in inner])
            drafts.append(Draft(study, place, columns, part=title, data=data))
    if len(parts) > 1:  # with one size, what the parts share is seen to be copied
        least = min(draft.data.rows for draft in drafts if draft.data)
        drafts = [
            replace(one, data=replace(one.data, rows=least)) for one in drafts if isinstance(one.data, Correlations)
        ]
    sizes = [f"{draft.data.rows:,} rows{draft.part}" for draft in drafts if draft.data]
    drafts[0].notes = [f"{place}: {counted(len(papers), 'paper')} pooled, worth {', plus '.join(sizes)}.", *notes]
    return drafts


def _layers(pooled: PooledMatrix, columns: list[int], values: np.ndarray) -> Iterator[tuple[list[int], int]]:
    """Ever fewer of the columns, each time with the rows that they are worth beyond those already counted."""
    inner, counted_rows = list(columns), 0
    while True:
        places = [columns.index(v) for v in inner]
        size = pooled.rows(inner, values[np.ix_(places, places)])
        if not counted_rows or size - counted_rows >= max(
            (WORTH_A_LAYER - 1) * counted_rows, ROWS_PER_COLUMN * len(inner)
        ):
            yield list(inner), size - counted_rows
            counted_rows = size
        if len(inner) <= 3:  # a pair by itself has no partial correlation to add to
            return
        inner.remove(pooled.least_known(inner))


def _possible(names: Sequence[str], values: np.ndarray, place: str, notes: list[str]) -> np.ndarray:
    sizes, axes = np.linalg.eigh(values)
    if sizes[0] > ROUNDING:
        return values
    involved = few_of([names[column] for column in np.argsort(-np.abs(axes[:, 0]))[:3]])
    if sizes[0] < PAST_MENDING:
        raise InputError(
            f"{place}: no one population could have the pooled correlations (an eigenvalue is {sizes[0]:.2g}). "
            f"Look for a wrong sign or digit among {involved}, or `drop` one of them."
        )
    notes.append(f"{place}: the pooled correlations of {involved} did not quite fit together, and were moved to fit.")
    return to_correlations(axes * np.maximum(sizes, LEAST_EIGENVALUE) @ axes.T)


def _each_paper(reported: Reported) -> Iterator[tuple[str, Correlations]]:
    """With NaN for a correlation that it lacks, and the least of its sizes."""
    for title, values, rows in zip(reported.papers, reported.correlations, reported.rows, strict=True):
        if len(has := np.flatnonzero(~np.isnan(values).all(axis=0))):
            own = values[np.ix_(has, has)]
            np.fill_diagonal(own, 1)
            yield title, Correlations(tuple(reported.names[v] for v in has), own, int(np.nanmin(rows)))


def _cautions(reported: Reported, papers: Sequence[tuple[str, Correlations]], place: str) -> Iterator[str]:
    impossible = [
        title
        for title, paper in papers
        if any(
            np.linalg.eigvalsh(paper.values[np.ix_(part, part)])[0] < 0
            for part in complete_parts(paper.names, paper.values, place)
        )
    ]
    if impossible:
        yield (
            f"{place}: no one sample could give the correlations of {few_of(impossible)}. They are pooled one by one "
            "all the same; look there for a wrong sign or digit."
        )
    reporting = {name: {title for title, paper in papers if name in paper.names} for name in reported.names}
    yield from similar_names_notes(reporting, place)


def papers_of(studies: Sequence[PreparedStudy]) -> list[PreparedStudy]:
    """Each paper behind the pooled matrices, as a study with its table's design and `sha256`."""
    found: dict[tuple[str, str], PreparedStudy] = {}
    taken = {study.name for study in studies}
    for study in filter(is_pooled, studies):
        assert isinstance(study.data, Correlations)
        for title, data in study.data.papers:
            if (study.sha256, title) not in found:
                name = f"{title} ({study.name})" if title in taken else title
                found[study.sha256, title] = replace(study, name=name, measured=data.names, data=data, copied={})
                taken.add(name)
    return list(found.values())


def is_pooled(study: PreparedStudy) -> bool:
    return isinstance(study.data, Correlations) and bool(study.data.papers)
