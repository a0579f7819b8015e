"""From what the user passes to prepared studies."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.studies.column_types import share_types
from satcausal.studies.concerns import briefly, concerns
from satcausal.studies.copies import mark_copies
from satcausal.studies.design import check_baselines, kind_of_reason, prepare
from satcausal.studies.knowledge import Knowledge, merged, read_knowledge, refuse_contradictions
from satcausal.studies.mending import mend_rows, mend_values
from satcausal.studies.naming import content_hash, name_studies
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.studies.sources import read_study
from satcausal.studies.study_file import is_study_file, read_study_file
from satcausal.studies.tidy import by_column
from satcausal.studies.unprepared import Draft
from satcausal.tables import limits
from satcausal.tables.study import Study
from satcausal.tables.table import Correlations, Table

Step = TypeVar("Step")


def load_study(source: Any, knowledge: Any = None, *, keep_collinear: bool = False) -> StudySet:
    """One data set, with its columns in the order given. `keep_collinear` is for methods that look for equivalents."""
    if isinstance(source, StudySet) and knowledge is None:  # one of several that were loaded together
        return source
    drafts, sections = _read([source], Run())
    if drafts[0].part:
        raise InputError(
            f"{drafts[0].place}: some pairs lack a correlation, and a learner of one data set needs them all. "
            "Use integrate, which takes those that are there, or `drop` one variable of each such pair."
        )
    if drafts[0].study.correlation_table is not None:  # the others are parts of the first
        drafts = [draft for draft in drafts if not draft.part]
    if len(drafts) != 1:
        raise InputError(f"{drafts[0].place}: this is one of {len(drafts)} studies. Give one table, or use integrate.")
    name_studies(drafts)
    (draft,) = drafts
    study = prepare(draft, _known(drafts), keep_collinear)
    variables = _variables(study)
    order = dict.fromkeys([*draft.columns.names, *sorted(variables)])
    return _joined(drafts, [study], tuple(name for name in order if name in variables), sections, knowledge)


def load_studies(source: Any, knowledge: Any = None, *, at_site: bool = False, run: Run | None = None) -> StudySet:
    """The studies of a study file, or of a list of paths, frames and `Study` objects.

    `knowledge` is a `Knowledge`, a dict or the path of a TOML file, and is added to that of the study file.
    `at_site` leaves baselines and collinear columns to whoever joins the summaries. `run` is told the progress.
    """
    single = (
        isinstance(source, str | os.PathLike | Mapping) or hasattr(source, "shape") or not isinstance(source, Iterable)
    )
    sources = [source] if single else list(source)
    if not sources:
        raise InputError("There are no studies. Give a study file, or one or more tables.")
    limits.check_studies("The list of studies", len(sources))
    with threadpool_limits(1):  # on small matrices BLAS's threads only wait, and on a busy machine for very long
        return _load_together(sources, knowledge, at_site, run or Run())


def _load_together(sources: list[Any], knowledge: Any, at_site: bool, run: Run) -> StudySet:
    drafts, sections = _read(sources, run)
    for draft in drafts:
        if draft.data is not None:
            draft.data = draft.data.select(sorted(draft.data.names))
        draft.sha256 = draft.sha256 or content_hash(draft)
    name_studies(drafts)
    drafts.sort(key=lambda draft: draft.name)
    if not at_site:
        check_baselines(drafts)
    known = _known(drafts)
    studies = mark_copies(
        [prepare(draft, known, keep_collinear=at_site) for draft in _in_turn("Checking studies", drafts, run)]
    )
    variables = tuple(sorted(set().union(*map(_variables, studies))))
    return _joined(drafts, studies, variables, sections, knowledge)


def _read(sources: list[Any], run: Run) -> tuple[list[Draft], dict[str, Any]]:
    """The drafts with their shared types, and the knowledge section of each study file by its place."""
    described: list[tuple[Study, str]] = []
    sections = {}
    notes: list[str] = []
    for count, source in enumerate(sources, 1):
        if is_study_file(source):
            entries, sections[f"{source}, knowledge"] = read_study_file(Path(source), notes)
            described += entries
        else:
            study = _as_study(source)
            anonymous = f"Study {count} of the list" if len(sources) > 1 else "The data"
            described.append((study, f"Study {study.name!r}" if study.name else str([*study.paths, anonymous][0])))
    drafts = [
        draft for study, place in _in_turn("Reading studies", described, run) for draft in read_study(study, place)
    ]
    drafts[0].notes[:0] = notes
    mend_values(drafts)
    share_types(drafts)
    for draft in drafts:
        transform(draft)
    mend_rows(drafts)
    return drafts, sections


def _in_turn(stage: str, steps: list[Step], run: Run) -> Iterator[Step]:
    for done, step in enumerate(steps):
        run.report(stage, done, len(steps))
        yield step


def _as_study(source: Any) -> Study:
    if isinstance(source, Correlations):
        return Study(correlations=source.values, names=source.names, n=source.rows)
    if hasattr(type(source), "as_study"):
        source = source.as_study()
    return source if isinstance(source, Study) else Study(source)


def _known(drafts: list[Draft]) -> set[str]:
    return {name for draft in drafts for name in (*draft.columns.names, *draft.constant) if name}


def _variables(study: PreparedStudy) -> set[str]:
    untested = (name for name, reason in study.left_out.items() if kind_of_reason(reason) != "set aside")
    return {*study.measured, *study.constant, *study.fixed, *study.selected_on, *study.intervention, *untested}


def _joined(
    drafts: list[Draft], studies: list[PreparedStudy], variables: tuple[str, ...], sections: dict[str, Any], extra: Any
) -> StudySet:
    knowledge = Knowledge()
    notes = [note for draft in drafts for note in draft.notes]
    for place, section in [*sorted(sections.items()), ("knowledge", extra)]:
        knowledge = merged(knowledge, read_knowledge(section, variables, place, notes))
    refuse_contradictions(knowledge)
    guesses = tuple(dict.fromkeys(notes))
    return StudySet(tuple(studies), variables, knowledge, (*guesses, *briefly(concerns(studies))), guesses)


FUNCTIONS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "asinh": np.arcsinh}


def transform(draft: Draft) -> None:
    """A transform for the whole study touches only its continuous columns."""
    table, option = draft.data, draft.study.transform
    if option is None or not isinstance(table, Table):
        return
    chosen = by_column(option, draft.columns, "transform")
    values = table.values.copy(order="K")
    for position, name in enumerate(table.names):
        kind = chosen.get(name, "none")
        if kind == "none" or (table.types[position] != "continuous" and not isinstance(option, Mapping)):
            continue
        if name in table.levels:
            raise InputError(f"{draft.place}, transform: {name!r} holds labels, which have no {kind}. Leave it out.")
        column = table.values[:, position]
        with np.errstate(divide="ignore", invalid="ignore"):
            values[:, position] = FUNCTIONS[kind](column)
        if (lost := ~np.isfinite(values[:, position]) & ~np.isnan(column)).any():
            row = int(np.argmax(lost))
            where = f"data row {row + 1}" if table.rows == draft.rows_read else f"{lost.sum():,} of its rows"
            raise InputError(
                f"{draft.place}, transform: {name!r} is {column[row]:g} in {where}, which has no {kind}. "
                'Use "log1p" or "asinh", transform by column, or list the value under `missing`.'
            )
        draft.transforms[name] = kind
    draft.data = replace(table, values=values)
