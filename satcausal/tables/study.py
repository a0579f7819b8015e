"""One study, as the user describes it."""

# ruff: noqa: RUF009
# `_key` makes a dataclass field, not a shared default.

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from satcausal.core.errors import InputError, unknown
from satcausal.tables.table import ColumnType

Transform = Literal["log", "log1p", "sqrt", "asinh", "none"]
Code = str | float
SOURCES = ("data", "correlations", "correlation_table", "statements", "summary")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FOR_ROWS: tuple[str, ...] = ("transform", "types", "missing", "recode", "split_by", "conditions", "transpose")
FOR_ROWS += ("where", "weights", "cluster", "independent_rows")
PER_CONDITION = ("name", "intervention", "unknown_target", "baseline", "fixed", "selected_on", "drop")


Bounds = Mapping[Literal["min", "max"], float]
Targets = Mapping[str, Literal["hard", "soft", "activity"]]


def _key(example: str) -> Any:
    return field(default=None, metadata={"example": example})


@dataclass(frozen=True, eq=False)
class Study:
    """One study. Each parameter is also a key of `[[study]]` in a study file.

    Give one of `data`, `correlations`, `correlation_table`, `statements` and `summary`. Nothing is read until the
    study is used.

    Parameters
    ----------
    data
        A path, a pandas or polars frame, a dict of columns, or a NumPy array.
    name
        By default, the stem of the file.
    correlations, n
        A labelled matrix (a path, a frame, or an array with `names`), and the number of rows behind it, unless
        the file gives that.
    correlation_table
        A path or a frame with the correlations of many papers, in the columns study, n, x, y and r.
    statements
        A path, a frame, or rows of x, y, given, relation and weight.
    summary
        What `summarise` made, or the path of its file.
    intervention
        Each target with "hard", "soft" or "activity"; or "unknown" for an experiment whose target is not known.
    unknown_target
        True if there may be targets besides those named.
    baseline
        A study of the same population, so that shifts between the two are evidence.
    fixed
        Variables of which only one value was sampled.
    selected_on
        The variables that decided who got in, such as the disease of a case-control study.
    rename
        Old names with new ones. The other parameters take either.
    keep, drop
        The only columns to use, and columns to leave out.
    where
        By column, the values that a row must have, or their "min" and "max".
    weights
        The column of sampling weights.
    cluster
        The column, or columns, whose value the rows of one person or other unit share.
    independent_rows
        True to take the rows as independent, even if they repeat or seem to follow one another.
    transform
        "log", "log1p", "sqrt" or "asinh": for all continuous columns, or by column.
    types
        "continuous", "binary", "ordinal" or "categorical": for all columns, or by column. A list of labels is an order.
    missing
        Further codes that mean "not measured": for all columns, or by column. With an empty list, none is guessed.
    recode
        By column, old values with new ones.
    split_by, conditions
        A column whose values name several studies; and by value, what is particular to each.
    names
        The columns of an array, or of a file without a header.
    sheet
        The sheet of a workbook.
    decimal
        "." or ",", for a file in which numbers such as 1,234 leave it open.
    transpose
        True if each row is a variable, named in the first column. False if it only looks so.
    encoding
        That of a text file which is neither Unicode nor Windows-1252, such as "cp1251" or "shift_jis".
    """

    data: Any = field(default=None, repr=False)
    name: str | None = _key('"trial"')
    _: KW_ONLY
    correlations: Any = field(default=None, repr=False)
    n: int | None = _key("164")
    correlation_table: Any = field(default=None, repr=False)
    statements: Any = field(default=None, repr=False)
    summary: Any = field(default=None, repr=False)
    intervention: Targets | Literal["unknown"] | None = _key('{ dose = "hard" } (hard, soft or activity), or "unknown"')
    unknown_target: bool | None = _key("true")
    baseline: str | None = _key('"control"')
    fixed: Sequence[str] | None = _key('["sex"]')
    selected_on: Sequence[str] | None = _key('["disease"]')
    rename: Mapping[str, str] | None = _key('{ trt = "dose" }')
    keep: Sequence[str] | None = _key('["age", "dose"]')
    where: Mapping[str, Bounds | Sequence[Code] | Code] | None = _key('{ age = { min = 20 }, sex = ["female"] }')
    weights: str | None = _key('"survey_weight"')
    cluster: Sequence[str] | str | None = _key('"patient" or ["stratum", "unit"]')
    independent_rows: bool | None = _key("true")
    drop: Sequence[str] | None = _key('["id"]')
    transform: Mapping[str, Transform] | Transform | None = _key(
        '"log" or { income = "log" } (log, log1p, sqrt, asinh or none)'
    )
    types: Mapping[str, ColumnType | Sequence[Code]] | ColumnType | None = _key(
        '{ stage = "categorical" } (continuous, binary, ordinal, categorical, or a list of the labels in order)'
    )
    missing: Mapping[str, Sequence[Code] | Code] | Sequence[Code] | Code | None = _key("{ chol = [0] } or [-9]")
    recode: Mapping[str, Mapping[Code, Code]] | None = _key('{ sex = { 0 = "female", 1 = "male" } }')
    split_by: str | None = _key('"condition"')
    conditions: Mapping[Code, Mapping[str, Any]] | None = _key('{ treated = { intervention = { dose = "hard" } } }')
    names: Sequence[str] | None = _key('["age", "dose"]')
    sheet: str | None = _key('"Sheet2"')
    decimal: Literal[".", ","] | None = _key('","')
    transpose: bool | None = _key("true")
    encoding: str | None = _key('"cp1251"')

    @property
    def paths(self) -> list[Path]:
        sources = (getattr(self, key) for key in SOURCES)
        return [Path(source) for source in sources if isinstance(source, str | os.PathLike)]

    @property
    def source(self) -> tuple[str, Any]:
        """Which of SOURCES is given, and its value. A .json file given as data is a summary."""
        key = next(key for key in SOURCES if getattr(self, key) is not None)
        value = getattr(self, key)
        if not isinstance(value, str | os.PathLike):
            return key, value
        path = Path(os.path.expanduser(value))
        return "summary" if key == "data" and path.suffix.lower() == ".json" else key, path

    def checked(self, place: str) -> "Study":
        """A copy whose values have the shapes above."""
        given = [key for key in SOURCES if getattr(self, key) is not None]
        if len(given) != 1:
            raise InputError(
                f"{place}: found {' and '.join(given) or 'nothing to read'}. Give one of {', '.join(SOURCES)}."
            )
        study = replace(self, **checked_options({key: getattr(self, key) for key in OPTIONS}, place))
        kind = study.source[0]
        needs = dict.fromkeys(FOR_ROWS, "data") | {"n": "correlations"}
        for key, needed in needs.items():
            if getattr(study, key) is not None and kind != needed:
                raise InputError(f"{place}: `{key}` applies to `{needed}`, not to `{kind}`. Leave it out.")
        if study.sheet and not any(path.suffix.lower() in WORKBOOKS for path in study.paths):
            raise InputError(f"{place}: `sheet` applies to a workbook, such as .xlsx. Leave it out.")
        if study.encoding and (kind == "summary" or not study.paths):
            raise InputError(f"{place}: `encoding` applies to a table in a text file. Leave it out.")
        if study.conditions and study.split_by is None:
            raise InputError(f'{place}: `conditions` needs the column that names them. Add split_by = "...".')
        return study


OPTIONS = {part.name: part for part in fields(Study) if part.name not in SOURCES}


def checked_options(options: Mapping[str, Any], place: str, allowed: Sequence[str] = tuple(OPTIONS)) -> dict[str, Any]:
    checked = {}
    for key, value in options.items():
        if key not in allowed:
            raise unknown("key", key, allowed, place)
        if value is None or (type(value) is str and OPTIONS[key].type == str | None and value.strip()):
            checked[key] = value  # a plain name is not worth loading pydantic for
            continue
        if isinstance(value, set | frozenset) or hasattr(value, "tolist"):
            value = sorted(value) if isinstance(value, set | frozenset) else value.tolist()
        try:
            checked[key] = _validator(key).validate_python(
                [value]
                if key in ("keep", "drop", "fixed", "selected_on", "cluster") and isinstance(value, str)
                else value
            )
        except ValueError:
            example = OPTIONS[key].metadata["example"]
            raise InputError(f"{place}: `{key}` cannot be {value!r}. Write it as {key} = {example}.") from None
    return checked


@cache
def _validator(key: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    shape: Any = OPTIONS[key].type
    return TypeAdapter(shape, config=ConfigDict(coerce_numbers_to_str=True, str_min_length=1))
