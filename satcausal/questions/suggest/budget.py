"""A limit on the engine's effort that holds inside a query too, and does not depend on the machine."""

from satcausal.core.run import Run
from satcausal.solver.engine import Engine

VARIABLES_PER_UNIT = 30


def effort(engine: Engine) -> float:
    """The engine's work, and that of writing its formula: about a millisecond a unit."""
    return engine.work + engine.formula.solver.variables / VARIABLES_PER_UNIT


class Budget(Run):
    """A silent run that expires with `run`, or when the engine has made this much more effort."""

    def __init__(self, run: Run, engine: Engine, work: float) -> None:
        super().__init__()
        self._run, self._engine, self._limit = run, engine, effort(engine) + work

    @property
    def expired(self) -> bool:
        return self._run.expired or effort(self._engine) > self._limit
