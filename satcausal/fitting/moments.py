"""Studies become blocks of second moments over one set of columns. Only the noise's shape still needs rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from satcausal.core.gaussian import whitening
from satcausal.fitting import copies, curves, shapes
from satcausal.fitting.clusters import loosened
from satcausal.fitting.curves import Derived
from satcausal.fitting.gaps import blocks_of
from satcausal.fitting.scales import Scale, choose_scales, not_normal, on_scales, rescaled
from satcausal.fitting.state import NO_OWNER
from satcausal.studies.contrast import Contrast
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.design_effect import design_effect_of_means
from satcausal.tables.table import Correlations, Table

MOST_ROWS = 20_000
"""What one study counts for at most. Past that, the model's approximations would pass for edges."""
MODEL_ERROR = 0.015
"""The partial correlation that a slightly wrong model leaves between variables with no edge."""
LEAST_CEILING = 500
"""However many studies there are, each may count for nearly this many rows."""
MOST_LEVELS, LEAST_IN_LEVEL = 20, 5
"""Further categories count as not measured, and rarer ones are fitted as one."""
TABLES_KEPT = 8
"""Any more are put on their scales again when they are needed, which saves holding a copy of all the data."""
STEADYING = 0.01
"""The least variance of a column in the imagined row."""
SAME_UNITS, OTHER_UNIT = 1.25, 3.0
"""A study shares the others' units if most of its deviations are within the first factor of theirs, except in a column
that is off by the second. Either guess is corrected once a graph is fitted."""


class Block(NamedTuple):
    """Selection on the `fixed` variables has `distorted` the equations of their causes, which then count as cut."""

    study: str
    rows: float
    columns: np.ndarray
    moments: np.ndarray
    cut: tuple[int, ...]
    fixed: tuple[int, ...] = ()
    is_shift: bool = False
    distorted: tuple[int, ...] = ()


class Context(NamedTuple):
    """What differs between a study and its baseline. It acts on its `direct` targets, and on the effects of those that
    it acts `through`: the ones that cannot be compared, and the `active` ones, whose activity it changes."""

    study: str
    rows: float
    direct: list[int]
    through: list[int]
    active: list[int]
    is_known: bool


