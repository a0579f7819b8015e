"""Causal claims from the tests on three variables. They allow hidden common causes, but no selection bias."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.learners.local.search import LocalSearch

DEFAULT_INDEPENDENCE_ALPHA = 0.1
"""A claim rests on an independence, so a p-value just above alpha is not enough."""


class Claim(NamedTuple):
    """`cause` is an ancestor of `effect`, or with `denied` is not. `because` holds the pattern's other variables."""

    cause: int
    effect: int
    because: tuple[int, ...]
    posterior: float | None = None
    denied: bool = False


def lcd(
    search: LocalSearch,
    *,
    exogenous: Sequence[str] = (),
    witnesses: int = 1,
    independence_alpha: float = DEFAULT_INDEPENDENCE_ALPHA,
) -> Iterator[Claim]:
    """X causes Y if it depends on Y and on an uncaused W, and separates the two (Cooper 1997)."""
    return _chains(search, exogenous, witnesses, independence_alpha, ends_dependent=False, links_persist=False)


def ccc(
    search: LocalSearch,
    *,
    exogenous: Sequence[str] = (),
    witnesses: int = 1,
    independence_alpha: float = DEFAULT_INDEPENDENCE_ALPHA,
) -> Iterator[Claim]:
    """LCD, where W and Y must be dependent too (Silverstein, Brin, Motwani and Ullman 2000)."""
    return _chains(search, exogenous, witnesses, independence_alpha, ends_dependent=True, links_persist=False)


def lcd_strict(
    search: LocalSearch,
    *,
    exogenous: Sequence[str] = (),
    witnesses: int = 1,
    independence_alpha: float = DEFAULT_INDEPENDENCE_ALPHA,
) -> Iterator[Claim]:
    """CCC, where each link must also stay dependent given the third variable (after Mani and Cooper 1999)."""
    return _chains(search, exogenous, witnesses, independence_alpha, ends_dependent=True, links_persist=True)


def ccu(search: LocalSearch, *, independence_alpha: float = DEFAULT_INDEPENDENCE_ALPHA) -> Iterator[Claim]:
    """B causes neither A nor C if it depends on both and makes them dependent (Silverstein and others 2000)."""
    log_apart = independence_bound(search, independence_alpha)
    for b in range(search.test.size):
        search.run.report("Variables tried as colliders", b, search.test.size)
        related = _dependent(search, b, search.others(b)).tolist()
        for a, c in colliding_pairs(search, b, related, log_apart):
            yield from (Claim(b, a, (c,), denied=True), Claim(b, c, (a,), denied=True))


def colliding_pairs(search: LocalSearch, middle: int, around: Sequence[int], log_apart: float) -> list[tuple[int, int]]:
    """The pairs that are independent, and dependent given the middle."""
    pairs = list(combinations(around, 2))
    log_p = search.each([(a, c, ()) for a, c in pairs])
    apart = [pair for pair, value in zip(pairs, log_p, strict=True) if value >= log_apart]
    log_p = search.each([(a, c, (middle,)) for a, c in apart])
    return [pair for pair, value in zip(apart, log_p, strict=True) if value < search.log_alpha]


def independence_bound(search: LocalSearch, independence_alpha: float) -> float:
    """A claim rests on an independence, which needs a larger p than the mere absence of a dependence."""
    if not search.test.alpha <= independence_alpha < 1:
        raise InputError(
            f"independence_alpha is {independence_alpha}. Give a level from alpha ({search.test.alpha:g}) to below 1."
        )
    return math.log(independence_alpha)


def _chains(
    search: LocalSearch,
    exogenous: Sequence[str],
    witnesses: int,
    independence_alpha: float,
    *,
    ends_dependent: bool,
    links_persist: bool,
) -> Iterator[Claim]:
    log_apart = independence_bound(search, independence_alpha)
    sources = _positions(search, [exogenous] if isinstance(exogenous, str) else exogenous)
    if not isinstance(witnesses, int) or not 1 <= witnesses <= len(sources):
        raise InputError(f"witnesses is {witnesses!r}. Give a whole number from 1 to {len(sources)}, one an exogenous.")

    @cache
    def related(variable: int) -> np.ndarray:
        return _dependent(search, variable, search.others(variable, *sources))

    support: dict[tuple[int, int], list[int]] = {}
    for w in sources:
        for done, x in enumerate(related(w).tolist()):
            search.run.report("Chains from an exogenous variable", done, len(related(w)))
            ends = np.intersect1d(related(x), related(w)) if ends_dependent else related(x)
            ends = ends[search.given_set(w, ends, [x]) >= log_apart]
            if links_persist:
                ends = _dependent(search, x, ends, [w])
                ends = ends[search.each([(w, x, (y,)) for y in ends.tolist()]) < search.log_alpha]
            for y in ends.tolist():
                support.setdefault((x, y), []).append(w)
    return (Claim(x, y, tuple(found)) for (x, y), found in support.items() if len(found) >= witnesses)


def _dependent(search: LocalSearch, variable: int, others: np.ndarray, given: Sequence[int] = ()) -> np.ndarray:
    return others[search.given_set(variable, others, given) < search.log_alpha]


def _positions(search: LocalSearch, exogenous: Sequence[str]) -> list[int]:
    names = search.test.names
    if not exogenous:
        raise InputError(
            "This method needs a variable that none of the others causes. Name it in exogenous, or use y-structures."
        )
    for name in exogenous:
        if name not in names:
            raise unknown("variable", name, names, "exogenous")
    return sorted({names.index(name) for name in exogenous})
