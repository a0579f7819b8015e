"""The fit sees rows and moments. Its graphs are mended to fit the findings that it did not see as well."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.run import Run
from satcausal.evidence.gathering import Evidence
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph, ordered
from satcausal.graphs.separation import Step
from satcausal.records.findings import BY_DESIGN
from satcausal.records.posterior import Posterior
from satcausal.records.record import Record, selection_edges, selections_of
from satcausal.solver.judge import Judge
from satcausal.solver.kept import Kept

MOST_MENDED = 100
"""Where graphs need mending, only this many of the samples are kept."""
ALL_OPEN = 20
"""With no more variables than this, a graph may be mended with any edge that the findings allow."""


def mend_graphs(record: Record, evidence: Evidence, run: Run) -> None:
    """Replace each graph that breaks a kept statement, knowledge or an exact study by a near one that fits."""
    posterior, dropped = record.posterior, record.dropped
    assert posterior is not None and record.best is not None
    size, selecting = len(posterior.variables), selection_edges(record.studies)
    names = (*posterior.variables, *selections_of(record.studies))
    node = {name: position for position, name in enumerate(names)}
    findings = [
        finding
        for finding in record.findings
        if (finding.study in evidence.unfitted or finding.study is None)
        and finding.source != BY_DESIGN
        and finding not in dropped
        and node.keys() >= {*finding.variables}
    ]
    separations = [study for study in record.separations if study.study in evidence.unfitted]
    regimes = [
        replace(at, fixed=tuple(name for name in at.fixed if name in node))
        for at in record.studies
        if at.name in evidence.unfitted
    ]
    unseen = Record(
        record.method,
        names,
        [],
        conflicts=record.conflicts,
        studies=regimes,
        findings=findings,
        separations=separations,
    )
    kept, judge = Kept(unseen), Judge(unseen)
    _take_as_given(posterior, unseen, kept, is_exact=len(separations) == len(record.separations) > 0)
    if not findings and not separations:
        return
    best, into_selections = ([(node[a], marks, node[b]) for a, marks, b in edges] for edges in (record.best, selecting))
    graphs = [[*edges, *into_selections] for edges in (best, *map(posterior.graph, posterior.spread_out(MOST_MENDED)))]
    if not separations and all(
        judge.holds(one, graph) for graph in (MixedGraph(len(names), edges) for edges in graphs) for one in findings
    ):
        return
    pairs = {tuple(sorted(finding.variables[:2])) for finding in findings if len(finding.variables) > 1}
    candidates = (
        kept.closures.candidates() if len(names) <= ALL_OPEN else _near(names, pairs | posterior.pairs(), record)
    )
    engine = kept.blank_engine(candidates)
    engine.commit(map(engine.literal, [*findings, *kept.separations_within(candidates)]), kept.has)
    apart = np.isfinite(Kept(record).closures.confounded)  # a mended graph gains such an edge only if it must
    unlikely = [
        engine.formula.edge(a, marks, b) for a, marks, b in engine.formula.edges if max(a, b) < size and apart[a, b]
    ]
    shown = {
        ordered(*finding.variables)
        for finding in record.findings
        if finding.kind == "adjacent" and finding.study not in evidence.unfitted and finding not in dropped
    }
    mended: dict[tuple[Step, ...], list[Step] | None] = {}
    for edges in map(tuple, graphs):
        if edges not in mended:
            engine.set_phases((names[a], marks, names[b]) for a, marks, b in edges)
            own = {engine.formula.edge(*edge) for edge in edges}
            no_more = [-edge for edge in unlikely if edge not in own]
            seen = [(a, marks, b) for a, marks, b in edges if ordered(names[a], names[b]) in shown]
            # Deleting an edge is the easy way to an independence, so those that the rows show go last.
            as_they_are = [engine.formula.edge(*edge) for edge in seen]
            joined = [engine.formula.joined(a, b) for a, _, b in seen]
            tries = dict.fromkeys([(*no_more, *as_they_are), (*no_more, *joined), (*no_more,), ()])
            fits = any(engine.solve(assumed, run).fits for assumed in tries)
            mended[edges] = [edge for edge in sorted(engine.graph.forward_edges()) if edge[2] < size] if fits else None
    if fitting := [graph for edges in graphs if (graph := mended[tuple(edges)]) is not None]:
        listed, has = Posterior.tabulate(fitting[1:] or fitting)
        record.posterior = replace(posterior, edges=listed, has=has)
        record.best = [(names[a], marks, names[b]) for a, marks, b in fitting[0]]


def _near(names: Sequence[str], pairs: set[tuple[str, ...]], record: Record) -> MixedGraph:
    node = {name: position for position, name in enumerate(names)}
    pairs = pairs | {(a, b) for a, _, b in record.example or () if a in node and b in node}
    return MixedGraph(len(names), ((node[a], marks, node[b]) for a, b in pairs for marks in EDGE_KINDS))


def _take_as_given(posterior: Posterior, unseen: Record, kept: Kept, *, is_exact: bool) -> None:
    """An independence that is stated, or exact, leaves no room for an effect."""
    if is_exact:
        posterior.largest[:] = 0
    size = len(posterior.variables)
    posterior.largest[np.isfinite(kept.closures.confounded[:size, :size])] = 0
    for finding in unseen.findings:
        if finding.kind == "independent":
            a, b = (posterior.node[name] for name in finding.variables)
            posterior.largest[a, b] = posterior.largest[b, a] = 0
