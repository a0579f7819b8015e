"""Findings as conditions on a MAG over all the variables."""

from collections.abc import Iterable, Sequence

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial_mag import PartialMag
from satcausal.graphs.separation import Walks, has_inducing_path, is_separated
from satcausal.records.findings import Finding
from satcausal.records.record import Regime


class Conditions:
    """What a MAG must satisfy. Findings about single edges are read as about the MAG's edges.

    Attributes
    ----------
    start
        The draft that the findings give at once.
    separations, connections
        x, y and the bitset given which they are separated or connected.
    inseparable
        x, y and the bitset of variables that their study did not measure.
    splits_classes
        Whether some finding may hold in one MAG and fail in an equivalent one, as knowledge of ancestry can.
    """

    def __init__(self, variables: Sequence[str], studies: Iterable[Regime], findings: Iterable[Finding]) -> None:
        self.variables = tuple(variables)
        self._node = {name: node for node, name in enumerate(variables)}
        self._hidden = {study.name: ~self._set(study.measured) & self._set(variables) for study in studies}
        self.start = PartialMag(len(variables))
        self.separations: list[tuple[int, int, int]] = []
        self.connections: list[tuple[int, int, int]] = []
        self.inseparable: list[tuple[int, int, int]] = []
        self.splits_classes = False
        for finding in findings:
            self._add(finding)
        self.separations = list(dict.fromkeys(self.separations))
        self.sepsets = {(min(x, y), max(x, y)): given for x, y, given in self.separations}
        self._copy_triples()

    def narrow(self, draft: PartialMag) -> bool:
        """Add to the draft what follows from the evidence. False if it can no longer fit."""
        for x, y, given in self.separations:
            for middle in members(draft.joined[x] & draft.joined[y]):
                self._place(draft, x, middle, y, given)
        if not draft.settle():
            return False
        options = draft.options
        for x, y, hidden in self.inseparable:
            if not options.adjacent(x, y):
                ends = 1 << x | 1 << y
                above = bitset(node for node, barred in enumerate(draft.barred) if ends & ~barred)
                if not Walks(options, 1 << x, hidden, above).reached >> y & 1:
                    return False
        return self._connects(options)

    def fits(self, mag: MixedGraph) -> bool:
        """Whether the MAG has the separations and connections that were found. Equivalent MAGs agree on this."""
        return (
            all(is_separated(mag, 1 << x, 1 << y, given) for x, y, given in self.separations)
            and all(mag.adjacent(x, y) or has_inducing_path(mag, x, y, hidden) for x, y, hidden in self.inseparable)
            and self._connects(mag)
        )

    def _connects(self, graph: MixedGraph) -> bool:
        return not any(is_separated(graph, 1 << x, 1 << y, given) for x, y, given in self.connections)

    def _set(self, names: Iterable[str]) -> int:
        return bitset(self._node[name] for name in names)

    def _add(self, finding: Finding) -> None:
        draft, kind = self.start, finding.kind
        x, y = (self._node[name] for name in finding.variables[:2])
        self.splits_classes |= finding.meaning.about == "ancestry" or finding.meaning.marks in ("-->", "<->")
        match kind:
            case "separated" | "independent":
                self.separations.append((x, y, self._set(finding.given)))
                draft.decide((x, y), False)
            case "dependent":
                self.connections.append((x, y, self._set(finding.given)))
            case "adjacent":
                self.inseparable.append((x, y, self._hidden[finding.study or ""]))
            case "causes":
                draft.causes_one_of.add((x, self._set(finding.variables[1:])))
            case "does-not-cause":
                draft.barred[x] |= self._set(finding.variables[1:])
            case "edge" | "confounded":
                draft.require(x, finding.meaning.marks, y)
            case "no-edge" | "not-confounded":
                draft.forbid(x, finding.meaning.marks, y)
            case "joined" | "not-joined":
                draft.decide((x, y), kind == "joined")
            case _:
                raise ValueError(f"A finding of kind {kind!r} says nothing about a MAG.")

    def _copy_triples(self) -> None:
        """A study's colliders and non-colliders hold of the whole graph, since ancestry survives marginalising."""
        neighbours = {hidden: [0] * self.start.size for hidden in self._hidden.values()}
        for x, y, hidden in self.inseparable:
            neighbours[hidden][x] |= 1 << y
            neighbours[hidden][y] |= 1 << x
        for hidden, around in neighbours.items():
            for x, y, given in self.separations:
                if not given & hidden:
                    for middle in members(around[x] & around[y]):
                        self._place(self.start, x, middle, y, given)

    @staticmethod
    def _place(draft: PartialMag, x: int, middle: int, y: int, given: int) -> None:
        """A neighbour of both ends is in their separator, or is a collider with no descendant in it."""
        if given >> middle & 1:
            draft.decide((x, middle, y), False)
        else:
            draft.barred[middle] |= 1 << x | 1 << y | given