@dataclass
class Moments:
    """`start` and `owners` are as in `Space`. `contexts` are by their term.

    The last block is the imagined row. The data are `is_normal` if nothing in them shows otherwise.
    """

    names: tuple[str, ...]
    start: np.ndarray
    owners: np.ndarray
    scales: list[Scale]
    blocks: list[Block]
    contexts: dict[int, Context] = field(default_factory=dict)
    is_normal: bool = True
    is_coarse: np.ndarray = field(default_factory=lambda: np.ones(0, bool))
    rarity: np.ndarray = field(default_factory=lambda: np.ones(0))
    noise_shapes: shapes.Shapes | None = None
    coverage: np.ndarray | None = None
    """If blocks were merged or columns copied: for two terms, the share of their rows that is real."""

    @property
    def width(self) -> int:
        return int(self.start[-1])

    @cached_property
    def variable_of(self) -> np.ndarray:
        """For the variables' columns."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.start[: len(self.names) + 1]))

    @property
    def bends(self) -> np.ndarray:
        """Which terms are curves or products."""
        return (np.arange(len(self.owners)) >= len(self.names)) & (self.owners[:, 0] != NO_OWNER)

    def varying(self, blocks: Sequence[Block]) -> np.ndarray:
        """Block by term: 1 where the term was measured and not held fixed, and 0 elsewhere."""
        has = np.zeros((len(blocks), self.width))
        for row, block in zip(has, blocks, strict=True):
            row[block.columns] = block.moments.diagonal() > 0
        return np.maximum.reduceat(has, self.start[:-1], axis=1)

    def rows_together(self, blocks: Sequence[Block]) -> np.ndarray:
        """For each two terms, the rows of these blocks in which both vary."""
        has = self.varying(blocks)
        return (has.T * [block.rows for block in blocks]) @ has

    def discounted(self) -> "Moments":
        """With fewer rows, as if each partial correlation had the error `MODEL_ERROR` besides that of sampling.

        The largest studies give up the most, since a small one is limited by its size already.
        """
        rows: dict[str, float] = defaultdict(float)
        for block in self.blocks:
            rows[block.study] += block.rows
        sizes = np.array(list(rows.values()))
        ceilings = np.geomspace(LEAST_CEILING, 100 * MOST_ROWS, 200)
        totals = (sizes / (1 + sizes / ceilings[:, None])).sum(axis=1)
        ceiling = np.interp(1 / (1 / sizes.sum() + MODEL_ERROR**2), totals, ceilings)
        shares = [1 / (1 + rows[block.study] / ceiling) for block in self.blocks]
        blocks = [
            block._replace(moments=block.moments * share) if block.is_shift else block._replace(rows=block.rows * share)
            for block, share in zip(self.blocks, shares, strict=True)
        ]
        return replace(self, blocks=blocks, is_normal=False)

    def edge_numbers(self) -> np.ndarray:
        """Effect by term: how many numbers an edge has."""
        widths = np.diff(self.start)
        return np.outer(widths[: len(self.names)], widths)

    def keeping(self, terms: np.ndarray) -> "Moments":
        """With only the terms marked, among which must be all variables and contexts."""
        columns = np.repeat(terms, np.diff(self.start))
        place, term_place, blocks = np.cumsum(columns) - 1, np.cumsum(terms) - 1, []
        for block in self.blocks:
            kept = columns[block.columns]
            blocks.append(block._replace(columns=place[block.columns[kept]], moments=block.moments[np.ix_(kept, kept)]))
        return replace(
            self,
            start=np.append(0, np.cumsum(np.diff(self.start)[terms])),
            owners=self.owners[terms],
            blocks=blocks,
            coverage=None if self.coverage is None else self.coverage[np.ix_(terms, terms)],
            contexts={int(term_place[term]): context for term, context in self.contexts.items()},
        )


def moments_of(
    studies: Sequence[PreparedStudy], names: Sequence[str], *, bends: bool = True, threads: int = 1
) -> Moments:
    """Studies of statements are passed over."""
    studies = sorted((study for study in studies if study.data is not None), key=_content)
    coder = _Coder(studies, tuple(names))
    tables = {study.name: (study.data, study) for study in studies if isinstance(study.data, Table)}
    coded = lru_cache(TABLES_KEPT)(lambda name: coder.coded(*tables[name]))
    ordered = np.zeros(coder.start[-1], bool)
    ordered[coder.start[:-1]] = [v not in coder.categories for v in range(len(names))]
    step = 1 + sum(len(_sample(table)) for table, _ in tables.values()) // curves.MOST_ROWS
    derived = (
        curves.hinted_terms([np.asfortranarray(coded(name)[::step]) for name in tables], ordered)
        if tables and bends
        else []
    )
    by_name, redundant = {study.name: study for study in studies}, copies.redundant(studies)
    counted = [study for study in studies if study.name not in redundant]
    shifted = [(study, by_name[study.baseline]) for study in studies if study.baseline in by_name]
    shifted = [pair for pair in shifted if not Contrast.of(*pair).obstacle]
    shifts = [
        (study, base, shift) for study, base in shifted if (shift := coder.shift(study, base, derived)) is not None
    ]
    widths = [term.mix.shape[1] for term in derived] + [1] * len(shifts)
    start = np.concatenate([coder.start, coder.start[-1] + np.cumsum(widths, dtype=np.int64)])
    owners = [(v, v) for v in range(len(names))]
    owners += [tuple(np.searchsorted(coder.start, term.owners)) for term in derived] + [(NO_OWNER,) * 2] * len(shifts)
    made = Moments(tuple(names), start, np.array(owners, np.int64), coder.scales, [], rarity=coder.rarity)
    made.is_coarse, made.noise_shapes = coder.is_coarse, _noise_shapes(counted, coded, coder)
    made.is_normal = not derived and coder.is_plain
    contexts = np.arange(made.width - len(shifts), made.width)

    def block(study: PreparedStudy, rows: float, columns: np.ndarray, moments: np.ndarray) -> Block:
        """What was held fixed is known, as the contexts are: it does not stray from its mean."""
        fixed = coder.variables(study.fixed)
        still = np.concatenate([coder.columns(fixed), contexts])
        cut = tuple(sorted({*coder.variables(study.cut), *fixed}))
        selecting = tuple(coder.variables(sorted({*study.fixed} - {*study.cut})))
        rows *= min(1, MOST_ROWS / _rows(study))
        return Block(study.name, rows, np.append(columns, still), np.pad(moments, (0, len(still))), cut, selecting)

    def blocks(study: PreparedStudy) -> list[Block]:
        if isinstance(study.data, Correlations):
            return [block(study, study.data.rows - 1, *coder.covariance(study.data, study))]
        return [block(study, *part) for part in _weighed_blocks(_with_terms(coded(study.name), derived), study.data)]

    with ThreadPoolExecutor(threads) as pool:
        made.blocks += chain.from_iterable(pool.map(blocks, counted))
    made.coverage = _uncopied_share(made, counted, coder)
    for place, (study, base, shift) in enumerate(shifts):
        # The difference of two means is one more row, whose noise is that of any row once it is scaled like this.
        weight = np.sqrt(1 / sum(1 / min(_rows_for_means(each), MOST_ROWS) for each in (study, base)))
        row = weight * np.append(shift, np.arange(len(shifts)) == place)
        columns = np.flatnonzero(~np.isnan(row))
        cut = tuple(coder.variables(sorted({*study.cut, *base.cut, *study.fixed, *base.fixed})))
        made.blocks.append(Block(study.name, 1, columns, np.outer(row[columns], row[columns]), cut, is_shift=True))
        design = Contrast.of(study, base)
        compared = [v for v in coder.variables(design.direct) if not np.isnan(shift[coder.start[v]])]
        through = [v for v in coder.variables([*design.direct, *design.through]) if v not in compared]
        active = coder.variables(
            [name for each in (study, base) for name, kind in each.intervention.items() if kind == "activity"]
        )
        made.contexts[len(owners) - len(shifts) + place] = Context(
            study.name, weight**2, compared, through, active, not design.unknown
        )
    made.blocks.append(Block("", 1, np.arange(made.width), np.diag(_own_variances(made)), (), is_shift=True))
    return made


def _own_variances(moments: Moments) -> np.ndarray:
    """Of one imagined row of independent columns: what the others leave of each, in the block where that is least.

    That row keeps two variables that were never measured together from being fitted as copies of each other.
    """
    own, left, is_seen = len(moments.variable_of), np.ones(moments.width), np.zeros(moments.width, bool)
    for block in (block for block in moments.blocks if not block.is_shift):
        inside = np.flatnonzero((block.columns < own) & (block.moments.diagonal() > 0))
        precision = np.linalg.inv(block.moments[np.ix_(inside, inside)] + STEADYING**2 * np.eye(len(inside)))
        np.minimum.at(left, block.columns[inside], 1 / precision.diagonal())
        is_seen[block.columns[inside]] |= ~np.isin(moments.variable_of[block.columns[inside]], block.cut)
    # What was only ever seen randomised may hardly vary elsewhere.
    return np.maximum(left * is_seen, STEADYING)


def _uncopied_share(moments: Moments, studies: Sequence[PreparedStudy], coder: "_Coder") -> np.ndarray | None:
    counted, again = {study.name for study in studies}, np.zeros((len(moments.owners),) * 2)
    for study in (study for study in studies if study.copied):
        is_copied = np.zeros(again.shape, bool)
        for variables in map(coder.variables, copies.repeated(study, counted)):
            terms = np.isin(moments.owners, variables).all(axis=1)
            is_copied |= np.outer(terms, terms)
        again += is_copied * moments.rows_together([block for block in moments.blocks if block.study == study.name])
    np.fill_diagonal(again, 0)
    return 1 - again / np.maximum(moments.rows_together(moments.blocks), 1) if again.any() else None


def _noise_shapes(
    studies: Sequence[PreparedStudy], coded: Callable[[str], np.ndarray], coder: "_Coder"
) -> shapes.Shapes | None:
    """Normal scores wipe the shape out, and selection and weights distort it."""
    samples, size = [], len(coder.scales)
    for study in sorted(studies, key=_rows, reverse=True)[: shapes.MOST_STUDIES]:
        if isinstance(table := study.data, Table) and table.weights is None and not study.fixed:
            variables = sorted({*coder.variables(table.names)} - coder.categories.keys())
            place, step = np.full(size, -1), -(-len(_sample(table)) // shapes.MOST_ROWS)
            place[variables] = range(len(variables))
            values = coded(study.name)[::step, coder.start[variables]]
            samples.append(shapes.Sample(values, place, tuple(coder.variables(study.cut)), 1 / table.design_effect))
    amounts = ~coder.is_coarse & (np.array(coder.scales) != "scores")
    skewed = amounts & not_normal([(one.values, np.flatnonzero(one.place >= 0)) for one in samples], size)
    return shapes.Shapes(samples, amounts, skewed) if skewed.any() else None


def _rows(study: PreparedStudy) -> int:
    assert study.data is not None
    return study.data.rows


def _rows_for_means(study: PreparedStudy) -> float:
    return _rows(study) / (design_effect_of_means(study.data) if isinstance(study.data, Table) else 1)


def _weighed_blocks(values: np.ndarray, table: Table | None) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """With the rows that each is worth, where rows are weighted or not independent."""
    assert table is not None
    weights, factor = None if table.weights is None else table.weights[_sampled(table)], table.design_effect
    if table.clusters is not None:
        own = np.ones(len(values)) if weights is None else weights
        values, factor = loosened(values, own, table.clusters[_sampled(table)], table.serial)
    return ((rows / factor, columns, moments) for rows, columns, moments in blocks_of(values, weights))


def _content(study: PreparedStudy) -> tuple[object, ...]:
    """An order of studies that does not depend on what they are called."""
    assert study.data is not None
    return study.measured, study.cut, study.data.rows, np.nan_to_num(study.data.values[:20]).tobytes()


def _with_terms(values: np.ndarray, derived: Sequence[Derived]) -> np.ndarray:
    return np.hstack([values, *(term.columns(values) for term in derived)]) if derived else values


class _Coder:
    """Puts each study's values on the fitted scale, with a variance near 1."""

    def __init__(self, studies: Sequence[PreparedStudy], names: tuple[str, ...]) -> None:
        self._node = {name: position for position, name in enumerate(names)}
        tables = [study.data for study in studies if isinstance(study.data, Table)]
        types = {
            self._node[name]: kind for table in tables for name, kind in zip(table.names, table.types, strict=True)
        }
        self.rarity = np.ones(len(names))
        """The share of a study's rows that a variable's rarer value is worth."""
        self.categories: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for v, kind in types.items():
            if kind in ("categorical", "binary"):
                values = np.concatenate([t.values[:, t.names.index(names[v])] for t in tables if names[v] in t.names])
                levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
                if kind == "categorical" and len(levels) > 2:
                    self.categories[v] = _contrasts(levels, counts)
                else:
                    self.rarity[v] = 4 * counts.min() / counts.sum() * (1 - counts.min() / counts.sum())
        widths = [self.categories[v][1].shape[1] if v in self.categories else 1 for v in range(len(names))]
        self.start = np.cumsum([0, *widths], dtype=np.int64)
        amounts = np.array([types.get(v) in ("continuous", "ordinal") for v in range(len(names))])
        self.scales = choose_scales([(_sample(t)[:5000], np.array(self.variables(t.names))) for t in tables], amounts)
        self.is_coarse = np.array([types.get(v, "continuous") != "continuous" for v in range(len(names))])
        self.is_plain = {*types.values()} <= {"continuous"} and {*self.scales} == {"given"}
        self._spreads = {study.name: self._spread(study) for study in studies}
        coded = ~amounts & np.isin(range(len(names)), list(types))
        self._units = dict(
            zip(self._spreads, _units([self._spreads[study.name][1] for study in studies], coded), strict=True)
        )

    def variables(self, names: Sequence[str]) -> list[int]:
        return [self._node[name] for name in names if name in self._node]

    def columns(self, variables: Sequence[int]) -> np.ndarray:
        return np.array([column for v in variables for column in range(self.start[v], self.start[v + 1])], np.int64)

    def coded(self, table: Table, study: PreparedStudy) -> np.ndarray:
        """All the variables' columns, with NaN for what the table lacks."""
        values = _sample(table)
        coded = np.full((len(values), self.start[-1]), np.nan, order="F")
        means, units = self._spreads[study.name][0], self._units[study.name]
        for v, column in zip(self.variables(table.names), values.T, strict=True):
            if v in self.categories:
                levels, contrasts = self.categories[v]
                known = ~np.isnan(column)
                coded[known, self.start[v] : self.start[v + 1]] = contrasts[np.searchsorted(levels, column[known])]
            else:
                coded[:, self.start[v]] = (rescaled(column, self.scales[v]) - means[v]) / units[v]
        return coded

    def covariance(self, summary: Correlations, study: PreparedStudy) -> tuple[np.ndarray, np.ndarray]:
        variables = np.array(self.variables(summary.names))
        kept = np.flatnonzero([v not in self.categories for v in variables])
        spread = np.nan_to_num(self._spreads[study.name][1] / self._units[study.name], nan=1)[variables[kept]]
        return self.start[variables[kept]], summary.values[np.ix_(kept, kept)] * np.outer(spread, spread)

    def shift(self, study: PreparedStudy, base: PreparedStudy, derived: Sequence[Derived]) -> np.ndarray | None:
        """How far each column's mean is from the baseline's, in the baseline's units. None if no mean is known."""
        shift = np.full(self.start[-1] + sum(term.mix.shape[1] for term in derived), np.nan)
        shared = Contrast.of(study, base).columns
        if isinstance(study.data, Table) and isinstance(base.data, Table):
            first, second = study.data.select(shared), base.data.select(shared)
            both = np.vstack([_sample(first), _sample(second)])
            own, theirs = np.arange(len(both)) < len(_sample(first)), self.coded(second, base)
            coded = np.full((len(both), self.start[-1]), np.nan)
            coded[~own], coded[own] = theirs, self.coded(first, study)
            for v, column in zip(self.variables(shared), both.T, strict=True):
                if v not in self.categories:
                    column = rescaled(column, self.scales[v])
                    unit = np.nanstd(column[~own]) / np.nanstd(theirs[:, self.start[v]])
                    coded[:, self.start[v]] = (column - np.nanmean(column[~own])) / unit
            coded = np.ma.masked_invalid(_with_terms(coded, derived))
            shift = (coded[own].mean(axis=0) - coded[~own].mean(axis=0)).filled(np.nan)
        else:
            means = self._spreads[study.name][0] - self._spreads[base.name][0]
            for v in self.variables(shared):
                if v not in self.categories and self.scales[v] == "given":
                    shift[self.start[v]] = means[v] / self._units[base.name][v]
        return None if np.isnan(shift).all() else shift

    def _spread(self, study: PreparedStudy) -> np.ndarray:
        """The mean and the deviation of each variable, on its scale. NaN where they are not known."""
        spread, data = np.full((2, len(self._node)), np.nan), study.data
        assert data is not None
        variables = self.variables(data.names)
        if isinstance(data, Table):
            values = on_scales(_sample(data), [self.scales[v] for v in variables])
            mean, deviation = (np.nanmean, np.nanstd) if data.gaps.any() else (np.mean, np.std)
            spread[:, variables] = mean(values, axis=0), np.maximum(deviation(values, axis=0), 1e-300)
        elif data.means is not None:
            spread[:, variables] = data.means, data.deviations
            spread[:, [v for v in variables if self.scales[v] != "given"]] = np.nan
        return spread


