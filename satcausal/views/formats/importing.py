"""Another tool's graph as a record: the readers by format, and what is checked and filled in."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from satcausal import __version__
from satcausal.core.errors import InputError, unknown
from satcausal.core.phrases import few_of
from satcausal.core.saving import suffix_of
from satcausal.core.similar_names import similar_names_notes
from satcausal.graphs.completions import Completions
from satcausal.graphs.mixed_graph import MixedGraph, mirrored
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable
from satcausal.graphs.zhang import ARROWHEAD_RULES, TAIL_RULES
from satcausal.records.record import Edge, GraphKind, NamedEdges, Record
from satcausal.views.formats import adjacency, dagitty, dot, edge_table, networkx_graph, tetrad
from satcausal.views.formats.foreign import ForeignGraph
from satcausal.views.member import is_dag_with_hidden_causes, with_hidden_nodes

TEXT_READERS: dict[str, Callable[[str], ForeignGraph]] = {
    "dagitty": dagitty.read,
    "tetrad": tetrad.read,
    "dot": dot.read,
    "gml": networkx_graph.read,
}
TABLE_READERS: dict[str, Callable[[list[list[str]]], ForeignGraph]] = {
    "edges": edge_table.read,
    "amat": adjacency.read,
    **{coding: partial(adjacency.read, coding=coding) for coding in adjacency.CODINGS},
}
_BY_SUFFIX = {
    ".csv": "edges",
    ".tsv": "edges",
    ".amat.csv": "amat",
    ".gv": "dot",
    ".tetrad.txt": "tetrad",
    ".txt": "tetrad",
}
_ALLOWED: dict[str, set[str]] = {"dag": {"-->", "<--", "<->"}, "cpdag": {"-->", "<--", "---"}}


def format_of(path: Path, named: str | None) -> str:
    suffix = suffix_of(path, _BY_SUFFIX)
    name = named or _BY_SUFFIX.get(suffix, suffix.removeprefix("."))
    if name not in (*TEXT_READERS, *TABLE_READERS):
        raise unknown("format", name, [*TEXT_READERS, *TABLE_READERS], str(path))
    return name


def imported(graph: ForeignGraph, kind: str | None, notes: list[str]) -> Record:
    variables = list(dict.fromkeys([*graph.variables, *(name for a, _, b in graph.edges for name in (a, b))]))
    if not variables:
        raise InputError("it holds no variables. Give a graph with at least one.")
    # The same edge may be written twice, from either end.
    distinct = {min((a, marks, b), (b, mirrored(marks), a)): (a, marks, b) for a, marks, b in graph.edges}
    found = list(distinct.values())
    notes, hidden = [*notes, *graph.notes, *_slips(found, graph.hidden)], list(dict.fromkeys(graph.hidden))
    if graph.selected:
        notes.append(
            f"The mark for selection is lost: {few_of(graph.selected)} will be shown and exported as any other "
            "variable, and the dependence that selecting on it brings is not shown."
        )
    if (kind := kind or graph.kind) is None:
        used = {marks for _, marks, _ in found}
        kind = "dag" if used <= {"-->", "<--"} else "cpdag" if used <= _ALLOWED["cpdag"] else "pag"
        notes.append(f"The source does not say what kind of graph it is; its marks were read as a {kind.upper()}'s.")
    _check(variables, found, kind)
    if kind == "dag":
        added, edges = with_hidden_nodes(variables, found)
        variables, hidden = variables + added, hidden + added
    else:
        closed = _with_implied_marks(variables, found, kind)
        if changed := [" ".join(new) for old, new in zip(found, closed, strict=True) if new != old]:
            notes.append(f"These marks follow from the others, and were filled in: {few_of(changed)}.")
        edges = [Edge(a, b, marks) for a, marks, b in closed]
    record = Record(
        "import", tuple(variables), edges, cast(GraphKind, kind), version=__version__, notes=notes, hidden=hidden
    )
    record.assumptions += graph.assumptions
    return record


def _with_implied_marks(variables: list[str], edges: NamedEdges, kind: str) -> NamedEdges:
    """The marks that every member has. A graph without members is left as it was drawn."""
    node = {name: place for place, name in enumerate(variables)}
    drawn = MixedGraph.from_named(edges, variables)
    graph, rules = drawn.copy(), MEEK_RULES if kind == "cpdag" else ARROWHEAD_RULES + TAIL_RULES
    apply_until_stable(graph, Triples(), rules, partial_dag=kind == "cpdag")
    closed = [(a, graph.marks(node[a], node[b]), b) for a, _, b in edges]
    return (
        closed if closed == edges or any(True for _ in Completions(drawn, Triples(), kind == "pag").having()) else edges
    )


def _slips(edges: NamedEdges, hidden: list[str]) -> list[str]:
    """A mistyped name splits one variable in two. Names that share an edge are meant to differ."""
    edges_at = defaultdict(set)
    for a, _, b in edges:
        for name in {a, b}.difference(hidden):
            edges_at[name].add(f"{a} {b}")
    return similar_names_notes(edges_at)


def _check(variables: list[str], edges: NamedEdges, kind: str) -> None:
    pairs = set()
    for a, marks, b in edges:
        if a == b:
            raise InputError(f"{a!r} has an edge to itself. Remove it.")
        if marks not in _ALLOWED.get(kind, {marks}):
            raise InputError(f"{a!r} {marks} {b!r} is no edge of a {kind.upper()}. Give another kind.")
        if frozenset((a, b)) in pairs and kind != "dag":
            raise InputError(
                f"{a!r} and {b!r} have two edges, which a {kind.upper()} cannot. Remove one, or give the kind dag."
            )
        pairs.add(frozenset((a, b)))
    if not is_dag_with_hidden_causes(variables, [edge for edge in edges if edge[1] in ("-->", "<--")]):
        raise InputError(f"its arrows form a cycle, which those of a {kind.upper()} cannot. Remove one of them.")
