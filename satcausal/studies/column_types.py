"""One type for each variable across all studies, and one code for each label."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from satcausal.core.errors import InputError
from satcausal.studies.prepared import Mended
from satcausal.studies.unprepared import Draft
from satcausal.tables.cells import label_of
from satcausal.tables.meanings import MOST_CODES
from satcausal.tables.table import FEW, ColumnType, Table

_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def few_values(table: Table) -> dict[str, frozenset[float]]:
    """The values of each column of numbers that has no more than FEW."""
    named = ((table.names[column], values) for column, values in table.few_values.items())
    return {name: values for name, values in named if name not in table.levels}


def share_types(drafts: Sequence[Draft]) -> None:
    tables = [(draft, draft.data, few_values(draft.data)) for draft in drafts if isinstance(draft.data, Table)]
    declared, orders = _agreed(drafts, "declared"), _agreed(drafts, "orders")
    labels: dict[str, set[str]] = defaultdict(set)
    numbers: dict[str, set[float]] = defaultdict(set)
    many: dict[str, Draft] = {}
    for draft, table, few in tables:
        for name in table.names:
            if name in table.levels:
                labels[name].update(table.levels[name])
            elif name in few:
                numbers[name] |= few[name]
            else:
                many[name] = draft

    levels = {}
    for name, found in labels.items():
        if name in many or declared.get(name) == "continuous":
            worded = next(draft for draft, table, _ in tables if name in table.levels)
            raise InputError(
                f"{worded.place}: {name!r} holds labels such as {max(found)!r}, but it is continuous in another study. "
                "Turn the labels into numbers with `recode`, or `rename` or `drop` one of the two."
            )
        found |= set(map(label_of, numbers.get(name, ())))
        levels[name] = _in_order(name, found, orders.get(name), declared.get(name))
    types: dict[str, ColumnType] = dict.fromkeys(many, "continuous")
    types |= {name: _type_of_numbers(values) for name, values in numbers.items() if name not in many}
    types |= {name: "binary" if len(found) <= 2 else "categorical" for name, found in levels.items()}
    for draft in drafts:
        if coded := [name for name in draft.coded if name not in levels and _is_coded_in_all(name, drafts)]:
            types |= dict.fromkeys(coded, "categorical")
            draft.mended += [Mended("categories", (name,), name) for name in coded]
    for name, kind in declared.items():
        if kind == "binary" and types.get(name, kind) != kind:
            place = next(draft.place for draft in drafts if name in draft.declared)
            raise InputError(
                f"{place}, types: {name!r} has more than two values, so it is not binary. "
                "Call it ordinal or categorical, or list the extra codes under `missing`."
            )
        types[name] = kind
    for draft, table, _ in tables:
        draft.data, own = _with_levels(table, levels), tuple(types[name] for name in table.names)
        if own != table.types:  # a copy would forget what has been worked out
            draft.data = draft.data.described(types=own)


def _is_coded_in_all(name: str, drafts: Sequence[Draft]) -> bool:
    """Not if some study has it as an amount: in a matrix, transformed, or with many or broken values."""
    for draft in drafts:
        if draft.data is not None and name in draft.data.names:
            if not isinstance(draft.data, Table) or (
                isinstance(draft.study.transform, Mapping) and name in draft.study.transform
            ):
                return False
            values = np.unique(draft.data.values[:, draft.data.names.index(name)])
            if len(values) > MOST_CODES + 1 or (values % 1 > 0).any():
                return False
    return True


def _type_of_numbers(values: set[float]) -> ColumnType:
    if len(values) <= 2:
        return "binary"
    return "ordinal" if len(values) <= FEW and all(value.is_integer() for value in values) else "continuous"


def _agreed(drafts: Sequence[Draft], what: str) -> dict[str, Any]:
    said: dict[str, tuple[Any, Draft]] = {}
    for draft in drafts:
        for name, value in getattr(draft, what).items():
            earlier, other = said.setdefault(name, (value, draft))
            if earlier != value:
                raise InputError(
                    f"{draft.place}, types: {name!r} is {value!r} here, but {earlier!r} in {other.place}. "
                    "A variable has one type: make them agree."
                )
    return {name: value for name, (value, _) in said.items()}


def _in_order(name: str, labels: set[str], order: tuple[str, ...] | None, declared: str | None) -> tuple[str, ...]:
    if order is not None and labels <= set(order):
        return tuple(label for label in dict.fromkeys(order) if label in labels)
    if declared != "ordinal" or len(labels) <= 2:
        return tuple(sorted(labels))
    starts = {float(start[0]): label for label in labels if (start := _LEADING_NUMBER.match(label))}
    if order is None and len(starts) == len(labels):
        return tuple(starts[start] for start in sorted(starts))
    listed = ", ".join(f'"{label}"' for label in sorted(labels))
    raise InputError(
        f"types: {name!r} is ordinal, but the order of all its labels is not known. "
        f'List them from lowest to highest: types = {{ "{name}" = [{listed}] }}.'
    )


def _with_levels(table: Table, shared: dict[str, tuple[str, ...]]) -> Table:
    levels = {name: shared[name] for name in table.names if name in shared}
    if levels == table.levels:
        return table
    values = table.values.copy(order="K")
    for position, name in enumerate(table.names):
        if name in levels:
            column = values[:, position]
            rows = ~np.isnan(column)
            seen, inverse = np.unique(column[rows], return_inverse=True)
            own = [table.label(name, code) for code in seen.tolist()]
            column[rows] = np.array([levels[name].index(label) for label in own])[inverse]
    return replace(table, values=values, levels=levels)
