"""Every MAG that fits a case, by trying them all. It shares no code with the product, which it checks.

Graphs are Boolean arrays indexed [from, to, graph], so that one walk search runs over all of them at once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tests.integrators.overlap_cases import Case

Graph = frozenset[tuple[str, str, str]]


class Graphs(NamedTuple):
    arrow: np.ndarray
    both: np.ndarray

    def where(self, kept: np.ndarray) -> "Graphs":
        return self if kept.all() else Graphs(self.arrow.compress(kept, axis=2), self.both.compress(kept, axis=2))

    def connected(self, x: int, given: Sequence[int]) -> np.ndarray:
        """For each node and graph, whether a walk from x has all its colliders, and no other node, in `given`."""
        arrow, both = self
        head, tail = np.zeros((2, *arrow.shape[1:]), bool)
        tail[x], before = True, 0
        while before < (before := np.count_nonzero(head) + np.count_nonzero(tail)):
            for node in range(len(arrow)):
                if node not in given:
                    head |= arrow[node] & (head[node] | tail[node])
                by_arrowhead = head[node] if node in given else tail[node]
                head |= both[node] & by_arrowhead
                tail |= arrow[:, node] & by_arrowhead
        return head | tail

    def ancestral(self) -> np.ndarray:
        reach = self.arrow.copy()
        for node in range(len(reach)):
            reach |= reach[:, node, None] & reach[node]
        return ~(reach & (self.both | self.arrow.transpose(1, 0, 2))).any(axis=(0, 1))


def statements(case: Case) -> dict[tuple[int, int, tuple[int, ...]], bool]:
    """Every test that a study can run, and whether the true graph connects the pair."""
    names = case.variables + sorted({name for arc in case.arcs for name in arc} - set(case.variables))
    truth = Graphs(*np.zeros((2, len(names), len(names), 1), bool))
    for cause, effect in case.arcs:
        truth.arrow[names.index(cause), names.index(effect)] = True
    tests = {test for measured in case.measured for test in _tests(sorted(map(names.index, measured)))}
    return {(x, y, given): bool(truth.connected(x, given)[y, 0]) for x, y, given in sorted(tests)}


def open_pairs(case: Case) -> list[tuple[int, int]]:
    """The pairs that no study separates: only they can have an edge."""
    apart = {(x, y) for (x, y, _), connected in statements(case).items() if not connected}
    return [pair for pair in combinations(range(len(case.variables)), 2) if pair not in apart]


def fitting_classes(case: Case) -> list[list[Graph]]:
    """The fitting MAGs, grouped by their separations."""
    size = len(case.variables)
    graphs = _ancestral_graphs(size, open_pairs(case))
    for (x, y, given), connected in sorted(statements(case).items(), key=lambda item: (item[1], len(item[0][2]))):
        graphs = graphs.where(graphs.connected(x, given)[y] == connected)
    connections = {(x, y, given): graphs.connected(x, given)[y] for x, y, given in _tests(range(size))}
    maximal = np.ones(graphs.arrow.shape[2], bool)
    for x, y in combinations(range(size), 2):
        inseparable = np.all([found for test, found in connections.items() if test[:2] == (x, y)], axis=0)
        maximal &= inseparable == (graphs.arrow[x, y] | graphs.arrow[y, x] | graphs.both[x, y])
    signatures = np.packbits(list(connections.values()), axis=0).T
    classes = defaultdict(list)
    for number in np.flatnonzero(maximal):
        classes[signatures[number].tobytes()].append(_named(graphs, number, case.variables))
    return list(classes.values())


def shared_marks(mags: Sequence[Graph]) -> Graph:
    """The PAG of MAGs with the same adjacencies."""
    ends = defaultdict(lambda: (set(), set()))
    for a, marks, b in set().union(*mags):
        ends[a, b][0].add(marks[0])
        ends[a, b][1].add(marks[2])
    return frozenset(
        (a, "-".join(min(end) if len(end) == 1 else "o" for end in both), b) for (a, b), both in ends.items()
    )


def summary(mags: Sequence[Graph]) -> dict[tuple[str, str], tuple[str, ...]]:
    """For each pair that is ever adjacent, the status of any edge, of -->, of <-- and of <->."""
    counts: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: dict.fromkeys(("-->", "<--", "<->"), 0))
    for mag in mags:
        for a, marks, b in mag:
            counts[a, b][marks] += 1
    words = {0: "absent", len(mags): "present"}
    return {
        pair: tuple(words.get(count, "possible") for count in (sum(kinds.values()), *kinds.values()))
        for pair, kinds in counts.items()
    }


def _tests(nodes: Iterable[int]) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    nodes = list(nodes)
    for x, y in combinations(nodes, 2):
        others = [node for node in nodes if node not in (x, y)]
        yield from ((x, y, given) for size in range(len(nodes)) for given in combinations(others, size))


def _ancestral_graphs(size: int, pairs: Sequence[tuple[int, int]]) -> Graphs:
    graphs = Graphs(*np.zeros((2, size, size, 1), bool))
    for a, b in pairs:
        count = graphs.arrow.shape[2]
        arrow, both = (np.tile(part, 4) for part in graphs)
        arrow[a, b, count : 2 * count] = arrow[b, a, 2 * count : 3 * count] = True
        both[a, b, 3 * count :] = both[b, a, 3 * count :] = True
        graphs = Graphs(arrow, both).where(Graphs(arrow, both).ancestral())
    return graphs


def _named(graphs: Graphs, number: int, names: Sequence[str]) -> Graph:
    arrow, both = graphs.arrow[..., number].tolist(), graphs.both[..., number].tolist()
    return frozenset(
        (names[a], "-->" if arrow[a][b] else "<--" if arrow[b][a] else "<->", names[b])
        for a, b in combinations(range(len(names)), 2)
        if arrow[a][b] or arrow[b][a] or both[a][b]
    )
