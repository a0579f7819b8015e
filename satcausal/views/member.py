"""One causal graph as a DAG, in which each hidden common cause is a node."""

from collections.abc import Iterable, Sequence

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.graphs.separation import is_acyclic
from satcausal.records.record import Edge, NamedEdges, Record

MEMBERS_TRIED = 200
"""A member may have a cycle or selection, so several may be needed."""


def member_of(record: Record, graphs: Iterable[NamedEdges], run: Run) -> Record:
    """The best graph, or else the first of its fitting graphs that is a DAG with hidden causes."""
    for edges in graphs if record.best is None else [record.best]:
        if is_dag_with_hidden_causes(record.variables, edges):
            hidden, arrows = with_hidden_nodes(record.variables, edges)
            kept = {name: getattr(record, name) for name in ("complete", "version", "studies", "assumptions")}
            kept |= {"member": record.method, "hidden": [*record.hidden, *hidden], "best": record.best}
            return Record("member", (*record.variables, *hidden), arrows, "dag", **kept)
    if run.expired:
        raise InputError(f"The search ran short before a fitting graph was found. {run.remedy}")
    raise InputError(
        "No DAG was found that fits this result: its marks clash, or they need a cycle or selection. "
        "Export the result itself."
    )


def is_dag_with_hidden_causes(variables: Sequence[str], edges: NamedEdges) -> bool:
    is_causal = all(marks in EDGE_KINDS for _, marks, _ in edges)
    return is_causal and is_acyclic(MixedGraph.from_named(edges, variables))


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
