"""The arrays that the compiled search works on.

A *variable* has one column, or one for each category but the first. A *term* is what can stand among the causes in a
variable's equation: a variable, a curve in one, a product of two, or a context. The variables are the first terms,
and their columns come first. A *block* is a set of rows that measured the same columns under one design.
"""

from typing import NamedTuple

import numpy as np

NO_OWNER = -1
REQUIRED = -1e5
"""The price of an edge that knowledge demands."""


class Space(NamedTuple):
    """The graphs that may be fitted. A price is what an edge must add to the log likelihood; infinity forbids it."""

    start: np.ndarray  # term -> its first column, with one more entry at the end
    owners: np.ndarray  # term -> the two variables it is computed from, which may be the same, or NO_OWNER
    price: np.ndarray  # effect, term
    hidden_price: np.ndarray  # variable, variable
    bow_price: float  # of an arrow with a hidden cause beside it, on top of their own prices
    after: np.ndarray  # later, earlier: the order that knowledge demands


class Filled(NamedTuple):
    """The blocks' second moments about their study's mean, with what they lack filled in by the model."""

    rows: np.ndarray  # block
    observed: np.ndarray  # block, column
    cut: np.ndarray  # block, variable
    expected: np.ndarray  # block, column, column: of the conditional means
    doubt: np.ndarray  # block, column, column: the conditional covariance, which is zero where observed
    total: np.ndarray  # column, column: both, times the rows, summed over the blocks

    def responding_rows(self) -> np.ndarray:
        """For each variable, those in which it is not cut off from its causes."""
        return self.rows @ ~self.cut


class Model(NamedTuple):
    """A graph with its linear effects and its noise covariance."""

    arrows: np.ndarray  # effect, term
    hidden: np.ndarray  # variable, variable: whether they have a hidden common cause
    effects: np.ndarray  # column of an effect, column of a term
    noise: np.ndarray  # column of a variable, column of a variable

    def copy(self) -> "Model":
        return Model(*(part.copy() for part in self))


class Anchor(NamedTuple):
    """A normal prior on a model's effects and noise: their centres, and the inverses of their variances."""

    effects: np.ndarray
    noise: np.ndarray
    effects_pull: np.ndarray
    noise_pull: np.ndarray


NO_ANCHOR = Anchor(*np.zeros((4, 0, 0)))


def cells(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.nonzero`, which takes twenty times as long on a matrix that is mostly False."""
    return np.divmod(mask.ravel().nonzero()[0], mask.shape[1])


def pairs_in(mask: np.ndarray) -> np.ndarray:
    """The cells above the diagonal, a row each."""
    rows, columns = cells(mask)
    return np.column_stack([rows, columns])[rows < columns]


def sum_by_term(values: np.ndarray, start: np.ndarray) -> np.ndarray:
    """A matrix over columns, summed to one over terms. Each axis may stop after the variables."""
    for axis, length in enumerate(values.shape if start[-1] >= len(start) else ()):
        if len(firsts := start[start < length]) < length:
            values = np.add.reduceat(values, firsts, axis)
    return values
