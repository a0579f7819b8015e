"""What the fitted graphs imply for one study: which pairs a set separates, which set, and how far the graphs agree."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from satcausal.graphs.bitsets import bitset, closure, members
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.graphs.separation import Walks, ancestors
from satcausal.solver.constraints import Setting
from satcausal.solver.lineage import Lineage, inseparable


class Implied:
    """Variables are positions in the graphs. `nodes` are those of the study's columns, and matrices follow them.

    `order` is one in which the best graph's arrows point forward, and which keeps the tiers.
    """

    def __init__(
        self, best: MixedGraph, order: Sequence[int], samples: Sequence[MixedGraph], setting: Setting, nodes: list[int]
    ) -> None:
        self.best, self._setting, self._nodes, self.samples = best, setting, nodes, len(samples)
        self._lineage = Lineage(best, setting.cut)
        distinct = {id(graph): graph for graph in samples}
        lineages = {key: Lineage(graph, setting.cut) for key, graph in distinct.items()}
        self._lineages = [lineages[id(graph)] for graph in samples]
        tested = bitset(nodes)
        joined = inseparable(best, setting.measured, setting, self._lineage)
        self.joined = self._matrix([joined[node] for node in nodes])
        """In the best graph."""
        self.agreeing = np.full(self.joined.shape, len(samples), np.int16)
        """How many samples have a pair joined, or not, as the best graph has."""
        column, against = {node: place for place, node in enumerate(nodes)}, Counter[Pair]()
        for key, count in Counter(map(id, samples)).items():
            other = inseparable(distinct[key], setting.measured, setting, lineages[key])
            for x in nodes:
                for y in members((other[x] ^ joined[x]) & tested):
                    against[x, y] += count
        for (x, y), count in against.items():
            self.agreeing[column[x], column[y]] -= count
        self._rank = {node: place for place, node in enumerate(order)}
        self._blankets = self._blankets_in(order)

    @cached_property
    def related(self) -> np.ndarray:
        """Whether a pair is connected with nothing given."""
        return self._matrix([self._relatives[node] for node in self._nodes])

    @cached_property
    def direct(self) -> np.ndarray:
        """Whether the best graph has an edge between a pair."""
        best = self.best
        return self._matrix([best.parents[node] | best.children[node] | best.spouses[node] for node in self._nodes])

    def separator(self, a: int, b: int) -> int:
        """The set that separates the pair in the best graph, or would if they were not joined.

        It is what shields the later one from all earlier variables, less what has no link to the earlier one.
        """
        early, late = sorted((a, b), key=self._rank.__getitem__)
        blanket = self._blankets[late]
        if not blanket >> early & 1:
            return closure(self._relatives, 1 << early, barred=~blanket) & ~(1 << early)
        setting, ends = self._setting, 1 << a | 1 << b
        above = self._lineage.above(ends | setting.held)
        return self._shield(late, above) & ~ends

    def is_before(self, node: int, a: int, b: int) -> bool:
        return self._rank[node] < max(self._rank[a], self._rank[b]) and node not in (a, b)

    def is_collider(self, a: int, middle: int, c: int) -> tuple[bool, int]:
        """In the best graph, and how many samples agree."""
        ends = 1 << a | 1 << c | self._setting.held
        votes = [not lineage.above(ends) >> middle & 1 for lineage in (self._lineage, *self._lineages)]
        return votes[0], votes.count(votes[0]) - 1

    def _shield(self, node: int, ancestral: int) -> int:
        """The measured variables that separate a node from the other measured ones of an ancestral set."""
        setting = self._setting
        hidden = ancestral & ~(setting.measured | setting.held)
        return Walks(self.best, 1 << node, hidden, ancestral, setting.cut).reached & ancestral & setting.measured

    def _blankets_in(self, order: Sequence[int]) -> dict[int, int]:
        earlier, blankets = self._lineage.above(self._setting.held), {}
        for node in order:
            earlier |= 1 << node
            if self._setting.measured >> node & 1:
                blankets[node] = self._shield(node, earlier)
        return blankets

    @cached_property
    def _relatives(self) -> list[int]:
        held, cut = self._setting.held, self._setting.cut
        opened = ancestors(self.best, held, cut)
        return [Walks(self.best, 1 << node, ~held, opened, cut).reached for node in range(self.best.size)]

    def _matrix(self, bitsets: Sequence[int]) -> np.ndarray:
        width = -(-self.best.size // 8)
        packed = np.frombuffer(b"".join(nodes.to_bytes(width, "little") for nodes in bitsets), np.uint8)
        return np.unpackbits(packed.reshape(len(bitsets), width), axis=1, bitorder="little")[:, self._nodes].astype(
            bool
        )
