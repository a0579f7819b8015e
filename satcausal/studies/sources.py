"""Reading one `Study`, whatever it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.studies.prepared import Statement
from satcausal.studies.statements import HEADER, read_statements
from satcausal.studies.tidy import tidy
from satcausal.studies.unprepared import Columns, Draft
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.files import read_sheet
from satcausal.tables.frames import sheet_of
from satcausal.tables.matrices import read_matrix
from satcausal.tables.study import PER_CONDITION, Study, checked_options
from satcausal.tables.table import Correlations, Table


def read_study(study: Study, place: str) -> list[Draft]:
    """One draft, or one for each condition of a table that is split."""
    study = study.checked(place)
    kind, source = study.source
    draft = _READERS[kind](source, study, place)
    draft.name = study.name or ""
    return [draft] if study.split_by is None else _split(draft, draft.columns.current(study.split_by))


def _rows(source: Any, study: Study, place: str) -> Draft:
    if isinstance(source, Path):
        sheet, sha256 = read_sheet(source, study)
    else:
        sheet, sha256 = sheet_of(source, place, study.names, study.decimal), ""
    if sorted(name.lower() for name in sheet.names if name) == sorted(HEADER):
        return _statements(source, replace(study, data=None, statements=source).checked(place), place)
    draft = tidy(sheet, study, place)
    draft.sha256 = sha256
    return draft


def _matrix(source: Any, study: Study, place: str) -> Draft:
    names, values, sha256 = read_matrix(source, study, place)
    return _moments(Correlations(tuple(names), values, study.n or 0), study, place, sha256)


def _moments(data: Correlations, study: Study, place: str, sha256: str, others: Sequence[str] = ()) -> Draft:
    columns = Columns([*data.names, *others], study, place, place)
    names = tuple(columns.names[: len(data.names)])
    data = replace(data, names=names).select(columns.kept(names))
    return Draft(study, place, columns, data=data, sha256=sha256)


def _summary(source: Any, study: Study, place: str) -> Draft:
    """The design that the site wrote down holds where the study file gives none."""
    from satcausal.studies.summary_file import read_summary

    summary, sha256 = read_summary(source, place)
    own = {key: getattr(summary, key) for key in ("intervention", "unknown_target", "baseline", "fixed")}
    designed = replace(study, **{key: value for key, value in own.items() if getattr(study, key) is None})
    data = summary.moments(place)
    others = sorted({*summary.constant, *summary.fixed, *summary.intervention} - set(data.names))
    draft = _moments(data, designed, place, sha256, others)
    draft.constant = draft.columns.kept(map(draft.columns.current, [*summary.constant, *summary.fixed]))
    draft.site_name, draft.needs_baseline = summary.name, study.baseline is not None
    draft.notes = [f"{study.name or summary.name}: {note}" for note in summary.notes]
    return draft


def _statements(source: Any, study: Study, place: str) -> Draft:
    claims, sha256 = read_statements(source, study, place)
    original = sorted({name for claim in claims for name in (claim.x, claim.y, *claim.given)})
    columns = Columns(original, study, place, place)
    new = dict(zip(original, columns.names, strict=True))
    kept = []
    for claim in claims:
        (x, y), given = sorted((new[claim.x], new[claim.y])), tuple(sorted(new[name] for name in claim.given))
        if columns.dropped.isdisjoint((x, y, *given)):
            kept.append(Statement(x, y, given, claim.independent, claim.weight))
    return Draft(study, place, columns, statements=tuple(sorted(kept)), sha256=sha256)


_READERS = {"data": _rows, "correlations": _matrix, "statements": _statements, "summary": _summary}


def _split(whole: Draft, by: str) -> list[Draft]:
    table, study, place = whole.data, whole.study, whole.place
    if not isinstance(table, Table) or by not in table.names:
        raise InputError(f"{place}, split_by: {by!r} is dropped or holds dates. Name a column of conditions.")
    column = table.values[:, table.names.index(by)]
    if np.isnan(column).any():
        raise InputError(
            f"{place}: {by!r} is missing in data row {np.argmax(np.isnan(column)) + 1}. Give each row its study."
        )
    codes = {
        table.levels[by][int(code)] if by in table.levels else label_of(code): code
        for code in np.unique(column).tolist()
    }
    limits.check_studies(f"{place}, split_by", len(codes))
    particular: dict[str, Mapping[str, Any]] = {}
    for key, options in (study.conditions or {}).items():
        if label_of(key) not in codes:
            raise unknown("condition", label_of(key), codes, f"{place}, conditions")
        particular[label_of(key)] = checked_options(options, f"{place}, condition {key!r}", PER_CONDITION)
    names = {
        label: particular.get(label, {}).get("name") or (f"{study.name}/{label}" if study.name else label)
        for label in codes
    }
    drafts = []
    for label, code in codes.items():
        own = replace(study, **particular.get(label, {}))
        baseline = names.get(own.baseline or "", own.baseline)
        own = replace(own, baseline=None if baseline == names[label] else baseline)
        dropped = {by, *(whole.columns.find(name, "drop") for name in own.drop or ())}
        part = replace(table, values=table.values[column == code]).select(
            [name for name in table.names if name not in dropped]
        )
        where = f"{place}, condition {label!r}"
        drafts.append(
            replace(
                whole, study=own, place=where, name=names[label], data=part, constant=[], left_out=dict(whole.left_out)
            )
        )
    return drafts
