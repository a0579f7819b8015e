"""How every learner ends: from the adjacencies that its search left to a graph with marks."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.equivalence import is_collider
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import MEEK_RULES, Orientation, Rule, Triples, apply_until_stable, unshielded_colliders
from satcausal.graphs.separation import arrows_on_cycles, descendants
from satcausal.graphs.zhang import ZHANG_RULES
from satcausal.learners.adjacency.colliders import ColliderRule, classify_triples
from satcausal.learners.adjacency.skeleton import AdjacencySearch, Skeleton, ends_of, graph_of
from satcausal.learners.whole.background import RULE, Background
from satcausal.learners.whole.learned import Learned, Overruled
from satcausal.records.findings import Finding, Kind

Classify = Callable[[Skeleton], Triples]

GRACE_SECONDS = 1.0
"""What orientation may take once the time limit has passed."""
TRIPLES_A_SECOND = 100_000
"""A rough pace of orientation, to see ahead whether it can end within that time."""


def by_rule(search: AdjacencySearch, rule: ColliderRule = "standard", cutoff: float = 0.5) -> Classify:
    return partial(
        classify_triples, test=search.test, run=search.run, rule=rule, max_depth=search.max_depth, cutoff=cutoff
    )


def as_cpdag(
    search: AdjacencySearch, knowledge: Background, classify: Classify | None = None, doubtful: Collection[Pair] = ()
) -> Learned:
    """Colliders, then Meek's rules. The `doubtful` pairs get an edge that is only possible."""
    return _Orienting.after(search, knowledge, False, doubtful).finish(classify or by_rule(search), MEEK_RULES)


def as_pag(
    search: AdjacencySearch,
    knowledge: Background,
    classify: Classify | None = None,
    rules: Sequence[Rule] = ZHANG_RULES,
) -> Learned:
    return _Orienting.after(search, knowledge, True).finish(classify or by_rule(search), rules)


def as_dag(search: AdjacencySearch, knowledge: Background, order: Sequence[int]) -> Learned:
    """Every edge points to the later node."""
    place = np.argsort(order).tolist()

    def forward(graph: MixedGraph, triples: Triples) -> list[Orientation]:
        return [Orientation(a, "-->" if place[a] < place[b] else "<--", b, "order") for a, b in graph.pairs()]

    return replace(_Orienting.after(search, knowledge, False).finish(lambda _: Triples(), [forward]), kind="dag")


def as_class_of(
    member: MixedGraph,
    names: Sequence[str],
    run: Run,
    knowledge: Background,
    hidden: bool,
    undecided: set[Pair],
    wanted: set[Pair],
    rules: Sequence[Rule] = (),
    is_doubted: Callable[[Sequence[int]], bool] = lambda path: False,
) -> Learned:
    """The CPDAG of a fitted DAG, or the PAG of a MAG. The data speak for an edge between the `wanted` pairs.

    Further `rules` come before the usual ones. A triple or a path that `is_doubted` says nothing, and no
    rule marks such an edge.
    """
    undecided = undecided - knowledge.kept
    parted = {pair for pair in wanted if knowledge and knowledge.excludes_edge(*pair, hidden)}
    joined = MixedGraph(member.size, ((a, "o-o", b) for a, b in {*member.pairs(), *parted} - undecided))
    untested = np.broadcast_to(-np.inf, (member.size,) * 2)
    skeleton = Skeleton(joined, untested, np.broadcast_to(0, untested.shape), unexplained=set(undecided))

    def classify(skeleton: Skeleton) -> Triples:
        def on_path(path: Sequence[int]) -> bool | None:
            return (
                None
                if is_doubted(path) or ordered(path[0], path[-1]) in skeleton.unexplained
                else is_collider(member, path)
            )

        return Triples(on_path=on_path).judge(skeleton.graph, lambda *triple: on_path(triple))

    def sparing(rule: Rule) -> Rule:
        return lambda graph, triples: (found for found in rule(graph, triples) if not is_doubted((found.a, found.b)))

    orienting = _Orienting(skeleton, names, run, knowledge, hidden, undecided, knowledge.kept - wanted)
    return orienting.finish(classify, [sparing(rule) for rule in (*rules, *(ZHANG_RULES if hidden else MEEK_RULES))])


