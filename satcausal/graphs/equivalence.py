"""From a causal graph to what tests can see of it: its CPDAG, MAG and PAG."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations

from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.separation import Walks, ancestors, has_inducing_path
from satcausal.graphs.zhang import ZHANG_RULES


def is_collider(graph: MixedGraph, path: Sequence[int]) -> bool:
    """Of the path's last node but one."""
    return graph.has(path[-3], "*->", path[-2]) and graph.has(path[-1], "*->", path[-2])


def true_triples(graph: MixedGraph) -> Triples:
    """The colliders of a DAG or MAG, as perfect tests would report them."""
    on_path = partial(is_collider, graph)
    return Triples(set(filter(on_path, graph.unshielded_triples())), on_path=on_path)


def to_cpdag(dag: MixedGraph) -> MixedGraph:
    cpdag = dag.with_marks("---")
    apply_until_stable(cpdag, true_triples(dag), (unshielded_colliders, *MEEK_RULES), partial_dag=True)
    return cpdag


def to_mag(graph: MixedGraph, observed: Sequence[int], selection: Iterable[int] = ()) -> MixedGraph:
    """The MAG of an acyclic causal graph, whose node i is `observed[i]`."""
    fixed = bitset(selection)
    hidden = ~(bitset(observed) | fixed)
    above = [ancestors(graph, 1 << node | fixed) for node in observed]
    mag = MixedGraph(len(observed))
    near = [Walks(graph, 1 << node, hidden, -1).reached for node in observed]  # as if every collider were open
    for (i, a), (j, b) in combinations(enumerate(observed), 2):
        if near[i] >> b & 1 and has_inducing_path(graph, a, b, hidden, fixed):
            mag.add(i, f"{'-' if above[j] >> a & 1 else '<'}-{'-' if above[i] >> b & 1 else '>'}", j)
    return mag


def to_pag(mag: MixedGraph) -> MixedGraph:
    """The marks that all MAGs with the same separations share. For a DAG with hidden nodes, call `to_mag` first."""
    pag = mag.with_marks("o-o")
    apply_until_stable(pag, true_triples(mag), (unshielded_colliders, *ZHANG_RULES))
    return pag
