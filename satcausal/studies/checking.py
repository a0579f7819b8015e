"""Looking the studies over before a run."""

from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

import numpy as np

from satcausal.records.checkup import Checkup, Flag, StudyOverview
from satcausal.studies.concerns import KINDS, MINOR, concerns, unlinked_groups
from satcausal.studies.design import kind_of_reason
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.studies.reversals import reversed_columns
from satcausal.tables.table import Correlations, Table


def look_over(loaded: StudySet, test_for: Callable[[Table | Correlations], tuple[str, str]]) -> Checkup:
    """`test_for` names the test that a run would pick, and says why."""
    types = dict.fromkeys(loaded.variables, "")
    for study in loaded.studies:
        if isinstance(study.data, Table):
            types.update(zip(study.data.names, study.data.types, strict=True))
    flags = [
        Flag(*found, *KINDS[found.kind], found.kind not in MINOR) for found in concerns(loaded.studies, minor=True)
    ]
    chosen = {study.name: test_for(study.data) for study in loaded.studies if study.data is not None}
    flags += [
        Flag("curves", (), (name,), f"in {name}, {reason.rpartition('; ')[2]}", *KINDS["curves"], False)
        for name, (test, reason) in chosen.items()
        if "+" in test
    ]
    flags[:0] = [Flag("reversed", *found, *KINDS["reversed"], True) for found in reversed_columns(loaded.studies)]
    overviews = [_overview(study, chosen[study.name][0] if study.name in chosen else None) for study in loaded.studies]
    return Checkup(overviews, types, _apart(loaded), unlinked_groups(loaded.studies), flags, list(loaded.guesses))


def _overview(study: PreparedStudy, test: str | None) -> StudyOverview:
    data = study.data
    rows = complete = None if data is None else data.rows
    usable: dict[str, int | None] = dict.fromkeys(study.measured, rows)
    if isinstance(data, Table):
        present = ~np.isnan(data.values)
        usable, complete = (
            dict(zip(data.names, present.sum(axis=0).tolist(), strict=True)),
            int(present.all(axis=1).sum()),
        )
    untested = dict.fromkeys(study.constant, "constant") | dict.fromkeys(study.fixed, "fixed")
    untested |= {name: kind_of_reason(reason) for name, reason in study.left_out.items()}
    design = [f"{name} ({kind})" for name, kind in study.intervention.items()]
    design += ["unknown target"] * study.unknown_target + [f"{name} fixed" for name in study.fixed]
    design += [f"selected on {name}" for name in study.selected_on]
    design += [f"baseline {study.baseline}"] if study.baseline else []
    design += [f"{len(study.statements):,} statements"] if data is None else []
    return StudyOverview(study.name, rows, complete, test, ", ".join(design) or "observed", usable, untested)


def _apart(loaded: StudySet) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Variables measured in the same studies go together, which keeps millions of pairs short."""
    where: dict[str, int] = defaultdict(int)
    for number, study in enumerate(loaded.studies):
        for name in study.measured:
            where[name] |= 1 << number
    groups: dict[int, list[str]] = defaultdict(list)
    for name in sorted(where):
        groups[where[name]].append(name)
    return [
        (tuple(groups[first]), tuple(groups[second])) for first, second in combinations(groups, 2) if not first & second
    ]
