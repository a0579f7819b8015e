"""Studies of the same people, such as the waves of a panel. A chance correlation in one comes back in the others."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from satcausal.core.gaussian import standardised
from satcausal.tables.table import Table

FEWEST_PEOPLE = 20
MOST_VARIABLES, MOST_CELLS = 50, 200_000
"""That are compared; the cells are those of one variable in all studies."""
UNCHANGED, ALIKE = 0.999, 0.5
BY_CHANCE = 0.01
"""How often one variable may seem to persist among unrelated studies. It takes two to repeat a correlation."""


def repetition(tables: Sequence[Table]) -> np.ndarray:
    """For each pair of tables, the share of a chance correlation in the first that the second repeats.

    That is the share of its people who are in both, times the correlations over time of the two steadiest variables.
    """
    people = [np.unique(_people(table), return_index=True) for table in tables]
    everyone, counts = np.unique(np.concatenate([own for own, _ in people]), return_counts=True)
    stride = 1 + np.count_nonzero(counts > 1) * len(tables) // MOST_CELLS
    shared = everyone[counts > 1][::stride]
    if len(shared) < FEWEST_PEOPLE:
        return np.zeros((len(tables),) * 2)
    names, studies = np.unique([name for table in tables for name in table.names], return_counts=True)
    names = names[studies > 1][:: 1 + np.count_nonzero(studies > 1) // MOST_VARIABLES]
    place = {name: at for at, name in enumerate(names.tolist())}
    values = np.zeros((len(names), len(tables), len(shared)), np.float32)
    present = np.zeros(values.shape[1:], np.float32)
    for at, table in enumerate(tables):
        _, who, rows = np.intersect1d(shared, people[at][0].astype(shared.dtype), True, return_indices=True)
        rows = people[at][1][rows]
        columns = [column for column, name in enumerate(table.names) if name in place]
        own = standardised(standardised(table.values.T[columns].take(rows, 1).T).clip(-3, 3))
        values[np.array([place[table.names[column]] for column in columns], int)[:, None], at, who] = own.T
        present[at, who] = 1
    both, beside = present @ present.T, present[:, 1:] @ present[:, :-1].T
    steadiest, has_copy = np.zeros((2, *both.shape), np.float32), np.zeros(both.shape, bool)
    clear = -special.ndtri(BY_CHANCE / len(tables) ** 2 / max(len(names), 1))
    telling = np.minimum(clear * np.sqrt(both), ALIKE * both)
    np.fill_diagonal(telling, np.inf)
    for variable in values:
        if not ((same := variable @ variable.T) > telling).any():
            continue
        # Unrelated tables that are sorted alike agree too, but there a row is as like its neighbours as its match.
        same, neighbours = same / both.clip(1), variable[:, 1:] @ variable[:, :-1].T / beside.clip(1)
        steady = np.minimum(same, same - (neighbours + neighbours.T) / 2)
        squares = np.square(variable) @ present.T / both.clip(1)
        is_copy = same > UNCHANGED * np.sqrt(squares * squares.T)
        has_copy |= is_copy & (steady > ALIKE)
        steady[is_copy] = 0
        steadiest = np.array([np.maximum(steadiest[0], steady), steady.clip(*steadiest[::-1])])
    # Two unchanged columns are a matter for `copies`; one, such as sex, is the steadiest.
    steadiest = np.where(has_copy, [np.ones_like(both), steadiest[0]], steadiest)
    is_clear = (both >= FEWEST_PEOPLE) & (steadiest[1] * np.sqrt(both) > clear)
    np.fill_diagonal(is_clear, False)
    share = np.minimum(stride * both / np.array([[len(own)] for own, _ in people]), 1)
    return is_clear * share * steadiest.clip(0, 1).prod(axis=0)


def _people(table: Table) -> np.ndarray:
    assert table.people is not None
    return table.people
