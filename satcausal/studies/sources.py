"""Reading one `Study`, whatever it holds."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.phrases import few_of
from satcausal.core.similar_names import similar_names_notes
from satcausal.graphs.mixed_graph import ordered
from satcausal.studies.design import EMPTY
from satcausal.studies.naming import content_hash
from satcausal.studies.papers import read_papers
from satcausal.studies.prepared import Statement
from satcausal.studies.statements import HEADER, read_statements
from satcausal.studies.tidy import tidy
from satcausal.studies.unprepared import Columns, Draft
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.files import TableFile
from satcausal.tables.frames import sheet_of
from satcausal.tables.long_correlations import is_long_table
from satcausal.tables.matrices import complete_parts, holds_matrix, needs_n, read_matrix
from satcausal.tables.redcap import row_for_each_record
from satcausal.tables.sheet import Sheet
from satcausal.tables.study import PER_CONDITION, Study, checked_options
from satcausal.tables.table import Correlations, Table
from satcausal.tables.transposed import check_orientation, transposed


def read_study(study: Study, place: str) -> list[Draft]:
    """One draft, or one for each condition of a table that is split, or each whole part of a matrix with gaps."""
    study = study.checked(place)
    kind, source = study.source
    is_table = isinstance(source, Path) and kind != "summary"
    drafts = _READERS[kind](TableFile(source, study) if is_table else source, study, place)
    for draft in drafts:
        draft.name = study.name + draft.part if study.name else ""
    return drafts if study.split_by is None else _split(drafts[0], drafts[0].columns.current(study.split_by))


def _rows(source: Any, study: Study, place: str) -> list[Draft]:
    """What is given as rows may turn out to be a matrix or statements."""
    if isinstance(source, TableFile):
        if study.names is None and holds_matrix(source):
            return _matrix(source, replace(study, data=None, correlations=source.path).checked(place), place, True)
        sheet = source.sheet()
    elif study.transpose and (isinstance(source, np.ndarray) or hasattr(source, "iloc")):
        return _rows(_turned(source), replace(study, transpose=False), place)
    else:
        sheet = sheet_of(source, place, study.names, study.decimal)
    if {name.lower() for name in sheet.names} >= set(HEADER):
        return _statements(source, replace(study, data=None, statements=study.data).checked(place), place)
    if is_long_table(sheet):
        return _papers(source, replace(study, data=None, correlation_table=study.data).checked(place), place, sheet)
    if study.transpose:
        sheet = transposed(sheet)
    elif study.transpose is None:
        check_orientation(sheet)
    draft = tidy(row_for_each_record(sheet, study.split_by), study, place)
    draft.sha256 = _sha256(source)
    return [draft]


def _turned(data: Any) -> Any:
    """A pandas frame has the names of its rows in its index, or else in its first column."""
    if hasattr(data, "iloc") and type(data.index).__name__ == "RangeIndex" and data.dtypes.iloc[0].kind == "O":
        data = data.set_index(data.columns[0])
    return data.T


def _sha256(source: Any) -> str:
    return source.sha256 if isinstance(source, TableFile) else ""


def _matrix(source: Any, study: Study, place: str, as_rows: bool = False) -> list[Draft]:
    matrix = read_matrix(source, place, study.names)
    rows = matrix.n if study.n is None else study.n
    if rows is None and as_rows:
        raise needs_n(source.place)
    if rows is None or not 4 <= rows < 2**63:
        raise InputError(f"{place}: a correlation matrix needs its number of rows, 4 or more. Give it as n = 164.")
    whole = _moments(Correlations(tuple(matrix.names), matrix.values, rows), study, place, _sha256(source))
    whole.notes += matrix.notes
    if study.n is None:
        whole.notes.append(f"{source.place}: n is {rows:,}, as the file says.")
    return _complete_parts(whole, from_file=isinstance(source, TableFile))


def _complete_parts(whole: Draft, from_file: bool) -> list[Draft]:
    """Where some pairs lack a correlation, each largest part that lacks none is a study.

    A variable that has none was not measured, if the matrix is from a file; in memory, that is how a constant column
    comes out of `corr`.
    """
    data = whole.data
    assert data is not None
    parts = [{data.names[column] for column in part} for part in complete_parts(data.names, data.values, whole.place)]
    measured = set().union(*parts)
    blank = [name for name, own in zip(data.names, data.values.diagonal(), strict=True) if np.isnan(own)]
    whole.left_out |= {name: EMPTY for name in data.names if name not in measured and (from_file or name not in blank)}
    if len(parts) > 1:
        whole.sha256 = whole.sha256 or content_hash(whole)
        gaps = np.argwhere(np.triu(np.isnan(data.values)))
        pairs = [" with ".join(pair) for a, b in gaps if set(pair := (data.names[a], data.names[b])) <= measured]
        whole.notes.append(
            f"{whole.place}: there is no correlation of {few_of(pairs)}, so the matrix counts as {len(parts)} studies."
        )
    drafts = []
    for count, part in enumerate(parts or [set()], 1):
        kept = [name for name in data.names if name in part or not (name in measured or name in whole.left_out)]
        drafts.append(replace(whole, data=data.select(kept), part=f" (part {count})" if len(parts) > 1 else ""))
    return drafts


def _moments(data: Correlations, study: Study, place: str, sha256: str, others: Sequence[str] = ()) -> Draft:
    columns = Columns([*data.names, *others], study, place, place)
    names = tuple(columns.names[: len(data.names)])
    data = replace(data, names=names).select(columns.kept(names))
    return Draft(study, place, columns, data=data, sha256=sha256)


def _papers(source: Any, study: Study, place: str, sheet: Sheet | None = None) -> list[Draft]:
    if sheet is None:
        sheet = source.sheet() if isinstance(source, TableFile) else sheet_of(source, place, study.names, study.decimal)
    drafts = read_papers(sheet, study, place)
    sha256 = _sha256(source) or content_hash(drafts[0])
    return [replace(draft, sha256=sha256) for draft in drafts]


def _summary(source: Any, study: Study, place: str) -> list[Draft]:
    """The design that the site wrote down holds where the study file gives none."""
    from satcausal.studies.summary_file import read_summary

    summary, sha256 = read_summary(source, place)
    own = {key: getattr(summary, key) for key in ("intervention", "unknown_target", "baseline", "fixed", "selected_on")}
    designed = replace(study, **{key: value for key, value in own.items() if getattr(study, key) is None})
    data = summary.moments(place)
    others = sorted(
        {*summary.constant, *summary.fixed, *(summary.selected_on or ()), *summary.intervention} - set(data.names)
    )
    draft = _moments(data, designed, place, sha256, others)
    draft.constant = draft.columns.kept(map(draft.columns.current, [*summary.constant, *summary.fixed]))
    draft.site_name, draft.needs_baseline = summary.name, study.baseline is not None
    draft.notes = [f"{study.name or summary.name}: {note}" for note in summary.notes]
    return [draft]


def _statements(source: Any, study: Study, place: str) -> list[Draft]:
    claims, notes = read_statements(source, study, place)
    original = sorted({name for claim in claims for name in (claim.x, claim.y, *claim.given)})
    columns = Columns(original, study, place, place)
    new = dict(zip(original, columns.names, strict=True))
    kept = []
    named_in = defaultdict(set)
    for row, claim in enumerate(claims):
        (x, y), given = ordered(new[claim.x], new[claim.y]), tuple(sorted(new[name] for name in claim.given))
        if columns.dropped.isdisjoint((x, y, *given)):
            kept.append(Statement(x, y, given, claim.independent, claim.weight))
            for name in (x, y, *given):
                named_in[name].add(str(row))
    notes += similar_names_notes(named_in, place)
    return [Draft(study, place, columns, statements=tuple(sorted(kept)), notes=notes, sha256=_sha256(source))]


_READERS: dict[str, Callable[[Any, Study, str], list[Draft]]] = {
    "data": _rows,
    "correlations": _matrix,
    "correlation_table": _papers,
    "statements": _statements,
    "summary": _summary,
}


def _split(whole: Draft, by: str) -> list[Draft]:
    table, study, place = whole.data, whole.study, whole.place
    if not isinstance(table, Table) or by not in table.names:
        raise InputError(f"{place}, split_by: {by!r} is dropped or holds dates. Name a column of conditions.")
    column = table.values[:, table.names.index(by)]
    if np.isnan(column).any():
        raise InputError(
            f"{place}: {by!r} is missing in data row {np.argmax(np.isnan(column)) + 1}. Give each row its study."
        )
    codes = {table.label(by, code): code for code in np.unique(column).tolist()}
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
        part = table.take(column == code).select([name for name in table.names if name not in dropped])
        where = f"{place}, condition {label!r}"
        drafts.append(
            replace(
                whole, study=own, place=where, name=names[label], data=part, constant=[], left_out=dict(whole.left_out)
            )
        )
    return drafts
