"""Cells that are no measurements: codes for a missing answer, and slips far from all other values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.tables.meanings import witnesses
from satcausal.tables.table import FEW, Table, without_gaps

ENOUGH = 20
"""With fewer other values, nothing stands apart."""
TAIL = 30
"""So many values show how a tail thins out."""
PILE = 3
"""So many equal values do not fall beyond all others by chance."""
NEAR, FAR, VERY_FAR = 2, 3, 10
"""A slip is this many times as far from the middle as any other value. The last is for long tails, and the first for
a handful beyond 6 σ."""
A_HANDFUL, MOST_SLIPS = 4, 0.1
"""More than a handful of far values, up to this share, are slips only if no other column tells their rows apart."""
TELLING = 4.0
"""Standard errors."""
RARE = 2.5
"""Standard deviations, as of a yes in one row of eight."""
BY_CHANCE = 0.002
"""How often a tail may leave so wide a gap."""
HINT, CLEAR = 2.0, 2.5
"""Standard errors: by which another column follows the rest of this one, and then goes on in the rows in doubt."""
LEVELLED = 0.15
"""The share of a forecast that is left if the trend levels off, as it may."""
_CODE = re.compile(r"[789]|-?(9+[6-9](\.9+)?|88+|77+|666+|9\.9+)|-[1-9]")
MOST_CODES, ONE_DIGIT = 5, 9
"""A column has no more codes than the first. Those up to the second are often real values, and need more signs."""
SHORT_TAIL, SIX_SIGMA = 3.5, 4.5
"""Distances from the median, in interquartile ranges."""


class Strays(NamedTuple):
    """`codes` is empty for slips."""

    column: int
    rows: np.ndarray
    codes: tuple[float, ...]


def strays(table: Table, exempt: set[str]) -> Iterator[Strays]:
    if table.rows <= ENOUGH:
        return
    low, high = table.extremes
    sample = np.sort(table.values[:: max(1, table.rows // 150)], axis=0)
    first, third = sample[len(sample) // 4], sample[3 * len(sample) // 4]
    short_tails = np.maximum(high - third, first - low) < (4 if table.rows > 100 else 3) * (third - first)
    round_ends = np.any([end == end.round(2) for end in (low, high)], axis=0)
    for column in np.flatnonzero(~short_tails | round_ends).tolist():
        name, values = table.names[column], table.values[:, column]
        if name in exempt or name in table.levels:
            continue
        may_be_coded = _looks_like_code(high[column], 1) or _looks_like_code(low[column], -1)
        if not may_be_coded and (column in table.few_values or not _has_wide_gap(values)):
            continue
        ends = _coded_ends(values)
        if codes := [code for end in ends if end and not _continues_a_trend(table, column, end) for code in end]:
            yield Strays(column, np.flatnonzero(np.isin(values, codes)), tuple(sorted(codes)))
            values = np.where(np.isin(values, codes), np.nan, values)
        if column not in table.few_values and len(rows := _far(values)) and _are_slips(table, column, rows):
            yield Strays(column, rows, ())


def _looks_like_code(end: float, direction: int) -> bool:
    return bool(end * direction > 0 and _CODE.fullmatch(f"{end:.12g}"))


def _has_wide_gap(values: np.ndarray) -> bool:
    """Of half the range that slips leave alone. Neither they nor a far pile can be there without one."""
    ordered = np.sort(without_gaps(values))
    outer = len(ordered) - int((1 - MOST_SLIPS) * len(ordered))
    return len(ordered) > ENOUGH and 2 * (ordered[1:] - ordered[:-1]).max() >= ordered[-1 - outer] - ordered[outer]


def _coded_ends(values: np.ndarray) -> tuple[list[float], list[float]]:
    distinct, counts = np.unique(without_gaps(values), return_counts=True)
    return _codes(distinct, counts, 1), _codes(distinct[::-1], counts[::-1], -1)


def _codes(distinct: np.ndarray, counts: np.ndarray, direction: int) -> list[float]:
    """The last of these values, if they look like codes and stand apart from those before them."""
    most = MOST_CODES if len(distinct) and _looks_like_code(distinct[-1], direction) else 1  # or else only a pile
    for cut in range(max(2, len(distinct) - most), len(distinct)):
        ends, gap = distinct[cut:].tolist(), abs(distinct[cut] - distinct[cut - 1])
        rest, cases = distinct[:cut], int(counts[cut:].sum())
        if counts[:cut].sum() < ENOUGH:
            continue
        if cut > FEW and len(ends) == 1 and ends[0] and cases >= PILE and gap > FAR * np.ptp(rest):
            return ends
        if not all(_looks_like_code(end, direction) for end in ends):
            continue
        steps = np.abs(np.diff(rest[-6:]))
        if direction < 0 and rest[-1] >= 0:  # nothing else is negative
            apart = cases >= PILE and (
                gap > steps.max() if cut <= FEW else _breaks_off(counts, cut, gap / steps.mean())
            )
            apart = apart and (ends != [-1] or cut > 2)  # -1, 1, 2 may well be a scale
        elif cut <= FEW:  # a scale without holes, and then a jump
            apart = bool((steps == 1).all()) and gap > 1 and cases >= PILE and counts[cut - 1] >= PILE
            apart = apart and (abs(ends[0]) > ONE_DIGIT or (rest[0] in (0, 1) and 3 * cases < counts.sum()))
        else:
            apart = cases >= PILE and gap > FAR * steps.mean() and (abs(ends[0]) > ONE_DIGIT or gap > np.ptp(rest) / 4)
            if apart and rest[0] >= 0:  # a long tail that was cut off at a ceiling leaves a gap as well
                apart = direction > 0 and _chance_of_gap(np.log1p(distinct).repeat(counts), cases) < BY_CHANCE
        if apart or (abs(ends[0]) > ONE_DIGIT and gap > FAR * np.ptp(rest)):
            return ends
    return []


def _chance_of_gap(ordered: np.ndarray, beyond: int) -> float:
    """Of so wide a gap before the last values, in an exponential tail. There each gap, times the number of values
    beyond it, has one distribution (Rényi, 1953), whose mean the gaps before this one give."""
    count = min((len(ordered) - beyond) // 3, TAIL)
    gaps = np.diff(ordered[-beyond - count - 1 :][: count + 2]) * np.arange(beyond + count, beyond - 1, -1)
    return float((1 - gaps[-1] / gaps.sum()) ** count)


def _breaks_off(counts: np.ndarray, cut: int, gap_in_steps: float) -> bool:
    """Unlike a tail that thins out as it passes zero."""
    pile, before = counts[cut:].max(), counts[cut - 1]
    return bool(gap_in_steps > FAR or pile - before > NEAR * np.sqrt(pile + before))


def _continues_a_trend(table: Table, column: int, codes: list[float]) -> bool:
    """Whether the columns that follow this one, along a line or a parabola, go on the same way in these rows."""
    values = table.values[:, column]
    coded = np.isin(values, codes)
    rest = ~coded & ~np.isnan(values)
    columns, others = witnesses(table)
    others = others - others[rest].mean(axis=0)
    places = (np.append(values[rest], values[coded].mean()) - values[rest].mean()) / np.ptp(values[rest])
    is_leap = np.abs(places[-1] - places[:-1]).min() > FAR
    for terms in (2,) if is_leap else (2, 3):
        powers = np.vander(places, terms)
        forecast = powers[-1] @ np.linalg.pinv(powers[:-1])  # what each row adds to it
        follows = forecast @ standardised(others[rest]) / np.linalg.norm(forecast)
        for place, other in enumerate(columns):
            # Those who refuse one question refuse the next, so a column with codes of its own proves nothing.
            if abs(follows[place]) < HINT or other == column or any(_coded_ends(table.values[:, other])):
                follows[place] = 0
        follower = others @ follows
        least = forecast @ follower[rest] * (0.5 if is_leap else LEVELLED)
        if follower[coded].mean() > max(least, CLEAR * follower[rest].std() / np.sqrt(coded.sum())):
            return True
    return False


def _far(values: np.ndarray) -> np.ndarray:
    """The rows beyond the first wide gap in the distances from the median."""
    present = without_gaps(values)
    if len(present) <= ENOUGH:
        return np.empty(0, np.intp)
    places = (len(present) - 1) * np.array([0.25, 0.5, 0.75])
    first, middle, third = np.interp(places, np.arange(len(present)), np.sort(present))  # np.quantile is slow
    everyone = np.sort(np.abs(present - middle))
    distances = everyone[int((1 - MOST_SLIPS) * len(present)) - 1 :]
    needed = np.where(distances[:-1] < SHORT_TAIL * (third - first), FAR, VERY_FAR)
    needed[-A_HANDFUL:][(distances[1:] > SIX_SIGMA * (third - first))[-A_HANDFUL:] & (needed[-A_HANDFUL:] == FAR)] = (
        NEAR
    )
    wide = [
        at
        for at in np.flatnonzero(distances[1:] > needed * distances[:-1]).tolist()
        if distances[at + 1] > 2 * VERY_FAR * distances[at]
        or (distances[at + 1] == abs(middle) and 0 in present)  # as typed for a value that was not taken
        or _chance_of_gap(np.sqrt(everyone), len(distances) - 1 - at) < BY_CHANCE
    ]
    if first == third or not wide:
        return np.empty(0, np.intp)
    far = np.abs(values - middle) > distances[wide[0]]
    return np.flatnonzero(far & (values != 0) if (values == 0).sum() >= PILE else far)  # a pile of zeros is real


def _are_slips(table: Table, column: int, rows: np.ndarray) -> bool:
    """Not if they may be the effect, or the cause, of something rare."""
    if len(rows) < PILE:
        return True
    columns, others = witnesses(table)
    for place, other in enumerate(columns):
        if np.isin(rows, _far(table.values[:, other])).mean() > 0.5:  # as when a few rows are in another unit
            others[:, place] = 0
    others = others[rows]
    if len(rows) <= A_HANDFUL:  # too few for a mean to tell, so each must be rare in the same way
        return not ((others > RARE).all(axis=0) | (others < -RARE).all(axis=0)).any()
    signs = np.sign(table.values[rows, column] - np.nanmedian(table.values[:, column]))
    return bool(np.abs([others.sum(axis=0), signs @ others]).max(initial=0) < TELLING * np.sqrt(len(rows)))
