"""The DAGs that a partly directed graph stands for, and the MAGs that a PAG does."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from satcausal.graphs.bitsets import members
from satcausal.graphs.equivalence import true_triples
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.partial import causal_order, shows_selection
from satcausal.graphs.rules import MEEK_RULES, Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.separation import Step, descendants, is_acyclic, is_maximal
from satcausal.graphs.zhang import ARROWHEAD_RULES, discriminating_paths

MOST_DEAD_ENDS = 500
"""So many in a row mean that the marks, which came from imperfect tests, fit no further graph."""

_READINGS = {"o-o": "--> <-- <-> ---", "o->": "--> <->", "<-o": "<-- <->", "--o": "--> ---", "o--": "<-- ---"}


class Completions:
    """`hidden` says that the graph is a PAG. Its members have undirected edges only if it shows selection itself.

    `admits` may veto a graph, whole or partly oriented.
    """

    def __init__(
        self, graph: MixedGraph, triples: Triples, hidden: bool, admits: Callable[[MixedGraph], bool] = lambda _: True
    ) -> None:
        self.graph, self.triples, self.hidden, self.admits = graph, triples, hidden, admits
        barred = "" if shows_selection(graph) else "---"
        readings = {marks: [one for one in words.split() if one != barred] for marks, words in _READINGS.items()}
        self._readings = readings if hidden else {"---": ["-->", "<--"]}

    def having(self, edges: Sequence[Step] = (), stop: Callable[[], bool] = lambda: False) -> Iterator[MixedGraph]:
        """Each member with these marks, once. What is left after one is split by the first edge that differs."""
        stack: list[tuple[MixedGraph, Sequence[Step], int, Sequence[Step]]] = [(self.graph, (), 0, edges)]
        dead_ends = 0
        while stack and dead_ends < MOST_DEAD_ENDS and not stop():
            base, choices, agreed, extra = stack.pop()
            dead_ends += 1
            if not (graph := self._extended(base, [*choices[:agreed], *extra])):
                continue
            open_edges = [edge for edge in graph.edges() if edge[1] in self._readings]
            if self._fits(whole := self.first_guess(graph)):
                dead_ends = 0
                yield whole
                chosen = [(a, whole.marks(a, b), b) for a, _, b in open_edges]
                for place, (a, marks, b) in enumerate(open_edges):
                    others = (other for other in self._readings[marks] if other != chosen[place][1])
                    stack += [(graph, chosen, place, [(a, other, b)]) for other in others]
            elif open_edges:
                a, marks, b = open_edges[0]
                stack += [(graph, (), 0, [(a, other, b)]) for other in reversed(self._readings[marks])]

    def first_guess(self, graph: MixedGraph) -> MixedGraph:
        """No hidden cause that the marks do not force. For a true CPDAG or PAG this is a member (Zhang 2008)."""
        whole, free = graph.copy(), []
        for a, marks, b in graph.edges():
            if marks == ("o-o" if self.hidden else "---"):
                free.append((a, b))
            elif marks in self._readings:
                whole.orient(a, self._readings[marks][0], b)
        arrows = [(a, "-->", b) for a in range(graph.size) for b in members(whole.children[a])]
        partial = MixedGraph(graph.size, [*arrows, *((a, "---", b) for a, b in free)])
        if is_acyclic(partial):
            place = {node: turn for turn, node in enumerate(causal_order(partial, range(graph.size)))}
            for a, b in free:
                whole.orient(a, "-->" if place[a] < place[b] else "<--", b)
        return whole

    def _extended(self, base: MixedGraph, edges: Sequence[Step]) -> MixedGraph | None:
        graph = base.copy()
        for a, pattern, b in edges:
            now = graph.marks(a, b)
            wanted = "".join(old if new == "*" else new for old, new in zip(now, pattern, strict=True))
            if wanted != now and wanted not in self._readings.get(now, ()) and not (now == "o-o" and "*" in pattern):
                return None
            graph.orient(a, pattern, b)
        rules = ARROWHEAD_RULES if self.hidden else MEEK_RULES
        clashes = apply_until_stable(graph, self.triples, rules, partial_dag=not self.hidden)
        return graph if not clashes and self._fits(graph) else None

    def _fits(self, graph: MixedGraph) -> bool:
        """Whether nothing rules out the marks that are set."""
        if not is_acyclic(graph):
            return False
        for b in range(graph.size):
            heads = graph.matching(b, "<-*")
            if self.hidden and heads and (graph.undirected[b] or descendants(graph, 1 << b) & graph.spouses[b]):
                return False
            for a, c in combinations(heads, 2):
                is_new = not (self.graph.has(a, "*->", b) and self.graph.has(c, "*->", b))
                if is_new and self.triples.is_unshielded(graph, a, b, c):
                    return False
        return (not self.hidden or (self._keeps_discriminated(graph) and is_maximal(graph))) and self.admits(graph)

    def _keeps_discriminated(self, graph: MixedGraph) -> bool:
        for c in range(graph.size):
            for b in graph.matching(c, "<-*") if graph.parents[c] else ():
                for path in discriminating_paths(graph, b, c):
                    marks = [(self.graph.marks(b, end)[0], graph.marks(b, end)[0]) for end in (path[-3], c)]
                    (was, now) = ("".join(side) for side in zip(*marks, strict=True))
                    if "o" in was and "o" not in now and self.triples.on_path(path) not in (None, now == "<<"):
                        return False
        return True


def dag_with_colliders(skeleton: MixedGraph, triples: Triples) -> MixedGraph | None:
    """A DAG with exactly these colliders, if there is one."""
    pattern = skeleton.with_marks("---")
    apply_until_stable(pattern, triples, (unshielded_colliders, *MEEK_RULES), partial_dag=True)
    order = causal_order(pattern, range(pattern.size))
    dag = MixedGraph(pattern.size, ((a, "-->", b) for a, b in combinations(order, 2) if pattern.adjacent(a, b)))
    return dag if true_triples(dag).colliders == triples.colliders else None
