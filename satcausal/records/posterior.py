"""The graphs sampled from the joint fit. The probability of a claim is the share of them in which it holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from satcausal.graphs.mixed_graph import ordered
from satcausal.records.findings import Finding
from satcausal.records.packing import packed, unpacked, upper_triangle

LIKELY = 0.9
"""From here on a claim is shown as a result."""
SURE = 0.95
"""What "present" needs. "Absent" needs as much for the denial."""
Sample = Iterable[tuple[int, str, int]]
"""A graph as (a, "-->", b) and (a, "<->", b), by position."""
_PERCENT_OF_NO_BOUND = 255
_SOURCES_AT_ONCE = 512


def tabulated(samples: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A posterior's `edges` and `has`, from each sample's own rows of `edges`."""
    rows = np.concatenate(samples)
    shape = rows.max(axis=0, initial=0) + 1
    numbers, columns = np.unique(np.ravel_multi_index(tuple(rows.T), shape), return_inverse=True)
    has = np.zeros((len(samples), len(numbers)), bool)
    has[np.repeat(np.arange(len(samples)), [len(sample) for sample in samples]), columns] = True
    return np.column_stack(np.unravel_index(numbers, shape)), has


@dataclass(eq=False)
class Posterior:
    """
    Attributes
    ----------
    edges
        Each edge that some sample has: a, b, and 1 for a <-> b or 0 for a -> b.
    has
        Sample by edge.
    largest
        For each pair, the largest partial correlation that the data leave room for, or infinity.
    negligible
        An edge is absent only if the data rule out any larger partial correlation than this.
    contrasts
        The targets of experiments, each with a variable that the experiment moved.
    """

    variables: tuple[str, ...]
    edges: np.ndarray
    has: np.ndarray
    largest: np.ndarray
    negligible: float
    contrasts: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._last_source = -1, self.has
        self._shares: dict[tuple[str, tuple[str, ...]], float] = {}
        as_saved = np.ceil((self.largest * 100).round(6)) / 100
        self.largest = np.where(as_saved < 1, as_saved, np.inf)

    @staticmethod
    def tabulate(samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
        """`edges` and `has`."""
        keyed = [[(a, b, 0) if marks == "-->" else (*ordered(a, b), 1) for a, marks, b in one] for one in samples]
        return tabulated([np.array(one, np.int64).reshape(-1, 3) for one in keyed])

    @property
    def can_settle(self) -> bool:
        """Whether there are samples enough to tell one in twenty from none. A time limit may leave fewer."""
        return len(self.has) * (1 - SURE) > 0.99

    def graph(self, sample: int) -> list[tuple[int, str, int]]:
        return [(a, "<->" if hidden else "-->", b) for a, b, hidden in self.edges[self.has[sample]].tolist()]

    def spread_out(self, count: int) -> list[int]:
        """Samples from all along the chains."""
        return np.linspace(0, len(self.has) - 1, min(count, len(self.has))).round().astype(int).tolist()

    def pairs(self) -> set[tuple[str, str]]:
        """Those that some sample joins, in the order of `variables`."""
        return {(self.variables[min(a, b)], self.variables[max(a, b)]) for a, b, _ in self._column}

    def holds(self, claim: Finding) -> np.ndarray:
        """For each sample, and a claim of kind "joined", "edge", "confounded" or "causes"."""
        a, b = (self.node[name] for name in claim.variables)
        if claim.kind == "causes":
            if self._last_source[0] != a:  # questions tend to come by cause
                self._last_source = a, self._below(np.array([a]))
            return np.unpackbits(self._last_source[1][b, 0], count=len(self.has)).view(bool)
        arrow, back, hidden = (a, b, 0), (b, a, 0), (min(a, b), max(a, b), 1)
        edges = {"edge": [arrow], "confounded": [hidden], "joined": [arrow, back, hidden]}[claim.kind]
        return np.logical_or.reduce(self.has[:, [self._column[edge] for edge in edges if edge in self._column]], axis=1)

    def share(self, claim: Finding) -> float:
        if (key := (claim.kind, claim.variables)) not in self._shares:
            self._shares[key] = int(np.count_nonzero(self.holds(claim))) / len(self.has)
        return self._shares[key]

    def ancestry(self) -> np.ndarray:
        """Cause by effect: the `share` of every "causes" claim."""
        size = len(self.variables)
        counts = np.zeros((size, size))
        for sources in np.array_split(np.arange(size), -(-size // _SOURCES_AT_ONCE)):
            counts[sources] = np.bitwise_count(self._below(sources)).sum(axis=2).T
        np.fill_diagonal(counts, 0)
        return counts / len(self.has)

    def largest_effect(self, a: str, b: str) -> float:
        return float(self.largest[self.node[a], self.node[b]])

    @cached_property
    def node(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.variables)}

    @cached_property
    def _column(self) -> dict[tuple[int, int, int], int]:
        return {(a, b, hidden): column for column, (a, b, hidden) in enumerate(self.edges.tolist())}

    @cached_property
    def _arrows_from(self) -> dict[int, list[tuple[int, np.ndarray]]]:
        """The heads, each with the samples that have the arrow, as bits."""
        arrows: dict[int, list[tuple[int, np.ndarray]]] = {}
        for (a, b, hidden), samples in zip(self.edges.tolist(), np.packbits(self.has.T, axis=1), strict=True):
            if not hidden:
                arrows.setdefault(a, []).append((b, samples))
        return arrows

    def _below(self, sources: np.ndarray) -> np.ndarray:
        """Variable by source: the samples, as bits, in which a directed path leads there."""
        reached = np.zeros((len(self.variables), len(sources), -(-len(self.has) // 8)), np.uint8)
        reached[sources, range(len(sources))], waiting = 255, dict.fromkeys(sources.tolist())
        while waiting:
            del waiting[a := next(iter(waiting))]
            for b, samples in self._arrows_from.get(a, ()):
                if (new := reached[a] & samples & ~reached[b]).any():
                    reached[b] |= new
                    waiting[b] = None
        return reached

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Posterior) and self.to_json() == other.to_json()

    def to_json(self) -> dict[str, Any]:
        """`has` becomes bits, edge by edge, and `largest` the percentages of its upper triangle, a byte each."""
        percent = np.minimum(100 * self.largest[upper_triangle(len(self.variables))], _PERCENT_OF_NO_BOUND)
        return {
            "samples": len(self.has),
            "negligible": self.negligible,
            "contrasts": sorted(map(list, self.contrasts)),
            "edges": self.edges.tolist(),
            "has": packed(np.packbits(self.has.T)),
            "largest": packed(percent.round().astype(np.uint8)),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], variables: Sequence[str]) -> "Posterior":
        bits, percent = unpacked(stored["has"], np.uint8), unpacked(stored["largest"], np.uint8)
        edges, samples = np.array(stored["edges"], np.int64).reshape(-1, 3), int(stored["samples"])
        if (
            samples < 1
            or len(bits) != -(-samples * len(edges) // 8)
            or not np.isin(edges[:, :2], range(len(variables))).all()
        ):
            raise ValueError("the samples do not match the variables")
        has = np.unpackbits(bits, count=samples * len(edges)).reshape(len(edges), samples).T.astype(bool)
        largest, upper = np.full((len(variables),) * 2, np.inf), upper_triangle(len(variables))
        largest[upper] = largest.T[upper] = percent / 100
        contrasts = {(target, moved) for target, moved in stored["contrasts"]}
        return cls(tuple(variables), edges, has, largest, float(stored["negligible"]), contrasts)
