"""What looks wrong in the studies, in sentences for the user."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from satcausal.core.phrases import few_of, listed
from satcausal.core.similar_names import similar_names
from satcausal.studies.design import EMPTY, kind_of_reason
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.identifiers import could_count_days, could_count_seconds, is_sampling_weight, may_be_dates
from satcausal.tables.table import Table
from satcausal.tables.value_checks import (
    label_differences,
    mostly_missing,
    piles,
    respelt_labels,
    scale_differences,
    skewed,
)


class Kind(NamedTuple):
    heading: str
    remedy: str = ""


_AS_GIVEN = "To test a column as it stands, give it an empty list under `missing`."
_INDEPENDENT = "If each row is a case by itself, say `independent_rows = true`."
KINDS = {
    "set aside": Kind("Set aside", "Numbers or labels are tested all the same if `types` names them."),
    "constant": Kind(
        "Constant, so not tested",
        "Claims hold whether it was held fixed or not recorded; say which with `fixed` or `drop`.",
    ),
    "collinear": Kind("Collinear, so not tested", "To choose another, `drop` it."),
    "missing code": Kind("Read as missing, like a code for no answer", _AS_GIVEN),
    "outlier": Kind("Read as missing, being far from all other values", _AS_GIVEN),
    "categories": Kind(
        "Numbers read as categories, by their heading or since other columns jump about from one to the next",
        "To overrule that, call it ordinal or continuous under `types`.",
    ),
    "series": Kind(
        "Tested though it counts the rows, since other columns follow it", "If it is no variable, `drop` it."
    ),
    "duplicates": Kind("Left out as copies of other rows", _INDEPENDENT),
    "imputations": Kind("Left out as further imputations", f"The imputed cells are read as missing. {_INDEPENDENT}"),
    "clusters": Kind(
        "Rows that belong together", f"The tests allow for it. Name other groups with `cluster`. {_INDEPENDENT}"
    ),
    "waves": Kind("The same people as in other studies", f"What they repeat is not counted twice. {_INDEPENDENT}"),
    "filtered": Kind(
        "Series in which each row follows from the last",
        f"What earlier rows foretell was taken out, so effects that take more than one row do not show. {_INDEPENDENT}",
    ),
    "serial": Kind("Rows that follow one another", f"The tests allow for it. {_INDEPENDENT}"),
    "weights": Kind("Weights"),
    "date": Kind("Perhaps dates saved as numbers, but tested as amounts", "If so, `drop` it."),
    "weight": Kind(
        "Perhaps a sampling weight, but tested as a variable", "If so, name it under `weights`, or `drop` it."
    ),
    "pile": Kind("A pile of cases far from the rest", "If that means 'not measured', list it under `missing`."),
    "names": Kind("Names that nearly match", "Nothing was merged; use `rename` where they are one variable."),
    "labels": Kind("Labels that do not match", "Use `recode` where they mean the same."),
    "reversed": Kind(
        "Perhaps coded the other way round", "If so, use `recode`. If not, the studies differ in the sign of an effect."
    ),
    "copied": Kind("Copied columns", "They are not counted twice."),
    "apart": Kind("Studies that share no variable with the rest", "Nothing links them; if names differ, use `rename`."),
    "target": Kind("An unknown target with nothing to compare", "Give it a `baseline` to look for the target."),
    "few rows": Kind("Very few rows", "Most tests there will be undecidable."),
    "mostly missing": Kind("Mostly missing", "Each test uses the rows that are complete for its variables."),
    "empty": Kind("Empty, so not measured"),
    "levels": Kind("Values that differ between studies"),
    "scale": Kind(
        "Scales that differ between studies", "Check the units; only comparisons with a baseline depend on them."
    ),
    "curves": Kind(
        "Curves, changes of spread or wild tails", "The default test allows for them; a linear `test` would not."
    ),
    "skew": Kind("Heavy skew", "The default test copes by using ranks; `transform` may do better."),
}
MINOR = ("levels", "scale", "skew")
"""These change no answer under the default settings, so only `check` looks for them."""
FEW_ROWS = 20
"""With fewer, only a very strong dependence shows."""


class Concern(NamedTuple):
    """`kind` is a key of KINDS."""

    kind: str
    variables: tuple[str, ...]
    studies: tuple[str, ...]
    text: str


def concerns(studies: Sequence[PreparedStudy], minor: bool = False) -> list[Concern]:
    """In the order of KINDS. What holds in several studies is said once."""
    alike: dict[tuple[str, tuple[str, ...], str], list[str]] = defaultdict(list)
    for study in studies:
        for found in _within(study, minor):
            alike[found].append(study.name)
    result = []
    for (kind, variables, text), names in alike.items():
        where = (
            ""
            if len(studies) == 1
            else " in every study"
            if len(names) == len(studies)
            else f" in {listed(names, most=2)}"
        )
        result.append(Concern(kind, variables, tuple(names), text + where))
    if len(studies) > 1:
        result += _between(studies, minor)
    return sorted(result, key=lambda concern: (list(KINDS).index(concern.kind), concern.variables))


def _within(study: PreparedStudy, minor: bool) -> Iterator[tuple[str, tuple[str, ...], str]]:
    for name, reason in study.left_out.items():
        yield kind_of_reason(reason), (name,), name if reason == EMPTY else f"{name} ({reason})"
    yield from (("constant", (name,), name) for name in study.constant)
    if study.data is not None and study.data.rows < FEW_ROWS:
        yield "few rows", (), f"{study.data.rows} rows"
    yield from study.mended
    if isinstance(study.data, Table):
        for column in np.flatnonzero(may_be_dates(study.data.values)):
            if could_count_days(values := study.data.values[:, column]) or could_count_seconds(values):
                yield "date", (study.data.names[column],), study.data.names[column]
        yield from (("weight", (name,), name) for name in study.data.names if is_sampling_weight(name))
        for name, value, count in piles(study.data):
            if name not in study.intervention:
                yield "pile", (name,), f"{name} is {value:g} in {count:,} of {study.data.rows:,} rows"
        for name, labels in respelt_labels(study.data):
            yield "labels", (name,), f"{name} has {few_of([repr(label) for label in labels])}"
        yield from (("mostly missing", (name,), name) for name in mostly_missing(study.data))
        yield from (("skew", (name,), name) for name in (skewed(study.data) if minor else ()))


def _between(studies: Sequence[PreparedStudy], minor: bool) -> Iterator[Concern]:
    studies_of: dict[str, set[str]] = defaultdict(set)
    for study in studies:
        for name in (*study.measured, *study.constant, *study.fixed, *study.left_out):
            studies_of[name].add(study.name)
        for source, names in study.copied.items():
            yield Concern("copied", names, (study.name, source), f"{few_of(names)} of {study.name}, from {source}")
        if study.unknown_target and study.baseline is None:
            yield Concern("target", (), (study.name,), study.name)
    for a, b in similar_names(studies_of):
        first, second = sorted(studies_of[a]), sorted(studies_of[b])
        yield Concern(
            "names", (a, b), (*first, *second), f"{a} ({listed(first, most=1)}) and {b} ({listed(second, most=1)})"
        )
    for group in unlinked_groups(studies)[1:]:
        yield Concern("apart", (), group, few_of(group))
    tables = {study.name: study.data for study in studies if isinstance(study.data, Table)}
    targets = {(study.name, name) for study in studies for name in study.intervention}
    for name, pair, text, clash in label_differences(tables, targets, minor):
        yield Concern("labels" if clash else "levels", (name,), pair, text)
    for name, pair, text in scale_differences(tables, targets) if minor else ():
        yield Concern("scale", (name,), pair, text)


def unlinked_groups(studies: Sequence[PreparedStudy]) -> list[tuple[str, ...]]:
    """The studies, in groups that shared variables link, the largest first."""
    groups: list[tuple[set[str], list[str]]] = []
    for study in studies:
        variables, names = set(study.measured), [study.name]
        for group in [group for group in groups if not group[0].isdisjoint(study.measured)]:
            groups.remove(group)
            variables, names = variables | group[0], names + group[1]
        groups.append((variables, names))
    return sorted((tuple(sorted(names)) for _, names in groups), key=lambda names: (-len(names), names))


def briefly(found: Iterable[Concern], most: int = 4) -> Iterator[str]:
    """One note for each kind."""
    for kind, group in groupby(found, key=lambda concern: concern.kind):
        texts = [concern.text for concern in group]
        if len(texts) > most + 1:
            texts[most:] = [f"and {len(texts) - most:,} more, which `satcausal check` lists"]
        yield f"{KINDS[kind].heading}: {'; '.join(texts)}. {KINDS[kind].remedy}".rstrip()
