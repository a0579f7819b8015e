"""Opening one data set for a learner."""

from dataclasses import dataclass, field
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.options import DEFAULT_ALPHA
from satcausal.evidence.regimes import regime_of
from satcausal.independence.ait import argue_with
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import make_test
from satcausal.records.record import Regime
from satcausal.studies.knowledge import Knowledge, read_knowledge
from satcausal.studies.knowledge_checks import refuse_contradictions
from satcausal.studies.loading import load_study


@dataclass(frozen=True)
class SingleStudy:
    """`set_aside` names the variables that cannot be tested, such as constant ones."""

    test: IndependenceTest
    regime: Regime
    knowledge: Knowledge = field(default_factory=Knowledge)
    notes: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()

    @classmethod
    def open(
        cls,
        data: Any,
        test: str = "auto",
        alpha: float | None = None,
        min_rows_per_cell: float | None = None,
        knowledge: Any = None,
        argue: bool | str = False,
    ) -> "SingleStudy":
        """`data` is a path, a data frame, a `Study`, or a ready test such as an `Oracle`."""
        if isinstance(data, IndependenceTest):
            if test != "auto" or min_rows_per_cell is not None or alpha not in (None, data.alpha):
                raise InputError(f"The {data.name} is a test already. Leave out test, alpha and min_rows_per_cell.")
            known = read_knowledge(knowledge, data.names)
            refuse_contradictions(known)
            return cls(argue_with(data, argue), Regime(data.name, data.names, test=data.name), known)
        loaded = load_study(data, knowledge)
        (study,) = loaded.studies
        if study.data is None:
            raise InputError(f"Study {study.name!r} holds statements, not data. Pass it to integrate.")
        made = make_test(study.data, test, DEFAULT_ALPHA if alpha is None else alpha, min_rows_per_cell, argue)
        tested = set(made.names)
        set_aside = tuple(name for name in loaded.variables if name not in tested)
        return cls(made, regime_of(study, made.name), loaded.knowledge, loaded.notes, set_aside)
