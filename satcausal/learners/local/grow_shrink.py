"""Blankets found by growing a set and shrinking it. Every test conditions on the whole set."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL
from satcausal.learners.local.search import LocalSearch, Members
from satcausal.tables.table import Table

AUTO_LARGEST_SET = 100
"""Under max_depth="auto". With many variables and a lax alpha, chance alone would keep the set growing."""

Choice = Callable[[list[int], list[int]], Sequence[int]]
"""From the members and the dependent candidates, strongest first, the candidates to admit."""


def gsmb(search: LocalSearch, target: int) -> Members:
    """Sweep in order of marginal association, admitting each dependent variable (Margaritis and Thrun, NIPS 1999)."""
    others = search.others(target)
    order = others[np.argsort(search.given_set(target, others), kind="stable")]
    members: list[int] = []
    size_before_sweep = -1
    while size_before_sweep < len(members):
        size_before_sweep = len(members)
        waiting = order[~np.isin(order, members)]
        stride = 1
        while len(waiting) and _has_room(search, members):
            dependent = np.flatnonzero(search.given_set(target, waiting[:stride], members) < search.log_alpha)
            if len(dependent):
                members.append(int(waiting[dependent[0]]))
                waiting, stride = waiting[dependent[0] + 1 :], 1
            else:
                waiting, stride = waiting[stride:], 4 * stride
    return conclude(search, target, members, _screen(search, target, members)[1])


def iamb(search: LocalSearch, target: int) -> Members:
    """Admit the strongest variable each round, and shrink at the end (Tsamardinos, Aliferis and Statnikov 2003)."""
    return iamb_of_each(search, [target])[0]


def iamb_of_each(search: LocalSearch, targets: Sequence[int]) -> list[Members]:
    """As many targets as fill a batch advance together."""
    return [found for block in search.blocks(targets) for found in _iamb_together(search, block)]


def _iamb_together(search: LocalSearch, targets: Sequence[int]) -> list[Members]:
    members: dict[int, list[int]] = {target: [] for target in targets}
    undecided: dict[int, list[int]] = {}
    while growing := {target: found for target, found in members.items() if target not in undecided}:
        for target, (dependent, doubtful) in zip(growing, _screen_each(search, growing), strict=True):
            if dependent:
                members[target].append(dependent[0])
            else:
                undecided[target] = doubtful
    # Most sets lose nothing, so one batch does the shrinking of all up to their first loss.
    checks = [(x, target, [z for z in found if z != x]) for target, found in members.items() for x in found[:-1]]
    first_loss: dict[int, int] = {}
    for (member, target, _), log_p in zip(checks, search.each(checks), strict=True):
        if log_p >= search.log_alpha:
            first_loss.setdefault(target, members[target].index(member))
    for target, place in first_loss.items():
        members[target] = shrink(search, target, members[target][:place] + members[target][place + 1 :], place)
    return [_unless_out_of_time(search, target, members[target], undecided[target]) for target in targets]


def inter_iamb(search: LocalSearch, target: int) -> Members:
    """IAMB, shrinking after every admission."""
    members: list[int] = []
    seen = set()
    while True:
        dependent, undecided = _screen(search, target, members)
        if not dependent or frozenset(members) in seen:
            return _unless_out_of_time(search, target, members, undecided)
        seen.add(frozenset(members))
        members = shrink(search, target, [*members, dependent[0]])


def fast_iamb(search: LocalSearch, target: int) -> Members:
    """Admit as many variables from one ranking as the rows can bear (Yaramakala and Margaritis, ICDM 2005)."""
    members: list[int] = []
    seen = set()
    while True:
        dependent, undecided = _screen(search, target, members)
        if not dependent or frozenset(members) in seen:
            return _unless_out_of_time(search, target, members, undecided)
        seen.add(frozenset(members))
        grown = [*members, dependent.pop(0)]
        while dependent and _has_room(search, grown) and _rows_suffice(search, [target, dependent[0], *grown]):
            grown.append(dependent.pop(0))
        members = shrink(search, target, grown)
        if dependent and members == grown:
            search.cut_by.add("rows")
            return _unless_out_of_time(search, target, members, dependent + undecided)


def iamb_fdr(search: LocalSearch, target: int) -> Members:
    """One change a round, judged by Benjamini and Yekutieli's bound on false discoveries (Peña, EvoBIO 2008)."""
    ranks = np.arange(1, len(search.others(target)) + 1)
    log_bounds = search.log_alpha + np.log(ranks / (len(ranks) * (1 / ranks).sum()))
    members: list[int] = []
    seen = set()
    while True:
        seen.add(frozenset(members))
        outside = search.others(target, *members)
        log_p = np.concatenate([search.given_rest(target, members), _outside_log_p(search, target, outside, members)])
        order = np.argsort(log_p, kind="stable")
        ranked, inside = np.array([*members, *outside], int)[order], order < len(members)
        weak, strong = ranked[inside & (log_p[order] > log_bounds)], ranked[~inside & (log_p[order] <= log_bounds)]
        changes = [[member for member in members if member != weak[-1]]] if len(weak) else []
        changes += [[*members, int(strong[0])]] if len(strong) else []
        if not (fresh := [changed for changed in changes if frozenset(changed) not in seen]):
            return _unless_out_of_time(search, target, members, outside[np.isnan(log_p[len(members) :])].tolist())
        members = fresh[0]


