"""One causal graph as a DAG, in which each hidden common cause is a node."""

from collections.abc import Sequence

from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import is_acyclic
from satcausal.records.record import Edge, NamedEdges


def is_dag_with_hidden_causes(variables: Sequence[str], edges: NamedEdges) -> bool:
    position = {name: place for place, name in enumerate(variables)}
    graph = MixedGraph(len(position), ((position[a], marks, position[b]) for a, marks, b in edges))
    return all(marks in ("-->", "<--", "<->") for _, marks, _ in edges) and is_acyclic(graph)


def with_hidden_nodes(variables: Sequence[str], edges: NamedEdges) -> tuple[list[str], list[Edge]]:
    """The new nodes, one for each a <-> b, and all the arrows. Separations among `variables` are unchanged."""
    taken = set(variables)
    hidden, arrows = [], []
    for a, marks, b in edges:
        if marks == "<->":
            name = f"U_{a}_{b}"
            while name in taken:
                name += "_"
            taken.add(name)
            hidden.append(name)
            arrows += [Edge(name, a, "-->"), Edge(name, b, "-->")]
        else:
            arrows.append(Edge(a, b, "-->") if marks == "-->" else Edge(b, a, "-->"))
    return hidden, arrows
