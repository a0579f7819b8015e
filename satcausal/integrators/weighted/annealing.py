"""A good graph at once, by simulated annealing. It proves nothing, but a search that is stopped has it to show."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.bitsets import closure
from satcausal.integrators.weighted.problem import Costs, Feature, Problem, Question, Witness
from satcausal.integrators.weighted.satisfiability import Checker

STEPS_A_PAIR = 150
HOT, COLD = 0.7, 0.02
"""Temperatures, in the mean weight of all independences about one pair."""
EDGE_PRICE = 0.07
"""In the same unit. Dense graphs all connect everything, and without a price the walk would never leave them."""

Edges = frozenset[Feature]
"""Of the kinds "edge" and "confounded"."""


class AllWalks:
    """The walks of `connection.lp` for all questions at once: each is one bit of every integer here.

    A constant column is read as not recorded.
    """

    def __init__(self, size: int, questions: Sequence[Question]) -> None:
        def having(nodes: list[int]) -> list[int]:
            flags = np.array(nodes, int) >> np.arange(size)[:, None] & 1
            return [int.from_bytes(np.packbits(row, bitorder="little").tobytes(), "little") for row in flags]

        self._starts, self._ends = having([1 << one.x for one in questions]), having([1 << one.y for one in questions])
        self._given, self._free = having([one.given for one in questions]), having([~one.given for one in questions])
        self._uncut = having([~one.setting.cut for one in questions])
        self._count = len(questions)

    def connected(self, edges: Iterable[Feature]) -> np.ndarray:
        """For each question, 1 if an open walk joins its pair."""
        steps: list[list[tuple[int, bool, bool, int]]] = [[] for _ in self._starts]
        for kind, a, b in edges:
            both = kind == "confounded"
            usable = self._uncut[b] & self._uncut[a] if both else self._uncut[b]
            steps[a].append((b, both, True, usable))
            steps[b].append((a, True, both, usable))
        arrived = [[0, 0] for _ in steps]  # with a tail, with an arrowhead
        waiting = dict.fromkeys(range(len(steps)))
        while waiting:
            del waiting[node := next(iter(waiting))]
            (tail, head), start, free = arrived[node], self._starts[node], self._free[node]
            leaving = start | (tail | head) & free, start | tail & free | head & self._given[node]
            for other, head_here, head_there, usable in steps[node]:
                before = arrived[other][head_there]
                if (after := before | leaving[head_here] & usable) != before:
                    arrived[other][head_there], waiting[other] = after, None
        found = sum((tail | head) & end for (tail, head), end in zip(arrived, self._ends, strict=True))
        packed = np.frombuffer(found.to_bytes(self._count // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self._count, bitorder="little")


def first_graph(problem: Problem, costs: Costs, run: Run) -> Witness | None:
    """Annealed from any graph that fits the knowledge."""
    graphs = replace(problem.graphs, cycles=False, sigma=False) if problem.graphs.sigma else problem.graphs
    checker = Checker(Problem(problem.variables, [], graphs, problem.knowledge))
    return annealed(problem, costs, checker.witness().features, run) if checker.fits([], run) else None


def annealed(problem: Problem, costs: Costs, start: Iterable[Feature], run: Run, seed: int = 0) -> Witness | None:
    """The best graph met on a seeded walk from `start`, which must fit the knowledge.

    Under sigma-separation it keeps to acyclic graphs, where that is d-separation. So it has none if `start` is cyclic.
    """
    demands = [demand for claim in problem.knowledge for demand in problem.demands(claim)]
    edges = best = frozenset(feature for feature in start if feature.kind in ("edge", "confounded"))
    if not _allowed(problem, edges, demands):
        return None
    walks, rng = AllWalks(problem.size, costs.questions), random.Random(seed)
    extra = np.array(costs.if_connected, float) - costs.if_separated
    pairs = [_states(a, b, problem) for a, b in combinations(range(problem.size), 2)]
    unit, steps = extra[extra > 0].sum() / len(pairs), STEPS_A_PAIR * len(pairs)
    loss = least = float(extra @ walks.connected(edges))
    for step in range(steps):
        if run.expired:
            break
        states = rng.choice(pairs)
        changed = edges.difference(*states) | rng.choice(states)
        if changed == edges or not _allowed(problem, changed, demands):
            continue
        new_loss = float(extra @ walks.connected(changed))
        if (new_loss, len(changed)) < (least, len(best)):
            best, least = changed, new_loss
        tolerance = -math.log1p(-rng.random()) * HOT * (COLD / HOT) ** (step / steps)
        if new_loss - loss <= unit * (tolerance - EDGE_PRICE * (len(changed) - len(edges))):
            edges, loss = changed, new_loss
    connected = frozenset(costs.questions[number] for number in np.flatnonzero(walks.connected(best)))
    causes = _causes(problem.size, best)
    return Witness(frozenset(one for one in problem.features() if _has(one, best, causes)), connected)


def _states(a: int, b: int, problem: Problem) -> list[Edges]:
    """What may join one pair."""
    forward, back = Feature("edge", a, b), Feature("edge", b, a)
    direct = [frozenset(arrows) for arrows in ((), (forward,), (back,), (forward, back))[: 3 + problem.graphs.cycles]]
    return direct + ([] if problem.graphs.no_confounders else [one | {Feature("confounded", a, b)} for one in direct])


def _causes(size: int, edges: Edges) -> list[int]:
    """For each node, those that a directed path leads to."""
    children = [0] * size
    for kind, a, b in edges:
        children[a] |= (kind == "edge") << b
    return [closure(children, nodes) for nodes in children]


def _has(feature: Feature, edges: Edges, causes: Sequence[int]) -> bool:
    kind, a, b = feature
    if kind == "joined":
        return not edges.isdisjoint((Feature("edge", a, b), Feature("edge", b, a), Feature("confounded", a, b)))
    return bool(causes[a] >> b & 1) if kind == "causes" else feature in edges


def _allowed(problem: Problem, edges: Edges, demands: Iterable[tuple[Feature, bool]]) -> bool:
    causes, graphs = _causes(problem.size, edges), problem.graphs
    if (graphs.sigma or not graphs.cycles) and any(nodes >> node & 1 for node, nodes in enumerate(causes)):
        return False
    return all(_has(feature, edges, causes) == wanted for feature, wanted in demands)