def strongest(members: list[int], dependent: list[int]) -> list[int]:
    return dependent[:1]


def grow(search: LocalSearch, target: int, members: list[int], choose: Choice) -> tuple[list[int], list[int]]:
    """The set once no other variable is dependent given it, and the variables that could not be tested."""
    while True:
        dependent, undecided = _screen(search, target, members)
        if not dependent:
            return members, undecided
        members = [*members, *choose(members, dependent)]


def shrink(search: LocalSearch, target: int, members: Sequence[int], first: int = 0) -> list[int]:
    """Drop in turn each member, from position `first` on, that is independent of the target given the rest."""
    kept = list(members)
    while len(independent := np.flatnonzero(search.given_rest(target, kept, first) >= search.log_alpha)):
        first += int(independent[0])
        del kept[first]
    return kept


def conclude(search: LocalSearch, target: int, members: list[int], undecided: list[int]) -> Members:
    return _unless_out_of_time(search, target, shrink(search, target, members), undecided)


def _screen(search: LocalSearch, target: int, members: list[int]) -> tuple[list[int], list[int]]:
    """The outside variables that are dependent given the members, strongest first, and those that are undecidable."""
    return next(_screen_each(search, {target: members}))


def _screen_each(search: LocalSearch, sets: dict[int, list[int]]) -> Iterator[tuple[list[int], list[int]]]:
    """`_screen` for targets whose sets have one size."""
    some_set = next(iter(sets.values()))
    search.run.report("Growing the blanket", len(some_set), 0)
    outsides = np.array([search.others(target, *members) for target, members in sets.items()])
    log_ps = np.full(outsides.shape, np.nan)
    if outsides.size and _has_room(search, some_set):
        log_ps = search.given_sets(list(sets), outsides, list(sets.values()))
    for outside, log_p, order in zip(outsides, log_ps, log_ps.argsort(kind="stable"), strict=True):
        yield outside[order[log_p[order] < search.log_alpha]].tolist(), outside[np.isnan(log_p)].tolist()


def _outside_log_p(search: LocalSearch, target: int, outside: np.ndarray, members: list[int]) -> np.ndarray:
    if len(outside) and _has_room(search, members):
        return search.given_set(target, outside, members)
    return np.full(len(outside), np.nan)


def _has_room(search: LocalSearch, members: list[int]) -> bool:
    if search.max_depth == "auto" and len(members) > AUTO_LARGEST_SET:
        search.cut_by.add("depth")
        return False
    return search.may_condition_on(len(members))


def _rows_suffice(search: LocalSearch, columns: list[int]) -> bool:
    data = search.data
    if data is None:
        return True
    if isinstance(data, Table) and all(data.types[column] != "continuous" for column in columns):
        cells = math.prod(np.count_nonzero(~np.isnan(np.unique(data.values[:, column]))) for column in columns)
        return bool(data.rows >= DEFAULT_ROWS_PER_CELL * cells)
    return data.rows >= DEFAULT_ROWS_PER_CELL * len(columns)


def _unless_out_of_time(search: LocalSearch, target: int, members: list[int], undecided: list[int]) -> Members:
    """A search that was cut short has ruled nothing out: any variable might matter given a member still to come."""
    return Members(members, search.others(target, *members).tolist() if "time" in search.cut_by else undecided)
