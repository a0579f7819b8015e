"""A record as JSON, and back."""

import json
import math
import os
import zlib
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.saving import json_by_lines, read_json, shaped
from satcausal.records.consistency import checksums, inconsistencies
from satcausal.records.posterior import Posterior
from satcausal.records.record import DETAILS, PAYLOADS, Record
from satcausal.records.separations import Separations

FORMAT = 1


def plain(value: Any) -> Any:
    """Strict JSON values. Fields left at an empty default are omitted, and infinity is the text "Infinity"."""
    if isinstance(value, str | int):  # by far the most
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, Separations | Posterior):
        return value.to_json()
    if isinstance(value, type):  # a user's test among the settings
        return getattr(value, "name", value.__name__)
    if isinstance(value, Record):
        shared = {name: part for name, part in vars(value).items() if name not in DETAILS and name not in PAYLOADS}
        shared.pop("retest", None)
        kept = {name: part for name, part in shared.items() if part != _omitted(Record)[name]}
        return plain(kept | {"details": value.details})
    if is_dataclass(value):
        shown = ((name, getattr(value, name), omitted) for name, omitted in _omitted(type(value)).items())  # type: ignore[arg-type]
        return {name: plain(part) for name, part, omitted in shown if part != omitted}
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [part if isinstance(part, str) else plain(part) for part in value]
    return value


@cache
def _omitted(kind: type) -> dict[str, Any]:
    return {part.name: part.default if part.default in (None, (), "") else MISSING for part in fields(kind)}


def to_json(record: Record) -> str:
    return json_by_lines({"format": FORMAT} | plain(record) | {"checksums": checksums(record)})


def read_record(path: str | os.PathLike[str]) -> Record:
    remedy = "Give a .json file that satcausal saved."
    stored = read_json(path, "satcausal result", FORMAT, remedy)
    record = _validated(stored, f"{path}: the result is damaged", remedy)
    saved = stored["checksums"] if isinstance(stored.get("checksums"), dict) else {}
    changed = (
        f"{key}: they are not those that were saved"
        for key, checksum in (checksums(record) if saved else {}).items()
        if saved.get(key, checksum) != checksum
    )
    if fault := next(chain(inconsistencies(record), changed), None):
        raise InputError(f"{path}: the result is inconsistent at {fault}. Undo the edit, or run it again.")
    return record


def _validated(stored: dict[str, Any], complaint: str, remedy: str) -> Record:
    try:
        separations = [Separations.from_json(study) for study in stored.get("separations", [])]
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{complaint} in 'separations'. {remedy}") from error
    try:
        posterior = stored.get("posterior") and Posterior.from_json(stored["posterior"], stored["variables"])
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{complaint} in 'posterior'. {remedy}") from error
    if not isinstance(details := stored.get("details", {}), dict):
        raise InputError(f"{complaint} in 'details'. {remedy}")
    parts = {"separations": separations, "posterior": posterior}
    return shaped(stored | _typed(details) | parts, Record, complaint, remedy)


def _typed(details: dict[str, Any]) -> dict[str, Any]:
    """The fields of a record that a file keeps under "details"."""
    typed = {name: details[name] for name in DETAILS if name in details}
    for name, payload in PAYLOADS.items():
        if own := {part.name: details[part.name] for part in fields(payload) if part.name in details}:
            typed[name] = own
    return typed


def is_saved_result(source: Any) -> bool:
    """A site's summary is JSON too, but does not read as a result."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".json":
        return False
    try:
        read_record(source)
    except InputError:
        return False
    return True