class _Orienting:
    """An edge that is not settled stays out of the graph, and no mark is inferred from it or from its absence."""

    @classmethod
    def after(
        cls, search: AdjacencySearch, knowledge: Background, hidden: bool, doubtful: Collection[Pair] = ()
    ) -> "_Orienting":
        skeleton = search.skeleton
        skeleton.limited.update(search.too_deep)
        untested = compress(skeleton.limited, np.isneginf(skeleton.log_p[ends_of(skeleton.limited)]).tolist())
        unsettled = [*skeleton.unfinished, *untested]
        undecided = set(compress(unsettled, search.joined[ends_of(unsettled)].tolist())) - knowledge.kept
        skeleton = replace(skeleton, unexplained=undecided | (set(doubtful) - knowledge.kept))
        joined = search.joined.copy()
        a, b = ends_of(skeleton.unexplained)
        joined[a, b] = joined[b, a] = False
        skeleton.graph = graph_of(joined)
        return cls(skeleton, search.test.names, search.run, knowledge, hidden, undecided, search.overruled)

    def __init__(
        self,
        skeleton: Skeleton,
        names: Sequence[str],
        run: Run,
        knowledge: Background,
        hidden: bool,
        undecided: Collection[Pair],
        overruled: Collection[Pair],
    ) -> None:
        """The `overruled` pairs are joined only because the knowledge requires it."""
        self.skeleton, self.names, self.run, self.knowledge, self.hidden = skeleton, names, run, knowledge, hidden
        self.graph = self.skeleton.graph.with_marks("o-o" if hidden else "---")
        self.learned = Learned(self.graph, "pag" if hidden else "cpdag", self.skeleton, Triples())
        self.learned.unsettled = {
            pair: (self._marks_alone(*pair), "undecided" if pair in undecided else "possible")
            for pair in self.skeleton.unexplained
            if not (knowledge and knowledge.excludes_edge(*pair, hidden))
        }
        for pair in sorted(overruled):
            arrow = pair if pair in knowledge.required else pair[::-1]
            self._overrule("separated", pair, Finding("edge", self._named(arrow), source="required_edges"))

    def finish(self, classify: Classify, rules: Sequence[Rule]) -> Learned:
        learned, graph, knowledge = self.learned, self.graph, self.knowledge
        grace = Run(self.run.remaining + GRACE_SECONDS)

        def apply(triples: Triples, chosen: Sequence[Rule]) -> None:
            learned.clashes += apply_until_stable(
                graph,
                triples,
                chosen,
                partial_dag=not self.hidden,
                applied=learned.applied,
                objections=partial(knowledge.objections, hidden=self.hidden) if knowledge else None,
                stop=lambda: grace.expired,
            )

        if knowledge:
            self._impose_knowledge()
            apply(Triples(), knowledge.rules(self.hidden))
        if sum(len(graph.neighbours(node)) ** 2 / 2 for node in range(graph.size)) > TRIPLES_A_SECOND * grace.remaining:
            grace.stop()
        else:
            learned.triples = classify(self.skeleton)
            self._doubt_overruled_triples()
            apply(learned.triples, (unshielded_colliders, *knowledge.rules(self.hidden), *rules))
        self._stand_in_for_lost_causes()
        learned.cut_short = self.run.expired or grace.expired
        return learned

    def _marks_alone(self, a: int, b: int) -> str:
        known = self.knowledge.known_marks(a, b, self.hidden) if self.knowledge else None
        return (known or "*-*").replace("*", "o" if self.hidden else "-")

    def _impose_knowledge(self) -> None:
        graph, knowledge, log_p = self.graph, self.knowledge, self.skeleton.log_p
        for a, b in graph.pairs():
            if knowledge.excludes_edge(a, b, self.hidden):
                self._withdraw(a, b)
            elif pattern := knowledge.known_marks(a, b, self.hidden):
                graph.orient(a, pattern, b)
                self.learned.applied.append(Orientation(a, pattern, b, RULE))
        # Arrows that the knowledge forces one by one can add up to a path or a cycle that it rules out.
        while wrong := (knowledge.barred_arrows(graph) | arrows_on_cycles(graph)) - knowledge.required:
            self._withdraw(*max(wrong, key=lambda arrow: (log_p[arrow], self._named(arrow))))

    def _withdraw(self, a: int, b: int) -> None:
        self.graph.remove(a, b)
        self.skeleton.graph.remove(a, b)
        self.skeleton.unexplained.add(ordered(a, b))
        apart = ordered(a, b) in self.knowledge.apart
        reasons = [self.knowledge.against_arrow(*arrow) for arrow in ([(a, b)] if apart else [(a, b), (b, a)])]
        self._overrule("adjacent", ordered(a, b), *filter(None, reasons))

    def _doubt_overruled_triples(self) -> None:
        """A triple that the knowledge contradicts says nothing about its other edge either."""
        graph, triples = self.graph, self.learned.triples
        kind: Kind
        for a, b, c in list(graph.unshielded_triples()) if self.knowledge else ():
            if (a, b, c) in triples.colliders:
                ends = [end for end in (a, c) if graph.has(b, "-->", end)]
                kind, reasons = "collider", [self._reason(end, b) for end in ends]
            elif (a, b, c) not in triples.ambiguous and graph.has(a, "*->", b) and graph.has(c, "*->", b):
                if not triples.colliders and triples.on_path((a, b, c)) is None:
                    continue  # the method judges no triples
                kind, reasons = "non-collider", [self._reason(b, end) for end in (a, c)]
            else:
                continue
            if reasons:
                triples.doubt({(a, b, c)})
                self._overrule(kind, (a, b, c), *reasons)

    def _reason(self, a: int, b: int) -> Finding:
        """Why knowledge has turned the edge away from a -> b."""
        return self.knowledge.against_arrow(a, b) or Finding("does-not-cause", self._named((a, b)), source=RULE)

    def _stand_in_for_lost_causes(self) -> None:
        """The tests left no path for a known cause. Which edge they missed is unknown, so the direct one is offered."""
        learned, knowledge = self.learned, self.knowledge
        offered = self.graph.copy()
        for (a, b), (marks, _) in learned.unsettled.items() if knowledge.causes else ():
            offered.add(a, marks, b)
        stated = {tuple(pair) for pair in knowledge.stated.causes}
        lost = knowledge.lost_causes(offered, self.hidden)
        for a, b in [pair for pair in lost if self._named(pair) in stated] or lost:
            reason = Finding("causes", self._named((a, b)), source="causes")
            learned.overruled.append(Overruled("does-not-cause", (a, b), (reason,)))
            if not (offered.adjacent(a, b) or knowledge.against_arrow(a, b) or descendants(offered, 1 << b) >> a & 1):
                offered.add(a, "-->", b)
                learned.unsettled[ordered(a, b)] = ("-->" if a < b else "<--"), "possible"

    def _overrule(self, kind: Kind, nodes: tuple[int, ...], *reasons: Finding) -> None:
        self.learned.overruled.append(Overruled(kind, nodes, reasons))

    def _named(self, nodes: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.names[node] for node in nodes)