def _units(deviations: Sequence[np.ndarray], coded: np.ndarray) -> np.ndarray:
    """Each study's unit for each variable: the common one, unless the study or the column plainly has its own.

    Experiments change the spread of their effects, which a unit of their own would hide.
    """
    logs = np.ma.masked_invalid(np.log(deviations))
    gaps = np.abs(logs - (common := np.ma.median(logs, axis=0)))
    agrees = np.ma.median(np.ma.masked_where(gaps == 0, gaps), axis=1).filled(0)[:, None] < np.log(SAME_UNITS)
    return np.exp(np.ma.where(coded | agrees & (gaps < np.log(OTHER_UNIT)), common, logs).filled(np.nan))


def _sample(table: Table) -> np.ndarray:
    return table.values[_sampled(table)]


def _sampled(table: Table) -> slice:
    return np.s_[:: 1 + table.rows // (5 * MOST_ROWS)]


def _contrasts(levels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels, and a row for each such that the columns are uncorrelated, with variance 1."""
    by_count = np.argsort(-counts, kind="stable")
    if (counts >= LEAST_IN_LEVEL).sum() > MOST_LEVELS:  # as one, their differences would join all their effects
        kept, rows = np.sort(by_count[:MOST_LEVELS]), np.full((len(levels), MOST_LEVELS - 1), np.nan)
        rows[kept] = _contrasts(levels[kept], counts[kept])[1]
        return levels, rows
    apart = max(
        1,
        min(
            MOST_LEVELS - 1,
            len(levels) - 1,
            int((counts >= LEAST_IN_LEVEL).sum()) - (counts[counts < LEAST_IN_LEVEL].sum() < LEAST_IN_LEVEL),
        ),
    )
    shares = counts / counts.sum()
    indicators = np.eye(len(levels))[:, by_count[:apart]] - shares[by_count[:apart]]
    mix = whitening(indicators.T * shares @ indicators, 0)
    return levels, indicators @ mix @ (mix / np.linalg.norm(mix, axis=0)).T  # turned back to lie nearest the levels
