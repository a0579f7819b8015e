"""Tables of reported test results: x, y, given, relation, weight."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from satcausal.core.errors import InputError, unknown
from satcausal.studies.prepared import Statement
from satcausal.tables.cells import AmbiguousNumber, clean, label_of, mark_of_column, number
from satcausal.tables.files import TableFile
from satcausal.tables.header import Grid, ambiguous, columns_headed
from satcausal.tables.study import Study

HEADER = ("x", "y", "given", "relation", "weight")
RELATIONS = {"independent": True, "dependent": False}
_NOTHING = re.compile(r"|-|–|—|nan|NaN|NA|<NA>|N/A|n/a|#N/A|NULL|null|\{\}|∅")


def read_statements(source: Any, study: Study, place: str) -> tuple[list[Statement], list[str]]:
    """The statements of a `TableFile` or in memory, and notes on reading them."""
    if isinstance(source, TableFile):
        grid = Grid(source.rows(), source.place, study.names)
        place, names = source.place, grid.names
        entries = [(f"{place}, line {line}", cells) for line, cells in grid.rows()]
        notes = source.notes + grid.notes
    else:
        names = [clean(name) for name in getattr(source, "columns", source if isinstance(source, Mapping) else HEADER)]
        entries, notes = list(_from_memory(source, place)), []
    columns = columns_headed(HEADER, names, place, f"Statements have the columns {', '.join(HEADER)}.")
    if not entries:
        raise InputError(f"{place}: there are no statements. Give a row for each.")
    weights = [cells[columns[-1]] for _, cells in entries]
    decimal = study.decimal or mark_of_column(weights)
    return [_statement(where, decimal, *(cells[column] for column in columns)) for where, cells in entries], notes


def _from_memory(source: Any, place: str) -> Iterator[tuple[str, list[str]]]:
    width = len(HEADER)
    if hasattr(source, "columns") or isinstance(source, Mapping):
        columns = [source[name] for name in getattr(source, "columns", source)]
        source, width = zip(*columns, strict=False), len(columns)
    for count, row in enumerate(source if isinstance(source, Iterable) else [source], 1):
        if isinstance(row, Mapping):
            row = [row.get(key) for key in HEADER]
        if not isinstance(row, list | tuple) or len(row) != width:
            raise InputError(
                f'{place}, statement {count}: cannot be {row!r}. Write it as ("A", "B", ["C"], "independent", 2.5).'
            )
        yield f"{place}, statement {count}", [_text(value) for value in row]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "independent" if value else "dependent"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "|".join(map(label_of, value))
    return "" if value is None else label_of(value)


def _statement(place: str, decimal: str | None, x: str, y: str, given: str, relation: str, weight: str) -> Statement:
    x, y, relation = clean(x), clean(y), clean(relation).lower()
    conditions = set() if _NOTHING.fullmatch(clean(given)) else {clean(name) for name in given.split("|")} - {""}
    if not x or not y or x == y or conditions & {x, y}:
        raise InputError(
            f"{place}: x is {x!r}, y is {y!r} and given is {given!r}. Name two variables, and others as given."
        )
    if relation not in RELATIONS:
        raise unknown("relation", relation, RELATIONS, place)
    try:
        size = number(weight, decimal)
    except AmbiguousNumber as error:
        raise ambiguous(place, error) from None
    if size is None or not 0 <= size < math.inf:
        raise InputError(
            f"{place}: the weight is {weight!r}. Give the log odds that it is right: finite, and 0 or more."
        )
    return Statement(x, y, tuple(sorted(conditions)), RELATIONS[relation], size)
