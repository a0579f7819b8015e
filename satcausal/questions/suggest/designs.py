"""A study's design, and the limits that the user sets on it. Sets of variables are bitsets."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

from satcausal.graphs.bitsets import bitset, members


class Design(NamedTuple):
    """The `targets` are randomised, and are among the `measured`."""

    measured: int
    targets: int

    @property
    def cost(self) -> tuple[int, int]:
        return self.targets.bit_count(), self.measured.bit_count()

    def is_part_of(self, other: "Design") -> bool:
        return not (self.measured & ~other.measured or self.targets & ~other.targets)


@dataclass(frozen=True)
class Allowed:
    """`manipulable` is part of `measurable`, and `panel_size` counts the targets too."""

    measurable: int
    manipulable: int
    panel_size: int
    max_targets: int

    def every_design(self, most: int, smallest: int = 2) -> list[Design] | None:
        """Those that measure at least `smallest` variables; None if there are more than `most`."""
        return _unless_too_many(self._designs(range(smallest, self.panel_size + 1)), most)

    def covering(self, most: int) -> list[Design] | None:
        """Designs that between them show all that any allowed one does. They may exceed the panel size."""
        whole = self._designs([self.measurable.bit_count()])
        return self.every_design(most, self.panel_size) or _unless_too_many(whole, most)

    def _designs(self, sizes: range | list[int]) -> Iterator[Design]:
        for size in sizes:
            for count in range(min(self.max_targets, size) + 1):
                for targets in map(bitset, combinations(members(self.manipulable), count)):
                    for others in combinations(members(self.measurable & ~targets), size - count):
                        yield Design(targets | bitset(others), targets)


def _unless_too_many(designs: Iterator[Design], most: int) -> list[Design] | None:
    listed = list(islice(designs, most + 1))
    return listed if len(listed) <= most else None
