"""How near a result is to the truth. Counts add up over cases, and the ratios follow from the sums."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from satcausal.graphs.equivalence import to_cpdag, to_mag, to_pag
from satcausal.graphs.mixed_graph import MixedGraph, mirrored, ordered
from satcausal.graphs.separation import is_acyclic
from satcausal.records.record import Edge, NamedEdges, Record

Counts = dict[str, int]
Pairs = Iterable[Sequence[str]]


def score(record: Record, truth: Mapping[str, Any]) -> dict[str, Any]:
    """The counts and ratios of any result. `against` names what it was compared with.

    A summary graph is held to the causal graph, and a single graph to the best that its kind could be: the true PAG or
    CPDAG over its variables. A truth with cycles has neither.
    """
    arcs, confounded = truth["directed"], truth["confounded"]
    summary = record.graph in ("summary", "mag-summary")
    if not summary:  # a single graph describes its one study, where hard targets have no causes
        cut = {name for study in record.studies for name in study.cut}
        arcs, confounded = [arc for arc in arcs if arc[1] not in cut], list(filter(cut.isdisjoint, confounded))
    names, graph = _numbered(arcs, confounded)
    if summary or not is_acyclic(graph):
        against, counts = "causal graph", integration_counts(record.edges, {"directed": arcs, "confounded": confounded})
    else:
        if record.graph == "pag":
            against, best = "pag", true_pag(arcs, record.variables, confounded)
        elif confounded or set(names) - set(record.variables):
            # With hidden causes no CPDAG need be right. The PAG with tails for circles is the CPDAG wherever one is.
            pag = true_pag(arcs, record.variables, confounded)
            against, best = "pattern", [(a, marks.replace("o", "-"), b) for a, marks, b in pag]
        else:
            against, best = "cpdag", true_cpdag(arcs)
        if _may_go_beyond_its_class(record):
            mag, shown = _true_mag(arcs, record.variables, confounded)
            best = _refined(best, record.edges, mag.named(shown))
        counts = graph_counts(record.edges, best)
    return {"against": against} | ratios(counts) | counts


def _may_go_beyond_its_class(record: Record) -> bool:
    """Whether more than independences set its marks. If not, a true mark beyond the class is a lucky error."""
    derivation, has_targets = record.derivation, any(study.cut for study in record.studies)
    by_noise = any(rule == "noise" for _, _, _, rule, *_ in derivation.rules)
    return bool(record.graph == "dag" or record.experimented or derivation.knowledge or has_targets or by_noise)


def _refined(best: NamedEdges, found: Iterable[Edge], true: NamedEdges) -> NamedEdges:
    """The class, with those of the marks found that it leaves open and that are true."""
    marks, causal = _marks(best), _marks(true)
    for pair, ours in _marks(found).items():
        if pair in marks and all(ours[at] == causal[pair][at] or ours[at] == marks[pair][at] == "o" for at in (0, 2)):
            marks[pair] = ours
    return [(a, between, b) for (a, b), between in marks.items()]


def true_cpdag(arcs: Pairs) -> NamedEdges:
    """The CPDAG of a DAG given as (parent, child) pairs."""
    names, graph = _numbered(arcs, ())
    return to_cpdag(graph).named(names)


def true_pag(arcs: Pairs, observed: Iterable[str] | None = None, confounded: Pairs = ()) -> NamedEdges:
    """The PAG over the observed variables (by default all) of an acyclic graph."""
    mag, names = _true_mag(arcs, observed, confounded)
    return to_pag(mag).named(names)


def _true_mag(arcs: Pairs, observed: Iterable[str] | None, confounded: Pairs) -> tuple[MixedGraph, list[str]]:
    names, graph = _numbered(arcs, confounded)
    shown = set(names if observed is None else observed)
    nodes = [node for node, name in enumerate(names) if name in shown]
    return to_mag(graph, nodes), [names[node] for node in nodes]


def graph_counts(found: Iterable[Edge | tuple[str, str, str]], true: NamedEdges) -> Counts:
    """Compare a learned graph with the true CPDAG or PAG.

    Each pair that either graph joins is in exactly one of: `missing`, `extra`, `correct_undirected` (the same marks,
    no arrowhead), `correct_directed` (the same marks, with an arrowhead), `wrong_directed` (other marks, with an
    arrowhead) and `wrong_undirected` (other marks, no arrowhead). `shd`, the structural Hamming distance, counts the
    pairs whose edge or marks differ. The rest is for `ratios`.
    """
    ours, theirs = _marks(found), _marks(true)
    kinds = dict.fromkeys(("correct_undirected", "correct_directed", "wrong_directed", "wrong_undirected"), 0)
    for pair in ours.keys() & theirs.keys():
        verdict = "correct" if ours[pair] == theirs[pair] else "wrong"
        kinds[f"{verdict}_{'directed' if _heads({pair: ours[pair]}) else 'undirected'}"] += 1
    missing, extra = len(theirs.keys() - ours.keys()), len(ours.keys() - theirs.keys())
    shd = missing + extra + kinds["wrong_directed"] + kinds["wrong_undirected"]
    claims = _claims(set(ours), set(theirs), _heads(ours), _heads(theirs))
    return {"shd": shd, "missing": missing, "extra": extra} | kinds | claims


def integration_counts(found: Iterable[Edge], truth: Mapping[str, Any]) -> Counts:
    """Compare a summary graph with the causal graph, whose pairs `truth` lists as "directed" and "confounded".

    Only an edge that is present is a claim. An arrowhead at b is right if the pair is joined and b -> a is not there.
    """
    ours = _marks(found)
    arcs = {(a, b) for a, b in truth["directed"]}
    joined = {ordered(*pair) for pair in (*arcs, *truth["confounded"])}
    heads = (joined | {(b, a) for a, b in joined}) - {(b, a) for a, b in arcs}
    return _claims(set(ours), joined, _heads(ours), heads)


def ratios(*counts: Mapping[str, Any]) -> dict[str, float | None]:
    """Precision and recall of edges and arrowheads, pooled over the counts or rows given. 0 of 0 is None."""
    pooled: dict[str, float | None] = {}
    for part in ("edge", "arrowhead"):
        right, claimed, true = (sum(row[f"{kind}_{part}s"] for row in counts) for kind in ("right", "claimed", "true"))
        pooled[f"{part}_precision"] = right / claimed if claimed else None
        pooled[f"{part}_recall"] = right / true if true else None
    return pooled


def _claims(edges: set[Any], true_edges: set[Any], heads: set[Any], true_heads: set[Any]) -> Counts:
    counts: Counts = {}
    for part, claimed, true in (("edges", edges, true_edges), ("arrowheads", heads, true_heads)):
        counts |= {f"right_{part}": len(claimed & true), f"claimed_{part}": len(claimed), f"true_{part}": len(true)}
    return counts


def _marks(edges: Iterable[Edge | tuple[str, str, str]]) -> dict[tuple[str, str], str]:
    present = (edge for edge in edges if not isinstance(edge, Edge) or edge.status == "present")
    triples = ((edge.a, edge.marks, edge.b) if isinstance(edge, Edge) else edge for edge in present)
    return {ordered(a, b): marks if a < b else mirrored(marks) for a, marks, b in triples}


def _heads(edges: Mapping[tuple[str, str], str]) -> set[tuple[str, str]]:
    """Each (a, b) with an arrowhead at b."""
    forward = {(a, b) for (a, b), marks in edges.items() if marks[2] == ">"}
    return forward | {(b, a) for (a, b), marks in edges.items() if marks[0] == "<"}


def causal_edges(arcs: Pairs, confounded: Pairs) -> NamedEdges:
    return [(a, "-->", b) for a, b in arcs] + [(a, "<->", b) for a, b in confounded]


def _numbered(arcs: Pairs, confounded: Pairs) -> tuple[list[str], MixedGraph]:
    edges = causal_edges(arcs, confounded)
    names = sorted({name for a, _, b in edges for name in (a, b)})
    return names, MixedGraph.from_named(edges, names)
