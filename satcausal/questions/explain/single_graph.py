"""Questions about a saved CPDAG, DAG or PAG.

Answers are about the system left alone: where a study cut a variable off from its causes, those stay possible.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise

from satcausal.core.run import Run
from satcausal.graphs.bitsets import closure, members
from satcausal.graphs.mixed_graph import EDGE_KINDS, MixedGraph, Pair, ordered
from satcausal.graphs.partial import is_visible, possible_children, shortest_route, shows_selection
from satcausal.graphs.separation import Step, ancestors, descendants, directed_path
from satcausal.graphs.zhang import reached_by_first_step
from satcausal.questions.explain.queries import Examples, Queries
from satcausal.questions.explain.saved_graph import SavedGraph, rule_sentence
from satcausal.questions.explain.scores import scored_steps
from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Record, Status

MOST_STEPS = 20
Verdict = tuple[Status, str, Sequence[Pair]]
"""A status, a sentence, and the edges whose marks it rests on."""


class GraphQueries(Queries):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self._saved = SavedGraph(record)
        self._names, self._graph, self._hidden = record.variables, self._saved.graph, self._saved.hidden

    def members(self, limit: int, run: Run) -> Iterator[NamedEdges]:
        """DAGs, or for a PAG its MAGs. There are none if an edge is undecided, or if the marks fit no such graph."""
        return (member.named(self._names) for member in self._members((), run))

    def status(self, claim: Finding, run: Run) -> Status:
        a, b = (self._saved.node[name] for name in claim.variables)
        if claim.kind == "causes":
            return self._causes(a, b)[0]
        joined = self._joined(a, b)[0]
        return joined if claim.kind == "joined" else self._marked(a, b, claim.kind == "confounded", joined)[0]

    def reason(self, claim: Finding, status: Status, run: Run) -> Reason:
        a, b = (self._saved.node[name] for name in claim.variables)
        findings: list[Finding] = []
        steps: list[str] = []
        if claim.kind == "causes":
            _, sentence, pairs = self._causes(a, b)
        else:
            joined, findings, steps = self._joined(a, b)
            sentence, pairs = "", []
            if claim.kind != "joined":
                pairs = [ordered(a, b)]
                _, sentence = self._marked(a, b, claim.kind == "confounded", joined)
        history = self._history(pairs)
        findings += filter(None, map(self._collider, history))
        steps += [*map(rule_sentence, history), *self._clashes(pairs), sentence]
        return Reason(claim, status, tuple(dict.fromkeys(findings)), minimal=False, steps=tuple(filter(None, steps)))

    def _joined(self, a: int, b: int) -> tuple[Status, list[Finding], list[str]]:
        saved, record, pair = self._saved, self._record, ordered(a, b)
        names = self._names[pair[0]], self._names[pair[1]]
        overruling = [c for c in record.conflicts if c.against and set(c.finding.variables) == set(names)]
        known = [finding for conflict in overruling for finding in conflict.against]
        won = ["The knowledge overruled the data."] if known else []
        by_score = scored_steps(record, *names)
        if not (edge := saved.edges.get(pair)):
            found = known or list(filter(None, [saved.separation(a, b)]))
            if self._may_be_cut(a, b) or self._may_be_cut(b, a):
                return "possible", found, ["The intervention would have removed an edge into its target."]
            if record.derivation.missing_edges == "apparent" and not known:
                return "possible", found, ["A set separates the pair, but the Markov condition was not confirmed."]
            plain = "No edge was found: a set separates the pair." if found else "The graph has no such edge."
            return "absent", found, won or by_score or [plain]
        if known or pair in saved.knowledge.kept:
            arrow = pair if pair in saved.knowledge.required else pair[::-1]
            required = Finding("edge", tuple(self._names[node] for node in arrow), source="required_edges")
            return edge.status, known or [required], won
        if edge.status == "undecided":
            return edge.status, [], ["The time ran out, or the rows were too few, before the pair was settled."]
        if edge.status == "possible":
            return edge.status, [], ["The tests of this pair may mislead: another variable can mask its edge."]
        if edge.log_p is None or not record.separations:
            return edge.status, [], by_score or ["The graph has this edge."]
        (tests,) = record.separations
        limited = list(names) in record.derivation.limited
        weakest = Finding("adjacent", names, tests.study, edge.given or (), -edge.log_p, edge.log_p, limited=limited)
        weakest = replace(weakest, n=int(tests.rows[pair]) or None)
        return edge.status, [weakest], ["No set that was tried separates the pair; the test shown came nearest."]

    def _marked(self, a: int, b: int, confounded: bool, joined: Status) -> tuple[Status, str]:
        """About a -> b, or about a <-> b."""
        saved, x, y = self._saved, self._names[a], self._names[b]
        if confounded and not self._hidden:
            return "absent", "The method assumes that there are no hidden common causes."
        if ordered(a, b) in saved.knowledge.apart or (not confounded and saved.knowledge.against_arrow(a, b)):
            return "absent", "The knowledge rules it out."
        if confounded and {a, b} & saved.under_intervention.cut:
            return "possible", "The intervention would have removed a hidden common cause of its target."
        if not confounded and self._may_be_cut(a, b):
            return "possible", f"The intervention cut {y} off from its causes."
        if not saved.widest.adjacent(a, b):
            return (joined if self._record.derivation.missing_edges == "apparent" else "absent"), ""
        marks = saved.widest.between(a, b)
        if confounded and marks in (["-->"], ["<--"]):
            if is_visible(self._graph, *((a, b) if marks == ["-->"] else (b, a))):
                return "absent", "A hidden common cause would have joined the effect to a neighbour of the cause."
            return "possible", "The data cannot show a hidden common cause beside this arrow."
        if ("<->" if confounded else "-->") in marks:
            reading = f"In a PAG this makes {x} an ancestor of {y} that no set of variables separates from it."
            return joined, reading if self._hidden and not confounded else ""
        open_marks = (("o-o", "o->", "<-o") if confounded else ("o-o", "o->", "--o")) if self._hidden else ("---",)
        if marks[0] not in open_marks:
            return "absent", ""
        return self._open_status() if joined == "present" else joined, "The data leave this mark open."

    def _causes(self, a: int, b: int) -> Verdict:
        saved, graph, x, y = self._saved, self._graph, self._names[a], self._names[b]
        if (a, b) in saved.knowledge.causes or saved.knowledge.cannot_cause(a, b):
            return "present" if (a, b) in saved.knowledge.causes else "absent", "The knowledge says so.", ()
        # Under selection a tail may lead to the selection instead, unless an arrowhead at its node rules that out.
        if not (self._hidden and shows_selection(graph)) or graph.matching(a, "<-*"):
            if path := directed_path(graph, a, 1 << b):
                return "present", f"Arrows lead along {self._listed(path)}.", [ordered(*e) for e in pairwise(path)]
            for c, d in combinations(self._first_steps(a, b), 2):
                if saved.triples.is_unshielded(graph, c, a, d):
                    words = f"{x} is no common effect of {self._listed((c, d), ' and ')}, so it causes one of them"
                    return "present", f"{words}, and either arrow would direct a path to {y}.", ()
        if route := shortest_route(self._steps(graph, a), a, b):
            pairs = [ordered(*edge) for edge in pairwise(route)]
            return self._open_status(), f"The path {self._listed(route)} could be directed, but need not be.", pairs
        steps = self._steps(saved.widest, a)
        if route := shortest_route(steps, a, b):
            return self._open_status(), f"The path {self._listed(route)} uses an edge that is not settled.", ()
        for target in saved.under_intervention.cut:
            reachable = not (saved.knowledge.cannot_cause(a, target) or ancestors(graph, 1 << a) >> target & 1)
            if reachable and closure(steps, 1 << target) >> b & 1:
                return "possible", f"The intervention cut {self._names[target]} off from its causes.", ()
        if self._record.derivation.missing_edges == "apparent":
            return "possible", "The missing edges are only apparent.", ()
        reached = closure(steps, 1 << a)
        blocking = [ordered(u, v) for u in members(reached) for v in graph.neighbours(u) if not reached >> v & 1]
        return "absent", f"Every path from {x} to {y} meets a mark that points against it, or there is none.", blocking

    def _steps(self, graph: MixedGraph, source: int) -> list[int]:
        """A directed path cannot pass through an ancestor of its source."""
        above = ancestors(self._graph, 1 << source)
        return [nodes & ~above for nodes in possible_children(graph, self._hidden)]

    def _first_steps(self, a: int, b: int) -> list[int]:
        """The neighbours c for which a -> c would, for want of colliders, direct a whole path to b."""
        graph = self._graph
        if not self._hidden:
            graph = MixedGraph(
                graph.size, ((u, "o-o" if marks == "---" else marks, v) for u, marks, v in graph.edges())
            )
        return [c for c, reached in reached_by_first_step(graph, self._saved.triples, a).items() if b in reached]

    def _may_be_cut(self, a: int, b: int) -> bool:
        saved = self._saved
        if b not in saved.under_intervention.cut:
            return False
        return not (saved.knowledge.against_arrow(a, b) or ancestors(self._graph, 1 << a) >> b & 1)

    def _open_status(self) -> Status:
        return "possible" if self._record.complete else "undecided"

    def _history(self, pairs: Sequence[Pair]) -> list[list[str]]:
        """The steps that set these edges' marks, after the steps that those drew on."""
        node, steps = self._saved.node, self._record.derivation.rules
        wanted = set(pairs)
        found: list[list[str]] = []
        for step in reversed(steps):
            a, _, b, rule, *because = step
            if ordered(node[a], node[b]) in wanted and len(found) < MOST_STEPS:
                found.append(step)
                if rule not in ("collider", "knowledge"):
                    wanted |= set(combinations(sorted(node[name] for name in because), 2))
        return found[::-1]

    def _collider(self, step: Sequence[str]) -> Finding | None:
        _, _, _, rule, *because = step
        if rule != "collider":
            return None
        found = self._saved.separation(self._saved.node[because[0]], self._saved.node[because[2]])
        return (
            replace(found, kind="collider", variables=tuple(because))
            if found and because[1] not in found.given
            else None
        )

    def _clashes(self, pairs: Sequence[Pair]) -> Iterator[str]:
        node, wanted = self._saved.node, set(pairs)
        for step in self._record.derivation.refused:
            if ordered(node[step[0]], node[step[2]]) in wanted:
                yield f"Not applied, since it clashed: {rule_sentence(step)}"

    def examples(self, claim: Finding, run: Run) -> Examples:
        a, b = (self._saved.node[name] for name in claim.variables)
        graph, kind = self._graph, claim.kind

        def holds(member: MixedGraph) -> bool:
            if kind == "causes":
                return bool(descendants(member, 1 << a) >> b & 1)
            return member.has(a, "<->" if kind == "confounded" else "-->", b)

        if kind == "causes":
            route = shortest_route(self._steps(graph, a), a, b)
            towards = [[(u, "-->", v) for u, v in pairwise(route)]]
            away = [[(a, "<-*" if self._hidden else "<--", c) for c in self._first_steps(a, b)]]
        elif kind != "joined" and graph.adjacent(a, b):
            towards = away = [[(a, marks, b)] for marks in EDGE_KINDS]
        else:
            return None, None
        examples = []
        for options, wanted in ((towards, True), (away, False)):
            firsts = (member for edges in options for member in islice(self._members(edges, run), 1))
            examples.append(next((member.named(self._names) for member in firsts if holds(member) == wanted), None))
        return examples[0], examples[1]

    def _members(self, edges: Sequence[Step], run: Run) -> Iterator[MixedGraph]:
        if any(edge.status == "undecided" for edge in self._record.edges):
            return iter(())
        if self._record.graph == "dag":
            return iter([self._graph] if all(self._graph.has(*edge) for edge in edges) else [])
        return self._saved.completions.having(edges, lambda: run.expired)

    def _listed(self, nodes: Sequence[int], joiner: str = ", ") -> str:
        return joiner.join(self._names[node] for node in nodes)
