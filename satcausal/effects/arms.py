"""Arms of one trial that came as separate studies. Only together do they have two values of the cause."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.phrases import few_of
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table


def with_arms_joined(studies: StudySet, cause: str) -> StudySet:
    """A control and the studies that name it as their baseline, and differ from it in the cause alone, become one."""
    left = {study.name: study for study in studies.studies}
    for control in studies.studies:
        if control.name not in left or not is_arm(control, cause):
            continue
        arms = [
            study
            for study in left.values()
            if study.baseline == control.name
            and cause in study.cut
            and is_arm(study, cause)
            and _conditions(study, cause) == _conditions(control, cause)
        ]
        if arms:
            left = {name: study for name, study in left.items() if name not in {arm.name for arm in arms}}
            left[control.name] = _joined(control, arms, cause)
    return replace(studies, studies=tuple(left.values()))


def is_arm(study: PreparedStudy, cause: str) -> bool:
    return isinstance(study.data, Table) and study.unvarying is not None and cause in study.unvarying.names


def _conditions(study: PreparedStudy, cause: str) -> tuple[object, ...]:
    assert study.unvarying is not None
    values = dict(zip(study.unvarying.names, study.unvarying.values[0].tolist(), strict=True))
    targets = {name: kind for name, kind in study.intervention.items() if name != cause}
    fixed = {name: values.get(name) for name in study.fixed if name != cause}
    return targets, fixed, study.unknown_target, study.selected_on, study.transforms


def _joined(control: PreparedStudy, arms: Sequence[PreparedStudy], cause: str) -> PreparedStudy:
    studies = [control, *arms]
    names = sorted({cause}.union(*(study.measured for study in studies)))
    tables = [study.data for study in studies if isinstance(study.data, Table)]
    settings = [study.unvarying.select([cause]) for study in studies if study.unvarying]
    blocks = [np.full((table.rows, len(names)), np.nan) for table in tables]
    for block, *parts in zip(blocks, tables, settings, strict=True):
        for part in parts:
            block[:, [names.index(name) for name in part.names]] = part.values
    types = {name: kind for table in (*tables, *settings) for name, kind in zip(table.names, table.types, strict=True)}
    table = Table(
        tuple(names),
        np.vstack(blocks),
        tuple(types[name] for name in names),
        {name: levels for table in (*tables, *settings) for name, levels in table.levels.items()},
        np.concatenate([np.ones(table.rows) if table.weights is None else table.weights for table in tables]),
        _clusters(tables),
        any(table.serial for table in tables),
        max(table.design_effect for table in tables),
    )
    return replace(
        control,
        name=f"{few_of([arm.name for arm in arms])} against {control.name}",
        measured=table.names,
        data=table,
        intervention=control.intervention | {cause: "hard"},
        fixed=tuple(name for name in control.fixed if name != cause),
        constant=tuple(sorted({name for study in studies for name in study.constant} - {*names})),
        unvarying=None,
    )


def _clusters(tables: Sequence[Table]) -> np.ndarray | None:
    if all(table.clusters is None for table in tables):
        return None
    own = [np.arange(table.rows) if table.clusters is None else table.clusters for table in tables]
    starts = np.cumsum([0, *(units.max() + 1 for units in own[:-1])])
    return np.concatenate([units + start for units, start in zip(own, starts, strict=True)])
