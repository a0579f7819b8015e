"""The table of tests, and the one place that picks and makes one."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.options import DEFAULT_ALPHA, Testing
from satcausal.core.phrases import few_of
from satcausal.independence.ait import argue_with
from satcausal.independence.base import IndependenceTest
from satcausal.independence.bends import Bends, WhereBent, find_bends
from satcausal.independence.discounted import Discounted
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, ChiSquare, GSquare
from satcausal.independence.discrete_screen import ScreeningGSquare
from satcausal.independence.gaps import minding_gaps
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.gaussian_wide import WideFisherZ
from satcausal.independence.information import MutualInformation
from satcausal.independence.mixed import MixedTest
from satcausal.independence.nonlinear import NonlinearTest
from satcausal.independence.rank import RankTest, columns_needing_ranks
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table, distinct_values

CORRELATION_TESTS: dict[str, type[IndependenceTest]] = {"fisher-z": FisherZ, "rank": RankTest}
DISCRETE_TESTS: dict[str, type[IndependenceTest]] = {
    "g2": GSquare,
    "chi2": ChiSquare,
    "mutual-information": MutualInformation,
}
TESTS: dict[str, type[IndependenceTest]] = {**CORRELATION_TESTS, **DISCRETE_TESTS, "mixed": MixedTest}
WHERE_BENT = "+nonlinear"
"""After the name of a linear test, this hands the questions that it would get wrong to the nonlinear one."""
TESTS |= {"nonlinear": NonlinearTest} | {name + WHERE_BENT: TESTS[name] for name in (*CORRELATION_TESTS, "mixed")}

WIDE = 256
"""With more columns than this, screening builds no matrix of all pairs."""
LONG_SCALE = 5
"""An ordinal column with this many levels makes whole tables too sparse to test."""
MOST_CODES = 25
"""A discrete test that is asked for by name reads this many distinct whole numbers as codes, whatever their type."""


class Choice(NamedTuple):
    test: str
    reason: str


def choose_test(data: Table | Correlations) -> Choice:
    """What "auto" picks for one data set, and why."""
    return _choice(_ready(data, "choose_test"))[0]


def _ready(data: object, function: str) -> Table | Correlations:
    """Loading may set columns aside, which would shift the positions that a test is asked about."""
    if not isinstance(data, Table | Correlations):
        raise InputError(
            f"{function} needs a Table, but got {type(data).__name__}. Give Table(names, values, types), with a name "
            'and a type such as "continuous" or "binary" for each column of the array of values. Data frames and '
            "files go to learn and integrate."
        )
    return data


def _choice(data: Table | Correlations, around: Sequence[int] | None = None) -> tuple[Choice, Bends | None]:
    if isinstance(data, Correlations):
        return Choice("fisher-z", "the study is a correlation matrix"), None
    if data.weights is not None or data.clusters is not None or data.serial:
        return Choice("nonlinear", "the rows are weighted, or not independent"), None
    ranked = columns_needing_ranks(data)
    linear = _linear_choice(data, ranked)
    if "continuous" not in data.types or not (bends := _bends(data, linear.test, ranked, around)):
        return linear, None
    named = few_of(sorted(data.names[column] for column in bends.columns))
    return Choice(linear.test + WHERE_BENT, f"{linear.reason}; straight lines do not fit {named}"), bends


def _bends(data: Table, linear: str, ranked: list[int], around: Sequence[int] | None) -> Bends:
    return find_bends(data, {"fisher-z": [], "rank": list(range(len(data.names))), "mixed": ranked}[linear], around)


def _linear_choice(data: Table, ranked: list[int]) -> Choice:
    continuous = data.types.count("continuous")
    if not continuous:
        if 2 * sum(map(_is_long_scale, data.types, data.values.T)) > len(data.types):
            return Choice("mixed", "most columns are ordinal with five levels or more, too many for whole tables")
        return Choice("g2", "all columns are discrete")
    skewed = sorted(data.names[column] for column in ranked)
    named = few_of(skewed)
    if continuous < len(data.types):
        ranks = f"; ranks stand in for the heavily skewed {named}" if skewed else ""
        return Choice(
            "mixed", f"the columns are {continuous} continuous and {len(data.types) - continuous} discrete{ranks}"
        )
    if skewed:
        return Choice("rank", f"all columns are continuous, with heavy skew in {named}")
    return Choice("fisher-z", "all columns are continuous")


def make_test(
    data: Table | Correlations,
    test: str | type[IndependenceTest] = "auto",
    alpha: float = DEFAULT_ALPHA,
    min_rows_per_cell: float | None = None,
    argue: bool | str = False,
) -> IndependenceTest:
    """The test for one data set. Its `name` says what "auto" picked, and `choose_test` says why.

    `argue` wraps it in argumentation: "approximate" (or True), "top-down" or "exact".
    """
    testing = Testing(test, alpha, min_rows_per_cell=min_rows_per_cell, argue=argue)
    return open_test(_ready(data, "make_test"), testing)


def open_test(
    data: Table | Correlations, testing: Testing, *, screening: bool = False, targets: Sequence[str] = ()
) -> IndependenceTest:
    """With `screening` the answers are the same, by means that suit many variables tested against one.

    In a wide table, bends are then looked for only between the `targets` and the rest.
    """
    is_wide = screening and len(data.names) > WIDE
    around = [place for place, name in enumerate(data.names) if name in targets] if is_wide and targets else None
    name, bends = testing.test, None
    if name == "auto":
        (name, _), bends = _choice(data, around)
    kind = _class_for(data, name)
    is_joined = isinstance(name, str) and name.endswith(WHERE_BENT)
    rows = DEFAULT_ROWS_PER_CELL if testing.min_rows_per_cell is None else testing.min_rows_per_cell
    options = {"min_rows_per_cell": rows} if "min_rows_per_cell" in inspect.signature(kind).parameters else {}
    if testing.min_rows_per_cell is not None and not options and not is_joined:
        raise InputError(
            f"The test {kind.name!r} has no cells, so it cannot honour min_rows_per_cell. Leave that out, "
            "or use the test 'mixed'."
        )
    is_plain = isinstance(data, Correlations) or data.design_effect == 1
    make: Callable[..., IndependenceTest] = kind
    if screening and kind is GSquare:
        make = ScreeningGSquare
    elif is_wide and is_plain and isinstance(data, Table) and kind in (FisherZ, RankTest):
        make = partial(WideFisherZ, ranks=kind is RankTest)
    test = make(data, testing.level, **options)
    if isinstance(data, Table) and not is_plain and not isinstance(test, FisherZ | NonlinearTest):
        test = Discounted(test, data.design_effect)
    if isinstance(data, Table) and is_joined:
        bends = bends or _bends(data, kind.name, columns_needing_ranks(data), around)
        test = WhereBent(test, NonlinearTest(data, testing.level, rows), bends)
    return argue_with(minding_gaps(test, data), testing.argue)


def study_test(study: PreparedStudy, testing: Testing) -> IndependenceTest:
    assert study.data is not None
    try:
        return open_test(study.data, testing)
    except InputError as error:
        raise InputError(f"Study {study.name!r}: {error}") from error


def study_tests(studies: Iterable[PreparedStudy], testing: Testing) -> dict[str, IndependenceTest]:
    """A test for each study that has data, by the study's name."""
    return {study.name: study_test(study, testing) for study in studies if study.data is not None}


