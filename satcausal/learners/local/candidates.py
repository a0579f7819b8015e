"""The searches for a variable's parents and children. Each gives a superset, whose extras are descendants.

All take several targets and advance them together, so that their tests share batches.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from satcausal.learners.adjacency.separators import Given
from satcausal.learners.local.search import LocalSearch

CROWD = 7
"""Each member doubles the subsets to try. Past this many, small sets weed out false ones at once."""


@dataclass
class Candidates:
    """One target's search. A variable in none of the three is independent of the target given nothing.

    `members` maps each to the largest log p that it has shown, in order of admission.
    """

    members: dict[int, float] = field(default_factory=dict)
    separators: dict[int, Given] = field(default_factory=dict)
    undecided: set[int] = field(default_factory=set)

    def separator(self, variable: int) -> Given | None:
        if variable in self.members or variable in self.undecided:
            return None
        return self.separators.get(variable, ())

    def drop(self, variable: int, given: Given) -> None:
        del self.members[variable]
        self.separators[variable] = given


CandidateSearch = Callable[[LocalSearch, Sequence[int]], dict[int, Candidates]]


def max_min(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """MMPC: admit the variable whose weakest association is strongest (Tsamardinos, Brown and Aliferis 2006)."""
    return _admit_in_turn(search, targets, rerank=True, interleaved=False)


def get_pcd(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """MMPC, checking the members after every admission (Peña, Nilsson, Björkegren and Tegnér 2007)."""
    return _admit_in_turn(search, targets, rerank=True, interleaved=True)


def hiton(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """Semi-interleaved HITON-PC: admit in order of marginal association (Aliferis and others, JMLR 11, 2010)."""
    return _admit_in_turn(search, targets, rerank=False, interleaved=False)


def interleaved_hiton(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """HITON-PC as first published, checking the members after every admission."""
    return _admit_in_turn(search, targets, rerank=False, interleaved=True)


def recognize(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """RecognizePC: start with all variables, and drop by sets of growing size (Fu and Desmarais 2008)."""
    found = _marginal(search, targets)
    for size in count(1):
        searches = [
            (member, target, _without(state.members, member))
            for target, state in found.items()
            if len(state.members) > size
            for member in reversed(state.members)
        ]
        if not searches:
            break
        search.run.report(f"Testing sets of {size}", 0, len(searches))
        for (member, target, _), result in zip(searches, search.separate(searches, [size]), strict=True):
            state = found[target]
            if any(member in state.separators.get(other, ()) for other in result.given or ()):
                # Near copies must not remove each other. The weaker has gone, so try again without it.
                (result,) = search.separate([(member, target, _without(state.members, member))], [size])
            if result.given is not None:
                state.drop(member, result.given)
            elif result.unfinished:
                del state.members[member]
                state.undecided.add(member)
    return found


def _marginal(search: LocalSearch, targets: Sequence[int]) -> dict[int, Candidates]:
    """The variables that are dependent given nothing, strongest first."""
    found = {}
    for block in search.blocks(targets):
        outsides = np.array([search.others(target) for target in block])
        log_ps = search.given_sets(block, outsides, [()] * len(block))
        for target, others, log_p in zip(block, outsides, log_ps, strict=True):
            order = np.argsort(log_p, kind="stable")[: np.count_nonzero(log_p < search.log_alpha)]
            members = dict(zip(others[order].tolist(), log_p[order].tolist(), strict=True))
            found[target] = Candidates(members, undecided=set(others[np.isnan(log_p)].tolist()))
    return found


def _admit_in_turn(
    search: LocalSearch, targets: Sequence[int], *, rerank: bool, interleaved: bool
) -> dict[int, Candidates]:
    found = _marginal(search, targets)
    queues = {target: state.members for target, state in found.items()}
    for state in found.values():
        state.members = {}
    while any(queues.values()) and not search.out_of_time():
        search.run.report("Admitting neighbours", sum(not queue for queue in queues.values()), len(queues))
        newcomers = {}
        for target, queue in queues.items():
            if queue:
                newcomer = newcomers[target] = min(queue, key=queue.__getitem__) if rerank else next(iter(queue))
                found[target].members[newcomer] = queue.pop(newcomer)
        if interleaved:
            _check_members(search, {target: found[target] for target in newcomers})
        elif crowded := {target: found[target] for target in newcomers if len(found[target].members) > CROWD}:
            _check_members(search, crowded, largest=2)
        # Those who wait have met every set without the newcomer already.
        pools = {target: _without(found[target].members, newcomer) for target, newcomer in newcomers.items()}
        searches = [(waiting, target, pool) for target, pool in pools.items() for waiting in queues[target]]
        for (waiting, target, _), result in zip(searches, search.separate(searches, always=newcomers), strict=True):
            if result.given is None:
                queues[target][waiting] = max(queues[target][waiting], result.log_p)
            else:
                del queues[target][waiting]
                found[target].separators[waiting] = result.given
    for target, queue in queues.items():
        found[target].undecided.update(queue)
    if not interleaved:
        _check_members(search, found)
    return found


def _check_members(search: LocalSearch, found: dict[int, Candidates], largest: int | None = None) -> None:
    """Drop the members that others separate, latest first, so that two near copies cannot remove each other."""
    sizes = range(1, (largest or search.test.size) + 1)
    searches = [
        (member, target, _without(state.members, member))
        for target, state in found.items()
        for member in reversed(list(state.members)[:-1])  # the last came in against all the others
    ]
    for (member, target, _), result in zip(searches, search.separate(searches, sizes), strict=True):
        state = found[target]
        if result.given is not None and not set(result.given) <= state.members.keys():
            (result,) = search.separate([(member, target, _without(state.members, member))], sizes)
        if result.given is not None:
            state.drop(member, result.given)


def _without(members: dict[int, float], left_out: int) -> list[int]:
    return [member for member in members if member != left_out]
