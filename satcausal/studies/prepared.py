"""Studies as the methods take them: read, checked, and in one fixed order."""

from dataclasses import dataclass, field
from typing import NamedTuple

from satcausal.studies.knowledge import Knowledge
from satcausal.tables.table import Correlations, Table


class Statement(NamedTuple):
    """A reported test result. `weight` is the log odds that it is right."""

    x: str
    y: str
    given: tuple[str, ...]
    independent: bool
    weight: float


class Mended(NamedTuple):
    """Something that was found in a table and allowed for. `kind` is a key of `concerns.KINDS`."""

    kind: str
    variables: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class PreparedStudy:
    """One study. `data` holds only the columns that can be tested; a study of statements has none.

    Attributes
    ----------
    measured
        The variables of `data`, or those that the statements name.
    intervention
        Each target, with "hard", "soft" or "activity".
    fixed
        Variables known to have been held at one value, hard targets among them. They are conditioned on.
    constant
        Columns with one value, which may have been held fixed or just not recorded.
    copied
        For each other study, the columns that repeat its values and so are no new evidence.
    left_out
        Other columns that are not tested, each with the reason.
    unvarying
        One row, with the value of each column of the table that has only one.
    """

    name: str
    measured: tuple[str, ...]
    data: Table | Correlations | None = None
    statements: tuple[Statement, ...] = ()
    intervention: dict[str, str] = field(default_factory=dict)
    unknown_target: bool = False
    baseline: str | None = None
    fixed: tuple[str, ...] = ()
    constant: tuple[str, ...] = ()
    copied: dict[str, tuple[str, ...]] = field(default_factory=dict)
    sha256: str = ""
    left_out: dict[str, str] = field(default_factory=dict)
    mended: tuple[Mended, ...] = ()
    selected_on: tuple[str, ...] = ()
    unvarying: Table | None = None
    transforms: dict[str, str] = field(default_factory=dict)

    @property
    def is_undisturbed(self) -> bool:
        """Nothing was set, shifted or held."""
        return not (self.intervention or self.unknown_target or self.fixed or self.constant)

    @property
    def cut(self) -> tuple[str, ...]:
        """The variables cut off from their causes."""
        return tuple(sorted(name for name, kind in self.intervention.items() if kind == "hard"))


@dataclass(frozen=True)
class StudySet:
    """Studies are sorted by name, and `variables` and every study's columns likewise, so input order cannot matter.

    `notes` are sentences for the user about what was set aside, guessed or looks wrong.
    `guesses` are those of them that are about reading the files.
    """

    studies: tuple[PreparedStudy, ...]
    variables: tuple[str, ...]
    knowledge: Knowledge = field(default_factory=Knowledge)
    notes: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
