"""Four variables, with some of the rest given. Of the 2**24 answers to their questions, graphs give a few hundred."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset
from satcausal.integrators.weighted.clingo_process import MODEL, run_clingo
from satcausal.integrators.weighted.problem import GraphClass, Problem, Question, Setting, model_facts

SLOTS = [
    (x, y, given)
    for x, y in combinations(range(4), 2)
    for size in range(3)
    for given in combinations(sorted({0, 1, 2, 3} - {x, y}), size)
]
FEWEST_QUESTIONS = 6
"""A quartet with fewer, not even those of three variables, adds little to the bound."""
MOST_QUARTETS = 15_000

_patterns: dict[bool, np.ndarray] = {}


def list_patterns(graphs: GraphClass, run: Run) -> np.ndarray | None:
    """One row for each way a quartet can answer `SLOTS`, True for "separated". None if the time ran out."""
    cycles = graphs.cycles and not graphs.sigma  # the acyclification shows that sigma-separation adds no pattern
    if cycles not in _patterns:
        questions = [Question(Setting(), x, y, bitset(given)) for x, y, given in SLOTS]
        facts = [*model_facts(Problem("abcd", [], GraphClass(cycles)), questions), "#show connected/1."]
        output = run_clingo([*MODEL, "selection"], facts, ["--project", "--models=0"], run)
        if not output.finished:
            return None
        rows = [[f"connected({slot})" not in model for slot in range(len(SLOTS))] for model in output.models]
        _patterns[cycles] = np.array(sorted(rows))
    return _patterns[cycles]


def find_quartets(size: int, questions: Sequence[Question]) -> np.ndarray:
    """One row a quartet: for each of `SLOTS` the number of its question, or -1 if nobody asked it.

    A question that is in no quartet worth having gets a row to itself.
    """
    slot = {(x, y, bitset(given)): place for place, (x, y, given) in enumerate(SLOTS)}
    rows: dict[tuple[Setting, tuple[int, ...], int], dict[int, int]] = {}
    for number, (setting, x, y, given) in enumerate(questions):
        for u, v in combinations([node for node in range(size) if node not in (x, y)], 2):
            nodes = tuple(sorted((x, y, u, v)))
            inner = (given >> u & 1) << nodes.index(u) | (given >> v & 1) << nodes.index(v)
            row = rows.setdefault((setting, nodes, given & ~(1 << u | 1 << v)), {})
            row[slot[nodes.index(x), nodes.index(y), inner]] = number
    kept = sorted((row for row in rows.values() if len(row) >= FEWEST_QUESTIONS), key=len, reverse=True)[:MOST_QUARTETS]
    alone = set(range(len(questions))).difference(*(row.values() for row in kept))
    kept += [{0: number} for number in sorted(alone)]
    return np.array([[row.get(place, -1) for place in range(len(SLOTS))] for row in kept])


class Quartets:
    """The quartets of some questions. Shares, like `questions`, have a row for each quartet and a column a slot."""

    def __init__(self, size: int, questions: Sequence[Question], patterns: np.ndarray) -> None:
        self.questions, self.patterns = find_quartets(size, questions), patterns
        self.asked = self.questions >= 0
        self._by_slot = patterns.T.astype(float)
        self.holders = self.per_question(self.asked)
        self._repeated = np.zeros((len(self.questions), len(patterns)), bool)
        bits = 1 << np.arange(len(SLOTS))
        kinds = self.asked @ bits
        for kind in np.unique(kinds):  # patterns that differ only where nobody asked are one
            first = np.unique(patterns @ bits & kind, return_index=True)[1]
            self._repeated[kinds == kind] = ~np.isin(np.arange(len(patterns)), first)

    def per_question(self, values: np.ndarray) -> np.ndarray:
        """The sum over the slots that hold each question."""
        return np.bincount(self.questions.ravel() + 1, values.ravel())[1:]

    def adding_up_to(self, totals: np.ndarray | float, shares: np.ndarray) -> np.ndarray:
        """The nearest shares that have these sums."""
        return (shares + ((totals - self.per_question(shares)) / self.holders)[self.questions]) * self.asked

    def whole_shares(self, totals: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Whole numbers with exactly these sums. They are far below 2**53, so sums of floats are exact too."""
        shares = np.rint(self.adding_up_to(totals, shares))
        numbers, first = np.unique(self.questions, return_index=True)
        shares.flat[first[numbers >= 0]] += totals - self.per_question(shares)
        return shares

    def costs(self, shares: np.ndarray) -> np.ndarray:
        """Of each pattern in each quartet, where separating a question costs the quartet's share of it."""
        return shares @ self._by_slot

    def penalties(self, shares: np.ndarray) -> np.ndarray:
        """What each pattern costs beyond its quartet's cheapest; infinite if it repeats another."""
        costs = self.costs(shares)
        return np.where(self._repeated, np.inf, costs - costs.min(axis=1, keepdims=True))

    def least(self, penalty: np.ndarray) -> np.ndarray:
        """The least penalty for each answer (connected, separated), quartet and slot."""
        least = [[penalty[:, side == answer].min(axis=1) for side in self.patterns.T] for answer in (False, True)]
        return np.array(least).transpose(0, 2, 1)
