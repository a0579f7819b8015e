"""Opening one data set for a local learner, however wide it is."""

from dataclasses import dataclass, field, replace
from typing import Any

from satcausal import __version__
from satcausal.core.errors import InputError, unknown
from satcausal.core.options import DEFAULT_ALPHA, Depth, Testing
from satcausal.core.run import Progress, Run
from satcausal.independence.base import IndependenceTest
from satcausal.independence.choose import open_test
from satcausal.learners.local.search import LocalSearch
from satcausal.learners.single_study import SingleStudy
from satcausal.studies.loading import load_study
from satcausal.studies.prepared import PreparedStudy

FALSE_ALARMS = 0.5
"""Under the default alpha, at most this many unrelated variables are expected to pass one screening."""

SHARED_OPTIONS = ("test", "alpha", "max_depth", "min_rows_per_cell", "argue", "time_limit", "progress")

ASKING_NOTHING = (("jobs", 1), ("knowledge", None))

CUTS = {
    "rows": "Some tests were undecidable (too few rows, or variables that determine each other), and removed nothing.",
    "depth": "Some conditioning sets were too large or too many to try. Set max_depth to go further.",
    "time": "The time ran out, so the answer is partial and may hold false members. Raise time_limit.",
}


@dataclass
class LocalStudy:
    """`study` is None where the data is a ready test, such as an `Oracle`."""

    search: LocalSearch
    study: PreparedStudy | None
    settings: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    tests_before: int = 0

    @classmethod
    def open(
        cls,
        data: Any,
        *,
        test: str = "auto",
        alpha: float | None = None,
        max_depth: Depth = "auto",
        min_rows_per_cell: float | None = None,
        argue: bool | str = False,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> "LocalStudy":
        run, testing = Run(time_limit, progress), Testing(test, alpha, max_depth, min_rows_per_cell, argue)
        study, notes = None, list[str]()
        if isinstance(data, IndependenceTest):
            made = SingleStudy.open(data, test, alpha, min_rows_per_cell, argue=argue).test
        else:
            study, notes = load_table(data)
            assert study.data is not None
            if alpha is None:
                alpha = min(DEFAULT_ALPHA, FALSE_ALARMS / len(study.measured))
                if alpha < DEFAULT_ALPHA:
                    notes.append(f"With {len(study.measured):,} variables to screen, alpha is {alpha:.2g}.")
            if study.cut:
                notes.append(f"This study cut {', '.join(study.cut)} off from all causes, so those cannot show here.")
            made = open_test(study.data, replace(testing, alpha=alpha), screening=True)
        settings = {"test": made.name, "alpha": made.alpha, "max_depth": max_depth, "time_limit": time_limit}
        settings |= {"min_rows_per_cell": min_rows_per_cell, "argue": argue}
        return cls(LocalSearch(made, run, max_depth, study.data if study else None), study, settings, notes, made.count)

    def position(self, name: str, role: str = "target") -> int:
        names = self.search.test.names
        if name in names:
            return names.index(name)
        if self.study and name in (*self.study.constant, *self.study.fixed, *self.study.left_out):
            reason = self.study.left_out.get(name, "constant")
            raise InputError(f"The {role} {name!r} cannot be tested ({reason}). Choose a column of values that vary.")
        raise unknown("variable", name, names, role)

    def named(self, positions: Any) -> list[str]:
        return [self.search.test.names[position] for position in sorted(positions)]

    def account(self, method: str, options: dict[str, Any]) -> dict[str, Any]:
        """The fields that every `LocalRecord` has."""
        search = self.search
        return {
            "method": method,
            "complete": "time" not in search.cut_by,
            "tests": search.test.count - self.tests_before,
            "seconds": round(search.run.seconds, 3),
            "settings": self.settings | options,
            "version": __version__,
            "notes": [*self.notes, *(note for cause, note in CUTS.items() if cause in search.cut_by)],
        }


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The shared keywords, and the rest. NumPy's numbers and lists become Python's, so that they can be saved."""
    options = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in options.items()}
    shared = {name: value for name, value in options.items() if name in SHARED_OPTIONS}
    own = {name: value for name, value in options.items() if name not in shared}
    return shared, {name: value for name, value in own.items() if (name, value) not in ASKING_NOTHING}


def load_table(data: Any) -> tuple[PreparedStudy, list[str]]:
    """Copies and totals stay, since the target or its only neighbour may be one."""
    loaded = load_study(data, keep_collinear=True)
    (study,) = loaded.studies
    if study.data is None:
        raise InputError(f"Study {study.name!r} holds statements, not data. Pass it to integrate.")
    if loaded.knowledge:
        raise InputError(f"{data}: local methods cannot honour [knowledge]. Give the table itself, or use learn.")
    return study, list(loaded.notes)
