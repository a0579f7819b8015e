"""Why a search by score joined a pair, or left it apart."""

from satcausal.core.phrases import listed
from satcausal.graphs.bitsets import members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import has_inducing_path, minimal_separator
from satcausal.records.methods import NEAR_MISS
from satcausal.records.record import Record


def scored_steps(record: Record, x: str, y: str) -> list[str]:
    """Nothing for a graph that was found by other means."""
    derivation, names = record.derivation, sorted(record.variables)
    if derivation.fitted is None:
        return []
    graph, a, b = MixedGraph.from_named(derivation.fitted, names), names.index(x), names.index(y)
    figures = next(((gain, price) for *pair, gain, price in derivation.gains or () if {*pair} == {x, y}), None)
    worth = "{:,.1f} to the log likelihood, and its price is {:,.1f}".format(*figures) if figures else ""
    if graph.adjacent(a, b):
        return [f"The best graph joins the pair. The edge adds {worth}."]
    if has_inducing_path(graph, a, b):
        return ["The best graph has no edge here, but its hidden common causes let no set separate the pair."]
    given = [names[node] for node in members(minimal_separator(graph, a, b))]
    return [
        f"No edge was found. It would add {worth or f'less than {NEAR_MISS:.0%} of its price to the log likelihood'}.",
        f"In the best graph the two are independent{f' given {listed(given)}' if given else ''}.",
    ]
