"""Passing keywords on to a method, so that none is ever ignored."""

from collections.abc import Mapping
from typing import Any

from satcausal import __version__
from satcausal.core.run import Run
from satcausal.records.record import Record


def stamp(record: Record, run: Run, settings: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Record:
    """Add how the record was made. Settings that the method itself wrote down win."""
    simple = {name: value for name, value in settings.items() if isinstance(value, str | int | float | None)}
    record.settings = simple | record.settings
    record.notes = [*notes, *record.notes]
    record.version, record.seconds = __version__, round(run.seconds, 3)
    return record
