"""LRH, KIAMB and WLCMB (Liu and Liu, Machine Learning 104, 2016)."""

import math
import random
from itertools import combinations

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import whole_number
from satcausal.learners.local.grow_shrink import Choice, conclude, grow, strongest
from satcausal.learners.local.search import LocalSearch, Members

LARGEST_EXCLUDING_SET = 3
"""How many rivals LRH conditions on at once. The sets to try grow steeply with it."""
RIVALS = 10
"""How many of the strongest dependent variables LRH compares in one round; the others wait for the next."""
KIAMB_SHARE = 0.8
"""KIAMB admits the strongest of this random share of the dependent variables; at 1 it is IAMB."""
MOST_JOINT_TESTS = 200_000
"""Each round repeats them all, so a wider table is refused at once."""
LINEAR_TESTS = ("fisher-z", "rank")
"""These see a set only through its members' partial correlations, so a joint test can find nothing new."""


def lrh(search: LocalSearch, target: int) -> Members:
    """Each round, set aside the dependent variables that a few others explain, and admit the strongest left."""
    return conclude(search, target, *grow(search, target, [], _unexplained(search, target)))


def kiamb(search: LocalSearch, target: int, *, seed: int = 0) -> Members:
    """IAMB, admitting the strongest of a random share of the dependent variables (Peña and others 2007)."""
    return conclude(search, target, *grow(search, target, [], _strongest_of_sample(seed)))


def wlcmb(search: LocalSearch, target: int, *, base: str = "lrh", largest_set: int = 2, seed: int = 0) -> Members:
    """Resume a search that has stopped, with a set that matters jointly though none of its members does alone.

    The resuming rule is a reconstruction.
    """
    choices = {"lrh": _unexplained(search, target), "iamb": strongest, "kiamb": _strongest_of_sample(seed)}
    if base not in choices:
        raise unknown("base", base, choices)
    whole_number("largest_set", largest_set, 2)
    sizes = range(2, 2 if search.test.name in LINEAR_TESTS else min(largest_set + 1, search.test.size))
    if (sets := sum(math.comb(search.test.size - 1, size) for size in sizes)) > MOST_JOINT_TESTS:
        raise InputError(
            f"wlcmb would test {sets:,} sets of variables, and its limit is {MOST_JOINT_TESTS:,}. "
            "Drop columns, lower largest_set, or use lrh."
        )
    start: list[int] = []
    seen = set()
    while True:
        found = conclude(search, target, *grow(search, target, start, choices[base]))
        members = list(found.variables)
        if frozenset(members) in seen or not (joint := _jointly_dependent(search, target, members, sizes)):
            return conclude(search, target, members, list(found.undecided))
        seen.add(frozenset(members))
        start = [*members, *joint]


def _jointly_dependent(search: LocalSearch, target: int, members: list[int], sizes: range) -> tuple[int, ...]:
    """The strongest of the smallest sets on which the target depends, at a level shared among all sets of a size."""
    outside = search.others(target, *members).tolist()
    for size in sizes:
        if not search.may_condition_on(len(members) + size - 1):  # as shrinking would then have to
            break
        total = math.comb(len(outside), size)
        best: tuple[int, ...] = ()
        bound = search.log_alpha - math.log(max(total, 1))
        for done, joint in enumerate(combinations(outside, size)):
            search.run.report(f"Testing sets of {size} jointly", done, total)
            if search.out_of_time():
                return ()
            if math.isnan(log_p := search.test(joint, target, members).log_p):
                search.cut_by.add("rows")
            elif log_p < bound:
                best, bound = joint, log_p
        if best:
            return best
    return ()


def _strongest_of_sample(seed: int) -> Choice:
    rng = random.Random(seed)

    def choose(members: list[int], dependent: list[int]) -> list[int]:
        return [dependent[min(rng.sample(range(len(dependent)), max(1, int(KIAMB_SHARE * len(dependent)))))]]

    return choose


def _unexplained(search: LocalSearch, target: int) -> Choice:
    def choose(members: list[int], dependent: list[int]) -> list[int]:
        rivals = dependent[:RIVALS]
        for candidate in rivals:
            others = [rival for rival in rivals if rival != candidate]
            related = [
                other
                for other, log_p in zip(others, search.given_set(candidate, others, members), strict=True)
                if log_p < search.log_alpha
            ]
            by_size = (
                [(candidate, target, (*members, *more)) for more in combinations(related, size)]
                for size in range(1, LARGEST_EXCLUDING_SET + 1)
            )
            if not any((search.each(queries) >= search.log_alpha).any() for queries in by_size):
                return [candidate]
        return dependent[:1]

    return choose
