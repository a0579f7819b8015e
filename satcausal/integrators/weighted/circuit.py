"""Ancestry and connection as Boolean functions of the edges, in clauses.

Connection follows Hyttinen, Eberhardt and Järvisalo (2014): remove the other nodes one by one, conditioning on each
or summing it out, and see whether an edge is left between the pair. No gate feeds itself, so no path can support
itself round a loop, and questions that start alike share their gates.
"""

from itertools import combinations, permutations, product

from satcausal.graphs.bitsets import bitset, members
from satcausal.integrators.weighted.problem import Feature, GraphClass, Question, Setting
from satcausal.solver.sat import SatSolver

TRUE, FALSE = 1, -1
TAIL, HEAD = False, True

End = tuple[int, bool]
"""A node, and whether the edge has an arrowhead there."""


class Circuit:
    """Each method returns a literal that is true exactly when the graph has the property."""

    def __init__(self, solver: SatSolver, size: int, graphs: GraphClass) -> None:
        self._solver, self._nodes, self._sigma = solver, range(size), graphs.sigma
        solver.add([solver.new_variable()])  # TRUE
        self._arrow = {pair: solver.new_variable() for pair in permutations(self._nodes, 2)}
        self._spouse: dict[tuple[int, int], int] = {}
        self.questions: dict[Question, int] = {}
        self._gates: dict[tuple[int, ...], int] = {}
        self._ancestries: dict[int, dict[tuple[int, int], int]] = {}
        self._links: dict[tuple[Setting, int, int, End, End], int] = {}
        self._held: dict[tuple[Setting, int], int] = {}
        for a, b in combinations(self._nodes, 2):
            self._spouse[a, b] = self._spouse[b, a] = FALSE if graphs.no_confounders else solver.new_variable()
        if not graphs.cycles:
            for a, b in combinations(self._nodes, 2):
                solver.add([-self._ancestry(0)[a, b], -self._ancestry(0)[b, a]])

    def feature(self, feature: Feature) -> int:
        kind, a, b = feature
        if kind == "joined":
            return self.either(self._arrow[a, b], self._arrow[b, a], self._spouse[a, b])
        return {"edge": self._arrow, "confounded": self._spouse, "causes": self._ancestry(0)}[kind][a, b]

    def connected(self, question: Question) -> int:
        if question not in self.questions:
            setting, x, y, given = question
            others = bitset(self._nodes) & ~(1 << x | 1 << y)
            links = (self._link(setting, others, given, (x, a), (y, b)) for a, b in product((TAIL, HEAD), repeat=2))
            self.questions[question] = self.either(*links)
            for z in members(others):
                self._add_axioms(setting, (x, y, z), given & ~(1 << z))
        return self.questions[question]

    def both(self, *literals: int) -> int:
        """The conjunction. Constants are folded, and an equal gate is reused."""
        if FALSE in literals:
            return FALSE
        inputs = tuple(sorted(set(literals) - {TRUE}))
        if len(inputs) < 2:
            return inputs[0] if inputs else TRUE
        if inputs not in self._gates:
            gate = self._gates[inputs] = self._solver.new_variable()
            self._solver.add([gate, *(-literal for literal in inputs)])
            for literal in inputs:
                self._solver.add([-gate, literal])
        return self._gates[inputs]

    def either(self, *literals: int) -> int:
        return -self.both(*(-literal for literal in literals))

    def _add_axioms(self, setting: Setting, triple: tuple[int, int, int], given: int) -> None:
        """Once all six questions about a triple exist. The gates imply these rules, but a solver is slow to see it."""
        alone, beside = {}, {}
        for third in triple:
            x, y = sorted(set(triple) - {third})
            alone[third] = self.questions.get(Question(setting, x, y, given), 0)
            beside[third] = self.questions.get(Question(setting, x, y, given | 1 << third), 0)
            if not (alone[third] and beside[third]):
                return
        for i, j, k in permutations(triple):  # each pair is named by the node that it leaves out
            for clause in (
                [alone[k], beside[j], -alone[j]],  # contraction
                [alone[k], beside[j], -beside[k]],  # weak union
                [beside[k], beside[j], -alone[k]],  # intersection
                [alone[k], alone[j], -beside[k]],  # composition
                [alone[k], beside[k], -alone[j], -alone[i]],  # weak transitivity
            ):
                self._solver.add(clause)

    def _acts(self, a: int, b: int, cut: int) -> int:
        return FALSE if a == b or cut >> b & 1 else self._arrow[a, b]

    def _shares(self, a: int, b: int, cut: int) -> int:
        """A node shares its noise with itself."""
        return TRUE if a == b else FALSE if (cut >> a | cut >> b) & 1 else self._spouse[a, b]

    def _ancestry(self, cut: int) -> dict[tuple[int, int], int]:
        """Warshall's transitive closure. A node is its own ancestor."""
        if cut not in self._ancestries:
            path = {(a, b): TRUE if a == b else self._acts(a, b, cut) for a, b in product(self._nodes, repeat=2)}
            for via, a, b in permutations(self._nodes, 3):
                path[a, b] = self.either(path[a, b], self.both(path[a, via], path[via, b]))
            self._ancestries[cut] = path
        return self._ancestries[cut]

    def _link(self, setting: Setting, removed: int, given: int, one: End, other: End) -> int:
        """An open walk with these ends, whose inner nodes are all `removed`; `given` is part of those."""
        key = (setting, removed, given, one, other) if one < other else (setting, removed, given, other, one)
        if key not in self._links:
            self._links[key] = self._fused(*key) if removed else self._edge(setting.cut, one, other)
        return self._links[key]

    def _fused(self, setting: Setting, removed: int, given: int, one: End, other: End) -> int:
        node = removed.bit_length() - 1
        rest = setting, removed ^ 1 << node, given & ~(1 << node)
        head, tail = (node, HEAD), (node, TAIL)
        into, out_of = self._link(*rest, one, head), self._link(*rest, head, other)
        conditioned = TRUE if given >> node & 1 else self._reading(setting, node)
        ways = [self._link(*rest, one, other), self.both(conditioned, into, out_of)]
        if conditioned != TRUE:
            onward = self._link(*rest, tail, other)
            ways += [
                self.both(-conditioned, self._link(*rest, one, tail), self.either(onward, out_of)),
                self.both(-conditioned, into, onward),
                # A walk from the node back to itself shows that it has a descendant that is given.
                self.both(into, out_of, self._link(*rest, tail, tail)),
            ]
        return self.either(*ways)

    def _reading(self, setting: Setting, node: int) -> int:
        """Whether a constant column was held fixed."""
        if setting.constant >> node & 1 and (setting, node) not in self._held:
            self._held[setting, node] = self._solver.new_variable()
        return self._held.get((setting, node), FALSE)

    def _edge(self, cut: int, one: End, other: End) -> int:
        (a, at_a), (b, at_b) = sorted((one, other), key=lambda end: end[1])
        if at_b == TAIL:
            return FALSE
        if not self._sigma:
            return self._shares(a, b, cut) if at_a == HEAD else self._acts(a, b, cut)
        # Sigma-separation is d-separation once all that enters a feedback loop enters each of its members.
        path = self._ancestry(cut)

        def on_loop(u: int, v: int) -> int:
            return self.both(path[u, v], path[v, u])

        def enters_loop(u: int, head: bool) -> int:
            edge = self._shares if head else self._acts
            return self.either(*(self.both(edge(u, v, cut), on_loop(v, b)) for v in self._nodes))

        if at_a == TAIL:
            return self.both(-on_loop(a, b), enters_loop(a, TAIL))
        return self.either(*(self.both(on_loop(a, u), enters_loop(u, HEAD)) for u in self._nodes))
