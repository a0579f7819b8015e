"""Reading an experiment: which variables responded to the one that was manipulated."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satcausal.core.errors import InputError
from satcausal.independence.base import IndependenceTest
from satcausal.tables.design_effect import design_effect_of_means
from satcausal.tables.table import Correlations, Table

POWER_MARGIN = 2.0
"""No response counts only if a response would have shown this multiple of log alpha: a power of about 90%."""


class Responses(NamedTuple):
    """`responded` has each one's log p. A variable in neither was not measured, or its test was too weak to say."""

    variable: int
    responded: dict[int, float]
    unchanged: frozenset[int]


def read_responses(
    test: IndependenceTest,
    variable: str,
    watched: Sequence[str],
    log_p_per_row: Mapping[str, float],
    dose: float | None = 1.0,
) -> tuple[dict[str, float], list[str]]:
    """Those that responded, with their log p, and those that did not.

    `log_p_per_row` is the strength of a variable's link with the manipulated one in the observations. `dose` is the
    variance that the experiment gave that one, as a share of its observed variance. If it is None, only the
    responses can show that the manipulation took hold.
    """
    verdicts = {name: test(test.names.index(variable), test.names.index(name)) for name in watched}
    responded = {name: verdict.log_p for name, verdict in verdicts.items() if verdict.dependent}
    expected = {
        name: log_p_per_row[name] * verdict.rows
        for name, verdict in verdicts.items()
        if name in log_p_per_row and verdict.rows
    }
    if dose is None:
        shown = (log_p / expected[name] if expected.get(name) else 1 for name, log_p in responded.items())
        dose = max(shown, default=0)
    if not dose:
        return responded, []
    needed = POWER_MARGIN * test.log_alpha / min(dose, 1)
    return responded, [name for name in watched if verdicts[name].independent and expected.get(name, -np.inf) <= needed]


def variances(data: Table | Correlations, names: Iterable[str]) -> dict[str, float]:
    """Of those among the names that hold numbers."""
    return {name: float(values.var()) for name in names if (values := _numbers(data, name)) is not None}


def shift_dose(experiment: Table, baseline: Table, variable: str) -> float | None:
    """The variance between the two tables as a share of that in the baseline; None unless both measure it."""
    after, before = _numbers(experiment, variable), _numbers(baseline, variable)
    if after is None or before is None:
        return None
    share = len(after) / (len(after) + len(before))
    return float(share * (1 - share) * (after.mean() - before.mean()) ** 2 / before.var())


def _numbers(data: Table | Correlations, name: str) -> np.ndarray | None:
    if not isinstance(data, Table) or name not in data.names or name in data.levels:
        return None
    column = data.names.index(name)
    values = data.values[:, column]
    return None if data.types[column] == "categorical" else values[~np.isnan(values)]


def against_baseline(experiment: Table, baseline: Table, variable: str, watched: Sequence[str]) -> Table:
    """The rows of both, where `variable` says which one each came from. A response is then a shift between them."""
    columns = [np.repeat([0.0, 1.0], [baseline.rows, experiment.rows])]
    types, levels = [], {}
    for name in watched:
        parts = [table.select([name]) for table in (baseline, experiment)]
        if (name in baseline.levels) != (name in experiment.levels):
            raise InputError(f"{name!r} holds labels in one table and numbers in the other. Write it alike in both.")
        if name in baseline.levels:
            levels[name] = tuple(dict.fromkeys(baseline.levels[name] + experiment.levels[name]))
            columns.append(np.concatenate([_recoded(part, levels[name]) for part in parts]))
        else:
            columns.append(np.concatenate([part.values[:, 0] for part in parts]))
        kinds = parts[0].types + parts[1].types
        if "continuous" in kinds or "categorical" in kinds:
            types.append("continuous" if "continuous" in kinds else "categorical")
        elif len(np.unique(columns[-1][~np.isnan(columns[-1])])) <= 2:
            types.append("binary")
        else:
            types.append("ordinal" if "ordinal" in kinds else "categorical")
    both = Table((variable, *watched), np.column_stack(columns), ("binary", *types), levels)  # type: ignore[arg-type]
    return replace(both, design_effect=max(map(design_effect_of_means, (baseline, experiment))))


def _recoded(column: Table, labels: tuple[str, ...]) -> np.ndarray:
    codes = np.array([*(labels.index(label) for label in column.levels[column.names[0]]), np.nan])
    return codes[np.nan_to_num(column.values[:, 0], nan=-1).astype(int)]
