"""What a study would find, with perfect tests, if a given graph were the truth."""

from collections.abc import Sequence
from itertools import combinations

from satcausal.evidence.triples import decided_paths
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import Triples
from satcausal.questions.suggest.designs import Design
from satcausal.records.findings import Finding
from satcausal.solver.constraints import Setting
from satcausal.solver.monitor import Lineage, inseparable_from

Findings = tuple[Finding, ...]


def outcome_of(graph: MixedGraph, design: Design, names: Sequence[str], contexts: int = 0) -> Findings:
    """Findings that name no study yet. A graph fits them just if it gives the study the same independences."""
    setting, lineage = Setting(None, *design, held=contexts), Lineage(graph, design.targets)
    joined = {x: inseparable_from(graph, x, setting, lineage) for x in members(design.measured)}
    skeleton = MixedGraph.joining(members(joined.get(x, 0)) for x in range(graph.size))

    def is_collider(path: Sequence[int]) -> bool:
        return not lineage.above(1 << path[-3] | 1 << path[-1]) >> path[-2] & 1

    triples = Triples(set(filter(is_collider, skeleton.unshielded_triples())), on_path=is_collider)
    decided = {path[-3:]: collider for path, collider in decided_paths(skeleton, triples)}
    findings = [
        Finding("adjacent" if joined[x] >> y & 1 else "separated", (names[x], names[y]))
        for x, y in combinations(joined, 2)
    ]
    findings += [
        Finding("collider" if collider else "non-collider", tuple(names[node] for node in triple))
        for triple, collider in sorted(decided.items())
    ]
    return tuple(findings)
