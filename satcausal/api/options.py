"""Passing keywords on to a method, so that none is ever ignored."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from satcausal import __version__
from satcausal.core.errors import InputError, unknown
from satcausal.core.run import Run
from satcausal.records.record import Record

Method = TypeVar("Method")


def pick(method: str, table: Mapping[str, Method]) -> Method:
    if method not in table:
        raise unknown("method", method, table)
    return table[method]


def honoured(method: str, function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """The function's keyword-only defaults, overlaid with the options. An option that it lacks is refused."""
    parameters = inspect.signature(function).parameters.values()
    defaults = {part.name: part.default for part in parameters if part.kind is part.KEYWORD_ONLY}
    for name in options:
        if name not in defaults:
            offered = ", ".join(defaults) or "none"
            raise InputError(f"The method {method!r} cannot honour {name!r}. Leave it out; its options are: {offered}.")
    return {name: value for name, value in defaults.items() if value is not inspect.Parameter.empty} | dict(options)


def stamp(record: Record, run: Run, settings: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Record:
    """Add how the record was made. Settings that the method itself wrote down win."""
    simple = {name: value for name, value in settings.items() if isinstance(value, str | int | float | None)}
    record.settings = simple | record.settings
    record.notes = [*notes, *record.notes]
    record.version, record.seconds = __version__, round(run.seconds, 3)
    return record
