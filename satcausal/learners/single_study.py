"""Opening one data set for a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.memory import check_pairs
from satcausal.core.options import DEFAULT_ALPHA, Testing
from satcausal.independence.ait import ArguedTest, argue_with
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import open_test
from satcausal.independence.threshold import Thresholded, check_threshold
from satcausal.records.record import Regime
from satcausal.studies.design import refuse_selection
from satcausal.studies.findings import regime_of
from satcausal.studies.knowledge import Knowledge, read_knowledge, refuse_contradictions
from satcausal.studies.loading import load_study
from satcausal.studies.prepared import PreparedStudy, StudySet

FALSE_ALARMS = 0.5
"""Under a local learner's default alpha, at most this many unrelated variables are expected to pass one screening."""


@dataclass(frozen=True)
class SingleStudy:
    """`set_aside` names the variables that cannot be tested, such as constant ones. A ready test has no `study`."""

    test: IndependenceTest
    regime: Regime
    knowledge: Knowledge = field(default_factory=Knowledge)
    notes: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()
    study: PreparedStudy | None = None

    @classmethod
    def open(
        cls, data: Any, testing: Testing, knowledge: Any = None, *, local: bool = False, targets: Sequence[str] = ()
    ) -> "SingleStudy":
        """`data` is a path, a data frame, a `Study`, or a ready test such as an `Oracle`."""
        if isinstance(data, IndependenceTest):
            if (
                testing.test != "auto"
                or testing.min_rows_per_cell is not None
                or testing.alpha not in (None, data.alpha)
            ):
                raise InputError(f"The {data.name} is a test already. Leave out test, alpha and min_rows_per_cell.")
            known = read_knowledge(knowledge, data.names)
            refuse_contradictions(known)
            return cls(argue_with(data, testing.argue), Regime(data.name, data.names, test=data.name), known)
        loaded = load_table(data, knowledge, local=local)
        (study,), notes = loaded.studies, list(loaded.notes)
        assert study.data is not None
        if local and testing.alpha is None and (alpha := FALSE_ALARMS / len(study.measured)) < DEFAULT_ALPHA:
            testing = replace(testing, alpha=alpha)
            notes.append(f"With {len(study.measured):,} variables to screen, alpha is {alpha:.2g}.")
        if local and study.cut:
            notes.append(f"This study cut {', '.join(study.cut)} off from all causes, so those cannot show here.")
        if not local:
            check_pairs(len(study.measured), 20)  # each pair's test in the search, and again in the record
        test = open_test(study.data, testing, screening=local, targets=targets)
        tested = set(test.names)
        set_aside = tuple(name for name in loaded.variables if name not in tested)
        return cls(test, regime_of(study, test.name), loaded.knowledge, tuple(notes), set_aside, study)

    def with_threshold(self, threshold: float) -> "SingleStudy":
        """A dependence then counts only if it also holds this much information."""
        check_threshold(threshold)
        if not threshold:
            return self
        if self.study is None or isinstance(self.test, ArguedTest):
            raise InputError("A ready test, or one that is argued with, cannot honour 'threshold'. Leave it out.")
        note = f"A significant dependence of under {threshold:g} nats counts as none, and is listed with p = 1."
        return replace(self, test=Thresholded(self.test, threshold), notes=(*self.notes, note))


def load_table(data: Any, knowledge: Any = None, *, local: bool = False) -> StudySet:
    """For a `local` learner copies and totals stay, since the target or its only neighbour may be one."""
    loaded = load_study(data, knowledge, keep_collinear=local)
    if (study := loaded.studies[0]).data is None:
        raise InputError(f"Study {study.name!r} holds statements, not data. Pass it to integrate.")
    refuse_selection(loaded.studies, "a learner of one data set")
    if local and loaded.knowledge:
        raise InputError(f"{data}: local methods cannot honour [knowledge]. Give the table itself, or use learn.")
    return loaded
