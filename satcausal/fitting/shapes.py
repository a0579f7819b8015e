"""Directions that the shape of the noise gives to the edges of the joint fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from satcausal.core.gaussian import standardised
from satcausal.fitting.noise import Verdict, both_ways, judged
from satcausal.fitting.state import pairs_in

MOST_STUDIES, MOST_TABLES = 40, 8
"""In all, and for one edge."""
MOST_ROWS, LEAST_ROWS = 5000, 200
MOST_MISFITS = 0.5
"""Where neither direction fits a larger share of the edges, straight lines with independent noise do not describe the
system, and one that seems to fit is a fluke."""


class Sample(NamedTuple):
    """Some rows of one study. `place` is each variable's column, or -1. A row is worth `worth` independent ones."""

    values: np.ndarray
    place: np.ndarray
    cut: tuple[int, ...]
    worth: float


@dataclass(frozen=True)
class Shapes:
    """Only an edge between two `amounts`, one of which is `skewed` or otherwise not normal, can get a direction."""

    samples: Sequence[Sample]
    amounts: np.ndarray
    skewed: np.ndarray
    _tested: dict[tuple[int, ...], list[np.ndarray]] = field(default_factory=dict)

    def directions(self, direct: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        """Effect by cause: the joined pairs whose noise is independent this way round, and plainly not the other.

        The graph may have an arrow the wrong way round, so its causes of either end need not be safe to adjust for.
        Both all of them and only the common ones are tried.
        """
        found, misfits = np.zeros(direct.shape, bool), []
        able = np.outer(self.amounts, self.amounts) & (self.skewed | self.skewed[:, None])
        for a, b in pairs_in((direct | direct.T | hidden) & able).tolist():
            verdicts: list[Verdict] = []
            for given in {
                tuple(np.flatnonzero(causes).tolist()) for causes in (direct[a] | direct[b], direct[a] & direct[b])
            }:
                if (test := (a, b, *(v for v in given if v not in (a, b)))) not in self._tested:
                    self._tested[test] = self._chi_squares(a, b, list(test[2:]))
                if chi_squares := self._tested[test]:
                    one, other = np.sum(chi_squares, axis=0)
                    verdicts += [judged(one, other, len(chi_squares)), judged(other, one, len(chi_squares))]
            found[b, a], found[a, b] = "forward" in verdicts[::2], "forward" in verdicts[1::2]
            misfits += [{*verdicts} == {"neither"}] if verdicts else []
        return found & ~found.T & (sum(misfits) <= MOST_MISFITS * len(misfits))

    def _chi_squares(self, a: int, b: int, given: list[int]) -> list[np.ndarray]:
        """From the studies that left both alone, and lack the fewest of the others."""
        able = [one for one in self.samples if min(one.place[[a, b]]) >= 0 and a not in one.cut and b not in one.cut]
        lacking = [(one.place[given] < 0).sum() for one in able]
        chi_squares = []
        for one in [one for one, count in zip(able, lacking, strict=True) if count == min(lacking)][:MOST_TABLES]:
            columns = one.place[[a, b, *given]]
            values = one.values[:, columns[columns >= 0]]
            if len(values := values[~np.isnan(values).any(axis=1)]) >= LEAST_ROWS:
                others = np.arange(2, values.shape[1])
                chi_squares.append(one.worth * len(values) * both_ways(standardised(values), 0, 1, others))
        return chi_squares
