"""A study between reading and testing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from satcausal.core.errors import InputError, unknown
from satcausal.studies.prepared import Mended, Statement
from satcausal.tables.cells import clean
from satcausal.tables.study import Study
from satcausal.tables.table import ColumnType, Correlations, Table


class Columns:
    """The names of a study's columns after `rename`, and the lookup of those that its options name."""

    def __init__(self, original: Sequence[str], study: Study, place: str, source: str) -> None:
        self.place = place
        self._renamed = {clean(old): clean(new) for old, new in (study.rename or {}).items()}
        for old in self._renamed:
            if old not in original:
                raise unknown("column", old, original, f"{place}, rename")
        self.names = [self._renamed.get(name, name) for name in original]
        self.position = {name: column for column, name in enumerate(self.names)}
        self.dropped = {self.find(name, "drop") for name in study.drop or ()}
        if study.keep is not None:
            keeping = {self.find(name, "keep") for name in study.keep}
            self.dropped |= set(self.names) - keeping - {self.current(study.split_by or "")}
        for column, name in enumerate(self.names):
            if name and self.position[name] != column and name not in self.dropped:
                cause = f"{place}, rename" if original[column] != original[self.position[name]] else source
                raise InputError(
                    f"{cause}: columns {column + 1} and {self.position[name] + 1} are both named {name!r}. "
                    "Give each its own name."
                )

    def current(self, name: str) -> str:
        name = clean(name)
        return name if name in self.position else self._renamed.get(name, name)

    def find(self, name: str, key: str) -> str:
        if self.current(name) not in self.position:
            raise unknown("column", name, filter(None, self.names), f"{self.place}, {key}")
        return self.current(name)

    def kept(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.dropped]


@dataclass
class Draft:
    """What one study holds by itself. Its types are not yet those that it will share with the others.

    Attributes
    ----------
    part
        What follows the name of each of the studies that one matrix with gaps gave.
    declared, orders
        The types, and the orders of labels, that the user or the file gave.
    transforms
        The transform that each column got, if any.
    counters, coded
        The columns that count the rows, and those whose numbers turned out to name categories.
    spent
        The factor by which filtering a series lowered its effective rows.
    needs_baseline
        False where a site named the baseline, and so could not know whether it would be there.
    """

    study: Study
    place: str
    columns: Columns
    name: str = ""
    part: str = ""
    data: Table | Correlations | None = None
    statements: tuple[Statement, ...] = ()
    declared: dict[str, ColumnType] = field(default_factory=dict)
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    transforms: dict[str, str] = field(default_factory=dict)
    constant: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    coded: list[str] = field(default_factory=list)
    rows_read: int = 0
    clustered_by: str = ""
    spent: float = 1.0
    mended: list[Mended] = field(default_factory=list)
    sha256: str = ""
    site_name: str = ""
    needs_baseline: bool = True

    @property
    def measured(self) -> tuple[str, ...]:
        if self.data is not None:
            return self.data.names
        return tuple(sorted({name for claim in self.statements for name in (claim.x, claim.y, *claim.given)}))
