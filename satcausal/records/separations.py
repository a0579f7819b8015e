"""All the separated pairs of one study, as arrays: a thousand variables have half a million."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.packing import packed, unpacked, upper_triangle

_STORED_AS = {"strength": "<f2", "log_p": "<f2", "rows": "<u4", "pooled": "<u2"}


@dataclass(eq=False)
class Separations:
    """The matrices are symmetric, over `variables`; `strength` is NaN for a pair that was not separated.

    `given` holds the separating sets that are not empty, by position, with the smaller of the pair first.
    """

    study: str
    variables: tuple[str, ...]
    strength: np.ndarray
    log_p: np.ndarray
    rows: np.ndarray
    pooled: np.ndarray
    given: dict[tuple[int, int], tuple[int, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Round now, so that a saved result ranks its findings as the run did.
        for name, stored_as in _STORED_AS.items():
            values = np.broadcast_to(getattr(self, name), (len(self.variables),) * 2)
            if "f" in stored_as:
                setattr(self, name, np.clip(values, -6e4, 6e4, out=np.empty(values.shape, stored_as)))
            else:
                setattr(self, name, values.astype(stored_as))
        self.log_p[np.isnan(self.strength)] = 0

    @classmethod
    def certain(cls, study: str, variables: tuple[str, ...], pairs: Iterable[Sequence[str]]) -> "Separations":
        """Pairs that are supposed to be separated, with no test behind them."""
        position = {name: place for place, name in enumerate(variables)}
        strength = np.full((len(variables),) * 2, np.nan)
        a, b = np.array([[position[name] for name in pair] for pair in pairs], int).reshape(-1, 2).T
        strength[a, b] = strength[b, a] = CERTAIN
        return cls(study, variables, strength, *np.array([0, 0, 1]))

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.variables)}

    def find(self, a: str, b: str) -> Finding | None:
        """The "separated" finding about a pair, if the study has one."""
        if a not in self.position or b not in self.position:
            return None
        pair = min(self.position[a], self.position[b]), max(self.position[a], self.position[b])
        if math.isnan(strength := float(self.strength[pair])):
            return None
        given = tuple(self.variables[other] for other in self.given.get(pair, ()))
        ends = self.variables[pair[0]], self.variables[pair[1]]
        log_p, rows, pooled = float(self.log_p[pair]), int(self.rows[pair]), int(self.pooled[pair])
        return Finding("separated", ends, self.study, given, strength, log_p, rows or None, pooled)

    def strength_without(self, dropped: Iterable[Finding]) -> np.ndarray:
        strength = self.strength.astype(np.float32)
        for finding in dropped:
            if finding.kind == "separated" and finding.study == self.study:
                a, b = (self.position[name] for name in finding.variables)
                strength[a, b] = strength[b, a] = np.nan
        return strength

    def __iter__(self) -> Iterator[Finding]:
        for a, b in np.argwhere(np.triu(~np.isnan(self.strength), 1)).tolist():
            if finding := self.find(self.variables[a], self.variables[b]):
                yield finding

    def __len__(self) -> int:
        return int(np.triu(~np.isnan(self.strength), 1).sum())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Separations) and self.to_json() == other.to_json()

    def to_json(self) -> dict[str, Any]:
        """Each matrix becomes its upper triangle, row by row, deflated and in base 64."""
        upper = upper_triangle(len(self.variables))
        given = [[*pair, *nodes] for pair, nodes in sorted(self.given.items())]
        head = {"study": self.study, "variables": self.variables, "given": given}
        return head | {name: packed(getattr(self, name)[upper], 1) for name in _STORED_AS}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Separations":
        variables = tuple(stored["variables"])
        upper = upper_triangle(len(variables))
        matrices = {}
        for name, stored_as in _STORED_AS.items():
            matrix = np.full(upper.shape, np.nan if name == "strength" else 0, stored_as)
            matrix[upper] = matrix.T[upper] = unpacked(stored[name], stored_as)
            matrices[name] = matrix
        given = {(a, b): tuple(nodes) for a, b, *nodes in stored["given"]}
        return cls(stored["study"], variables, given=given, **matrices)


def square(nodes: Sequence[int]) -> Any:
    """The index of these rows and columns of a matrix: slices where they run on, as those copy nothing."""
    if list(nodes) == list(range(len(nodes))):
        return np.s_[: len(nodes), : len(nodes)]
    return np.ix_(nodes, nodes)