def restored_test(name: str, given: type | None, place: str) -> str | type:
    """The test of a saved state. A user's class cannot be saved, and has to be `given` again."""
    if name not in ("auto", *TESTS) if given is None else getattr(given, "name", None) != name:
        raise InputError(
            f"{place}: this ran with the test {name!r}. Give load a test only if that is a class of your own."
        )
    return given or name


def _class_for(data: Table | Correlations, test: str | type) -> type[IndependenceTest]:
    kind = TESTS.get(test) if isinstance(test, str) else test
    if kind is None:
        raise unknown("test", str(test), ["auto", *TESTS])
    if not issubclass(kind, IndependenceTest):
        raise InputError(f"test is {test!r}. Give a name, or a subclass of IndependenceTest.")
    if isinstance(data, Table):
        _check_columns(data, kind.name)
        if data.weights is not None and kind in (*DISCRETE_TESTS.values(), MixedTest):
            raise InputError(f"The test {kind.name!r} cannot honour `weights`. Use the test 'auto' or 'nonlinear'.")
    elif kind.needs_rows or str(test).endswith(WHERE_BENT):
        raise InputError(f"The test {kind.name!r} needs rows, not a correlation matrix. Use the test 'fisher-z'.")
    return kind


def _check_columns(data: Table, test: str) -> None:
    for name, kind, values in zip(data.names, data.types, data.values.T, strict=True):
        if test in CORRELATION_TESTS and kind == "categorical":
            raise InputError(
                f"The test {test!r} needs ordered values, but the column {name!r} is categorical. Use the test "
                "'mixed', drop the column, or declare it ordinal or continuous under `types`."
            )
        if test in DISCRETE_TESTS and kind == "continuous" and not _could_be_codes(values):
            raise InputError(
                f"The test {test!r} needs discrete columns, but the column {name!r} is continuous. Use the test "
                "'mixed', drop the column, or declare it categorical under `types`."
            )


def _is_long_scale(kind: str, values: np.ndarray) -> bool:
    return kind == "ordinal" and len(distinct_values(values)) >= LONG_SCALE


def _could_be_codes(values: np.ndarray) -> bool:
    distinct = distinct_values(values)
    return len(distinct) <= MOST_CODES and bool((distinct == distinct.round()).all())
