"""Refusing what cannot fit, before anything is tested or grounded."""

import math
from typing import NamedTuple

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.studies.prepared import StudySet

MOST_VARIABLES = 16
MOST_STATEMENTS = 200_000
MOST_RULES = 1_500_000
"""Ground rules. One study of ten variables, with every conditioning set, just fits."""
DEFAULT_SECONDS = 600.0
QUERY_SECONDS = 60.0


class Size(NamedTuple):
    statements: int
    rules: int

    @property
    def fits(self) -> bool:
        return self.statements <= MOST_STATEMENTS and self.rules <= MOST_RULES


def timed(run: Run, seconds: float) -> Run:
    """These searches can take any time, and clingo's is beyond the meter, so they have a time limit by default."""
    return run if run.is_timed else Run(seconds * run.effort, run.report, run.effort)


def check_size(method: str, studies: StudySet, max_depth: int | None) -> None:
    size = len(studies.variables)
    others = "Use the method 'combine', or 'asp' with evidence 'findings', or drop variables"
    if size > MOST_VARIABLES:
        raise InputError(
            f"The studies have {size} variables, and {method!r} takes statements about {MOST_VARIABLES} at most. "
            f"{others}."
        )
    if not (estimate := estimate_size(studies, max_depth)).fits:
        depths = [depth for depth in range(size) if estimate_size(studies, depth).fits]
        shallower = f", or set max_depth to {depths[-1]} or less" if depths else ""
        raise InputError(
            f"These {size} variables would give {estimate.statements:,} statements and about {estimate.rules:,} rules, "
            f"and {method!r} has room for {MOST_STATEMENTS:,} and {MOST_RULES:,}. {others}{shallower}."
        )


def estimate_size(studies: StudySet, max_depth: int | None) -> Size:
    """Each start and conditioning set in a regime has its own walk, with a rule for each pair and kind of edge."""
    statements = 0
    reported: set[object] = set()
    tested: dict[object, int] = {}
    for study in studies.studies:
        regime, size = (study.cut, study.fixed, study.constant and study.name), len(study.measured)
        depths = range(size - 1)[: None if max_depth is None else max_depth + 1]
        if study.data is None:
            walks = [(regime, min(x, y), given) for x, y, given, _, _ in study.statements if len(given) in depths]
            statements += len(walks)
            reported.update(walks)
        else:
            statements += sum(math.comb(size, 2) * math.comb(size - 2, depth) for depth in depths)
            tested[regime, study.measured] = sum(math.comb(size, depth) * (size - depth - 1) for depth in depths)
    return Size(statements, 3 * len(studies.variables) ** 2 * (len(reported) + sum(tested.values())))
