"""Invariant causal prediction (Peters, Bühlmann and Meinshausen, JRSS B 78, 2016).

Given its direct causes, the target follows the same law in every study that did not act on it. So the true set is
seldom rejected, and what all sets that are not rejected share is seldom anything but causes.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from satcausal import __version__
from satcausal.core.errors import InputError, known_names, unknown
from satcausal.core.options import Testing
from satcausal.core.phrases import few_of
from satcausal.core.run import Run
from satcausal.independence.choose import open_test
from satcausal.independence.shift import ShiftTest
from satcausal.learners.local.grow_shrink import iamb
from satcausal.learners.local.search import LocalSearch
from satcausal.records.local import InvariantCauses
from satcausal.studies.contrast import comparable_columns
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Correlations, Table

UNSCREENED, MOST_CANDIDATES = 10, 20
"""Each candidate doubles the sets. Past the first number they are screened, unless a list is given."""
Data = Table | Correlations


def find_invariant_causes(
    studies: StudySet, target: str, alpha: float, candidates: Sequence[str] | None, run: Run
) -> InvariantCauses:
    if target not in studies.variables:
        raise unknown("variable", target, studies.variables, "target")
    if studies.knowledge:
        raise InputError("Invariant causes cannot honour [knowledge]. Leave it out, and give `candidates`.")
    notes = list(studies.notes)
    used, (reference, *others) = _comparable(studies.studies, target, notes)
    shared = set.intersection(*({*comparable_columns(reference, other)} for other in others))
    shared -= {name for study in used for names in study.copied.values() for name in names} | {target}
    if candidates is None:
        if unshared := sorted({*studies.variables} - shared - {target}):
            notes.append(
                f"Not every study has {few_of(unshared)}. If a direct cause is among them, those found may be indirect."
            )
        names = _screened([reference, *others], target, sorted(shared), run, notes)
    else:
        names = _checked(candidates, shared, studies.variables)
    tests = [ShiftTest(reference, other, [*names, target]) for other in others]
    log_ps: dict[tuple[int, ...], float] = {}
    common: set[int] | None = None
    complete = True
    for given in _subsets(len(names)):
        if common is not None and common.issubset(given):
            continue  # whether or not it is rejected, what the sets share stays the same
        if not (complete := not run.expired):
            break
        run.report("Testing sets", len(log_ps), 2 ** len(names))
        # An undecidable test rejects nothing.
        decided = [log_p for test in tests if not math.isnan(log_p := test(len(names), given).log_p)]
        log_ps[given] = min(0, min(decided, default=0) + math.log(len(tests)))
        if log_ps[given] >= math.log(alpha):
            common = set(given) if common is None else common & set(given)
    if not complete:
        notes.append("The time ran out. An untried set might do without any variable, so none is claimed.")
    elif common is None:
        notes.append(
            f"No set makes {target} follow the same law in all studies, so nothing is claimed. A study may act on it "
            "or measure it differently, or a cause may be hidden."
        )
    elif not common:
        notes.append("No variable is needed by every set that fits. That does not show that there is no cause.")
    found = sorted(common) if common and complete else []
    return InvariantCauses(
        method="icp",
        target=target,
        variables=[names[place] for place in found],
        p_values={names[v]: math.exp(max(p for given, p in log_ps.items() if v not in given)) for v in found},
        candidates=names,
        studies=[study.name for study in used],
        fits=common is not None or (None if not complete else False),
        complete=complete,
        tests=sum(test.count for test in tests),
        seconds=round(run.seconds, 3),
        settings={"test": "shift", "alpha": alpha} | run.limits,
        version=__version__,
        notes=notes,
    )


def _comparable(
    studies: Sequence[PreparedStudy], target: str, notes: list[str]
) -> tuple[list[PreparedStudy], list[Data]]:
    """The studies that can be used, and their data with the largest first."""
    used, data = [], []
    for study in studies:
        if target in study.intervention or "activity" in study.intervention.values():
            notes.append(f"{study.name} is left out, since its intervention may change how {target} comes about.")
        elif study.selected_on:
            notes.append(f"{study.name} is left out, since its selection may change how {target} seems to come about.")
        elif study.data is None or target not in comparable_columns(study.data, study.data):
            notes.append(f"{study.name} is left out, since it has no unweighted rows or means of {target}.")
        else:
            used.append(study)
            data.append(study.data)
    data.sort(key=lambda each: -each.rows)
    if len(used) < 2 or not all(target in comparable_columns(data[0], other) for other in data):
        raise InputError(
            f"Invariant causes need two studies or more that can be compared on {target!r} and did not act on it. "
            "Give tables with that column, or split one by `split_by`."
        )
    return used, data


def _screened(data: Sequence[Data], target: str, shared: list[str], run: Run, notes: list[str]) -> list[str]:
    """A variable in many studies' blankets comes before one that chance put in a few."""
    if len(shared) <= UNSCREENED:
        return shared
    votes = Counter[str]()
    for each in data:
        test = open_test(part := each.select([*shared, target]), Testing(), screening=True, targets=[target])
        members = iamb(LocalSearch(test, run, data=part), len(shared)).variables
        votes.update({shared[member]: 1 + 1 / (len(data) * (2 + rank)) for rank, member in enumerate(members)})
    kept = sorted(sorted(votes, key=lambda name: (-votes[name], name))[:UNSCREENED])
    notes.append(f"Of {len(shared):,} variables, only those that best predict {target} were tried: {few_of(kept)}.")
    return kept


def _checked(candidates: Sequence[str], shared: set[str], variables: Sequence[str]) -> list[str]:
    for name in (given := known_names("variable", candidates, variables, "candidates")):
        if name not in shared:
            raise InputError(f"candidates: {name!r} is the target, or not in every study. Leave it out.")
    if len(names := sorted(shared.intersection(given))) > MOST_CANDIDATES:
        raise InputError(f"candidates: {len(names)} make too many sets. Give at most {MOST_CANDIDATES}.")
    return names


def _subsets(count: int) -> Iterator[tuple[int, ...]]:
    return chain.from_iterable(combinations(range(count), size) for size in range(count + 1))
