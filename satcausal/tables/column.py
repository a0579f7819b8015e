"""One column of a sheet, whose cells may be numbers or texts."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from satcausal.core.errors import InputError
from satcausal.tables import identifiers
from satcausal.tables.cells import SIGNS, label_of, number
from satcausal.tables.sheet import NO_TEXT, Sheet, Texts
from satcausal.tables.study import Code
from satcausal.tables.table import FEW, ColumnType, distinct_values

_BAND = re.compile(r"\d+ ?(\+|[-–] ?\d+|or more)")
_MEASUREMENT = re.compile(r"[<>≤≥~]? ?-?\d+([.,]\d+\D{0,8}| \D{1,8}|[a-zµ°]{1,4})?")
ANSWERS: dict[str, Code] = {"yes": "yes", "no": "no", "true": 1.0, "false": 0.0}


def cell_value(code: Code) -> Code:
    """What a cell that holds this code was read as."""
    found = number(code) if isinstance(code, str) else float(code)
    return label_of(code) if found is None else found


class Column:
    """Row by row, either `numbers` has a value, or `codes` points to a text, or the cell is missing."""

    def __init__(self, sheet: Sheet, position: int, name: str) -> None:
        self.sheet, self.position, self.name = sheet, position, name
        self.numbers = sheet.numbers[:, position]
        self.codes, self._texts = sheet.texts.get(position) or Texts(np.full(len(self.numbers), NO_TEXT, np.int32), [])
        self.labels = list(self._texts)
        self.altered = False
        for sign, companion in SIGNS.items():
            if sign in self.labels and not any(label.startswith(companion) for label in self.labels):
                self.replace({sign: np.nan})
        if self.labels and all(label.lower() in ANSWERS for label in self.labels):
            spellings = {label.lower() for label in self.labels}
            if len(spellings) < len(self.labels) or spellings <= {"true", "false"}:
                self.replace({label: ANSWERS[label.lower()] for label in self.labels})

    def holds(self, value: Code) -> np.ndarray:
        """Which rows do."""
        if isinstance(value, str):
            return self.codes == (self._texts.index(value) if value in self._texts else len(self._texts))
        return self.numbers == value

    def as_written(self) -> np.ndarray:
        """The numbers, or if any cell is text, all as text."""
        if not self.labels:
            return self.numbers
        return np.where(self.codes == NO_TEXT, self.numbers.astype(str), np.array(self._texts)[self.codes])

    def replace(self, changes: Mapping[Code, Code]) -> None:
        if not changes:
            return
        numbers, codes, texts = self.numbers.copy(), self.codes.copy(), list(self._texts)
        for old, new in ((cell_value(old), cell_value(new)) for old, new in changes.items()):
            rows = self.holds(old)
            if isinstance(new, str):
                texts += [] if new in texts else [new]
                numbers[rows], codes[rows] = np.nan, texts.index(new)
            else:
                numbers[rows], codes[rows] = new, NO_TEXT
        self.numbers, self.codes, self._texts, self.altered = numbers, codes, texts, True
        self.labels = [texts[code] for code in np.unique(codes[codes != NO_TEXT])]

    def _counts(self) -> tuple[int, int]:
        return int(np.count_nonzero(~np.isnan(self.numbers))), int(np.count_nonzero(self.codes != NO_TEXT))

    def _is_numeric(self) -> bool:
        numbers, texts = self._counts()
        with_units = len(self.labels) > FEW and all(map(_MEASUREMENT.fullmatch, self.labels[:50]))
        return with_units or numbers >= texts or len(distinct_values(self.numbers)) > max(FEW, len(self.labels))

    def reason_to_set_aside(self, suspect: bool) -> str | None:
        if not self.labels:
            return identifiers.reason_for_numbers(self.name, self.numbers) if suspect else None
        labels = self.labels + [label_of(value) for value in distinct_values(self.numbers).tolist() if suspect]
        return identifiers.reason_for_labels(self.name, labels, sum(self._counts()), self._is_numeric())

    def as_labels(self, declared: ColumnType | None, order: Sequence[str] | None) -> tuple[np.ndarray, tuple[str, ...]]:
        """Positions in the sorted labels, and those labels."""
        distinct = distinct_values(self.numbers)
        bands = len(distinct) <= FEW and all(map(_BAND.fullmatch, self.labels))
        if declared == "continuous" or (declared is None and not bands and self._is_numeric()):
            row = int(np.argmax(self.codes != NO_TEXT))
            text = self._texts[self.codes[row]]
            raise InputError(
                f"{self.sheet.cell(row, self.position)}: {text[:60]!r} is text in a column of numbers. Correct it, "
                f'or in a study file add missing = {{ "{self.name}" = ["{text[:60]}"] }} '
                f'or types = {{ "{self.name}" = "categorical" }}.'
            )
        written = [label_of(value) for value in distinct.tolist()]
        levels = tuple(sorted({*self.labels, *written}))
        code_of = {label: code for code, label in enumerate(levels)}
        values = np.array([code_of.get(text, np.nan) for text in self._texts] + [np.nan])[self.codes]
        rows = ~np.isnan(self.numbers)
        values[rows] = np.array([code_of[label] for label in written])[np.searchsorted(distinct, self.numbers[rows])]
        for label in levels if order else ():
            if order and label not in order:
                raise InputError(
                    f"{self.sheet.cell(int(np.argmax(values == code_of[label])), self.position)}: {label!r} is not "
                    f"in the order given ({', '.join(order)}). Add it to `types`, or to `missing`."
                )
        return values, levels
