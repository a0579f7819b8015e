"""Graphs of networkx, and their GML, which DoWhy reads."""

from typing import Any

from satcausal.core.errors import InputError
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.record import Record
from satcausal.views.formats.edge_table import row
from satcausal.views.formats.foreign import ForeignGraph, is_dag, refuse_summary
from satcausal.views.legend import READINGS, cautions


def to_networkx(record: Record) -> Any:
    """See `Result.to_networkx`."""
    import networkx  # slow to import

    directed = record.graph in ("dag", "cpdag")
    graph = (networkx.DiGraph if directed else networkx.Graph)(kind=record.graph, method=record.method)
    hidden = set(record.hidden)
    graph.add_nodes_from((name, {"observed": "no" if name in hidden else "yes"}) for name in record.variables)
    for edge in record.edges:
        values = {name: value for name, value in row(edge, record).items() if value is not None}
        graph.add_edge(values["a"], values["b"], **values)
        if directed and values["marks"] != "-->":
            graph.add_edge(values["b"], values["a"], **values)
    return graph


def from_networkx(source: Any) -> ForeignGraph:
    """Edges that carry `a`, `marks` and `b` are read by those; opposite arrows are one undirected edge."""
    kind = source.graph.get("kind")
    unsure = any(status in ("possible", "undecided") for _, _, status in source.edges(data="status"))
    refuse_summary(unsure or kind in ("summary", "mag-summary"))
    hidden = [str(node) for node, observed in source.nodes(data="observed") if observed == "no"]
    graph = ForeignGraph([str(node) for node in source], kind=kind if kind in READINGS else None, hidden=hidden)
    for a, b, values in source.edges(data=True):
        marks = values.get("marks", "-->" if source.is_directed() else "---")
        graph.edges.append((str(a), mirrored(marks) if values.get("a") == b else marks, str(b)))
    graph.join_opposite_arrows()
    return graph


def write(record: Record) -> str:
    import networkx

    return "\n".join(networkx.generate_gml(to_networkx(record))) + "\n"


def losses(record: Record) -> list[str]:
    no_dag = "This is no DAG: its directions are in the attribute 'marks'. For DoWhy, export a member."
    return cautions(record) + ([] if is_dag(record) else [no_dag])


def read(text: str) -> ForeignGraph:
    import networkx  # slow to import

    try:
        source = networkx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
    except networkx.NetworkXError as error:
        raise InputError(f"not GML ({error}). Give a file that networkx can read.") from error
    # networkx keeps a node's name under "label", and igraph under "name".
    names = {node: str(values.get("name", values.get("label", node))) for node, values in source.nodes(data=True)}
    if len(set(names.values())) < len(names):
        raise InputError("two nodes have the same name. Give each its own.")
    return from_networkx(networkx.relabel_nodes(source, names))
