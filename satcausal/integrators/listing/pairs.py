"""How often each pair was measured together, and how often no set separated it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from satcausal.records.findings import Finding
from satcausal.records.record import Regime


class PairCounts:
    def __init__(self, studies: Iterable[Regime], findings: Iterable[Finding]) -> None:
        self._measured = [set(study.measured) for study in studies]
        self._inseparable = Counter(frozenset(found.variables) for found in findings if found.kind == "adjacent")

    def of(self, a: str, b: str) -> dict[str, Any]:
        """As the keywords of an `Edge`."""
        together = sum(a in measured and b in measured for measured in self._measured)
        return {"together": together, "inseparable": self._inseparable[frozenset((a, b))]}


def measured_together(variables: Sequence[str], studies: Iterable[Sequence[str]]) -> np.ndarray:
    """A Boolean matrix over the variables, true on its diagonal."""
    node = {name: position for position, name in enumerate(variables)}
    together = np.eye(len(variables), dtype=bool)
    for measured in studies:
        nodes = [node[name] for name in measured]
        together[np.ix_(nodes, nodes)] = True
    return together
