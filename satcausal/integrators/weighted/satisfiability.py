"""Whether statements and claims, all taken as hard, fit some graph; and if not, which of them clash."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from satcausal.core.run import Run
from satcausal.integrators.weighted.circuit import Circuit
from satcausal.integrators.weighted.problem import Feature, Problem, Question, Witness
from satcausal.integrators.weighted.statements import Tester
from satcausal.records.findings import Finding, by_rank
from satcausal.records.record import Conflict, Status, status_of
from satcausal.solver.assumptions import backbone, minimal_core
from satcausal.solver.sat import SatSolver

CONFLICTS_EXPLAINED = 5
"""How many of a run's dropped statements get a reason. Each takes longer than finding the answer may."""
REASON_EFFORT = 1000
"""The solver's conflicts for each step towards such a reason."""
GLANCE = 10
"""The same, for the first pass, which drops what plainly can go."""


class Core(NamedTuple):
    literals: list[int]
    minimal: bool


class Clash(NamedTuple):
    findings: tuple[Finding, ...]
    minimal: bool


class Checker:
    """Findings become literals, which each query assumes. So does the knowledge, so that it shows in cores."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._solver = SatSolver()
        self._circuit = Circuit(self._solver, problem.size, problem.graphs)
        self.features = {feature: self._circuit.feature(feature) for feature in problem.features()}
        self.knowledge = {self.literal(claim): claim for claim in problem.knowledge}

    def connected(self, question: Question) -> int:
        return self._circuit.connected(question)

    def literal(self, finding: Finding) -> int:
        if finding.meaning.about == "connection":
            return self.connected(self.problem.question(finding)) * (1 if finding.kind == "dependent" else -1)
        demands = self.problem.demands(finding)
        return self._circuit.both(*(self.features[feature] * (1 if wanted else -1) for feature, wanted in demands))

    def literals(self, findings: Iterable[Finding], run: Run) -> dict[int, Finding]:
        """The first finding for each literal. Building gates takes time: some are missing if the run has expired."""
        found: dict[int, Finding] = {}
        for finding in findings:
            if run.expired:
                break
            found.setdefault(self.literal(finding), finding)
        return found

    def fits(self, literals: Iterable[int], run: Run, conflicts: float = math.inf) -> bool | None:
        """With the knowledge. None if the time or the conflicts ran out."""
        return self._solver.solve([*self.knowledge, *literals], run, conflicts)

    def satisfied(self, literals: Iterable[int]) -> set[int]:
        """Those that hold in the graph of the last query that fitted."""
        model = self._solver.model()
        return {literal for literal in literals if _holds(model, literal)}

    def witness(self) -> Witness:
        """The graph of the last query that fitted."""
        model = self._solver.model()
        return Witness(
            frozenset(feature for feature, literal in self.features.items() if _holds(model, literal)),
            frozenset(question for question, literal in self._circuit.questions.items() if _holds(model, literal)),
        )

    def core(self, run: Run, conflicts: float = math.inf) -> Core:
        """After a query that did not fit: a clashing part of it."""
        return self.shrink(self._solver.core(), [], run, conflicts)

    def shrink(self, clash: Sequence[int], beside: Sequence[int], run: Run, conflicts: float) -> Core:
        """Leave out each literal that the clash can do without. One that takes too long to test stays in."""

        def fits(assumed: list[int]) -> tuple[bool | None, list[int]]:
            answer = self._solver.solve([*beside, *assumed], run, conflicts)
            return answer, self._solver.core() if answer is False else []

        return Core(*minimal_core(fits, clash, lambda: run.expired))

    def reason(
        self, claim: Finding, kept: Mapping[int, Finding], run: Run, conflicts: float = math.inf
    ) -> Clash | None:
        """Knowledge and kept findings that rule the claim out. None unless it is shown that they do."""
        names = {*claim.variables, *claim.given}
        # The solver takes assumptions in order, so it meets the small clashes among similar statements first.
        nearest = sorted(kept, key=lambda literal: len(names ^ {*kept[literal].variables, *kept[literal].given}))
        if self.fits([self.literal(claim), *nearest], run, conflicts) is not False:
            return None
        named = {**kept, **self.knowledge}
        first = [literal for literal in self._solver.core() if literal != self.literal(claim)]
        suspects = map(named.__getitem__, self.shrink(first, [self.literal(claim)], run, GLANCE).literals)
        # Here the axioms show at a glance what can go. That the rest cannot is seen sooner with fewer gates.
        small = Checker(self.problem)
        named = {small.literal(finding): finding for finding in suspects}
        core = small.shrink(list(named), [small.literal(claim)], run, conflicts)
        return Clash(tuple(by_rank(map(named.__getitem__, core.literals))), core.minimal)

    def against(self, dropped: Finding, kept: Mapping[int, Finding], run: Run) -> tuple[Finding, ...]:
        """A minimal set of findings that the dropped one clashes with, or nothing if that is too hard to find."""
        reason = self.reason(dropped, kept, run, REASON_EFFORT)
        return reason.findings if reason and reason.minimal else ()

    def backbone(self, literals: Sequence[int], assumed: Sequence[int], run: Run) -> list[Status]:
        """The status of each literal over the graphs that fit `assumed`, of which there must be one."""
        refuted: set[int] = set()

        def fits(side: int) -> bool | None:
            if -side in refuted:
                return None  # the status is settled
            if (answer := self.fits([*assumed, side], run)) is False:
                refuted.add(side)
            return answer

        sides = [side for literal in dict.fromkeys(literals) for side in (literal, -literal)]
        can_hold = backbone(fits, self.satisfied, reversed(sides), lambda: run.expired)
        return [status_of(can_hold.get(literal), can_hold.get(-literal)) for literal in literals]

    def statuses(self, assumed: Sequence[int], run: Run) -> dict[Feature, Status]:
        return dict(zip(self.features, self.backbone(list(self.features.values()), assumed, run), strict=True))

    def graphs(self, assumed: Sequence[int], run: Run) -> Iterator[Witness]:
        edges = {feature: literal for feature, literal in self.features.items() if feature.kind in _EDGES}
        unlisted = self._solver.new_variable()
        while self.fits([*assumed, unlisted], run):
            witness = self.witness()
            differs = [-literal if feature in witness.features else literal for feature, literal in edges.items()]
            self._solver.add([-unlisted, *differs])
            yield witness


_EDGES = ("edge", "confounded")


def _holds(model: Sequence[int], literal: int) -> bool:
    return (abs(literal) <= len(model) and model[abs(literal) - 1] > 0) == (literal > 0)


class Inquiry:
    """Hard statements, testing only what is still open (Hyttinen, Hoyer, Eberhardt and Järvisalo 2013).

    Those `kept` always fit some graph; a later one never displaces an earlier.
    """

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self.kept: dict[int, Finding] = {}
        self.findings: list[Finding] = []
        self.conflicts: list[Conflict] = []
        self.spared = 0

    def investigate(self, reported: Iterable[Finding], tester: Tester, max_depth: int | None, run: Run) -> None:
        """Unless the run has expired by the end, every test was either run or settled by the others."""
        self._accept(reported, run)
        for questions in tester.rounds(max_depth):
            run.report("Testing what is open", len(self.findings), 0)
            literals = list(self._checker.literals(questions, run))
            statuses = dict(zip(literals, self._checker.backbone(literals, list(self.kept), run), strict=True))
            if run.expired:
                return
            still_open = [one for one in questions if statuses[self._checker.literal(one)] == "possible"]
            self.spared += len(questions) - len(still_open)
            self._accept(tester.test(still_open, run), run)

    def _accept(self, statements: Iterable[Finding], run: Run) -> None:
        """Strongest first. The last graph found vouches for the statements that it happens to fit."""
        checker, ranked = self._checker, by_rank(statements)
        literals = checker.literals(ranked, run)
        vouched = set(literals) if checker.fits([*self.kept, *literals], run, REASON_EFFORT) else set()
        for statement in ranked:
            if run.expired:
                return
            if (literal := checker.literal(statement)) not in vouched:
                if (fits := checker.fits([*self.kept, literal], run)) is None:
                    return
                if fits:
                    vouched = checker.satisfied(literals)
            self.findings.append(statement)
            if literal in vouched:
                self.kept.setdefault(literal, statement)
            else:
                explained = len(self.conflicts) < CONFLICTS_EXPLAINED
                self.conflicts.append(
                    Conflict(statement, checker.against(statement, self.kept, run) if explained else ())
                )
