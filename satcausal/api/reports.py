"""Answers about a result: plain data that prints as text and can be saved."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from satcausal.core.saving import Answer, Format
from satcausal.records.conflicts import Clash, Disagreement
from satcausal.records.explanation import Reason
from satcausal.records.record import Record
from satcausal.records.result_file import FORMAT, plain
from satcausal.records.stability import Stability
from satcausal.views.conflicts import conflicts_text
from satcausal.views.explanation import explanation_text
from satcausal.views.stability import stability_text


class Report(Answer, ABC):
    formats: ClassVar = {
        ".json": Format(lambda it: json.dumps({"format": FORMAT} | it._stored(), ensure_ascii=False, indent=1) + "\n"),
        ".txt": Format(lambda it: it.text(whole=True) + "\n"),
    }

    @abstractmethod
    def text(self, *, whole: bool = False) -> str:
        """Long lists are cut short unless `whole`."""

    @abstractmethod
    def _stored(self) -> dict[str, Any]: ...

    def __repr__(self) -> str:
        return self.text()


class Explanation(Report):
    """`reasons` has one `Reason` for each claim. The other attributes are the first one's."""

    def __init__(self, record: Record, reasons: Sequence[Reason]) -> None:
        self._record, self.reasons = record, list(reasons)
        first = reasons[0]
        self.probability = first.probability
        self.status, self.findings, self.minimal, self.support = (
            first.status,
            first.findings,
            first.minimal,
            first.support,
        )

    def text(self, *, whole: bool = False) -> str:
        return explanation_text(self._record, self.reasons, whole=whole)

    def _stored(self) -> dict[str, Any]:
        return {"reasons": plain(self.reasons)}


class ConflictReport(Report):
    """`groups` has the clashes by likely cause, `studies` the table of disagreement, and `differences` the effects
    whose sign or size differs between studies. What matters most is first."""

    def __init__(self, record: Record, found: Disagreement) -> None:
        self._record, self._found = record, found
        self.groups, self.studies, self.differences = found.groups, found.studies, found.differences

    @property
    def clashes(self) -> list[Clash]:
        return [clash for group in self.groups for clash in group.clashes]

    def text(self, *, whole: bool = False) -> str:
        return conflicts_text(self._record, self._found, whole=whole)

    def _stored(self) -> dict[str, Any]:
        return plain(self._found)


class StabilityReport(Report):
    """`claims` says how often each claim recurred, and `left_out` what changes without each study."""

    def __init__(self, found: Stability) -> None:
        self.record = found
        self.claims, self.left_out, self.complete, self.notes = (
            found.claims,
            found.left_out,
            found.complete,
            found.notes,
        )

    def text(self, *, whole: bool = False) -> str:
        return stability_text(self.record, whole=whole)

    def _stored(self) -> dict[str, Any]:
        return plain(self.record)
