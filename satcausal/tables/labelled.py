"""Stata and SPSS files, which keep codes and their labels apart."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from satcausal.core.phrases import listed
from satcausal.tables import limits
from satcausal.tables.cells import label_of
from satcausal.tables.frames import sheet_of_columns
from satcausal.tables.sheet import Sheet
from satcausal.tables.table import FEW

LABELLED = {".dta": "read_dta", ".sav": "read_sav", ".zsav": "read_sav"}

_NO_ANSWER = re.compile(
    r"\b(refus(ed|al)|declined?|missing|unknown|skip(ped)?|inap(plicable)?|dk|n/?a|no (answer|response|opinion)"
    r"|(do not|don.?t) know|can.?t choose|does not apply|prefer not"
    r"|not (applicable|answered|asked|ascertained|stated))\b",
    re.IGNORECASE,
)
_USUAL_CODE = re.compile(r"-\d+|9+[5-9]|77+|88+")


def read_labelled(path: Path, names: Sequence[str] | None, decimal: str | None) -> Sheet:
    """A column is of labels only if each of its values has one. SPSS also says which are ordered."""
    import pyreadstat

    read = getattr(pyreadstat, LABELLED[path.suffix.lower()])
    _, about = read(str(path), metadataonly=True, output_format="dict")
    limits.check_shape(str(path), about.number_rows or 0, about.number_columns)
    columns, about = read(str(path), output_format="dict")
    position = {name: column for column, name in enumerate(columns)}
    orders, blanked = {}, []
    for name, labels in about.variable_value_labels.items():
        seen = {value for value in columns[name] if value is not None and value == value}
        ordered = about.variable_measure.get(name) in ("ordinal", "scale")
        coded = {code: label for code, label in labels.items() if not isinstance(code, str)}  # not Stata's .a
        no_answers = _no_answers(coded, seen - labels.keys(), ordered) if coded else set()
        blanked += [f"{label_of(code)} ({labels[code]}) in {name}" for code in sorted(no_answers & seen)]
        values = [None if value in no_answers else value for value in columns[name]]
        if seen <= labels.keys():
            values = [labels.get(value) for value in values]
            if ordered and coded:
                orders[position[name]] = tuple(coded[code] for code in sorted(coded.keys() - no_answers))
        columns[name] = values
    sheet = sheet_of_columns(list(columns), list(columns.values()), str(path), names, decimal)
    sheet.orders |= orders
    if blanked:
        sheet.notes.append(f"{path}: read as missing, by its label: {listed(blanked, most=10)}.")
    return sheet


def _no_answers(labels: Mapping[float, str], unlabelled: set[Any], ordered: bool) -> set[float]:
    """The codes outside the range of the answers whose labels say that there was none.

    Among measurements, a label in any language will do on a usual code, unless it is a bound such as "99 or more".
    Among unordered categories "Refused" may be an answer, so there its code must stand apart.
    """
    suspects = {code for code, label in labels.items() if _NO_ANSWER.search(label)}
    if len(unlabelled) > FEW:
        usual = (code for code in labels if _USUAL_CODE.fullmatch(label_of(code)))
        suspects |= {code for code in usual if not re.search(r"\d", labels[code].removeprefix(label_of(code) + "."))}
    answers = unlabelled | labels.keys() - suspects
    if not answers:
        return set()
    margin = 0 if ordered or unlabelled else 1
    low, high = min(answers), max(answers)
    return {code for code in suspects if code < max(low - margin, min(low, 0)) or code > high + margin}
