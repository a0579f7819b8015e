"""What was done in each study: its targets, what it held fixed, and its baseline."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.phrases import few_of
from satcausal.studies.prepared import PreparedStudy
from satcausal.studies.unprepared import Draft
from satcausal.tables.redundancy import collinear, empty_and_constant
from satcausal.tables.table import Table

EMPTY = "empty"
DETERMINED = "determined by "


def kind_of_reason(reason: str) -> str:
    """For a column that was left out, the key of `concerns.KINDS`."""
    return "empty" if reason == EMPTY else "collinear" if reason.startswith(DETERMINED) else "set aside"


def prepare(draft: Draft, known: Collection[str], keep_collinear: bool = False) -> PreparedStudy:
    """A target or a fixed variable need not be measured here, but some study must have a column for it."""
    study, data = draft.study, draft.data

    def variable(name: str, key: str) -> str:
        if draft.columns.current(name) not in known:
            raise unknown("variable", name, known, f"{draft.place}, {key}")
        return draft.columns.current(name)

    targets = study.intervention if isinstance(study.intervention, Mapping) else {}
    intervention: dict[str, str] = dict(
        sorted((variable(name, "intervention"), kind) for name, kind in targets.items())
    )
    fixed = {variable(name, "fixed") for name in study.fixed or ()}
    constant, left_out = set(draft.constant), dict(draft.left_out)
    measured, values = draft.measured, None
    if data is not None:
        empty, unvarying = empty_and_constant(data)
        constant.update(unvarying)
        if unvarying and isinstance(data, Table):
            flat = data.select(unvarying)
            values = Table(flat.names, np.nanmax(flat.values, axis=0)[None], flat.types, flat.levels)
        left_out |= dict.fromkeys(empty, EMPTY)
        data = data.select([name for name in data.names if name not in constant and name not in left_out])
        if varying := sorted(fixed.intersection(data.names)):
            raise InputError(
                f"{draft.place}, fixed: {varying[0]!r} takes several values here. "
                "Keep the rows with one of them, or take it out of `fixed`."
            )
        if not keep_collinear and (redundant := collinear(data, intervention)):
            left_out |= {name: DETERMINED + few_of(others) for name, others in redundant.items()}
            data = data.select([name for name in data.names if name not in redundant])
        measured = data.names
    elif varying := sorted(fixed.intersection(measured)):
        raise InputError(
            f"{draft.place}, fixed: the statements name {varying[0]!r}. Take it out of them, or out of `fixed`."
        )
    if not measured:
        reasons = "; ".join(
            f"{name}: {reason}"
            for name, reason in list((dict.fromkeys(sorted(constant), "constant") | left_out).items())[:5]
        )
        raise InputError(
            f"{draft.place}: no column can be tested ({reasons or 'all are dropped'}). "
            "Give columns of measurements that vary."
        )
    selected_on = {variable(name, "selected_on") for name in study.selected_on or ()}
    held = {name for name in constant | fixed if intervention.get(name) == "hard"}
    fixed |= held | (selected_on & constant)
    return PreparedStudy(
        draft.name,
        measured,
        data,
        draft.statements,
        intervention,
        unknown_target=study.intervention == "unknown" or bool(study.unknown_target),
        baseline=study.baseline,
        fixed=tuple(sorted(fixed)),
        constant=tuple(sorted(constant - fixed)),
        sha256=draft.sha256,
        left_out=dict(sorted(left_out.items())),
        mended=tuple(draft.mended),
        selected_on=tuple(sorted(selected_on - held)),
        unvarying=values,
        transforms=draft.transforms,
    )


def refuse_selection(studies: Iterable[PreparedStudy], user: str) -> None:
    for study in studies:
        if study.selected_on:
            raise InputError(
                f"Study {study.name!r} has `selected_on`, which {user} cannot honour. "
                "Use integrate with its default method, or leave the study out."
            )


def check_baselines(drafts: Sequence[Draft]) -> None:
    by_name = {draft.name: draft for draft in drafts}
    for draft in drafts:
        name, place = draft.study.baseline, f"{draft.place}, baseline"
        if name is None:
            continue
        if name not in by_name and not draft.needs_baseline:
            draft.notes.append(f"{draft.name}: its baseline {name!r} is not among the studies, so no shift is tested.")
            draft.study = replace(draft.study, baseline=None)
            continue
        if name not in by_name:
            raise unknown("study", name, by_name, place)
        if draft.data is None or by_name[name].data is None:
            raise InputError(f"{place}: statements cannot show a shift between studies. Leave `baseline` out.")
        draft.notes += _unlike_transforms(draft, by_name[name])
        chain = [draft.name]
        while name in by_name and name not in chain:
            chain.append(name)
            name = by_name[name].study.baseline
        if name == draft.name:
            raise InputError(
                f"{place}: {' -> '.join([*chain, name])} goes in a circle. Leave `baseline` out of the control study."
            )


def _unlike_transforms(draft: Draft, baseline: Draft) -> list[str]:
    """No error, since one file may have been saved on the other's new scale. A summary does not say what it got."""
    if not (isinstance(draft.data, Table) and isinstance(baseline.data, Table)):
        return []
    shared = sorted({*draft.measured} & {*baseline.measured})
    unlike = [name for name in shared if draft.transforms.get(name) != baseline.transforms.get(name)]
    note = (
        f"{draft.name} and its baseline {baseline.name} differ in the `transform` of {few_of(unlike)}. Unless that "
        "brings them to one scale, it will pass for an intervention: give both the same."
    )
    return [note] if unlike else []
