"""BOSS: the graph that fits best, by the search of the joint fit, and the marks that its equivalent graphs share."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from satcausal.core.run import Run
from satcausal.graphs.equivalence import to_mag
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.rules import Rule
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_class_of
from satcausal.records.methods import NEAR_MISS
from satcausal.studies.prepared import PreparedStudy

if TYPE_CHECKING:
    from satcausal.fitting.single import BestGraph


def boss(study: PreparedStudy, run: Run, *, knowledge: Background = NOTHING) -> Learned:
    """Andrews et al. 2023, with the warm starts and restarts of FLOP (arXiv 2510.04970)."""
    return _best_class(study, run, knowledge, hidden=False)


def boss_fci(study: PreparedStudy, run: Run, *, knowledge: Background = NOTHING) -> Learned:
    """Hidden common causes are fitted with the arrows. No test follows, since tests would remove true edges."""
    return _best_class(study, run, knowledge, hidden=True)


def _best_class(study: PreparedStudy, run: Run, knowledge: Background, *, hidden: bool) -> Learned:
    from satcausal.fitting.single import best_graph  # loads numba

    assert study.data is not None
    names = tuple(sorted(study.data.names))
    best = best_graph(replace(study, data=study.data.select(names)), names, knowledge.stated, run, confounders=hidden)
    return class_of(best, study.data.names, run, knowledge, hidden=hidden)


def by_name(names: Sequence[str]) -> list[int]:
    """The columns in the order in which the search sees them, so that their own order cannot matter."""
    return sorted(range(len(names)), key=names.__getitem__)


def class_of(
    best: "BestGraph",
    names: Sequence[str],
    run: Run,
    knowledge: Background,
    *,
    hidden: bool,
    rules: Sequence[Rule] = (),
    doubted: Collection[Pair] = (),
) -> Learned:
    """Further `rules` come before the usual ones. No direction is read from a `doubted` edge."""
    node, seen = by_name(names), sorted(names)

    def pairs(marked: np.ndarray) -> set[Pair]:
        return {ordered(node[a], node[b]) for a, b in np.argwhere(np.triu(marked, 1)).tolist()}

    faint = {(node[a], node[b], node[c]) for triple in best.faint for a, b, c in (triple, triple[::-1])}

    def is_doubted(path: Sequence[int]) -> bool:
        return tuple(path) in faint or any(ordered(*edge) in doubted for edge in pairwise(path))

    fitted = MixedGraph(len(names), ((node[a], marks, node[b]) for a, marks, b in best.steps))
    paying = pairs(best.gain > best.price)
    member = to_mag(fitted, range(len(names))) if any(fitted.spouses) else fitted
    learned = as_class_of(member, names, run, knowledge, hidden, pairs(best.undecided), paying, rules, is_doubted)
    shown = best.gain > NEAR_MISS * best.price
    for a, _, b in best.steps:
        shown[ordered(a, b)] = True
    learned.derivation.fitted = sorted([seen[a], marks, seen[b]] for a, marks, b in best.steps)
    learned.derivation.gains = [
        (seen[a], seen[b], round(float(best.gain[a, b]), 1), round(float(best.price[a, b]), 1))
        for a, b in np.argwhere(np.triu(shown, 1)).tolist()
    ]
    learned.cut_short |= best.hurried
    return learned
