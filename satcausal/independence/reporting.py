"""What a result says of its tests: what they assume of the data, and their statistics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from satcausal.core.options import Testing
from satcausal.core.phrases import few_of
from satcausal.independence.base import IndependenceTest, Verdict
from satcausal.independence.choose import WHERE_BENT, study_test
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Table

_SMOOTH = "an effect shows in the level or the spread, by a smooth curve or a product of two causes"
SHAPES = {
    "fisher-z": "effects are linear",
    "rank": "effects are linear after some monotone change of each scale",
    "mixed": "effects add up, in the values or in the log odds",
    "nonlinear": _SMOOTH,
}


def assumed_shapes(tests: Iterable[str | None]) -> list[str]:
    shapes = {_SMOOTH if name.endswith(WHERE_BENT) else SHAPES.get(name) for name in filter(None, tests)}
    return [f"For the tests, {shape}." for shape in sorted(filter(None, shapes))]


def assumed(studies: Sequence[PreparedStudy], tests: Iterable[str | None]) -> list[str]:
    """Sentences on the data, for these studies and the names of their tests."""
    tables = {study.name: study.data for study in studies if isinstance(study.data, Table)}
    if not any(study.data is not None for study in studies):
        return []
    sentences = assumed_shapes(tests)
    filtered = {study.name for study in studies if any(each.kind == "filtered" for each in study.mended)}
    related = filtered | {name for name, table in tables.items() if table.clusters is not None or table.serial}
    sentences.append(
        f"Rows are independent{', apart from what the notes say' if related else ''}, and measured without error."
    )
    if filtered:
        sentences.append(f"In {few_of(sorted(filtered))}, effects take no longer than one row.")
    if patchy := sorted(name for name, table in tables.items() if table.gaps.any()):
        where = f" in {few_of(patchy)}" if len(studies) > 1 else ""
        sentences.append(f"Whether a value is missing{where} does not depend on the variables being tested.")
    return sentences


@dataclass
class Retester:
    """Runs a test of a finished run again, so that no run has to keep the statistics of millions."""

    studies: Sequence[PreparedStudy]
    testing: Testing
    _opened: dict[str, tuple[IndependenceTest, dict[str, int]]] = field(default_factory=dict)

    def __call__(self, study: str, x: str, y: str, given: Sequence[str]) -> Verdict | None:
        """None unless that study has data on all these variables."""
        if study not in self._opened:
            prepared = next((each for each in self.studies if each.name == study and each.data is not None), None)
            if prepared is None:
                return None
            test = study_test(prepared, self.testing)
            self._opened[study] = test, {name: place for place, name in enumerate(test.names)}
        test, place = self._opened[study]
        if not place.keys() >= {x, y, *given}:
            return None
        return test(place[x], place[y], [place[name] for name in given])
