"""Parents and children with the symmetry correction, and the blankets built on them."""

from collections.abc import Iterable, Sequence

from satcausal.learners.adjacency.separators import Given
from satcausal.learners.local.candidates import Candidates, CandidateSearch
from satcausal.learners.local.search import LocalSearch, Members


class Neighbourhoods:
    """Each variable's search, run once and only when it is needed.

    With `symmetry`, two variables are neighbours only if neither one's search separates them. Without it a
    descendant can pass for a neighbour.
    """

    def __init__(self, search: LocalSearch, find: CandidateSearch, symmetry: bool = True) -> None:
        self.search, self._find, self._symmetry = search, find, symmetry
        self.searched: dict[int, Candidates] = {}

    def explore(self, variables: Iterable[int]) -> None:
        if new := [variable for variable in dict.fromkeys(variables) if variable not in self.searched]:
            self.searched |= self._find(self.search, new)

    def settle(self, variables: Sequence[int]) -> None:
        """Run every search that the neighbours of these variables rest on."""
        self.explore(variables)
        if self._symmetry:
            self.explore(member for variable in variables for member in self.searched[variable].members)

    def separator(self, a: int, b: int) -> Given | None:
        """A set that separated the pair, from a's search or else b's. None is not the empty set."""
        given = self.searched[a].separator(b)
        if given is None and self._symmetry and b in self.searched[a].members and not self._twins(a, b):
            return self.searched[b].separator(a)
        return given

    def _twins(self, a: int, b: int) -> set[int]:
        """Those that separate a from b and were dropped for b in turn, as near copies of b are. One has to stay.

        With perfect tests there are none, since separators are minimal.
        """
        given, dropped_by = self.searched[b].separators.get(a, ()), self.searched[a].separators
        return {twin for twin in given if {*dropped_by.get(twin, ()), twin} == {*given, b}}

    def adjacent(self, variable: int) -> list[int]:
        self.settle([variable])
        return [member for member in self.searched[variable].members if self.separator(variable, member) is None]

    def neighbours(self, targets: Sequence[int]) -> list[Members]:
        self.settle(targets)
        return [Members(self.adjacent(target), self.searched[target].undecided, ()) for target in targets]

    def blankets(self, targets: Sequence[int], *, confirm_spouses: bool = True) -> list[Members]:
        """A neighbour's neighbour is a spouse if their common neighbour makes it dependent on the target.

        With `confirm_spouses`, the link between the spouse and that child must pass the symmetry correction too.
        """
        self.settle(targets)
        around = {target: self.adjacent(target) for target in targets}
        self.explore(child for children in around.values() for child in children)
        queries = [
            (other, target, (*given, child))
            for target, children in around.items()
            for child in children
            for other in self._beyond(target, child)
            if other != target and (given := self.separator(target, other)) is not None and child not in given
        ]
        log_p = self.search.each(queries)
        if confirm_spouses and self._symmetry:
            self.explore(
                other for (other, _, _), p in zip(queries, log_p, strict=True) if not p >= self.search.log_alpha
            )
        spouses: dict[int, set[int]] = {target: set() for target in targets}
        doubtful = {target: set(self.searched[target].undecided) for target in targets}
        for (other, target, (*_, child)), p in zip(queries, log_p, strict=True):
            if not p >= self.search.log_alpha and self._is_linked(target, child, other, confirm_spouses):
                (spouses if p < self.search.log_alpha else doubtful)[target].add(other)
        blankets = []
        for target in targets:
            members = [*around[target], *spouses[target]]
            doubtful[target].update(*(self.searched[child].undecided for child in around[target]))
            if "time" in self.search.cut_by:  # a neighbour still to come could bring any variable as its other parent
                doubtful[target].update(self.search.others().tolist())
            blankets.append(Members(members, doubtful[target] - {target, *members}, spouses[target]))
        return blankets

    def _beyond(self, target: int, child: int) -> list[int]:
        """The child's candidates, and those that a near copy of it hid from its search."""
        found, twins = self.searched[child], self._twins(target, child)
        return [*found.members, *(other for other, given in found.separators.items() if twins.intersection(given))]

    def _is_linked(self, target: int, child: int, other: int, confirm: bool) -> bool:
        if other in self.searched[child].members:
            return not confirm or self.separator(child, other) is None
        self.explore([other])
        return not self.searched[other].members.keys().isdisjoint({child, *self._twins(target, child)})
