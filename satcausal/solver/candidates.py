"""Which edges get a solver variable."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.records.findings import Finding
from satcausal.records.record import Regime
from satcausal.records.separations import Separations


@dataclass(frozen=True)
class Closures:
    """For a -> b and for a <-> b, the strength of the strongest separation that rules it out, or -inf."""

    node: dict[str, int]
    arrows: np.ndarray
    confounded: np.ndarray

    @classmethod
    def of(
        cls,
        variables: Sequence[str],
        regimes: Sequence[Regime],
        separations: Iterable[Separations],
        dropped: Collection[Finding] = (),
    ) -> "Closures":
        node = {name: position for position, name in enumerate(variables)}
        cut = {regime.name: regime.cut for regime in regimes}
        arrows, confounded = np.full((2, len(node), len(node)), -np.inf, np.float32)
        for study in separations:
            strength = study.strength.astype(np.float32)
            for finding in dropped:
                if finding.kind == "separated" and finding.study == study.study:
                    a, b = (study.position[name] for name in finding.variables)
                    strength[a, b] = strength[b, a] = np.nan
            targets = np.isin(study.variables, cut[study.study])
            place = np.ix_(*[np.array([node[name] for name in study.variables], int)] * 2)
            strength[:, targets] = np.nan
            arrows[place] = np.fmax(arrows[place], strength)
            strength[targets] = np.nan
            confounded[place] = np.fmax(confounded[place], strength)
        return cls(node, arrows, confounded)

    def count(self, at_least: float = -1e30) -> int:
        """How many edges `candidates` leaves, before any pair is opened."""
        size = len(self.node)
        return int((self.arrows < at_least).sum() - size + ((self.confounded < at_least).sum() - size) // 2)

    def candidates(self, opened: Iterable[Sequence[str]] = (), at_least: float = -1e30) -> MixedGraph:
        """All edges of the `opened` pairs, and every edge that no separation of at least this strength rules out."""
        arrows, confounded = self.arrows < at_least, self.confounded < at_least
        for pair in opened:
            a, b = self.node[pair[0]], self.node[pair[1]]
            arrows[a, b] = arrows[b, a] = confounded[a, b] = confounded[b, a] = True
        edges = [(a, "-->", b) for a, b in np.argwhere(arrows).tolist() if a != b]
        edges += [(a, "<->", b) for a, b in np.argwhere(np.triu(confounded, 1)).tolist()]
        return MixedGraph(len(self.node), edges)
