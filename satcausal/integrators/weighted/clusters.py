"""Clashes between ranked findings, and the lightest ways to resolve them, from clingo and `encodings/findings.lp`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from satcausal.core.run import Run
from satcausal.integrators.weighted.clingo_process import run_clingo

Places = frozenset[int]
"""Findings, as positions among all of a record's."""
OPTIONS = ("--opt-mode=optN", "--opt-strategy=usc,oll,disjoint,stratify", "--quiet=1")


@dataclass
class _Cluster:
    """`lightest` is None until clingo has been asked."""

    findings: Places
    clashes: list[Places]
    lightest: list[Places] | None = None


class Clusters:
    """Clashes that share a finding form a cluster. Clusters share none, so each can be resolved by itself."""

    def __init__(self, weights: Mapping[int, int]) -> None:
        self._weights = weights
        self._clusters: list[_Cluster] = []

    @property
    def findings(self) -> Places:
        return frozenset().union(*(cluster.findings for cluster in self._clusters))

    def add(self, clash: Places) -> None:
        linked = [cluster for cluster in self._clusters if cluster.findings & clash]
        clashes = [clash, *(other for cluster in linked for other in cluster.clashes)]
        self._clusters = [cluster for cluster in self._clusters if not cluster.findings & clash]
        self._clusters.append(_Cluster(frozenset().union(*clashes), clashes))

    def lightest(self, limit: int, run: Run) -> Iterator[Places] | None:
        """The lightest sets that meet every clash: all of them, or at least `limit`. None on a time-out."""
        for cluster in self._clusters:
            if cluster.lightest is None:
                facts = [f"weight({place},{self._weights[place]})." for place in sorted(cluster.findings)]
                facts += [f"clash({c},{place})." for c, clash in enumerate(cluster.clashes) for place in sorted(clash)]
                output = run_clingo(["findings"], facts, [*OPTIONS, f"--models={limit}"], run)
                if not output.finished:
                    return None
                sets = {frozenset(int(atom[len("dropped(") : -1]) for atom in atoms) for atoms in output.models}
                cluster.lightest = sorted(sets, key=sorted)
        return (frozenset().union(*parts) for parts in product(*(one.lightest or () for one in self._clusters)))
