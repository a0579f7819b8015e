"""The solver's variables for edges, and the clauses about single edges."""

from collections.abc import Iterable, Iterator, Sequence

from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.mixed_graph import MixedGraph
from satcausal.graphs.separation import Step
from satcausal.solver.constraints import Setting
from satcausal.solver.sat import SatSolver

TRUE, FALSE = 1, -1
"""Variable 1 is always true, so an edge that is no candidate has the literal FALSE."""


class Formula:
    """Variables 2, 3, ... are `edges`, in order."""

    def __init__(self, candidates: MixedGraph, settings: Iterable[Setting], ancestral: bool) -> None:
        self.candidates = candidates.copy()
        """Less the edges that were closed since."""
        self.solver = SatSolver("minisat22")
        self.solver.add([self.solver.new_variable()])
        self.edges: list[Step] = candidates.forward_edges()
        self._arrow: list[dict[int, int]] = [{} for _ in range(candidates.size)]
        self._confounded: list[dict[int, int]] = [{} for _ in range(candidates.size)]
        self._joined: list[dict[int, int]] = [{} for _ in range(candidates.size)]
        for a, marks, b in self.edges:
            if marks == "-->":
                self._arrow[a][b] = self.solver.new_variable()
            else:
                self._confounded[a][b] = self._confounded[b][a] = self.solver.new_variable()
        for a, b in candidates.pairs():
            forward, backward, confounded = self.arrow(a, b), self.arrow(b, a), self.confounded(a, b)
            self._joined[a][b] = self._joined[b][a] = joined = self.solver.new_variable()
            self.add([-joined, forward, backward, confounded])
            for edge in (forward, backward, confounded):
                self.add([joined, -edge])
            self.add([-forward, -backward])
            if ancestral:
                self.add([-forward, -confounded])
                self.add([-backward, -confounded])
        self._meanings = [*self.edges, *((a, "*-*", b) for a, b in candidates.pairs())]
        self._implying: dict[frozenset[frozenset[int]], int] = {frozenset(): TRUE}
        self.held = {(at, node): self.solver.new_variable() for at in settings for node in members(at.constant)}

    def add(self, literals: Iterable[int]) -> None:
        clause = [literal for literal in literals if literal != FALSE]
        if TRUE not in clause:
            self.solver.add(clause or [FALSE])

    def close(self, variables: Iterable[int]) -> None:
        """These edges are false for good, so later clauses need not name them."""
        for variable in variables:
            if self.candidates.has(*(edge := self.edges[variable - 2])):
                self.candidates.toggle(*edge)

    def implying(self, clauses: Iterable[Iterable[int]]) -> int:
        """A literal that is true only if all the clauses are."""
        key = frozenset(frozenset(clause) - {FALSE} for clause in clauses)
        if key not in self._implying:
            self._implying[key] = literal = self.solver.new_variable()
            for clause in key:
                self.add([-literal, *clause])
        return self._implying[key]

    def arrow(self, a: int, b: int, cut: int = 0) -> int:
        return FALSE if cut and cut >> b & 1 else self._arrow[a].get(b, FALSE)

    def confounded(self, a: int, b: int, cut: int = 0) -> int:
        return FALSE if cut and (cut >> a | cut >> b) & 1 else self._confounded[a].get(b, FALSE)

    def joined(self, a: int, b: int, cut: int = 0) -> int:
        """Some edge between the pair survives the intervention."""
        if cut and cut >> a & 1:
            return self.arrow(a, b, cut)
        return self.arrow(b, a) if cut and cut >> b & 1 else self._joined[a].get(b, FALSE)

    def edge(self, a: int, marks: str, b: int) -> int:
        return self.confounded(a, b) if marks == "<->" else self.arrow(a, b) if marks == "-->" else self.arrow(b, a)

    def edges_between(self, a: int, b: int, cut: int = 0) -> list[int]:
        return [self.arrow(a, b, cut), self.arrow(b, a, cut), self.confounded(a, b, cut)]

    def holds(self, clauses: Iterable[Sequence[int]], graph: MixedGraph) -> bool:
        """Of clauses from `about_edges`."""

        def is_true(variable: int) -> bool:
            return variable == TRUE or graph.has(*self._meanings[variable - 2])

        return all(any(is_true(abs(literal)) == (literal > 0) for literal in clause) for clause in clauses)

    def about_edges(self, kind: str, nodes: Sequence[int]) -> Iterator[list[int]]:
        """The clauses of a finding that needs no walk. A clause of one literal is always about a single edge."""
        x, others = nodes[0], nodes[1:]
        children = self.candidates.children[x]
        match kind:
            case "edge" | "no-edge":
                yield [self.arrow(x, others[0]) * (1 if kind == "edge" else -1)]
            case "confounded" | "not-confounded":
                yield [self.confounded(x, others[0]) * (1 if kind == "confounded" else -1)]
            case "joined":
                yield [self.joined(x, others[0])]
            case "not-joined":
                yield from ([-edge] for edge in self.edges_between(x, others[0]))
            case "exogenous":
                for other in self.candidates.neighbours(x):
                    yield [-self.arrow(other, x)]
                    yield [-self.confounded(other, x)]
            case "unconfounded":
                yield from ([-self.confounded(other, x)] for other in members(self.candidates.spouses[x]))
            case "acts-only-on":
                yield from ([-self.arrow(x, child)] for child in members(children & ~bitset(others)))
            case "acts-through":
                for child in members(children):
                    yield [-self.arrow(x, child), *(self.arrow(target, child) for target in others)]
