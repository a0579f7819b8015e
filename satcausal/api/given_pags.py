"""PAGs given in place of studies."""

import os
from pathlib import Path
from typing import Any

from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.records.record import Record
from satcausal.records.result_file import read_record


def given_pags(studies: Any, method: str) -> list[Record]:
    """The records, if the studies are results or saved results; empty if they are data."""
    if method != "ion" and not any(isinstance(study, Result) for study in _as_list(studies)):
        return []
    found = [study for study in _as_list(studies) if isinstance(study, Result) or _is_saved_result(study)]
    if found and (method != "ion" or len(found) < len(_as_list(studies))):
        raise InputError("Results can be joined only by the method 'ion', and not mixed with data. Give the studies.")
    return [study.record if isinstance(study, Result) else read_record(study) for study in found]


def _as_list(studies: Any) -> list[Any]:
    return list(studies) if isinstance(studies, list | tuple) else [studies]


def _is_saved_result(study: Any) -> bool:
    """A site's summary is JSON too, but does not read as a result."""
    if not isinstance(study, str | os.PathLike) or Path(study).suffix.lower() != ".json":
        return False
    try:
        read_record(study)
    except InputError:
        return False
    return True
