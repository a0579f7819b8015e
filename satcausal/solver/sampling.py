"""Graphs that fit the kept findings: varied ones without a spare edge first, and then all the rest."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Step, has_inducing_path
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges
from satcausal.solver.assumptions import grant_most
from satcausal.solver.engine import PATIENCE, Engine
from satcausal.solver.judge import Judge
from satcausal.solver.kept import Kept

REPEATS = 25
"""After this many tries in a row that bring no new sparse graph, the rest are listed as they come."""
RETRIES = 20
"""After this many searches in a row that give up, the list ends early."""
VARIABLES_A_TURN = 8
"""A step of the walk turns up to one more claim for this many variables."""
_QUICK = 10
"""The patience for wishes, which may as well be given up."""


class Thinner:
    """Takes the edges that no kept finding needs out of a fitting graph."""

    def __init__(self, kept: Kept) -> None:
        self.judge = Judge(kept.record)
        self._ancestral = kept.record.graph == "mag-summary"
        self._fragile = [found for found in kept.findings if found.is_fragile]
        self._about: dict[frozenset[int], list[Finding]] = defaultdict(list)
        for finding in self._fragile:
            self._about[frozenset(self.judge.node[name] for name in finding.variables[:2])].append(finding)

    def thinned(self, engine: Engine, order: Iterable[Step], also: Sequence[Finding] = ()) -> MixedGraph:
        """The engine's graph, less each of these edges that can go while the findings and `also` still hold."""
        graph, judge = engine.graph.copy(), self.judge
        judge.read_like(engine)
        for a, marks, b in order:
            graph.toggle(a, marks, b)
            suspects = self._about[frozenset((a, b))]
            broken = next((one for one in (*also, *suspects, *self._fragile) if not judge.holds(one, graph)), None)
            if broken or (self._ancestral and has_inducing_path(graph, a, b)):
                graph.toggle(a, marks, b)
            if broken and broken not in also and broken not in suspects:
                suspects.append(broken)  # it will most likely need this edge in the next graph too
        return graph


def member_graphs(kept: Kept, run: Run) -> Iterator[NamedEdges]:
    """Every fitting graph once, in an order that depends on the record alone. If it must stop early, it stops `run`.

    Contexts are left out, so graphs that differ only in the edges of a context count as one.
    """
    engine, thinner = kept.engine(), Thinner(kept)
    names, seen = engine.variables, []
    size = _measured(kept)
    for edges in _sparse_graphs(kept, engine, thinner, run):
        seen.append(edges)
        yield [(names[a], marks, names[b]) for a, marks, b in edges]
    for edges in seen:
        _exclude(engine, edges, size)
    failures = 0
    while failures < RETRIES and not run.expired:
        if (fits := engine.solve([], run).fits) is False:
            return
        failures = 0 if fits else failures + 1
        if fits:
            edges = _among_first(size, engine.graph)
            yield [(names[a], marks, names[b]) for a, marks, b in edges]
            _exclude(engine, edges, size)
    run.stop()


def _sparse_graphs(kept: Kept, engine: Engine, thinner: Thinner, run: Run) -> Iterator[tuple[Step, ...]]:
    """A random walk: turn round some of the claims that the result leaves open, mend the graph, and thin it."""
    rng, node = random.Random(0), engine.node
    open_edges = [
        (node[edge.a], marks, node[edge.b])
        for edge in kept.record.edges
        for marks, status in (("-->", edge.a_to_b), ("<--", edge.b_to_a), ("<->", edge.confounded))
        if status in ("possible", "undecided")
    ]
    seen: set[tuple[Step, ...]] = set()
    turned: list[int] = []
    repeats = 0

    def fits(wishes: list[int]) -> tuple[bool | None, list[int]]:
        answer = engine.solve(wishes, run, patience=_QUICK if wishes else PATIENCE)
        return answer.fits, answer.core if set(answer.core) & set(wishes) else wishes

    while repeats < REPEATS and not run.expired:
        repeats += 1
        if grant_most(fits, turned, lambda: run.expired) is None:
            continue
        edges = engine.graph.edges()
        # Hidden common causes go first, as a graph is easier to read without them.
        graph = thinner.thinned(engine, sorted(rng.sample(edges, len(edges)), key=lambda edge: edge[1] != "<->"))
        if (key := _among_first(_measured(kept), graph)) not in seen:
            seen.add(key)
            repeats = 0
            yield key
        engine.set_phases(graph.named(engine.variables))
        used = [edge for edge in open_edges if graph.has(*edge)]
        width = 1 + rng.randrange(2 + len(node) // VARIABLES_A_TURN)
        turned = [-engine.formula.edge(*edge) for edge in rng.sample(used, min(width, len(used)))]
        turned += [engine.formula.edge(*edge) for edge in rng.sample(open_edges, min(1, len(open_edges)))]


def _measured(kept: Kept) -> int:
    """How many nodes come before the contexts and the selections."""
    return len(kept.record.variables) - len(kept.record.added_nodes)


def _among_first(size: int, graph: MixedGraph) -> tuple[Step, ...]:
    return tuple((a, marks, b) for a, marks, b in graph.edges() if max(a, b) < size)


def _exclude(engine: Engine, edges: Iterable[Step], size: int) -> None:
    formula = engine.formula
    present = {formula.edge(*edge) for edge in edges}
    literals = (formula.edge(a, marks, b) for a, marks, b in formula.edges if max(a, b) < size)
    formula.add(-literal if literal in present else literal for literal in literals)
