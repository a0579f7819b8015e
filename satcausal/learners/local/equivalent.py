"""TIE*: all the minimal blankets of a target (Statnikov, Lytkin, Lemeire and Aliferis, JMLR 14, 2013)."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from satcausal.independence.base import Outcome
from satcausal.independence.determined import KnowingCopies
from satcausal.learners.local.search import LocalSearch, Members

MOST_REMOVAL_SETS = 20_000
"""They multiply with each blanket found. Past this the answer is marked as partial."""


def knowing_copies(search: LocalSearch) -> LocalSearch:
    """The search that TIE* needs: given its twin, a copy is independent of the target, not undecidable."""
    return search if search.data is None else replace(search, test=KnowingCopies(search.test, search.data))


def tie_star(
    search: LocalSearch, target: int, base: Callable[[LocalSearch, int], Members], max_blankets: int
) -> tuple[list[frozenset[int]], bool]:
    """The blankets, and whether the search for them came to its end.

    Any other minimal blanket lacks a member of the one in hand, so removing members one at a time reaches them all.
    """
    first = frozenset(base(search, target).variables)
    blankets = [first]
    waiting = deque(frozenset([member]) for member in sorted(first))
    seen = set(waiting)
    failed: list[frozenset[int]] = []
    while waiting:
        search.run.report("Blankets found", len(blankets), 0)
        if len(seen) > MOST_REMOVAL_SETS or search.out_of_time():
            return blankets, False
        removed = waiting.popleft()
        if any(hopeless <= removed for hopeless in failed):
            continue
        found = next((known for known in blankets if known.isdisjoint(removed)), None)
        if found is None:
            found = frozenset(base(replace(search, excluded=removed), target).variables)
            if search.out_of_time():
                return blankets, False
            if not _tells_as_much(search, target, found, first):
                failed.append(removed)
                continue
            if len(blankets) == max_blankets:
                return blankets, False
            blankets.append(found)
        larger = [removed | {member} for member in sorted(found) if removed | {member} not in seen]
        seen.update(larger)
        waiting.extend(larger)
    return [blanket for blanket in blankets if not any(other < blanket for other in blankets)], True


def _tells_as_much(search: LocalSearch, target: int, found: frozenset[int], first: frozenset[int]) -> bool:
    """The joint test has little power against one lost member among several, so each is also tested alone."""
    lost = sorted(first - found)
    sides = [lost, *([member] for member in lost)]
    outcomes = {search.test(target, side, found).outcome for side in sides} if found else {Outcome.DEPENDENT}
    if Outcome.UNDECIDABLE in outcomes:
        search.cut_by.add("rows")
    return outcomes == {Outcome.INDEPENDENT}
