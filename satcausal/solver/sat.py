"""python-sat with a budget, a deadline and a clean Ctrl-C."""

import math
from collections.abc import Iterable, Sequence

from pysat.solvers import Solver

from satcausal.core.run import Run

SLICE = 250
"""Conflicts between looks at the clock."""
CLAUSES_A_UNIT, PROPAGATIONS_A_UNIT = 150, 6000
"""Measured rates, which make the units of work take about equally long."""


class SatSolver:
    """An incremental solver that hands out its own variables. `backend` is one that python-sat can interrupt."""

    def __init__(self, backend: str = "glucose4") -> None:
        self._solver = Solver(name=backend)
        self.variables = 0
        self._clauses = 0

    @property
    def work(self) -> float:
        """So far, in making and solving the formula."""
        return self._clauses / CLAUSES_A_UNIT + self._solver.accum_stats()["propagations"] / PROPAGATIONS_A_UNIT

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, clause: Iterable[int]) -> None:
        self._clauses += 1
        self._solver.add_clause(clause)

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first."""
        self._solver.set_phases(literals)

    def solve(self, assumptions: Sequence[int], run: Run, conflicts: float = math.inf) -> bool | None:
        """None means that the time or the conflicts ran out, and says nothing either way."""
        while conflicts > 0 and not run.expired:
            self._solver.conf_budget(int(min(SLICE, conflicts)))
            # This flag leaves Python's own Ctrl-C handler in place; pysat's would corrupt the solver.
            if (fits := self._solver.solve_limited(assumptions, expect_interrupt=True)) is not None:
                return fits
            conflicts -= SLICE
        return None

    def model(self) -> list[int]:
        """After True: entry i is i + 1 or its negative. Variables that no clause names may be missing at the end."""
        return self._solver.get_model()

    def core(self) -> list[int]:
        """After False: assumptions that cannot all hold. They need not be minimal."""
        return self._solver.get_core() or []
