"""The table of tests, and the choice among them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.independence.ait import argue_with
from satcausal.independence.base import DEFAULT_ALPHA, IndependenceTest
from satcausal.independence.discrete import DEFAULT_ROWS_PER_CELL, ChiSquare, GSquare
from satcausal.independence.gaps import minding_gaps
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.information import MutualInformation
from satcausal.independence.mixed import MixedTest
from satcausal.independence.rank import RankTest
from satcausal.independence.skew import columns_needing_ranks
from satcausal.tables.table import Correlations, Table

CORRELATION_TESTS: dict[str, Callable[..., IndependenceTest]] = {"fisher-z": FisherZ, "rank": RankTest}
DISCRETE_TESTS = {"g2": GSquare, "chi2": ChiSquare, "mutual-information": MutualInformation}
TESTS: dict[str, Callable[..., IndependenceTest]] = {**CORRELATION_TESTS, **DISCRETE_TESTS, "mixed": MixedTest}

MOST_CODES = 25
"""A discrete test that is asked for by name reads this many distinct whole numbers as codes, whatever their type."""


class Choice(NamedTuple):
    test: str
    reason: str


def choose_test(data: Table | Correlations) -> Choice:
    """What "auto" picks for one data set, and why."""
    if isinstance(data, Correlations):
        return Choice("fisher-z", "the study is a correlation matrix")
    continuous = data.types.count("continuous")
    if not continuous:
        if 2 * sum(map(_is_long_scale, data.types, data.values.T)) > len(data.types):
            return Choice("mixed", "most columns are ordinal with five levels or more, too many for whole tables")
        return Choice("g2", "all columns are discrete")
    skewed = sorted(data.names[column] for column in columns_needing_ranks(data))
    named = ", ".join(skewed[:5]) + (f" and {len(skewed) - 5} more" if len(skewed) > 5 else "")
    if continuous < len(data.types):
        ranked = f"; ranks stand in for the heavily skewed {named}" if skewed else ""
        return Choice(
            "mixed", f"the columns are {continuous} continuous and {len(data.types) - continuous} discrete{ranked}"
        )
    if skewed:
        return Choice("rank", f"all columns are continuous, with heavy skew in {named}")
    return Choice("fisher-z", "all columns are continuous")


def make_test(
    data: Table | Correlations,
    test: str = "auto",
    alpha: float = DEFAULT_ALPHA,
    min_rows_per_cell: float | None = None,
    argue: bool | str = False,
) -> IndependenceTest:
    """The test for one data set. Its `name` says what "auto" picked, and `choose_test` says why.

    `argue` wraps it in argumentation: "approximate" (or True), "top-down" or "exact".
    """
    if test == "auto":
        test = choose_test(data).test
    elif test in TESTS:
        _check_columns(data, test)
    else:
        raise unknown("test", test, ["auto", *TESTS])
    if test in CORRELATION_TESTS:
        if min_rows_per_cell is not None:
            raise InputError(
                f"The test {test!r} has no cells, so it cannot honour min_rows_per_cell. Leave that out, "
                "or use the test 'mixed'."
            )
        return argue_with(minding_gaps(TESTS[test](data, alpha), data), argue)
    if min_rows_per_cell is None:
        min_rows_per_cell = DEFAULT_ROWS_PER_CELL
    if not 0 <= min_rows_per_cell < math.inf:
        raise InputError(f"min_rows_per_cell is {min_rows_per_cell}. Give a number from 0.")
    return argue_with(minding_gaps(TESTS[test](data, alpha, min_rows_per_cell), data), argue)


def _check_columns(data: Table | Correlations, test: str) -> None:
    if isinstance(data, Correlations):
        if test != "fisher-z":
            raise InputError(f"The test {test!r} needs rows, not a correlation matrix. Use the test 'fisher-z'.")
        return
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


def _distinct(values: np.ndarray) -> np.ndarray:
    return np.unique(values[~np.isnan(values)])


def _is_long_scale(kind: str, values: np.ndarray) -> bool:
    return kind == "ordinal" and len(_distinct(values)) >= 5


def _could_be_codes(values: np.ndarray) -> bool:
    distinct = _distinct(values)
    return len(distinct) <= MOST_CODES and bool((distinct == distinct.round()).all())
