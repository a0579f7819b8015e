"""Keeping a command from writing over what it reads."""

from collections.abc import Sequence
from pathlib import Path

from satcausal.core.errors import InputError


def refuse_overwriting(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """The files that a study file names are inputs too."""
    from satcausal.studies.study_file import is_study_file, read_study_file

    existing = [path for path in outputs if path.exists()]
    if not existing:
        return
    named = [
        path
        for file in inputs
        if is_study_file(file)
        for study, _ in read_study_file(file, [])[0]
        for path in study.paths
    ]
    for path in existing:
        if any(source.exists() and path.samefile(source) for source in (*inputs, *named)):
            raise InputError(f"{path}: this is also an input, and would be overwritten. Choose another name.")
