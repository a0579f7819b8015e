"""Hard statements, testing only what is still open (Hyttinen, Hoyer, Eberhardt and Järvisalo 2013)."""

from collections.abc import Iterable

from satcausal.core.run import Run
from satcausal.integrators.weighted.satisfiability import CONFLICTS_EXPLAINED, REASON_EFFORT, Checker
from satcausal.integrators.weighted.statements import Tester
from satcausal.records.findings import Finding
from satcausal.records.record import Conflict


class Inquiry:
    """The statements so far. Those `kept` always fit some graph; a later one never displaces an earlier."""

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
        checker, ranked = self._checker, sorted(statements, key=lambda statement: statement.rank)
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
