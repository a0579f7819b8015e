"""A study's design, the limits that the user sets on it, and what it would find. Sets of variables are bitsets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from typing import NamedTuple

from satcausal.core.errors import InputError, known_names
from satcausal.core.options import whole_number
from satcausal.evidence.triples import decided_paths
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Triples
from satcausal.records.findings import Finding
from satcausal.records.record import Record
from satcausal.solver.constraints import Setting
from satcausal.solver.lineage import Lineage, inseparable

Names = str | Iterable[str] | None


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

    @classmethod
    def of(
        cls, record: Record, measurable: Names, manipulable: Names, panel_size: int | None, max_targets: int | None
    ) -> "Allowed":
        def nodes(names: Names, default: int, place: str) -> int:
            if names is None:
                return default
            return bitset(map(record.variables.index, known_names("variable", names, record.variables, place)))

        panel_size = panel_size if panel_size is None else whole_number("panel_size", panel_size, 2)
        max_targets = max_targets if max_targets is None else whole_number("max_targets", max_targets)
        can_measure = nodes(measurable, (1 << len(record.variables)) - 1, "measurable")
        can_randomise = nodes(manipulable, can_measure, "manipulable")
        can_measure |= can_randomise  # whoever assigns a value knows it
        if record.graph == "mag-summary":
            if max_targets or (manipulable is not None and can_randomise):
                raise InputError(
                    "The MAGs of csat cannot express an experiment. Run integrate with the method 'combine'."
                )
            can_randomise = 0
        elif max_targets == 0 and manipulable is not None and can_randomise:
            raise InputError("manipulable has no effect when max_targets is 0. Leave one of them out.")
        if can_measure.bit_count() < 2:
            raise InputError("Fewer than two variables can be measured, and a study needs a pair. Allow more.")
        size = min(panel_size or max([2, *(len(study.measured) for study in record.studies)]), can_measure.bit_count())
        targets = min(1 if max_targets is None else max_targets, can_randomise.bit_count(), size)
        return cls(can_measure, can_randomise if targets else 0, size, targets)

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


Findings = tuple[Finding, ...]


@lru_cache(maxsize=1 << 15)
def _about_pair(a: str, b: str, is_joined: int) -> Finding:
    """Outcomes differ in few pairs, and sharing the rest makes them quick to make and to compare."""
    return Finding("adjacent" if is_joined else "separated", (a, b))


def outcome_of(graph: MixedGraph, design: Design, names: Sequence[str], contexts: int = 0) -> Findings:
    """Findings that name no study yet. A graph fits them just if it gives the study the same independences."""
    setting, lineage = Setting(None, *design, held=contexts), Lineage(graph, design.targets)
    joined = inseparable(graph, design.measured, setting, lineage)
    skeleton = MixedGraph.joining(members(joined.get(x, 0)) for x in range(graph.size))

    def is_collider(path: Sequence[int]) -> bool:
        return not lineage.above(1 << path[-3] | 1 << path[-1]) >> path[-2] & 1

    triples = Triples(set(filter(is_collider, skeleton.unshielded_triples())), on_path=is_collider)
    decided = {path[-3:]: collider for path, collider in decided_paths(skeleton, triples)}
    findings = [_about_pair(names[x], names[y], joined[x] >> y & 1) for x, y in combinations(joined, 2)]
    findings += [
        Finding("collider" if collider else "non-collider", tuple(names[node] for node in triple))
        for triple, collider in sorted(decided.items())
    ]
    return tuple(findings)
