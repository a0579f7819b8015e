"""Looking the studies over before a run."""

import os
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from satcausal.core.errors import unknown
from satcausal.core.saving import write_whole
from satcausal.independence.choose import choose_test
from satcausal.records.checkup import Checkup, Flag, StudyOverview
from satcausal.studies.concerns import KINDS, MINOR, concerns, unlinked_groups
from satcausal.studies.design import DETERMINED, EMPTY
from satcausal.studies.loading import load_studies
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table
from satcausal.views.check import as_json, as_text


class Check(Checkup):
    """Print it, or read `studies`, `types`, `never_together`, `linked` and `flags`."""

    def __repr__(self) -> str:
        return as_text(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .txt, with no list cut short, or as .json."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".txt", ".json"):
            raise unknown("suffix", suffix, [".txt", ".json"], os.fspath(path))
        write_whole(path, as_json(self) if suffix == ".json" else as_text(self, whole=True) + "\n")


def check(studies: Any, *, knowledge: Any = None) -> Check:
    """Say what each study measured, what was never measured together, and what looks wrong. No test is run.

    Parameters
    ----------
    studies
        A study file, or a list of paths, data frames or `Study` objects.
    knowledge
        Checked together with that of the study file.
    """
    loaded = load_studies(studies, knowledge)
    types = dict.fromkeys(loaded.variables, "")
    for study in loaded.studies:
        if isinstance(study.data, Table):
            types.update(zip(study.data.names, study.data.types, strict=True))
    flags = [
        Flag(*found, *KINDS[found.kind], found.kind not in MINOR) for found in concerns(loaded.studies, minor=True)
    ]
    overviews = [_overview(study) for study in loaded.studies]
    return Check(overviews, types, _apart(loaded), unlinked_groups(loaded.studies), flags, list(loaded.guesses))


def _overview(study: PreparedStudy) -> StudyOverview:
    data = study.data
    rows = complete = None if data is None else data.rows
    usable: dict[str, int | None] = dict.fromkeys(study.measured, rows)
    if isinstance(data, Table):
        present = ~np.isnan(data.values)
        usable, complete = (
            dict(zip(data.names, present.sum(axis=0).tolist(), strict=True)),
            int(present.all(axis=1).sum()),
        )
    untested = dict.fromkeys(study.constant, "constant") | dict.fromkeys(study.fixed, "fixed")
    for name, reason in study.left_out.items():
        untested[name] = "empty" if reason == EMPTY else "collinear" if reason.startswith(DETERMINED) else "set aside"
    design = [f"{name} ({kind})" for name, kind in study.intervention.items()]
    design += ["unknown target"] * study.unknown_target + [f"{name} fixed" for name in study.fixed]
    design += [f"baseline {study.baseline}"] if study.baseline else []
    design += [f"{len(study.statements):,} statements"] if data is None else []
    test = None if data is None else choose_test(data).test
    return StudyOverview(study.name, rows, complete, test, ", ".join(design) or "observed", usable, untested)


def _apart(loaded: StudySet) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Variables measured in the same studies go together, which keeps millions of pairs short."""
    where: dict[str, int] = defaultdict(int)
    for number, study in enumerate(loaded.studies):
        for name in study.measured:
            where[name] |= 1 << number
    groups: dict[int, list[str]] = defaultdict(list)
    for name in sorted(where):
        groups[where[name]].append(name)
    return [
        (tuple(groups[first]), tuple(groups[second])) for first, second in combinations(groups, 2) if not first & second
    ]
