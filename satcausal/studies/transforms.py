"""Logarithms and the like, applied to a study's columns."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from satcausal.core.errors import InputError
from satcausal.studies.tidy import by_column
from satcausal.studies.unprepared import Draft
from satcausal.tables.table import Table

FUNCTIONS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "asinh": np.arcsinh}


def transform(draft: Draft) -> None:
    """A transform for the whole study touches only its continuous columns."""
    table, option = draft.data, draft.study.transform
    if option is None or not isinstance(table, Table):
        return
    chosen = by_column(option, draft.columns, "transform")
    values = table.values.copy(order="K")
    for position, name in enumerate(table.names):
        kind = chosen.get(name, "none")
        if kind == "none" or (table.types[position] != "continuous" and not isinstance(option, Mapping)):
            continue
        if name in table.levels:
            raise InputError(f"{draft.place}, transform: {name!r} holds labels, which have no {kind}. Leave it out.")
        column = table.values[:, position]
        with np.errstate(divide="ignore", invalid="ignore"):
            values[:, position] = FUNCTIONS[kind](column)
        if (lost := ~np.isfinite(values[:, position]) & ~np.isnan(column)).any():
            row = int(np.argmax(lost))
            raise InputError(
                f"{draft.place}, transform: {name!r} is {column[row]:g} in data row {row + 1}, which has no {kind}. "
                'Use "log1p" or "asinh", transform by column, or list the value under `missing`.'
            )
        draft.transforms[name] = kind
    draft.data = replace(table, values=values)
