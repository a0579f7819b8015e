"""A MAG that is only partly decided, and what follows from the decisions so far.

In a MAG the marks are ancestry: a tail says "ancestor", an arrowhead "not an ancestor". So a draft keeps what is
known of the adjacencies and of the ancestry, and lets each narrow the other.
"""

from collections.abc import Iterator
from copy import copy
from itertools import combinations

from satcausal.core.run import Run
from satcausal.graphs.bitsets import closure, members
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph

Question = tuple[int, ...]
"""A pair asks whether it is adjacent; a triple, whether its middle is an ancestor of neither end (a collider)."""


WORK_A_PAIR = 0.004
"""Measured: a step of any of the searches looks at each pair of variables a few times."""


class Stopped(Exception):
    """The time or the work ran out. It says nothing about the graphs that the search did not reach."""


def take_step(run: Run, variables: int) -> None:
    run.spend(variables**2 * WORK_A_PAIR)
    if run.expired:
        raise Stopped


class PartialMag:
    """It starts out allowing every MAG.

    Attributes
    ----------
    options
        Every edge that a pair may still have.
    joined, effects, barred
        For each node: its sure neighbours, its sure descendants, and the nodes that it is surely no ancestor of.
    causes_one_of
        Pairs of a node and a bitset that holds at least one of its descendants.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        pairs = combinations(range(size), 2)
        self.options = MixedGraph(size, ((a, marks, b) for a, b in pairs for marks in EDGE_KINDS))
        self.joined = [0] * size
        self.effects = [0] * size
        self.barred = [1 << node for node in range(size)]
        self.causes_one_of: set[tuple[int, int]] = set()

    def copy(self) -> "PartialMag":
        twin = copy(self)
        twin.options, twin.causes_one_of = self.options.copy(), self.causes_one_of.copy()
        twin.joined, twin.effects, twin.barred = self.joined.copy(), self.effects.copy(), self.barred.copy()
        return twin

    def join(self, a: int, b: int) -> None:
        self.joined[a] |= 1 << b
        self.joined[b] |= 1 << a

    def forbid(self, a: int, marks: str, b: int) -> None:
        if self.options.has(a, marks, b):
            self.options.toggle(a, marks, b)

    def require(self, a: int, marks: str, b: int) -> None:
        self.join(a, b)
        for other in EDGE_KINDS:
            if other != marks:
                self.forbid(a, other, b)

    def answer(self, question: Question) -> bool | None:
        """None while the question is open."""
        if len(question) == 2:
            a, b = question
            return True if self.joined[a] >> b & 1 else None if self.options.adjacent(a, b) else False
        a, b, c = question
        ends = 1 << a | 1 << c
        if not ends & ~self.barred[b]:
            return True
        return False if ends & self.effects[b] or (b, ends) in self.causes_one_of else None

    def decide(self, question: Question, answer: bool) -> None:
        if len(question) == 2:
            (self.join if answer else self.options.remove)(*question)
        elif answer:
            self.barred[question[1]] |= 1 << question[0] | 1 << question[2]
        else:
            self.causes_one_of.add((question[1], 1 << question[0] | 1 << question[2]))

    def open_pairs(self) -> Iterator[Question]:
        for a in range(self.size):
            yield from ((a, b) for b in members(self.possible_neighbours(a) & ~self.joined[a]) if a < b)

    def possible_neighbours(self, node: int) -> int:
        return self.options.children[node] | self.options.parents[node] | self.options.spouses[node]

    def settle(self) -> bool:
        """Draw conclusions until none is new. False if no ancestral graph is left."""
        while True:
            before = self.effects.copy(), self.barred.copy()
            if not (self._read_edges() and self._close_ancestry()):
                return False
            if not self._trim_options() and before == (self.effects, self.barred):
                return True

    def _read_edges(self) -> bool:
        children, parents, spouses = self.options.children, self.options.parents, self.options.spouses
        everything = (1 << self.size) - 1
        for a, sure in enumerate(self.joined):
            if sure & ~(children[a] | parents[a] | spouses[a]):
                return False
            self.barred[a] |= sure & ~children[a] | everything & ~closure(children, children[a], barred=self.barred[a])
            self.effects[a] |= sure & ~(parents[a] | spouses[a])
        return True

    def _close_ancestry(self) -> bool:
        effects, barred = self.effects, self.barred
        for a, targets in self.causes_one_of:
            if not (left := targets & ~barred[a]):
                return False
            if not left & (left - 1):
                effects[a] |= left
        for a in range(self.size):
            if not effects[a]:
                continue
            effects[a] = closure(effects, effects[a])
            if effects[a] & barred[a]:
                return False
            for b in range(self.size):
                if effects[a] >> b & 1:
                    barred[b] |= barred[a]
                elif effects[a] & barred[b]:
                    barred[b] |= 1 << a
        return True

    def _trim_options(self) -> bool:
        options, trimmed = self.options, False
        for a in range(self.size):
            wrong_way, not_hidden = options.children[a] & self.barred[a], options.spouses[a] & self.effects[a]
            if wrong_way or not_hidden:
                trimmed = True
                for marks, nodes in (("-->", wrong_way), ("<->", not_hidden)):
                    for b in members(nodes):
                        options.toggle(a, marks, b)
        return trimmed
