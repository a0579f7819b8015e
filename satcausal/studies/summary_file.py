"""The file that a site shares in place of its rows."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from satcausal.core.errors import InputError, first_fault, unknown
from satcausal.core.memory import check_pairs
from satcausal.core.phrases import few_of
from satcausal.studies.concerns import KINDS
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.matrices import checked_matrix
from satcausal.tables.redundancy import empty_and_constant
from satcausal.tables.table import Correlations, Table
from satcausal.tables.text import decode, read_bytes
from satcausal.tables.value_checks import skewed

KIND, FORMAT = "satcausal site summary", 1
LEAST_ROWS = 10
"""The moments of fewer rows all but give the rows away."""
BYTES_A_PAIR = 48
"""Two arrays, and a Python number for each entry."""


class Variable(BaseModel):
    """`labels` are what 0, 1, ... stand for."""

    model_config = ConfigDict(extra="forbid")
    name: str = Field(min_length=1)
    mean: FiniteFloat
    variance: FiniteFloat = Field(gt=0)
    labels: list[str] | None = None


class SummaryFile(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: str = KIND
    format: int = FORMAT
    name: str = Field(min_length=1)
    rows: int = Field(ge=4, lt=2**63)
    intervention: dict[str, Literal["hard", "soft", "activity"]] = {}
    unknown_target: bool = False
    baseline: str | None = None
    fixed: list[str] = []
    selected_on: list[str] | None = None
    constant: list[str] = []
    notes: list[str] = []
    variables: list[Variable]
    correlations: list[list[FiniteFloat]]

    def text(self) -> str:
        """JSON with a line for each variable and each row of the matrix, so that a site can read what it sends."""
        lines = []
        for key, value in self.model_dump(exclude_none=True).items():
            if key in ("notes", "variables", "correlations") and value:
                shown = "[\n" + ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in value) + "\n  ]"
            else:
                shown = json.dumps(value, ensure_ascii=False)
            lines.append(f'  "{key}": {shown}')
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def moments(self, place: str) -> Correlations:
        names = tuple(variable.name for variable in self.variables)
        if {len(self.correlations), *map(len, self.correlations)} != {len(names)}:
            raise InputError(
                f"{place}: `correlations` needs a row and a column for each variable. Ask for the file again."
            )
        means, variances = (
            np.array([(variable.mean, variable.variance) for variable in self.variables]).reshape(-1, 2).T
        )
        values = checked_matrix(names, np.array(self.correlations), place)
        return Correlations(names, values, self.rows, means, np.sqrt(variances))


def summarised(study: PreparedStudy) -> SummaryFile:
    """The moments of the complete rows. Columns without an order have none, and are left out."""
    table, place, notes = study.data, f"Study {study.name!r}", []
    if not isinstance(table, Table):
        raise InputError(f"{place}: there are no rows to summarise. Share the file as it is.")
    kinds = dict(zip(table.names, table.types, strict=True))
    if unordered := [name for name in table.names if kinds[name] == "categorical"]:
        notes.append(f"Left out, because categories have no correlations: {few_of(unordered)}.")
    table = _complete_rows(table.select(sorted(set(table.names) - set(unordered))), place)
    if table.rows < (rows := study.data.rows if study.data else 0):
        notes.append(f"Only the {table.rows:,} complete rows of {rows:,} are summarised.")
    notes += [
        f"{KINDS[kind].heading}: {text}." for kind, _, text in study.mended if kind not in ("outlier", "missing code")
    ]
    if flat := empty_and_constant(table)[1]:
        notes.append(f"Constant in the complete rows: {few_of(flat)}.")
        table = table.select([name for name in table.names if name not in flat])
    if len(table.names) < 2:
        raise InputError(
            f"{place}: fewer than two columns of numbers vary, so there are no correlations. Share the rows."
        )
    if discrete := [name for name in table.names if kinds[name] != "continuous"]:
        notes.append(f"Treated as continuous, which is an approximation: {few_of(discrete)}.")
    check_pairs(len(table.names), BYTES_A_PAIR)
    matrix = np.clip((table.correlations + table.correlations.T) / 2, -1, 1)
    np.fill_diagonal(matrix, 1)
    return SummaryFile.model_validate(
        {key: getattr(study, key) for key in ("name", "intervention", "unknown_target", "baseline", "fixed")}
        | {
            "rows": max(LEAST_ROWS, round(table.effective_rows)),
            "constant": sorted([*study.constant, *flat]),
            "selected_on": study.selected_on or None,
            "notes": notes,
        }
        | {"correlations": matrix.tolist()}
        | {
            "variables": [
                {"name": name, "mean": np.average(column, weights=table.weights)}
                | {"variance": float(np.cov(column, aweights=table.weights)), "labels": table.levels.get(name)}
                for name, column in zip(table.names, table.values.T, strict=True)
            ]
        }
    )


def _complete_rows(table: Table, place: str) -> Table:
    gaps = np.isnan(table.values)
    complete = ~gaps.any(axis=1)
    if table.rows < LEAST_ROWS:
        raise InputError(f"{place}: {table.rows} rows are too few to summarise. Give {LEAST_ROWS} or more.")
    if complete.sum() < max(LEAST_ROWS, table.rows / 2):
        counts = gaps.sum(axis=0)
        worst = [table.names[column] for column in np.argsort(-counts, kind="stable")[:5] if counts[column]]
        raise InputError(
            f"{place}: a summary uses complete rows, and only {complete.sum():,} of {table.rows:,} are. "
            f"Drop the columns with most gaps: {few_of(worst)}."
        )
    return table if complete.all() else table.take(complete)


def read_summary(source: Any, place: str) -> tuple[SummaryFile, str]:
    """The summary, and the hash of its file."""
    if hasattr(type(source), "as_study"):  # what `summarise` returns
        source = source.as_study().summary
    if isinstance(source, SummaryFile):
        return source, ""
    content, sha256 = source, ""
    notes: list[str] = []
    if isinstance(source, Path):
        raw, place = read_bytes(source), str(source)
        try:
            content, sha256 = json.loads(decode(raw, place, notes)), hashlib.sha256(raw).hexdigest()
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{place}: this is not whole JSON ({error}). Ask for the file again.") from None
    if not isinstance(content, Mapping) or content.get("kind") != KIND:
        raise InputError(f"{place}: this is not a site summary. Give a table, or a file from `satcausal summarise`.")
    if content.get("format") != FORMAT:
        raise InputError(
            f"{place}: the summary has format {content.get('format')!r}, "
            f"and this version reads {FORMAT}. Upgrade satcausal."
        )
    try:
        summary = SummaryFile.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{place}, {': '.join(first_fault(error))}. Ask for the file again.") from None
    return summary.model_copy(update={"notes": [*summary.notes, *notes]}), sha256


def summary_of(loaded: StudySet, study: str | None) -> SummaryFile:
    """Of the study with this name, or of the only one."""
    by_name = {each.name: each for each in loaded.studies}
    if study is None and len(by_name) > 1:
        raise InputError(f"There are {len(by_name)} studies ({few_of(list(by_name))}). Pick one with `study`.")
    if study is not None and study not in by_name:
        raise unknown("study", study, by_name)
    chosen = loaded.studies[0] if study is None else by_name[study]
    content = summarised(chosen)
    if isinstance(chosen.data, Table) and (names := list(skewed(chosen.data))):
        content.notes.append(
            f"Heavily skewed, which a summary cannot allow for without a `transform`: {few_of(names)}."
        )
    return content
