"""Witnesses that findings are needed: graphs that fit the claims and break just one finding of a core.

The solver finds a few. The rest come from changing those a little (model rotation).
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph
from satcausal.graphs.separation import Step, is_acyclic
from satcausal.records.findings import Finding
from satcausal.records.record import Record
from satcausal.solver.engine import Engine
from satcausal.solver.judge import Judge

MOST_BROKEN = 3
"""A graph that breaks up to this many findings is remembered, as it is a witness once the others have gone."""
WORK_A_CHECK = 0.03
"""Of one finding in one graph."""


class Witnesses:
    """`of` has the witness of each finding of the `core` that is known to be needed."""

    def __init__(
        self, record: Record, claims: Sequence[Finding], core: Iterable[Finding], of: dict[Finding, MixedGraph]
    ) -> None:
        self.of = of
        self._claims, self._judge, self._ancestral = claims, Judge(record), record.graph == "mag-summary"
        self._near_misses: list[tuple[list[Finding], MixedGraph]] = []
        self._checks = 0
        self.narrow(core)

    def narrow(self, core: Iterable[Finding]) -> None:
        """To a part of the core that is a core too."""
        self.core, node = dict.fromkeys(core), self._judge.node
        self._principal = [one for one in self.core if one.kind != "separated"]
        self._named = bitset(
            node[name] for one in (*self._claims, *self._principal) for name in (*one.variables, *one.given)
        )
        self._separations: dict[int, dict[int, list[Finding]]] = defaultdict(lambda: defaultdict(list))
        for one in self.core:
            if one.kind == "separated":
                a, b = (node[name] for name in one.variables)
                self._separations[a][b].append(one)
                self._separations[b][a].append(one)
        near_misses, self._near_misses = self._near_misses, []
        for broken, graph in near_misses:
            self._note([one for one in broken if one in self.core], graph)

    def take(self, finding: Finding, engine: Engine, run: Run) -> None:
        """The engine's graph, which fits the claims and all but this finding, and those that can be made from it."""
        self._judge.read_like(engine)
        others = [one for one in (*self._claims, *self._principal) if one != finding]
        # A MAG less an edge may be no MAG.
        self.of[finding] = graph = engine.graph.copy() if self._ancestral else self._judge.thinned(engine.graph, others)
        waiting = deque([(finding, graph)])
        while waiting and not run.expired:
            finding, graph = waiting.popleft()
            edges = graph.edges()
            if finding.kind == "separated":
                a, b = (self._judge.node[name] for name in finding.variables)
                waiting.extend([*self._by_analogy(edges, a, b), *self._by_analogy(edges, b, a)])
            for changed in () if self._ancestral else _changes(edges):
                waiting.extend(self._tried(changed))
            run.spend(WORK_A_CHECK * self._checks)
            self._checks = 0

    def _by_analogy(self, edges: Sequence[Step], hub: int, detour: int) -> Iterator[tuple[Finding, MixedGraph]]:
        """Most separations each close one detour, and the detour through one variable is like that through another.

        Yields only the witnesses that are not just the same graph with another bystander in it.
        """
        touched, judge = _touched(edges), self._judge
        by_study: dict[str | None, list[Finding]] = defaultdict(list)
        for one in (*self._claims, *self._principal, *self._separations_among(touched - {detour})):
            by_study[one.study].append(one)
        verdicts: dict[object, list[Finding]] = {}
        for other, separations in list(self._separations[hub].items()):
            if all(one in self.of for one in separations):
                continue
            swap = {detour: other, other: detour}
            swapped = [(swap.get(a, a), marks, swap.get(b, b)) for a, marks, b in edges]
            if other in touched or self._named >> other & 1:
                yield from self._tried(swapped)
                if not self._ancestral:
                    merged = (
                        (other if a == detour else a, marks, other if b == detour else b) for a, marks, b in edges
                    )
                    yield from self._tried([edge for edge in merged if edge[0] != edge[2]])
                continue
            # A study's findings that do not name a variable see no more of it than its role in that study.
            graph, broken = MixedGraph(len(judge.names), swapped), []
            for study, findings in by_study.items():
                if (key := (study, judge.role(other, study))) not in verdicts:
                    verdicts[key] = list(self._failing(findings, graph))
                broken += verdicts[key]
            if not any(claim in broken for claim in self._claims):
                own = (one for end in touched - {detour} for one in self._separations[other].get(end, ()))
                self._note([*broken, *self._failing(own, graph)], graph)

    def _tried(self, edges: Sequence[Step]) -> Iterator[tuple[Finding, MixedGraph]]:
        """The graph with its finding, if it is a new witness."""
        graph, broken = MixedGraph(len(self._judge.names), edges), []
        if any(self._failing(self._claims, graph)):
            return
        for one in self._failing([*self._principal, *self._separations_among(_touched(edges))], graph):
            broken.append(one)
            if one in self.of or len(broken) > MOST_BROKEN:
                return
        if is_acyclic(graph) and self._note(broken, graph):
            yield broken[0], graph

    def _note(self, broken: list[Finding], graph: MixedGraph) -> bool:
        """Whether a graph that fits the claims, and all but these findings, is a new witness."""
        if len(broken) > MOST_BROKEN or any(one in self.of for one in broken):
            return False
        if len(broken) == 1:
            self.of[broken[0]] = graph
        else:
            self._near_misses.append((broken, graph))
        return len(broken) == 1

    def _separations_among(self, nodes: set[int]) -> list[Finding]:
        """Any other holds by itself, where only these nodes have edges."""
        ranked = sorted(nodes)
        return [one for a in ranked for b in ranked if a < b for one in self._separations[a].get(b, ())]

    def _failing(self, findings: Iterable[Finding], graph: MixedGraph) -> Iterator[Finding]:
        for one in findings:
            self._checks += 1
            if not self._judge.holds(one, graph):
                yield one


def _touched(edges: Iterable[Step]) -> set[int]:
    return {node for a, _, b in edges for node in (a, b)}


def _changes(edges: Sequence[Step]) -> Iterator[list[Step]]:
    """One edge is taken away, or gets other marks."""
    for place, (a, marks, b) in enumerate(edges):
        others = [*edges[:place], *edges[place + 1 :]]
        yield others
        yield from ([*others, (a, other, b)] for other in EDGE_KINDS if other != marks)
